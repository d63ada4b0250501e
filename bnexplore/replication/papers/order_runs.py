"""The order-search paper's experiment, on two sets of nine ALARM variables at 50 and 1,000 cases, and its tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Floats
from bnexplore.core.tasks import run_tasks
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import NO_KNOWLEDGE
from bnexplore.posterior.families import all_families, new_problem
from bnexplore.posterior.result import compute_posterior
from bnexplore.posterior.settings import WEIGHTINGS, PosteriorSettings
from bnexplore.replication.papers.replication import REASON, PaperTable, ReplicationSettings
from bnexplore.replication.simulation.experiment import MEASURES, Experiment, run_experiment
from bnexplore.replication.simulation.generator import alarm
from bnexplore.replication.simulation.methods import ORDER_SAMPLERS, Run
from bnexplore.replication.simulation.settings import (
    BELIEFS,
    CLOSE,
    PAPER_SETTINGS,
    SPARSE,
    SUBSETS,
    HintSettings,
    SimulationSettings,
)
from bnexplore.replication.simulation.truth import Truth, truth_of
from bnexplore.replication.simulation.weightings import Weightings, compare_weightings

WEIGHTS = {"dag": "without the order weight", "order": "with the order weight"}
PUBLISHED_COUNTS = {CLOSE: [14, 8, 4, 10], SPARSE: [7, 20, 6, 3]}
# These follow `PAPER_SETTINGS`.
_ORDER_MEAN, _ORDER_SD = 0.071429, (0.00147, 0.00203, 4.48e-8, 8.37e-6)
_BEST_DAG = ("0.1423", "0.1571", "> 0.9999", "0.0403")
_DISTANCES = {"dag": (18.2123, 21.6760, 18.0, 14.2517), "order": (17.2238, 21.6370, 18.0, 13.5725)}
_TYPES = (
    "A pair is causal if a path of arrows joins it, and confounded if a hidden variable has separate paths to both."
)
_ORDERS = (
    "The fewest of the 362,880 orders that hold 99% of the probability. The published mean is 1/14 for every data set, "
    "which suggests that it is over 14 orders."
)
_RUNS = (
    "Means and variances are over the repeats, and step budgets stand in for hours. A sampler's own target is the "
    "exact posterior with its beliefs. “Converged” is the share of repeats whose chains agreed."
)
_PAIRS = (
    "Columns are the true types of pair. Where one causes the other, it is X. Samplers are at their largest budget, "
    "converged or not: their rows are estimates, to compare with Exact."
)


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
    families, n = all_families(problem.new_scorer(), problem.constraints, problem.before), len(data.variables)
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


def order_tables(trials: Sequence[Trial]) -> tuple[PaperTable, ...]:
    tables = [
        ("Pairs by true type", _counts(trials), _TYPES),
        ("The leading orders", _orders(trials), _ORDERS),
        ("The exact answer against the truth", _exact(trials), MEASURES["structure"].description),
    ]
    views: list[tuple[str, Callable[[Experiment], pd.DataFrame], str]] = [
        *((f"{it.label} distances", partial(Experiment.distances, measure=key), _RUNS) for key, it in MEASURES.items()),
        ("Mean probabilities", Experiment.pair_table, _PAIRS),
        ("Likeliest predictions", partial(Experiment.pair_table, likeliest=True), _PAIRS),
    ]
    for subject, view, note in views:
        for weighting, words in WEIGHTS.items():
            each = {trial.name: view(trial.experiments[weighting]) for trial in trials}
            frame = pd.concat(each, names=["Data set"]).reset_index(level=0).reset_index(drop=True)
            tables.append((f"{subject}, {words}", frame, note))
    return tuple(PaperTable(number, *table) for number, table in enumerate(tables, 1))


def exact_distance(trial: Trial, weighting: str, beliefs: str = "") -> float:
    return trial.experiments[weighting].outcomes[Run("exact", beliefs)].distances["structure_truth"]


def _counts(trials: Sequence[Trial]) -> pd.DataFrame:
    truths = {trial.subset: trial.truth for trial in trials}
    return pd.DataFrame(
        {"Variables": subset, **truths[subset].counts, "Published": ", ".join(map(str, published))}
        for subset, published in PUBLISHED_COUNTS.items()
    )


def _orders(trials: Sequence[Trial]) -> pd.DataFrame:
    return pd.DataFrame(
        {"Data set": trial.name, "Orders": len(trial.leading_orders)}
        | {"Mean share": f"{trial.leading_orders.mean():.2g}", "Published mean": f"{_ORDER_MEAN:.2g}"}
        | {"SD": f"{trial.leading_orders.std():.2g}", "Published SD": f"{deviation:.2g}"}
        | {"Best DAG's share": f"{trial.best_dag:.2g}", "Published share": best}
        for trial, deviation, best in zip(trials, _ORDER_SD, _BEST_DAG, strict=True)
    )


def _reason(subject: str, published: float, fresh: pd.Series) -> str:
    if fresh.min() <= published <= fresh.max():
        return f"{subject}: the cases differ, and the published {published:.1f} is within the range of fresh samples."
    return f"{subject}: the published {published:.1f} is outside the range of fresh samples. We know of no cause."


def _exact(trials: Sequence[Trial]) -> pd.DataFrame:
    return pd.DataFrame(
        {"Data set": trial.name, "Weighting": words.capitalize(), "Published": _DISTANCES[weighting][place]}
        | {"Here": exact_distance(trial, weighting)}
        | {f"Fresh samples: {name}": trial.fresh.samples[weighting].agg(name) for name in ("mean", "min", "max")}
        | {REASON: _reason(f"{trial.name}, {words}", _DISTANCES[weighting][place], trial.fresh.samples[weighting])}
        for place, trial in enumerate(trials)
        for weighting, words in WEIGHTS.items()
    )
