"""The arcs of the imputation model.

A lenient score proposes them, since the first imputation dilutes every link. An arc is kept only if it passes a G²
test on the rows where both its ends were observed: imputed cells echo the model that drew them, so a chance arc would
otherwise grow stronger with each round.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Codes, Floats, Ints
from bnexplore.core.jit import kernel
from bnexplore.data.column import Variable, spread_rows
from bnexplore.data.dataset import Dataset
from bnexplore.data.independence import chi_square_z, g_squared
from bnexplore.search.network import learn_network
from bnexplore.search.settings import SearchSettings

_SEARCH = SearchSettings.model_validate({"algorithm": "tabu", "score": "aic", "max_parents": 4})
_MOST_VARIABLES = 100  # in one search, whose time grows with the cube of their number
_MOST_ROWS = 2000


class Groups(NamedTuple):
    members: list[Ints]
    bridges: Bools  # arcs from an earlier group to a later one, which therefore close no cycle


def propose_arcs(codes: Codes, arity: Ints, groups: Groups) -> Bools:
    arcs = groups.bridges.copy()
    for members in groups.members:
        variables = tuple(Variable(f"{place:06}", "", ("",) * arity[place]) for place in members)
        arcs[np.ix_(members, members)] = learn_network(Dataset(variables, codes[members]), _SEARCH).matrix
    return arcs


def related_groups(codes: Codes, mask: Bools) -> Groups:
    """A wide table is cut into runs along the tree of its strongest pairs. The tree's other edges are the bridges."""
    n = len(codes)
    bridges = np.zeros((n, n), np.bool_)
    if n <= _MOST_VARIABLES:
        return Groups([np.arange(n)], bridges)
    from scipy.sparse.csgraph import depth_first_order, minimum_spanning_tree

    rows = spread_rows(codes.shape[1], _MOST_ROWS)
    tree = minimum_spanning_tree(-1 - _dependence(codes[:, rows], ~mask[:, rows]))
    order, parents = depth_first_order(tree, 0, directed=False)
    bridges[parents[order[1:]], order[1:]] = True
    return Groups(np.array_split(order, -(-n // _MOST_VARIABLES)), bridges)


def _dependence(codes: Codes, known: Bools) -> Floats:
    """Summed squared correlations between the indicators of each variable's first two levels, in the observed cells."""
    vectors = []
    for level in range(2):
        present = (codes == level) & known
        centred = (present - present.sum(axis=1, keepdims=True) / known.sum(axis=1, keepdims=True).clip(1)) * known
        vectors.append(centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9))
    # Rounded, since the last digits of a matrix product depend on the number of threads.
    return np.sum([(first @ second.T) ** 2 for first in vectors for second in vectors], axis=0).round(8)


_CHANCE_ARCS = 0.05  # expected in a whole table of unrelated columns
_HIGHEST_P = 5e-5  # about as rare as a chance link under BIC in a table without gaps


def supported_arcs(arcs: Bools, codes: Codes, mask: Bools, arity: Ints, weights: Floats) -> Bools:
    """Drop each variable's weakest parent until all pass a G² test, given the others, where both ends were observed."""
    kept, incomplete = arcs.copy(), mask.any(axis=1)
    needed = -NormalDist().inv_cdf(min(_HIGHEST_P, 2 * _CHANCE_ARCS / len(arity) ** 2))
    for child in np.flatnonzero(arcs.any(axis=0) & (incomplete | arcs[incomplete].any(axis=0))).tolist():
        while len(parents := np.flatnonzero(kept[:, child])):
            strengths = np.array(
                [_strength(codes, mask, arity, weights, parents, it, child) for it in parents.tolist()]
            )
            if strengths.min() > needed:
                break
            kept[parents[strengths.round(9).argmin()], child] = False
    return kept


def _strength(codes: Codes, mask: Bools, arity: Ints, weights: Floats, parents: Ints, parent: int, child: int) -> float:
    """G² of the parent and the child given the other parents, as a normal deviate."""
    counts = np.zeros(math.prod(arity[parents].tolist()) * arity[child])
    _count_observed(codes, mask, arity, weights, parents, (parent, child), counts)
    found, freedom = g_squared(counts, arity[parent], np.empty(arity[child]))
    return chi_square_z(found, freedom) if freedom else -np.inf


@kernel
def _count_observed(
    codes: Codes, mask: Bools, arity: Ints, weights: Floats, parents: Ints, pair: tuple[int, int], counts: Floats
) -> None:
    """Fill a flat [other parents, parent, child] from the rows where neither of the pair is missing."""
    parent, child = pair
    for row in range(len(weights)):
        if not (mask[parent, row] or mask[child, row]):
            stratum = 0
            for other in parents:
                if other != parent:
                    stratum = stratum * arity[other] + codes[other, row]
            line = stratum * arity[parent] + codes[parent, row]
            counts[line * arity[child] + codes[child, row]] += weights[row]
