"""The chains of large problems: *walkers* on the posterior itself, each from a start of its own, with no parent pruned.

A ladder grows too long here for a replica ever to cross it, and some variables have more plausible parents than any
list of candidates holds. So a round has two halves. The moves of `seats` reach every parent. The faster moves on the
candidates' tables then change the variables whose parents are all candidates, and hold the others' parents as they are.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import lowest_bit
from bnexplore.core.jit import inner, kernel
from bnexplore.posterior.blocks import Block, grow_block, new_block, redraw_block
from bnexplore.posterior.chain import random_states
from bnexplore.posterior.chance import below, new_stream
from bnexplore.posterior.dag_moves import change_dag, linked, sort_links
from bnexplore.posterior.families import Families, draw_family, log_weight
from bnexplore.posterior.order_moves import (
    ALLOWED,
    ORDER,
    PARENTS,
    TIES,
    Scratch,
    locate,
    mask_before,
    move_by_logs,
    new_scratch,
    relocate,
)
from bnexplore.posterior.problem import Problem
from bnexplore.posterior.seats import Seating, link_seats, new_seating, redraw, seated_score, trade, turn
from bnexplore.posterior.tempering import Batch

WALKERS = 4  # of each chain
_COOLING = np.geomspace(0.01, 1, 400)
_BLOCK_SIZES = (4, 6, 5, 8, 4, 6, 5, 9)  # one for each round of a sweep
_TICKETS = 4  # that every variable has, and half of what it has on average besides
_STEPS_PER_VARIABLE = 10  # what a sweep is charged, so that a step takes about as long as one on a ladder


class Ground(NamedTuple):
    """What all walkers read."""

    problem: Problem
    families: Families
    affinity: Floats  # [a, b]: how much they belong in one block


class Focus(NamedTuple):
    """Where the moves are aimed."""

    affinity: Floats
    shares: Ints  # [variable]: its number of tickets
    tickets: Ints  # each names a variable


@dataclass
class Walkers:
    states: Ints  # [walker], of which only the order and the ties outlast a sweep
    seats: Ints  # [walker, child, seat]
    stream: Ints
    shares: Ints  # of `Focus`

    sweeps = WALKERS  # in a scan
    first_scans = 32  # of a batch
    own_starts = WALKERS

    @property
    def steps_per_scan(self) -> int:
        return WALKERS * _STEPS_PER_VARIABLE * self.seats.shape[1]

    def run(self, ground: Ground, scans: int, most_kept: int) -> Batch:
        """`Batch.arcs` is [child, parent], and each of `Batch.states` is an order above the seats."""
        _, n, n_seats = self.seats.shape
        kept, arcs = min(scans, most_kept // WALKERS), np.zeros((n, n))
        states, scores = np.empty((WALKERS, kept, 1 + n_seats, n), np.uint8), np.empty((WALKERS, kept))
        focus = Focus(ground.affinity, self.shares, np.repeat(np.arange(n), self.shares))
        tools = ground.families, focus, new_seating(ground.problem), new_block(n), new_scratch(n, self.stream)
        for walker in range(WALKERS):
            _walk(*tools, self.states[walker], self.seats[walker], scans, arcs, states[walker], scores[walker])
        np.fill_diagonal(arcs, 0)
        states[:, :, 1:].sort(axis=2)
        return Batch(arcs / (WALKERS * scans), np.vstack(list(states)), scores.ravel(), np.zeros(0), np.zeros(1, int))

    def refocus(self, batches: list[Batch]) -> None:
        """Give more moves to the variables whose arcs vary most between these batches, for the moves that they had."""
        variance = np.var([batch.arcs for batch in batches], axis=0)
        need = (np.maximum(variance, variance.T).max(axis=0) * self.shares + 1e-12) ** 1.5
        self.shares = _TICKETS + np.rint(2 * _TICKETS * need / need.mean()).astype(np.int64)

    def untie(self) -> None:
        """Ties are masks of slots, so they don't carry over to other candidates."""
        self.states[:, TIES] = 0


def new_walkers(ground: Ground, seed: tuple[int, ...]) -> Walkers:
    """Each cools from a random order, on which the data have no say, to the posterior."""
    constraints, stream = ground.problem.constraints, new_stream(*seed)
    states = random_states(ground.families, constraints.required, np.random.default_rng(seed), WALKERS)
    n = states.shape[2]
    seats = np.empty((WALKERS, n, constraints.max_parents), np.int64)
    for state, own in zip(states, seats, strict=True):
        _cool(ground.families, state, own, new_scratch(n, stream), _COOLING)
    return Walkers(states, seats, stream, np.full(n, _TICKETS))


@kernel
def _cool(families: Families, state: Ints, seats: Ints, scratch: Scratch, powers: Floats) -> None:
    for power in powers:
        for _ in range(len(seats)):
            relocate(families, state, scratch, below(scratch.stream, len(seats)), power, True)
    _redraw_free(families, state, scratch)
    _to_seats(families, state, seats, scratch)


