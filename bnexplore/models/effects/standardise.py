"""Risks and means if every patient had one level of the exposure, and if every patient had another.

Each is the fitted model's prediction averaged over the patients (regression standardisation). Its variance is by the
delta method, plus that of averaging over a sample. A time to event gives the risk by a horizon, from a baseline hazard
of each level's own, so that the exposure's hazards needn't be proportional. Competing events have their own model.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bnexplore.analysis.bootstrap import wilson_interval
from bnexplore.analysis.sizes.regression import Imputed, Regression, pooled
from bnexplore.core.arrays import Floats
from bnexplore.data.column import COMPETING, spread_rows
from bnexplore.data.values import COX, LINEAR, MULTINOMIAL, ORDINAL
from bnexplore.models.accuracy import logistic
from bnexplore.models.outcome import Response, incidence
from bnexplore.scores.regression.fitter import fit_model

_MOST_AVERAGED = 5000
_INTERVALS = 20
_STEP = 1e-5


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


class Standardised(NamedTuple):
    """Risks, or the means of a measurement, which have no `ratio`."""

    exposed: Interval
    unexposed: Interval
    difference: Interval
    ratio: Interval | None


def standardise(regression: Regression, value: float, base: float, horizon: float | None) -> Standardised | None:
    """None if a group isn't followed as far as the horizon. An ordered outcome's risk is of its highest level."""
    if regression.target.kind == ORDINAL:
        regression = _of_highest_level(regression)
    values, kind = np.array([value, base]), regression.target.kind
    if not regression.fits:
        return None
    if regression.separated and not regression.covariates and kind == MULTINOMIAL:
        return _from_counts(regression, values)
    if kind == COX:
        each = [_by_horizon(regression, it, values, horizon or 0) for it in regression.fits]
    else:
        each = [_from_coefficients(regression, it, values) for it in regression.fits]
    means, covariances = map(np.array, zip(*each, strict=True))
    if np.isnan(means).any():
        return None
    points = means.mean(axis=0)

    def interval(
        point: float, transformed: Floats, gradients: Floats, back: Callable[[Floats], Floats] = np.asarray
    ) -> Interval:
        variances = np.einsum("ij,ijk,ik->i", gradients, covariances, gradients).clip(0)
        found = pooled(transformed[:, None], variances[:, None], regression.residual_freedom)
        low, high = (float(back(found.values + side * found.reach)[0]) for side in (-1, 1))
        return Interval(float(point), min(low, float(point)), max(high, float(point)))

    signs = np.ones_like(means) * [1, -1]
    difference = interval(points[0] - points[1], means @ [1, -1], signs)
    if kind == LINEAR:
        exposed, unexposed = (interval(points[i], means[:, i], np.abs(signs) * np.eye(2)[i]) for i in (0, 1))
        return Standardised(exposed, unexposed, difference, None)
    with np.errstate(all="ignore"):  # A risk of 0 has no ratio, nor an interval.
        odds, slopes = np.log(means / (1 - means)), 1 / (means * (1 - means))
        exposed, unexposed = (
            interval(points[i], odds[:, i], np.where(np.arange(2) == i, slopes, 0), logistic) for i in (0, 1)
        )
        ratio = interval(points[0] / points[1], np.log(means) @ [1, -1], signs / means, np.exp)
    return Standardised(exposed, unexposed, Interval(*np.clip(difference, -1, 1).tolist()), ratio)


def _of_highest_level(regression: Regression) -> Regression:
    """Proportional odds would give that level a risk that the others decide, even of the wrong sign."""
    it, values = regression, regression.target.values
    target = it.target._replace(kind=MULTINOMIAL, values=(values == np.nanmax(values)) + 0 * values, event="")
    return Regression(it.patients, target, it.predictor, it.covariates, widening=it.widening)


def _from_counts(regression: Regression, values: Floats) -> Standardised:
    """Wilson's intervals, and Newcombe's (1998) for their difference, which hold with no event or only events."""
    groups = [regression.response[regression.predictor.recorded[regression.rows] == it] for it in values]
    one, other = (Interval(float(it.mean()), *map(float, wilson_interval(it.mean(), len(it)))) for it in groups)
    below = math.hypot(one.estimate - one.low, other.high - other.estimate)
    above = math.hypot(one.high - one.estimate, other.estimate - other.low)
    difference, ratio = one.estimate - other.estimate, one.estimate / other.estimate if other.estimate else math.inf
    ends = difference - below, difference + above
    return Standardised(one, other, Interval(difference, *ends), Interval(ratio, math.nan, math.nan))


def _designs(regression: Regression, design: Floats, values: Floats) -> Floats:
    """[value, row, column]: a fair sample of the patients, with the exposure set."""
    designs = design.T[spread_rows(design.shape[1], _MOST_AVERAGED)][None].repeat(len(values), axis=0)
    designs[..., -regression.predictor.width :] = regression.predictor.at(values).T[:, None]
    return designs


def _from_coefficients(regression: Regression, imputed: Imputed, values: Floats) -> tuple[Floats, Floats]:
    designs, coefficients = _designs(regression, imputed.design, values), imputed.fit.coefficients
    width = designs.shape[2]
    used, designs = np.array([0, *range(-width, 0)]), np.insert(designs, 0, 1, axis=2)
    predicted = designs @ coefficients[used]
    slopes = np.ones_like(predicted)
    if regression.target.kind != LINEAR:
        predicted = logistic(predicted)
        slopes = predicted * (1 - predicted)
    gradients = np.einsum("vr,vrc->vc", slopes, designs) / designs.shape[1]
    covariance = np.nan_to_num(imputed.covariance[np.ix_(used, used)])
    return predicted.mean(axis=1), gradients @ covariance @ gradients.T + _of_averaging(predicted)


def _by_horizon(regression: Regression, imputed: Imputed, values: Floats, horizon: float) -> tuple[Floats, Floats]:
    follow_up, rows, design = regression.patients.data.follow_up, regression.rows, imputed.design
    assert follow_up is not None
    time, width = follow_up.time[rows], len(design)
    causes, slopes = [regression.response > 0], [imputed.fit.coefficients[-width:]]
    covariances = [imputed.covariance[-width:, -width:]]
    if (competing := follow_up.status[rows] == COMPETING).any():
        fit = fit_model(COX, competing, design, time, 1e-9)
        causes, slopes, covariances = [*causes, competing], [*slopes, fit.coefficients], [*covariances, fit.covariance]
    early = np.append(time[np.any(causes, axis=0) & (time <= horizon)], horizon)
    times = np.append(np.unique(np.quantile(early, np.linspace(0, 1, _INTERVALS + 1)[1:])), np.inf)
    # Draw 0 is the fit. Each other moves one coefficient a little.
    moves = _STEP * np.eye(len(causes) * width).reshape(-1, len(causes), width).swapaxes(1, 2)
    moved = np.transpose(slopes) + np.concatenate([0 * moves[:1], moves])
    by_level, exposures = bool(regression.predictor.levels), regression.predictor.recorded[rows]
    predicted, by_slopes, by_baseline = [], [], []
    for value, patients in zip(values, _designs(regression, design, values), strict=True):
        own = exposures == value if by_level else np.ones(len(time), np.bool_)
        last = time[own] == time[own].max()
        if time[own].max() < horizon and not np.any(causes, axis=0)[own][last].all():
            return np.full(2, np.nan), np.zeros((2, 2))
        group = Response(COX, [it[own] for it in causes], time[own], np.arange(2), 2)
        steps, etas = group.hazard_steps(design.T[own], moved, times)[:, :-1], patients @ moved
        events = group.event_counts(times)[:-1]
        # Each step of the baseline hazard has a relative variance of 1 / its events.
        nudges = np.eye(events.size).reshape(-1, *events.shape) / np.sqrt(events.clip(1))
        hazards = np.concatenate([steps, steps[0] * (1 + _STEP * nudges)]).cumsum(axis=1)
        etas = [*etas, *[etas[0]] * len(nudges)]
        risks = [incidence(it[None], eta[None])[0, :, -1] for it, eta in zip(hazards, etas, strict=True)]
        changes = (np.mean(risks, axis=1)[1:] - risks[0].mean()) / _STEP
        predicted.append(risks[0])
        by_slopes.append(changes[: len(moves)].reshape(len(causes), width))
        by_baseline.append(changes[len(moves) :])
    gradients, shared = np.array(by_slopes), np.array(by_baseline) @ np.transpose(by_baseline)
    covariance = np.einsum("vki,kij,wkj->vw", gradients, np.nan_to_num(covariances), gradients)
    covariance += np.diag(shared.diagonal()) if by_level else shared
    return np.mean(predicted, axis=1), covariance + _of_averaging(np.array(predicted))


def _of_averaging(predicted: Floats) -> Floats:
    return np.cov(predicted, ddof=0) / predicted.shape[1]
