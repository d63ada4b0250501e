"""A DataFrame as typed columns, before any binning or filling."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bnexplore.arrays import Ints, Words
from bnexplore.data.cautions import Caution, table_cautions
from bnexplore.data.column import Column, Entry, frequency_ranks
from bnexplore.data.entries import headings_of, read_column
from bnexplore.data.sheet import EMPTY_SHEET, Sheet
from bnexplore.errors import InputError, unknown_name


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Rows are in an order derived from their values, so that random draws don't depend on the file's order."""

    columns: tuple[Column, ...]  # those that are used
    entries: tuple[Entry, ...]  # of every column of the frame
    file_rows: Ints  # each row's position in the frame
    remarks: tuple[str, ...] = ()  # made when the file was read
    whole: "Table | None" = None  # the table that this is a sample or a shuffled copy of

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of every column of the frame."""
        return tuple(entry.name for entry in self.entries)

    @property
    def n_rows(self) -> int:
        return len(self.file_rows)

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(repr((self.entries, self.remarks)).encode())
        described = [field.name for field in fields(Column) if field.name != "values"]
        for column in self.columns:
            digest.update(repr([getattr(column, name) for name in described]).encode())
            digest.update(column.values.data)
        return digest.hexdigest()

    @cached_property
    def cautions(self) -> tuple[Caution, ...]:
        """What deserves a second look whatever the settings, such as a column that repeats another."""
        return self.whole.cautions if self.whole else table_cautions(self)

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
        columns = tuple(replace(column, values=column.values[rows]) for column in self.columns)
        return replace(self, columns=columns, file_rows=self.file_rows[rows], whole=self.whole or self)

    def shuffled(self, rng: np.random.Generator) -> "Table":
        """Each column in a random order of its own, so that nothing is linked."""
        by_name = sorted(self.columns, key=lambda column: (column.name.casefold(), column.name))
        values = {column.name: rng.permutation(column.values) for column in by_name}
        columns = tuple(replace(column, values=values[column.name]) for column in self.columns)
        return replace(self, columns=columns, whole=self.whole or self)

    def __repr__(self) -> str:
        return f"Table: {self.n_rows:,} rows, {len(self.columns):,} of {len(self.entries):,} columns used"


def table_from_frame(frame: pd.DataFrame, sheet: Sheet = EMPTY_SHEET) -> Table:
    """Display names, units and remarks come from `frame.attrs`: "labels", "units" and "notes"."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Expected a pandas DataFrame, not {type(frame).__name__}.")
    if frame.empty:
        raise InputError("The table has no rows or no columns. Give one row a patient and one column a variable.")
    bare = pd.DataFrame(frame, copy=False)  # Each column of the frame itself would get a deep copy of `attrs`.
    bare.attrs = {}
    headed = zip(bare.items(), headings_of(frame, sheet), strict=True)
    entries, columns = [], []
    for (_, series), heading in headed:
        entry, column = read_column(series, heading)
        entries.append(entry)
        columns += [column] if column else []
    order = _order_by_value(columns, len(frame))
    for place, column in enumerate(columns):  # One at a time, so that a large table is never held twice.
        columns[place] = replace(column, values=column.values[order])
    notes = frame.attrs.get("notes")
    remarks = tuple(map(str, notes)) if isinstance(notes, list | tuple) else ()
    return Table(tuple(columns), tuple(entries), order, remarks)


def _order_by_value(columns: Sequence[Column], n_rows: int) -> Ints:
    """Each column's hashes are salted with their own total and then added, so the columns' order doesn't count."""
    key = np.zeros(n_rows, np.uint64)
    salts: set[int] = set()
    for column in sorted(columns, key=lambda column: (column.name.casefold(), column.name)):
        hashes = _hashes(column)
        salt = int(hashes.sum()) | 1
        while salt in salts:  # Columns with the same counts of values would otherwise be interchangeable.
            salt = (salt * 0x9E3779B97F4A7C15 + 2) % 2**64
        salts.add(salt)
        hashes *= np.uint64(salt)
        key += hashes
    return key.argsort()


def _hashes(column: Column) -> Words:
    if column.levels is None:
        return pd.util.hash_array(column.values)
    codes = np.fmin(column.values, len(column.levels)).astype(np.intp)
    ranks = frequency_ranks(np.bincount(codes, minlength=len(column.levels)), column.levels)
    return pd.util.hash_array(np.append(ranks + 1.0, np.nan))[codes]
