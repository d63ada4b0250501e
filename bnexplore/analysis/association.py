"""The patients behind a link: a cross-tabulation and which way it runs, or the curves of a time to event.

The trend is Goodman and Kruskal's (1954) γ = (C − D) / (C + D), for C concordant and D discordant pairs of patients. It
is called steady only if no group goes against it.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bnexplore.analysis.survival import FEWEST_TO_QUOTE, MOST_OF_A_LINK, GroupedSurvival
from bnexplore.core.arrays import Floats, Ints
from bnexplore.data.account import usual_event
from bnexplore.data.codes import GAP, cross_tabulate
from bnexplore.data.column import Variable
from bnexplore.data.dataset import Dataset

_CLEAR_TREND = 0.15  # of Goodman and Kruskal's gamma
_CLEAR_Z = 2.0
_TURNS = ("It is higher at both ends. ", "It is highest in the middle. ")


@dataclass(frozen=True, eq=False, repr=False)
class Association:
    """`counts` is [level of `across`, level of `within`], among patients with both recorded, and not adjusted."""

    across: Variable
    within: Variable
    counts: Floats
    level: int | None = None  # of `within`, to speak of; if None, the one that differs most
    survival: GroupedSurvival | None = None  # if `within` is a time to event, of which `counts` knows only the horizon

    @property
    def shares(self) -> Floats:
        return self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1)

    @property
    def table(self) -> pd.DataFrame:
        rows = pd.Index(self.across.levels, name=self.across.label)
        return pd.DataFrame(self.counts.astype(np.int64), rows, pd.Index(self.within.levels, name=self.within.label))

    @property
    def gamma(self) -> float:
        """Of the pairs of patients that differ on both variables, the share that agree in order less the rest."""
        signs = [np.sign(np.subtract.outer(np.arange(size), np.arange(size))) for size in self.counts.shape]
        agreement = np.sum(signs[0] @ self.counts @ signs[1].T * self.counts)
        pairs = np.sum(abs(signs[0]) @ self.counts @ abs(signs[1]) * self.counts)
        return float(agreement / pairs) if pairs else 0.0

    @property
    def summary(self) -> str:
        return self.in_words()

    def in_words(self, with_trend: bool = True) -> str:
        """Beside a curve that turns, a trend over a few bins would mislead."""
        if self.survival:
            return self.survival.summary
        across, within, sizes = self.across, self.within, self.counts.sum(axis=1)
        groups = np.flatnonzero(sizes >= FEWEST_TO_QUOTE)
        groups = groups if len(groups) > 1 else np.flatnonzero(sizes)
        if len(groups) < 2:
            return f"{across.label} doesn't vary among the patients who have both recorded."
        spread = np.ptp(self.shares[groups], axis=0).round(9)
        level = len(spread) - 1 - int(spread[::-1].argmax()) if self.level is None else self.level
        shares, trend = self.shares[:, level], self._trend(groups, level)
        trend *= with_trend or trend in _TURNS
        low, high = groups[shares[groups].argsort(kind="stable")[[0, -1]]]
        quoted = [high, low]
        if trend in _TURNS:
            middle = groups[1:-1][(shares[groups[1:-1]] * (1 if trend == _TURNS[0] else -1)).argmin()]
            quoted = [groups[0], middle, groups[-1]]
        nearest = min((it for it in (*shares[quoted], *(1 - shares[quoted])) if it > 0), default=1)
        digits = max(math.ceil(-math.log10(100 * nearest)), 0)  # So that a rare event doesn't read as none.
        first, *others = ((f"{shares[it]:.{digits}%}", across.levels[it]) for it in quoted)
        against = " and ".join(f"{share} of those with “{name}”" for share, name in others)
        text = (
            f"{within.label} is “{within.levels[level]}” in {first[0]} of patients whose {across.label} is “{first[1]}”"
        )
        return f"{self._small_group(groups)}{trend}{text}, against {against}."

    def _small_group(self, groups: Ints) -> str:
        """A group that is too small for a percentage, and yet gives most of the table's χ²."""
        sizes = self.counts.sum(axis=1)
        expected = np.outer(sizes, self.counts.sum(axis=0)) / sizes.sum()
        excess = (self.counts - expected) / np.sqrt(expected.clip(1e-9))
        parts = (excess**2).sum(axis=1)
        small = np.setdiff1d(np.flatnonzero(sizes), groups)
        if not len(small) or parts[small].sum() < max(MOST_OF_A_LINK * parts.sum(), _CLEAR_Z**2):
            return ""
        group = small[parts[small].argmax()]
        level, size = excess[group].argmax(), int(sizes[group])
        count = int(self.counts[group, level])
        some = (
            f"{count} of the {size} patients" if count < size else f"all {size} patients" if size > 1 else "1 patient"
        )
        return (
            f"A small group stands out: {self.within.label} is “{self.within.levels[level]}” in {some} whose "
            f"{self.across.label} is “{self.across.levels[group]}”. "
        )

    def _trend(self, groups: Ints, level: int) -> str:
        """Which way the quoted level's share runs and, if `within` is ordered, its mean rank."""
        across, within, counts = self.across, self.within, self.counts[groups]
        if not across.ordered or across.missing_level:
            return ""
        is_level = 1.0 * (np.arange(counts.shape[1]) == level)
        z = _differences(counts, is_level)
        for side, turn in zip((1, -1), _TURNS, strict=True):
            if ((side * z[0] < -_CLEAR_Z) & (side * z[:, -1] > _CLEAR_Z)).any():
                return turn
        if not within.ordered or within.missing_level:
            return ""
        totals = counts.sum(axis=0)
        along = np.sign(self.gamma) * np.triu(_differences(counts, totals.cumsum() - totals / 2))
        if abs(self.gamma) < _CLEAR_TREND or along.min() < -_CLEAR_Z:
            return "There is no steady trend. "
        trend = "they rise together. " if self.gamma > 0 else "as one rises, the other falls. "
        return trend.capitalize() if along.min() >= 0 else f"On the whole, {trend}"

    def __repr__(self) -> str:
        return self.summary


def _differences(counts: Floats, scores: Floats) -> Floats:
    """[i, j]: by how many standard errors group j's mean score is above group i's."""
    sizes, totals = counts.sum(axis=1), counts.sum(axis=0)
    means, variance = counts @ scores / sizes, np.cov(scores, fweights=totals.astype(np.int64), ddof=0)
    return (means - means[:, None]).round(12) / np.sqrt(max(float(variance), 1e-12) * (1 / sizes + 1 / sizes[:, None]))


def associate(data: Dataset, a: str, b: str) -> Association:
    """b's levels within each of a's. The outcome is always the one counted within the other."""
    first, second = (data.position(name) for name in ((b, a) if a == data.outcome else (a, b)))
    codes = data.observed
    counts = cross_tabulate(codes[first], codes[second], (data.arity[first], data.arity[second]))
    across, within, survival = data.columns[first], data.columns[second], None
    if data.follow_up and within.name == data.outcome:
        rows = np.flatnonzero(codes[first] != GAP)
        survival = GroupedSurvival(across, within.label, codes[first][rows], data.follow_up.take(rows))
    chosen = data.source and within.name == data.outcome and data.source.column(within.name).event
    speaks_of_event = chosen or len(within.levels) - within.missing_level == 2
    level = usual_event(within, codes[second], data.source) if speaks_of_event else None
    return Association(across, within, counts.astype(np.float64), level, survival)
