"""Discrimination and calibration: how well predicted risks match what happened.

The AUC is P(risk of a patient with the event > risk of one without), ties counting ½. Only patients of the same fold
are compared, since their risks come from one model. Pooled over folds it is biased: a fold with more events was
predicted by a model that saw fewer. Its variance is s₁² / n₁ + s₀² / n₀, over the `placements` of those with and
without the event (DeLong, DeLong and Clarke-Pearson, 1988, Biometrics 44). That is doubled, because every patient also
trains the other folds' models, which correlates the folds' errors. benchmarks/what_if.py measures the coverage.

With a time to event it is Harrell's C: an event is compared with everyone who is known to have gone longer without one,
which includes all who had a competing event. Its variance is the infinitesimal jackknife's, doubled likewise.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.analysis.bootstrap import wilson_interval
from bnexplore.core.arrays import Bools, Codes, Floats, Ints
from bnexplore.data.column import CENSORED, COMPETING, EVENT, Column
from bnexplore.data.survival import estimate_curves

_TAIL = 0.025
_REACH = NormalDist().inv_cdf(1 - _TAIL) * np.array([-1, 1])
_FOLD_DEPENDENCE = 2
_MOST_GROUPS = 10
_FEWEST_IN_GROUP = 20
_MOST_PAIRS = 4_000_000  # compared at a time


class Observed(NamedTuple):
    """What happened to some patients. An outcome with no time is one that everybody reaches at time 0."""

    time: Floats
    status: Codes
    horizon: float | None

    @classmethod
    def of(cls, outcome: Column, level: int, horizon: float | None) -> "Observed":
        if outcome.follow_up:
            return cls(outcome.follow_up.time, outcome.follow_up.status, horizon)
        return cls(
            np.zeros(len(outcome.cells)), np.where(outcome.cells == level, EVENT, CENSORED).astype(np.uint8), None
        )

    def take(self, rows: Ints | Bools) -> "Observed":
        return Observed(self.time[rows], self.status[rows], self.horizon)

    @property
    def events(self) -> Bools:
        return self.status == EVENT

    @property
    def by_horizon(self) -> Bools:
        return self.events & (self.time <= (self.horizon or 0))

    @property
    def settled(self) -> Bools:
        """Whether it is known if the patient had the event by the horizon."""
        return (self.status != CENSORED) | (self.time >= (self.horizon or 0))

    @property
    def risk(self) -> float:
        """The share with the event by the horizon, allowing for censoring and competing events."""
        curves = estimate_curves(self.time, self.status)
        return float(curves.incidence[curves.place(self.horizon or 0)])

    @property
    def censoring_weights(self) -> Floats:
        """Each settled patient is weighted by the inverse of their chance to have stayed uncensored."""
        censoring = estimate_curves(self.time, (~self.settled).astype(np.uint8))
        return self.settled / censoring.survival[censoring.times[1:].searchsorted(self.time)]

    def brier(self, risks: Floats | float) -> float:
        weights = self.censoring_weights
        return float(weights @ (risks - self.by_horizon * 1.0) ** 2 / (weights.sum() or 1))


class Concordance(NamedTuple):
    """An AUC or a C-index. The squares of the patients' `influence` add up to its variance."""

    value: float
    influence: Floats
    pairs: int  # that share no patient


def concordance(risks: Floats, observed: Observed, folds: Ints) -> Concordance:
    events = observed.events
    if observed.horizon is None:
        shares, influence = placements(risks, events, folds), np.empty(len(risks))
        for side in (events, ~events):
            influence[side] = (shares[side] - shares[side].mean()) / np.sqrt(side.sum() * (side.sum() - 1))
        return Concordance(float(shares[events].mean()), influence, int(min(events.sum(), (~events).sum())))
    free_until = np.where(events, observed.time, np.nextafter(observed.time, np.inf))
    free_until[observed.status == COMPETING] = np.inf
    right, compared = np.zeros((2, len(risks)))
    for fold in np.unique(folds):
        rows = np.flatnonzero(folds == fold)
        for cases in np.array_split(rows[events[rows]], 1 + len(rows) * events[rows].sum() // _MOST_PAIRS):
            later = free_until[rows] > free_until[cases, None]
            for total, pairs in (
                (right, later * (np.sign(risks[cases, None] - risks[rows]) + 1) / 2),
                (compared, later),
            ):
                total[cases] += pairs.sum(axis=1)
                total[rows] += pairs.sum(axis=0)
    value = float(right.sum() / compared.sum()) if compared.any() else 0.5
    return Concordance(value, 2 * (right - value * compared) / (compared.sum() or 1), int(events.sum()))


def placements(risks: Floats, events: Bools, folds: Ints) -> Floats:
    """For each patient, the share of their fold's patients with the other outcome against whom they rank rightly."""
    shares = np.empty(len(risks))
    for fold in np.unique(folds):
        for side, sign in ((events, 1), (~events, -1)):
            own = side & (folds == fold)
            others, values = np.sort(sign * risks[~side & (folds == fold)]), sign * risks[own]
            shares[own] = (others.searchsorted(values) + others.searchsorted(values, "right")) / (2 * len(others))
    return shares


def concordance_interval(found: Concordance, cross_validated: bool = True) -> tuple[float, float, float]:
    """The value and its 95% interval. The interval is symmetric in the logit, so it stays in range."""
    value = found.value
    if value in (0, 1):  # No variance to go by: the exact bound for as many independent pairs as there are.
        bound = _TAIL ** (1 / found.pairs)
        return (value, bound, 1.0) if value else (value, 0.0, 1 - bound)
    reach = _reach(found.influence, _FOLD_DEPENDENCE if cross_validated else 1)
    low, high = logistic(np.log(value / (1 - value)) + reach / (value * (1 - value)))
    return value, float(low), float(high)


def difference_interval(first: Concordance, second: Concordance) -> tuple[float, float, float]:
    """The first minus the second, of the same patients, and its 95% interval."""
    low, high = first.value - second.value + _reach(first.influence - second.influence)
    return first.value - second.value, float(low), float(high)


def _reach(influence: Floats, dependence: float = _FOLD_DEPENDENCE) -> Floats:
    return _REACH * np.sqrt(dependence * influence @ influence)


def risk_interval(observed: Observed) -> tuple[float, float, float]:
    """The observed risk and its Wilson interval, in which patients who were censored early count for nothing."""
    low, high = wilson_interval(np.array(risk := min(observed.risk, 1)), max(int(observed.settled.sum()), 1))
    return risk, float(low), float(high)


def calibration_groups(risks: Floats, observed: Observed) -> pd.DataFrame:
    """Patients in groups of rising risk and about equal size, with the share who had the event and its interval."""
    wanted = int(np.clip(len(risks) // _FEWEST_IN_GROUP, 1, _MOST_GROUPS))
    _, tie, tied = np.unique(risks, return_inverse=True, return_counts=True)
    # Equal risks stay together, in the group that holds their middle.
    group = ((tied.cumsum() - tied / 2) * wanted // len(risks))[tie]
    members = (group == number for number in np.unique(group))
    rows = [(own.sum(), risks[own].mean(), *risk_interval(observed.take(own))) for own in members]
    return pd.DataFrame(rows, columns=["patients", "predicted", "observed", "low", "high"])


def logistic(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logits))
