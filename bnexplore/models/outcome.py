"""An outcome as regressions see it, and the probabilities that their linear predictors η stand for.

A time to event has a Cox model for the event, and another for competing events if there are any. With Hₖ the
cumulative hazard of cause k by Breslow's estimate, the risk by a time is Σ S(t−) (1 − exp(−ΔH)) ΔH₁ / ΔH, over the
intervals up to it, where H = Σ Hₖ and S = exp(−H).
"""

from typing import Any, NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.errors import InputError
from bnexplore.data.codes import level_sizes
from bnexplore.data.column import COMPETING, EVENT, Column, frequency_ranks, spread_rows
from bnexplore.data.values import COX, MULTINOMIAL, ORDINAL
from bnexplore.models.accuracy import logistic

_MOST_TIMES = 1000
_MOST_ETA = 100


class Response(NamedTuple):
    kind: int
    targets: list[Any]  # one for each regression, as `fit_model` takes it
    time: Floats | None
    levels: Ints  # the outcome's level that each number in a target stands for
    n_levels: int  # of the outcome, seen or not

    @property
    def equations(self) -> int:
        """Of one regression."""
        return len(self.levels) - 1 if self.kind == MULTINOMIAL else 1

    def probabilities(self, intercepts: Floats, etas: Floats) -> Floats:
        """From [draw, intercept] and [draw, row, equation] to [draw, row, level]."""
        if self.kind == ORDINAL:
            seen = np.diff(logistic(np.sort(intercepts)[:, None] - etas), prepend=0, append=1)
        else:
            etas = np.insert(intercepts[:, None] + etas, 0, 0, axis=2)
            seen = np.exp(etas - etas.max(axis=2, keepdims=True))
            seen /= seen.sum(axis=2, keepdims=True)
        probabilities = np.zeros((*etas.shape[:2], self.n_levels))
        probabilities[..., self.levels] = seen
        return probabilities

    def event_times(self, horizon: float) -> Floats:
        """Where the hazards are tabulated: the horizon and the times of events, thinned if there are very many."""
        assert self.time is not None
        times = np.unique(self.time[np.any(self.targets, axis=0)])
        return np.union1d(times[::-1][spread_rows(len(times), _MOST_TIMES)], horizon)

    def event_counts(self, times: Floats) -> Ints:
        """[time, cause]: since the time before."""
        assert self.time is not None
        return np.column_stack(
            [np.bincount(times.searchsorted(self.time[it]), None, len(times)) for it in self.targets]
        )

    def hazard_steps(self, design: Floats, slopes: Floats, times: Floats) -> Floats:
        """Breslow's estimate between the `times`: from slopes [draw, column, cause] to [draw, time, cause]."""
        assert self.time is not None
        order, steps = self.time.argsort(kind="stable"), np.empty((len(slopes), len(times), len(self.targets)))
        ascending, latest_first = self.time[order], design[order[::-1]]
        for cause, target in enumerate(self.targets):
            when = ascending[target[order]]
            places, last_at_risk = times.searchsorted(when), len(order) - 1 - ascending.searchsorted(when)
            for draw, own in enumerate(slopes[..., cause]):
                at_risk = _hazard_ratios(latest_first @ own).cumsum()[last_at_risk]
                steps[draw, :, cause] = np.bincount(places, 1 / at_risk, len(times))
        return steps


def response_of(outcome: Column) -> Response:
    """`outcome` has levels, and no missing value."""
    assert outcome.levels is not None
    if follow_up := outcome.follow_up:
        causes = [follow_up.status == EVENT, follow_up.status == COMPETING]
        return Response(COX, causes[: 1 + causes[1].any()], follow_up.time, np.arange(2), 2)
    sizes = level_sizes(outcome.cells, len(outcome.levels))
    levels = np.flatnonzero(sizes)
    if len(levels) < 2:
        raise InputError(f"“{outcome.label}” is the same wherever it is recorded, so there is nothing to predict.")
    kind = ORDINAL if outcome.ordered and len(levels) > 2 else MULTINOMIAL
    if kind == MULTINOMIAL:  # The commonest level is the reference.
        levels = frequency_ranks(sizes, outcome.levels).argsort()[: len(levels)]
    numbers = np.zeros(len(sizes), np.int64)
    numbers[levels] = np.arange(len(levels))
    return Response(kind, [numbers[outcome.cells]], None, levels, len(sizes))


def incidence(hazards: Floats, etas: Floats) -> Floats:
    """From cumulative hazards [draw, time, cause] and [draw, row, cause] to the event's risk: [draw, row, time]."""
    ratios = _hazard_ratios(etas)
    ended = -np.expm1(-ratios @ hazards.swapaxes(1, 2))
    if hazards.shape[2] == 1:
        return ended
    steps = np.diff(hazards, axis=1, prepend=0).swapaxes(1, 2)
    share = ratios[..., :1] * steps[:, :1] / np.maximum(ratios @ steps, np.finfo(float).tiny)
    return (np.diff(ended, prepend=0) * share).cumsum(axis=2)


def _hazard_ratios(etas: Floats) -> Floats:
    return np.exp(etas.clip(-_MOST_ETA, _MOST_ETA))
