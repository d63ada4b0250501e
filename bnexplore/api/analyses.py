"""Learning networks, and the analyses that are built on them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from bnexplore.analysis import association
from bnexplore.analysis.association import Association
from bnexplore.analysis.bootstrap import Bootstrap
from bnexplore.analysis.comparison import (
    USUAL_ALGORITHMS,
    USUAL_SCORES,
    Comparison,
    as_names,
    method_grid,
)
from bnexplore.analysis.resampling import BootstrapSettings
from bnexplore.analysis.sweeps.choices import Value
from bnexplore.analysis.sweeps.grid import USUAL_CHOICES, Choices, Grid
from bnexplore.analysis.sweeps.ranking import ChoiceRanking, RankingSettings
from bnexplore.analysis.sweeps.sweep import Sweep
from bnexplore.analysis.verdicts.assessment import Assessment
from bnexplore.analysis.verdicts.plan import VerdictSettings
from bnexplore.core.errors import InputError
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.dag import Dag, dag_from_arcs
from bnexplore.graphs.knowledge import Arc, Knowledge
from bnexplore.posterior.result import Posterior
from bnexplore.posterior.settings import PosteriorSettings
from bnexplore.scores.scorer import score_dag
from bnexplore.scores.settings import ScoreSettings
from bnexplore.search.network import Network
from bnexplore.search.settings import SearchSettings
from bnexplore.study.study import study_of


def learn(data: Dataset | pd.DataFrame, *, knowledge: Knowledge | None = None, **settings: Any) -> Network:
    """Learn one network. `settings` are those of `SearchSettings`, such as `algorithm`, `score` and `max_parents`."""
    return study_of(data, knowledge).learn(SearchSettings(**settings))


def score(data: Dataset | pd.DataFrame, arcs: Dag | Iterable[Arc], **settings: Any) -> float:
    """The total score of any DAG, given as (parent, child) pairs. `settings` are `score` and `ess`."""
    data = study_of(data).data
    dag = dag_from_arcs(arcs.arcs if isinstance(arcs, Dag) else arcs, data.variables)
    if data.follow_up or data.randomised:
        data.constrained(Knowledge(required=tuple(dag.arcs)))  # Refuses an arc that the design rules out.
    return score_dag(data, dag, ScoreSettings(**settings))


def associate(data: Dataset | pd.DataFrame, a: str, b: str) -> Association:
    """The patients behind a link, unadjusted: a cross-tabulation, or the curves of a time-to-event outcome.

    The result has a `summary`, and `figure` draws it. For a time to event, its `survival` has the p-value `log_rank`
    and the test of `proportionality`.
    """
    if a == b:
        raise InputError("A link joins two different variables. Name another.")
    return association.associate(study_of(data).data, a, b)


def compare(
    data: Dataset | pd.DataFrame,
    *,
    algorithms: Sequence[str] = USUAL_ALGORITHMS,
    scores: Sequence[str] = USUAL_SCORES,
    knowledge: Knowledge | None = None,
    **settings: Any,
) -> Comparison:
    """Learn a network with each algorithm under each score. The other `settings` are `learn`'s."""
    grid = method_grid(SearchSettings(**settings), as_names(algorithms), as_names(scores))
    return study_of(data, knowledge).compare(grid)


def assess(data: Dataset | pd.DataFrame, *, knowledge: Knowledge | None = None, **settings: Any) -> Assessment:
    """Call each link robust, sensitive or unsupported. `settings` are `learn`'s, with `resamples`.

    The result's `links` has the verdicts and their evidence, `explain(a, b)` one link's in words, and `method` the
    rule as a methods paragraph. Only the seed and the resamples can change a verdict. The other settings, and those
    that `data` was prepared with, give the single `network` that the verdicts are set beside.
    """
    return study_of(data, knowledge).assess(VerdictSettings(**settings))


def bootstrap(data: Dataset | pd.DataFrame, *, knowledge: Knowledge | None = None, **settings: Any) -> Bootstrap:
    """Relearn the network on resampled patients.

    `settings` are `learn`'s, with `resamples`, `scheme` and `reprepare`.

    The result's `links` has each pair's frequency, and `consensus()` the links that are above its noise `floor`.
    """
    return study_of(data, knowledge).resampled(BootstrapSettings(**settings))


def posterior(data: Dataset | pd.DataFrame, *, knowledge: Knowledge | None = None, **settings: Any) -> Posterior:
    """The probability of every arc given the data: exact for small problems, sampled for the rest.

    `settings` are those of `PosteriorSettings`, such as `method`, `weighting`, `ess`, `max_parents` and `seed`.
    """
    return study_of(data, knowledge).posterior(PosteriorSettings(**settings))


def sweep(
    data: Dataset | pd.DataFrame,
    choice: str,
    values: Iterable[Value] | None = None,
    *,
    families: Mapping[str, str] | None = None,
    knowledge: Knowledge | None = None,
    **settings: Any,
) -> Sweep:
    """Learn a network at each value of one choice. The others stay as in `data` and `settings`, which are `learn`'s.

    `choice` is "redundancy", "bins", "binning", "keep", "missing", "algorithm", "score", "ess", "max_parents", "ties"
    or "sample_size". `families` maps predictors to what they measure, in place of clusters by correlation.
    """
    return study_of(data, knowledge).swept(choice, SearchSettings(**settings), values, families)


def grid(
    data: Dataset | pd.DataFrame,
    choices: Choices = USUAL_CHOICES,
    *,
    knowledge: Knowledge | None = None,
    **settings: Any,
) -> Grid:
    """Learn a network under every combination of `choices`: names as for `sweep`, or a mapping from names to values."""
    return study_of(data, knowledge).combined(choices, SearchSettings(**settings))


def rank_choices(
    data: Dataset | pd.DataFrame, choices: Choices | None = None, *, knowledge: Knowledge | None = None, **settings: Any
) -> ChoiceRanking:
    """How far each choice moves the network, on the same resamples. `settings` are those of `RankingSettings`."""
    return study_of(data, knowledge).ranked(choices, RankingSettings(**settings))