@kernel
def _walk(
    families: Families,
    focus: Focus,
    seating: Seating,
    block: Block,
    scratch: Scratch,
    state: Ints,
    seats: Ints,
    sweeps: int,
    arcs: Floats,
    kept: Ints,
    scores: Floats,
) -> None:
    n, done = len(seats), 0
    for sweep in range(sweeps):
        for size in _BLOCK_SIZES:
            _change_seats(families, state, seats, seating, scratch, focus)
            _to_masks(families, state, seats, scratch)
            if seating.by_dag:
                change_dag(families, state, scratch, n // 2)
                grown = grow_block(focus.affinity, block, _pick(focus, scratch), min(size, n), scratch)
                redraw_block(families, state, block, grown, scratch)
            else:
                link_seats(families, state, seats, scratch, True)
                _change_order(families, state, scratch, focus)
            _to_seats(families, state, seats, scratch)
        for child in range(n):
            for parent in seats[child]:
                arcs[child, parent] += 1
        if (sweep + 1) * len(scores) >= (done + 1) * sweeps:
            if seating.by_dag:
                sort_links(state, scratch)
            scores[done] = _keep(state, seats, seating, kept[done])
            done += 1


@inner
def _pick(focus: Focus, scratch: Scratch) -> int:
    return focus.tickets[below(scratch.stream, len(focus.tickets))]


@inner
def _change_seats(
    families: Families, state: Ints, seats: Ints, seating: Seating, scratch: Scratch, focus: Focus
) -> None:
    link_seats(families, state, seats, scratch, False)
    locate(state, scratch)
    for _ in range(len(seats) // len(_BLOCK_SIZES) + 1):
        redraw(families, state, seats, seating, scratch, _pick(focus, scratch))
        turn(families, state, seats, seating, scratch, _pick(focus, scratch), focus.shares)
        trade(families, state, seats, seating, scratch, _pick(focus, scratch), focus.shares)


@inner
def _change_order(families: Families, state: Ints, scratch: Scratch, focus: Focus) -> None:
    """Relocations with the parents summed out, but for the held variables, whose arcs are in `scratch.children`."""
    n = state.shape[1]
    locate(state, scratch)
    for child in range(n):
        state[ALLOWED, child] = mask_before(families, child, scratch.places, scratch.places[child])
    for _ in range(n // 2 + 1):
        moved, start = _pick(focus, scratch), 0
        while state[ORDER, start] != moved:
            start += 1
        scratch.logs[start] = 0.0
        highest = max(
            _weigh_places(families, state, scratch, start, -1), _weigh_places(families, state, scratch, start, 1)
        )
        move_by_logs(families, state, scratch, start, 1.0, highest)
    _redraw_free(families, state, scratch)


@inner
def _weigh_places(families: Families, state: Ints, scratch: Scratch, start: int, step: int) -> float:
    moved, change, highest = state[ORDER, start], 0.0, 0.0
    own = state[ALLOWED, moved]
    for place in range(start + step, state.shape[1] if step > 0 else -1, step):
        passed = state[ORDER, place]
        if change > -np.inf:
            if linked(scratch, moved, passed) or linked(scratch, passed, moved):
                change = -np.inf
            change += _gain(families, scratch, passed, state[ALLOWED, passed], families.bit[passed, moved])
            change += _gain(families, scratch, moved, own, families.bit[moved, passed])
            own ^= families.bit[moved, passed]
        scratch.logs[place], highest = change, max(highest, change)
    return highest


@inner
def _gain(families: Families, scratch: Scratch, child: int, allowed: int, flipped: int) -> float:
    if not flipped or scratch.held[child]:
        return 0.0
    return log_weight(families, child, allowed ^ flipped) - log_weight(families, child, allowed)


@inner
def _redraw_free(families: Families, state: Ints, scratch: Scratch) -> None:
    for child in range(state.shape[1]):
        if not scratch.held[child]:
            family = draw_family(families, child, state[ALLOWED, child], 0, scratch.stream)
            state[PARENTS, child], state[TIES, child] = family


@inner
def _to_masks(families: Families, state: Ints, seats: Ints, scratch: Scratch) -> None:
    for child in range(len(seats)):
        state[PARENTS, child] = scratch.held[child] = 0
        for parent in seats[child]:
            bit = families.bit[child, parent] & (families.sums.shape[1] - 1)
            state[PARENTS, child] |= bit
            scratch.held[child] |= parent != child and bit == 0


@inner
def _to_seats(families: Families, state: Ints, seats: Ints, scratch: Scratch) -> None:
    for child in range(len(seats)):
        rest = state[PARENTS, child]
        for seat in range(0 if scratch.held[child] else seats.shape[1]):
            seats[child, seat] = families.members[child, lowest_bit(rest)] if rest else child
            rest &= rest - 1


@inner
def _keep(state: Ints, seats: Ints, seating: Seating, kept: Ints) -> float:
    """Copy the order and the seats, and return the DAG's score."""
    total = 0.0
    for child in range(len(seats)):
        kept[0, child] = state[ORDER, child]
        for seat, parent in enumerate(seats[child]):
            kept[1 + seat, child] = parent
        total += seated_score(seats, seating, child, child)
    return total
