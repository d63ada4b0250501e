"""The patients behind a link: a cross-tabulation and which way it runs, or the curves of a time to event.

The trend is Goodman and Kruskal's (1954) γ = (C − D) / (C + D), for C concordant and D discordant pairs of patients.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bnexplore.analysis.survival import FEWEST_TO_QUOTE, GroupedSurvival
from bnexplore.core.arrays import Floats
from bnexplore.data.codes import GAP, cross_tabulate
from bnexplore.data.column import Variable
from bnexplore.data.dataset import Dataset

_CLEAR_TREND = 0.15  # of Goodman and Kruskal's gamma


@dataclass(frozen=True, eq=False, repr=False)
class Association:
    """`counts` is [level of `across`, level of `within`], among patients with both recorded, and not adjusted."""

    across: Variable
    within: Variable
    counts: Floats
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
        if self.survival:
            return self.survival.summary
        across, within, sizes = self.across, self.within, self.counts.sum(axis=1)
        groups = np.flatnonzero(sizes >= FEWEST_TO_QUOTE)
        groups = groups if len(groups) > 1 else np.flatnonzero(sizes)
        if len(groups) < 2:
            return f"{across.label} doesn't vary among the patients who have both recorded."
        spread = np.ptp(self.shares[groups], axis=0).round(9)
        level = len(spread) - 1 - int(spread[::-1].argmax())
        low, high = groups[self.shares[groups, level].argsort(kind="stable")[[0, -1]]]
        return (
            f"{self._trend}{within.label} is “{within.levels[level]}” in {self.shares[high, level]:.0%} of patients "
            f"whose {across.label} is “{across.levels[high]}”, against {self.shares[low, level]:.0%} "
            f"of those with “{across.levels[low]}”."
        )

    @property
    def _trend(self) -> str:
        if not all(variable.ordered and not variable.missing_level for variable in (self.across, self.within)):
            return ""
        if abs(self.gamma) < _CLEAR_TREND:
            return "There is no steady trend. "
        return "They rise together. " if self.gamma > 0 else "As one rises, the other falls. "

    def __repr__(self) -> str:
        return self.summary


def associate(data: Dataset, a: str, b: str) -> Association:
    """b's levels within each of a's. The outcome is always the one counted within the other."""
    first, second = (data.position(name) for name in ((b, a) if a == data.outcome else (a, b)))
    codes = data.observed
    counts = cross_tabulate(codes[first], codes[second], (data.arity[first], data.arity[second]))
    across, within, survival = data.columns[first], data.columns[second], None
    if data.follow_up and within.name == data.outcome:
        rows = np.flatnonzero(codes[first] != GAP)
        survival = GroupedSurvival(across, within.label, codes[first][rows], data.follow_up.take(rows))
    return Association(across, within, counts.astype(np.float64), survival)
