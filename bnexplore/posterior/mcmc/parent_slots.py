"""Moves that may give a variable any parent, and so undo the pruning to candidates.

Each child has K *parent slots*, K being the parent limit. A Gibbs step empties a slot and refills it from all variables
that close no cycle, scored from the data on the spot. A family of b parents can fill the slots in K! / (K − b)! ways.
So that each family counts once, leaving the slot empty beside b others weighs K − b times exp(score).
"""

import math
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.bits import scramble
from bnexplore.core.jit import inner
from bnexplore.posterior.families import NEGLIGIBLE, Families, PosteriorProblem
from bnexplore.posterior.mcmc.dag_moves import clear_marks, linked, mark_descendants
from bnexplore.posterior.mcmc.order_moves import TIES, MoveScratch, locate, swap_places
from bnexplore.posterior.random_numbers import below, choose, uniform
from bnexplore.scores.scorer import Scorer, family_score, score_additions

_REMEMBERED_SCORES = 1 << 22


class SlotContext(NamedTuple):
    """What the moves read, and their scratch. A child's own number stands for an empty slot."""

    scorer: Scorer
    allowed: Bools  # [parent, child]
    required: Bools
    by_dag: bool
    keys: Ints  # [line]: the hash of a child and its other parents
    lines: Floats  # [line, variable]: the log weight of adding the variable beside them
    family: Ints
    others: Ints
    open: Ints  # [variable]: whether it may take the slot without closing a cycle


