"""One chain: replicas on a ladder of flattened targets, which trade rungs so that the true one can leave a mode.

Rung 0 has the posterior itself and the last rung ignores the data. Even and odd neighbours trade in turn, as in the
non-reversible parallel tempering of Syed, Bouchard-Côté, Deligiannidis and Doucet (2022).
"""

import math
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import lowest_bit
from bnexplore.core.jit import inner, kernel
from bnexplore.posterior.chance import below, uniform
from bnexplore.posterior.dag_moves import change_dag, link_children, sort_dag
from bnexplore.posterior.families import Families
from bnexplore.posterior.jumps import graft, jump
from bnexplore.posterior.order_moves import (
    ORDER,
    PARENTS,
    Scratch,
    carry_families,
    copy_state,
    cut_deck,
    locate,
    log_sorting_chance,
    order_score,
    redraw_dag,
    relocate,
    swap_two,
)
from bnexplore.posterior.partition_moves import LAYER, change_layers, draw_layered_dag, layering_score

SYMMETRIC, BY_BELIEF, LAYERS = range(3)  # the kinds of proposal
_CUTS, _BLIND = 0.02, 0.25  # the shares of order steps that cut the deck, and that don't look at the data


class Ladder(NamedTuple):
    """Arrays are indexed by rung. A replica's target is exp(`power` × its score + `dag_power` × its log q)."""

    power: Floats
    dag_power: Floats
    states: Ints
    scores: Floats
    log_q: Floats
    fresh: Ints  # whether the replica has been on the last rung since it was last on the first
    landmarks: Ints  # states, for `jump` and `graft`
    proposal: int
    sweeps: int  # of rung 0 between trades, where the others make one; a sweep is a step for each variable
    dag_steps: int  # that rung 0 adds to each sweep


class Batch(NamedTuple):
    """What a stretch of one chain saw on rung 0."""

    arcs: Floats  # [child, slot]: in how many sweeps
    states: Ints  # at even intervals
    scores: Floats  # of those states
    refusals: Floats  # [rung]: the summed chance that a trade with the next rung fails
    arrivals: Ints  # one number: the fresh replicas that reached rung 0


