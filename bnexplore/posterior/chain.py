"""Starting a chain, fitting its ladder to the problem, and running it."""

from dataclasses import dataclass

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.posterior.chance import new_stream
from bnexplore.posterior.families import Families
from bnexplore.posterior.order_moves import ALLOWED, ORDER, PARENTS, new_scratch
from bnexplore.posterior.partition_moves import start_layers
from bnexplore.posterior.problem import Problem
from bnexplore.posterior.tempering import BY_BELIEF, LAYERS, SYMMETRIC, Batch, Ladder, advance

_REFUSAL_RATE = 0.55  # of trades between neighbouring rungs
_MOST_RUNGS = 64
_DAG_FROM = 0.6  # Flatter rungs sum the parents out, which makes their steps cheaper.
_DAG_SWEEPS = 3
_LANDMARKS = 64


@dataclass
class Chain:
    """Small, and without the families, so that it can travel to a cluster and back."""

    ladder: Ladder
    stream: Ints

    first_scans = 8  # of a batch
    own_starts = 0  # Its fresh starts are those that cross the ladder.

    @property
    def sweeps(self) -> int:
        return self.ladder.sweeps

    @property
    def steps_per_scan(self) -> int:
        rungs, _, n = self.ladder.states.shape
        return (rungs - 1) * n + self.ladder.sweeps * (n + self.ladder.dag_steps)

    def run(self, families: Families, scans: int, most_kept: int) -> Batch:
        """`Batch.arcs` and `Batch.refusals` come back as means, and layers as orders."""
        ladder, sweeps = self.ladder, scans * self.ladder.sweeps
        batch = Batch(
            arcs=np.zeros(families.members.shape),
            states=np.empty((min(sweeps, most_kept), *ladder.states.shape[1:]), np.int64),
            scores=np.empty(min(sweeps, most_kept)),
            refusals=np.zeros(len(ladder.power) - 1),
            arrivals=np.zeros(1, np.int64),
        )
        advance(families, ladder, new_scratch(len(families.members), self.stream), scans, batch)
        if ladder.proposal == LAYERS:
            batch.states[:, ORDER] = batch.states[:, ORDER].argsort(axis=1, kind="stable")
        return batch._replace(arcs=batch.arcs / sweeps, refusals=batch.refusals / (scans / 2))

    def respace(self, power: Floats) -> None:
        """Move to a new ladder. Each rung takes over the replica of the nearest one that is no flatter."""
        old = self.ladder
        states = old.states[np.searchsorted(-old.power, -power, side="right") - 1]
        self.ladder = _ladder(power, states, old.proposal, old.dag_steps)

    def settle(self, visited: Ints) -> None:
        """Take landmarks, and give rung 0 more sweeps: fewer on a long ladder, where fresh starts are scarce."""
        rungs = len(self.ladder.power)
        landmarks = visited[evenly(len(visited), _LANDMARKS)]
        self.ladder = self.ladder._replace(landmarks=landmarks, sweeps=min(rungs, max(3, 100 // rungs)))


def new_chain(problem: Problem, families: Families, seed: tuple[int, ...]) -> Chain:
    """Every replica starts from a random order of its own."""
    settings, required = problem.settings, problem.constraints.required
    proposal = {"preprior": BY_BELIEF, "partition": LAYERS}.get(settings.method, SYMMETRIC)
    power, n = _first_powers(families), len(required)
    states = random_states(families, required, np.random.default_rng(seed), len(power))
    stream = new_stream(*seed)
    if proposal == LAYERS:
        start_layers(families, states, new_scratch(n, stream))
    return Chain(_ladder(power, states, proposal, _DAG_SWEEPS * n * (settings.weighting == "dag")), stream)


def evenly(length: int, most: int) -> Ints:
    """At most `most` evenly spread places."""
    return np.arange(min(length, most)) * length // max(min(length, most), 1)


def even_powers(power: Floats, refusals: Floats) -> Floats:
    """A ladder on which all trades should fail equally often."""
    barrier = np.concatenate([[0], np.cumsum(refusals + 1e-3)])
    rungs = min(int(np.ceil(barrier[-1] / _REFUSAL_RATE)) + 1, _MOST_RUNGS)
    # Scores spread in proportion to 1 / power, so this interpolates logarithms, shifted to let the last power be 0.
    shift = power[-2]
    spaced = np.exp(np.interp(np.linspace(0, barrier[-1], rungs), barrier, np.log(power + shift))) - shift
    spaced[0], spaced[-1] = 1, 0
    return spaced


def _first_powers(families: Families) -> Floats:
    lowest = np.where(np.isfinite(families.sums[:, 0]), families.sums[:, 0], 0).min()
    flattest = 1 / (2 - lowest)
    rungs = int(np.log(1 / flattest) * np.sqrt(len(families.members)) / 3) + 2
    return np.append(np.geomspace(1, flattest, min(rungs, _MOST_RUNGS)), 0)


def _ladder(power: Floats, states: Ints, proposal: int, dag_steps: int) -> Ladder:
    dag_power = np.maximum(power - _DAG_FROM, 0) / (1 - _DAG_FROM) * (dag_steps > 0 and proposal != LAYERS)
    scores, log_q = np.zeros((2, len(power)))
    fresh = np.zeros(len(power), np.int64)
    return Ladder(power, dag_power, states, scores, log_q, fresh, states[:0], proposal, 1, dag_steps)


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
