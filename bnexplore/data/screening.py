"""Which columns start left out, and why."""

import re

import numpy as np
import pandas as pd

from bnexplore.core.wording import words_of
from bnexplore.data.cells import GLANCE, Cells, words_among
from bnexplore.data.codes import MAX_LEVELS
from bnexplore.data.column import Reason

BY_CHOICE = Reason("Not ticked for use")
IDENTIFIER = "Identifier"

_ID_WORDS = {"id", "mrn", "ssn", "identifier", "uuid", "pid", "patid", "ptid", "subjid", "usubjid", "seqn"}
_RUN_TOGETHER = re.compile(r"(patient|subject|record|study|participant|person|case|sample)(id|no|nr|number)")
_PATIENT_WORDS = {"patient", "pat", "pt", "subject", "subj", "record", "participant", "person", "case"}
_NUMBER_WORDS = {"no", "nr", "num", "number", "code", "name"}
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?([ T].*)?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ](\d\d|\d{4})( \d\d?:.*)?")
_FEW = 5  # So few distinct values are categories, whatever the column is called.
_MOST_GRADES = 15  # Up to here, numbers mixed with text are grades, such as 0 to 8 and “>8”.
_ENOUGH_ROWS = 10  # In fewer rows, any column may be all different.


def names_patients(name: str) -> bool:
    """Whether the header is that of a patient's number, rather than a site's or a visit's."""
    words = {"id" if _RUN_TOGETHER.fullmatch(word) else word for word in words_of(name)}
    if words <= _NUMBER_WORDS or words == {"study"}:
        return False
    return words <= _ID_WORDS | _PATIENT_WORDS | _NUMBER_WORDS | {"study"}


def unusable(cells: Cells) -> Reason | None:
    """Why the column can't be used even on request."""
    if not cells.n_known:
        return Reason("Empty")
    if cells.levels is not None and len(cells.levels) > MAX_LEVELS:
        return Reason("Too many categories", f"it has {len(cells.levels):,}, and the limit is {MAX_LEVELS}")
    return None


def reason_to_leave_out(name: str, cells: Cells) -> Reason | None:
    if not cells.n_known:
        return Reason("Empty")
    if cells.origin == "date" or (cells.origin == "text" and cells.levels is not None and _are_dates(cells.levels)):
        return Reason("Date", "an age or an interval can be analysed")
    if _is_identifier(name, cells):
        return Reason(IDENTIFIER)
    if 2 * cells.n_known < len(cells.values):
        return Reason("Mostly empty", f"{len(cells.values) - cells.n_known:,} of {len(cells.values):,} rows lack it")
    if _is_constant(cells):
        return Reason("Constant")
    if cells.origin == "text" and cells.levels is not None and (reason := _text_reason(cells.levels, cells.n_known)):
        return reason
    return unusable(cells)


def _is_constant(cells: Cells) -> bool:
    if cells.levels is None:
        return cells.bounds[0] == cells.bounds[1]
    if cells.origin == "category":  # Its declared levels count, so that a rare one may be absent from a sample.
        return len(cells.levels) < 2
    return np.count_nonzero(cells.values == cells.values.max()) == cells.n_known


def _are_dates(levels: pd.Index) -> bool:
    if not any(map(_DATE.fullmatch, levels[:GLANCE].tolist())):
        return False
    return bool(np.mean(levels.str.fullmatch(_DATE.pattern)) > 0.8)


def _is_identifier(name: str, cells: Cells) -> bool:
    words = words_of(name)
    if names_patients(name) or _ID_WORDS.intersection(words) or any(map(_RUN_TOGETHER.fullmatch, words)):
        for seen in map(cells.known, (GLANCE, None)):
            n_distinct = len(pd.unique(seen))
            if n_distinct > _FEW or n_distinct == cells.n_known > 2:
                return True
    if cells.n_known < _ENOUGH_ROWS:
        return False
    if cells.levels is not None:
        return len(cells.levels) == cells.n_known and cells.levels.str.count(" ").to_numpy().mean() < 2
    for seen in map(cells.known, (GLANCE, None)):
        if (seen % 1).any() or len(pd.unique(seen)) < len(seen):
            return False
    low, high = cells.bounds
    counts_rows = low in (0, 1) and high - low + 1 == len(seen)
    # A measurement with this range would have given a dozen ties, and there are none.
    too_distinct = len(seen) ** 2 / 2 > 12 * (high - low + 1)
    fixed_length = low >= 1e6 and len(f"{low:.0f}") == len(f"{high:.0f}") and (seen % 10).any()
    return bool(counts_rows or too_distinct or fixed_length)


def _text_reason(levels: pd.Index, n_seen: int) -> Reason | None:
    scattered = len(levels) > MAX_LEVELS or (len(levels) >= _ENOUGH_ROWS and 2 * len(levels) > n_seen)
    if len(levels) > _MOST_GRADES and len(words_among(levels[:GLANCE])) < len(levels[:GLANCE]):
        words = words_among(levels)
        if 0 < 5 * len(words) <= len(levels):
            return Reason("Numbers mixed with text", f"such as “{words.min()}”: list the text as missing codes")
    if scattered and (2 * len(levels) > n_seen or levels.str.len().to_numpy().mean() > 30):
        return Reason("Free text", f"{len(levels):,} different entries")
    return None
