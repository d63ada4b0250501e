"""Untempered chains for large problems: each anneals from a random order and then stays on the posterior.

Here tempering needs too many temperatures for a replica to cross, and some variables have more plausible parents than
any list of candidates holds. So a round has two halves. The moves of `parent_slots` reach every parent. The faster
moves on the candidates' tables then change the variables whose parents are all candidates, and *hold* the others.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import lowest_bit
from bnexplore.core.jit import inner, kernel
from bnexplore.posterior.families import Families, PosteriorProblem, draw_family, log_weight
from bnexplore.posterior.mcmc.block_moves import MoveBlock, grow_block, new_block, redraw_block
from bnexplore.posterior.mcmc.dag_moves import change_dag, linked, sort_links
from bnexplore.posterior.mcmc.order_moves import (
    ALLOWED,
    ORDER,
    PARENTS,
    TIES,
    MoveScratch,
    locate,
    mask_before,
    move_by_logs,
    new_scratch,
    random_states,
    relocate,
)
from bnexplore.posterior.mcmc.parent_slots import (
    SlotContext,
    exchange_parents,
    link_slots,
    new_slot_context,
    redraw_slot,
    reverse_arc,
    slot_score,
)
from bnexplore.posterior.mcmc.tempered import SampleBatch
from bnexplore.posterior.random_numbers import below, new_stream

GROUP_SIZE = 4
_ANNEALING = np.geomspace(0.01, 1, 400)
_BLOCK_SIZES = (4, 6, 5, 8, 4, 6, 5, 9)  # one for each round of a sweep
_TICKETS = 4  # that every variable has, and half of what it has on average besides
_STEPS_PER_VARIABLE = 10  # what a sweep is charged, so that a step takes about as long as a tempered one


class SharedTables(NamedTuple):
    """What all chains read."""

    problem: PosteriorProblem
    families: Families
    affinity: Floats  # [a, b]: how much they belong in one block


class Focus(NamedTuple):
    """How often a move picks each variable: it draws one of the `tickets` at random."""

    affinity: Floats
    shares: Ints  # [variable]: its number of tickets
    tickets: Ints  # each names a variable


@dataclass
class UntemperedChains:
    """A group that is run, and diagnosed, as one chain."""

    states: Ints  # [chain], of which only the order and the ties outlast a sweep
    slots: Ints  # [chain, child, slot]
    stream: Ints
    shares: Ints  # of `Focus`

    sweeps = GROUP_SIZE  # in a scan
    first_scans = 32  # of a batch
    own_starts = GROUP_SIZE

    @property
    def steps_per_scan(self) -> int:
        return GROUP_SIZE * _STEPS_PER_VARIABLE * self.slots.shape[1]

    def run(self, tables: SharedTables, scans: int, most_kept: int) -> SampleBatch:
        """`SampleBatch.arcs` is [child, parent], and each of `SampleBatch.states` is an order above the slots."""
        _, n, n_slots = self.slots.shape
        kept, arcs = min(scans, most_kept // GROUP_SIZE), np.zeros((n, n))
        states, scores = np.empty((GROUP_SIZE, kept, 1 + n_slots, n), np.uint8), np.empty((GROUP_SIZE, kept))
        focus = Focus(tables.affinity, self.shares, np.repeat(np.arange(n), self.shares))
        tools = tables.families, focus, new_slot_context(tables.problem), new_block(n), new_scratch(n, self.stream)
        for chain in range(GROUP_SIZE):
            _sample(*tools, self.states[chain], self.slots[chain], scans, arcs, states[chain], scores[chain])
        np.fill_diagonal(arcs, 0)
        states[:, :, 1:].sort(axis=2)
        return SampleBatch(
            arcs / (GROUP_SIZE * scans), np.vstack(list(states)), scores.ravel(), np.zeros(0), np.zeros(1, int)
        )

    def refocus(self, batches: list[SampleBatch]) -> None:
        """Give more moves to the variables whose arcs vary most between these batches, for the moves that they had."""
        variance = np.var([batch.arcs for batch in batches], axis=0)
        need = (np.maximum(variance, variance.T).max(axis=0) * self.shares + 1e-12) ** 1.5
        self.shares = _TICKETS + np.rint(2 * _TICKETS * need / need.mean()).astype(np.int64)

    def clear_ties(self) -> None:
        """Ties are masks of bits, so they don't carry over to other candidates."""
        self.states[:, TIES] = 0


def new_untempered_chains(tables: SharedTables, seed: tuple[int, ...]) -> UntemperedChains:
    """Each anneals from a random order, on which the data have no say, to the posterior."""
    constraints, stream = tables.problem.constraints, new_stream(*seed)
    states = random_states(tables.families, constraints.required, np.random.default_rng(seed), GROUP_SIZE)
    n = states.shape[2]
    slots = np.empty((GROUP_SIZE, n, constraints.max_parents), np.int64)
    for state, own in zip(states, slots, strict=True):
        _anneal(tables.families, state, own, new_scratch(n, stream), _ANNEALING)
    return UntemperedChains(states, slots, stream, np.full(n, _TICKETS))


