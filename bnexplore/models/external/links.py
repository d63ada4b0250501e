"""Whether each robust link replicates: the first table's regression, fitted again to the second.

A link *differs* if some contrast's two sizes differ by z = (b₂ − b₁) / √(s₁² + s₂²) (Altman and Bland, 2003), at a
false discovery rate of 5% over the links, or if its sign is reversed beyond chance. Otherwise it *replicates* if one
contrast has the same sign and p < 0.05: that with the highest |b₁| / √(s₁² + s₂²), so that b₂ has no say in the choice.
Otherwise the patients are too few.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bnexplore.analysis.sizes.regression import Estimates, Regression
from bnexplore.analysis.sizes.size import Size
from bnexplore.analysis.sizes.terms import Patients, Regressor, Target, round_amount
from bnexplore.core.arrays import Floats
from bnexplore.core.tasks import report
from bnexplore.core.wording import quoted
from bnexplore.data.column import EVENT, Column, Variable
from bnexplore.data.dataset import Dataset
from bnexplore.data.values import LINEAR, MULTINOMIAL, Values
from bnexplore.preparation.imputation.donors import RegressionDonors

RESULTS = REPLICATES, DIFFERS, TOO_FEW, NOT_CHECKED = "replicates", "differs", "too few patients", "not checked"
ALPHA = 0.05
_SHARED_RANGE = (0.1, 0.9)  # quantiles


class Retest(NamedTuple):
    """One link's sizes, for the same contrasts and covariates."""

    first: Size
    second: Size | None
    result: str
    reason: str = ""
    p_difference: float = np.nan  # corrected for its contrasts and for the other links
    shown: int = 0  # the contrast that decided
    dropped: tuple[str, ...] = ()  # labels of the covariates that the second table lacks


def retest_links(sizes: Sequence[Size], columns: Mapping[str, Column], seed: int) -> list[Retest]:
    patients, fitted = _patients(sizes, columns, seed), []
    for done, size in enumerate(sizes):
        report(done, len(sizes), "links")
        fitted.append(_refitted(size, patients))
    each = [_p_differences(it.first, it.second) if it.second else np.full(1, np.nan) for it in fitted]
    # Bonferroni's correction within a link.
    least = np.array([np.fmin.reduce(p_values) * np.isfinite(p_values).sum() for p_values in each]).clip(max=1)
    return [_judged(*three) for three in zip(fitted, each, _false_discovery_rates(least).tolist(), strict=True)]


def _patients(sizes: Sequence[Size], columns: Mapping[str, Column], seed: int) -> Patients:
    """Those with no follow-up are left out, as in the first table. Regressions read only values, so none is binned."""
    names = {name for it in sizes for name in (it.target.column.name, it.predictor.column.name, *it.adjusted_for)}
    used = [column for name, column in columns.items() if name in names and not column.missing.all()]
    for outcome in [it for it in used if it.follow_up]:
        used = [column.take(np.flatnonzero(~outcome.missing)) for column in used]
    used = [column for column in used if not column.missing.all()]
    donors = RegressionDonors(tuple(used), seed) if any(it.missing.any() for it in used) else None
    variables = tuple(Variable(it.name, it.label, ("all",)) for it in used)
    codes = np.zeros((len(used), len(used[0].cells) if used else 0), np.uint8)
    return Patients(Dataset(variables, codes, values=Values(tuple(used), donors)))


def _refitted(size: Size, patients: Patients) -> Retest:
    """Not yet judged. Both tables are held to the covariates, levels and range that they share."""
    have, ends = set(patients.data.variables), (size.predictor.column, size.target.column)
    if lacking := [it.label for it in ends if it.name not in have]:
        reason = f"{quoted(lacking)} {'is' if len(lacking) == 1 else 'are'} not compared"
        return Retest(size, None, NOT_CHECKED, reason, shown=_leading(size))
    covariates = [it for it in size.regression.covariates if it.column.name in have]
    dropped = tuple(it.column.label for it in size.regression.covariates if it.column.name not in have)
    target, term, pairs = _same_target(size.target, patients), size.predictor, size.pairs
    recorded = patients.term(term.column.name).recorded
    seen = recorded[rows := ~np.isnan(target.values + recorded)]
    fixed = len(np.unique(seen)) < 2 or (term.levels and np.isin(term.levels, seen).sum() < 2)
    if fixed or (target.kind == LINEAR and not np.ptp(target.values[rows])):
        reason = f"“{(term if fixed else target).column.label}” doesn't vary in the second table"
        return Retest(size, None, TOO_FEW, reason, shown=_leading(size))
    if term.levels:
        reference, *others = (float(level) for level in term.levels if level in seen)
        pairs = [(level, reference) for level in others]
    elif size.spline and not term.knots and (span := _shared_range(term, seen)):
        # A straight line through a curve depends on where the patients lie, so the curve itself is compared.
        term, pairs = size.spline.predictor, [span]
    ours = size.regression
    if dropped or term is not size.predictor:
        ours = Regression(ours.patients, size.target, term, covariates)
    theirs = Regression(patients, target, _same_term(term, patients), [_same_term(it, patients) for it in covariates])
    return Retest(Size(ours, pairs, size.sign), Size(theirs, pairs, size.sign), TOO_FEW, dropped=dropped)