@kernel
def advance(families: Families, ladder: Ladder, scratch: Scratch, scans: int, batch: Batch) -> None:
    """Each scan sweeps every rung and then offers trades. `scans` is even."""
    for rung in range(len(ladder.power)):
        ladder.scores[rung] = _score(families, ladder.states[rung], ladder.proposal)
        ladder.log_q[rung] = _log_q(families, ladder.states[rung], scratch) if ladder.dag_power[rung] else 0.0
    for scan in range(scans):
        for sweep in range(scan * ladder.sweeps, (scan + 1) * ladder.sweeps):
            _sweep(families, ladder, 0, scratch)
            _finish_sweep(families, ladder, scratch)
            _record(ladder, batch, sweep * len(batch.scores) // (scans * ladder.sweeps))
        for rung in range(1, len(ladder.power)):
            _sweep(families, ladder, rung, scratch)
            if ladder.dag_power[rung] == 0 and ladder.dag_power[rung - 1] > 0:
                # This replica has no use for a DAG, but needs one to trade.
                redraw_dag(families, ladder.states[rung], scratch.stream)
                ladder.log_q[rung] = _log_q(families, ladder.states[rung], scratch)
        _trade(ladder, scan & 1, scratch, batch)


@inner
def _sweep(families: Families, ladder: Ladder, rung: int, scratch: Scratch) -> None:
    state, n = ladder.states[rung], ladder.states.shape[2]
    for _ in range(n):
        kind = uniform(scratch.stream)
        if kind >= _BLIND and ladder.proposal != LAYERS and ladder.dag_power[rung] == 0:
            # With no DAG to weigh, a relocation is never refused, and needs no trial copy.
            ladder.scores[rung] += relocate(
                families, state, scratch, below(scratch.stream, n), ladder.power[rung], True
            )
        else:
            _step(families, ladder, rung, kind, scratch)


@inner
def _step(families: Families, ladder: Ladder, rung: int, kind: float, scratch: Scratch) -> None:
    """One Metropolis–Hastings step."""
    state, trial, power, dag_power = ladder.states[rung], scratch.trial, ladder.power[rung], ladder.dag_power[rung]
    copy_state(state, trial)
    if ladder.proposal == LAYERS:
        log_ratio = change_layers(trial[LAYER], scratch)
    else:
        log_ratio = _change_order(families, scratch, kind, power, ladder.proposal)
    score = _score(families, trial, ladder.proposal)
    if score == -np.inf:
        return
    log_ratio += power * (score - ladder.scores[rung])
    log_q = ladder.log_q[rung]
    if dag_power > 0:
        if log_ratio < -50:
            return
        carry_families(families, state, trial, scratch.stream)
        log_q = _log_q(families, trial, scratch)
        log_ratio += dag_power * (log_q - ladder.log_q[rung])
    if log_ratio > -1e-9 or uniform(scratch.stream) < math.exp(log_ratio):
        copy_state(trial, state)
        ladder.scores[rung], ladder.log_q[rung] = score, log_q


@inner
def _score(families: Families, state: Ints, proposal: int) -> float:
    return layering_score(families, state) if proposal == LAYERS else order_score(families, state)


@inner
def _log_q(families: Families, state: Ints, scratch: Scratch) -> float:
    locate(state, scratch)
    return log_sorting_chance(families, state, scratch)


@inner
def _finish_sweep(families: Families, ladder: Ladder, scratch: Scratch) -> None:
    """The moves that only rung 0 makes. They leave it with a DAG to count."""
    state, layered = ladder.states[0], ladder.proposal == LAYERS
    if layered:
        draw_layered_dag(families, state, scratch.stream)
    if ladder.dag_steps:
        link_children(families, state, scratch)
        change_dag(families, state, scratch, ladder.dag_steps)
        for _ in range(2 * state.shape[1] if len(ladder.landmarks) else 0):
            graft(families, state, ladder.landmarks, scratch)
        sort_dag(families, state, scratch, False)
    else:
        redraw_dag(families, state, scratch.stream)
    if ladder.dag_steps or uniform(scratch.stream) < 0.5:  # Orders alone mix well enough with fewer jumps.
        jump(families, state, ladder.landmarks, scratch, 1.0 if ladder.dag_steps else 0.0)
    if ladder.dag_power[0]:
        ladder.log_q[0] = _log_q(families, state, scratch)
    if layered:
        link_children(families, state, scratch)
        sort_dag(families, state, scratch, True)
    ladder.scores[0] = _score(families, state, ladder.proposal)


@inner
def _change_order(families: Families, scratch: Scratch, kind: float, power: float, proposal: int) -> float:
    """Returns the Hastings correction."""
    trial = scratch.trial
    if kind < _CUTS:
        cut_deck(families, trial, scratch)
        return 0.0
    if kind < _BLIND and proposal == SYMMETRIC:
        swap_two(families, trial, scratch.stream)
        return 0.0
    return -power * relocate(families, trial, scratch, below(scratch.stream, len(trial[ORDER])), power, kind >= _BLIND)


@inner
def _trade(ladder: Ladder, parity: int, scratch: Scratch, batch: Batch) -> None:
    ladder.fresh[len(ladder.fresh) - 1] = 1
    for cold in range(parity, len(ladder.power) - 1, 2):
        hot = cold + 1
        log_ratio = (ladder.power[cold] - ladder.power[hot]) * (ladder.scores[hot] - ladder.scores[cold])
        log_ratio += (ladder.dag_power[cold] - ladder.dag_power[hot]) * (ladder.log_q[hot] - ladder.log_q[cold])
        chance = math.exp(min(log_ratio, 0.0))
        batch.refusals[cold] += 1 - chance
        if uniform(scratch.stream) < chance:
            copy_state(ladder.states[cold], scratch.trial)
            copy_state(ladder.states[hot], ladder.states[cold])
            copy_state(scratch.trial, ladder.states[hot])
            ladder.scores[cold], ladder.scores[hot] = ladder.scores[hot], ladder.scores[cold]
            ladder.log_q[cold], ladder.log_q[hot] = ladder.log_q[hot], ladder.log_q[cold]
            ladder.fresh[cold], ladder.fresh[hot] = ladder.fresh[hot], ladder.fresh[cold]
    batch.arrivals[0] += ladder.fresh[0]
    ladder.fresh[0] = 0


@inner
def _record(ladder: Ladder, batch: Batch, place: int) -> None:
    state = ladder.states[0]
    copy_state(state, batch.states[place])
    batch.scores[place] = ladder.scores[0]
    for child in range(state.shape[1]):
        rest = state[PARENTS, child]
        while rest:
            batch.arcs[child, lowest_bit(rest)] += 1
            rest &= rest - 1
