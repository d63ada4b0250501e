"""Candidate arcs for a filling model.

A lenient score proposes them, since the first filling dilutes every link. The observed cells then decide.
"""

from typing import NamedTuple

import numpy as np

from bnexplore.arrays import Bools, Codes, Floats, Ints
from bnexplore.data.column import spread_rows
from bnexplore.data.dataset import Dataset
from bnexplore.data.variable import Variable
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
