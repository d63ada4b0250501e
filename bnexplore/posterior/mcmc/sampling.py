"""Runs the chains in batches until their `diagnostics` pass or the budget of steps ends.

Up to 40 variables the chains are `tempered`, and above 20 their parents are pruned to `candidates`. Larger problems go
to the `untempered` chains, which prune nothing. Warm-up tunes the temperatures or the candidates, and is discarded.
"""

from contextvars import copy_context
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.tasks import distribute, one_job, report, watching
from bnexplore.posterior.draws import DagDraws, SlotDraws
from bnexplore.posterior.families import MAX_PARENT_SETS, Families, PosteriorProblem, all_families
from bnexplore.posterior.mcmc.candidates import CandidateParents
from bnexplore.posterior.mcmc.diagnostics import Diagnostics
from bnexplore.posterior.mcmc.order_moves import ORDER, PARENTS
from bnexplore.posterior.mcmc.tempered import SampleBatch, TemperedChain, evenly, new_tempered_chain, tuned_betas
from bnexplore.posterior.mcmc.untempered import SharedTables, UntemperedChains, new_untempered_chains
from bnexplore.scores.settings import count_sets

MAX_VARIABLES = 250
_MOST_UNPRUNED = 20
_CANDIDATES = 16
_TUNING_SCANS = (8, 16, 32, 64, 128)
_MOST_BATCHES = 32
_KEPT_PER_BATCH = 128
_PILOT_ROUNDS = 3
_PILOT_STEPS_PER_VARIABLE = 20_000
_REVIEWED_DRAWS = 48
MOST_TEMPERED = 40
_MOST_SLOTS = 62
_UNTEMPERED_CANDIDATES = 15
_UNTEMPERED_TUNING_SCANS = (32, 96)

Runner = TypeVar("Runner", TemperedChain, UntemperedChains)


@dataclass(frozen=True)
class Pruning:
    fewest: int  # candidate parents of a variable
    most: int
    left_out: float  # roughly the probability of the likeliest arc that no candidate list holds


@dataclass(frozen=True, eq=False)
class Sampled(DagDraws):
    diagnostics: Diagnostics
    pruning: Pruning | None = None

    @property
    def chain_arcs(self) -> Floats:
        """[chain, parent, child], from every sweep rather than only the kept draws."""
        by_bit, n = self.diagnostics.batch_arcs.mean(axis=1), len(self.members)
        arcs = np.zeros((len(by_bit), n, n))
        arcs[:, self.members, np.arange(n)[:, None]] = by_bit
        return arcs

    @property
    def arcs(self) -> Floats:
        return self.chain_arcs.mean(axis=0)


class SampledInSlots(SlotDraws, Sampled):
    """From the untempered chains: every variable is a member of every family."""


def sample(problem: PosteriorProblem) -> Sampled:
    n, width = len(problem.before), problem.settings.candidates
    if (
        n <= _MOST_UNPRUNED
        and (width or n) >= n - 1
        and count_sets(n, problem.constraints.max_parents) <= MAX_PARENT_SETS
    ):
        return _sample_tempered(problem, all_families(problem.new_scorer(), problem.constraints, problem.before))
    if n > MOST_TEMPERED and width is None and 0 < problem.constraints.max_parents <= _MOST_SLOTS:
        return sample_untempered(problem)
    selection = CandidateParents(problem, min(width or _CANDIDATES, n - 1))
    # The pilots take no seed from the user, so that all seeds estimate the same probabilities.
    pilot = problem.settings.replace(chains=2, steps=_PILOT_STEPS_PER_VARIABLE * n, stop_early=False, seed=0)
    for _ in range(_PILOT_ROUNDS):
        families = selection.families()
        if _review(selection, _sample_tempered(problem._replace(settings=pilot), families)) < _tolerance(problem) / 4:
            break
        selection.revise()
    else:
        families = selection.families()
    sampled, counts = _sample_tempered(problem, families), (selection.candidates != np.arange(n)[:, None]).sum(axis=1)
    pruning = Pruning(int(counts.min()), int(counts.max()), _review(selection, sampled))
    return replace(sampled, pruning=pruning)


def _review(selection: CandidateParents, draws: DagDraws) -> float:
    chosen = evenly(len(draws.orders), _REVIEWED_DRAWS)
    return selection.review(draws.orders[chosen].argsort(axis=1), draws.matrices(draws.parents[chosen]))


def _tolerance(problem: PosteriorProblem) -> float:
    return problem.settings.tolerance or (0.02 if len(problem.before) <= _MOST_UNPRUNED else 0.03)


@one_job()
def _sample_tempered(problem: PosteriorProblem, families: Families) -> Sampled:
    settings = problem.settings
    chains = [new_tempered_chain(problem, families, (settings.seed, number)) for number in range(settings.chains)]
    steps = _warm_up(families, chains, settings.steps)
    states, diagnostics = _collect(problem, families, chains, steps)
    diagnostics = replace(diagnostics, scores=diagnostics.scores + families.offset)
    return Sampled(families.members, states[:, ORDER].copy(), states[:, PARENTS].copy(), diagnostics)


