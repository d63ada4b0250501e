"""Runs the chains until they agree or the budget ends."""

from contextvars import copy_context
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.tasks import distribute, report, watching
from bnexplore.posterior.candidates import Shortlist
from bnexplore.posterior.chain import Chain, even_powers, evenly, new_chain
from bnexplore.posterior.diagnostics import Diagnostics
from bnexplore.posterior.draws import Draws, SeatedDraws
from bnexplore.posterior.families import Families, all_families
from bnexplore.posterior.order_moves import ORDER, PARENTS
from bnexplore.posterior.problem import MAX_PARENT_SETS, Problem
from bnexplore.posterior.tempering import Batch
from bnexplore.posterior.walkers import Ground, Walkers, new_walkers
from bnexplore.scores.parent_sets import count_sets

MAX_VARIABLES = 250
_MOST_UNPRUNED = 20
_CANDIDATES = 16
_TUNING_SCANS = (8, 16, 32, 64, 128)
_MOST_BATCHES = 32
_KEPT_PER_BATCH = 128
_PILOT_ROUNDS = 3
_PILOT_STEPS_PER_VARIABLE = 20_000
_REVIEWED_DRAWS = 48
MOST_ON_LADDERS = 40
_MOST_SEATS = 62
_WALKERS_CANDIDATES = 15
_WALKERS_TUNING_SCANS = (32, 96)

Runner = TypeVar("Runner", Chain, Walkers)


@dataclass(frozen=True)
class Pruning:
    fewest: int  # candidate parents of a variable
    most: int
    left_out: float  # roughly the probability of the likeliest arc that no candidate list holds


@dataclass(frozen=True, eq=False)
class Sampled(Draws):
    diagnostics: Diagnostics
    pruning: Pruning | None = None

    @property
    def chain_arcs(self) -> Floats:
        """[chain, parent, child], from every sweep rather than only the kept draws."""
        by_slot, n = self.diagnostics.batch_arcs.mean(axis=1), len(self.members)
        arcs = np.zeros((len(by_slot), n, n))
        arcs[:, self.members, np.arange(n)[:, None]] = by_slot
        return arcs

    @property
    def arcs(self) -> Floats:
        return self.chain_arcs.mean(axis=0)


class Walked(SeatedDraws, Sampled):
    """Every variable is a member of every family."""


def sample(problem: Problem) -> Sampled:
    n, width = len(problem.before), problem.settings.candidates
    if (
        n <= _MOST_UNPRUNED
        and (width or n) >= n - 1
        and count_sets(n, problem.constraints.max_parents) <= MAX_PARENT_SETS
    ):
        return _run(problem, all_families(problem.scorer, problem.constraints, problem.before))
    if n > MOST_ON_LADDERS and width is None and 0 < problem.constraints.max_parents <= _MOST_SEATS:
        return walk(problem)
    shortlist = Shortlist(problem, min(width or _CANDIDATES, n - 1))
    # The pilots take no seed from the user, so that all seeds estimate the same probabilities.
    pilot = problem.settings.replace(chains=2, steps=_PILOT_STEPS_PER_VARIABLE * n, stop_early=False, seed=0)
    for _ in range(_PILOT_ROUNDS):
        families = shortlist.families()
        if _review(shortlist, _run(problem._replace(settings=pilot), families)) < _tolerance(problem) / 4:
            break
        shortlist.revise()
    else:
        families = shortlist.families()
    sampled, counts = _run(problem, families), (shortlist.candidates != np.arange(n)[:, None]).sum(axis=1)
    pruning = Pruning(int(counts.min()), int(counts.max()), _review(shortlist, sampled))
    return Sampled(sampled.members, sampled.orders, sampled.parents, sampled.diagnostics, pruning)


def _review(shortlist: Shortlist, draws: Draws) -> float:
    chosen = evenly(len(draws.orders), _REVIEWED_DRAWS)
    return shortlist.review(draws.orders[chosen].argsort(axis=1), draws.matrices(draws.parents[chosen]))


def _tolerance(problem: Problem) -> float:
    return problem.settings.tolerance or (0.02 if len(problem.before) <= _MOST_UNPRUNED else 0.03)


def _run(problem: Problem, families: Families) -> Sampled:
    settings = problem.settings
    chains = [new_chain(problem, families, (settings.seed, number)) for number in range(settings.chains)]
    steps = _warm_up(families, chains, settings.steps)
    states, diagnostics = _collect(problem, families, chains, steps)
    diagnostics = replace(diagnostics, scores=diagnostics.scores + families.offset)
    return Sampled(families.members, states[:, ORDER].copy(), states[:, PARENTS].copy(), diagnostics)


