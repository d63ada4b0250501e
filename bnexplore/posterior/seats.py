"""Moves that may give a variable any parent, and so undo the pruning to candidates.

Each child has as many *seats* as it may have parents. A move empties a seat and refills it from all the variables that
fit, scored from the data on the spot. With b of K seats taken a family can be seated in K! / (K − b)! ways, so an empty
seat weighs K − b times its score, and each family counts once.
"""

import math
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.bits import scramble
from bnexplore.core.jit import inner
from bnexplore.posterior.chance import below, choose, uniform
from bnexplore.posterior.dag_moves import clear_marks, linked, mark_descendants
from bnexplore.posterior.families import NEGLIGIBLE, Families
from bnexplore.posterior.order_moves import TIES, Scratch, locate, swap_places
from bnexplore.posterior.problem import Problem
from bnexplore.scores.scorer import Scorer, family_score, score_additions

_REMEMBERED_SCORES = 1 << 22


class Seating(NamedTuple):
    """What the moves read, and their scratch. A child's own number stands for an empty seat."""

    scorer: Scorer
    allowed: Bools  # [parent, child]
    required: Bools
    by_dag: bool
    keys: Ints  # [line]: the hash of a child and its other parents
    lines: Floats  # [line, variable]: the log weight of seating the variable beside them
    family: Ints
    others: Ints
    open: Ints  # [variable]: whether it may take the seat without closing a cycle


