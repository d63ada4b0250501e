"""The order-search paper's experiment: two choices of nine ALARM variables, at 50 and at 1,000 cases."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats
from bnexplore.core.tasks import run_tasks
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import NO_KNOWLEDGE
from bnexplore.posterior.families import all_families, new_problem
from bnexplore.posterior.result import compute_posterior
from bnexplore.posterior.settings import WEIGHTINGS, PosteriorSettings
from bnexplore.replication.papers.replication import ReplicationSettings
from bnexplore.replication.simulation.experiment import Experiment, run_experiment
from bnexplore.replication.simulation.generator import alarm
from bnexplore.replication.simulation.methods import ORDER_SAMPLERS
from bnexplore.replication.simulation.settings import BELIEFS, PAPER_SETTINGS, SUBSETS, HintSettings, SimulationSettings
from bnexplore.replication.simulation.truth import Truth, truth_of
from bnexplore.replication.simulation.weightings import Weightings, compare_weightings


class FullRun(NamedTuple):
    """A sampler at its defaults, which runs until its chains agree."""

    converged: bool
    steps: int
    error: float  # the largest on any arc


@dataclass(frozen=True, eq=False)
class Trial:
    subset: str
    cases: int
    truth: Truth
    experiments: dict[str, Experiment]  # by weighting
    fresh: Weightings
    leading_orders: Floats  # the shares of the fewest orders that hold 99%
    best_dag: float  # its share
    full_runs: list[FullRun]  # at 1,000 cases, where the paper's chains didn't converge

    @property
    def name(self) -> str:
        return f"{self.subset}, {self.cases:,} cases"


def run_trials(settings: ReplicationSettings) -> list[Trial]:
    return [_trial(subset, cases, settings) for subset, cases in PAPER_SETTINGS]


def order_shares(data: Dataset) -> Floats:
    """The posterior probability of each of the n! orders, largest first. They grow one place at a time."""
    problem = new_problem(data, PosteriorSettings(weighting="order"), NO_KNOWLEDGE)
    families, n = all_families(problem.scorer, problem.constraints, problem.before), len(data.variables)
    members = np.arange(1 << n)[:, None] >> np.arange(n) & 1
    local = families.sums[np.arange(n), members @ families.bit.T]  # [predecessors, variable]
    placed, weights = np.zeros(1, np.int64), np.zeros(1)
    for _ in range(n):
        start, following = np.nonzero(members[placed] == 0)
        placed, weights = placed[start] | 1 << following, weights[start] + local[placed[start], following]
    shares = np.exp(np.sort(weights)[::-1] - weights.max())
    return shares / shares.sum()


def _trial(subset: str, cases: int, settings: ReplicationSettings) -> Trial:
    truth = truth_of(alarm(), SUBSETS[subset])
    simulation = SimulationSettings(cases=cases, seed=settings.seed, steps=settings.steps, repeats=settings.repeats)
    data = truth.draw(cases, settings.seed)
    shares = order_shares(data)
    samplers = [
        PosteriorSettings(method=method, weighting=weighting, seed=settings.seed)
        for method in ORDER_SAMPLERS * (cases >= 1000)
        for weighting in WEIGHTINGS
    ]
    return Trial(
        subset,
        cases,
        truth,
        {weighting: run_experiment(truth, simulation.replace(weighting=weighting)) for weighting in WEIGHTINGS},
        compare_weightings(truth, HintSettings(cases=cases, seed=settings.seed, samples=settings.samples)),
        shares[: shares.cumsum().searchsorted(0.99) + 1].copy(),
        compute_posterior(data, PosteriorSettings()).top_dags(1)[0][1],
        run_tasks(_full_run, (truth, data), samplers, "full runs"),
    )


def _full_run(shared: tuple[Truth, Dataset], settings: PosteriorSettings) -> FullRun:
    truth, data = shared
    knowledge = NO_KNOWLEDGE if settings.method == "random" else truth.beliefs(BELIEFS["strong_correct"].probability)
    sampled, exact = (compute_posterior(data, it, knowledge) for it in (settings, settings.replace(method="exact")))
    assert sampled.diagnostics is not None
    error = abs(sampled.estimates.arcs - exact.arcs).to_numpy().max()
    return FullRun(sampled.converged, sampled.diagnostics.steps, float(error))
