"""A time-to-event outcome in the groups of one predictor: its curves, and two tests of the cause-specific hazards.

At an event, let p be each group's share of the hazard among those at risk, and V = diag(p) − ppᵀ.

- The log-rank test (Mantel, 1966) is Uᵀ (Σ V)⁻¹ U, for U the events observed less Σ p, under equal hazards.
- The test of proportional hazards (Grambsch and Therneau, 1994) is the score test of θ in β(t) = β + θ g(t), at Cox's
  estimate of β. Its score is Σ g(t) × the Schoenfeld residual, and g is one less the Kaplan–Meier curve, as in R's
  `cox.zph`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Codes, Floats, Ints
from bnexplore.core.wording import counted, p_value_text
from bnexplore.data.codes import level_sizes
from bnexplore.data.column import COMPETING, EVENT, FollowUp, Variable
from bnexplore.data.survival import Curves, estimate_curves
from bnexplore.data.values import COX
from bnexplore.scores.regression.fitter import fit_model

FEWEST_TO_QUOTE = 10  # patients behind a percentage
MOST_OF_A_LINK = 0.5  # of its χ²
_FEWEST_EVENTS = 5  # in a group, or its residuals are far from normal
_CLEAR_P, _CLEAR_DRIFT = 0.01, 1.5


class Proportionality(NamedTuple):
    p_value: float
    drift: float  # the largest factor by which two groups' hazard ratio changes from the first event to the last

    @property
    def is_breached(self) -> bool:
        """In a large study a drift of no consequence is beyond chance too."""
        return self.p_value < _CLEAR_P and self.drift > _CLEAR_DRIFT


@dataclass(frozen=True, eq=False)
class GroupedSurvival:
    """Of the patients whose predictor is recorded, and not adjusted."""

    predictor: Variable
    outcome: str  # its display name
    groups: Codes
    follow_up: FollowUp

    @cached_property
    def curves(self) -> dict[int, Curves]:
        """By level, for those that have patients."""
        _, time, status, _ = self.follow_up
        members = {level: self.groups == level for level in np.unique(self.groups).tolist()}
        return {level: estimate_curves(time[rows], status[rows]) for level, rows in members.items()}

    @property
    def competes(self) -> bool:
        return bool((self.follow_up.status == COMPETING).any())

    @property
    def event(self) -> str:
        return f"{self.outcome} “{self.follow_up.endpoint.event}”"

    def shares(self, level: int, times: Floats) -> Floats:
        """The cumulative incidence if events compete, or else the share without the event. NaN after follow-up."""
        curves = self.curves[level]
        shares = (curves.incidence if self.competes else curves.survival)[curves.place(times)]
        return np.where((times <= curves.times[-1]) | (curves.survival[-1] == 0), shares, np.nan)

    @cached_property
    def log_rank(self) -> float:
        """The p-value, or NaN if the groups are never at risk together at an event."""
        return log_rank(self.groups, self.follow_up.time, self.follow_up.status == EVENT)

    @cached_property
    def proportionality(self) -> Proportionality:
        """Among the groups with enough events."""
        had_event = self.follow_up.status == EVENT
        enough = level_sizes(self.groups[had_event], len(self.predictor.levels)) >= _FEWEST_EVENTS
        rows = enough[self.groups]
        return proportionality(self.groups[rows], self.follow_up.time[rows], had_event[rows])

    @property
    def summary(self) -> str:
        if len(self.curves) < 2:
            return f"{self.predictor.label} doesn't vary among the patients who have it recorded."
        if np.isnan(self.log_rank):
            return f"The groups of {self.predictor.label} are never followed together when an event occurs."
        test = f"{'cause-specific ' * self.competes}log-rank {p_value_text(self.log_rank)}"
        breach = (
            " The hazards are not proportional: the groups differ more at some times than at others, so a single "
            f"hazard ratio is only an average (Grambsch–Therneau {p_value_text(self.proportionality.p_value)})."
        )
        return f"{self._small_group}{self._contrast} ({test})." + breach * self.proportionality.is_breached

    @property
    def _small_group(self) -> str:
        """A group that is too small for a percentage, and yet gives most of the log-rank's Σ (O − E)² / E."""
        at_risk, events = _risk_sets(self.groups, self.follow_up.time, self.follow_up.status == EVENT)
        observed, expected = events.sum(axis=0), events.sum(axis=1) / at_risk.sum(axis=1) @ at_risk
        parts, sizes = (observed - expected) ** 2 / expected.clip(1e-9), [it.at_risk[0] for it in self.curves.values()]
        small = parts * np.less(sizes, FEWEST_TO_QUOTE)
        if small.sum() < max(MOST_OF_A_LINK * parts.sum(), 4):
            return ""
        place = int(small.argmax())
        level = self.predictor.levels[list(self.curves)[place]]
        return (
            f"A small group stands out: of {counted(sizes[place], 'patient')} whose {self.predictor.label} is "
            f"“{level}”, {observed[place]} had the event, where {expected[place]:.1f} would be expected. "
        )

    @property
    def _contrast(self) -> str:
        endpoint, (label, levels) = self.follow_up.endpoint, (self.predictor.label, self.predictor.levels)
        large = (level for level, curves in self.curves.items() if curves.at_risk[0] >= FEWEST_TO_QUOTE)
        shares = {level: self.shares(level, np.array([endpoint.horizon]))[0] for level in large}
        ranked = sorted((level for level in shares if not np.isnan(shares[level])), key=shares.__getitem__)
        if len(ranked) < 2:
            return f"Too few patients are followed to compare the groups of {label} {endpoint.by_horizon}"
        worst, best = (ranked[-1], ranked[0]) if self.competes else (ranked[0], ranked[-1])
        state = "have had the event" if self.competes else "are still free of the event"
        return (
            f"B{endpoint.by_horizon[1:]}, an estimated {shares[worst]:.0%} of patients whose {label} is "
            f"“{levels[worst]}” {state} ({self.event}), against {shares[best]:.0%} of those with “{levels[best]}”"
        )


