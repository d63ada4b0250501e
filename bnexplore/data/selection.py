"""Redundancy-aware choice of predictors: each next one has the highest I(f; Y) − λ · mean |ρ(f, chosen)|."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.arrays import Codes, Floats
from bnexplore.data.dataset import Dataset
from bnexplore.data.table import Column

SHORTLIST = 20
_ROWS_AT_ONCE = 1 << 15
_DECIMALS = 10  # Differences beyond this are rounding, and would let row order break ties.


class Ranking(NamedTuple):
    """What selection needs that doesn't depend on λ."""

    names: list[str]  # all predictors, most informative first
    information: Floats
    association: Floats  # among the shortlist, which is the front of `names`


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
        names, information, association = self.ranking
        rows = []
        for place in [*self.picks, *(place for place in range(len(names)) if place not in self.picks)]:
            step = self.picks.index(place) if place in self.picks else None
            before = self.picks[:step] if place < len(association) else []
            rows.append(
                {
                    "variable": names[place],
                    "step": None if step is None else step + 1,
                    "shortlisted": place < len(association),
                    "information": information[place],
                    "overlap": association[place, before].mean() if before else np.nan,
                    "closest": names[before[association[place, before].argmax()]] if before else None,
                }
            )
        return pd.DataFrame(rows).astype({"step": "Int64"})


def rank_predictors(data: Dataset, raw: Sequence[Column], outcome: str, shortlist: int) -> Ranking:
    """`raw` holds the columns of `data` before binning."""
    target = data.position(outcome)
    information = np.array([mutual_information(codes, data.codes[target]) for codes in data.codes]).round(_DECIMALS)
    predictors = [place for place in range(len(raw)) if place != target]
    predictors.sort(key=lambda place: (-information[place], raw[place].name.casefold(), raw[place].name))
    association = associations([raw[place] for place in predictors[:shortlist]])
    return Ranking([raw[place].name for place in predictors], information[predictors], association)


def select(ranking: Ranking, redundancy: float, keep: int) -> Selection:
    information = ranking.information[: len(ranking.association)]
    picks = [0]
    while len(picks) < min(keep, len(information)):
        merit = information - redundancy * ranking.association[picks].mean(axis=0)
        merit[picks] = -np.inf
        picks.append(int(merit.round(_DECIMALS).argmax()))
    return Selection(ranking, picks)


def cross_tabulate(first: Codes, second: Codes, shape: tuple[int, int]) -> Floats:
    cells = first.astype(np.uint16) * shape[1] + second
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(np.float64)


def mutual_information(first: Codes, second: Codes) -> float:
    """The plug-in estimate, in nats."""
    joint = cross_tabulate(first, second, (int(first.max()) + 1, int(second.max()) + 1)) / len(first)
    independent = joint.sum(axis=1, keepdims=True) * joint.sum(axis=0)
    seen = joint > 0
    return float(joint[seen] @ np.log(joint[seen] / independent[seen]))


def associations(columns: Sequence[Column]) -> Floats:
    """|Pearson's ρ| between ordered columns, the correlation ratio with a nominal one, Cramér's V between two.

    All three are one quantity: the overlap of the spaces that two columns span, once centred.
    """
    spans = [_Span(column) for column in columns]
    owner = np.repeat(np.arange(len(spans)), [len(span.scale) for span in spans])
    products = np.zeros((len(owner), len(owner)))
    for start in range(0, len(columns[0].values), _ROWS_AT_ONCE):
        vectors = np.concatenate([span.vectors(slice(start, start + _ROWS_AT_ONCE)) for span in spans])
        products += vectors @ vectors.T
    owns = (owner == np.arange(len(spans))[:, None]).astype(np.float64)
    dimensions = np.array([span.dimensions for span in spans])
    return np.sqrt(owns @ products**2 @ owns.T / np.minimum.outer(dimensions, dimensions))


class _Span:
    """A column as centred vectors of unit length: its values, or one indicator a level."""

    def __init__(self, column: Column) -> None:
        self.values = column.values
        self.levels: Floats | None = None
        if column.ordered:
            self.centre = self.values.mean(keepdims=True)
            self.scale = np.array([np.linalg.norm(self.values - self.centre) or 1.0])
        else:
            self.levels, sizes = np.unique(self.values, return_counts=True)
            self.centre, self.scale = sizes / len(self.values), np.sqrt(sizes)
        self.dimensions = max(len(self.scale) - 1, 1)

    def vectors(self, rows: slice) -> Floats:
        values = self.values[None, rows] if self.levels is None else self.values[rows] == self.levels[:, None]
        return (values - self.centre[:, None]) / self.scale[:, None]
