"""The size of one variable's association with another, given some covariates, with its sign and any curve.

A curve is reported if the likelihood ratio of a spline against a straight line has p < 0.01 and the two differ by more
than a tenth of the curve's range. One number would hide a U, so its ends are each set against its turning point.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.analysis.sizes.regression import Estimates, Regression, curvature
from bnexplore.analysis.sizes.terms import MEAN_DIFFERENCE, Patients, Regressor, Target, round_amount
from bnexplore.core.arrays import Floats
from bnexplore.core.wording import listed
from bnexplore.data.values import LINEAR

RISES, FALLS, U_SHAPE, ARCH, MIXED = "+", "−", "U", "∩", "±"
_CURVED = 0.01
_LEAST_BEND, _LEAST_TURN = 0.1, 0.15  # of the range
_FEWEST_FOR_A_CURVE, _FEWEST_FOR_4_KNOTS = 25, 60  # events, or patients
_LANDMARKS = (0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95)  # quantiles
_CLEAR = 2.0  # standard errors
_CURVE_POINTS = 60


class Contrast(NamedTuple):
    """`value` against `base`. The numbers are NaN if the data allow no estimate."""

    text: str
    value: float
    base: float
    estimate: float
    low: float
    high: float
    p_value: float


class Curve(NamedTuple):
    values: Floats
    base: float
    estimates: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Size:
    regression: Regression  # that the contrasts come from
    pairs: Sequence[tuple[float, float]]  # each contrast's value and base
    sign: str  # "" if there is no estimate
    spline: Regression | None = None  # if it is curved

    @property
    def predictor(self) -> Regressor:
        return self.regression.predictor

    @property
    def target(self) -> Target:
        return self.regression.target

    @property
    def measure(self) -> str:
        return self.target.measure

    @property
    def none(self) -> float:
        """The size that means no association."""
        return 0.0 if self.measure == MEAN_DIFFERENCE else 1.0

    @property
    def adjusted_for(self) -> tuple[str, ...]:
        return tuple(term.column.name for term in self.regression.covariates)

    @property
    def n_patients(self) -> int:
        return int(self.regression.rows.sum())

    @property
    def n_events(self) -> int | None:
        return self.target.events(self.regression.rows)

    @cached_property
    def estimates(self) -> Estimates:
        return self.regression.between(*np.array(self.pairs).T)

    @cached_property
    def contrasts(self) -> list[Contrast]:
        values, reach = self.estimates.values, self.estimates.reach
        numbers = zip(*(self._scaled(values + side * reach).tolist() for side in (0, -1, 1)), strict=True)
        each = zip(self.pairs, numbers, self.estimates.p_values.tolist(), strict=True)
        return [Contrast._make((self._text(*pair), *pair, *three, p_value)) for pair, three, p_value in each]

    @property
    def leading(self) -> Contrast:
        return self.contrasts[self.leading_place]

    @property
    def is_clear(self) -> bool:
        """Whether an interval excludes no association."""
        return self.leading.p_value < 0.05

    @property
    def leading_place(self) -> int:
        """Of the contrast that stands furthest from chance."""
        strengths = np.abs(self.estimates.values) / np.maximum(self.estimates.errors, 1e-300)
        return int(np.nan_to_num(strengths, nan=-1).round(6).argmax())

    def given(self, covariates: Sequence[Regressor]) -> "Size":
        """The same contrasts under another adjustment."""
        regression = Regression(self.regression.patients, self.target, self.predictor, covariates)
        return Size(regression, self.pairs, self.sign)

    def along_curve(self) -> "Size":
        """Of a curve that doesn't turn, a contrast of its own in place of the straight line's.

        That is the user's amount, or else the quartiles or, if they miss its rise, the outer twentieths.
        """
        term, spline = self.predictor, self.spline
        if spline is None or term.knots:
            return self
        ends = np.array([[_rounded(term, term.quantile(it)) for it in pair] for pair in ((0.75, 0.25), (0.95, 0.05))])
        found = spline.between(*ends.T)
        (inner, outer), error = np.abs(found.values), found.errors[0]
        missed = inner < outer / 2 and inner <= 2 * _CLEAR * error
        high, low = self.pairs[0] if term.column.per else ends[int(missed)].tolist()
        return Size(spline, [(high, low)], self.sign, spline) if high > low else replace(self, spline=None)

    def widened(self, widening: float) -> "Size":
        it = self.regression
        return replace(
            self, regression=Regression(it.patients, it.target, it.predictor, it.covariates, False, widening)
        )

    @cached_property
    def crude(self) -> "Size":
        return self.given(()) if self.regression.covariates else self

    @cached_property
    def curve(self) -> Curve | None:
        """Over the middle 95% of the patients, against the median or the contrasts' base."""
        if self.spline is None:
            return None
        term = self.predictor
        base = self.pairs[0][1] if term.knots else _rounded(term, term.median)
        values = np.union1d(np.linspace(term.quantile(0.025), term.quantile(0.975), _CURVE_POINTS), base)
        found = self.spline.between(values, base)
        return Curve(values, base, *(self._scaled(found.values + side * found.reach) for side in (0, -1, 1)))

    @property
    def table(self) -> pd.DataFrame:
        """One row a contrast."""
        return pd.DataFrame(self.contrasts).drop(columns=["value", "base"]).rename(columns={"text": "contrast"})

    def with_interval(self, contrast: Contrast) -> str:
        """Such as "0.49 (0.30 to 0.81)"."""
        return interval_text(contrast.estimate, contrast.low, contrast.high, ratio=self.measure != MEAN_DIFFERENCE)

    @property
    def title(self) -> str:
        """Such as "odds ratio of Death “yes”"."""
        return f"{self.measure} {'in' if self.measure == MEAN_DIFFERENCE else 'of'} {self.target.text}"

    @property
    def in_brief(self) -> str:
        """The leading contrast. `of_what` says which that is."""
        return f"{self.measure.capitalize()} {self.with_interval(self.leading)}"

    @property
    def of_what(self) -> str:
        return f"{self.target.text}, for {self.predictor.column.label} {self.leading.text}"

    @property
    def summary(self) -> str:
        label, adjusted = (
            self.predictor.column.label,
            listed((it.column.label for it in self.regression.covariates), most=6),
        )
        if not self.sign:
            return f"These patients allow no estimate of the size of its link with {self.target.column.label}."
        shown = self.contrasts if len(self.contrasts) < 4 else [self.leading]
        unit = f" {self.target.column.unit}".rstrip() * (self.measure == MEAN_DIFFERENCE)
        sizes = "; ".join(f"{self.with_interval(it)}{unit} for {label} {it.text}" for it in shown)
        adjustment = f"adjusted for {adjusted}" if adjusted else "not adjusted"
        text = f"The {self.title} is {sizes}, {adjustment}."
        return " ".join([text, *self.caveats])

    @property
    def caveats(self) -> list[str]:
        found = []
        if self.spline and not self.predictor.knots:
            found.append("The link is curved, so that is an average over its range.")
        if self.regression.prior and self.sign:
            label, levels = (
                self.predictor.column.label,
                listed(map(self.predictor.text, self.regression.separated), "or"),
            )
            cause = f"Where {label} is {levels}, all patients have the same result" if levels else ""
            found.append(
                f"{cause or f'One cut in {label} divides the two results'}, so the data set no limit to the ratio. "
                "The one shown is pulled towards 1."
            )
        return found

    def _text(self, value: float, base: float) -> str:
        term = self.predictor
        if term.levels or term.knots:
            return f"{term.text(value)} against {term.text(base)}"
        return f"higher by {term.text(term.step)}"

    def _scaled(self, values: Floats) -> Floats:
        return values if self.measure == MEAN_DIFFERENCE else np.exp(values.clip(-700, 700))

    def __repr__(self) -> str:
        return self.summary