def new_seating(problem: Problem) -> Seating:
    constraints, n = problem.constraints, len(problem.before)
    lines = min(_REMEMBERED_SCORES // n, 16 * n * n)
    rules = np.ascontiguousarray(constraints.allowed), np.ascontiguousarray(constraints.required)
    memory = np.zeros(lines, np.int64), np.empty((lines, n))
    family, others, open_ = np.zeros((3, n + 1), np.int64)
    return Seating(problem.new_scorer(), *rules, problem.settings.weighting == "dag", *memory, family, others, open_)


@inner
def redraw(families: Families, state: Ints, seats: Ints, seating: Seating, scratch: Scratch, child: int) -> None:
    """Redraw one seat, and the child's ties. Under `order`, the order must have been located."""
    seat = below(scratch.stream, seats.shape[1])
    _open_to(families, seating, scratch, child, child)
    if not seating.required[seats[child, seat], child]:
        _seat(families, state, seats, scratch, child, seat, child)
        _weigh(seating, _line(seats, seating, child), child, scratch)
        _seat(families, state, seats, scratch, child, seat, choose(scratch.stream, scratch.weights, len(seats)))
    for slot in range(families.members.shape[1] if families.believed[child] else 0):
        if families.believed[child] >> slot & 1:
            earlier = families.members[child, slot]
            tied = seating.open[earlier] and uniform(scratch.stream) >= math.exp(-families.log_odds[child, slot])
            state[TIES, child] = state[TIES, child] & ~(1 << slot) | int(tied) << slot
            _relink(families, state, seats, scratch, earlier, child)


@inner
def turn(
    families: Families, state: Ints, seats: Ints, seating: Seating, scratch: Scratch, head: int, shares: Ints
) -> None:
    """Reverse the arc in one seat of a head picked by `shares`. It refills that seat, and takes one of the tail's."""
    head_seat, tail_seat = below(scratch.stream, seats.shape[1]), below(scratch.stream, seats.shape[1])
    tail = seats[head, head_seat]
    ousted = seats[tail, tail_seat]
    if tail == head or not seating.allowed[head, tail] or seating.required[ousted, tail]:
        return
    if seating.required[tail, head]:
        return
    _seat(families, state, seats, scratch, head, head_seat, head)
    _seat(families, state, seats, scratch, tail, tail_seat, tail)
    for_head, for_tail = tail, ousted
    if _can_turn(families, seating, scratch, tail, head):
        _open_to(families, seating, scratch, tail, head)
        line = _line(seats, seating, tail)
        log_ratio = seating.lines[line, head] - _weigh(seating, line, tail, scratch)
        line = _line(seats, seating, head)
        log_ratio += _weigh(seating, line, head, scratch) - seating.lines[line, tail]
        if uniform(scratch.stream) * shares[head] < math.exp(log_ratio) * shares[tail]:
            for_head, for_tail = choose(scratch.stream, scratch.weights, len(seats)), head
            if not seating.by_dag:
                swap_places(families, state, scratch.places[tail], scratch.places[head])
                locate(state, scratch)
    _seat(families, state, seats, scratch, head, head_seat, for_head)
    _seat(families, state, seats, scratch, tail, tail_seat, for_tail)


@inner
def trade(
    families: Families, state: Ints, seats: Ints, seating: Seating, scratch: Scratch, head: int, shares: Ints
) -> None:
    """Reverse an arc and let its ends trade their other parents, which suits two variables that are near copies."""
    seat = below(scratch.stream, seats.shape[1])
    tail = seats[head, seat]
    if tail == head or not (_may_pass(seats, seating, head, tail) and _may_pass(seats, seating, tail, head)):
        return
    _seat(families, state, seats, scratch, head, seat, head)
    possible = _can_turn(families, seating, scratch, tail, head)
    _seat(families, state, seats, scratch, head, seat, tail)
    if not possible:
        return
    gain = seated_score(seats, seating, head, tail) + seated_score(seats, seating, tail, head)
    gain -= seated_score(seats, seating, head, head) + seated_score(seats, seating, tail, tail)
    if uniform(scratch.stream) * shares[head] < math.exp(gain) * shares[tail]:
        for seat in range(seats.shape[1]):
            of_head, of_tail = seats[head, seat], seats[tail, seat]
            _seat(families, state, seats, scratch, head, seat, _passed(of_tail, tail, head))
            _seat(families, state, seats, scratch, tail, seat, _passed(of_head, head, tail))
        if not seating.by_dag:
            swap_places(families, state, scratch.places[tail], scratch.places[head])
            locate(state, scratch)


@inner
def _passed(parent: int, giver: int, taker: int) -> int:
    return taker if parent == giver else giver if parent == taker else parent


@inner
def _may_pass(seats: Ints, seating: Seating, giver: int, taker: int) -> bool:
    for parent in seats[giver]:
        if parent != giver and (
            seating.required[parent, giver] or not seating.allowed[_passed(parent, giver, taker), taker]
        ):
            return False
    return True


@inner
def seated_score(seats: Ints, seating: Seating, giver: int, taker: int) -> float:
    """The taker's score with the giver's parents. They may be one variable."""
    size = 0
    for parent in seats[giver]:
        seating.family[size] = _passed(parent, giver, taker)
        size += parent != giver
    return family_score(seating.scorer, taker, seating.family[:size])


@inner
def _can_turn(families: Families, seating: Seating, scratch: Scratch, tail: int, head: int) -> bool:
    """Whether no other path leads from tail to head or, under `order`, the two may change places."""
    places = scratch.places
    if seating.by_dag:
        clear_marks(scratch)
        mark_descendants(families, scratch, tail)
        return places[head] == 0
    for other in range(len(scratch.children)):
        between = places[tail] < places[other] <= places[head]
        if between and (linked(scratch, tail, other) or linked(scratch, other, head)):
            return False
    return True


@inner
def _open_to(families: Families, seating: Seating, scratch: Scratch, first: int, second: int) -> None:
    """Flag the variables that could be a parent of both."""
    places = scratch.places
    if seating.by_dag:
        clear_marks(scratch)
        mark_descendants(families, scratch, first)
        mark_descendants(families, scratch, second)
    limit = 1 if seating.by_dag else places[first]
    for variable in range(len(scratch.children)):
        seating.open[variable] = places[variable] < limit


@inner
def _weigh(seating: Seating, line: int, child: int, scratch: Scratch) -> float:
    """Fill `scratch.weights` with each way to fill the child's seat, and return the log of their total."""
    logs, highest, total = seating.lines[line], seating.lines[line, child], 0.0
    for variable in range(len(logs)):
        if seating.open[variable]:
            highest = max(highest, logs[variable])
    for variable in range(len(logs)):
        counts = (seating.open[variable] or variable == child) and logs[variable] - highest > NEGLIGIBLE
        scratch.weights[variable] = math.exp(logs[variable] - highest) if counts else 0.0
        total += scratch.weights[variable]
    return highest + math.log(total)


@inner
def _line(seats: Ints, seating: Seating, child: int) -> int:
    """The line for the child's seated parents, which is scored unless it is remembered."""
    n, size, key = len(seats), 0, scramble(child * len(seats) + child)
    for parent in seats[child]:
        if parent != child:
            seating.family[size], size, key = parent, size + 1, key ^ scramble(child * n + parent)
    line = (key >> 1 & (1 << 62) - 1) % len(seating.keys)
    if seating.keys[line] != key:
        seating.keys[line], logs, count = key, seating.lines[line], 0
        for variable in range(n):
            logs[variable] = -np.inf
            if seating.allowed[variable, child] and variable != child and not _is_seated(seats, variable, child):
                seating.others[count], count = variable, count + 1
        alone = score_additions(seating.scorer, child, seating.family[: size + 1], seating.others[:count], logs)
        empty = math.log(seats.shape[1] - size)
        for variable in range(n):
            logs[variable] -= empty
        logs[child] = alone
    return line


@inner
def _seat(families: Families, state: Ints, seats: Ints, scratch: Scratch, child: int, seat: int, parent: int) -> None:
    previous, seats[child, seat] = seats[child, seat], parent
    _relink(families, state, seats, scratch, previous, child)
    _relink(families, state, seats, scratch, parent, child)


@inner
def _relink(families: Families, state: Ints, seats: Ints, scratch: Scratch, parent: int, child: int) -> None:
    if parent != child:
        present = _is_seated(seats, parent, child) or state[TIES, child] & families.bit[child, parent] != 0
        scratch.children[parent, child >> 6] ^= int(present != linked(scratch, parent, child)) << (child & 63)


@inner
def link_seats(families: Families, state: Ints, seats: Ints, scratch: Scratch, only_held: bool) -> None:
    """Fill `scratch.children` from the seats and the ties."""
    for parent in range(len(seats)):
        for word in range(scratch.children.shape[1]):
            scratch.children[parent, word] = 0
    for child in range(len(seats)):
        if scratch.held[child] or not only_held:
            for parent in seats[child]:
                _relink(families, state, seats, scratch, parent, child)
            for slot in range(families.members.shape[1] if state[TIES, child] else 0):
                _relink(families, state, seats, scratch, families.members[child, slot], child)


@inner
def _is_seated(seats: Ints, parent: int, child: int) -> bool:
    seated = False
    for seat in range(seats.shape[1]):
        seated |= seats[child, seat] == parent
    return seated
