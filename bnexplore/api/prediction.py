"""Fitting a network, putting questions to it, and testing its predictions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from bnexplore.analysis.comparison import USUAL_ALGORITHMS, USUAL_SCORES, as_names, method_grid
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.dag import Dag, dag_from_arcs
from bnexplore.graphs.knowledge import Arc, Knowledge
from bnexplore.models.answer import Answer
from bnexplore.models.fit import FitSettings, FittedNetwork, PredictionSettings, fit_network
from bnexplore.models.predictor import Predictor
from bnexplore.models.validation import Validation, ValidationSettings
from bnexplore.search.settings import SearchSettings
from bnexplore.study.study import study_of


def fit(data: Dataset | pd.DataFrame, arcs: Dag | Iterable[Arc], **settings: Any) -> FittedNetwork:
    """The probability tables of a network, or of (parent, child) pairs. `settings` are `estimator` and `smoothing`."""
    data = study_of(data).data
    dag = arcs if isinstance(arcs, Dag) else dag_from_arcs(arcs, data.variables)
    return fit_network(data, dag, FitSettings(**settings))


def predictor(
    data: Dataset | pd.DataFrame,
    *,
    algorithms: Sequence[str] = USUAL_ALGORITHMS,
    scores: Sequence[str] = USUAL_SCORES,
    knowledge: Knowledge | None = None,
    **settings: Any,
) -> Predictor:
    """Learn and fit once, then `.query(findings)` for each patient.

    `settings` are `learn`'s and `fit`'s, with `resamples`.
    `algorithms` and `scores` name the methods that the chosen one is compared with.
    """
    chosen = PredictionSettings(**settings)
    return study_of(data, knowledge).predictor(chosen, _grid(chosen, algorithms, scores))


def query(data: Dataset | pd.DataFrame, findings: Mapping[str, Any], *, event: Any = None, **options: Any) -> Answer:
    """Every variable's probabilities for one patient. `options` are `predictor`'s, which is quicker for several."""
    return predictor(data, **options).query(findings, event)


def cross_validate(
    data: Dataset | pd.DataFrame,
    *,
    event: Any = None,
    algorithms: Sequence[str] = USUAL_ALGORITHMS,
    scores: Sequence[str] = USUAL_SCORES,
    knowledge: Knowledge | None = None,
    **settings: Any,
) -> Validation:
    """AUC, Brier score and calibration for each method and for logistic regression, on held-out patients.

    `event` is the level of the outcome to predict. `settings` are `learn`'s and `fit`'s, with `folds`.
    """
    chosen = ValidationSettings(**settings)
    return study_of(data, knowledge).validation(chosen, _grid(chosen, algorithms, scores), event)


def _grid(chosen: SearchSettings, algorithms: Sequence[str], scores: Sequence[str]) -> tuple[SearchSettings, ...]:
    return method_grid(chosen.search, [chosen.algorithm, *as_names(algorithms)], [chosen.score, *as_names(scores)])