def size_of(
    patients: Patients, target: Target, predictor: Regressor, covariates: Sequence[Regressor] = (), curves: bool = True
) -> Size:
    regression = Regression(patients, target, predictor, covariates)
    term = regression.predictor
    if term.levels:
        pairs = [(float(level), float(term.levels[0])) for level in term.levels[1:] or term.levels]
        in_order = sorted(term.levels) if term.column.ordered else term.levels
        sign = _sign(regression, np.array(in_order, np.float64))
        return Size(regression, pairs, sign if term.column.ordered or len(pairs) < 2 or not sign else MIXED)
    landmarks = np.unique([term.quantile(share) for share in _LANDMARKS])
    if len(landmarks) < 4:  # Most patients share one value.
        landmarks = np.union1d(landmarks, term.of_distinct_values(_LANDMARKS[1:-1]))
    spline, sign = _spline(regression, landmarks) if curves else (None, "")
    if spline and sign in (U_SHAPE, ARCH):
        grid = np.linspace(landmarks[0], landmarks[-1], _CURVE_POINTS)
        heights = spline.between(grid, term.median).values
        turn = _rounded(term, grid[heights.argmin() if sign == U_SHAPE else heights.argmax()])
        return Size(spline, [(_rounded(term, end), turn) for end in landmarks[[0, -1]].tolist()], sign, spline)
    pair = _step_apart(term)
    line = Size(regression, [pair], _sign(regression, np.array(pair[::-1])), spline)
    misses_curve = spline and sign in (RISES, FALLS) and not (line.is_clear and line.sign == sign)
    return replace(line, sign=sign).along_curve() if misses_curve else line


