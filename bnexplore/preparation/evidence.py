"""Keeps only those arcs of a filling model that the observed cells bear out.

Filled cells echo the model that drew them, so a chance arc would otherwise grow stronger with each round.
"""

from statistics import NormalDist

import numpy as np

from bnexplore.arrays import Bools, Codes, Floats, Ints

_CHANCE_ARCS = 0.05  # expected in a whole table of unrelated columns
_HIGHEST_P = 5e-5  # about as rare as a chance link under BIC in a table without gaps


def supported_arcs(arcs: Bools, codes: Codes, mask: Bools, arity: Ints, weights: Floats) -> Bools:
    """Drop each variable's weakest parent until all pass a G² test, given the others, where both ends were observed."""
    kept, has_gaps = arcs.copy(), mask.any(axis=1)
    needed = -NormalDist().inv_cdf(min(_HIGHEST_P, 2 * _CHANCE_ARCS / len(arity) ** 2))
    for child in np.flatnonzero(arcs.any(axis=0) & (has_gaps | arcs[has_gaps].any(axis=0))):
        child_known = weights * ~mask[child]
        while len(parents := np.flatnonzero(kept[:, child])):
            family = [*parents, child]
            cells = codes[family[0]].astype(np.intp)
            for member in family[1:]:
                cells *= arity[member]
                cells += codes[member]
            shape = arity[family]
            strengths = []
            for axis, parent in enumerate(parents):
                counts = np.bincount(cells, child_known * ~mask[parent], shape.prod()).reshape(shape)
                strengths.append(_strength(counts.swapaxes(axis, -2).reshape(-1, arity[parent], arity[child])))
            if min(strengths) > needed:
                break
            kept[parents[np.argmin(strengths)], child] = False
    return kept


def _strength(counts: Floats | Ints) -> float:
    """G² of [stratum, parent, child] as a normal deviate (Wilson and Hilferty's cube root)."""
    by_parent, by_child = counts.sum(axis=2), counts.sum(axis=1)
    freedom = np.maximum((by_parent > 0).sum(axis=1) - 1, 0) @ np.maximum((by_child > 0).sum(axis=1) - 1, 0)
    if not freedom:
        return -np.inf
    statistic = 2 * (_n_log_n(counts) + _n_log_n(by_child.sum(axis=1)) - _n_log_n(by_parent) - _n_log_n(by_child))
    variance = 2 / (9 * freedom)
    return float((np.cbrt(statistic / freedom) - 1 + variance) / np.sqrt(variance))


def _n_log_n(counts: Floats | Ints) -> float:
    positive = counts[counts > 0]
    return float(positive @ np.log(positive))
