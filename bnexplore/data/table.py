"""A DataFrame as typed columns, before any binning or filling."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bnexplore.arrays import Floats, Ints
from bnexplore.data.dataset import MAX_LEVELS
from bnexplore.data.sheet import EMPTY_SHEET, Sheet
from bnexplore.errors import InputError

_MOST_GRADES = 5


@dataclass(frozen=True, eq=False)
class Column:
    """A measurement if `levels` is None. Otherwise `values` are level numbers. Gaps are NaN."""

    name: str
    label: str
    values: Floats
    unit: str = ""
    levels: tuple[str, ...] | None = None
    ordered: bool = True


@dataclass(frozen=True, eq=False)
class Table:
    """Rows are in an order derived from their values, so that random draws don't depend on the file's order."""

    columns: tuple[Column, ...]
    names: tuple[str, ...]  # of every column of the frame

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].values)

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(repr(self.names).encode())
        for column in self.columns:
            digest.update(repr((column.name, column.label, column.unit, column.levels, column.ordered)).encode())
            digest.update(column.values.data)
        return digest.hexdigest()

    def take(self, rows: Ints) -> "Table":
        return replace(self, columns=tuple(replace(column, values=column.values[rows]) for column in self.columns))


def table_from_frame(frame: pd.DataFrame, sheet: Sheet = EMPTY_SHEET) -> Table:
    """Display names and units come from `frame.attrs["labels"]` and `frame.attrs["units"]`."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Expected a pandas DataFrame, not {type(frame).__name__}.")
    if frame.empty:
        raise InputError("The table has no rows or no columns. Give one row a patient and one column a variable.")
    labels, units = frame.attrs.get("labels", {}), frame.attrs.get("units", {})
    columns = tuple(
        _typed(series, Column(str(name), labels.get(name, str(name)), np.empty(0), units.get(name, "")))
        for name, series in frame.items()
    )
    return Table(columns, tuple(column.name for column in columns)).take(_order_by_value(columns))


def _typed(series: pd.Series, column: Column) -> Column:
    if pd.api.types.is_numeric_dtype(series) and not pd.api.types.is_bool_dtype(series):
        values = series.to_numpy(np.float64, na_value=np.nan)
        if not _is_graded(values):
            return replace(column, values=values)
        categories = pd.Categorical(values, ordered=True).rename_categories("{:g}".format)
    else:
        categories = pd.Categorical(series)
    levels = tuple(map(str, categories.categories))
    if len(levels) > MAX_LEVELS:
        raise InputError(f"“{column.name}” has {len(levels)} categories, and the limit is {MAX_LEVELS}. Drop it.")
    values = np.where(categories.codes < 0, np.nan, categories.codes)
    return replace(column, values=values, levels=levels, ordered=bool(categories.ordered))


def _is_graded(values: Floats) -> bool:
    """Whether numbers are codes or grades, such as 0/1 or stages 1 to 4, rather than a measurement."""
    distinct = pd.unique(values[~np.isnan(values)])
    repeated = len(values) >= _MOST_GRADES * len(distinct)
    return len(distinct) <= 2 or (len(distinct) <= _MOST_GRADES and repeated and not (distinct % 1).any())


def _order_by_value(columns: tuple[Column, ...]) -> Ints:
    hashes = [pd.util.hash_array(column.values) for column in columns]
    key = np.zeros(len(hashes[0]), np.uint64)
    for place in sorted(range(len(columns)), key=lambda i: (hashes[i].sum(), columns[i].name.casefold())):
        key = key * np.uint64(0x9E3779B97F4A7C15) + hashes[place]
    return key.argsort()
