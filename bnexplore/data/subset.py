"""The rows that meet the variable sheet's conditions, and a column's cells in those rows."""

import operator
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.data.cells import Cells, read_cells, words_among
from bnexplore.data.codes import MAX_LEVELS
from bnexplore.data.conditions import AMONG_VALUES, Condition

_COMPARE = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


def meets(condition: Condition, cells: Cells, unmerged: Cells) -> Bools:
    """A missing value meets no condition but "is not", so that "pregnant is not yes" keeps the men."""
    if condition.relation in AMONG_VALUES:
        found = np.any([_equals(value, cells, unmerged) for value in condition.values], axis=0)
        return found if condition.relation == "=" else ~found
    compare, (value,) = _COMPARE[condition.relation], condition.values
    if unmerged.levels is None or words_among(unmerged.levels).empty:
        return compare(_numbers(unmerged), _number(value, unmerged))
    if not unmerged.ordered:
        raise InputError("Its levels have no order to compare by. List those to keep, or those to leave out.")
    if value not in unmerged.levels:
        raise unknown_name("level", value, unmerged.levels[:MAX_LEVELS])
    return compare(unmerged.values, unmerged.levels.tolist().index(value)) & ~unmerged.missing


def _equals(value: str, cells: Cells, unmerged: Cells) -> Bools:
    """A level goes by its new name, or by the one that it had before it was merged."""
    if cells.levels is None:
        return cells.values == _number(value, cells)
    for each in cells, unmerged:
        assert each.levels is not None
        if value in each.levels:
            return each.values == each.levels.get_loc(value)
    raise unknown_name("level", value, cells.levels[:MAX_LEVELS])


def _numbers(cells: Cells) -> Floats:
    return cells.values if cells.levels is None else np.append(cells.levels.astype(float), np.nan).take(cells.values)


def _number(text: str, cells: Cells) -> float:
    if cells.origin == "date":
        day = pd.to_datetime(pd.Series([text]), format="%Y-%m-%d", errors="coerce")
        if day.isna().all():
            raise InputError(f"“{text}” is not a date. Write it as in 2024-01-31.")
        return float(read_cells(day).values[0])
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
        raise InputError(f"“{text}” is not a number. Write one number, as in 18.5, without a unit.")
    return float(text)


def in_rows(cells: Cells, rows: Ints) -> Cells:
    """Without the levels that only other rows have."""
    values = cells.values.take(rows)
    if cells.levels is None:
        return replace(cells, values=values)
    present = np.unique(values[values >= 0])
    places = np.where(values >= 0, present.searchsorted(values), -1).astype(values.dtype)
    return replace(cells, values=places, levels=cells.levels[present])
