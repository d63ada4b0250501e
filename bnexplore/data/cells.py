"""From a pandas column of any dtype to numbers or levels, with the user's edits applied."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api import types

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.wording import quoted
from bnexplore.data.codes import MAX_LEVELS
from bnexplore.data.sheet import Edit, as_text
from bnexplore.reading.raw import Text
from bnexplore.reading.texts import Distinct, missing_texts, unified_text

_MOST_GRADES = 5
_MOST_TIDIED = 100_000  # More distinct texts than this are identifiers or free text, whatever their spelling.
GLANCE = 1000  # cells that settle most questions about a column without a pass over all of it


@dataclass(frozen=True, eq=False)
class Cells:
    """Numbers, with NaN if missing; or places in `levels`, with −1 for gaps. `values` may be the user's own array."""

    origin: str  # "number", "date", "text" or "category"
    values: NDArray[Any]
    levels: pd.Index | None = None
    ordered: bool = True
    n_infinite: int = 0

    @cached_property
    def missing(self) -> Bools:
        return np.isnan(self.values) if self.levels is None else self.values < 0

    @cached_property
    def n_known(self) -> int:
        return len(self.values) - int(np.count_nonzero(self.missing))

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """Of numbers."""
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    def known(self, among_first: int | None = None) -> NDArray[Any]:
        return self.values[:among_first][~self.missing[:among_first]]


def read_cells(series: pd.Series) -> Cells:
    if isinstance(series.dtype, pd.CategoricalDtype):
        names = pd.Index([as_text(level) for level in series.cat.categories], dtype="str")
        return _renamed(Cells("category", series.cat.codes.to_numpy(), names, bool(series.cat.ordered)), names)
    if types.is_bool_dtype(series):
        return Cells("text", series.astype("Int8").to_numpy(np.int8, na_value=-1), pd.Index(["False", "True"]))
    if series.dtype.kind == "M":
        return Cells("date", _years(series))
    if series.dtype.kind == "m":
        series = series.dt.total_seconds() / 86_400
    if series.dtype.kind in "iuf":
        cells = _numbers(series.to_numpy() if series.dtype == np.float64 else series.to_numpy(float, na_value=np.nan))
        return replace(cells, values=_as_written(cells.values)) if series.dtype.kind == "f" else cells
    if not isinstance(series.dtype, pd.StringDtype):
        series = series.astype(object).map(as_text, na_action="ignore").astype("str")
    return _text(series)


def _text(series: pd.Series) -> Cells:
    """Spellings and gap markers, such as `?`, are read as they are in a file."""
    typed = pa.table({"cells": series.array})["cells"].dictionary_encode().combine_chunks()
    codes = typed.indices.fill_null(-1).to_numpy()
    if len(typed.dictionary) > _MOST_TIDIED:
        return Cells("text", codes, pd.Index(typed.dictionary, dtype="str"), ordered=False)
    distinct = Distinct.of(Text(pa.chunked_array([typed.dictionary.cast(pa.string())])))
    names = pd.Index(unified_text(distinct, missing_texts(distinct))[0])
    cells = _renamed(Cells("text", codes.astype(np.min_scalar_type(-len(names) - 1)), names, ordered=False), names)
    return _alphabetical(cells) if len(names) <= GLANCE else cells


def as_declared(cells: Cells, edit: Edit) -> Cells:
    """Missing codes go first, since without them a column may turn out to be numbers."""
    if edit.cuts and (edit.merge or edit.kind in ("categorical", "ordinal")):
        raise InputError("Cut points are for a numeric variable, and levels for a categorical one. Clear one of them.")
    if edit.merge and edit.kind == "numeric":
        raise InputError("A numeric variable has no levels to merge. Clear the merged levels, or make it categorical.")
    cells = without_codes(cells, edit.missing_codes or ())
    if cells.levels is None:
        return cells
    numeric = _kind(edit) == "numeric" or (cells.origin == "text" and _spells_numbers(cells.levels))
    return _as_numbers(cells, cells.levels) if numeric else cells


def with_levels(cells: Cells, edit: Edit) -> Cells:
    """Numbers become levels if they were declared so, or are grades."""
    if cells.levels is not None or _kind(edit) == "numeric":
        return cells
    return _as_levels(cells) if _kind(edit) == "categorical" else _graded(cells)


def _kind(edit: Edit) -> str | None:
    return "numeric" if edit.cuts else "categorical" if edit.merge or edit.kind == "ordinal" else edit.kind


def words_among(levels: pd.Index) -> pd.Index:
    """The levels that aren't numbers."""
    return levels[np.isnan(_parsed(levels))]


def _parsed(texts: pd.Index) -> Floats:
    return pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce").to_numpy(np.float64, na_value=np.nan)


def _years(series: pd.Series) -> Floats:
    years = series.dt.year + (series.dt.day_of_year - 1) / (365 + series.dt.is_leap_year.fillna(False).astype(int))
    return years.to_numpy(np.float64, na_value=np.nan)