def curve_for(target: Target, term: Regressor, rows: np.ndarray) -> Regressor | None:
    """The spline that so many events allow."""
    information = target.information(rows)
    return term.curved(3 + (information >= _FEWEST_FOR_4_KNOTS)) if information >= _FEWEST_FOR_A_CURVE else None


def _spline(straight: Regression, landmarks: Floats) -> tuple[Regression | None, str]:
    """The curved regression, if there is a curve, and its sign if that is clear."""
    patients, target, covariates = straight.patients, straight.target, straight.covariates
    if len(landmarks) < 3 or (term := curve_for(target, straight.predictor, straight.rows)) is None:
        return None, ""
    pairs = [(straight, tried := Regression(patients, target, term, covariates, quick=True))]
    if curvature(*pairs[0]) < _CURVED and target.kind == LINEAR:  # A few outliers can bend a mean, but not the ranks.
        ranks = target._replace(values=patients.normal_scores(target.column))
        line, curve = (Regression(patients, ranks, it, covariates, quick=True) for it in (straight.predictor, term))
        pairs.append((line, curve))
    if curvature(*pairs[-1]) >= _CURVED:
        return None, ""
    curved, plain = (it.between(landmarks, term.median).values for it in (tried, straight))
    if not np.ptp(curved - plain) > _LEAST_BEND * np.ptp(curved):
        return None, ""
    signs = {_sign(curve, landmarks) for _, curve in pairs}
    spline = tried if straight.n_imputations == 1 else Regression(patients, target, term, covariates)
    return spline, signs.pop() if len(signs) == 1 else ""


def _sign(regression: Regression, ascending: Floats) -> str:
    """A turn counts only if the rise and the fall are both beyond chance, and neither is slight."""
    earlier, later = np.triu_indices(len(ascending), 1)
    found = regression.between(ascending[later], ascending[earlier])
    if np.isnan(found.values).all():
        return ""
    z = np.zeros((len(ascending),) * 2)
    slight = _LEAST_TURN * np.nanmax(np.abs(found.values)) / _CLEAR  # A spline overshoots a plateau a little.
    z[earlier, later] = np.nan_to_num(found.values / np.maximum(found.errors, slight + 1e-150))
    rises, falls = (z > _CLEAR).any(), (z < -_CLEAR).any()
    if not (rises and falls):
        return RISES if rises or (not falls and z.sum() > 0) else FALLS
    dips, peaks = (((side * z[0] < -_CLEAR) & (side * z[:, -1] > _CLEAR)).any() for side in (1, -1))
    return MIXED if dips == peaks else U_SHAPE if dips else ARCH


def _step_apart(term: Regressor) -> tuple[float, float]:
    """Round values on either side of the median, within the observed range where they fit."""
    start, (least, most) = math.floor(term.median / term.step + 1e-9) * term.step, term.ascending[[0, -1]].tolist()
    if not least <= start <= most - term.step:
        start = _rounded(term, max(min(start, most - term.step), least))
    return float(f"{start + term.step:.12g}"), float(f"{start:.12g}")


def _rounded(term: Regressor, value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(round_amount(term.spread) / 2))
    unit = max(unit, 1.0) if (term.ascending % 1 == 0).all() else unit
    return float(f"{round(value / unit) * unit:.12g}") + 0.0


def interval_text(estimate: float, low: float, high: float, *, ratio: bool) -> str:
    """With as many decimals as the interval's width warrants."""
    if math.isnan(estimate):
        return "not estimable"

    def text(value: float) -> str:
        if ratio and not 0.001 <= value < 10_000:
            return "<0.001" if value < 1 else ">10,000"
        digits = 1 - _magnitude(high - low if high > low else value)
        if ratio:
            digits = max(0 if value >= 100 else 1 if value >= 10 else 2 if value >= 0.1 else 3, digits - 1)
        return f"{value:z,.{min(max(digits, 0), 12)}f}".replace("-", "−") if abs(value) < 1e12 else f"{value:.2e}"

    return text(estimate) + ("" if math.isnan(low) else f" ({text(low)} to {text(high)})")


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value and math.isfinite(value) else 0