def new_slot_context(problem: PosteriorProblem) -> SlotContext:
    constraints, n = problem.constraints, len(problem.before)
    lines = min(_REMEMBERED_SCORES // n, 16 * n * n)
    rules = np.ascontiguousarray(constraints.allowed), np.ascontiguousarray(constraints.required)
    memory = np.zeros(lines, np.int64), np.empty((lines, n))
    family, others, open_ = np.zeros((3, n + 1), np.int64)
    return SlotContext(
        problem.new_scorer(), *rules, problem.settings.weighting == "dag", *memory, family, others, open_
    )


@inner
def redraw_slot(
    families: Families, state: Ints, slots: Ints, context: SlotContext, scratch: MoveScratch, child: int
) -> None:
    """Redraw one slot, and the child's ties. Under `order`, the order must have been located."""
    slot = below(scratch.stream, slots.shape[1])
    _open_to(families, context, scratch, child, child)
    if not context.required[slots[child, slot], child]:
        _assign(families, state, slots, scratch, child, slot, child)
        _weigh(context, _line(slots, context, child), child, scratch)
        _assign(families, state, slots, scratch, child, slot, choose(scratch.stream, scratch.weights, len(slots)))
    for bit in range(families.members.shape[1] if families.believed[child] else 0):
        if families.believed[child] >> bit & 1:
            earlier = families.members[child, bit]
            tied = context.open[earlier] and uniform(scratch.stream) >= math.exp(-families.log_odds[child, bit])
            state[TIES, child] = state[TIES, child] & ~(1 << bit) | int(tied) << bit
            _relink(families, state, slots, scratch, earlier, child)


@inner
def reverse_arc(
    families: Families, state: Ints, slots: Ints, context: SlotContext, scratch: MoveScratch, head: int, shares: Ints
) -> None:
    """Reverse the arc in one slot of a head picked by `shares`. It refills that slot, and takes one of the tail's."""
    head_slot, tail_slot = below(scratch.stream, slots.shape[1]), below(scratch.stream, slots.shape[1])
    tail = slots[head, head_slot]
    replaced = slots[tail, tail_slot]
    if tail == head or not context.allowed[head, tail] or context.required[replaced, tail]:
        return
    if context.required[tail, head]:
        return
    _assign(families, state, slots, scratch, head, head_slot, head)
    _assign(families, state, slots, scratch, tail, tail_slot, tail)
    for_head, for_tail = tail, replaced
    if _can_reverse(families, context, scratch, tail, head):
        _open_to(families, context, scratch, tail, head)
        line = _line(slots, context, tail)
        log_ratio = context.lines[line, head] - _weigh(context, line, tail, scratch)
        line = _line(slots, context, head)
        log_ratio += _weigh(context, line, head, scratch) - context.lines[line, tail]
        if uniform(scratch.stream) * shares[head] < math.exp(log_ratio) * shares[tail]:
            for_head, for_tail = choose(scratch.stream, scratch.weights, len(slots)), head
            if not context.by_dag:
                swap_places(families, state, scratch.places[tail], scratch.places[head])
                locate(state, scratch)
    _assign(families, state, slots, scratch, head, head_slot, for_head)
    _assign(families, state, slots, scratch, tail, tail_slot, for_tail)


@inner
def exchange_parents(
    families: Families, state: Ints, slots: Ints, context: SlotContext, scratch: MoveScratch, head: int, shares: Ints
) -> None:
    """Reverse an arc and let its ends exchange their other parents, which suits two variables that are near copies."""
    slot = below(scratch.stream, slots.shape[1])
    tail = slots[head, slot]
    if tail == head or not (_may_pass(slots, context, head, tail) and _may_pass(slots, context, tail, head)):
        return
    _assign(families, state, slots, scratch, head, slot, head)
    possible = _can_reverse(families, context, scratch, tail, head)
    _assign(families, state, slots, scratch, head, slot, tail)
    if not possible:
        return
    delta = slot_score(slots, context, head, tail) + slot_score(slots, context, tail, head)
    delta -= slot_score(slots, context, head, head) + slot_score(slots, context, tail, tail)
    if uniform(scratch.stream) * shares[head] < math.exp(delta) * shares[tail]:
        for slot in range(slots.shape[1]):
            of_head, of_tail = slots[head, slot], slots[tail, slot]
            _assign(families, state, slots, scratch, head, slot, _passed(of_tail, tail, head))
            _assign(families, state, slots, scratch, tail, slot, _passed(of_head, head, tail))
        if not context.by_dag:
            swap_places(families, state, scratch.places[tail], scratch.places[head])
            locate(state, scratch)


@inner
def _passed(parent: int, giver: int, taker: int) -> int:
    return taker if parent == giver else giver if parent == taker else parent


@inner
def _may_pass(slots: Ints, context: SlotContext, giver: int, taker: int) -> bool:
    for parent in slots[giver]:
        if parent != giver and (
            context.required[parent, giver] or not context.allowed[_passed(parent, giver, taker), taker]
        ):
            return False
    return True


@inner
def slot_score(slots: Ints, context: SlotContext, giver: int, taker: int) -> float:
    """The taker's score with the giver's parents. They may be one variable."""
    size = 0
    for parent in slots[giver]:
        context.family[size] = _passed(parent, giver, taker)
        size += parent != giver
    return family_score(context.scorer, taker, context.family[:size])


@inner
def _can_reverse(families: Families, context: SlotContext, scratch: MoveScratch, tail: int, head: int) -> bool:
    """Whether no other path leads from tail to head or, under `order`, the two may change places."""
    places = scratch.places
    if context.by_dag:
        clear_marks(scratch)
        mark_descendants(families, scratch, tail)
        return places[head] == 0
    for other in range(len(scratch.children)):
        between = places[tail] < places[other] <= places[head]
        if between and (linked(scratch, tail, other) or linked(scratch, other, head)):
            return False
    return True


@inner
def _open_to(families: Families, context: SlotContext, scratch: MoveScratch, first: int, second: int) -> None:
    """Flag the variables that could be a parent of both."""
    places = scratch.places
    if context.by_dag:
        clear_marks(scratch)
        mark_descendants(families, scratch, first)
        mark_descendants(families, scratch, second)
    limit = 1 if context.by_dag else places[first]
    for variable in range(len(scratch.children)):
        context.open[variable] = places[variable] < limit


@inner
def _weigh(context: SlotContext, line: int, child: int, scratch: MoveScratch) -> float:
    """Fill `scratch.weights` with each way to fill the child's slot, and return the log of their total."""
    logs, highest, total = context.lines[line], context.lines[line, child], 0.0
    for variable in range(len(logs)):
        if context.open[variable]:
            highest = max(highest, logs[variable])
    for variable in range(len(logs)):
        counts = (context.open[variable] or variable == child) and logs[variable] - highest > NEGLIGIBLE
        scratch.weights[variable] = math.exp(logs[variable] - highest) if counts else 0.0
        total += scratch.weights[variable]
    return highest + math.log(total)


@inner
def _line(slots: Ints, context: SlotContext, child: int) -> int:
    """The cache line for the parents now in the child's slots, which is scored unless it is remembered."""
    n, size, key = len(slots), 0, scramble(child * len(slots) + child)
    for parent in slots[child]:
        if parent != child:
            context.family[size], size, key = parent, size + 1, key ^ scramble(child * n + parent)
    line = (key >> 1 & (1 << 62) - 1) % len(context.keys)
    if context.keys[line] != key:
        context.keys[line], logs, count = key, context.lines[line], 0
        for variable in range(n):
            logs[variable] = -np.inf
            if context.allowed[variable, child] and variable != child and not _has_parent(slots, variable, child):
                context.others[count], count = variable, count + 1
        alone = score_additions(context.scorer, child, context.family[:size], context.others[:count], logs)
        empty = math.log(slots.shape[1] - size)
        for variable in range(n):
            logs[variable] -= empty
        logs[child] = alone
    return line


@inner
def _assign(
    families: Families, state: Ints, slots: Ints, scratch: MoveScratch, child: int, slot: int, parent: int
) -> None:
    previous, slots[child, slot] = slots[child, slot], parent
    _relink(families, state, slots, scratch, previous, child)
    _relink(families, state, slots, scratch, parent, child)


@inner
def _relink(families: Families, state: Ints, slots: Ints, scratch: MoveScratch, parent: int, child: int) -> None:
    if parent != child:
        present = _has_parent(slots, parent, child) or state[TIES, child] & families.bit[child, parent] != 0
        scratch.children[parent, child >> 6] ^= int(present != linked(scratch, parent, child)) << (child & 63)


@inner
def link_slots(families: Families, state: Ints, slots: Ints, scratch: MoveScratch, only_held: bool) -> None:
    """Fill `scratch.children` from the slots and the ties."""
    for parent in range(len(slots)):
        for word in range(scratch.children.shape[1]):
            scratch.children[parent, word] = 0
    for child in range(len(slots)):
        if scratch.held[child] or not only_held:
            for parent in slots[child]:
                _relink(families, state, slots, scratch, parent, child)
            for bit in range(families.members.shape[1] if state[TIES, child] else 0):
                _relink(families, state, slots, scratch, families.members[child, bit], child)


@inner
def _has_parent(slots: Ints, parent: int, child: int) -> bool:
    found = False
    for slot in range(slots.shape[1]):
        found |= slots[child, slot] == parent
    return found
