"""The outcome's regression on the other variables, which is all of the regression network that a prediction needs.

Missing values are imputed several times, and the fits are pooled. A patient's unknown findings are averaged over: they
take the values of the patients whose known findings predict the most similar outcome, moved by linear regression for
the differences that remain. That is predictive mean matching, with local residual draws.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.tasks import report
from bnexplore.data.column import Column, spread_rows
from bnexplore.data.settings import DataSettings
from bnexplore.data.table import Table
from bnexplore.data.values import COX
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.models.averaging import SCALES, Averaged, Prior, average_structures
from bnexplore.models.cohort import Cohort
from bnexplore.models.outcome import Response, incidence, response_of
from bnexplore.models.terms import LINK, Terms, screen, terms_of, varies
from bnexplore.preparation.imputation.donors import RegressionDonors
from bnexplore.preparation.missing import complete_rows, impute_typical

REGRESSION_NETWORK = "Regression network"
_IMPUTATIONS, _DRAWS = 5, 400
_MOST_PATIENTS = 5000  # to look for similar ones among
_SIMILAR_SHARE, _FEWEST_SIMILAR, _MOST_AVERAGED = 0.2, 50, 200
_FEWEST_SAME = 15  # patients with just the known findings, who then stand alone
_LINK_RIDGE, _OTHER_RIDGE = 1, 200  # in patients, when unknown findings are regressed on known ones
_CURVE_POINTS = 40
_BLOCK = 5000  # rows at a time


class ModelDraws(NamedTuple):
    """Draw 0 is the estimate, and the others are from its posterior."""

    slopes: Floats  # [draw, column, equation]
    baseline: Floats  # [draw, intercept], or cumulative hazards: [draw, time, cause]
    noise: Floats  # [draw, equation]: standard normal, for the error in averaging over unknown findings


@dataclass(frozen=True, eq=False, repr=False)
class RiskModel:
    cohort: Cohort  # the predictors in use and the patients whose outcome is known, as recorded
    imputed: Floats  # [imputation, predictor, row]
    terms: Terms
    response: Response
    times: Floats  # of the hazards
    draws: ModelDraws
    patients: Floats  # [row, column]: the design of all imputations, or of a fair sample
    screened_out: int

    def values_of(self, columns: Sequence[Column], n_rows: int) -> Floats:
        """[predictor, row], from columns that include this model's."""
        by_name = {column.name: column for column in columns}
        return _values([by_name[column.name] for column in self.cohort.predictors], n_rows)

    def predict(self, values: Floats, horizon: float | None = None, drawn: bool = False) -> Floats:
        """[draw, level], or the risks at `curve_times`, of one patient. Unknown `values` are NaN."""
        etas, patients = self._etas(self.terms.design(values[:, None])[0], len(self.draws.slopes) if drawn else 1)
        # A Bayesian bootstrap of the similar patients, the same for every query.
        weights = np.random.default_rng(0).gamma(patients / etas.shape[1], size=etas.shape[:2])
        weights[0] = 1
        return np.einsum("dp,dpl->dl", weights / weights.sum(axis=1, keepdims=True), self._risks(etas, horizon))

    def predict_each(self, values: Floats, horizon: float | None = None) -> Floats:
        """`predict`'s estimate for many patients: from [predictor, row] to [row, level or time]."""
        parts = []
        for start in range(0, values.shape[1], _BLOCK):
            report(start, values.shape[1], "patients")
            design = self.terms.design(values[:, start : start + _BLOCK])
            parts.append(self._risks(np.nan_to_num(design) @ self.draws.slopes[:1], horizon)[0])
            for row in np.flatnonzero(np.isnan(design).any(axis=1)):
                parts[-1][row] = self._risks(self._etas(design[row], 1)[0], horizon)[0].mean(axis=0)
        return np.concatenate(parts)

    def by_level(self, predicted: Floats, horizon: float | None) -> Floats:
        """Predictions as [draw or row, level of the outcome]. A time to event has two levels, at the horizon."""
        if horizon is None:
            return predicted
        risks = predicted[:, self.curve_times(horizon).searchsorted(horizon)]
        return np.column_stack([1 - risks, risks])

    def curve_times(self, horizon: float) -> Floats:
        return np.union1d(self.times[::-1][spread_rows(len(self.times), _CURVE_POINTS)], horizon)

    @cached_property
    def influence(self) -> Floats:
        """For each predictor, the standard deviation of what its terms add to the linear predictor."""
        own = (self.terms.columns_of(place) for place in range(len(self.cohort.predictors)))
        return np.array([(self.patients[:, it] @ self.draws.slopes[0, it]).std(axis=0).max() for it in own])

    @cached_property
    def _measured(self) -> Bools:
        """Whether each column involves a measurement."""
        measured = np.array([column.levels is None for column in self.cohort.predictors])
        return np.array([measured[list(term.predictors)].any() for term in self.terms.terms], np.bool_)[
            self.terms.owner
        ]

    @cached_property
    def _moments(self) -> tuple[Floats, Floats, Floats]:
        """The patients' centred design, its covariance, and the ridge penalty of each column."""
        centred = self.patients - self.patients.mean(axis=0)
        ridge = np.where(self.terms.kinds[self.terms.owner] == LINK, _LINK_RIDGE, _OTHER_RIDGE)
        return centred, centred.T @ centred / len(centred), ridge / len(self.cohort.outcome.cells)

    def _etas(self, design: Floats, n_draws: int) -> tuple[Floats, float]:
        """[draw, similar patient, equation], and how many different patients those stand for."""
        known, slopes = ~np.isnan(design), self.draws.slopes[:n_draws]
        if known.all():
            return design[None] @ slopes, 1
        centred, covariance, ridge = self._moments
        own = np.where(known, design - (self.patients[0] - centred[0]), 0)
        inverse = np.linalg.inv(covariance[np.ix_(known, known)] + np.diag(ridge[known]))
        # What each known column does to η: by itself, and through the unknown ones that go with it.
        total = np.zeros_like(slopes)
        total[:, known] = slopes[:, known] + inverse @ covariance[np.ix_(known, ~known)] @ slopes[:, ~known]
        shifts = own @ total[0] - centred @ total[0]
        distance, n_rows = (shifts**2).sum(axis=1).round(12), len(self.cohort.outcome.cells)
        patients = min(n_rows, len(distance))  # Each may be here once for each imputation.
        similar = np.flatnonzero(distance == 0)
        # Patients who share a rounded measurement would put a kink in the risk at that value.
        if self._measured[known].any() or len(similar) * patients < _FEWEST_SAME * len(distance):
            nearest = int(len(distance) * min(max(_SIMILAR_SHARE, _FEWEST_SIMILAR / patients), 1)) - 1
            similar = np.flatnonzero(distance <= np.partition(distance, nearest)[nearest])
        etas = (self.patients @ slopes[0] + shifts)[similar]
        chosen = similar[_evenly(etas[:, 0], _MOST_AVERAGED)]
        error = etas.std(axis=0) * np.sqrt(own[known] @ inverse @ own[known] / patients)
        moved = (own - centred[chosen]) @ total + self.draws.noise[:n_draws, None] * error
        return self.patients[chosen] @ slopes + moved, patients * len(similar) / len(distance)

    def _risks(self, etas: Floats, horizon: float | None) -> Floats:
        baseline = self.draws.baseline[: len(etas)]
        if horizon is None:
            return self.response.probabilities(baseline, etas)
        places = self.times.searchsorted(self.curve_times(horizon), "right")
        return incidence(np.where(places[:, None] > 0, baseline[:, places - 1], 0), etas)