def walk(problem: Problem, width: int = _WALKERS_CANDIDATES) -> Sampled:
    """Sample with no parent pruned. The candidates, which the warm-up revises, only make the walkers faster."""
    settings, n, steps = problem.settings, len(problem.before), 0
    shortlist = Shortlist(problem, min(max(width, problem.constraints.required.sum(axis=0).max()), n - 1))
    ground = Ground(problem, shortlist.families(), np.ones((n, n)))
    chains = distribute(new_walkers, ground, [(settings.seed, number) for number in range(settings.chains)], "chains")
    for scans in _WALKERS_TUNING_SCANS:
        cost = scans * len(chains) * chains[0].steps_per_scan
        if steps + cost > settings.steps // 3:
            break
        arcs = np.mean([batch.arcs.T for batch in _advance_all(ground, chains, scans, steps, settings.steps)], axis=0)
        shortlist.follow(arcs)
        ground, steps = Ground(problem, shortlist.families(), (arcs + arcs.T) ** 2 + 1e-4), steps + cost
        for chain in chains:
            chain.untie()
    states, diagnostics = _collect(problem, ground, chains, steps)
    members, seats = np.tile(np.arange(n), (n, 1)), states[:, 1:].reshape(len(states), -1)
    return Walked(members, states[:, ORDER].astype(np.int64), seats, diagnostics)


def _collect(problem: Problem, shared: Any, chains: list[Runner], steps: int) -> tuple[Ints, Diagnostics]:
    """Each round adds a batch to every chain. When there are many, pairs merge and later batches are twice as long."""
    settings, per_scan = problem.settings, len(chains) * chains[0].steps_per_scan
    scans = 2 * int(
        np.clip((settings.steps - steps) // (2 * per_scan * _MOST_BATCHES // 2), 1, chains[0].first_scans // 2)
    )
    rounds: list[list[Batch]] = []
    while not rounds or steps + scans * per_scan <= settings.steps:
        rounds.append(_advance_all(shared, chains, scans, steps, settings.steps))
        steps += scans * per_scan
        sweeps = scans * chains[0].sweeps
        if settings.stop_early and len(rounds) % 4 == 0 and _diagnose(problem, chains, rounds, sweeps, steps).converged:
            break
        for chain in chains:
            if isinstance(chain, Walkers) and len(rounds) % 4 == 0:
                chain.refocus([batch for batches in rounds[-4:] for batch in batches])
        if len(rounds) == _MOST_BATCHES and steps + 2 * scans * per_scan <= settings.steps:
            rounds = [list(map(_merge, *pair)) for pair in zip(rounds[::2], rounds[1::2], strict=True)]
            scans *= 2
            _settle(chains, [batch for batches in _settled(rounds) for batch in batches])
    states = np.concatenate([batch.states for batches in _settled(rounds) for batch in batches])
    return states, _diagnose(problem, chains, rounds, sweeps, steps)


def _warm_up(families: Families, chains: list[Chain], budget: int) -> int:
    """Fit one ladder to all the chains within a third of the budget, and return the steps that it took."""
    steps = 0
    batches: list[Batch] = []
    for scans in _TUNING_SCANS:
        cost = scans * len(chains) * chains[0].steps_per_scan
        if steps + cost > budget // 3:
            break
        batches = _advance_all(families, chains, scans, steps, budget)
        power = even_powers(chains[0].ladder.power, np.mean([batch.refusals for batch in batches], axis=0))
        for chain in chains:
            chain.respace(power)
        steps += cost
    _settle(chains, batches)
    return steps


def _settle(chains: list[Runner], batches: list[Batch]) -> None:
    """The chains share their landmarks, so that all of them weigh a mode that any one has found."""
    for chain in chains:
        if isinstance(chain, Chain):
            chain.settle(np.concatenate([chain.ladder.states[:0], *(batch.states[::4] for batch in batches)]))


def _advance_all(shared: Any, chains: list[Runner], scans: int, steps: int, budget: int) -> list[Batch]:
    """Replaces each chain in the list by its later self."""
    report(steps, budget, "steps")
    outside = copy_context()
    with watching(lambda *_: outside.run(report, steps, budget, "steps")):  # rather than in chains
        advanced = distribute(_advance, shared, [(chain, scans) for chain in chains], "chains")
    chains[:] = [chain for chain, _ in advanced]
    return [batch for _, batch in advanced]


def _advance(shared: Any, job: tuple[Runner, int]) -> tuple[Runner, Batch]:
    chain, scans = deepcopy(job)  # A cluster may run a task twice.
    return chain, chain.run(shared, scans, _KEPT_PER_BATCH)


def _merge(first: Batch, second: Batch) -> Batch:
    kept = evenly(2 * len(first.scores), _KEPT_PER_BATCH)
    return first._replace(
        arcs=(first.arcs + second.arcs) / 2,
        states=np.concatenate([first.states, second.states])[kept],
        scores=np.concatenate([first.scores, second.scores])[kept],
        arrivals=first.arrivals + second.arrivals,
    )


def _settled(rounds: list[list[Batch]]) -> list[list[Batch]]:
    """Without the first eighth, which may remember the start."""
    return rounds[len(rounds) // 8 :]


def _diagnose(
    problem: Problem, chains: list[Runner], rounds: list[list[Batch]], sweeps: int, steps: int
) -> Diagnostics:
    by_chain = list(zip(*_settled(rounds), strict=True))
    return Diagnostics(
        batch_arcs=np.array([[batch.arcs for batch in batches] for batches in by_chain]),
        scores=np.array([np.concatenate([batch.scores for batch in batches]) for batches in by_chain]),
        fresh_starts=np.array([sum(batch.arrivals[0] for batch in batches) for batches in by_chain])
        + chains[0].own_starts,
        sweeps=sweeps * len(by_chain[0]),
        steps=steps,
        tolerance=_tolerance(problem),
    )
