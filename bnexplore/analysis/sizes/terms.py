"""Variables as a regression in their own units sees them: as its response, or as columns of its design.

A measurement is a straight line, or a restricted cubic spline with knots at Harrell's (2015) quantiles. Categories are
indicators against a reference level.
"""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats
from bnexplore.data.account import usual_event
from bnexplore.data.column import EVENT, Column, Variable, frequency_ranks
from bnexplore.data.dataset import Dataset
from bnexplore.data.names import means_no_event
from bnexplore.data.values import COX, LINEAR, MULTINOMIAL, ORDINAL, embedding_of

MEAN_DIFFERENCE, ODDS_RATIO, HAZARD_RATIO = "mean difference", "odds ratio", "hazard ratio"
_MEASURES = {LINEAR: MEAN_DIFFERENCE, MULTINOMIAL: ODDS_RATIO, ORDINAL: ODDS_RATIO, COX: HAZARD_RATIO}
_MOST_STEPS = 5  # An ordered variable with more numbered levels is a score, and is sized by the point.
_KNOTS = {3: (0.1, 0.5, 0.9), 4: (0.05, 0.35, 0.65, 0.95)}
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_COMPARATOR = re.compile(
    r"[\W\d_]*(placebo|sham|control|never|wild.?type|untreated|unexposed|usual|standard|conventional|soc)\b", re.I
)
_TREATED = re.compile(r"[\W\d_]*(intervention|active|treatment|treated|exposed|experimental|drug)\b", re.I)


@dataclass(frozen=True, eq=False)
class Regressor:
    """One predictor. Its values are a measurement's own, or level numbers."""

    column: Column
    recorded: Floats  # in the data set's rows, with NaN where missing
    levels: tuple[int, ...] = ()  # those that occur, the reference first; none for a measurement
    knots: tuple[float, ...] = ()

    @property
    def width(self) -> int:
        return len(self.levels) - 1 if self.levels else max(len(self.knots) - 1, 1)

    @cached_property
    def ascending(self) -> Floats:
        return np.sort(self.recorded[~np.isnan(self.recorded)])

    @cached_property
    def median(self) -> float:
        return self.quantile(0.5)

    @cached_property
    def spread(self) -> float:
        """The standard deviation, or less if a long tail inflates it."""
        deviation = float(self.ascending.std()) or 1.0
        return min(deviation, 1.5 * (self.quantile(0.75) - self.quantile(0.25)) or deviation)

    def quantile(self, share: float) -> float:
        return float(self.ascending[round(share * (len(self.ascending) - 1))])

    def of_distinct_values(self, shares: tuple[float, ...]) -> Floats:
        return np.quantile(np.unique(self.ascending), shares, method="nearest")

    @cached_property
    def step(self) -> float:
        """The amount that a measurement's size is given for: the user's, or a round one near its spread."""
        gaps = np.diff(self.ascending)  # No two patients differ by less than the smallest.
        return self.column.per or round_amount(max(self.spread, gaps[gaps > 0].min() if gaps.any() else 0))

    def at(self, values: Floats) -> Floats:
        """[column, value], with NaN where the value is."""
        if self.levels:
            return (values == np.array(self.levels[1:])[:, None]) + 0 * values
        line = (values - self.median) / self.spread
        if not self.knots:
            return line[None]
        knots = (np.array(self.knots)[:, None] - self.median) / self.spread
        cubes = np.maximum(line - knots, 0) ** 3
        slopes = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1])
        return np.vstack([line, (slopes[:-1] - slopes[-1]) / (knots[-1] - knots[0])])

    def curved(self, n_knots: int) -> "Regressor | None":
        """None for categories, and for too few distinct values."""
        if self.levels:
            return None
        knots = np.unique([self.quantile(share) for share in _KNOTS[n_knots]])
        if len(knots) < 3:  # Most patients share one value, such as 0.
            knots = np.unique(self.of_distinct_values((0, 0.2, 0.8, 1) if n_knots > 3 else (0, 0.5, 1)))
        return replace(self, knots=tuple(knots.tolist())) if len(knots) > 2 else None

    def among(self, rows: Bools) -> "Regressor":
        """With only the levels that these rows have."""
        if not self.levels or rows.all():
            return self
        present = set(np.unique(self.recorded[rows]).tolist())
        return replace(self, levels=tuple(level for level in self.levels if level in present) or self.levels[:1])

    def text(self, value: float) -> str:
        if self.levels and self.column.levels:
            return f"“{self.column.levels[int(value)]}”"
        return f"{value:,.10g} {self.column.unit}".rstrip().replace("-", "−")


