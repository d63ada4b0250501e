"""Dates and times in SPSS, Stata and SAS, which are numbers that only their display format sets apart.

pyreadstat converts just a few spellings of the formats, and drops the days from a length of time.
"""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from bnexplore.core.arrays import Floats
from bnexplore.core.wording import counted
from bnexplore.reading.durations import clock_text
from bnexplore.reading.raw import Text

_EPOCHS = {"SPSS": np.datetime64("1582-10-14", "us"), "Stata": np.datetime64("1960", "us")}
_EPOCHS["SAS"] = _EPOCHS["Stata"]
_WIDTH = r"\d*\.?\d*"
# What a format's numbers count. The first match holds.
_FORMATS = {
    "SPSS": {
        "seconds": rf"([AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS){_WIDTH}",
        "time": rf"TIME{_WIDTH}",
        "elapsed": rf"[DM]TIME{_WIDTH}",
    },
    "Stata": {
        "milliseconds": r"%-?t[cC].*",
        "days": r"%-?t?d.*",
        "weeks": r"%-?tw.*",
        "months": r"%-?tm.*",
        "quarters": r"%-?tq.*",
        "half-years": r"%-?th.*",
    },
    "SAS": {
        "seconds": rf"(DATETIME|DATEAMPM|MDYAMPM|NLDATM[A-Z]*|DT(DATE|MONYY|WKDATX)|([BE]|IS)8601D[NTXZ]){_WIDTH}",
        "days": r"(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQ)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|JULIAN"
        rf"|NLDATE[A-Z]*|([BE]|IS)8601DA){_WIDTH}",
        "time": rf"(TIME|HHMM|TOD|TIMEAMPM|([BE]|IS)8601TM){_WIDTH}",
        "elapsed": rf"MMSS{_WIDTH}",
    },
}
_SECONDS = {"milliseconds": 0.001, "seconds": 1, "days": 86_400}
_MONTHS = {"months": 1, "quarters": 3, "half-years": 6}
_FIRST, _LAST = np.datetime64("1583", "us"), np.datetime64("3000", "us")
_YEAR_IN_MILLISECONDS = 365 * 86_400_000
_STATA_DATE_PART = re.compile(r"[CYyJjDdNn]|[Mm]on")


def stored_times(values: pd.Series, program: str, shown_as: str) -> tuple[pd.Series | Text, list[str]] | None:
    """Dates; or times as text, for the rules that tell a length of time from a time of day; or None for neither."""
    unit = next((unit for unit, pattern in _FORMATS[program].items() if re.fullmatch(pattern, shown_as)), None)
    if unit is None or values.dtype.kind not in "iuf":
        return None
    numbers = values.to_numpy(np.float64)
    shows_only_time = "HH" in shown_as.upper() and not _STATA_DATE_PART.search(shown_as.lstrip("%-")[2:])
    if unit == "milliseconds" and shows_only_time and not (np.abs(numbers) > _YEAR_IN_MILLISECONDS).any():
        return _as_clock(numbers / 1000, False), []
    if unit in ("time", "elapsed"):
        return _as_clock(numbers, unit == "elapsed"), []
    dates = _dates(numbers, unit, _EPOCHS[program])
    n_lost = int((np.isnat(dates) & ~np.isnan(numbers)).sum())
    return pd.Series(dates), [f"{counted(n_lost, 'cell')} read as missing, being no date."] * bool(n_lost)


def _as_clock(seconds: Floats, is_elapsed: bool) -> Text:
    distinct, places = np.unique(seconds, return_inverse=True)
    texts = pa.array([clock_text(value) if np.isfinite(value) else "" for value in distinct.tolist()], pa.string())
    return Text(pa.chunked_array([texts.take(places)]), is_elapsed=is_elapsed)


def _dates(numbers: Floats, unit: str, epoch: np.datetime64) -> np.ndarray:
    if unit in _SECONDS:
        months, seconds = np.zeros(len(numbers)), numbers * _SECONDS[unit]
    elif unit == "weeks":  # Stata's year has 52, and the first starts on 1 January.
        months, seconds = numbers // 52 * 12, numbers % 52 * 7 * 86_400
    else:
        months, seconds = np.floor(numbers) * _MONTHS[unit], np.zeros(len(numbers))
    fits = (np.abs(months) < 1e5) & (np.abs(seconds) < 1e12)
    start = epoch + np.zeros(len(numbers), "timedelta64[us]")
    if unit not in _SECONDS:
        start = epoch.astype("datetime64[M]") + np.where(fits, months, 0).astype("timedelta64[M]")
    dates = start + np.round(np.where(fits, seconds, 0) * 1000).astype("timedelta64[ms]")
    return np.where(fits & (dates >= _FIRST) & (dates < _LAST), dates, np.datetime64("NaT")).astype("datetime64[us]")