def _numbers(values: Floats) -> Cells:
    cells = Cells("number", values)
    if not np.isinf(cells.bounds).any():
        return cells
    infinite = np.isinf(values)
    return Cells("number", np.where(infinite, np.nan, values), n_infinite=int(infinite.sum()))


def _as_written(values: Floats) -> Floats:
    """Single precision holds 5.7 as 5.69999981, which would fall below a cut at 5.7 and miss a missing code."""
    with np.errstate(all="ignore"):
        if _beyond_single(values[:GLANCE]) or not (np.floor(values) < values).any() or _beyond_single(values):
            return values
        scale = 10 ** (6 - np.floor(np.log10(np.abs(values)))).clip(0, 22)
        rounded = np.rint(values * scale) / scale
        return np.where(rounded.astype(np.float32) == values, rounded, values)


def _beyond_single(values: Floats) -> bool:
    return bool((np.abs(values.astype(np.float32) - values) > 0).any())


def _moved(codes: NDArray[Any], places: Ints) -> NDArray[Any]:
    return np.append(places, -1).astype(codes.dtype).take(codes)


def _renamed(cells: Cells, names: pd.Index) -> Cells:
    """Levels given one name become one level, and those given an empty name become gaps."""
    if len(names) <= GLANCE and len(set(filter(_is_name, names.tolist()))) == len(names):  # as it nearly always is
        return replace(cells, levels=names)
    places, found = names.where(names != "").factorize()
    levels = pd.Index(found)
    if len(levels) == len(names):
        return replace(cells, levels=levels)
    in_order = bool((np.diff(places[places >= 0]) >= 0).all())
    return replace(cells, values=_moved(cells.values, places), levels=levels, ordered=cells.ordered and in_order)


def _is_name(text: object) -> bool:
    return isinstance(text, str) and text != ""


def _alphabetical(cells: Cells) -> Cells:
    """With "grade 2" before "grade 10"."""
    assert cells.levels is not None
    keys = [
        (re.sub(r"\d+", lambda digits: digits[0].zfill(20), level.casefold()), level) for level in cells.levels.tolist()
    ]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)
    return replace(cells, values=_moved(cells.values, order.argsort()), levels=cells.levels[order])


def without_codes(cells: Cells, codes: tuple[str, ...]) -> Cells:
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
    if len(levels) and levels[0][:1].isalpha() and levels[0].lower() not in ("inf", "infinity"):
        return False
    parts = (levels[:GLANCE], levels)
    return all(words_among(part).empty and not part.str.match(r"0\d").any() for part in parts)


def _as_numbers(cells: Cells, levels: pd.Index) -> Cells:
    if len(words := words_among(levels)):
        held = quoted(words.sort_values(), 3)
        raise InputError(f"It can't be numeric while it holds {held}. List such values as missing codes.")
    return _numbers(np.append(_parsed(levels), np.nan).take(cells.values))


def _graded(cells: Cells) -> Cells:
    """As levels if the numbers are codes or grades, such as 0/1 or stages 1 to 4, rather than a measurement."""
    grades: list[float] = []
    unmatched = cells.known(GLANCE) if not cells.missing[:GLANCE].all() else cells.known()
    codes = np.full(len(cells.values), -1, np.int8)
    while len(unmatched):
        grades += pd.unique(unmatched).tolist()
        repeated = len(grades) <= _MOST_GRADES and len(codes) >= _MOST_GRADES * len(grades)
        if len(grades) > 2 and not (repeated and all(grade.is_integer() for grade in grades)):
            return cells
        grades.sort()
        codes[:] = -1
        for place, grade in enumerate(grades):
            codes += (cells.values == grade) * np.int8(place + 1)
        unmatched = cells.values[(codes < 0) & ~cells.missing]
    return _named(cells, codes, grades) if grades else cells


def _as_levels(cells: Cells) -> Cells:
    codes, distinct = pd.factorize(cells.values, sort=True)
    return _named(cells, codes, distinct.tolist())


def _named(cells: Cells, codes: NDArray[Any], numbers: list[float]) -> Cells:
    return _renamed(replace(cells, values=codes), pd.Index([as_text(number) for number in numbers], dtype="str"))


def merge_levels(cells: Cells, edit: Edit) -> Cells:
    if cells.levels is None or not edit.merge:
        return cells
    new_name: dict[str, str] = {}
    for group, members in edit.merge:
        if not group:
            raise InputError("A merged level needs a name. Give it one.")
        for member in members:
            if member not in cells.levels and member not in (edit.missing_codes or ()):
                raise unknown_name("level", member, cells.levels[:MAX_LEVELS])
            if new_name.setdefault(member, group) != group:
                raise InputError(f"“{member}” is merged into both “{new_name[member]}” and “{group}”. Keep it in one.")
    return _renamed(cells, pd.Index([new_name.get(level, level) for level in cells.levels], dtype="str"))