@kernel
def _anneal(families: Families, state: Ints, slots: Ints, scratch: MoveScratch, betas: Floats) -> None:
    for beta in betas:
        for _ in range(len(slots)):
            relocate(families, state, scratch, below(scratch.stream, len(slots)), beta, True)
    _redraw_free(families, state, scratch)
    _to_slots(families, state, slots, scratch)


@kernel
def _sample(
    families: Families,
    focus: Focus,
    context: SlotContext,
    block: MoveBlock,
    scratch: MoveScratch,
    state: Ints,
    slots: Ints,
    sweeps: int,
    arcs: Floats,
    kept: Ints,
    scores: Floats,
) -> None:
    n, done = len(slots), 0
    for sweep in range(sweeps):
        for size in _BLOCK_SIZES:
            _change_slots(families, state, slots, context, scratch, focus)
            _to_masks(families, state, slots, scratch)
            if context.by_dag:
                change_dag(families, state, scratch, n // 2)
                grown = grow_block(focus.affinity, block, _pick(focus, scratch), min(size, n), scratch)
                redraw_block(families, state, block, grown, scratch)
            else:
                link_slots(families, state, slots, scratch, True)
                _change_order(families, state, scratch, focus)
            _to_slots(families, state, slots, scratch)
        for child in range(n):
            for parent in slots[child]:
                arcs[child, parent] += 1
        if (sweep + 1) * len(scores) >= (done + 1) * sweeps:
            if context.by_dag:
                sort_links(state, scratch)
            scores[done] = _keep(state, slots, context, kept[done])
            done += 1


@inner
def _pick(focus: Focus, scratch: MoveScratch) -> int:
    return focus.tickets[below(scratch.stream, len(focus.tickets))]


@inner
def _change_slots(
    families: Families, state: Ints, slots: Ints, context: SlotContext, scratch: MoveScratch, focus: Focus
) -> None:
    link_slots(families, state, slots, scratch, False)
    locate(state, scratch)
    for _ in range(len(slots) // len(_BLOCK_SIZES) + 1):
        redraw_slot(families, state, slots, context, scratch, _pick(focus, scratch))
        reverse_arc(families, state, slots, context, scratch, _pick(focus, scratch), focus.shares)
        exchange_parents(families, state, slots, context, scratch, _pick(focus, scratch), focus.shares)


@inner
def _change_order(families: Families, state: Ints, scratch: MoveScratch, focus: Focus) -> None:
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
def _weigh_places(families: Families, state: Ints, scratch: MoveScratch, start: int, step: int) -> float:
    moved, change, highest = state[ORDER, start], 0.0, 0.0
    own = state[ALLOWED, moved]
    for place in range(start + step, state.shape[1] if step > 0 else -1, step):
        passed = state[ORDER, place]
        if change > -np.inf:
            if linked(scratch, moved, passed) or linked(scratch, passed, moved):
                change = -np.inf
            change += _delta(families, scratch, passed, state[ALLOWED, passed], families.bit[passed, moved])
            change += _delta(families, scratch, moved, own, families.bit[moved, passed])
            own ^= families.bit[moved, passed]
        scratch.logs[place], highest = change, max(highest, change)
    return highest


@inner
def _delta(families: Families, scratch: MoveScratch, child: int, allowed: int, flipped: int) -> float:
    if not flipped or scratch.held[child]:
        return 0.0
    return log_weight(families, child, allowed ^ flipped) - log_weight(families, child, allowed)


@inner
def _redraw_free(families: Families, state: Ints, scratch: MoveScratch) -> None:
    for child in range(state.shape[1]):
        if not scratch.held[child]:
            family = draw_family(families, child, state[ALLOWED, child], 0, scratch.stream)
            state[PARENTS, child], state[TIES, child] = family


@inner
def _to_masks(families: Families, state: Ints, slots: Ints, scratch: MoveScratch) -> None:
    for child in range(len(slots)):
        state[PARENTS, child] = scratch.held[child] = 0
        for parent in slots[child]:
            bit = families.bit[child, parent] & (families.sums.shape[1] - 1)
            state[PARENTS, child] |= bit
            scratch.held[child] |= parent != child and bit == 0


@inner
def _to_slots(families: Families, state: Ints, slots: Ints, scratch: MoveScratch) -> None:
    for child in range(len(slots)):
        rest = state[PARENTS, child]
        for slot in range(0 if scratch.held[child] else slots.shape[1]):
            slots[child, slot] = families.members[child, lowest_bit(rest)] if rest else child
            rest &= rest - 1


@inner
def _keep(state: Ints, slots: Ints, context: SlotContext, kept: Ints) -> float:
    """Copy the order and the slots, and return the DAG's score."""
    total = 0.0
    for child in range(len(slots)):
        kept[0, child] = state[ORDER, child]
        for slot, parent in enumerate(slots[child]):
            kept[1 + slot, child] = parent
        total += slot_score(slots, context, child, child)
    return total
