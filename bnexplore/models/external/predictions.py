"""How well the first table's model predicts the second table's outcome: discrimination and calibration.

The calibration slope is the coefficient of the predicted risk in a regression of what happened: logistic on its logit,
or for a time to event, Cox on its complementary log-log up to the horizon (Royston and Altman, 2013). Competing events
break that model, so with them it is logistic, weighted by the inverse chance of staying uncensored.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Floats
from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, quoted
from bnexplore.data.binning import encode
from bnexplore.data.column import CENSORED, COMPETING, Column
from bnexplore.data.dataset import Dataset
from bnexplore.data.survival import estimate_curves, seen_by_horizon
from bnexplore.data.values import COX, MULTINOMIAL
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.models.accuracy import (
    Observed,
    calibration_groups,
    concordance,
    concordance_interval,
    logistic,
    risk_interval,
)
from bnexplore.models.answer import event_level, outcome_of
from bnexplore.models.cohort import Cohort, cohort_of, hindsight_notes
from bnexplore.models.external.settings import PURPOSE
from bnexplore.models.risk import fit_risk_model
from bnexplore.models.terms import varies
from bnexplore.models.validation import FEWEST_EVENTS
from bnexplore.scores.regression.fitter import fit_model

_REACH = NormalDist().inv_cdf(0.975)
_FEWEST_FOLLOWED, _LEAST_SHARE_FOLLOWED = 10, 0.1  # to the horizon
_EXTREME, _DECIMALS = 1e-9, 12
_RUNAWAY = 100  # a standard error, past which the risks separate the outcomes or hardly vary
_NEWTON_STEPS = 30


class Bounded(NamedTuple):
    """With its 95% interval. NaN if there is no estimate."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False, repr=False)
