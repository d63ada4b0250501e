"""One predictor's regression with covariates, among the patients who have both it and the response recorded.

Missing covariates are imputed m times, and the fits pooled by Rubin's (1987) rules: with W the mean variance and B that
between the estimates, the total is T = W + (1 + 1/m) B, on (m − 1) (T / (T − W))² degrees of freedom.

A level in which every patient has the same result would get an infinite ratio. It and the reference then each get a
made-up patient with the event and one without, in a stratum of their own. That is a weak prior centred on a ratio of 1
(Greenland and Mansournia, 2015).
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bnexplore.analysis.sizes.terms import Patients, Regressor, Target
from bnexplore.core.arrays import Bools, Floats
from bnexplore.data.values import COX, LINEAR, MULTINOMIAL, N_IMPUTATIONS, ORDINAL
from bnexplore.scores.regression.fitter import Fit, fit_model

_TOLERANCE = 1e-11
_IMPUTATIONS_FOR_ALL_ROWS = 40  # in proportion to the share of rows with a missing covariate
_RUNAWAY = 400  # the variance of a log ratio, past which the covariates separate the results


class Estimates(NamedTuple):
    """On the scale on which they are close to normal. NaN if there is none."""

    values: Floats
    errors: Floats
    freedom: Floats

    @property
    def reach(self) -> Floats:
        """Half the width of the 95% interval."""
        from scipy.special import stdtrit  # Slow to import.

        return stdtrit(self.freedom, 0.975) * self.errors

    @property
    def p_values(self) -> Floats:
        from scipy.special import stdtr

        return 2 * stdtr(self.freedom, -np.abs(self.values) / np.maximum(self.errors, 1e-300))


def pooled(values: Floats, variances: Floats, residual_freedom: float = np.inf) -> Estimates:
    """From [imputation, estimate]."""
    m = len(values)
    between = (1 + 1 / m) * values.var(axis=0, ddof=1) if m > 1 else np.zeros(values.shape[1])
    total = variances.mean(axis=0) + between
    inverse_freedom = (between / np.maximum(total, 1e-300)) ** 2 / max(m - 1, 1) + 1 / residual_freedom
    return Estimates(values.mean(axis=0), np.sqrt(total), 1 / np.maximum(inverse_freedom, 1e-12))


class Imputed(NamedTuple):
    """The fit to one imputation."""

    design: Floats  # [column, row]: the covariates' columns, and last the predictor's
    fit: Fit
    covariance: Floats


class Regression:
    def __init__(
        self,
        patients: Patients,
        target: Target,
        predictor: Regressor,
        covariates: Sequence[Regressor] = (),
        quick: bool = False,
        widening: float = 1.0,
    ) -> None:
        """If `quick`, it takes one imputation, which will do for choosing among models. `widening` scales variances."""
        rows = ~np.isnan(target.values + predictor.recorded)
        incomplete = np.zeros(len(rows), np.bool_)
        for term in covariates:
            incomplete |= np.isnan(term.recorded)
        if not patients.data.unbinned.donors:
            rows &= ~incomplete
        self.patients, self.target, self.rows, self.widening = patients, target, rows, widening
        self.predictor, self.covariates = predictor.among(rows), tuple(covariates)
        wanted = math.ceil(_IMPUTATIONS_FOR_ALL_ROWS * incomplete[rows].sum() / max(rows.sum(), 1))
        self.n_imputations = min(max(wanted, 3), N_IMPUTATIONS) if wanted and not quick else 1

    @cached_property
    def response(self) -> Floats:
        values = self.target.values[self.rows]
        return np.unique(values, return_inverse=True)[1].astype(np.float64) if self.target.kind == ORDINAL else values

    @cached_property
    def separated(self) -> list[int]:
        """The predictor's levels whose patients all have the lowest result, or all the highest."""
        if self.target.kind == LINEAR or not self.rows.any():
            return []
        levels, top = self.predictor.recorded[self.rows], np.inf if self.target.kind == COX else self.response.max()
        results = {level: self.response[levels == level] for level in self.predictor.levels}
        return [level for level, own in results.items() if not own.any() or (own == top).all()]

    @cached_property
    def prior(self) -> list[float]:
        """The predictor's values at which there are made-up patients: none, unless it separates the results."""
        term = self.predictor
        if self.separated:
            reference, *others = term.levels
            return [reference, *(others if reference in self.separated else self.separated)]
        if term.levels or self.target.kind != MULTINOMIAL or not self.target.information(self.rows):
            return []
        without, with_ = (term.recorded[self.rows][self.response == result] for result in (0, 1))
        divides = without.max() <= with_.min() or with_.max() <= without.min()
        return [term.median, term.median + term.spread] if divides else []

    @cached_property
    def fits(self) -> list[Imputed]:
        """Empty if the patients are too few or too alike to fit it."""
        columns = 1 + self.predictor.width + sum(term.width for term in self.covariates)
        if not self.predictor.width or len(self.response) <= columns or not self.target.information(self.rows):
            return []
        return [self._fitted(self._design(number)) for number in range(1, self.n_imputations + 1)]

    @property
    def log_likelihood(self) -> float:
        return self.fits[0].fit.log_likelihood if self.fits else -np.inf

    def nearly_separates(self, deviance_a_coefficient: float) -> bool:
        """Whether so few patients' results are left in doubt that the coefficients rest on a handful of them."""
        columns = self.predictor.width + sum(term.width for term in self.covariates)
        return self.target.kind != LINEAR and -2 * self.log_likelihood < deviance_a_coefficient * columns

    @property
    def residual_freedom(self) -> float:
        linear = self.fits and self.target.kind == LINEAR
        return len(self.response) - int(self.fits[0].fit.estimable.sum()) if linear else np.inf

    def between(self, values: Floats, bases: Floats | float) -> Estimates:
        """The difference in the linear predictor between each of the predictor's `values` and its base."""
        width, term = self.predictor.width, self.predictor
        if not self.fits:
            return Estimates(*np.full((3, len(values)), np.nan))
        weights = (term.at(values) - term.at(np.broadcast_to(bases, values.shape))).T
        estimates = np.array([weights @ it.fit.coefficients[-width:] for it in self.fits])
        variances = np.array([_variances(weights, it.covariance[-width:, -width:]) for it in self.fits])
        if self.target.kind != LINEAR:
            variances[variances > _RUNAWAY * np.maximum((weights**2).sum(axis=1), 1)] = np.nan
        return pooled(np.where(np.isnan(variances), np.nan, estimates), variances, self.residual_freedom)

    def _design(self, imputation: int) -> Floats:
        def values(term: Regressor) -> Floats:
            complete = len(term.ascending) == len(term.recorded)
            return term.recorded if complete else self.patients.values(term.column, imputation)

        columns = [term.at(values(term)[self.rows]) for term in self.covariates]
        return np.vstack([*columns, self.predictor.at(self.predictor.recorded[self.rows])])

    def _fitted(self, design: Floats) -> Imputed:
        kind, response = self.target.kind, self.response
        time = None if self.target.time is None else self.target.time[self.rows]
        if self.prior:
            levels = np.repeat(self.prior, 2)
            made_up = np.zeros((len(design), len(levels)))
            made_up[-self.predictor.width :] = self.predictor.at(levels * 1.0)
            stratum = np.arange(len(response) + len(levels)) >= len(response)
            time = None if time is None else np.append(time, [np.median(time[response > 0])] * len(levels))
            response = np.append(response, np.tile([0, response.max()], len(levels) // 2))
            fit = fit_model(kind, response, np.vstack([stratum, np.hstack([design, made_up])]), time, _TOLERANCE)
        else:
            fit = fit_model(kind, response, design, time, _TOLERANCE)
        # The fitter's linear model has the maximum-likelihood variance, which is too small.
        scale = len(response) / (len(response) - fit.estimable.sum()) if kind == LINEAR else 1
        return Imputed(design, fit, fit.covariance * scale * self.widening)


def _variances(weights: Floats, covariance: Floats) -> Floats:
    """NaN for a contrast that involves a column which repeats the others."""
    aliased: Bools = np.isnan(covariance.diagonal())
    variances = ((weights @ np.nan_to_num(covariance)) * weights).sum(axis=1).clip(0)
    return np.where((weights[:, aliased] != 0).any(axis=1), np.nan, variances)


def curvature(straight: Regression, curved: Regression) -> float:
    """The p-value of the likelihood ratio of two nested regressions."""
    from scipy.special import chdtrc

    if not (straight.fits and curved.fits):
        return 1.0
    freedom = int(curved.fits[0].fit.estimable.sum() - straight.fits[0].fit.estimable.sum())
    return float(chdtrc(freedom, max(2 * (curved.log_likelihood - straight.log_likelihood), 0))) if freedom > 0 else 1.0
