"""What the two searches over orders share: an order with each variable's parents, and the shuffle that restarts it."""

from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.bits import scramble
from bnexplore.core.jit import inner
from bnexplore.graphs.dag import topological_order

_LARGEST_PATCH = 12

BROKEN_ORDER = 1e11  # The penalty for a variable placed before a parent that it requires.

RESTARTS_BETWEEN_REPORTS = 8


class Ordering(NamedTuple):
    order: Ints
    position: Ints  # has one more place, −1, for the padding of parent sets
    parents: Ints  # [child, place], padded with n
    scores: Floats


class Agenda(NamedTuple):
    unsettled: Bools  # the variables that may have a better place
    patch: Ints  # scratch
    draws: Ints  # the state of the random generator


def new_ordering(dag: Bools, limit: int) -> Ordering:
    """An order that fits the DAG, with no parents yet."""
    order, n = topological_order(dag), len(dag)
    return Ordering(order, np.append(order.argsort(), -1), np.full((n, limit), n), np.full(n, -np.inf))


def new_agenda(n: int, seed: int) -> Agenda:
    return Agenda(np.ones(n, np.bool_), np.empty(n, np.int64), np.array([seed << 31]))


def matrix_of(ordering: Ordering) -> Bools:
    n = len(ordering.order)
    dag = np.zeros((n + 1, n), np.bool_)
    dag[ordering.parents, np.arange(n)[:, None]] = True
    return dag[:n]


@inner
def shuffle_patch(current: Ordering, agenda: Agenda) -> tuple[int, int]:
    """Shuffle a random connected set of variables among their places, and return the first and last of those."""
    n, patch, size = len(current.order), agenda.patch, 1
    patch[0] = draw(agenda, n)
    agenda.unsettled[patch[0]] = True
    for _ in range(1 + draw(agenda, _LARGEST_PATCH - 1)):
        member, start = patch[draw(agenda, size)], draw(agenda, n)
        for offset in range(n):
            other = (start + offset) % n
            if not agenda.unsettled[other] and (is_parent(current, other, member) or is_parent(current, member, other)):
                patch[size], agenda.unsettled[other] = other, True
                size += 1
                break
    first, last = n, 0
    for place in range(size):
        first, last = min(first, current.position[patch[place]]), max(last, current.position[patch[place]])
    for place in range(1, size):
        swap(current, patch[place], patch[draw(agenda, place + 1)])
    return first, last


@inner
def is_parent(current: Ordering, parent: int, child: int) -> bool:
    found = False
    for place in range(current.parents.shape[1]):
        found |= current.parents[child, place] == parent
    return found


@inner
def swap(current: Ordering, a: int, b: int) -> None:
    current.position[a], current.position[b] = current.position[b], current.position[a]
    current.order[current.position[a]], current.order[current.position[b]] = a, b


@inner
def copy_ordering(target: Ordering, source: Ordering) -> None:
    for node in range(len(source.order)):
        target.order[node], target.position[node] = source.order[node], source.position[node]
        target.scores[node] = source.scores[node]
        for place in range(source.parents.shape[1]):
            target.parents[node, place] = source.parents[node, place]


@inner
def draw(agenda: Agenda, below: int) -> int:
    agenda.draws[0] += 1
    return scramble(agenda.draws[0]) % below
