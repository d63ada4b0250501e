"""Stratified k-fold cross-validation of the whole procedure, against logistic or Cox regression.

Each fold is imputed, screened, binned, learned and fitted afresh from the other folds' rows, so nothing about a
held-out patient informs their prediction. The baseline is the ordinary regression on the chosen model's predictors,
each as a straight line. `accuracy` defines the measures.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field
from threadpoolctl import threadpool_limits

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.tasks import distribute
from bnexplore.core.wording import counted, listed
from bnexplore.data.cautions import check_one_row_a_patient
from bnexplore.data.codes import GAP
from bnexplore.data.column import Column
from bnexplore.data.dataset import Dataset
from bnexplore.data.settings import DataSettings
from bnexplore.data.table import Table
from bnexplore.data.values import MULTINOMIAL
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.models.accuracy import (
    Observed,
    calibration_groups,
    concordance,
    concordance_interval,
    difference_interval,
    logistic,
)
from bnexplore.models.answer import event_level, outcome_of
from bnexplore.models.cohort import Cohort, cohort_of, hindsight_notes
from bnexplore.models.fit import FitSettings
from bnexplore.models.inference import infer
from bnexplore.models.outcome import incidence, response_of
from bnexplore.models.predictor import distinct_methods, learn_and_fit
from bnexplore.models.risk import REGRESSION_NETWORK, fit_risk_model
from bnexplore.preparation.missing import complete_rows
from bnexplore.preparation.stages import prepare_table
from bnexplore.scores.regression.fitter import fit_model
from bnexplore.search.settings import SearchSettings

BASELINE, SURVIVAL_BASELINE = "Logistic regression", "Cox regression"
FEWEST_EVENTS = 10
_DECIMALS = 12  # so that rounding errors don't rank patients whom a network can't tell apart
_TOLERANCE = (
    0.01  # of the baseline's log-likelihood. Under separation, more precision would only round risks to 0 or 1.
)


class ValidationSettings(FitSettings, SearchSettings):
    folds: int = Field(
        10, ge=2, le=50, title="Folds", description="Each part of the patients is predicted from all the other parts."
    )


class Procedure(NamedTuple):
    """What is done to the training rows of a fold."""

    table: Table
    preparation: DataSettings
    methods: Sequence[SearchSettings]
    fit: ValidationSettings
    knowledge: Knowledge
    event: int
    regression: bool  # whether the regression network is the chosen model, or the first of `methods`


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """Arrays run over the patients whose outcome is known."""

    event_label: str
    observed: Observed
    folds: Ints
    risks: Mapping[str, Floats]  # by model: the chosen method, the others, and last the baseline
    notes: tuple[str, ...]
    settings: ValidationSettings

    @property
    def events(self) -> Bools:
        return self.observed.events

    @property
    def baseline(self) -> str:
        return list(self.risks)[-1]

    @property
    def measure(self) -> str:
        """What the column `auc` holds."""
        return "AUC" if self.observed.horizon is None else "C-index"

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row a model: AUC, Brier score, and the AUC's `difference` from the baseline's, with 95% intervals."""
        found = {model: concordance(risks, self.observed, self.folds) for model, risks in self.risks.items()}
        rows = [
            (
                model,
                *concordance_interval(found[model]),
                self.observed.brier(risks),
                *difference_interval(found[model], found[self.baseline]),
            )
            for model, risks in self.risks.items()
        ]
        columns = ["model", "auc", "low", "high", "brier", "difference", "difference_low", "difference_high"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def uninformed_brier(self) -> float:
        """The Brier score of giving every patient the overall rate."""
        return self.observed.brier(self.observed.risk)

    def calibration(self, model: str | None = None) -> pd.DataFrame:
        """Predicted against observed risk in up to ten groups, by default for the chosen model."""
        if model is not None and model not in self.risks:
            raise unknown_name("model", model, self.risks)
        return calibration_groups(self.risks[model or next(iter(self.risks))], self.observed)

    @property
    def summary(self) -> str:
        chosen, baseline = self.scores.iloc[0], self.scores.iloc[-1]
        measure, name = ("an AUC", BASELINE.lower()) if self.measure == "AUC" else ("a C-index", SURVIVAL_BASELINE)
        if chosen["low"] <= 0.5 + 1e-9:
            verdict = f"not clearly better than chance; {name} has"
        elif chosen["difference_low"] <= 0 <= chosen["difference_high"]:
            verdict = f"not clearly different from {name}'s"
        else:
            verdict = f"{'better' if chosen['difference'] > 0 else 'worse'} than {name}'s"
        return (
            f"On held-out patients the network predicts “{self.event_label}” with {measure} of {chosen['auc']:.3f} "
            f"(95% interval {chosen['low']:.3f} to {chosen['high']:.3f}), {verdict} {baseline['auc']:.3f}."
        )

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return results_html(self, self.scores, self.notes)


def run_validation(
    data: Dataset,
    settings: ValidationSettings,
    others: Sequence[SearchSettings],
    knowledge: Knowledge,
    event: Any,
    regression: bool,
) -> Validation:
    """Predicts one level of the outcome against the rest. `data` gives only its table, settings and outcome levels.

    The chosen model is the regression network, or else the probability tables of `settings`. `others` are compared.
    """
    outcome, level = outcome_of(data), event_level(data, event)
    methods = distinct_methods([settings, *others]) if others or not regression else []
    table, preparation = data.origin("Cross-validation")
    check_one_row_a_patient(data.source)
    cohort, label = cohort_of(data, knowledge), f"{outcome.label}: {outcome.levels[level]}"
    if data.follow_up and not level:
        raise InputError("A time to event is validated by its event. Leave `event` out.")
    table = replace(table, columns=(*cohort.predictors, cohort.outcome), whole=table.whole or table)
    scored = np.flatnonzero(~cohort.outcome.missing)
    observed = Observed.of(cohort.outcome, level, _horizon(cohort.outcome)).take(scored)
    events = observed.events
    fewest = int(events.sum() if data.follow_up else min(events.sum(), (~events).sum()))
    if fewest < FEWEST_EVENTS and data.follow_up:
        raise InputError(f"Cross-validation needs at least {FEWEST_EVENTS} events, and the table has {fewest}.")
    if fewest < FEWEST_EVENTS:
        raise InputError(
            f"Cross-validation needs at least {FEWEST_EVENTS} patients with “{label}” and as many without, and there "
            f"are {events.sum():,} and {(~events).sum():,}. Choose another level or outcome, or merge levels."
        )
    settings = settings.replace(folds=min(settings.folds, fewest))
    folds = stratified_folds(events, settings.folds, settings.seed)
    procedure = Procedure(table, preparation, methods, settings, knowledge, level, regression)
    held_out = [scored[folds == fold] for fold in range(settings.folds)]
    with threadpool_limits(1, "blas"):  # The folds already fill the cores, and BLAS's threads would spin waiting.
        by_fold = distribute(predict_held_out, procedure, held_out, "folds")
    risks, failures = _gather(by_fold, folds)
    if not regression and methods[0].label in failures:
        raise InputError(failures[methods[0].label])
    notes = [f"{model} is left out. {reason}" for model, reason in failures.items()]
    notes += _answer_for_the_impossible(risks, observed, folds)
    notes += hindsight_notes(data, knowledge)
    if unscored := table.n_rows - len(scored):
        notes.append(f"Not scored, for want of an outcome: {counted(unscored, 'patient')}.")
    if len(outcome.levels) - outcome.missing_level > 2:
        notes.append(f"“{outcome.levels[level]}” is set against all the outcome's other levels together.")
    if knowledge:
        notes.append("Your knowledge is used in every fold. If it came from these patients, the results are too good.")
    return Validation(label, observed, folds, risks, tuple(notes), settings)


def stratified_folds(events: Bools, n_folds: int, seed: int) -> Ints:
    """Patients are dealt out in turn, first those without the event and then those with it."""
    shuffled = np.random.default_rng(seed).permutation(len(events))
    return np.argsort(shuffled[events[shuffled].argsort(kind="stable")]) % n_folds


def predict_held_out(procedure: Procedure, held_out: Ints) -> dict[str, Floats | str]:
    """Each model's risks for these rows, from the other rows alone, or the reason why it has none."""
    table, preparation = procedure.table, procedure.preparation
    outcome, rows = table.column(preparation.outcome or ""), np.delete(np.arange(table.n_rows), held_out)
    cohort = Cohort([column for column in table.columns if column is not outcome], outcome)
    risks: dict[str, Floats | str] = {}
    if procedure.regression:
        model = fit_risk_model(cohort.take(rows), preparation, procedure.knowledge, procedure.fit.seed, drawn=False)
        values, horizon = model.values_of(cohort.take(held_out).predictors, len(held_out)), _horizon(outcome)
        risks[REGRESSION_NETWORK] = model.by_level(model.predict_each(values, horizon), horizon)[:, procedure.event]
        names = [column.name for column in model.cohort.predictors]
    if procedure.methods:
        training = prepare_table(table.take(rows), preparation)
        risks |= _table_risks(procedure, training, held_out)
        names = names if procedure.regression else sorted(set(training.variables) - {outcome.name})
    rows = rows[complete_rows(table.take(rows)) if preparation.missing == "complete" else ~outcome.missing[rows]]
    design = design_matrix([*map(table.column, names)], table.n_rows, rows, preparation.missing == "level")
    baseline = _baseline_risks(outcome.take(rows), procedure.event, design[rows], design[held_out])
    return risks | {SURVIVAL_BASELINE if outcome.follow_up else BASELINE: baseline}


def _horizon(outcome: Column) -> float | None:
    return outcome.follow_up.endpoint.horizon if outcome.follow_up else None


def _table_risks(procedure: Procedure, training: Dataset, held_out: Ints) -> dict[str, Floats | str]:
    table = procedure.table
    outcome = outcome_of(training)
    place, cases = training.position(outcome.name), training.encode(table.take(held_out)).T.copy()
    cases[:, place] = GAP  # Other missing values stay unknown too: the network sums over them.
    risks: dict[str, Floats | str] = {}
    for method in procedure.methods:
        try:
            fitted = learn_and_fit(training, method, procedure.fit, procedure.knowledge)
            answers = infer(fitted.tables, cases, np.array([place]))[:, : len(outcome.levels) - outcome.missing_level]
        except InputError as error:
            risks[method.label] = str(error)
            continue
        with np.errstate(invalid="ignore"):
            risks[method.label] = answers[:, procedure.event] / answers.sum(axis=1)
    return risks


def _baseline_risks(outcome: Column, event: int, training: Floats, held_out: Floats) -> Floats:
    if (horizon := _horizon(outcome)) is None:
        if not (events := outcome.cells == event).any() or events.all():
            return np.full(len(held_out), events.mean())
        coefficients = fit_model(MULTINOMIAL, events, training.T, tolerance=_TOLERANCE).coefficients
        return logistic(coefficients[0] + held_out @ coefficients[1:])
    response = response_of(outcome)
    fits = [fit_model(response.kind, it, training.T, response.time, _TOLERANCE) for it in response.targets]
    slopes, times = np.column_stack([fit.coefficients for fit in fits])[None], response.event_times(horizon)
    hazards = response.hazard_steps(training, slopes, times).cumsum(axis=1)[:, times <= horizon]
    return incidence(hazards[:, -1:] if len(fits) == 1 else hazards, held_out @ slopes)[0, :, -1]


def _gather(by_fold: Sequence[Mapping[str, Floats | str]], folds: Ints) -> tuple[dict[str, Floats], dict[str, str]]:
    """The risks in the patients' order, and the models that failed in some fold."""
    failures = {model: part for parts in by_fold for model, part in parts.items() if isinstance(part, str)}
    places, models = folds.argsort(kind="stable").argsort(), [model for model in by_fold[0] if model not in failures]
    joined = {model: np.concatenate([parts[model] for parts in by_fold]) for model in models}
    return {model: risks[places].round(_DECIMALS) for model, risks in joined.items()}, failures


def _answer_for_the_impossible(risks: Mapping[str, Floats], observed: Observed, folds: Ints) -> list[str]:
    """Give the other folds' rate to each patient whom a network rates impossible, and say so."""
    rates = np.array([observed.take(folds != fold).risk for fold in range(folds.max() + 1)])
    impossible = {model: int(np.isnan(each).sum()) for model, each in risks.items() if np.isnan(each).any()}
    for model in impossible:
        np.copyto(risks[model], rates[folds], where=np.isnan(risks[model]))
    counts = listed((f"{count:,} under {model}" for model, count in impossible.items()), most=3)
    return [f"Patients whose findings a network rated impossible got the overall rate: {counts}."] * bool(impossible)


def design_matrix(columns: Sequence[Column], n_rows: int, training: Ints, mark_missing: bool) -> Floats:
    """[row, term]: each measurement unbinned and standardised, and an indicator for each level but the first.

    Only the `training` rows set means and scales. A missing value gets the mean.
    """
    terms = [np.empty((n_rows, 0))]
    for column in columns:
        known = training[~column.missing[training]]
        if len(known):
            measured = column.levels is None
            values = column.cells[:, None] if measured else column.cells[:, None] == np.unique(column.cells[known])[1:]
            scale = (values[known].std() or np.inf) if measured else 1.0
            terms.append(np.where(column.missing[:, None], 0.0, (values - values[known].mean(axis=0)) / scale))
        if mark_missing:
            terms.append(column.missing[:, None].astype(float))
    return np.hstack(terms)
