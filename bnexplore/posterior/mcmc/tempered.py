"""Parallel tempering: one chain runs replicas at several temperatures, whose swaps let it leave a mode.

The replica at inverse temperature β targets exp(β × score). Level 0 has β = 1, the posterior itself, and the last level
has β = 0. Neighbours i and j swap with probability min(1, exp((βᵢ − βⱼ)(scoreⱼ − scoreᵢ))), even and odd pairs in turn.
Warm-up spaces the temperatures so that all swaps are rejected equally often.
Syed, Bouchard-Côté, Deligiannidis and Doucet (2022), "Non-reversible parallel tempering", J. R. Stat. Soc. B 84.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import lowest_bit
from bnexplore.core.jit import inner, kernel
from bnexplore.posterior.families import Families, PosteriorProblem
from bnexplore.posterior.mcmc.dag_moves import change_dag, link_children, sort_dag
from bnexplore.posterior.mcmc.mode_jumping import jump_mode, jump_regional_mode
from bnexplore.posterior.mcmc.order_moves import (
    ORDER,
    PARENTS,
    MoveScratch,
    carry_families,
    copy_state,
    cut_deck,
    locate,
    log_sorting_probability,
    new_scratch,
    order_score,
    random_states,
    redraw_dag,
    relocate,
    swap_two,
)
from bnexplore.posterior.mcmc.partition_moves import (
    LAYER,
    change_layers,
    draw_layered_dag,
    layering_score,
    start_layers,
)
from bnexplore.posterior.random_numbers import below, new_stream, uniform

SYMMETRIC, BY_BELIEF, LAYERS = range(3)  # the kinds of proposal
_CUTS, _BLIND = 0.02, 0.25  # the shares of order steps that cut the deck, and that don't look at the data
_REJECTION_RATE = 0.55  # of swaps between neighbouring temperatures
_MOST_TEMPERATURES = 64
_DAG_FROM = 0.6  # Hotter replicas sum the parents out, which makes their steps cheaper.
_DAG_SWEEPS = 3
_MODES = 64


class Replicas(NamedTuple):
    """Indexed by temperature level. A replica's target is exp(`beta` × its score + `dag_beta` × its log q)."""

    beta: Floats
    dag_beta: Floats
    states: Ints
    scores: Floats
    log_q: Floats
    fresh: Ints  # whether the replica has been on the last level since it was last on the first
    modes: Ints  # states, for `jump_mode` and `jump_regional_mode`
    proposal: int
    sweeps: int  # of level 0 between swaps, where the others make one; a sweep is a step for each variable
    dag_steps: int  # that level 0 adds to each sweep


class SampleBatch(NamedTuple):
    """What a stretch of one chain saw on level 0."""

    arcs: Floats  # [child, bit]: in how many sweeps
    states: Ints  # at even intervals
    scores: Floats  # of those states
    rejections: Floats  # [level]: the summed probability that a swap with the next level fails
    arrivals: Ints  # one number: the fresh replicas that reached level 0


