"""Lengths of time that are written like a clock's time, such as 2:30. A time of day is no measurement."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bnexplore.core.wording import words_of
from bnexplore.reading.numbers import NumberColumn
from bnexplore.reading.texts import Distinct, as_numpy, matches

_CLOCK = r"(?P<sign>-?)(?P<first>\d{1,5}):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d(?:\.\d+)?))?"
_LENGTH_WORDS = {"duration", "dur", "length", "elapsed", "interval", "delay", "wait", "waiting", "stay", "los"}
_LENGTH_WORDS |= {"to", "since", "until", "total", "hours", "minutes", "dauer", "duree", "durée", "duracion"}
_CLOCK_WORDS = {"start", "end", "onset", "at", "clock", "day", "wake", "waking", "bedtime", "arrival", "uhrzeit"}
_HOUR_WORDS = {"h", "hh", "hr", "hrs", "hours"}
_MINUTE_WORDS = {"min", "mins", "minutes", "ss", "sec"}
_MORNING = 8  # A column of clock times has some that are later.
_MOST_STRAYS = 0.1


def clock_text(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds)), 60)
    return f"{'-' * (seconds < 0)}{minutes // 60:02}:{minutes % 60:02}:{rest:02}"


def parse_durations(name: str, column: Distinct, is_elapsed: bool) -> NumberColumn | str | None:
    """The durations; or why they stay text; or None for a column of another kind."""
    is_time = matches(column.texts, _CLOCK)
    is_stray = column.is_value & ~is_time
    if not is_time.any() or column.n_cells(is_stray) > _MOST_STRAYS * column.n_cells(column.is_value):
        return None
    parts = pc.extract_regex(column.texts.filter(is_time), f"^{_CLOCK}$")
    first, second, third = (
        as_numpy(pc.utf8_lpad(parts.field(part), 1, "0").cast(pa.float64())) for part in ("first", "second", "third")
    )
    has_seconds = as_numpy(pc.not_equal(parts.field("third"), ""))
    words = set(words_of(name))
    is_ratio = not has_seconds.any() and (first == 1).all()  # such as the titres 1:20 and 1:40
    if is_ratio and not words & (_LENGTH_WORDS - {"to"}):
        return None
    is_short = np.quantile(first, 0.9) < _MORNING and not words & _CLOCK_WORDS
    if not (is_elapsed or words & _LENGTH_WORDS or is_short or first.max() > 24):
        return "kept as text, since it seems to hold times of day. If they are lengths of time, write them as numbers."
    lengths = first + second / 60 + third / 3600
    if has_seconds.any() and first[~has_seconds].max(initial=0) > first[has_seconds].max():
        lengths[~has_seconds] /= 60  # A stopwatch goes from 59:59 to 1:00:00.
    values = np.full(len(is_time), np.nan)
    values[is_time] = np.where(as_numpy(parts.field("sign")) == "-", -1, 1) * lengths
    unit = "hours" if has_seconds.any() or words & _HOUR_WORDS else "minutes" if words & _MINUTE_WORDS else ""
    example = "1:30:00" if has_seconds.any() else "1:30"
    notes = [f"read as a length of time, in which {example} is {f'1.5 {unit}'.strip()}."]
    if is_stray.any():
        notes.append(f"{column.describe(is_stray)} read as missing, being no length of time.")
    return NumberColumn(values[column.codes], set(), column.missing_counts(~column.is_value), notes, unit=unit)
