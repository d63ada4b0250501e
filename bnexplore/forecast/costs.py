"""What each long computation is made of, and so how long it will take.

A cost takes the arguments of its computation. It gives the seconds of each stage, in order, under the unit in which
that stage reports progress.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from bnexplore.analysis.bootstrap import BootstrapSettings, run_bootstrap
from bnexplore.analysis.noise_floor import COPIES, noise_floor
from bnexplore.analysis.prediction.fit import PredictionSettings
from bnexplore.analysis.prediction.predictor import build_predictor, distinct_methods, learn_and_fit
from bnexplore.analysis.prediction.validation import ValidationSettings, run_validation
from bnexplore.analysis.simulation import methods
from bnexplore.analysis.simulation.experiment import run_experiment, run_once
from bnexplore.analysis.simulation.settings import BELIEFS, HintSettings, SimulationSettings
from bnexplore.analysis.simulation.truth import Truth
from bnexplore.analysis.simulation.weightings import compare_weightings
from bnexplore.analysis.sweeps.choices import CHOICES
from bnexplore.analysis.sweeps.grid import MOST_SETTINGS, Axes, run_grid
from bnexplore.analysis.sweeps.ranking import RankingSettings, rank_choices, ranking_axes
from bnexplore.analysis.sweeps.sweep import run_sweep
from bnexplore.analysis.verdicts import nearby
from bnexplore.analysis.verdicts.evidence import gather_evidence
from bnexplore.analysis.verdicts.plan import RESAMPLED_METHODS, SEARCH, plan_work
from bnexplore.analysis.verdicts.settings import EvidenceSettings
from bnexplore.compute import Job, attempt_each
from bnexplore.data.dataset import Dataset
from bnexplore.errors import InputError
from bnexplore.forecast.countdown import Stages
from bnexplore.forecast.trials import exact_posterior_seconds, preparation_seconds, search_seconds
from bnexplore.posterior import sampling
from bnexplore.posterior.exact import beyond_reach
from bnexplore.posterior.result import compute_posterior
from bnexplore.posterior.settings import WEIGHTINGS, PosteriorSettings
from bnexplore.search.network import learn_network
from bnexplore.search.settings import SearchSettings
from bnexplore.tasks import WORKERS

# No short trial shows these, so they are typical values.
_STEPS_A_SECOND = 1.2e6
_STEPS_TO_AGREE_A_PAIR = {"ladders": 3000, "walkers": 10_000}
_LINKS_A_VARIABLE = 1.5
_RESAMPLED_COPIES = 3
_SECONDS_TO_SHUFFLE_A_CELL = 3e-8
_SECONDS_TO_PREDICT_A_CELL = 2e-8
_SCORED_TOGETHER = 16  # variables: a sampler tabulates each variable's parents among about so many
_METHOD = ("algorithm", "score")
_REBINNING = ("bins", "binning", "missing", "sample_size")


def stages_of(job: Job) -> Stages:
    """Nothing for a computation that is always quick, or that will be refused."""
    try:
        return _COSTS[job.function](*job.arguments) if job.function in _COSTS else {}
    except InputError:
        return {}


def _network(data: Dataset, settings: SearchSettings, *_: Any) -> Stages:
    return {"search": search_seconds(data, settings, 1)}


def _networks(data: Dataset, each: Sequence[SearchSettings], *_: Any) -> Stages:
    seconds = [search_seconds(data, settings, 1) for settings in each]
    return {"networks": max([sum(seconds) / WORKERS, *seconds])}


def _bootstrap(data: Dataset, settings: BootstrapSettings, *_: Any) -> Stages:
    preparing = preparation_seconds(data, settings.resamples * settings.reprepare)
    return {"resamples": (preparing + search_seconds(data, settings, settings.resamples, resampled=True)) / WORKERS}


def _floor(data: Dataset, settings: BootstrapSettings, *_: Any) -> Stages:
    selected_anew, resamples = bool(data.selection or settings.reprepare), _RESAMPLED_COPIES * settings.resamples
    cells = data.n_rows * len((data.raw if selected_anew and data.raw else data).columns)
    screening = COPIES * cells * _SECONDS_TO_SHUFFLE_A_CELL + preparation_seconds(data, COPIES * settings.reprepare)
    searching = search_seconds(data, settings, resamples, resampled=True, unlinked=True)
    preparing = preparation_seconds(data, resamples * settings.reprepare)
    return {"shuffled copies": screening / WORKERS, "resamples of shuffled copies": (searching + preparing) / WORKERS}


def _grid(data: Dataset, search: SearchSettings, _: Any, axes: Axes) -> Stages:
    if math.prod(len(values) for _, values in axes) > MOST_SETTINGS:
        return {}
    varied = dict(axes)
    preparations = math.prod(len(values) for name, values in axes if name in _REBINNING) - 1
    selections = math.prod(len(values) for name, values in axes if name not in _REBINNING and CHOICES[name].prepares)
    # Many selections come out alike, and are searched once.
    others = [values for name, values in axes if name not in _METHOD and not CHOICES[name].prepares]
    times = (preparations + 1) * selections**0.7 * math.prod(map(len, others))
    each = product(varied.get("algorithm", [search.algorithm]), varied.get("score", [search.score]))
    searching = sum(search_seconds(data, search.replace(algorithm=a, score=score), times) for a, score in each)
    return {"settings": (searching + preparation_seconds(data, preparations)) / WORKERS}


def _sweep(data: Dataset, name: str, search: SearchSettings, knowledge: Any, values: Any, *_: Any) -> Stages:
    return _grid(data, search, knowledge, ((name, values or CHOICES[name].values(data, search)),))


def _ranking(data: Dataset, settings: RankingSettings, *_: Any) -> Stages:
    search, samples, searches, preparations = settings.search, settings.resamples + 1, Counter[SearchSettings](), 1
    for name, values in ranking_axes(data, settings):
        changes = [value for value in values if value != CHOICES[name].current(data, settings)]
        searches.update(search.replace(**{name: value} if name in _METHOD else {}) for value in changes)
        preparations += len(changes) * (name in _REBINNING)
    searching = sum(search_seconds(data, each, count * samples, resampled=True) for each, count in searches.items())
    return {"samples": (searching + preparation_seconds(data, preparations * samples)) / WORKERS}


def _evidence(data: Dataset, settings: EvidenceSettings, knowledge: Any) -> Stages:
    plan, search, n = plan_work(data, settings), SEARCH.replace(max_parents=settings.max_parents), len(data.columns)
    share = plan.resamples / len(RESAMPLED_METHODS)
    resampling = sum(
        search_seconds(data, search.replace(algorithm=algorithm, score=score), share, resampled=True)
        for algorithm, score in RESAMPLED_METHODS
    )
    sums, size = (1, n) if n <= nearby.WHOLE else (_LINKS_A_VARIABLE * n, nearby.NEIGHBOURHOOD)
    links = exact_posterior_seconds(data, nearby.posterior_settings(settings.max_parents), sums, size)
    if data.selection:  # Each link is also tried beside the variables that were passed over.
        links += exact_posterior_seconds(data, nearby.POSTERIOR, n, nearby.NEIGHBOURHOOD) + preparation_seconds(data, 2)
    return _grid(data, search, knowledge, plan.axes) | {"resamples": resampling / WORKERS, "links": links}


def _predictor(data: Dataset, settings: PredictionSettings, others: Sequence[SearchSettings], *_: Any) -> Stages:
    own, *rest = distinct_methods([settings, *others])
    resampling = search_seconds(data, own, settings.resamples, resampled=True)
    return _network(data, own) | _networks(data, rest) | {"resamples": resampling / WORKERS}


def _validation(data: Dataset, settings: ValidationSettings, others: Sequence[SearchSettings], *_: Any) -> Stages:
    each = distinct_methods([settings, *others])
    searching = sum(search_seconds(data, method, settings.folds) for method in each)
    predicting = data.codes.size * (len(each) + settings.folds) * _SECONDS_TO_PREDICT_A_CELL
    return {"folds": (searching + predicting + preparation_seconds(data, settings.folds)) / WORKERS}


def _posterior(data: Dataset, settings: PosteriorSettings, *_: Any) -> Stages:
    n = len(data.columns)
    beyond = beyond_reach(n, settings.max_parents, settings.weighting)
    if n > sampling.MAX_VARIABLES or settings.objection or (beyond and settings.method == "exact"):
        return {}
    if settings.method in ("auto", "exact") and not beyond:
        return {"sums": exact_posterior_seconds(data, settings, 1, n)}
    to_agree = n * n * _STEPS_TO_AGREE_A_PAIR["walkers" if n > sampling.MOST_ON_LADDERS else "ladders"]
    stepping = min(to_agree if settings.stop_early else math.inf, settings.steps) / _STEPS_A_SECOND
    return {"steps": _tabulating(data, settings, 1) + stepping / min(WORKERS, settings.chains)}


def _tabulating(data: Dataset, settings: PosteriorSettings, times: int) -> float:
    blocks = max(len(data.columns) / _SCORED_TOGETHER, 1)
    return exact_posterior_seconds(data, settings.replace(weighting="order"), times * blocks, _SCORED_TOGETHER)


def _simulation(truth: Truth, settings: SimulationSettings, runs: Sequence[methods.Run], kinds: int) -> Stages:
    data, posterior = truth.draw(settings.cases, settings.seed), PosteriorSettings(weighting=settings.weighting)
    sums = (1 + kinds) * methods.has_exact_answer(truth, settings.weighting)
    budgets = [run.budget for run in runs if run.budget]
    return {
        "exact posteriors": exact_posterior_seconds(data, posterior, sums, len(data.columns)) / WORKERS,
        "runs": (_tabulating(data, posterior, len(budgets)) + sum(budgets) / _STEPS_A_SECOND) / WORKERS,
    }


def _experiment(truth: Truth, settings: SimulationSettings) -> Stages:
    return _simulation(truth, settings, methods.plan(tuple(BELIEFS), settings.budgets, settings.repeats), len(BELIEFS))


def _one_run(truth: Truth, settings: SimulationSettings, beliefs: str) -> Stages:
    return _simulation(truth, settings, methods.plan((beliefs,), (settings.steps,), 1), 1)


def _weightings(truth: Truth, settings: HintSettings) -> Stages:
    data = truth.draw(settings.cases, settings.seed)
    each = (PosteriorSettings(weighting=weighting) for weighting in WEIGHTINGS)
    summing = sum(exact_posterior_seconds(data, it, settings.samples, len(data.columns)) for it in each)
    return {"samples": summing / WORKERS}


_COSTS: dict[Callable[..., Any], Callable[..., Stages]] = {
    learn_network: _network,
    learn_and_fit: _network,
    attempt_each: _networks,
    run_bootstrap: _bootstrap,
    noise_floor: _floor,
    run_grid: _grid,
    run_sweep: _sweep,
    rank_choices: _ranking,
    gather_evidence: _evidence,
    build_predictor: _predictor,
    run_validation: _validation,
    compute_posterior: _posterior,
    run_experiment: _experiment,
    run_once: _one_run,
    compare_weightings: _weightings,
}