def log_rank(groups: Codes, time: Floats, event: Bools) -> float:
    at_risk, events = _risk_sets(groups, time, event)
    n, d = at_risk.sum(axis=1), events.sum(axis=1)
    shares, weights = at_risk / n[:, None], d * (n - d) / np.maximum(n - 1, 1)
    return _score_test((events - d[:, None] * shares).sum(axis=0), _information(shares, weights), d.sum())[0]


def proportionality(groups: Codes, time: Floats, event: Bools) -> Proportionality:
    levels = np.unique(groups)
    if len(levels) < 2:
        return Proportionality(np.nan, 1.0)
    indicators = (groups == levels[1:, None]).astype(np.float64)
    hazards = np.exp(np.append(0, fit_model(COX, event.astype(np.float64), indicators, time).coefficients))
    at_risk, events = _risk_sets(groups, time, event)
    n, d = at_risk.sum(axis=1), events.sum(axis=1)
    g = 1 - np.append(1, (1 - d / n).cumprod()[:-1])
    g -= g @ d / d.sum()
    # Efron's ties: at the j-th of d tied events, each of those patients counts as 1 − j/d.
    at = np.arange(len(d)).repeat(d)
    gone = (np.arange(len(at)) - (d.cumsum() - d)[at]) / d[at]
    shares = (at_risk[at] - gone[:, None] * events[at]) * hazards
    shares /= shares.sum(axis=1, keepdims=True)
    plain, mixed, squared = (_information(shares, g[at] ** power) for power in range(3))
    information = squared - mixed @ _inverse(plain, d.sum())[0] @ mixed
    p_value, slopes = _score_test(g @ events - g[at] @ shares, information, d.sum())
    return Proportionality(p_value, float(np.exp(min(np.ptp(slopes) * np.ptp(g), 300))))


def _risk_sets(groups: Codes, time: Floats, event: Bools) -> tuple[Ints, Ints]:
    """[time of an event, group]: the numbers at risk and with the event."""
    times, members = np.unique(time[event]), [groups == level for level in np.unique(groups)]
    at_risk = [rows.sum() - np.sort(time[rows]).searchsorted(times) for rows in members]
    events = [np.bincount(times.searchsorted(time[rows & event]), minlength=len(times)) for rows in members]
    return np.column_stack(at_risk), np.column_stack(events)


def _information(shares: Floats, weights: Floats) -> Floats:
    """Σ weight × V"""
    return np.diag(weights @ shares) - (shares.T * weights) @ shares


def _inverse(information: Floats, n_events: int) -> tuple[Floats, int]:
    """The generalised inverse, and the rank. What is left of a direction without information is rounding."""
    values, vectors = np.linalg.eigh(information)
    kept = values > 1e-10 * n_events
    return (vectors[:, kept] / values[kept]) @ vectors[:, kept].T, int(kept.sum())


def _score_test(score: Floats, information: Floats, n_events: int) -> tuple[float, Floats]:
    """The p-value, and the one-step estimate."""
    from scipy.special import chdtrc  # Slow to import.

    inverse, freedom = _inverse(information, n_events)
    return float(chdtrc(freedom, max(score @ inverse @ score, 0))) if freedom else np.nan, inverse @ score
