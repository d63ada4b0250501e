"""Which columns start left out, and why."""

import re

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Floats
from bnexplore.core.wording import words_of
from bnexplore.data.cells import GLANCE, Cells, words_among
from bnexplore.data.codes import MAX_LEVELS
from bnexplore.data.column import Reason
from bnexplore.data.doubts import Credence

BY_CHOICE = Reason("Not ticked for use")
IDENTIFIER = "Identifier"

_ID_WORDS = {"id", "mrn", "ssn", "identifier", "uuid", "pid", "patid", "ptid", "subjid", "usubjid", "seqn"}
_RUN_TOGETHER = re.compile(
    r"(patient|subj(ect)?|record|study|participant|person|case|sample)(id|no|nr|num|number)|(p|pt|pat)?id(no|nr|num)"
)
_NUMBERED = re.compile(r"(\b|[a-z]{3})(no|nr|num|number)$|\b(code|key|ref|serial|accession)$")
_MEASURED = re.compile(r"\b(platelets?|plt|[rw]bc|cells?|count|load|copies|weight|volume|costs?|charges|income)\b")
_REGISTERED = re.compile(r"hosp|chart|record|regist|admission|folder|file|nhs|serial|seq|accession|random|screening")
_PATIENT_WORDS = {"patient", "pat", "pt", "subject", "subj", "record", "participant", "person", "case"}
_NUMBER_WORDS = {"no", "nr", "num", "number", "code", "name"}
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?([ T].*)?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ](\d\d|\d{4})( \d\d?:.*)?")
_FEW = 5  # So few distinct values are categories, whatever the column is called.
_MOST_GRADES = 15  # Up to here, numbers mixed with text are grades, such as 0 to 8 and “>8”.
_STRAY_REPEATS = 0.1  # of the rows
_TELLING_TIES = 12  # that a measurement would have had
_ENOUGH_ROWS = 10  # In fewer rows, any column may be all different.


def lacks_values(reason: Reason | None) -> bool:
    """Whether reading a code as missing may be why the column is left out."""
    return reason is not None and reason.heading in ("Empty", "Mostly empty", "Constant")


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


def reason_to_leave_out(cells: Cells, identifies: bool) -> Reason | None:
    if not cells.n_known:
        return Reason("Empty")
    if cells.origin == "date" or (cells.origin == "text" and cells.levels is not None and _are_dates(cells.levels)):
        return Reason("Date", "an age or an interval can be analysed")
    if identifies:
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


def weigh_as_identifier(name: str, cells: Cells) -> tuple[Credence, str]:
    """With the evidence, as a sentence."""
    if not cells.n_known or cells.origin == "date":
        return Credence.NO, ""
    words = words_of(name)
    if names_patients(name) or _ID_WORDS.intersection(words) or any(map(_RUN_TOGETHER.fullmatch, words)):
        for seen in map(cells.known, (GLANCE, None)):
            n_distinct = len(pd.unique(seen))
            if n_distinct > _FEW or n_distinct == cells.n_known > 2:
                return Credence.SURE, ""
    if cells.n_known < _ENOUGH_ROWS:
        return Credence.NO, ""
    if cells.levels is not None:
        short = len(cells.levels) == cells.n_known and cells.levels.str.count(" ").to_numpy().mean() < 2
        return Credence.SURE if short else Credence.NO, ""
    for seen in map(cells.known, (GLANCE, None)):
        if (seen % 1).any() or len(seen) - len(distinct := np.unique(seen)) > _STRAY_REPEATS * cells.n_known:
            return Credence.NO, ""
    return _weigh_serial_numbers(" ".join(words), distinct, len(seen) - len(distinct))


def _weigh_serial_numbers(name: str, distinct: Floats, n_ties: int) -> tuple[Credence, str]:
    low, high = distinct[0], distinct[-1]
    # A measurement gives each patient half a tie for every value that a unit of its scale holds thereabouts.
    ties_expected = (_FEW / (distinct[_FEW:] - distinct[:-_FEW])).sum() / 2
    counts_rows = low in (0, 1) and high - low + 1 == len(distinct) and not n_ties
    if counts_rows or _MEASURED.search(name):
        return Credence.SURE if counts_rows else Credence.NO, ""
    if ties_expected > _TELLING_TIES + 5 * n_ties:
        sure = not n_ties or bool(_NUMBERED.search(name))
        return (
            Credence.SURE if sure else Credence.LIKELY,
            "Its values repeat far less often than a measurement's would.",
        )
    digits = len(f"{high:.0f}") if low > 0 and len(f"{low:.0f}") == len(f"{high:.0f}") and (distinct % 10).any() else 0
    # Numbers that were handed out may begin with any digit. A platelet count keeps to a part of its decade.
    spread = digits > 4 and (np.histogram(distinct / 10.0**digits, 3, (0.1, 1))[0] > len(distinct) / 5).all()
    evidence = "Its values are whole numbers" + f" of {digits} digits" * (digits > 4)
    evidence += " that hardly ever repeat" if n_ties else " that never repeat"
    if _NUMBERED.search(name) and low >= 0:
        sure = bool(spread or digits > 6 or _REGISTERED.search(name))
        return Credence.SURE if sure else Credence.LIKELY, f"{evidence}, and its name suggests a serial number."
    if digits > 8 and not n_ties:
        return Credence.SURE, ""
    return (
        Credence.LIKELY if spread and not n_ties else Credence.UNLIKELY if digits > 6 else Credence.NO,
        f"{evidence}.",
    )


def _text_reason(levels: pd.Index, n_seen: int) -> Reason | None:
    scattered = len(levels) > MAX_LEVELS or (len(levels) >= _ENOUGH_ROWS and 2 * len(levels) > n_seen)
    if len(levels) > _MOST_GRADES and len(words_among(levels[:GLANCE])) < len(levels[:GLANCE]):
        words = words_among(levels)
        if 0 < 5 * len(words) <= len(levels):
            return Reason("Numbers mixed with text", f"such as “{words.min()}”: list the text as missing codes")
    if scattered and (2 * len(levels) > n_seen or levels.str.len().to_numpy().mean() > 30):
        return Reason("Free text", f"{len(levels):,} different entries")
    return None
