"""One column of a table as numbers, its line on the variable sheet, and the variable that binning makes of it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnexplore.core.arrays import Bools, Codes, Floats, Ints
from bnexplore.core.tasks import Item, Result, Shared, run_tasks
from bnexplore.core.wording import listed, quoted
from bnexplore.data.codes import GAP, cross_tabulate
from bnexplore.data.doubts import Doubt

CENSORED, EVENT, COMPETING = range(3)


class Endpoint(NamedTuple):
    """What a time-to-event outcome was made from. `event`, `censored` and `competing` are levels of its status."""

    time: str
    time_label: str
    unit: str
    event: str
    censored: tuple[str, ...]
    competing: tuple[str, ...]
    horizon: float

    @property
    def by_horizon(self) -> str:
        return f"by {self.horizon:,.10g} {self.unit}" if self.unit else f"by time {self.horizon:,.10g}"


class FollowUp(NamedTuple):
    endpoint: Endpoint
    time: Floats
    status: Codes  # `CENSORED`, `EVENT`, `COMPETING`, or `GAP` if it or the time is missing
    risk: Floats  # of the event by the horizon: 0 or 1, unless the patient was censored before it

    def take(self, rows: Ints) -> "FollowUp":
        return FollowUp(self.endpoint, self.time.take(rows), self.status.take(rows), self.risk.take(rows))


@dataclass(frozen=True)
class Variable:
    name: str
    label: str
    levels: tuple[str, ...]
    ordered: bool = False
    cuts: tuple[float, ...] = ()  # of a binned measurement: level i ends at cuts[i], inclusive
    missing_level: bool = False  # whether the last level stands for "missing"


_LONG = 100_000


@dataclass(frozen=True, eq=False)
class Column:
    """A measurement, with NaN if missing, if `levels` is None. Else `cells` are level codes, with `GAP` for gaps."""

    name: str
    label: str
    cells: NDArray[Any]
    unit: str = ""
    levels: tuple[str, ...] | None = None
    ordered: bool = True
    cuts: tuple[float, ...] = ()  # the user's, in place of automatic bins
    cuts_start_bins: bool = True
    always_keep: bool = False
    asked_for: bool = False  # The user ticked it, so no rule leaves it out.
    reference: str | None = None  # the level that the user wants the others set against
    per: float | None = None  # the amount that the user wants a measurement's size for
    follow_up: FollowUp | None = None  # of a time-to-event outcome, whose `cells` are the event by the horizon
    event: str | None = None  # of an outcome with no follow-up time, if the user chose it
    exposure: Literal["observed", "randomised"] | None = None

    @cached_property
    def digest(self) -> str:
        endpoint, *arrays = self.follow_up or (None,)
        described = [getattr(self, field.name) for field in fields(self) if field.name not in ("cells", "follow_up")]
        digest = hashlib.sha256(repr((described, endpoint)).encode())
        for array in (self.cells, *arrays):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    @property
    def missing(self) -> Bools:
        return np.isnan(self.cells) if self.levels is None else self.cells == GAP

    @property
    def values(self) -> Floats:
        """Measurements or level codes, with NaN where missing."""
        return self.cells if self.levels is None else np.where(self.missing, np.nan, self.cells)

    def take(self, rows: Ints) -> "Column":
        return replace(self, cells=self.cells.take(rows), follow_up=self.follow_up and self.follow_up.take(rows))


class Reason(NamedTuple):
    """Why a column is left out."""

    heading: str  # shared by all columns left out on these grounds
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.heading} ({self.detail})" if self.detail else self.heading


TIME_OF_OUTCOME = Reason("Time of the outcome", "it is analysed as part of the outcome")


@dataclass(frozen=True)
class Entry:
    """What was found in a column, whether or not it is used."""

    name: str
    label: str
    kind: str  # one of `KINDS`
    n_missing: int
    contents: str  # its range, or its first levels
    choices: tuple[str, ...] = ()  # its levels before merging, if they are few enough to choose from
    reason: Reason | None = None
    n_patients: int | None = None  # if it identifies patients
    n_infinite: int = 0
    missing_codes: tuple[str, ...] = ()  # read as gaps
    codes_found: tuple[str, ...] = ()  # those of them that the user did not give
    read_as_codes: bool = False  # Its numbers were found to be unordered categories.
    doubts: tuple[Doubt, ...] = ()  # that the sheet doesn't settle

    @property
    def used(self) -> bool:
        return self.reason is None


def named(columns: Sequence[Column | Entry], most: int = 6) -> str:
    """By display name, and by the name in the file too where that is another."""
    names = (quoted([it.label]) + f" ({it.name})" * (it.name.casefold() != it.label.casefold()) for it in columns)
    return listed(names, most=most)


def nested_counts(finer: Column, coarser: Column) -> Floats | None:
    """[level of `finer`, level of `coarser`], if each of the first's has only one of the second's."""
    if finer.levels is None or coarser.levels is None:
        return None
    counts = cross_tabulate(finer.cells, coarser.cells, (len(finer.levels), len(coarser.levels)))
    return counts if (np.count_nonzero(counts, axis=1) <= 1).all() else None


def frequency_ranks(sizes: Ints, names: Sequence[str]) -> Ints:
    """Each level's place, commonest first: a numbering that the order in which levels are listed can't change."""
    order = sorted(range(len(names)), key=lambda level: (-sizes[level], names[level].casefold(), names[level]))
    return np.argsort(order)


def spread_rows(n_rows: int, most: int) -> Ints:
    """At most so many rows. A table's rows are in the order of a hash, so evenly spaced ones are a fair sample."""
    return np.arange(min(most, n_rows)) * n_rows // min(most, n_rows)


def each_column(
    task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], n_rows: int
) -> list[Result]:
    """On all cores if the columns are long enough to repay it."""
    return run_tasks(task, shared, items, "columns") if n_rows >= _LONG else [task(shared, item) for item in items]