@one_job()
def sample_untempered(problem: PosteriorProblem, width: int = _UNTEMPERED_CANDIDATES) -> Sampled:
    """Sample with no parent pruned. The candidates, which the warm-up revises, only make the chains faster."""
    settings, n, steps = problem.settings, len(problem.before), 0
    selection = CandidateParents(problem, min(max(width, problem.constraints.required.sum(axis=0).max()), n - 1))
    tables = SharedTables(problem, selection.families(), np.ones((n, n)))
    chains = distribute(
        new_untempered_chains, tables, [(settings.seed, number) for number in range(settings.chains)], "chains"
    )
    for scans in _UNTEMPERED_TUNING_SCANS:
        cost = scans * len(chains) * chains[0].steps_per_scan
        if steps + cost > settings.steps // 3:
            break
        arcs = np.mean([batch.arcs.T for batch in _advance_all(tables, chains, scans, steps, settings.steps)], axis=0)
        selection.follow(arcs)
        tables, steps = SharedTables(problem, selection.families(), (arcs + arcs.T) ** 2 + 1e-4), steps + cost
        for chain in chains:
            chain.clear_ties()
    states, diagnostics = _collect(problem, tables, chains, steps)
    members, slots = np.tile(np.arange(n), (n, 1)), states[:, 1:].reshape(len(states), -1)
    return SampledInSlots(members, states[:, ORDER].astype(np.int64), slots, diagnostics)


def _collect(problem: PosteriorProblem, shared: Any, chains: list[Runner], steps: int) -> tuple[Ints, Diagnostics]:
    """Each round adds a batch to every chain. When there are many, pairs merge and later batches are twice as long."""
    settings, per_scan = problem.settings, len(chains) * chains[0].steps_per_scan
    scans = 2 * int(
        np.clip((settings.steps - steps) // (2 * per_scan * _MOST_BATCHES // 2), 1, chains[0].first_scans // 2)
    )
    rounds: list[list[SampleBatch]] = []
    while not rounds or steps + scans * per_scan <= settings.steps:
        rounds.append(_advance_all(shared, chains, scans, steps, settings.steps))
        steps += scans * per_scan
        sweeps = scans * chains[0].sweeps
        if settings.stop_early and len(rounds) % 4 == 0 and _diagnose(problem, chains, rounds, sweeps, steps).converged:
            break
        for chain in chains:
            if isinstance(chain, UntemperedChains) and len(rounds) % 4 == 0:
                chain.refocus([batch for batches in rounds[-4:] for batch in batches])
        if len(rounds) == _MOST_BATCHES and steps + 2 * scans * per_scan <= settings.steps:
            rounds = [list(map(_merge, *pair)) for pair in zip(rounds[::2], rounds[1::2], strict=True)]
            scans *= 2
            _share_modes(chains, [batch for batches in _after_burn_in(rounds) for batch in batches])
    states = np.concatenate([batch.states for batches in _after_burn_in(rounds) for batch in batches])
    return states, _diagnose(problem, chains, rounds, sweeps, steps)


def _warm_up(families: Families, chains: list[TemperedChain], budget: int) -> int:
    """Fit one set of temperatures to all the chains within a third of the budget, and return the steps that it took."""
    steps = 0
    batches: list[SampleBatch] = []
    for scans in _TUNING_SCANS:
        cost = scans * len(chains) * chains[0].steps_per_scan
        if steps + cost > budget // 3:
            break
        batches = _advance_all(families, chains, scans, steps, budget)
        beta = tuned_betas(chains[0].replicas.beta, np.mean([batch.rejections for batch in batches], axis=0))
        for chain in chains:
            chain.set_temperatures(beta)
        steps += cost
    _share_modes(chains, batches)
    return steps


def _share_modes(chains: list[Runner], batches: list[SampleBatch]) -> None:
    """The chains share their modes, so that all of them weigh a mode that any one has found."""
    for chain in chains:
        if isinstance(chain, TemperedChain):
            chain.adopt_modes(np.concatenate([chain.replicas.states[:0], *(batch.states[::4] for batch in batches)]))


def _advance_all(shared: Any, chains: list[Runner], scans: int, steps: int, budget: int) -> list[SampleBatch]:
    """Replaces each chain in the list by its later self."""
    report(steps, budget, "steps")
    outside = copy_context()
    with watching(lambda *_: outside.run(report, steps, budget, "steps")):  # rather than in chains
        advanced = distribute(_advance, shared, [(chain, scans) for chain in chains], "chains")
    chains[:] = [chain for chain, _ in advanced]
    return [batch for _, batch in advanced]


def _advance(shared: Any, job: tuple[Runner, int]) -> tuple[Runner, SampleBatch]:
    chain, scans = deepcopy(job)  # A cluster may run a task twice.
    return chain, chain.run(shared, scans, _KEPT_PER_BATCH)


def _merge(first: SampleBatch, second: SampleBatch) -> SampleBatch:
    kept = evenly(2 * len(first.scores), _KEPT_PER_BATCH)
    return first._replace(
        arcs=(first.arcs + second.arcs) / 2,
        states=np.concatenate([first.states, second.states])[kept],
        scores=np.concatenate([first.scores, second.scores])[kept],
        arrivals=first.arrivals + second.arrivals,
    )


def _after_burn_in(rounds: list[list[SampleBatch]]) -> list[list[SampleBatch]]:
    """Without the first eighth, which may remember the start."""
    return rounds[len(rounds) // 8 :]


def _diagnose(
    problem: PosteriorProblem, chains: list[Runner], rounds: list[list[SampleBatch]], sweeps: int, steps: int
) -> Diagnostics:
    by_chain = list(zip(*_after_burn_in(rounds), strict=True))
    return Diagnostics(
        batch_arcs=np.array([[batch.arcs for batch in batches] for batches in by_chain]),
        scores=np.array([np.concatenate([batch.scores for batch in batches]) for batches in by_chain]),
        fresh_starts=np.array([sum(batch.arrivals[0] for batch in batches) for batches in by_chain])
        + chains[0].own_starts,
        sweeps=sweeps * len(by_chain[0]),
        steps=steps,
        tolerance=_tolerance(problem),
    )
