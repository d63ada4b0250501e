"""Markov chain moves on orders (Friedman and Koller, 2003), for both weightings.

Under `order` the state is an order, with the parents summed out. Under `dag` it also holds a DAG that fits the order,
and the target gains the factor q(order | DAG): the probability of that order if the DAG is sorted by picking at random
among the variables whose parents are placed. A DAG's q adds up to 1 over its orders, so each DAG counts once.
"""

import math
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.bits import lowest_bit
from bnexplore.core.jit import inner
from bnexplore.posterior.families import Families, draw_family, log_belief, log_weight
from bnexplore.posterior.random_numbers import below, choose, uniform

# The rows of a state. ORDER lists the variables; the others hold a mask for each variable.
ORDER, ALLOWED, PARENTS, TIES = range(4)


class MoveScratch(NamedTuple):
    trial: Ints  # a state
    children: Ints  # [parent, word]: a bitset
    places: Ints
    counts: Ints
    logs: Floats
    weights: Floats
    stream: Ints
    held: Ints  # [child]: whether it has a parent that is no candidate, so that moves on the tables must leave it be


def new_scratch(n: int, stream: Ints) -> MoveScratch:
    places, counts = np.zeros((2, 2 * n + 2), np.int64)
    children = np.zeros((n, -(-n // 64)), np.int64)
    trial, held = np.zeros((4, n), np.int64), np.zeros(n, np.int64)
    return MoveScratch(trial, children, places, counts, np.zeros(n), np.zeros(n), stream, held)


@inner
def order_score(families: Families, state: Ints) -> float:
    total = 0.0
    for child in range(state.shape[1]):
        total += log_weight(families, child, state[ALLOWED, child])
    return total


@inner
def locate(state: Ints, scratch: MoveScratch) -> None:
    """Put each variable's place in the order into `scratch.places`."""
    for place in range(state.shape[1]):
        scratch.places[np.uint64(state[ORDER, place])] = place


@inner
def log_sorting_probability(families: Families, dag: Ints, scratch: MoveScratch) -> float:
    """log q(order | DAG), for the order last located and the DAG of any state."""
    n, places, freed = dag.shape[1], scratch.places, scratch.counts
    for place in range(n):
        freed[place] = 0
    for child in range(n):
        last, rest = -1, dag[PARENTS, child] | dag[TIES, child]
        while rest:
            last = max(last, places[np.uint64(families.members[child, np.uint64(lowest_bit(rest))])])
            rest &= rest - 1
        if last > places[child]:
            return -np.inf
        freed[np.uint64(last + 1)] += 1
    free, product, total = 0, 1.0, 0.0
    for place in range(n):
        free += freed[place]
        product *= free - place
        if product > 1e250:
            total, product = total + math.log(product), 1.0
    return -total - math.log(product)


@inner
def relocate(families: Families, state: Ints, scratch: MoveScratch, start: int, beta: float, by_data: bool) -> float:
    """Move one variable to a place drawn by its weight, or by the beliefs alone. Returns the log weight gained."""
    logs = scratch.logs
    logs[start] = 0.0
    highest = max(
        _weigh_places(families, state, logs, start, -1, by_data),
        _weigh_places(families, state, logs, start, 1, by_data),
    )
    return move_by_logs(families, state, scratch, start, beta, highest)


@inner
def move_by_logs(
    families: Families, state: Ints, scratch: MoveScratch, start: int, beta: float, highest: float
) -> float:
    """Move the variable at `start` to a place drawn by `scratch.logs`, and return that place's."""
    n, logs, weights = state.shape[1], scratch.logs, scratch.weights
    previous, weight = np.nan, 0.0
    for place in range(n):
        if logs[place] != previous:
            previous = logs[place]
            weight = math.exp(beta * (previous - highest)) if beta * (previous - highest) > -30 else 0.0
        weights[place] = weight
    end = choose(scratch.stream, weights, n)
    moved, step = state[ORDER, start], 1 if end > start else -1
    for place in range(start, end, step):
        passed = state[ORDER, place + step]
        state[ORDER, place] = passed
        _exchange(families, state, moved, passed)
    state[ORDER, end] = moved
    return logs[end]


@inner
def _weigh_places(families: Families, state: Ints, logs: Floats, start: int, step: int, by_data: bool) -> float:
    """The change of the log weight at each place on one side of `start`. Returns the highest, staying included."""
    moved = state[ORDER, start]
    own = state[ALLOWED, moved]
    own_log = _log_factor(families, moved, own, by_data)
    others, highest = -own_log, 0.0
    for place in range(start + step, state.shape[1] if step > 0 else -1, step):
        passed = state[ORDER, np.uint64(place)]
        if families.bit[passed, moved]:
            allowed = state[ALLOWED, passed]
            others += _log_factor(families, passed, allowed ^ families.bit[passed, moved], by_data)
            others -= _log_factor(families, passed, allowed, by_data)
        own ^= families.bit[moved, passed]
        change = others + _log_factor(families, moved, own, by_data)
        logs[np.uint64(place)], highest = change, max(highest, change)
    return highest


@inner
def _log_factor(families: Families, child: int, allowed: int, by_data: bool) -> float:
    return log_weight(families, child, allowed) if by_data else log_belief(families, child, allowed)


@inner
def _exchange(families: Families, state: Ints, a: int, b: int) -> None:
    """Record that a and b have passed each other."""
    state[ALLOWED, a] ^= families.bit[a, b]
    state[ALLOWED, b] ^= families.bit[b, a]


@inner
def swap_two(families: Families, state: Ints, stream: Ints) -> None:
    swap_places(families, state, below(stream, state.shape[1]), below(stream, state.shape[1]))


@inner
def swap_places(families: Families, state: Ints, i: int, j: int) -> None:
    a, b = state[ORDER, i], state[ORDER, j]
    for place in range(min(i, j) + 1, max(i, j)):
        _exchange(families, state, a, state[ORDER, place])
        _exchange(families, state, b, state[ORDER, place])
    _exchange(families, state, a, b)
    state[ORDER, i], state[ORDER, j] = b, a


@inner
def cut_deck(families: Families, state: Ints, scratch: MoveScratch) -> None:
    n = state.shape[1]
    cut = below(scratch.stream, n)
    for place in range(n):
        scratch.places[state[ORDER, place]] = place - cut if place >= cut else place - cut + n
    for variable in range(n):
        state[ORDER, scratch.places[variable]] = variable
        state[ALLOWED, variable] = mask_before(families, variable, scratch.places, scratch.places[variable])


@inner
def mask_before(families: Families, child: int, places: Ints, limit: int) -> int:
    """The child's bits whose variables have a place below `limit`."""
    mask = 0
    for bit in range(families.members.shape[1]):
        mask |= int(places[np.uint64(families.members[child, bit])] < limit) << bit
    return mask


@inner
def carry_families(families: Families, old: Ints, new: Ints, stream: Ints) -> None:
    """Make `new`'s DAG a draw given its order, changing as little of `old`'s as a reversible rule can."""
    for child in range(new.shape[1]):
        allowed = new[ALLOWED, child]
        if allowed != old[ALLOWED, child]:
            common = allowed & old[ALLOWED, child]
            kept = log_weight(families, child, common) - log_weight(families, child, allowed)
            if kept < 0 and uniform(stream) >= math.exp(kept):
                new[PARENTS, child], new[TIES, child] = draw_family(families, child, allowed, allowed ^ common, stream)
            elif (old[PARENTS, child] | old[TIES, child]) & ~common:
                new[PARENTS, child], new[TIES, child] = draw_family(families, child, common, 0, stream)


@inner
def redraw_dag(families: Families, state: Ints, stream: Ints) -> None:
    for child in range(state.shape[1]):
        state[PARENTS, child], state[TIES, child] = draw_family(families, child, state[ALLOWED, child], 0, stream)


@inner
def copy_state(source: Ints, target: Ints) -> None:
    for row in range(source.shape[0]):
        for variable in range(source.shape[1]):
            target[row, variable] = source[row, variable]


def random_states(families: Families, required: Bools, rng: np.random.Generator, count: int) -> Ints:
    """Orders that the required arcs fit, with those arcs as their DAG."""
    n = len(required)
    keys = rng.random((count, n))
    while required.any():
        raised = np.maximum(keys, np.where(required, keys[:, :, None] + 1e-9, 0).max(axis=1))
        if (raised == keys).all():
            break
        keys = raised
    states = np.zeros((count, 4, n), np.int64)
    states[:, ORDER] = keys.argsort(axis=1)
    states[:, ALLOWED] = ((keys[:, None, :] < keys[:, :, None]) * families.bit).sum(axis=2)
    states[:, PARENTS] = (required.T * families.bit).sum(axis=1)
    return states
