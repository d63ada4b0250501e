"""Keeps only those arcs of a filling model that the observed cells bear out.

Filled cells echo the model that drew them, so a chance arc would otherwise grow stronger with each round.
"""

from statistics import NormalDist

import numpy as np

from bnexplore.arrays import Bools, Codes, Floats, Ints
from bnexplore.jit import inner, kernel

_CHANCE_ARCS = 0.05  # expected in a whole table of unrelated columns
_HIGHEST_P = 5e-5  # about as rare as a chance link under BIC in a table without gaps


def supported_arcs(arcs: Bools, codes: Codes, mask: Bools, arity: Ints, weights: Floats) -> Bools:
    """Drop each variable's weakest parent until all pass a G² test, given the others, where both ends were observed."""
    kept, has_gaps = arcs.copy(), mask.any(axis=1)
    needed = -NormalDist().inv_cdf(min(_HIGHEST_P, 2 * _CHANCE_ARCS / len(arity) ** 2))
    for child in np.flatnonzero(arcs.any(axis=0) & (has_gaps | arcs[has_gaps].any(axis=0))).tolist():
        while len(parents := np.flatnonzero(kept[:, child])):
            strengths = np.empty(len(parents))
            counts = np.empty(arity[parents].prod() * arity[child])
            _test_parents(codes, mask, arity, weights, parents, child, counts, strengths)
            if strengths.min() > needed:
                break
            kept[parents[strengths.round(9).argmin()], child] = False
    return kept


@kernel
def _test_parents(
    codes: Codes,
    mask: Bools,
    arity: Ints,
    weights: Floats,
    parents: Ints,
    child: int,
    counts: Floats,
    strengths: Floats,
) -> None:
    for tested in range(len(parents)):
        parent = parents[tested]
        for cell in range(len(counts)):
            counts[cell] = 0.0
        for row in range(len(weights)):
            if not (mask[parent, row] or mask[child, row]):
                stratum = 0
                for other in parents:
                    if other != parent:
                        stratum = stratum * arity[other] + codes[other, row]
                line = stratum * arity[parent] + codes[parent, row]
                counts[line * arity[child] + codes[child, row]] += weights[row]
        strengths[tested] = _strength(counts, arity[parent], arity[child])


@inner
def _strength(counts: Floats, height: int, width: int) -> float:
    """G² of a flat [stratum, parent, child] as a normal deviate (Wilson and Hilferty's cube root)."""
    half_statistic, freedom = 0.0, 0
    for start in range(0, len(counts), height * width):
        by_parent, parent_levels, total = _margin(counts, start, height, width, width, 1)
        by_child, child_levels, _ = _margin(counts, start, width, 1, height, width)
        half_statistic += _n_log_n(total) - by_parent - by_child
        freedom += max(parent_levels - 1, 0) * max(child_levels - 1, 0)
    for count in counts:
        half_statistic += _n_log_n(count)
    if freedom == 0:
        return -np.inf
    variance = 2 / (9 * freedom)
    return (np.cbrt(2 * half_statistic / freedom) - 1 + variance) / np.sqrt(variance)


@inner
def _margin(
    counts: Floats, start: int, n_levels: int, stride: int, n_cells: int, step: int
) -> tuple[float, int, float]:
    """Of one margin of a stratum: its sum of n log n, the levels seen, and its total."""
    entropy, seen, total = 0.0, 0, 0.0
    for level in range(n_levels):
        size = 0.0
        for cell in range(n_cells):
            size += counts[start + level * stride + cell * step]
        entropy += _n_log_n(size)
        seen += size > 0
        total += size
    return entropy, seen, total


@inner
def _n_log_n(count: float) -> float:
    return count * np.log(count) if count > 0 else 0.0
