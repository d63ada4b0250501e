"""Jumps between modes, guided by *landmarks*: DAGs that the chains visited earlier.

Each jump is accepted by the Metropolis–Hastings rule, so the landmarks change how fast a chain mixes and not what it
converges to.
"""

import math

import numpy as np

from bnexplore.arrays import Ints
from bnexplore.bits import lowest_bit
from bnexplore.jit import inner
from bnexplore.posterior.chance import below, uniform
from bnexplore.posterior.dag_moves import adopt, incoming, link_children, not_descending, sort_dag
from bnexplore.posterior.families import Families, log_add
from bnexplore.posterior.order_moves import (
    ORDER,
    PARENTS,
    TIES,
    Scratch,
    copy_state,
    locate,
    log_sorting_chance,
    order_score,
    redraw_dag,
)


@inner
def jump(families: Families, state: Ints, landmarks: Ints, scratch: Scratch, dag_power: float) -> None:
    """Propose the order that sorting a random landmark gives. `state` holds an order and a DAG that fits it."""
    here = _log_importance(families, state, landmarks, scratch, dag_power)
    if here < np.inf:
        trial = scratch.trial
        copy_state(landmarks[below(scratch.stream, len(landmarks))], trial)
        link_children(families, trial, scratch)
        sort_dag(families, trial, scratch, False)
        redraw_dag(families, trial, scratch.stream)
        if uniform(scratch.stream) < math.exp(_log_importance(families, trial, landmarks, scratch, dag_power) - here):
            copy_state(trial, state)


@inner
def _log_importance(families: Families, state: Ints, landmarks: Ints, scratch: Scratch, dag_power: float) -> float:
    """The target's density over the proposal's."""
    locate(state, scratch)
    proposed = -np.inf
    for landmark in range(len(landmarks)):
        proposed = log_add(proposed, log_sorting_chance(families, landmarks[landmark], scratch))
    return order_score(families, state) + dag_power * log_sorting_chance(families, state, scratch) - proposed


@inner
def graft(families: Families, state: Ints, landmarks: Ints, scratch: Scratch) -> None:
    """Take one region in which two landmarks differ. Where the DAG is as in the first, make it as in the second.

    This changes the mode of one part of a large network and leaves the rest. Its target is that of `change_dag`.
    """
    old = landmarks[below(scratch.stream, len(landmarks))]
    new = landmarks[below(scratch.stream, len(landmarks))]
    region = scratch.trial[ORDER]
    size, gain = _find_region(families, old, new, below(scratch.stream, len(region)), region, scratch.places), 0.0
    for child in region[:size]:
        if state[PARENTS, child] != old[PARENTS, child] or state[TIES, child] != old[TIES, child]:
            return
    for child in region[:size]:
        gain += _log_family(families, new, child) - _log_family(families, old, child)
    if size < 2 or uniform(scratch.stream) >= math.exp(gain):
        return
    for child in region[:size]:
        adopt(families, state, scratch, child, (new[PARENTS, child], new[TIES, child]))
    for child in region[:size]:
        if incoming(state, child) & ~not_descending(families, scratch, child):  # A cycle, so undo.
            for other in region[:size]:
                adopt(families, state, scratch, other, (old[PARENTS, other], old[TIES, other]))
            return


@inner
def _find_region(families: Families, old: Ints, new: Ints, start: int, region: Ints, seen: Ints) -> int:
    """List the variables whose parents differ and that differing arcs join to `start`. Returns their number."""
    if incoming(old, start) == incoming(new, start):
        return 0
    for variable in range(len(region)):
        seen[variable] = incoming(old, variable) == incoming(new, variable)
    region[0], seen[start], size, done = start, 1, 1, 0
    while done < size:
        member, done = region[done], done + 1
        changed = incoming(old, member) ^ incoming(new, member)
        for other in range(len(region)):
            if not seen[other]:
                theirs = incoming(old, other) ^ incoming(new, other)
                if changed & families.bit[member, other] or theirs & families.bit[other, member]:
                    region[size], seen[other], size = other, 1, size + 1
    return size


@inner
def _log_family(families: Families, state: Ints, child: int) -> float:
    """Of exactly the state's parents and ties."""
    rank = 0
    while families.masks[child, rank] != state[PARENTS, child]:
        rank += 1
    total, rest = families.scores[child, rank], state[TIES, child]
    while rest:
        total += math.log(math.expm1(families.log_odds[child, lowest_bit(rest)]))
        rest &= rest - 1
    return total