def _shared_range(term: Regressor, seen: Floats) -> tuple[float, float] | None:
    low, high = np.quantile(seen, _SHARED_RANGE, method="nearest").tolist()
    low, high = max(low, term.quantile(_SHARED_RANGE[0])), min(high, term.quantile(_SHARED_RANGE[1]))
    digits = -math.floor(math.log10(round_amount(term.spread) / 2))
    low, high = round(low, digits), round(high, digits)
    return (high, low) if low < high else None


def _same_term(term: Regressor, patients: Patients) -> Regressor:
    own = patients.term(term.column.name)
    levels = sorted(own.levels, key=lambda level: term.levels.index(level) if level in term.levels else np.inf)
    return replace(own, levels=tuple(levels), knots=term.knots)


def _same_target(target: Target, patients: Patients) -> Target:
    term = patients.term(target.column.name)
    column, values = term.column, term.recorded
    if column.follow_up:
        return target._replace(
            column=column, values=(column.follow_up.status == EVENT) * 1.0, time=column.follow_up.time
        )
    if target.kind == MULTINOMIAL and column.levels and target.event:
        values = (values == (column.levels.index(target.event) if term.levels else float(target.event))) + 0 * values
    return target._replace(column=column, values=values)


def _leading(size: Size) -> int:
    return [it.text for it in size.contrasts].index(size.leading.text)


def _p_differences(first: Size, second: Size) -> Floats:
    """For each contrast, with Welch's degrees of freedom."""
    ours, theirs = _robust(first), _robust(second)
    variance = np.maximum(ours.errors**2 + theirs.errors**2, 1e-150)
    spread = sum((it.errors**2 / variance) ** 2 / it.freedom for it in (ours, theirs))
    return Estimates(theirs.values - ours.values, np.sqrt(variance), 1 / np.maximum(spread, 1e-12)).p_values


def _robust(size: Size) -> Estimates:
    """A skewed measurement's spread grows with its mean, so its errors are widened to the sandwich's (HC3)."""
    regression, estimates = size.regression, size.estimates
    if size.target.kind != LINEAR or not regression.fits:
        return estimates
    columns, fit, covariance = regression.fits[0]
    design, covariance = np.vstack([np.ones(columns.shape[1]), columns]), np.nan_to_num(covariance)
    residuals, term = regression.response - fit.coefficients @ design, regression.predictor
    variance = residuals @ residuals / regression.residual_freedom
    if variance < 1e-20 * regression.response.var():  # One variable is computed from the others.
        return estimates
    values, bases = np.array(size.pairs).T
    solved = covariance @ design / variance
    weights = (term.at(values) - term.at(bases)).T @ solved[-term.width :]  # [contrast, patient]
    left_out = residuals / np.maximum(1 - (solved * design).sum(axis=0), 0.01)
    widening = weights**2 @ left_out**2 / np.maximum(variance * (weights**2).sum(axis=1), 1e-300)
    return estimates._replace(errors=estimates.errors * np.sqrt(widening.clip(1)))


def _false_discovery_rates(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's (1995), among those that are not NaN."""
    order, rates = p_values.argsort()[: np.isfinite(p_values).sum()], p_values.copy()
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    rates[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return rates


def _judged(link: Retest, p_values: Floats, p_difference: float) -> Retest:
    if link.second is None:
        return link
    ours, theirs = link.first.estimates, link.second.estimates
    strengths = np.abs(ours.values) / np.maximum(np.hypot(ours.errors, theirs.errors), 1e-300)
    strengths = np.nan_to_num(strengths * np.where(ours.p_values < ALPHA, 1, 0), nan=-1)
    shown = int(np.nanargmin(p_values) if p_difference < ALPHA else strengths.round(6).argmax())
    link = link._replace(p_difference=p_difference, shown=shown)
    if np.isnan(ours.values).all():
        return link._replace(result=NOT_CHECKED, reason="the first table gives it no size")
    if np.isnan(p_difference):
        return link._replace(reason="the second table allows no estimate", shown=_leading(link.first))
    before, now = ours.values[shown], theirs.values[shown]
    was_clear, is_clear = (bool(it.p_values[shown] < ALPHA) for it in (ours, theirs))
    if was_clear and is_clear and before * now < 0:
        return link._replace(result=DIFFERS, reason="reversed")
    if p_difference < ALPHA:
        if was_clear and is_clear:
            return link._replace(
                result=DIFFERS, reason=f"same sign, but {'stronger' if now / before > 1 else 'weaker'}"
            )
        return link._replace(result=DIFFERS, reason="not seen in the second table" if was_clear else "another pattern")
    if not was_clear:
        return link._replace(result=NOT_CHECKED, reason="this size is within chance in the first table too")
    if is_clear:
        return link._replace(result=REPLICATES)
    return link._replace(reason="within chance both of no link and of the first size")