def fit_risk_model(
    cohort: Cohort, preparation: DataSettings, knowledge: Knowledge, seed: int, drawn: bool = True
) -> RiskModel:
    """Without `drawn` it gives estimates only."""
    rows = np.flatnonzero(~cohort.outcome.missing)
    if preparation.missing == "complete":
        rows = complete_rows(Table((*cohort.predictors, cohort.outcome), (), rows))
    cohort = cohort.take(rows)
    outcome, response = cohort.outcome, response_of(cohort.outcome)
    linked = [name for arc in knowledge.required if outcome.name in arc for name in arc]
    used = Cohort(screen(cohort.predictors, outcome, response.equations, linked), outcome)
    terms, imputed = terms_of(used.predictors, response.equations), _impute(used, preparation)
    screened_out = sum(map(varies, cohort.predictors)) - len(used.predictors)
    prior = Prior(terms.owner, terms.kinds, _possible_scales(terms, used, knowledge, linked), screened_out)
    times = response.event_times(outcome.follow_up.endpoint.horizon) if outcome.follow_up else np.empty(0)
    rng, each, patients = np.random.default_rng(seed), [], []
    for done, values in enumerate(imputed):
        report(done, len(imputed), "fillings")
        design = terms.design(values)
        fits = [average_structures(response.kind, it, design.T, response.time, prior) for it in response.targets]
        each.append(_draw(fits, response, design, times, _DRAWS // len(imputed) * drawn, rng))
        patients.append(design[_evenly(design @ each[-1].slopes[0, :, 0], _MOST_PATIENTS // len(imputed))])
    pooled = ModelDraws(*(_pool(parts) for parts in zip(*each, strict=True)))
    return RiskModel(used, imputed, terms, response, times, pooled, np.concatenate(patients), screened_out)


def _values(columns: Sequence[Column], n_rows: int) -> Floats:
    return np.reshape([column.values for column in columns], (len(columns), n_rows))


def _impute(cohort: Cohort, preparation: DataSettings) -> Floats:
    """[imputation, predictor, row]"""
    predictors, n_rows = cohort.predictors, len(cohort.outcome.cells)
    if preparation.missing == "median" or not any(column.missing.any() for column in predictors):
        return _values([impute_typical(column) for column in predictors], n_rows)[None]
    outcome = cohort.outcome
    if outcome.follow_up:  # Its cells depend on the horizon, which should change no imputation.
        outcome = replace(outcome, cells=outcome.follow_up.status)
    donors = RegressionDonors((*predictors, outcome), preparation.fill_seed)
    imputed = np.tile(_values(predictors, n_rows), (_IMPUTATIONS, 1, 1))
    for number, values in enumerate(imputed, 1):
        for column, own in zip(predictors, values, strict=True):
            if (rows := donors.rows(column.name, number)) is not None:
                own[:] = own[rows]
    return imputed


def _possible_scales(terms: Terms, cohort: Cohort, knowledge: Knowledge, linked: Sequence[str]) -> Bools:
    """A required link is never absent. One that is ruled out is, unless the two may have a child in common."""
    names = [column.name for column in cohort.predictors]
    allowed = knowledge.constraints([*names, cohort.outcome.name], len(names)).allowed
    children = allowed[-1] & (cohort.outcome.follow_up is None)
    in_blanket = allowed[:, -1] | children | allowed[:, children].any(axis=1)
    possible = np.ones((len(terms.terms), len(SCALES)), np.bool_)
    for row, term in zip(possible, terms.terms, strict=True):
        row[0] = not (term.kind == LINK and names[term.predictors[0]] in linked)
        row[1:] = in_blanket[list(term.predictors)].all() or not row[0]
    return possible


def _draw(
    fits: Sequence[Averaged], response: Response, design: Floats, times: Floats, n_draws: int, rng: np.random.Generator
) -> ModelDraws:
    def normal(size: int) -> Floats:
        half = rng.standard_normal((n_draws // 2, size))
        return np.concatenate([np.zeros((1, size)), half, -half])

    drawn = [it.coefficients + normal(len(it.coefficients)) @ np.linalg.cholesky(it.covariance).T for it in fits]
    if response.kind != COX:
        first = len(response.levels) - 1
        slopes = drawn[0][:, first:].reshape(n_draws + 1, design.shape[1], response.equations)
        return ModelDraws(slopes, drawn[0][:, :first], normal(response.equations))
    slopes = np.stack(drawn, axis=2)
    steps = response.hazard_steps(design, slopes, times)
    # Given the slopes, a step that holds d events is known to within a factor of Gamma(d) / d.
    events = np.maximum(response.event_counts(times), 1)
    steps[1:] *= rng.gamma(events, size=steps[1:].shape) / events
    return ModelDraws(slopes, steps.cumsum(axis=1), normal(len(fits)))


def _pool(parts: Sequence[Floats]) -> Floats:
    """The mean of the imputations' estimates, and then all their draws."""
    return np.concatenate([np.mean([part[:1] for part in parts], axis=0), *(part[1:] for part in parts)])


def _evenly(values: Floats, most: int) -> Ints:
    """The places of at most so many values, which have the same distribution as all of them."""
    size = min(most, len(values))
    return values.argsort(kind="stable")[(2 * np.arange(size) + 1) * len(values) // (2 * size)]
