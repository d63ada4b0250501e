"""Tables whose true network is known, for the calibration of the verdicts."""

import json
import sys
from graphlib import TopologicalSorter
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.cohorts import KINDS, cohort
from bnexplore.graphs.dag import Dag, dag_from_arcs
from bnexplore.replication.simulation.generator import Generator, GeneratorNode

sys.path.append(str(Path(__file__).parents[1]))
from tests.support import known_network


def draw(network: str, n_rows: int, seed: int) -> tuple[pd.DataFrame, Dag]:
    """`network` is one in pgmpy's wheel, or `random-N`, `continuous-N` or a kind of cohort and N, for a new one of N
    variables each seed.
    """
    if network in ("ecoli70", "magic-niab"):
        return _gaussian(network, n_rows, np.random.default_rng([seed, n_rows]))
    kind, _, size = network.rpartition("-") if "-" in network else (network, "", "0")
    if kind in KINDS:
        return cohort(kind, int(size), n_rows, seed)
    rng = np.random.default_rng([seed, n_rows, int(size)])
    if kind == "continuous":
        return _measurements(_random_parents(int(size), rng), n_rows, rng)
    generator = _categories(_random_parents(int(size), rng), rng) if kind == "random" else known_network(network)
    return generator.sample(n_rows, seed), generator.dag


def _gaussian(network: str, n_rows: int, rng: np.random.Generator) -> tuple[pd.DataFrame, Dag]:
    path = distribution("pgmpy").locate_file(f"pgmpy/utils/example_models/{network}.json")
    model, columns = json.loads(path.read_text()), dict[str, np.ndarray]()
    for name in TopologicalSorter({name: it["parents"] for name, it in model["cpds"].items()}).static_order():
        node = model["cpds"][name]
        mean = sum(node["coefficients"][parent][0] * columns[parent] for parent in node["parents"])
        columns[name] = mean + rng.normal(0, node["variance"][0] ** 0.5, n_rows)
    return pd.DataFrame(columns)[model["nodes"]], dag_from_arcs(map(tuple, model["arcs"]), model["nodes"])


def _random_parents(n: int, rng: np.random.Generator) -> dict[str, list[str]]:
    """About 1.4 links a variable, parents first."""
    names = [f"v{number}" for number in rng.permutation(n)]
    sizes = rng.choice(4, n, p=[0.12, 0.43, 0.33, 0.12])
    return {name: [names[i] for i in rng.permutation(place)[: sizes[place]]] for place, name in enumerate(names)}


def _categories(parents_of: dict[str, list[str]], rng: np.random.Generator) -> Generator:
    """Half of the variables have arbitrary tables. In the rest each parent pushes one way, as a risk factor does."""
    nodes: dict[str, GeneratorNode] = {}
    for name, parents in parents_of.items():
        levels, shape = int(rng.integers(2, 5)), [len(nodes[parent].levels) for parent in parents]
        if rng.random() < 0.5:
            table = rng.dirichlet(np.full(levels, 0.6), int(np.prod(shape)))
        else:
            push = np.zeros(1)
            for size in shape:
                push = np.add.outer(push, _effect(rng, 1, 3) * np.linspace(-1, 1, size)).ravel()
            odds = np.exp(np.outer(push, np.linspace(-1, 1, levels)) + rng.normal(0, 0.7, levels))
            table = odds / odds.sum(axis=1, keepdims=True)
        nodes[name] = GeneratorNode(tuple("abcd"[:levels]), tuple(parents), table)
    return Generator(nodes)


def _measurements(parents_of: dict[str, list[str]], n_rows: int, rng: np.random.Generator) -> tuple[pd.DataFrame, Dag]:
    """Linear effects with normal noise. A third of the variables are recorded on a skewed scale, as lab values are."""
    values: dict[str, np.ndarray] = {}
    for name, parents in parents_of.items():
        total = rng.normal(size=n_rows) + sum(_effect(rng, 0.3, 1.1) * values[parent] for parent in parents)
        values[name] = total / total.std()
    frame = pd.DataFrame({name: np.exp(x / 2) if rng.random() < 1 / 3 else x for name, x in values.items()})
    arcs = [(parent, name) for name, parents in parents_of.items() for parent in parents]
    return frame, dag_from_arcs(arcs, list(parents_of))


def _effect(rng: np.random.Generator, least: float, most: float) -> float:
    return float(rng.choice([-1, 1]) * rng.uniform(least, most))
