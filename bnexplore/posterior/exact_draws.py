"""Independent draws from an exact posterior, with no chain and so nothing to converge.

An order is drawn a variable at a time, and a DAG a layer at a time (Talvitie, Vuoksenmaa and Koivisto, 2019). Draws
that have placed the same subset are served together, since they share the costly part.
"""

from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import lowest_bit, popcount
from bnexplore.core.jit import inner, kernel
from bnexplore.posterior.chance import new_stream, uniform
from bnexplore.posterior.draws import Draws
from bnexplore.posterior.families import NEGLIGIBLE, Families, draw_family, share_touching
from bnexplore.posterior.sums import Sums, list_steps, slots_of


class Walks(NamedTuple):
    first: Ints  # [subset]: a draw that waits there, or −1
    following: Ints  # [draw]: the next that waits at the same subset
    layer: Ints  # [draw]: its last layer, or 0 for orders
    orders: Ints
    parents: Ints
    cumulative: Floats  # scratch
    stream: Ints


def draw_exactly(families: Families, sums: Sums, count: int, seed: int) -> Draws:
    """`sums` has been through both passes."""
    first, (orders, parents) = np.full(len(sums.mass), -1), np.zeros((2, count, len(families.members)), np.int64)
    first[0] = count - 1
    following, layer = np.arange(count) - 1, np.zeros(count, np.int64)
    _walk(families, sums, Walks(first, following, layer, orders, parents, np.zeros(len(first) + 1), new_stream(seed)))
    return Draws(families.members, orders, parents)


@kernel
def _walk(families: Families, sums: Sums, walks: Walks) -> None:
    for subset in range(len(walks.first) - 1):
        draw, weighed_for = walks.first[subset], -1
        count = _weigh_steps(families, sums, subset) if draw >= 0 else 0
        while draw >= 0:
            if walks.layer[draw] != weighed_for:
                weighed_for = walks.layer[draw]
                _accumulate(families, sums, subset, weighed_for, walks.cumulative[:count])
            target = sums.targets[_bisect(walks.cumulative[:count], uniform(walks.stream))]
            _place(families, walks, draw, subset, target ^ subset)
            walks.layer[draw] = target ^ subset if sums.by_dag else 0
            waiting, walks.following[draw] = walks.following[draw], walks.first[target]
            walks.first[target], draw = draw, waiting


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
        share = share_touching(families, child, slots_of(subset, child), slots_of(layer, child))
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
def _place(families: Families, walks: Walks, draw: int, subset: int, added: int) -> None:
    place = popcount(subset)
    while added:
        child = lowest_bit(added)
        added &= added - 1
        allowed, needed = slots_of(subset, child), slots_of(walks.layer[draw], child)
        walks.orders[draw, place] = child
        walks.parents[draw, child] = draw_family(families, child, allowed, needed, walks.stream)[0]
        place += 1
