"""A DataFrame as typed columns, before any binning or imputation."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Ints
from bnexplore.core.cache import Cache
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.wording import listed
from bnexplore.data.column import Column, Entry, Reason, each_column
from bnexplore.data.doubts import IS_TIME, Doubt
from bnexplore.data.entries import read_columns
from bnexplore.data.leaks import leaks_given
from bnexplore.data.row_order import order_by_value
from bnexplore.data.sheet import EMPTY_SHEET, Sheet


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Rows are in an order derived from their values, so that random draws don't depend on the file's order."""

    columns: tuple[Column, ...]  # those that are used
    entries: tuple[Entry, ...]  # of every column of the frame
    sheet: Sheet = field(default=EMPTY_SHEET, kw_only=True)  # that it was read under
    file_rows: Ints  # each row's position in the frame
    remarks: tuple[str, ...] = ()  # made when the file was read
    whole: "Table | None" = None  # the table that this is a sample or a shuffled copy of
    aside: tuple[Column, ...] = ()  # that `for_outcome` left out
    conditions: str = ""  # that its rows meet, such as "Age is at least 18"
    n_excluded: int = 0  # the frame's rows that don't
    screened_for: str | None = None  # the outcome, if `for_outcome` made this

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of every column of the frame."""
        return tuple(entry.name for entry in self.entries)

    @property
    def n_rows(self) -> int:
        return len(self.file_rows)

    @cached_property
    def n_missing(self) -> int:
        """In the columns that are used. A sample gives the whole table's."""
        return sum(entry.n_missing for entry in self.entries if entry.used)

    @property
    def has_automatic_bins(self) -> bool:
        return any(column.levels is None and not column.cuts for column in self.columns)

    @cached_property
    def digest(self) -> str:
        described = (
            self.entries,
            self.remarks,
            self.conditions,
            self.n_excluded,
            [column.digest for column in self.columns],
        )
        return hashlib.sha256(repr(described).encode()).hexdigest()

    @cached_property
    def derived(self) -> Cache:
        """What is worked out from the table once. None of it may refer to the table, or that would never be freed."""
        return Cache(capacity=12)

    def for_outcome(self, outcome: str | None) -> "Table":
        """Without the columns that would spoil the search for its links. A sample keeps the whole table's."""
        column = next((column for column in self.columns if column.name == outcome), None)
        if column is None or self.whole or self.screened_for == outcome:
            return self
        return self.derived.once(column.name, self._without, column) or self

    def marked(self, name: str, **roles: Any) -> "Table":
        """With these fields of one column changed."""
        column = self.column(name)
        if all(getattr(column, role) == value for role, value in roles.items()):
            return self
        columns = tuple(replace(it, **roles) if it is column else it for it in self.columns)
        return self.derived.once((name, *roles.items()), partial(replace, self, columns=columns))

    def _without(self, outcome: Column) -> "Table | None":
        reasons, doubts = leaks_given(outcome, self.columns)
        if not reasons and not doubts:
            return None
        entries = tuple(_screened(it, reasons.get(it.name), doubts.get(it.name)) for it in self.entries)
        kept, aside = ([it for it in self.columns if (it.name in reasons) == out] for out in (False, True))
        return replace(
            self, columns=tuple(kept), entries=entries, aside=(*self.aside, *aside), screened_for=outcome.name
        )

    def asking_for(self, name: str, outcome: str | None) -> "Table":
        """With a column that `for_outcome` left out, in place of its copy."""
        if self.whole or not (found := [replace(it, asked_for=True) for it in self.aside if it.name == name]):
            return self
        columns = sorted([*self.columns, *found], key=lambda it: self.names.index(it.name))
        entries = tuple(replace(it, reason=None) if it.name == name else it for it in self.entries)
        aside = tuple(it for it in self.aside if it.name != name)
        return replace(self, columns=tuple(columns), entries=entries, aside=aside, screened_for=None).for_outcome(
            outcome
        )

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        for entry in self.entries:
            if entry.name == name:
                raise InputError(
                    f"“{entry.label}” is left out of the analysis. The reason: {entry.reason}. "
                    "Choose another variable, or set this one to be used on the variable sheet."
                )
        raise unknown_name("column", name, self.names)

    def take(self, rows: Ints) -> "Table":
        """These rows. Kinds, levels and the choice of columns stay those of the whole table."""
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, file_rows=self.file_rows[rows], whole=self.whole or self)

    def shuffled(self, rng: np.random.Generator) -> "Table":
        """Each column in a random order of its own, so that nothing is linked."""
        by_name = sorted(self.columns, key=lambda column: (column.name.casefold(), column.name))
        orders = {column.name: rng.permutation(self.n_rows) for column in by_name}
        columns = tuple(column.take(orders[column.name]) for column in self.columns)
        return replace(self, columns=columns, whole=self.whole or self)

    def __repr__(self) -> str:
        return f"Table: {self.n_rows:,} rows, {len(self.columns):,} of {len(self.entries):,} columns used"


def table_from_frame(frame: pd.DataFrame, sheet: Sheet = EMPTY_SHEET) -> Table:
    """Display names, units and the like come from `frame.attrs`: "labels", "units", "notes" and "footnotes"."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Expected a pandas DataFrame, not {type(frame).__name__}.")
    if frame.empty:
        raise InputError("The table has no rows or no columns. Give one row a patient and one column a variable.")
    read = read_columns(frame, sheet)
    conditions = listed(it.describe(entry.label) for entry, *_, met in read if met for it in sheet.of(entry.name).rows)
    rows = np.flatnonzero(np.all([met for it in read for met in it.met], axis=0)) if conditions else None
    if rows is not None:
        if not len(rows):
            raise InputError(f"There is no row in which {conditions}. Change or remove a condition.")
        read = read_columns(frame, sheet, rows)
    entries, used = tuple(it.entry for it in read), [it.column for it in read if it.column]
    order = order_by_value(used, len(frame) if rows is None else len(rows))
    columns = each_column(_reordered, order, used, len(frame))
    notes = frame.attrs.get("notes")
    remarks = tuple(map(str, notes)) if isinstance(notes, list | tuple) else ()
    file_rows, n_excluded = order if rows is None else rows[order], len(frame) - len(order)
    return Table(tuple(columns), entries, file_rows, remarks, conditions=conditions, n_excluded=n_excluded, sheet=sheet)


def _screened(entry: Entry, reason: Reason | None, doubt: Doubt | None) -> Entry:
    """Of a column that is left out, only whether it should be is worth asking."""
    if not (reason or doubt):
        return entry
    others = () if reason else (it for it in entry.doubts if it.topic != IS_TIME)
    return replace(entry, reason=reason, doubts=(*others, *filter(None, [doubt])))


def _reordered(order: Ints, column: Column) -> Column:
    column = column.take(order)
    if column.levels is None:
        np.add(column.cells, 0.0, out=column.cells)  # Turns −0.0 into 0.0.
    return column