class Target(NamedTuple):
    """A regression's response: a measurement, an ordered variable's level numbers, or 1 for an event."""

    column: Column
    kind: int
    values: Floats  # NaN where missing
    event: str | None = None  # the level that 1 stands for
    time: Floats | None = None

    @property
    def measure(self) -> str:
        return _MEASURES[self.kind]

    @property
    def text(self) -> str:
        """What the measure is of."""
        label = self.column.label
        return f"a higher {label}" if self.kind == ORDINAL else label + f" “{self.event}”" * (self.event is not None)

    def events(self, rows: Bools) -> int | None:
        return None if self.event is None else int(self.values[rows].sum())

    def information(self, rows: Bools) -> int:
        """The number that limits how many coefficients can be estimated: the events, or the rarer of two groups."""
        if self.kind in (LINEAR, COX):
            return self.events(rows) if self.kind == COX else int(rows.sum())  # type: ignore[return-value]
        return int(rows.sum() - np.bincount(self.values[rows].astype(np.int64), minlength=1).max())


class Patients:
    """A data set's variables by name, as they were recorded and as they are imputed."""

    def __init__(self, data: Dataset) -> None:
        self.data, self._values = data, data.unbinned
        self._columns = dict(zip(data.variables, self._values.columns, strict=True))
        self._terms: dict[str, Regressor] = {}

    def term(self, name: str) -> Regressor:
        if name not in self._terms:
            column = self._columns[name]
            recorded = self.values(column)
            levels = () if _is_measured(column) else _reference_first(column, recorded)
            self._terms[name] = Regressor(column, recorded, levels)
        return self._terms[name]

    def values(self, column: Column, imputation: int | None = None) -> Floats:
        donors = self._values.donors
        rows = donors.rows(column.name, imputation) if donors and imputation is not None else None
        rows, values = self._values.picked_rows(column.name, rows), column.values
        if column.levels and _is_measured(column):
            values = np.append([*map(float, column.levels)], np.nan).take(column.cells, mode="clip")
        return (values if rows is None else values.take(rows)).astype(np.float64, copy=False)

    def normal_scores(self, column: Column) -> Floats:
        rows = self._values.picked_rows(column.name, None)
        scores = np.where(column.missing, np.nan, embedding_of(column).vectors[0].astype(np.float64))
        return scores if rows is None else scores.take(rows)

    def target(self, name: str, beside: str) -> Target:
        """Of several unordered levels, the outcome's event or else the one that `beside` tells best is the event."""
        column, term, data = self._columns[name], self.term(name), self.data
        if column.follow_up and data.follow_up:
            endpoint, time, status, _ = data.follow_up
            return Target(column, COX, (status == EVENT) * 1.0, endpoint.event, time)
        if column.levels is None or (not term.levels and column.event is None):
            return Target(column, LINEAR, term.recorded)
        if column.ordered and len(term.levels) > 2 and column.event is None:
            return Target(column, ORDINAL, term.recorded)
        if name == data.outcome:
            level = usual_event(Variable(name, column.label, column.levels, column.ordered), column.cells, data.source)
        else:
            level = term.levels[-1] if len(term.levels) < 3 else self._best_told(term, self._columns[beside])
        recorded = term.recorded == (level if term.levels else float(column.levels[level]))
        return Target(column, MULTINOMIAL, recorded + 0 * term.recorded, column.levels[level])

    def _best_told(self, term: Regressor, beside: Column) -> int:
        """Never the reference, whose odds ratio would read backwards."""
        embedding, rows = embedding_of(beside), self._values.picked_rows(beside.name, None)
        vectors = embedding.vectors[: embedding.width].astype(np.float64)
        members = term.recorded == np.array(term.levels[1:])[:, None]
        shares, known = members.sum(axis=1, keepdims=True) / len(term.ascending), ~np.isnan(term.recorded)
        scores = (members - shares * known) @ (vectors if rows is None else vectors[:, rows]).T
        return term.levels[1 + int((scores**2 / (shares * (1 - shares))).sum(axis=1).round(6).argmax())]


def round_amount(amount: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    exponent = math.floor(math.log10(amount))
    rounded = (float(f"{digit}e{exponent}") for digit in (1, 2, 5, 10))
    return min(rounded, key=lambda it: abs(math.log(it / amount)))


def _is_measured(column: Column) -> bool:
    if column.levels is None:
        return True
    numbered = column.ordered and len(column.levels) > _MOST_STEPS and all(map(_NUMBER.fullmatch, column.levels))
    return numbered and column.reference is None


def _reference_first(column: Column, recorded: Floats) -> tuple[int, ...]:
    """The reference is the user's, a "no" or a comparator, or else the first level; of unordered ones the commonest."""
    names = column.levels or ()
    sizes = np.bincount(recorded[~np.isnan(recorded)].astype(np.int64), minlength=len(names))
    seen, ranks = np.flatnonzero(sizes).tolist() or [0], frequency_ranks(sizes, names)
    in_order = column.ordered or len(seen) < 3

    def fitness(level: int) -> tuple[bool, bool, bool, int]:
        untreated = means_no_event(names[level]) or bool(_COMPARATOR.match(names[level]))
        treated = bool(_TREATED.match(names[level]))
        return names[level] != column.reference, not untreated, treated, level if in_order else ranks[level]

    reference = min(seen, key=fitness)
    return (reference, *(level for level in seen if level != reference))
