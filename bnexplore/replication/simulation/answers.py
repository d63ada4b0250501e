"""What a method says about the recorded variables, and the order-search paper's distances between two such answers.

Both are L1 distances, Σ |p − q|. The structure distance sums over each pair's three relations (a path from X to Y, from
Y to X, or none), and the blanket distance over each variable's possible Markov blankets.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats
from bnexplore.posterior.result import Posterior
from bnexplore.replication.simulation.truth import PAIR_TYPES, Truth

RELATIONS = ("X → Y", "Y → X", "No path")


class StructureEstimate(NamedTuple):
    arcs: Floats
    ancestors: Floats
    blankets: Sequence[Mapping[frozenset[str], float]]  # one distribution a variable


def true_answer(truth: Truth) -> StructureEstimate:
    return StructureEstimate(
        truth.arcs.astype(float), truth.ancestors.astype(float), [{blanket: 1.0} for blanket in truth.blankets]
    )


def posterior_answer(result: Posterior) -> StructureEstimate:
    """Converged or not: how far off a short run is, is what a simulation measures."""
    result = result.estimates
    blankets = [result.blanket_distribution(name) for name in result.variables]
    return StructureEstimate(result.arcs.to_numpy(), result.ancestors.to_numpy(), blankets)


def network_answer(variables: Sequence[str], dag: Bools) -> StructureEstimate:
    ancestors, names = dag.copy(), np.array(variables, object)
    for middle in range(len(dag)):
        ancestors |= ancestors[:, [middle]] & ancestors[middle]
    blankets = (dag | dag.T | dag @ dag.T) & ~np.eye(len(dag), dtype=np.bool_)
    return StructureEstimate(
        dag.astype(float), ancestors.astype(float), [{frozenset(names[members]): 1.0} for members in blankets]
    )


def relations(ancestors: Floats) -> Floats:
    """[pair, relation], in the order of `Truth.pairs` and `RELATIONS`."""
    x, y = np.triu_indices(len(ancestors), 1)
    forward, backward = ancestors[x, y], ancestors[y, x]
    return np.stack([forward, backward, (1 - forward - backward).clip(0)], axis=1)


def structure_distance(first: Floats, second: Floats) -> float:
    """Between two matrices of ancestors (equations 14–19). A pair that is wholly wrong adds 2."""
    return float(abs(relations(first) - relations(second)).sum())


def blanket_distance(first: StructureEstimate, second: StructureEstimate) -> float:
    """Equations 20–23. A variable whose blanket is wholly wrong adds 2."""
    # Each distribution adds up to 1, so their L1 distance is twice what they don't share.
    shared = sum(
        min(share, other.get(blanket, 0.0))
        for one, other in zip(first.blankets, second.blankets, strict=True)
        for blanket, share in one.items()
    )
    return max(round(2 * (len(first.blankets) - shared), 8), 0.0)


def by_pair_type(truth: Truth, ancestors: Floats, likeliest: bool = False) -> Floats:
    """[relation, pair type]: its mean probability (equations 24–26), or how often it is the `likeliest` (27–31).

    Relations that tie share the pair. A type that no pair has gives NaN.
    """
    shares = relations(ancestors)
    if likeliest:
        best = shares >= shares.max(axis=1, keepdims=True) - 1e-9
        shares = best / best.sum(axis=1, keepdims=True)
    members = truth.pair_types[:, None] == np.arange(len(PAIR_TYPES))
    return shares.T @ members / np.where(members.any(axis=0), members.sum(axis=0), np.nan)