class Performance:
    """Arrays run over the second table's patients whose outcome is known."""

    event_label: str
    observed: Observed
    risks: Floats
    notes: tuple[str, ...]

    @property
    def measure(self) -> str:
        return "AUC" if self.observed.horizon is None else "C-index"

    @cached_property
    def discrimination(self) -> Bounded:
        found = concordance(self.risks, self.observed, np.zeros(len(self.risks), np.int64))
        return Bounded(*concordance_interval(found, cross_validated=False))

    @cached_property
    def slope(self) -> Bounded:
        observed, risks = self.observed, self.risks.clip(_EXTREME, 1 - _EXTREME)
        logits = np.log(risks / (1 - risks))
        if observed.horizon is None:
            fit = fit_model(MULTINOMIAL, observed.events, logits[None])
            value, variance = fit.coefficients[-1], fit.covariance[-1, -1]
        elif (observed.status == COMPETING).any():
            value, variance = _weighted_slope(logits, observed)
        else:
            fit = fit_model(COX, observed.by_horizon, np.log(-np.log1p(-risks))[None], observed.time)
            value, variance = fit.coefficients[-1], fit.covariance[-1, -1]
        if not 0 < variance < _RUNAWAY**2:
            return Bounded(np.nan, np.nan, np.nan)
        return Bounded(*(value + _REACH * np.sqrt(variance) * np.array([0, -1, 1])).tolist())

    @cached_property
    def risk(self) -> Bounded:
        """The share with the event, by the horizon and allowing for censoring."""
        return Bounded(*risk_interval(self.observed))

    @property
    def expected(self) -> float:
        return float(self.risks.mean())

    @property
    def observed_over_expected(self) -> Bounded:
        return Bounded(*(share / max(self.expected, _EXTREME) for share in self.risk))

    @property
    def scores(self) -> pd.DataFrame:
        rows = {
            self.measure: self.discrimination,
            "Calibration slope": self.slope,
            "Observed risk": self.risk,
            "Expected risk": (self.expected, np.nan, np.nan),
            "Observed / expected": self.observed_over_expected,
            "Brier score": (self.observed.brier(self.risks), np.nan, np.nan),
        }
        return pd.DataFrame([(name, *it) for name, it in rows.items()], columns=["measure", "estimate", "low", "high"])

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Predicted against observed risk, in up to ten groups."""
        return calibration_groups(self.risks, self.observed)

    @property
    def summary(self) -> str:
        value, low, high = self.discrimination
        article = "an" if self.measure == "AUC" else "a"
        verdict = ", which is not clearly better than chance" * (low <= 0.5 + 1e-9)
        if high < 0.5:
            verdict = ", which is worse than chance: check that the outcome's codes mean the same in both tables"
        return (
            f"In the second table the model predicts “{self.event_label}” with {article} "
            f"{self.measure} of {value:.3f} (95% interval {low:.3f} to {high:.3f}){verdict}."
        )

    @property
    def sentences(self) -> tuple[str, ...]:
        """On calibration."""
        ratio, slope = self.observed_over_expected, self.slope
        level = "too high" if ratio.high < 1 else "too low" if ratio.low > 1 else "not clearly too high or too low"
        overall = (
            f"On average its risks are {level}: {self.expected:.1%} expected and {self.risk.value:.1%} observed "
            f"(observed / expected {_text(ratio)})."
        )
        if np.isnan(slope.value):
            return overall, "These patients allow no estimate of the calibration slope."
        spread = "which is not clearly different from the ideal of 1"
        if slope.high < 1 or slope.low > 1:
            spread = (
                f"so its risks differ {'more' if slope.high < 1 else 'less'} between patients than the real ones do"
            )
        return overall, f"The calibration slope is {_text(slope)}, {spread}."

    def __repr__(self) -> str:
        return self.summary


def _text(found: Bounded) -> str:
    return "{:z.2f}, 95% interval {:z.2f} to {:z.2f}".format(*found).replace("-", "−")


def _weighted_slope(logits: Floats, observed: Observed) -> tuple[float, float]:
    """With its sandwich variance."""
    design, weights = np.column_stack([np.ones(len(logits)), logits]), observed.censoring_weights
    coefficients = np.zeros(2)
    for _ in range(_NEWTON_STEPS):
        fitted = logistic(design @ coefficients)
        scores = design * (weights * (observed.by_horizon - fitted))[:, None]
        inverse = np.linalg.pinv(design.T @ (design * (weights * fitted * (1 - fitted))[:, None]))
        coefficients += (step := inverse @ scores.sum(axis=0))
    converged = np.ptp(logits) > 0 and np.abs(step).max() < 1e-6
    return float(coefficients[1]), float((inverse @ scores.T @ scores @ inverse)[1, 1]) if converged else np.nan


def predict_second(
    data: Dataset, columns: Mapping[str, Column], knowledge: Knowledge, event: Any, seed: int
) -> Performance | str:
    """Or the reason why there is none. The model is that of What if, on the predictors that both tables have."""
    if data.outcome is None:
        return "With no outcome there is nothing to predict."
    outcome, level, cohort = outcome_of(data), event_level(data, event), cohort_of(data, knowledge)
    if data.follow_up and not level:
        raise InputError("A time to event is validated by its event. Leave `event` out.")
    if outcome.name not in columns:
        what = f"“{outcome.label}”{' with its follow-up time' * bool(data.follow_up)}"
        return f"The predictions can't be checked until {what} is compared."
    shared = [it for it in cohort.predictors if it.name in columns and varies(it)]
    if not shared:
        return "The predictions can't be checked, because the two tables share no predictor."
    rows = np.flatnonzero(~columns[outcome.name].missing)
    second, notes = columns[outcome.name].take(rows), hindsight_notes(data, knowledge)
    if second.levels is None:
        second = replace(second, cells=encode(second, outcome), levels=cohort.outcome.levels)
    observed, label = Observed.of(second, level, None), f"{outcome.label}: {outcome.levels[level]}"
    with_, without = int(observed.events.sum()), int((~observed.events).sum())
    if second.follow_up and with_ < FEWEST_EVENTS:
        return f"Checking the predictions needs at least {FEWEST_EVENTS} events, and the second table has {with_}."
    if not second.follow_up and min(with_, without) < FEWEST_EVENTS:
        return (
            f"Checking the predictions needs at least {FEWEST_EVENTS} patients with “{label}” and as many without, and "
            f"the second table has {with_:,} and {without:,}."
        )
    if second.follow_up and data.follow_up:
        endpoint = data.follow_up.endpoint
        if not _reaches(observed, endpoint.horizon):
            own = seen_by_horizon(second, second.follow_up, None, seed).follow_up
            assert own is not None
            if own.endpoint.horizon < endpoint.horizon:
                notes.append(
                    f"Too few of the second table's patients are followed to tell the risk {endpoint.by_horizon}, so "
                    f"calibration is judged {own.endpoint.by_horizon}."
                )
                endpoint = own.endpoint
        observed, label = observed._replace(horizon=endpoint.horizon), f"{outcome.label} {endpoint.by_horizon}"
    model = fit_risk_model(Cohort(shared, cohort.outcome), data.origin(PURPOSE)[1], knowledge, seed, drawn=False)
    values = model.values_of([columns[it.name].take(rows) for it in model.cohort.predictors], len(rows))
    risks = model.by_level(model.predict_each(values, observed.horizon), observed.horizon)[:, level]
    if lacking := [it.label for it in cohort.predictors if it.name not in columns]:
        notes.append(f"The model is fitted to the first table without what is not compared: {quoted(lacking, 6)}.")
    if incomplete := int(np.isnan(values).any(axis=0).sum()):
        notes.append(f"Predicted from their other findings, for want of some: {counted(incomplete, 'patient')}.")
    if unscored := len(columns[outcome.name].cells) - len(rows):
        notes.append(f"Not scored, for want of an outcome: {counted(unscored, 'patient')}.")
    if len(outcome.levels) - outcome.missing_level > 2:
        notes.append(f"“{outcome.levels[level]}” is set against all the outcome's other levels together.")
    return Performance(label, observed, risks.round(_DECIMALS), tuple(notes))


def _reaches(observed: Observed, horizon: float) -> bool:
    """Whether enough patients would still have been under observation then, had they had no event."""
    censoring = estimate_curves(observed.time, (observed.status == CENSORED).astype(np.uint8))
    share = censoring.survival[censoring.times[1:].searchsorted(horizon)]
    return bool(share >= max(_LEAST_SHARE_FOLLOWED, _FEWEST_FOLLOWED / len(observed.time)))
