"""Independent draws from an exact posterior, with no Markov chain and so nothing to converge.

An order is drawn a variable at a time, and a DAG a layer at a time, each step in proportion to its term of the `sums`.
Draws that have placed the same subset are extended together, since they share the costly part.
Talvitie, Vuoksenmaa and Koivisto (2019), "Exact sampling of directed acyclic graphs from modular distributions", UAI.
"""

from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import lowest_bit, popcount
from bnexplore.core.jit import inner, kernel
from bnexplore.posterior.draws import DagDraws
from bnexplore.posterior.exact.sums import Sums, bits_of, list_steps
from bnexplore.posterior.families import NEGLIGIBLE, Families, draw_family, share_touching
from bnexplore.posterior.random_numbers import new_stream, uniform


class PartialDraws(NamedTuple):
    first: Ints  # [subset]: a draw that waits there, or −1
    following: Ints  # [draw]: the next that waits at the same subset
    layer: Ints  # [draw]: its last layer, or 0 for orders
    orders: Ints
    parents: Ints
    cumulative: Floats  # scratch
    stream: Ints


def draw_exactly(families: Families, sums: Sums, count: int, seed: int) -> DagDraws:
    """`sums` has been through both passes."""
    first, (orders, parents) = np.full(len(sums.mass), -1), np.zeros((2, count, len(families.members)), np.int64)
    first[0] = count - 1
    following, layer = np.arange(count) - 1, np.zeros(count, np.int64)
    _extend(
        families,
        sums,
        PartialDraws(first, following, layer, orders, parents, np.zeros(len(first) + 1), new_stream(seed)),
    )
    return DagDraws(families.members, orders, parents)


@kernel
def _extend(families: Families, sums: Sums, partial: PartialDraws) -> None:
    for subset in range(len(partial.first) - 1):
        draw, weighed_for = partial.first[subset], -1
        count = _weigh_steps(families, sums, subset) if draw >= 0 else 0
        while draw >= 0:
            if partial.layer[draw] != weighed_for:
                weighed_for = partial.layer[draw]
                _accumulate(families, sums, subset, weighed_for, partial.cumulative[:count])
            target = sums.targets[_bisect(partial.cumulative[:count], uniform(partial.stream))]
            _place(families, partial, draw, subset, target ^ subset)
            partial.layer[draw] = target ^ subset if sums.by_dag else 0
            waiting, partial.following[draw] = partial.following[draw], partial.first[target]
            partial.first[target], draw = draw, waiting


@inner
def _weigh_steps(families: Families, sums: Sums, subset: int) -> int:
    """Leave in `sums.shares` the probability that each step adds exactly the variables whose parents are all placed."""
    count, shares = list_steps(families, sums, subset, NEGLIGIBLE - 10), sums.shares
    for step in range(1, count):
        shares[step] *= sums.mass[sums.targets[step]]
    bit = 1
    while sums.by_dag and bit < count:
        for step in range(1, count):
            if not step & bit:
                shares[step] += shares[step | bit]
        bit *= 2
    for step in range(1, count):
        shares[step] = max(shares[step] if popcount(sums.targets[step] ^ subset) & 1 else -shares[step], 0.0)
    return count


@inner
def _accumulate(families: Families, sums: Sums, subset: int, layer: int, cumulative: Floats) -> None:
    """Each variable of the next layer must also have a parent in the last one."""
    cumulative[0], count, rest = 1.0, 1, len(sums.mass) - 1 - subset
    while layer and rest:
        child = lowest_bit(rest)
        rest &= rest - 1
        share = share_touching(families, child, bits_of(subset, child), bits_of(layer, child))
        for step in range(count):
            cumulative[count + step] = cumulative[step] * share if share > 0 else 0.0
        count *= 2
    cumulative[0] = 0.0
    for step in range(1, len(cumulative)):
        cumulative[step] = cumulative[step - 1] + sums.shares[step] * (cumulative[step] if layer else 1.0)


@inner
def _bisect(cumulative: Floats, share: float) -> int:
    low, high = 0, len(cumulative) - 1
    point = share * cumulative[high]
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if cumulative[middle] <= point else (low, middle)
    return high


@inner
def _place(families: Families, partial: PartialDraws, draw: int, subset: int, added: int) -> None:
    place = popcount(subset)
    while added:
        child = lowest_bit(added)
        added &= added - 1
        allowed, needed = bits_of(subset, child), bits_of(partial.layer[draw], child)
        partial.orders[draw, place] = child
        partial.parents[draw, child] = draw_family(families, child, allowed, needed, partial.stream)[0]
        place += 1
