"""Dates in their usual spellings. The order of day and month is taken from the data, never assumed."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bnexplore.core.arrays import Bools, Floats
from bnexplore.core.wording import quoted, words_of
from bnexplore.reading.texts import Distinct, among, as_numpy, matches

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
_TIME = (
    r"(?:(?:t|:|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|[-+]\d\d:?\d\d)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_EITHER_ORDER = rf"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/]{_YEAR}"
_SPELLINGS = (
    r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)日?",
    rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",  # nobody puts the month first with points
    rf"{_WEEKDAY}(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>{_MONTH})[.,]?[-/ ]?{_YEAR}",
    rf"{_WEEKDAY}(?P<month>{_MONTH})\.?[- ](?P<day>\d\d?)(?:st|nd|rd|th)?,?[- ]{_YEAR}",
    _EITHER_ORDER,
)
_LAST_SHORT_YEAR = 2049  # fixed, so that a file reads the same next year
_MOST_STRAYS = 0.1
_DATE_WORDS = {"date", "dt", "dob", "dod", "birthdate", "birthday", "datetime", "datum", "geburtsdatum", "fecha"}
_INTERVAL_WORDS = {"to", "since", "from", "until", "days", "hours", "minutes"}
_SPREADSHEET_EPOCH = np.datetime64("1899-12-30", "us")
_USUAL_SERIAL, _LAST_SERIAL = 7306, 73_051  # 1920 and 2100


@dataclass
class Dates:
    """A date column, with a date for each distinct text under each order of day and month."""

    column: Distinct
    by_order: dict[str, np.ndarray]
    orders: set[str]  # those that its values prove
    notes: list[str] = field(default_factory=list)

    def settled(self, chosen: str | None, orders_in_file: set[str]) -> np.ndarray | None:
        """The date of each row, or None if the order is in doubt."""
        day_first, month_first = self.by_order["dmy"], self.by_order["mdy"]
        in_doubt = ~np.isnat(day_first) & ~np.isnat(month_first) & (day_first != month_first)
        orders = self.orders or ({chosen} if chosen else orders_in_file)
        if len(orders) != 1 and in_doubt.any():
            example = quoted(self.column.spellings(in_doubt)[:1])
            remedy = "Write its dates in one way." if self.orders else "Choose the date order."
            self.notes = [f"kept as text, since {example} could have the day or the month first. {remedy}"]
            return None
        first, second = (month_first, day_first) if orders == {"mdy"} else (day_first, month_first)
        dates = np.where(np.isnat(first), second, first)
        if (is_stray := self.column.is_value & np.isnat(dates)).any():
            self.notes.append(f"{self.column.describe(is_stray)} read as missing, being no date.")
        return dates[self.column.codes]


def parse_dates(column: Distinct) -> Dates | None:
    texts = column.lowered.cast(pa.string())
    fewest = max((1 - _MOST_STRAYS) * column.n_cells(column.is_value), 1)
    is_date = matches(texts, "(?:" + "|".join(_SPELLINGS) + ")" + _TIME) if len(texts) else np.zeros(0, bool)
    if column.n_cells(is_date) < fewest:
        return None
    by_order = {order: np.full(len(texts), "NaT", "datetime64[us]") for order in ("dmy", "mdy")}
    has_short_years = False
    for spelling in _SPELLINGS:
        which = matches(texts, spelling + _TIME)
        if not which.any():
            continue
        parts = pc.extract_regex(texts.filter(which), f"^{spelling}{_TIME}$")
        year, month, day = _number(parts.field("year")), _month(parts.field("month")), _number(parts.field("day"))
        has_short_years |= bool((year < 100).any())
        year = np.where(year < 100, _LAST_SHORT_YEAR - (_LAST_SHORT_YEAR - year) % 100, year)
        time = _time_of_day(parts)
        by_order["dmy"][which] = _days(year, month, day) + time
        by_order["mdy"][which] = _days(year, day, month) + time if spelling == _EITHER_ORDER else by_order["dmy"][which]
    valid: dict[str, Bools] = {order: ~np.isnat(dates) for order, dates in by_order.items()}
    if column.n_cells(valid["dmy"] | valid["mdy"]) < fewest:
        return None
    orders = {order for order, other in (("dmy", "mdy"), ("mdy", "dmy")) if (valid[order] & ~valid[other]).any()}
    notes = [f"two-digit years were read as {_LAST_SHORT_YEAR - 99} to {_LAST_SHORT_YEAR}."] if has_short_years else []
    return Dates(column, by_order, orders, notes)


def dates_from_numbers(name: str, values: Floats) -> tuple[np.ndarray, str] | None:
    """Under a heading that says so, a spreadsheet's day numbers or digits such as 20240131; and a note on which."""
    words = set(words_of(name))
    if not words & _DATE_WORDS or words & _INTERVAL_WORDS or not len(known := values[~np.isnan(values)]):
        return None
    if known.min() >= 1 and np.median(known) >= _USUAL_SERIAL and known.max() <= _LAST_SERIAL:
        dates = _SPREADSHEET_EPOCH + np.round(values * 86_400.0).astype("timedelta64[s]")
        return dates, "numbers were read as a spreadsheet's dates, in which 45292 is 1 January 2024."
    if known.min() >= 1900_01_01 and known.max() <= 2100_12_31 and not (known % 1).any():
        dates = _days(values // 10_000, values // 100 % 100, values % 100)
        if np.count_nonzero(~np.isnat(dates)) == len(known):
            return dates, "numbers were read as dates, in which 20240131 is 31 January 2024."
    return None


def _number(texts: pa.Array) -> Floats:
    return as_numpy(pc.if_else(pc.equal(texts, ""), "0", texts).cast(pa.float64()))


def _month(texts: pa.Array) -> Floats:
    named = pc.index_in(pc.utf8_slice_codeunits(texts, 0, 3), pa.array(_MONTHS))
    return _number(texts) if named.null_count else as_numpy(named) + 1.0


def _time_of_day(parts: pa.StructArray) -> np.ndarray:
    """As on the clock where it was written: a time zone is ignored."""
    hour, half = _number(parts.field("hour")), parts.field("half")
    hour = np.where(among(half, [""]), hour, hour % 12 + 12 * among(half, ["pm"]))
    seconds = 3600 * hour + 60 * _number(parts.field("minute")) + _number(parts.field("second"))
    return np.round(seconds * 1e6).astype("timedelta64[us]")


def _days(year: Floats, month: Floats, day: Floats) -> np.ndarray:
    parts = pd.DataFrame({"year": year, "month": month, "day": day})
    return pd.to_datetime(parts, errors="coerce").to_numpy("datetime64[us]")
