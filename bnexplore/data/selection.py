"""The record of which predictors were selected, and why. `preparation/selection.py` has the method."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Floats, Ints


class Ranking(NamedTuple):
    """What selection needs that doesn't depend on λ."""

    names: list[str]  # all predictors: those always kept, those that may be shortlisted, and the rest
    information: Floats  # which falls within each of those three
    p_values: Floats
    association: Floats  # among the first two
    pinned: int  # how many are always kept
    shortlist: int  # how many others the choice is made from


@dataclass(frozen=True, eq=False)
class Selection:
    ranking: Ranking
    picks: list[int]  # places in the ranking, in the order chosen
    shortlisted: list[int]
    standing: Ints  # by place: no predictor is chosen while one of higher standing waits

    @property
    def kept(self) -> list[str]:
        return [self.ranking.names[pick] for pick in self.picks]

    @property
    def table(self) -> pd.DataFrame:
        """One row a predictor: its `step` if chosen, and its `overlap` with (and `closest` of) those chosen before."""
        names, information, p_values, association, pinned, _ = self.ranking
        rows = []
        for place in [*self.picks, *(place for place in range(len(names)) if place not in self.picks)]:
            step = self.picks.index(place) if place in self.picks else None
            before = self.picks[:step] if place in self.shortlisted else []
            rows.append(
                {
                    "variable": names[place],
                    "step": None if step is None else step + 1,
                    "pinned": place < pinned,
                    "shortlisted": place in self.shortlisted,
                    "standing": self.standing[place],
                    "information": information[place],
                    "p_value": p_values[place],
                    "overlap": association[place, before].mean() if before else np.nan,
                    "closest": names[before[association[place, before].argmax()]] if before else None,
                }
            )
        return pd.DataFrame(rows).astype({"step": "Int64"})