@kernel
def advance(families: Families, replicas: Replicas, scratch: MoveScratch, scans: int, batch: SampleBatch) -> None:
    """Each scan sweeps every level and then offers swaps. `scans` is even."""
    for level in range(len(replicas.beta)):
        replicas.scores[level] = _score(families, replicas.states[level], replicas.proposal)
        replicas.log_q[level] = _log_q(families, replicas.states[level], scratch) if replicas.dag_beta[level] else 0.0
    for scan in range(scans):
        for sweep in range(scan * replicas.sweeps, (scan + 1) * replicas.sweeps):
            _sweep(families, replicas, 0, scratch)
            _finish_sweep(families, replicas, scratch)
            _record(replicas, batch, sweep * len(batch.scores) // (scans * replicas.sweeps))
        for level in range(1, len(replicas.beta)):
            _sweep(families, replicas, level, scratch)
            if replicas.dag_beta[level] == 0 and replicas.dag_beta[level - 1] > 0:
                # This replica has no use for a DAG, but needs one to swap.
                redraw_dag(families, replicas.states[level], scratch.stream)
                replicas.log_q[level] = _log_q(families, replicas.states[level], scratch)
        _swap_replicas(replicas, scan & 1, scratch, batch)


@inner
def _sweep(families: Families, replicas: Replicas, level: int, scratch: MoveScratch) -> None:
    state, n = replicas.states[level], replicas.states.shape[2]
    for _ in range(n):
        kind = uniform(scratch.stream)
        if kind >= _BLIND and replicas.proposal != LAYERS and replicas.dag_beta[level] == 0:
            # With no DAG to weigh, a relocation is never refused, and needs no trial copy.
            replicas.scores[level] += relocate(
                families, state, scratch, below(scratch.stream, n), replicas.beta[level], True
            )
        else:
            _step(families, replicas, level, kind, scratch)


@inner
def _step(families: Families, replicas: Replicas, level: int, kind: float, scratch: MoveScratch) -> None:
    """One Metropolis–Hastings step."""
    state, trial, beta, dag_beta = replicas.states[level], scratch.trial, replicas.beta[level], replicas.dag_beta[level]
    copy_state(state, trial)
    if replicas.proposal == LAYERS:
        log_ratio = change_layers(trial[LAYER], scratch)
    else:
        log_ratio = _change_order(families, scratch, kind, beta, replicas.proposal)
    score = _score(families, trial, replicas.proposal)
    if score == -np.inf:
        return
    log_ratio += beta * (score - replicas.scores[level])
    log_q = replicas.log_q[level]
    if dag_beta > 0:
        if log_ratio < -50:
            return
        carry_families(families, state, trial, scratch.stream)
        log_q = _log_q(families, trial, scratch)
        log_ratio += dag_beta * (log_q - replicas.log_q[level])
    if log_ratio > -1e-9 or uniform(scratch.stream) < math.exp(log_ratio):
        copy_state(trial, state)
        replicas.scores[level], replicas.log_q[level] = score, log_q


@inner
def _score(families: Families, state: Ints, proposal: int) -> float:
    return layering_score(families, state) if proposal == LAYERS else order_score(families, state)


@inner
def _log_q(families: Families, state: Ints, scratch: MoveScratch) -> float:
    locate(state, scratch)
    return log_sorting_probability(families, state, scratch)


@inner
def _finish_sweep(families: Families, replicas: Replicas, scratch: MoveScratch) -> None:
    """The moves that only level 0 makes. They leave it with a DAG to count."""
    state, layered = replicas.states[0], replicas.proposal == LAYERS
    if layered:
        draw_layered_dag(families, state, scratch.stream)
    if replicas.dag_steps:
        link_children(families, state, scratch)
        change_dag(families, state, scratch, replicas.dag_steps)
        for _ in range(2 * state.shape[1] if len(replicas.modes) else 0):
            jump_regional_mode(families, state, replicas.modes, scratch)
        sort_dag(families, state, scratch, False)
    else:
        redraw_dag(families, state, scratch.stream)
    if replicas.dag_steps or uniform(scratch.stream) < 0.5:  # Orders alone mix well enough with fewer jumps.
        jump_mode(families, state, replicas.modes, scratch, 1.0 if replicas.dag_steps else 0.0)
    if replicas.dag_beta[0]:
        replicas.log_q[0] = _log_q(families, state, scratch)
    if layered:
        link_children(families, state, scratch)
        sort_dag(families, state, scratch, True)
    replicas.scores[0] = _score(families, state, replicas.proposal)


@inner
def _change_order(families: Families, scratch: MoveScratch, kind: float, beta: float, proposal: int) -> float:
    """Returns the Hastings correction."""
    trial = scratch.trial
    if kind < _CUTS:
        cut_deck(families, trial, scratch)
        return 0.0
    if kind < _BLIND and proposal == SYMMETRIC:
        swap_two(families, trial, scratch.stream)
        return 0.0
    return -beta * relocate(families, trial, scratch, below(scratch.stream, len(trial[ORDER])), beta, kind >= _BLIND)


@inner
def _swap_replicas(replicas: Replicas, parity: int, scratch: MoveScratch, batch: SampleBatch) -> None:
    replicas.fresh[len(replicas.fresh) - 1] = 1
    for cold in range(parity, len(replicas.beta) - 1, 2):
        hot = cold + 1
        log_ratio = (replicas.beta[cold] - replicas.beta[hot]) * (replicas.scores[hot] - replicas.scores[cold])
        log_ratio += (replicas.dag_beta[cold] - replicas.dag_beta[hot]) * (replicas.log_q[hot] - replicas.log_q[cold])
        probability = math.exp(min(log_ratio, 0.0))
        batch.rejections[cold] += 1 - probability
        if uniform(scratch.stream) < probability:
            copy_state(replicas.states[cold], scratch.trial)
            copy_state(replicas.states[hot], replicas.states[cold])
            copy_state(scratch.trial, replicas.states[hot])
            replicas.scores[cold], replicas.scores[hot] = replicas.scores[hot], replicas.scores[cold]
            replicas.log_q[cold], replicas.log_q[hot] = replicas.log_q[hot], replicas.log_q[cold]
            replicas.fresh[cold], replicas.fresh[hot] = replicas.fresh[hot], replicas.fresh[cold]
    batch.arrivals[0] += replicas.fresh[0]
    replicas.fresh[0] = 0


@inner
def _record(replicas: Replicas, batch: SampleBatch, place: int) -> None:
    state = replicas.states[0]
    copy_state(state, batch.states[place])
    batch.scores[place] = replicas.scores[0]
    for child in range(state.shape[1]):
        rest = state[PARENTS, child]
        while rest:
            batch.arcs[child, lowest_bit(rest)] += 1
            rest &= rest - 1


@dataclass
class TemperedChain:
    """Small, and without the families, so that it can travel to a cluster and back."""

    replicas: Replicas
    stream: Ints

    first_scans = 8  # of a batch
    own_starts = 0  # Its fresh starts are those that cross all the temperatures.

    @property
    def sweeps(self) -> int:
        return self.replicas.sweeps

    @property
    def steps_per_scan(self) -> int:
        levels, _, n = self.replicas.states.shape
        return (levels - 1) * n + self.replicas.sweeps * (n + self.replicas.dag_steps)

    def run(self, families: Families, scans: int, most_kept: int) -> SampleBatch:
        """`SampleBatch.arcs` and `SampleBatch.rejections` come back as means, and layers as orders."""
        replicas, sweeps = self.replicas, scans * self.replicas.sweeps
        batch = SampleBatch(
            arcs=np.zeros(families.members.shape),
            states=np.empty((min(sweeps, most_kept), *replicas.states.shape[1:]), np.int64),
            scores=np.empty(min(sweeps, most_kept)),
            rejections=np.zeros(len(replicas.beta) - 1),
            arrivals=np.zeros(1, np.int64),
        )
        advance(families, replicas, new_scratch(len(families.members), self.stream), scans, batch)
        if replicas.proposal == LAYERS:
            batch.states[:, ORDER] = batch.states[:, ORDER].argsort(axis=1, kind="stable")
        return batch._replace(arcs=batch.arcs / sweeps, rejections=batch.rejections / (scans / 2))

    def set_temperatures(self, beta: Floats) -> None:
        """Each new temperature takes over the replica of the nearest old one that is no hotter."""
        old = self.replicas
        states = old.states[np.searchsorted(-old.beta, -beta, side="right") - 1]
        self.replicas = _replicas(beta, states, old.proposal, old.dag_steps)

    def adopt_modes(self, visited: Ints) -> None:
        """Also gives level 0 more sweeps, but fewer where many temperatures make fresh starts scarce."""
        levels = len(self.replicas.beta)
        modes = visited[evenly(len(visited), _MODES)]
        self.replicas = self.replicas._replace(modes=modes, sweeps=min(levels, max(3, 100 // levels)))


def new_tempered_chain(problem: PosteriorProblem, families: Families, seed: tuple[int, ...]) -> TemperedChain:
    """Every replica starts from a random order of its own."""
    settings, required = problem.settings, problem.constraints.required
    proposal = {"preprior": BY_BELIEF, "partition": LAYERS}.get(settings.method, SYMMETRIC)
    beta, n = _first_betas(families), len(required)
    states = random_states(families, required, np.random.default_rng(seed), len(beta))
    stream = new_stream(*seed)
    if proposal == LAYERS:
        start_layers(families, states, new_scratch(n, stream))
    return TemperedChain(_replicas(beta, states, proposal, _DAG_SWEEPS * n * (settings.weighting == "dag")), stream)


def evenly(length: int, most: int) -> Ints:
    """At most `most` evenly spread places."""
    return np.arange(min(length, most)) * length // max(min(length, most), 1)


def tuned_betas(beta: Floats, rejections: Floats) -> Floats:
    """Inverse temperatures between which all swaps should be rejected equally often."""
    barrier = np.concatenate([[0], np.cumsum(rejections + 1e-3)])
    levels = min(int(np.ceil(barrier[-1] / _REJECTION_RATE)) + 1, _MOST_TEMPERATURES)
    # Scores spread in proportion to 1 / β, so this interpolates logarithms, shifted to let the last β be 0.
    shift = beta[-2]
    spaced = np.exp(np.interp(np.linspace(0, barrier[-1], levels), barrier, np.log(beta + shift))) - shift
    spaced[0], spaced[-1] = 1, 0
    return spaced


def _first_betas(families: Families) -> Floats:
    lowest = np.where(np.isfinite(families.sums[:, 0]), families.sums[:, 0], 0).min()
    smallest = 1 / (2 - lowest)
    levels = int(np.log(1 / smallest) * np.sqrt(len(families.members)) / 3) + 2
    return np.append(np.geomspace(1, smallest, min(levels, _MOST_TEMPERATURES)), 0)


def _replicas(beta: Floats, states: Ints, proposal: int, dag_steps: int) -> Replicas:
    dag_beta = np.maximum(beta - _DAG_FROM, 0) / (1 - _DAG_FROM) * (dag_steps > 0 and proposal != LAYERS)
    scores, log_q = np.zeros((2, len(beta)))
    fresh = np.zeros(len(beta), np.int64)
    return Replicas(beta, dag_beta, states, scores, log_q, fresh, states[:0], proposal, 1, dag_steps)
