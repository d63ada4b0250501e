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
from bnexplore.models.prediction import Prediction, RiskPredictor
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
) -> RiskPredictor | Predictor:
    """Fit once, then `.query(findings)` for each patient.

    The regression network predicts the outcome. Probability tables do instead if there is no outcome, or if `settings`
    name one of `learn`'s or `fit`'s, such as `score="bic"`. `algorithms` and `scores` name the tables to compare with.
    """
    study, (regression, settings) = study_of(data, knowledge), _chosen_model(settings)
    chosen = PredictionSettings(**settings)
    build = study.risk_predictor if regression and study.data.outcome is not None else study.predictor
    return build(chosen, _grid(chosen, algorithms, scores))


def query(
    data: Dataset | pd.DataFrame,
    findings: Mapping[str, Any],
    *,
    event: Any = None,
    horizon: float | None = None,
    **options: Any,
) -> Prediction | Answer:
    """One patient's probability of the outcome. `options` are `predictor`'s, which is quicker for several."""
    return predictor(data, **options).query(findings, event, horizon)


def cross_validate(
    data: Dataset | pd.DataFrame,
    *,
    event: Any = None,
    algorithms: Sequence[str] = USUAL_ALGORITHMS,
    scores: Sequence[str] = USUAL_SCORES,
    knowledge: Knowledge | None = None,
    **settings: Any,
) -> Validation:
    """AUC or C-index, Brier score and calibration on held-out patients, against logistic or Cox regression.

    `event` is the level of the outcome to predict. `settings` choose the model as for `predictor`, with `folds`.
    With `algorithms=[]` and `scores=[]`, the regression network is compared with no probability tables.
    """
    regression, settings = _chosen_model(settings)
    chosen = ValidationSettings(**settings)
    others = _grid(chosen, algorithms, scores) if as_names(algorithms) or as_names(scores) else ()
    return study_of(data, knowledge).validation(chosen, others, event, regression)


def _chosen_model(settings: Mapping[str, Any]) -> tuple[bool, dict[str, Any]]:
    """Whether the regression network predicts, and the settings of the probability tables."""
    if settings.get("score") == "regression":
        return True, {name: value for name, value in settings.items() if name != "score"}
    return settings.keys() <= {"seed", "folds", "resamples"}, dict(settings)


def _grid(chosen: SearchSettings, algorithms: Sequence[str], scores: Sequence[str]) -> tuple[SearchSettings, ...]:
    return method_grid(chosen.search, [chosen.algorithm, *as_names(algorithms)], [chosen.score, *as_names(scores)])
