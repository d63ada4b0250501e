"""From a pandas column of any dtype to numbers or levels, with the user's edits applied."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from bnexplore.arrays import Floats
from bnexplore.data.variable import MAX_LEVELS
from bnexplore.data.reading.distinct import Distinct
from bnexplore.data.reading.raw import Text
from bnexplore.data.reading.spellings import text_gaps, unified_text
from bnexplore.data.sheet import Edit, as_text
from bnexplore.errors import InputError, unknown_name

_MOST_GRADES = 5
GLANCE = 1000  # cells that settle most questions about a column without a pass over all of it


@dataclass(frozen=True, eq=False)
class Cells:
    """Numbers, or places in `levels`. Gaps are NaN."""

    origin: str  # "number", "date", "text" or "category"
    values: Floats
    levels: pd.Index | None = None
    ordered: bool = True
    n_infinite: int = 0


def read_cells(series: pd.Series) -> Cells:
    if isinstance(series.dtype, pd.CategoricalDtype):
        names = pd.Index([as_text(level) for level in series.cat.categories], dtype="str")
        return _renamed(Cells("category", _floats(series.cat.codes), names, bool(series.cat.ordered)), names)
    if types.is_bool_dtype(series):
        return Cells("text", series.to_numpy(np.float64, na_value=np.nan), pd.Index(["False", "True"]))
    if series.dtype.kind == "M":
        return Cells("date", _years(series))
    if series.dtype.kind == "m":
        return _numbers((series / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan))
    if series.dtype.kind in "iuf":
        return _numbers(series.to_numpy(np.float64, na_value=np.nan))
    if not isinstance(series.dtype, pd.StringDtype):
        series = series.astype(object).map(as_text, na_action="ignore").astype("str")
    return _text(series)


def _text(series: pd.Series) -> Cells:
    """Spellings and gap markers, such as `?`, are read as they are in a file."""
    distinct = Distinct.of(Text(pa.table({"cells": series})["cells"].cast(pa.large_string())))
    codes, names = unified_text(distinct, text_gaps(distinct))[0].factorize()
    cells = Cells("text", _floats(codes), names, ordered=False)
    return _alphabetical(cells) if len(names) <= GLANCE else cells


def apply_edit(cells: Cells, edit: Edit) -> Cells:
    """Missing codes first, since without them a column may turn out to be numbers, or grades."""
    if edit.cuts and (edit.merge or edit.kind == "categorical"):
        raise InputError("Cut points are for a numeric variable, and levels for a categorical one. Clear one of them.")
    if edit.merge and edit.kind == "numeric":
        raise InputError("A numeric variable has no levels to merge. Clear the merged levels, or make it categorical.")
    kind = "numeric" if edit.cuts else "categorical" if edit.merge else edit.kind
    cells = _without(cells, edit.missing_codes)
    if cells.levels is not None and (kind == "numeric" or (cells.origin == "text" and _spells_numbers(cells.levels))):
        cells = _as_numbers(cells, cells.levels)
    if cells.levels is None and (kind == "categorical" or (kind is None and _is_graded(cells))):
        cells = _as_levels(cells)
    return _merged(cells, edit) if edit.merge else cells


def distinct_values(cells: Cells) -> tuple[str, ...]:
    """As the sheet spells them. Empty if there are too many to be levels."""
    if cells.levels is not None:
        return tuple(cells.levels) if len(cells.levels) <= MAX_LEVELS else ()
    distinct = _few_distinct(cells.values, MAX_LEVELS)
    return () if distinct is None else tuple(map(as_text, distinct.tolist()))


def words_among(levels: pd.Index) -> pd.Index:
    """The levels that aren't numbers."""
    return levels[np.isnan(_parsed(levels))]


def _floats(codes: pd.Series | np.ndarray) -> Floats:
    return np.where(codes < 0, np.nan, codes)


def _parsed(texts: pd.Index) -> Floats:
    return pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce").to_numpy(np.float64, na_value=np.nan)


def _years(series: pd.Series) -> Floats:
    years = series.dt.year + (series.dt.day_of_year - 1) / (365 + series.dt.is_leap_year.fillna(False).astype(int))
    return years.to_numpy(np.float64, na_value=np.nan)


def _numbers(values: Floats) -> Cells:
    finite = np.isfinite(values)
    if finite.all():
        return Cells("number", _as_written(values + 0.0))  # Adding zero turns −0.0 into 0.0.
    return Cells("number", _as_written(np.where(finite, values + 0.0, np.nan)), n_infinite=int(np.isinf(values).sum()))


