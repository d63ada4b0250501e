"""Markov chain moves on the DAG itself, which reach in one step what orders and layers reach only slowly.

One redraws a variable's parents among all that would close no cycle. The other reverses an arc and redraws the parents
of both ends (Grzegorczyk and Husmeier, 2008). Ties count as arcs throughout.
"""

import math

import numpy as np

from bnexplore.core.arrays import Ints
from bnexplore.core.bits import lowest_bit, popcount
from bnexplore.core.jit import inner
from bnexplore.posterior.families import Families, draw_family, log_weight, share_touching
from bnexplore.posterior.mcmc.order_moves import ALLOWED, ORDER, PARENTS, TIES, MoveScratch, mask_before
from bnexplore.posterior.random_numbers import below, uniform


@inner
def link_children(families: Families, state: Ints, scratch: MoveScratch) -> None:
    """Fill `scratch.children`, which the other functions here rely on and keep up to date."""
    for child in range(state.shape[1]):
        for word in range(scratch.children.shape[1]):
            scratch.children[child, word] = 0
    for child in range(state.shape[1]):
        toggle_links(families, scratch.children, child, incoming(state, child))


@inner
def change_dag(families: Families, state: Ints, scratch: MoveScratch, steps: int) -> None:
    """Leaves the state's order out of date."""
    n, stream = state.shape[1], scratch.stream
    for _ in range(steps):
        child = below(stream, n)
        if scratch.held[child]:
            continue
        if uniform(stream) < 0.3:
            allowed = _not_descending(families, scratch, child)
            _adopt(families, state, scratch, child, draw_family(families, child, allowed, 0, stream))
        elif incoming(state, child):
            _reverse(families, state, scratch, child)


@inner
def _reverse(families: Families, state: Ints, scratch: MoveScratch, head: int) -> None:
    stream, rest = scratch.stream, incoming(state, head)
    for _ in range(below(stream, popcount(rest))):
        rest &= rest - 1
    tail = families.members[head, lowest_bit(rest)]
    if not families.bit[tail, head] or scratch.held[tail]:
        return
    toggle_links(families, scratch.children, head, incoming(state, head))
    # What each end may take as parents when it comes first, and when it comes second.
    tail_second = _not_descending(families, scratch, tail)
    head_first = _unmarked(families, scratch.places, head)
    toggle_links(families, scratch.children, tail, incoming(state, tail))
    head_second = _not_descending(families, scratch, head)
    tail_first = _unmarked(families, scratch.places, tail) & tail_second
    head_first &= head_second
    toggle_links(families, scratch.children, head, incoming(state, head))
    toggle_links(families, scratch.children, tail, incoming(state, tail))

    log_ratio = log_weight(families, head, head_first) + log_weight(families, tail, tail_second)
    log_ratio -= log_weight(families, tail, tail_first) + log_weight(families, head, head_second)
    ratio = math.exp(log_ratio) * share_touching(families, tail, tail_second, families.bit[tail, head])
    ratio *= popcount(incoming(state, head)) / share_touching(families, head, head_second, families.bit[head, tail])
    threshold = uniform(stream)
    if threshold < ratio:
        family = draw_family(families, tail, tail_second, families.bit[tail, head], stream)
        if threshold * popcount(family[0] | family[1]) < ratio:
            _adopt(families, state, scratch, tail, family)
            _adopt(families, state, scratch, head, draw_family(families, head, head_first, 0, stream))


@inner
def _not_descending(families: Families, scratch: MoveScratch, source: int) -> int:
    clear_marks(scratch)
    return mark_descendants(families, scratch, source)


@inner
def clear_marks(scratch: MoveScratch) -> None:
    for variable in range(len(scratch.children)):
        scratch.places[variable] = 0


@inner
def mark_descendants(families: Families, scratch: MoveScratch, source: int) -> int:
    """Mark the source and its descendants in `scratch.places`, and return its unmarked bits."""
    marks, waiting, count = scratch.places, scratch.counts, 1
    marks[source], waiting[0] = 1, source
    while count:
        count -= 1
        parent = np.uint64(waiting[count])
        for word in range(scratch.children.shape[1]):
            rest = scratch.children[parent, word]
            while rest:
                found = np.uint64(64 * word + lowest_bit(rest))
                rest &= rest - 1
                waiting[np.uint64(count)] = found
                count += 1 - marks[found]
                marks[found] = 1
    return _unmarked(families, marks, source)


@inner
def _unmarked(families: Families, marks: Ints, child: int) -> int:
    return mask_before(families, child, marks, 1)


@inner
def incoming(state: Ints, child: int) -> int:
    return state[PARENTS, child] | state[TIES, child]


@inner
def _adopt(families: Families, state: Ints, scratch: MoveScratch, child: int, family: tuple[int, int]) -> None:
    toggle_links(families, scratch.children, child, incoming(state, child) ^ (family[0] | family[1]))
    state[PARENTS, child], state[TIES, child] = family


@inner
def toggle_links(families: Families, children: Ints, child: int, bits: int) -> None:
    while bits:
        children[families.members[child, lowest_bit(bits)], child >> 6] ^= 1 << (child & 63)
        bits &= bits - 1


@inner
def sort_dag(families: Families, state: Ints, scratch: MoveScratch, layered: bool) -> None:
    """Give the state an order drawn from q(order | DAG), or else the DAG's layers."""
    n, unplaced, places, order = state.shape[1], scratch.counts, scratch.places, state[ORDER]
    free = 0
    for child in range(n):
        unplaced[child], places[child], order[free] = popcount(incoming(state, child)), 0, child
        free += unplaced[child] == 0
    for place in range(n):
        picked = place + below(scratch.stream, free - place)
        order[place], order[picked] = order[picked], order[place]
        parent = order[place]
        places[parent] = places[parent] if layered else place
        for word in range(scratch.children.shape[1]):
            rest = scratch.children[parent, word]
            while rest:
                child = 64 * word + lowest_bit(rest)
                rest &= rest - 1
                places[child] = max(places[child], places[parent] + 1)
                unplaced[child] -= 1
                if unplaced[child] == 0:
                    order[free] = child
                    free += 1
    for child in range(n):
        state[ALLOWED, child] = mask_before(families, child, places, places[child])
        order[child] = places[child] if layered else order[child]


@inner
def sort_links(state: Ints, scratch: MoveScratch) -> None:
    """Give the state any order that `scratch.children` fits."""
    n, unplaced, free = state.shape[1], scratch.counts, 0
    for child in range(n):
        unplaced[child] = 0
        for parent in range(n):
            unplaced[child] += linked(scratch, parent, child)
        if unplaced[child] == 0:
            state[ORDER, free], free = child, free + 1
    for place in range(n):
        for child in range(n):
            if linked(scratch, state[ORDER, place], child):
                unplaced[child] -= 1
                if unplaced[child] == 0:
                    state[ORDER, free], free = child, free + 1


@inner
def linked(scratch: MoveScratch, parent: int, child: int) -> bool:
    return scratch.children[parent, child >> 6] >> (child & 63) & 1 != 0
