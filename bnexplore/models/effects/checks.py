"""What could undo an adjusted effect: a confounder that wasn't measured, and groups that are too unlike to compare.

The E-value (VanderWeele and Ding, 2017) of a risk ratio R ≥ 1 is R + √(R (R − 1)). A difference of d standard
deviations stands for R = exp(0.91 d).

Overlap is judged on the propensity score with the exposure's prevalence taken out (Walker et al., 2013), so that a rare
exposure isn't held against it.
"""

import math
from typing import NamedTuple

import numpy as np

from bnexplore.analysis.sizes.regression import Regression
from bnexplore.data.values import LINEAR, MULTINOMIAL
from bnexplore.models.effects.standardise import Interval
from bnexplore.scores.regression.fitter import fit_model

ODDS_APART = 19  # Past these odds, patients like this one are almost all in one group.
_NOTABLE, _TOO_MANY = 0.1, 1 / 3
_PREDICTABLE = 0.9  # of a measured exposure's variance


class EValue(NamedTuple):
    of_estimate: float
    of_interval: float  # of its end nearer to no effect; 1 if it includes that


def e_value(ratio: Interval) -> EValue:
    def of(value: float) -> float:
        value = max(value, 1 / value) if value else math.inf
        return value + math.sqrt(value * (value - 1))

    return EValue(of(ratio.estimate), of(ratio.low if ratio.low > 1 else ratio.high if ratio.high < 1 else 1))


def as_risk_ratio(difference: Interval, deviation: float) -> Interval:
    return Interval(*(math.exp(min(0.91 * it / deviation, 300)) for it in difference))


class Overlap(NamedTuple):
    """For an exposure with levels, the share of patients with hardly a counterpart. Else that of variance explained."""

    share: float
    measured: bool

    @property
    def is_poor(self) -> bool:
        return self.share > (_PREDICTABLE if self.measured else _TOO_MANY)

    @property
    def is_notable(self) -> bool:
        return self.is_poor or (not self.measured and self.share > _NOTABLE)


def overlap_of(regression: Regression, value: float, base: float) -> Overlap:
    term = regression.predictor
    exposures, measured = term.recorded[regression.rows], not term.levels
    if not (regression.covariates and regression.fits):
        return Overlap(0.0, measured)
    covariates = regression.fits[0].design[: -term.width]
    if measured:
        standard = (exposures - exposures.mean()) / exposures.std()
        residuals = (
            standard - np.insert(covariates.T, 0, 1, axis=1) @ fit_model(LINEAR, standard, covariates).coefficients
        )
        return Overlap(float(1 - residuals.var()), True)
    rows = (exposures == value) | (exposures == base)
    exposed, covariates = exposures[rows] == value, covariates[:, rows]
    intercept, *slopes = fit_model(MULTINOMIAL, exposed * 1.0, covariates, None, 1e-6).coefficients
    preference = intercept + slopes @ covariates - math.log(exposed.sum() / (~exposed).sum())
    alone = np.abs(preference) > math.log(ODDS_APART)
    return Overlap(float(alone[exposed].mean() + alone[~exposed].mean()) / 2, False)
