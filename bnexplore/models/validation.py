"""Stratified k-fold cross-validation of the whole procedure, against logistic regression.

Each fold is imputed, binned, selected, learned and fitted afresh from the other folds' rows, so nothing about a
held-out patient informs their prediction. The baseline has the same predictors, unbinned, and minimises
−log likelihood + ½ Σ β² over all coefficients but the intercept. `accuracy` defines the measures.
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
from bnexplore.data.binning import encode
from bnexplore.data.cautions import check_one_row_a_patient, follow_up_times
from bnexplore.data.codes import GAP
from bnexplore.data.column import Column, Variable, named
from bnexplore.data.dataset import Dataset
from bnexplore.data.settings import DataSettings
from bnexplore.data.table import Table
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.models.accuracy import auc_interval, calibration_groups, difference_interval, logistic, placements
from bnexplore.models.answer import event_level, outcome_of
from bnexplore.models.fit import FitSettings
from bnexplore.models.inference import infer
from bnexplore.models.predictor import distinct_methods, learn_and_fit
from bnexplore.preparation.stages import prepare_table
from bnexplore.search.settings import SearchSettings

BASELINE = "Logistic regression"
FEWEST_EVENTS = 10
_DECIMALS = 12  # so that rounding errors don't rank patients whom a network can't tell apart
_MOST_STEPS = 100


class ValidationSettings(FitSettings, SearchSettings):
    folds: int = Field(
        10, ge=2, le=50, title="Folds", description="Each part of the patients is predicted from all the other parts."
    )


class Procedure(NamedTuple):
    """What is done to the training rows of a fold."""

    table: Table
    preparation: DataSettings
    methods: Sequence[SearchSettings]
    fit: FitSettings
    knowledge: Knowledge
    event: int


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """Arrays run over the patients whose outcome is known."""

    event_label: str
    events: Bools
    folds: Ints
    risks: Mapping[str, Floats]  # by model: the chosen method, the others, and last the baseline
    notes: tuple[str, ...]
    settings: ValidationSettings

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row a model: AUC, Brier score, and the AUC's `difference` from the baseline's, with 95% intervals."""
        shares = {model: placements(risks, self.events, self.folds) for model, risks in self.risks.items()}
        rows = [
            (
                model,
                *auc_interval(shares[model], self.events),
                np.mean((risks - self.events) ** 2),
                *difference_interval(shares[model], shares[BASELINE], self.events),
            )
            for model, risks in self.risks.items()
        ]
        columns = ["model", "auc", "low", "high", "brier", "difference", "difference_low", "difference_high"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def uninformed_brier(self) -> float:
        """The Brier score of giving every patient the overall rate."""
        return float(self.events.var())

    def calibration(self, model: str | None = None) -> pd.DataFrame:
        """Predicted against observed risk in up to ten groups, by default for the chosen method."""
        if model is not None and model not in self.risks:
            raise unknown_name("model", model, self.risks)
        return calibration_groups(self.risks[model or self.settings.label], self.events)

    @property
    def summary(self) -> str:
        chosen, baseline = self.scores.iloc[0], self.scores.iloc[-1]
        if chosen["low"] <= 0.5 + 1e-9:
            verdict = "not clearly better than chance; logistic regression has"
        elif chosen["difference_low"] <= 0 <= chosen["difference_high"]:
            verdict = "not clearly different from logistic regression's"
        else:
            verdict = f"{'better' if chosen['difference'] > 0 else 'worse'} than logistic regression's"
        return (
            f"On held-out patients the network predicts “{self.event_label}” with an AUC of {chosen['auc']:.3f} "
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
    event: Any = None,
) -> Validation:
    """Predicts one level of the outcome against the rest. `data` gives only its table, settings and outcome levels."""
    outcome, level, methods = outcome_of(data), event_level(data, event), distinct_methods([settings, *others])
    table, preparation = data.origin("Cross-validation")
    check_one_row_a_patient(data.source)
    hindsight = follow_up_times(data.source, data.outcome)
    table = _with_fixed_outcome(table, outcome)
    table = replace(table, columns=tuple(column for column in table.columns if column not in hindsight))
    codes, label = table.column(outcome.name).cells, f"{outcome.label}: {outcome.levels[level]}"
    scored = np.flatnonzero(codes != GAP)
    events = codes[scored] == level
    fewest = int(min(events.sum(), (~events).sum()))
    if fewest < FEWEST_EVENTS:
        raise InputError(
            f"Cross-validation needs at least {FEWEST_EVENTS} patients with “{label}” and as many without, and there "
            f"are {events.sum():,} and {(~events).sum():,}. Choose another level or outcome, or merge levels."
        )
    settings = settings.replace(folds=min(settings.folds, fewest))
    folds = stratified_folds(events, settings.folds, settings.seed)
    procedure = Procedure(table, preparation, methods, settings, knowledge, level)
    held_out = [scored[folds == fold] for fold in range(settings.folds)]
    with threadpool_limits(1, "blas"):  # The folds already fill the cores, and BLAS's threads would spin waiting.
        by_fold = distribute(predict_held_out, procedure, held_out, "folds")
    risks, failures = _gather(by_fold, folds)
    if methods[0].label in failures:
        raise InputError(failures[methods[0].label])
    notes = [f"{model} is left out. {reason}" for model, reason in failures.items()]
    notes += _answer_for_the_impossible(risks, events, folds)
    if hindsight:
        notes.append(
            f"Not used to predict: {named(hindsight)}. A follow-up time is known only afterwards, and gives the "
            "outcome away. If it was known at the start, tick “Always keep” on the variable sheet."
        )
    if unscored := table.n_rows - len(scored):
        notes.append(f"Not scored, for want of an outcome: {counted(unscored, 'patient')}.")
    if len(outcome.levels) - outcome.missing_level > 2:
        notes.append(f"“{outcome.levels[level]}” is set against all the outcome's other levels together.")
    if knowledge:
        notes.append("Your knowledge is used in every fold. If it came from these patients, the results are too good.")
    return Validation(label, events, folds, risks, tuple(notes), settings)


def stratified_folds(events: Bools, n_folds: int, seed: int) -> Ints:
    """Patients are dealt out in turn, first those without the event and then those with it."""
    shuffled = np.random.default_rng(seed).permutation(len(events))
    return np.argsort(shuffled[events[shuffled].argsort(kind="stable")]) % n_folds


def predict_held_out(procedure: Procedure, held_out: Ints) -> dict[str, Floats | str]:
    """Each model's risks for these rows, from the other rows alone, or the reason why it has none."""
    table = procedure.table
    rows = np.delete(np.arange(table.n_rows), held_out)
    training = prepare_table(table.take(rows), procedure.preparation)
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
    used = rows if training.taken is None else rows[training.taken]
    return risks | {BASELINE: _baseline_risks(procedure, training, used, held_out)}


def _baseline_risks(procedure: Procedure, training: Dataset, rows: Ints, held_out: Ints) -> Floats:
    table, outcome = procedure.table, outcome_of(training).name
    codes = table.column(outcome).cells
    rows = rows[codes[rows] != GAP]
    columns = [table.column(name) for name in sorted(training.variables) if name != outcome]
    design = design_matrix(columns, table.n_rows, rows, mark_missing=procedure.preparation.missing == "level")
    return logistic(design[held_out] @ fit_logistic(design[rows], codes[rows] == procedure.event))


def _with_fixed_outcome(table: Table, outcome: Variable) -> Table:
    """A measured outcome keeps the whole table's cut points, so that every fold predicts the same event."""
    outcome = replace(
        outcome, levels=outcome.levels[: len(outcome.levels) - outcome.missing_level], missing_level=False
    )
    column = table.column(outcome.name)
    fixed = replace(column, cells=encode(column, outcome), levels=outcome.levels, cuts=())
    columns = tuple(fixed if each is column else each for each in table.columns)
    return replace(table, columns=columns, whole=table.whole or table)


def _gather(by_fold: Sequence[Mapping[str, Floats | str]], folds: Ints) -> tuple[dict[str, Floats], dict[str, str]]:
    """The risks in the patients' order, and the models that failed in some fold."""
    failures = {model: part for parts in by_fold for model, part in parts.items() if isinstance(part, str)}
    places, models = folds.argsort(kind="stable").argsort(), [model for model in by_fold[0] if model not in failures]
    joined = {model: np.concatenate([parts[model] for parts in by_fold]) for model in models}
    return {model: risks[places].round(_DECIMALS) for model, risks in joined.items()}, failures


def _answer_for_the_impossible(risks: Mapping[str, Floats], events: Bools, folds: Ints) -> list[str]:
    """Give the other folds' rate to each patient whom a network rates impossible, and say so."""
    rates = (events.sum() - np.bincount(folds, events)) / (len(events) - np.bincount(folds))
    impossible = {model: int(np.isnan(each).sum()) for model, each in risks.items() if np.isnan(each).any()}
    for model in impossible:
        np.copyto(risks[model], rates[folds], where=np.isnan(risks[model]))
    counts = listed((f"{count:,} under {model}" for model, count in impossible.items()), most=3)
    return [f"Patients whose findings a network rated impossible got the overall rate: {counts}."] * bool(impossible)


def design_matrix(columns: Sequence[Column], n_rows: int, training: Ints, mark_missing: bool) -> Floats:
    """[row, term]: the intercept, each measurement unbinned and standardised, and an indicator for each level.

    Only the `training` rows set means and scales. A missing value gets the mean.
    """
    terms = [np.ones((n_rows, 1))]
    for column in columns:
        known = training[~column.missing[training]]
        if len(known):
            measured = column.levels is None
            values = column.cells[:, None] if measured else column.cells[:, None] == np.unique(column.cells[known])
            scale = (values[known].std() or np.inf) if measured else 1.0
            terms.append(np.where(column.missing[:, None], 0.0, (values - values[known].mean(axis=0)) / scale))
        if mark_missing:
            terms.append(column.missing[:, None].astype(float))
    return np.hstack(terms)


def fit_logistic(design: Floats, events: Bools) -> Floats:
    """scikit-learn's default model, by Newton's method with step halving: importing that library takes too long."""
    ridge = np.r_[1e-9, np.ones(design.shape[1] - 1)]

    def loss(weights: Floats) -> float:
        logits = design @ weights
        return np.logaddexp(0, np.where(events, -logits, logits)).sum() + ridge @ weights**2 / 2

    weights = np.zeros(len(ridge))
    for _ in range(_MOST_STEPS):
        risks, current = logistic(design @ weights), loss(weights)
        gradient = design.T @ (risks - events) + ridge * weights
        step = np.linalg.solve((design.T * (risks * (1 - risks))) @ design + np.diag(ridge), gradient)
        if gradient @ step < 1e-10 * (1 + current):
            return weights - step
        while loss(weights - step) > current:
            step /= 2
        weights = weights - step
    return weights
