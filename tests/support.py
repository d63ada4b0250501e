"""Data that tests share."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import bnexplore as bx
from benchmarks.inputs import known_network as known_network
from bnexplore.data.examples import card
from bnexplore.scores.catalogue import SCORES

REFERENCE = Path(__file__).parent / "reference"
TABLE_SCORES = [name for name, score in SCORES.items() if score.binned]
STUDY_TABLES = ["breast_cancer", "heart", "pima"]


@cache
def reference_frame(name):
    return pd.read_csv(REFERENCE / f"{name}_k3.csv").astype("category")


@cache
def reference_data(name):
    return bx.prepare(reference_frame(name))


def suggested_tiers(example):
    """Those that the dashboard opens an example with."""
    return bx.Knowledge(tiers=card(example).tiers)


def random_frame(seed, n_variables=5, n_rows=200, most_levels=4):
    """Categories drawn from a random network, in a column order that isn't the network's."""
    rng = np.random.default_rng(seed)
    arity = rng.integers(2, most_levels + 1, n_variables)
    codes = np.zeros((n_variables, n_rows), int)
    for child in range(n_variables):
        configuration = np.zeros(n_rows, int)
        for parent in rng.permutation(child)[: rng.integers(0, 4)]:
            configuration = configuration * arity[parent] + codes[parent]
        thresholds = rng.dirichlet(np.full(arity[child], 0.6), configuration.max() + 1).cumsum(axis=1)[:, :-1]
        codes[child] = (rng.random((n_rows, 1)) > thresholds[configuration]).sum(axis=1)
    columns = [pd.Categorical(codes[i], range(arity[i])) for i in rng.permutation(n_variables)]
    return pd.DataFrame({f"v{i}": column for i, column in enumerate(columns)})


def random_knowledge(seed, names):
    """Tiers, required and forbidden arcs that don't contradict each other."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(names).tolist()
    tiers = [[name for name in part.tolist() if rng.random() < 0.7] for part in np.array_split(order, 3)]
    required = [(order[rng.integers(child)], order[child]) for child in range(1, len(order)) if rng.random() < 0.25]
    pairs = [(a, b) for a in names for b in names if a != b and (a, b) not in required]
    return bx.Knowledge(tiers=tiers, required=required, forbidden=[pair for pair in pairs if rng.random() < 0.15])


def mixed_frame(seed, n_variables=5, n_rows=200, survival=False):
    """Measurements, yes/no, graded and unordered variables from a random network. `survival` adds "time" to "v0"."""
    rng, signals, columns = np.random.default_rng(seed), [], []
    for child in range(n_variables):
        parents = rng.permutation(child)[: rng.integers(0, 3) + (child == n_variables - 1)]
        mean = sum((rng.uniform(0.3, 0.9) * rng.choice([-1, 1]) * signals[it] for it in parents), np.zeros(n_rows))
        signal, kind = mean + rng.normal(size=n_rows), rng.choice(4, p=[0.5, 0.25, 0.125, 0.125])
        codes = np.searchsorted([0.2] if kind == 1 else [-0.7, 0.6], signal)
        signals.append(signal / signal.std() if kind == 0 else codes - codes.mean())
        columns.append(np.exp(signal / 2).round(3) if kind == 0 else pd.Categorical(codes, ordered=kind == 2))
    frame = pd.DataFrame({f"v{place}": column for place, column in enumerate(reversed(columns))})
    if survival:
        event, censoring = rng.exponential(size=n_rows) * np.exp(-mean), rng.uniform(0, 3, n_rows)
        frame = frame.assign(v0=(event < censoring).astype(int), time=np.minimum(event, censoring).round(2))
    return frame


def mixed_data(seed, n_variables=5, n_rows=200, survival=False):
    frame = mixed_frame(seed, n_variables, n_rows, survival)
    return bx.prepare(frame, "v0", time="time") if survival else bx.prepare(frame)


def links_of(network):
    return {frozenset(arc) for arc in network.arcs}