def _as_written(values: Floats) -> Floats:
    """Single precision holds 5.7 as 5.69999981, which would fall below a cut at 5.7 and miss a missing code."""
    with np.errstate(all="ignore"):
        for part in (values[:GLANCE], values):
            if (np.abs(part.astype(np.float32) - part) > 0).any():
                return values
        if not (np.abs(np.rint(values) - values) > 0).any():
            return values
        scale = 10 ** (6 - np.floor(np.log10(np.abs(values)))).clip(0, 22)
        rounded = np.rint(values * scale) / scale
        return np.where(rounded.astype(np.float32) == values, rounded, values)


def _look_up(values: Floats, table: Floats) -> Floats:
    return np.append(table, np.nan)[np.fmin(values, len(table)).astype(np.intp)]


def _renamed(cells: Cells, names: pd.Index) -> Cells:
    """Levels given one name become one level, and those given an empty name become gaps."""
    places, levels = names.where(names != "").factorize()
    if len(levels) == len(names):
        return replace(cells, levels=levels)
    in_order = bool((np.diff(places[places >= 0]) >= 0).all())
    values = _look_up(cells.values, _floats(places))
    return replace(cells, values=values, levels=levels, ordered=cells.ordered and in_order)


def _alphabetical(cells: Cells) -> Cells:
    """With "grade 2" before "grade 10"."""
    assert cells.levels is not None
    keys = [(re.sub(r"\d+", lambda digits: digits[0].zfill(20), level.casefold()), level) for level in cells.levels]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)
    return replace(cells, values=_look_up(cells.values, order.argsort().astype(np.float64)), levels=cells.levels[order])


def _without(cells: Cells, codes: tuple[str, ...]) -> Cells:
    if not codes:
        return cells
    numbers = _parsed(pd.Index(codes))
    numbers = numbers[~np.isnan(numbers)]
    if cells.levels is None:
        return replace(cells, values=np.where(np.isin(cells.values, numbers), np.nan, cells.values))
    spelt = cells.levels.str.lower().isin([code.lower() for code in codes])
    return _renamed(cells, cells.levels.where(~spelt & ~np.isin(_parsed(cells.levels), numbers), ""))


def _spells_numbers(levels: pd.Index) -> bool:
    """Leading zeros mark codes, such as 007."""
    parts = (levels[:GLANCE], levels)
    return all(words_among(part).empty and not part.str.match(r"0\d").any() for part in parts)


def _as_numbers(cells: Cells, levels: pd.Index) -> Cells:
    if len(words := words_among(levels)):
        listed = ", ".join(f"“{word}”" for word in words.sort_values()[:3])
        raise InputError(f"It can't be numeric while it holds {listed}. List such values as missing codes.")
    return _numbers(_look_up(cells.values, _parsed(levels)))


def _few_distinct(values: Floats, most: int) -> Floats | None:
    for part in (values[:GLANCE], values):
        distinct = pd.unique(part)
        distinct = distinct[~np.isnan(distinct)]
        if len(distinct) > most:
            return None
    return np.sort(distinct)


def _is_graded(cells: Cells) -> bool:
    """Whether numbers are codes or grades, such as 0/1 or stages 1 to 4, rather than a measurement."""
    distinct = _few_distinct(cells.values, _MOST_GRADES)
    if distinct is None or not len(distinct):
        return False
    return len(distinct) <= 2 or (len(cells.values) >= _MOST_GRADES * len(distinct) and not (distinct % 1).any())


def _as_levels(cells: Cells) -> Cells:
    codes, distinct = pd.factorize(cells.values, sort=True)
    names = pd.Index([as_text(number) for number in distinct.tolist()], dtype="str")
    return _renamed(replace(cells, values=_floats(codes)), names)


def _merged(cells: Cells, edit: Edit) -> Cells:
    assert cells.levels is not None
    new_name: dict[str, str] = {}
    for group, members in edit.merge:
        if not group:
            raise InputError("A merged level needs a name. Give it one.")
        for member in members:
            if member not in cells.levels and member not in edit.missing_codes:
                raise unknown_name("level", member, cells.levels[:MAX_LEVELS])
            if new_name.setdefault(member, group) != group:
                raise InputError(f"“{member}” is merged into both “{new_name[member]}” and “{group}”. Keep it in one.")
    return _renamed(cells, pd.Index([new_name.get(level, level) for level in cells.levels], dtype="str"))
