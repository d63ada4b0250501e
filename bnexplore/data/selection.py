"""Redundancy-aware choice of predictors: each next one has the highest I(f; Y) − λ · mean |ρ(f, chosen)|."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.arrays import Codes, Floats
from bnexplore.data.association import associations
from bnexplore.data.codes import cross_tabulate
from bnexplore.data.column import Column
from bnexplore.data.dataset import Dataset

SHORTLIST = 20
_DECIMALS = 10  # Differences beyond this are rounding, and would let row order break ties.


class Ranking(NamedTuple):
    """What selection needs that doesn't depend on λ."""

    names: list[str]  # all predictors: those always kept and then the rest, each with the most informative first
    information: Floats
    association: Floats  # among the shortlist, which is the front of `names`
    pinned: int = 0  # how many at the very front are always kept


@dataclass(frozen=True, eq=False)
class Selection:
    ranking: Ranking
    picks: list[int]  # places in the ranking, in the order chosen

    @property
    def kept(self) -> list[str]:
        return [self.ranking.names[pick] for pick in self.picks]

    @property
    def table(self) -> pd.DataFrame:
        """One row a predictor: its `step` if chosen, and its `overlap` with (and `closest` of) those chosen before."""
        names, information, association, pinned = self.ranking
        rows = []
        for place in [*self.picks, *(place for place in range(len(names)) if place not in self.picks)]:
            step = self.picks.index(place) if place in self.picks else None
            before = self.picks[:step] if place < len(association) else []
            rows.append(
                {
                    "variable": names[place],
                    "step": None if step is None else step + 1,
                    "pinned": place < pinned,
                    "shortlisted": place < len(association),
                    "information": information[place],
                    "overlap": association[place, before].mean() if before else np.nan,
                    "closest": names[before[association[place, before].argmax()]] if before else None,
                }
            )
        return pd.DataFrame(rows).astype({"step": "Int64"})


def rank_predictors(data: Dataset, raw: Sequence[Column], outcome: str, shortlist: int) -> Ranking:
    """`raw` holds the columns of `data` before binning and filling. Filled cells count for nothing."""
    target, codes = data.position(outcome), data.observed
    shapes = [(levels, data.arity[target]) for levels in data.arity]
    information = np.array([mutual_information(codes[i], codes[target], shapes[i]) for i in range(len(codes))])
    information = information.round(_DECIMALS)
    predictors = [place for place in range(len(raw)) if place != target]
    predictors.sort(key=lambda i: (not raw[i].always_keep, -information[i], raw[i].name.casefold(), raw[i].name))
    pinned = sum(raw[place].always_keep for place in predictors)
    association = associations([raw[place] for place in predictors[: pinned + shortlist]])
    return Ranking([raw[place].name for place in predictors], information[predictors], association, pinned)


def select(ranking: Ranking, redundancy: float, keep: int) -> Selection:
    """Predictors that are always kept count towards `keep`. If there is room, the most informative is kept too."""
    information = ranking.information[: len(ranking.association)]
    picks = list(range(ranking.pinned))
    while len(picks) < min(keep, len(information)):
        leading = not picks or information[picks].max() < information.max()
        merit = information - (0 if leading else redundancy * ranking.association[picks].mean(axis=0))
        merit[picks] = -np.inf
        picks.append(int(merit.round(_DECIMALS).argmax()))
    return Selection(ranking, picks)


def mutual_information(first: Codes, second: Codes, shape: tuple[int, int]) -> float:
    """The plug-in estimate, in nats, from the rows where neither is `GAP`, less the bias that fewer rows add.

    Chance alone gives (levels − 1)(levels − 1) / 2n, so a column would otherwise gain by having gaps.
    """
    counts = cross_tabulate(first, second, shape)
    if not (known := counts.sum()):
        return 0.0
    by_first, by_second, seen = counts.sum(axis=1, keepdims=True), counts.sum(axis=0), counts > 0
    estimate = counts[seen] @ np.log(known * counts[seen] / (by_first * by_second)[seen]) / known
    freedom = (np.count_nonzero(by_first) - 1) * (np.count_nonzero(by_second) - 1)
    return float(max(estimate - freedom / 2 * (1 / known - 1 / len(first)), 0.0))
