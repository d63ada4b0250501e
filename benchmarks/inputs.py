"""The tables that benchmarks run on."""

import gzip
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

import bnexplore as bx
from bnexplore.data.dataset import Dataset
from bnexplore.data.examples import cards
from bnexplore.replication.simulation.generator import Generator, GeneratorNode, parse_bif


@cache
def known_network(name: str) -> Generator:
    """One of the public networks in pgmpy's wheel, such as "sachs" or "hepar2"."""
    packed = files("pgmpy") / "utils" / "example_models" / f"{name}.bif.gz"
    return parse_bif(gzip.decompress(packed.read_bytes()).decode())


def random_network(n: int, most_levels: int, most_parents: int, seed: int = 0) -> Generator:
    rng = np.random.default_rng(seed)
    names, arity = [f"v{i}" for i in rng.permutation(n)], rng.integers(2, most_levels + 1, n)
    nodes = {}
    for child, name in enumerate(names):
        parents = rng.permutation(child)[: rng.integers(0, most_parents + 1)]
        table = rng.dirichlet(np.full(arity[child], 0.6), int(arity[parents].prod()))
        nodes[name] = GeneratorNode(
            tuple(f"l{i}" for i in range(arity[child])), tuple(names[i] for i in parents), table
        )
    return Generator(nodes)


def linear_table(n: int, degree: int, n_rows: int, seed: int = 0) -> pd.DataFrame:
    """Measurements from a random linear network in which a variable has `degree` links on average."""
    rng, values = np.random.default_rng(seed), np.zeros((n_rows, n))
    weights = np.triu(rng.random((n, n)) < degree / (n - 1), 1) * rng.uniform(0.25, 1, (n, n))
    for child, own in enumerate((weights * rng.choice([-1, 1], (n, n))).T):
        signal = values @ own + rng.normal(size=n_rows)
        values[:, child] = signal / signal.std()
    return pd.DataFrame(values[:, rng.permutation(n)]).add_prefix("v")


def mixed_table(n: int, n_rows: int, survival: bool = False) -> pd.DataFrame:
    """`linear_table`, with a third of it cut into two levels and a sixth into three. `survival` adds "died", "time"."""
    frame, rng = linear_table(n - survival, 3, n_rows), np.random.default_rng(1)
    event, censoring = rng.exponential(np.exp(0.3 * frame.iloc[:, :5].sum(axis=1))), rng.uniform(0, 2, n_rows)
    for place, name in enumerate(frame.columns):
        if place % 6 < 3:
            frame[name] = pd.Categorical(np.searchsorted([0.4] if place % 6 else [-0.5, 0.6], frame[name]))
    return frame.assign(died=event < censoring, time=np.minimum(event, censoring)) if survival else frame


def generator(name: str) -> Generator:
    """A known network, or "random-VARIABLES-MOST_LEVELS-MOST_PARENTS"."""
    return random_network(*map(int, name.split("-")[1:])) if name.startswith("random") else known_network(name)


def table(spec: str, seed: int = 0) -> pd.DataFrame:
    """An example, or "NETWORK:ROWS" with shuffled columns, or "NETWORK:ROWS:PERCENT_OF_CELLS_BLANK"."""
    if spec in cards():
        return bx.example(spec)
    name, n_rows, *blank = spec.split(":")
    frame = generator(name).sample(int(n_rows), seed).sample(frac=1, axis=1, random_state=seed)
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < int(blank[0]) / 100) if blank else frame


def dataset(spec: str, seed: int = 0) -> Dataset:
    return bx.prepare(table(spec, seed), cards()[spec].outcome if spec in cards() else None)
