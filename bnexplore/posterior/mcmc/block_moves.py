"""A blocked move: it redraws the parents of several neighbouring variables at once, given the rest of the DAG.

It sums over all orders of the block, as `exact.sums` does over all variables, and draws one by its weight. So it moves
between modes that differ only inside the block, however improbable the DAGs between them.
"""

import math
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import lowest_bit
from bnexplore.core.jit import inner
from bnexplore.posterior.families import NEGLIGIBLE, Families, draw_family, log_weight
from bnexplore.posterior.mcmc.dag_moves import clear_marks, incoming, mark_descendants, toggle_links
from bnexplore.posterior.mcmc.order_moves import PARENTS, TIES, MoveScratch
from bnexplore.posterior.random_numbers import below, choose, uniform

LARGEST = 9
_PROPOSALS = 4


class MoveBlock(NamedTuple):
    """Scratch. A *part* is a mask of the block's members."""

    members: Ints
    above: Ints  # [variable]: the part that it descends from or is in, once the block is orphaned
    barred: Ints  # [part, member]: the member's bits that descend from the part
    logs: Floats  # [part, member]: the member's log weight if it comes before the rest of the part
    totals: Floats  # [part]: the log weight of all its orders, if it comes last
    terms: Floats
    waits: Ints  # [member]: the part that must come before it
    drawn: Ints  # [PARENTS or TIES, member]


def new_block(n: int) -> MoveBlock:
    parts, by_member = 1 << LARGEST, np.zeros((2, LARGEST), np.int64)
    tables = np.zeros((parts, LARGEST), np.int64), np.zeros((parts, LARGEST)), np.zeros(parts), np.zeros(LARGEST)
    return MoveBlock(by_member[0], np.zeros(n, np.int64), *tables, by_member[1], np.zeros((4, LARGEST), np.int64))


@inner
def grow_block(affinity: Floats, block: MoveBlock, first: int, size: int, scratch: MoveScratch) -> int:
    """Choose members, less the held ones, and return their number. The move changes nothing that this looks at."""
    n, pull = len(affinity), scratch.weights
    for variable in range(n):
        pull[variable] = 0.0
    added, count = first, 0
    for _ in range(size):
        block.members[count] = added
        count += 1 - scratch.held[added]
        pull[added] = -np.inf
        for variable in range(n):
            pull[variable] += affinity[added, variable]
            scratch.logs[variable] = max(pull[variable], 0.0)
        added = choose(scratch.stream, scratch.logs, n)
    return count


@inner
def redraw_block(families: Families, state: Ints, block: MoveBlock, size: int, scratch: MoveScratch) -> None:
    """The target is that of `change_dag`. Proposals count a DAG once for each order of the block, and q undoes that."""
    members, stream = block.members[:size], scratch.stream
    for child in members:
        toggle_links(families, scratch.children, child, incoming(state, child))
    _trace(families, block, size, scratch)
    _sum_orders(families, block, size)
    for member in range(size):
        block.waits[member] = _waits(families, block, member, incoming(state, members[member]))
    ways = _sort(block, size, stream)
    for _ in range(_PROPOSALS):
        proposed = _propose(families, block, size, stream)
        if uniform(stream) * proposed < ways:
            ways = proposed
            for member in range(size):
                state[PARENTS, members[member]] = block.drawn[PARENTS, member]
                state[TIES, members[member]] = block.drawn[TIES, member]
    for child in members:
        toggle_links(families, scratch.children, child, incoming(state, child))


@inner
def _trace(families: Families, block: MoveBlock, size: int, scratch: MoveScratch) -> None:
    """Fill `above`, and `barred` for the parts of one member."""
    for variable in range(len(block.above)):
        block.above[variable] = 0
    for member in range(size):
        clear_marks(scratch)
        mark_descendants(families, scratch, block.members[member])
        for variable in range(len(block.above)):
            block.above[variable] |= scratch.places[variable] << member
    for member in range(size):
        for other in range(size):
            block.barred[1 << other, member] = 0
        for bit in range(families.members.shape[1]):
            rest = block.above[families.members[block.members[member], bit]]
            while rest:
                block.barred[rest & -rest, member] |= 1 << bit
                rest &= rest - 1


@inner
def _sum_orders(families: Families, block: MoveBlock, size: int) -> None:
    barred, logs, totals, terms = block.barred, block.logs, block.totals, block.terms
    for part in range(1, 1 << size):
        rest, count, highest = part, 0, -np.inf
        while rest:
            member = lowest_bit(rest)
            rest &= rest - 1
            others = part ^ (1 << member)
            one = others & -others
            mask = barred[part ^ one, member] | barred[one, member]
            if one and mask == barred[part ^ one, member]:
                own = logs[part ^ one, member]
            else:
                own = log_weight(families, block.members[member], ~mask)
            barred[part, member], logs[part, member] = mask, own
            terms[count] = own + totals[others]
            highest, count = max(highest, terms[count]), count + 1
        total = 0.0
        for term in range(count):
            if terms[term] - highest > NEGLIGIBLE:
                total += math.exp(terms[term] - highest)
        totals[part] = highest + math.log(total)


@inner
def _propose(families: Families, block: MoveBlock, size: int, stream: Ints) -> float:
    """Draw an order of the block and parents that fit it. Returns 1 / q."""
    left, order = (1 << size) - 1, block.drawn[0]
    for place in range(size):
        for member in range(size):
            delta = block.logs[left, member] + block.totals[left ^ (1 << member)] - block.totals[left]
            block.terms[member] = math.exp(delta) if left >> member & 1 else 0.0
        member = choose(stream, block.terms, size)
        parents, ties = draw_family(families, block.members[member], ~block.barred[left, member], 0, stream)
        block.drawn[PARENTS, member], block.drawn[TIES, member] = parents, ties
        block.waits[member], order[place] = _waits(families, block, member, parents | ties), member
        left ^= 1 << member
    left, ways = (1 << size) - 1, 1.0
    for place in range(size):
        ways *= _list_free(block, size, left)
        left ^= 1 << order[place]
    return ways


@inner
def _sort(block: MoveBlock, size: int, stream: Ints) -> float:
    """1 / q of an order drawn from q."""
    left, ways = (1 << size) - 1, 1.0
    while left:
        free = _list_free(block, size, left)
        ways *= free
        left ^= 1 << block.drawn[1, below(stream, free)]
    return ways


@inner
def _list_free(block: MoveBlock, size: int, left: int) -> int:
    """List the members of `left` that wait for none of it, and return their number."""
    free = 0
    for member in range(size):
        if left >> member & 1 and not block.waits[member] & left:
            block.drawn[1, free] = member
            free += 1
    return free


@inner
def _waits(families: Families, block: MoveBlock, member: int, bits: int) -> int:
    part = 0
    while bits:
        part |= block.above[families.members[block.members[member], lowest_bit(bits)]]
        bits &= bits - 1
    return part
