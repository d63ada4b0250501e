"""Two measurements in one cell, as in a blood pressure of 120/80. A ratio, such as an acuity of 20/40, is one."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bnexplore.core.wording import words_of
from bnexplore.reading.numbers import NumberColumn
from bnexplore.reading.texts import Distinct, as_numpy, matches

_PAIR = r"(?P<first>\d{1,3}) ?[/\\] ?(?P<second>\d{1,3})(?: ?mm ?hg)?"
_PRESSURE = re.compile(r"(n?i?a?|s|d)bp|pressure|rr|ta|pa|pap|sys|systolic|mmhg|blutdruck|tension|presi[oó]n|.*血压.*")
_MOST_STRAYS = 0.2


class Pair(NamedTuple):
    parts: dict[str, NumberColumn]  # by what is added to the column's name


def parse_pairs(name: str, column: Distinct) -> Pair | None:
    """Both numbers must vary, and the second must be a diastolic pressure's share of the first."""
    is_pair = matches(column.lowered, _PAIR)
    is_stray = column.is_value & ~is_pair
    if not is_pair.any() or column.n_cells(is_stray) > _MOST_STRAYS * column.n_cells(column.is_value):
        return None
    found = pc.extract_regex(column.lowered.filter(is_pair), f"^{_PAIR}$")
    first, second = (as_numpy(part.cast(pa.float64())) for part in found.flatten())
    is_named = any(map(_PRESSURE.fullmatch, words_of(name)))
    plausible = (first >= (15 if is_named else 60)) & (second > 0.2 * first) & (second < 0.9 * first)
    varies = min(len(set(first)), len(set(second))) >= (2 if is_named else 4)
    if not varies or np.average(plausible, weights=column.counts[is_pair]) < 0.85:
        return None
    parts: dict[str, NumberColumn] = {}
    suffixes = ("systolic", "diastolic") if is_named else ("first number", "second number")
    for suffix, numbers in zip(suffixes, (first, second), strict=True):
        values = np.full(len(is_pair), np.nan)
        values[is_pair] = numbers
        notes = ["read from one column that held two numbers in each cell."]
        if is_stray.any():
            notes.append(f"{column.describe(is_stray)} read as missing, being no pair of numbers.")
        missing = {} if parts else column.missing_counts(~column.is_value)
        parts[suffix] = NumberColumn(values[column.codes], set(), missing, notes)
    return Pair(parts)
