"""Columns that would spoil the search for an outcome's links: follow-up times, and exact copies."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Ints
from bnexplore.core.wording import quoted, words_of
from bnexplore.data.binning import discretise
from bnexplore.data.codes import cross_tabulate
from bnexplore.data.column import Column, Reason, spread_rows
from bnexplore.data.derived import beyond_coincidence
from bnexplore.data.independence import dependence

FOLLOW_UP = Reason("Follow-up time", "it ends when the outcome occurs, and so gives the outcome away")

_TIME = r"(time|duration|length|period|days?|weeks?|months?|mos?|years?|yrs?)"
_UNITS = rf"( (in|of|{_TIME}))*"
_WATCH = r"(follow ?up|(overall |(disease|event|progression|recurrence|relapse) free )?surv(ival)?|tte|at risk)"
_SHORT_WATCH = r"(f ?u|os|pfs|dfs|rfs|efs|dss|event|death|censor(ing)?|obs(ervation)?|person)"  # with a time word
_CLEAR = re.compile(
    rf"((total|median|{_TIME}( of| in)?) )*{_WATCH} ?{_TIME}?{_UNITS}"
    rf"|{_SHORT_WATCH} ?{_TIME}{_UNITS}|{_TIME}( of| in)? {_SHORT_WATCH}{_UNITS}"
)
_UNTIL = re.compile(rf"{_TIME}{_UNITS} (to|until) (?P<what>.+)")
_ENDPOINTS = {"death", "event", "outcome", "endpoint", "relapse", "recurrence", "progression", "censoring", "censor"}
_ENDPOINTS |= {"follow", "followup", "contact"}
_ASIDES = re.compile(rf"{_TIME}|in|of|or|to|up|the|first|last")
_POSSIBLE = re.compile(
    rf"follow ?up|surv(ival|time|\b)|\b(time|days) (to|until)\b|^(time|days|weeks|months)( (in|{_TIME}))*$"
)
_ROWS_COMPARED = 1000  # before all of them are
_CHANCE = 0.05


def reasons_given(outcome: Column, columns: Sequence[Column]) -> dict[str, Reason]:
    """By the name of each column to leave out. One that the user asked for stays."""
    free = [column for column in columns if column is not outcome and not column.asked_for]
    reasons = {column.name: FOLLOW_UP for column in free if _is_follow_up(column, outcome)}
    others = [column for column in columns if column.name not in reasons]
    others.sort(key=lambda it: (it is not outcome, not it.asked_for, it.name.casefold(), it.name))
    copies = {copy.name: _mirroring(kept) for kept, copy in _copies(others) if not copy.asked_for}
    return reasons | copies


def _mirroring(kept: Column) -> Reason:
    return Reason(f"Mirrors {quoted([kept.label])}", f"it says the same as the column {quoted([kept.name])}")


def may_be_follow_up(column: Column) -> bool:
    """By name. A bare "time" may be one, and "prothrombin time" is not."""
    return any(_POSSIBLE.search(name) or _CLEAR.fullmatch(name) for name in _names(column))


def _names(column: Column) -> list[str]:
    """Those of a measurement, in plain words. 5-FU is a drug."""
    names = dict.fromkeys((column.name, column.label)) if column.levels is None else ()
    return [" ".join(words_of(name)) for name in names if not re.search(r"5.?fu", name, re.IGNORECASE)]


def _is_follow_up(column: Column, outcome: Column) -> bool:
    """The whole name has to say so: "follow-up HbA1c" and "time to antibiotics" don't."""
    for name in _names(column):
        if _CLEAR.fullmatch(name):
            return True
        if until := _UNTIL.fullmatch(name):
            what = {word for word in until["what"].split() if not _ASIDES.fullmatch(word)}
            if what and what <= _ENDPOINTS.union(words_of(f"{outcome.name} {outcome.label}")):
                return True
        if re.fullmatch(f"time{_UNITS}", name) and outcome.levels is not None:
            variable, codes = discretise(column, 3, "quantile")
            counts = cross_tabulate(codes, outcome.cells, (len(variable.levels), len(outcome.levels)))
            return dependence(counts).p_value < _CHANCE
    return False


def _copies(columns: Sequence[Column]) -> Iterator[tuple[Column, Column]]:
    """Each column that tells the rows apart just as an earlier one does, after that one.

    Two copies would take turns in a link from one resample to the next, and neither would look robust.
    """
    rows = spread_rows(len(columns[0].cells), _ROWS_COMPARED)
    alike: dict[tuple[bool, bytes], list[Column]] = defaultdict(list)
    for column in columns:
        alike[column.levels is None, _pattern(column.take(rows)).tobytes()].append(column)
    for group in (group for group in alike.values() if len(group) > 1):
        earliest: dict[bytes, Column] = {}
        for column in group:
            pattern = _pattern(column)
            first = earliest.setdefault(hashlib.sha256(pattern.data).digest(), column)
            if first is not column and beyond_coincidence(np.bincount(pattern + 1)[1:], len(columns)):
                yield first, column


def _pattern(column: Column) -> Ints:
    """A measurement's ranks, or categories numbered as they first appear; −1 where missing."""
    return pd.factorize(column.values, sort=column.levels is None)[0]
