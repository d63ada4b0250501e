"""Guesses at each column's part in the study, which the dashboard shows for the user to correct."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools
from bnexplore.core.wording import words_of
from bnexplore.data.binning import discretise
from bnexplore.data.codes import cross_tabulate
from bnexplore.data.column import Column
from bnexplore.data.follow_up import is_status, names_alike
from bnexplore.data.independence import dependence
from bnexplore.data.leaks import FOLLOW_UP
from bnexplore.data.names import CENSORING, DEATH, is_named, plain_names
from bnexplore.data.survival import likely_time
from bnexplore.data.table import Table

_OUTCOME = re.compile(r"^(primary )?(outcome|end ?point|target)$")
_EVENT = re.compile(
    rf"{DEATH.pattern}|{CENSORING.pattern}|\b(event|relapsed?|recur(rence)?|progression|readmi(ssion|tted)|survived)\b"
    r"|dead$"
)
_DIAGNOSIS = re.compile(r"^(class|diagnosis|disease|label|response|y)$")
_TREATMENTS = [
    re.compile(r"^((study|trial|treatment) )?arms?$|^(rand(om(i[sz](ed|ation))?)?|allocation)( (arm|group))?$"),
    re.compile(r"^(rx|tx|trt|treat|treated|treatment|intervention|therapy|drug|regimen)( (group|code|assigned))?$"),
    re.compile(r"^(chemo|radio|hormone?|immuno) ?(therapy)?$"),
]
_FIXED = re.compile(
    r"^(patient )?(age|sex|gender|male|female|race|ethnicity|ethnic group|genotype|blood (group|type)|abo"
    r"|birth year|year of birth)( (in|at|years?|yrs?|y|group|baseline|entry|diagnosis|admission|enroll?ment))*$"
)
_EARLIER = re.compile(r"\b(history|hx|prior|previous|past|pre|baseline|family|father|mother|menopaus\w+|partum)\b")
_LATER = re.compile(
    r"\b(post(op(erative)?)?|after|follow ?up|fu|at discharge|complications?|adverse|los|length of (\w+ )?stay"
    r"|drop(ped)? ?out|withdr[ae]wn?|off ?(trt|treatment|study))\b"
)
_VISIT = re.compile(r"(?<![a-z])(week|wk|month)[ _.]?[1-9]|_[1-9]\d?_?(m|mo|months?|w|wks?|weeks?)$")
_MOST_TRIED = 4
_LONGEST_SERIES = 6
_BEYOND_CHANCE = 1e-4  # shared among the columns that are tested


class Timing(NamedTuple):
    """When each column was known. Any other was known at baseline."""

    fixed: tuple[str, ...] = ()
    treatment: tuple[str, ...] = ()
    afterwards: tuple[str, ...] = ()
    outcome_is_later: bool = False  # than baseline and treatment, which a diagnosis need not be


def likely_outcome(table: Table) -> str | None:
    """A column named as the outcome; else a status with a follow-up time, an event or a diagnosis. Death goes first."""
    columns = sorted(
        table.columns, key=lambda it: (not is_named(it, DEATH), is_named(it, CENSORING), len(it.name), it.name)
    )
    events = [it for it in columns if _is_event(it)]
    statuses = [it for it in columns if is_status(it) or it in events][:_MOST_TRIED]
    for group in (
        (it for it in columns if is_named(it, _OUTCOME)),
        (it for it in statuses if likely_time(table, it.name)),
        events,
        (it for it in columns if 2 <= len(it.levels or ()) <= 5 and is_named(it, _DIAGNOSIS)),
    ):
        if found := next(iter(group), None):
            return found.name
    return None


def _is_event(column: Column) -> bool:
    return 2 <= len(column.levels or ()) <= 4 and is_named(column, _EVENT) and not is_named(column, _EARLIER)


def likely_exposure(table: Table, outcome: str | None) -> tuple[str | None, bool]:
    """A treatment, and whether it was randomised, as one with arms or a placebo was."""
    columns = table.for_outcome(outcome).columns if outcome else ()
    groups = sorted((it for it in columns if it.levels and it.name != outcome), key=lambda it: it.name)
    if arms := [it for it in groups if is_named(it, _TREATMENTS[0]) or _has_placebo(it)]:
        return arms[0].name, True
    return next((it.name for it in groups if is_named(it, _TREATMENTS[1])), None), False


def _has_placebo(column: Column) -> bool:
    return any("placebo" in words_of(level) for level in column.levels or ())


def likely_timing(table: Table, outcome: str | None, time: str | None, randomised: str | None) -> Timing:
    """`randomised` is the exposure, if it was. Columns that are left out get a place too, in case they come back."""
    columns = {it.name: it for it in table.columns}
    others = [it for it in table.columns if it.name not in (outcome, time)]
    treatment = {it.name for it in others if it.name == randomised or _is_treatment(it)}
    fixed = {it.name for it in others if is_named(it, _FIXED)} - treatment
    others = [it for it in others if it.name not in fixed | treatment and not is_named(it, _EARLIER)]
    later = {it.name for it in others if _is_event(it) or is_named(it, _LATER) or _VISIT.search(it.name.casefold())}
    times = [columns[it.name] for it in table.for_outcome(outcome).entries if it.reason == FOLLOW_UP]
    later |= {it.name for it in others if it in times or (it.levels and any(names_alike(of, it) for of in times))}
    later |= _repeats(others)
    if time in columns:  # What is measured later is lacking in those whose follow-up ended first.
        later |= _linked_to(columns[time], [_presence(it) for it in others if it.missing.any()], falling=True)
    if randomised in columns:  # Nothing known before it can differ between the arms.
        later |= _linked_to(columns[randomised], others)
    gaps = [columns[name].missing for name in later if columns[name].missing.any()]
    later |= {it.name for it in others if len(it.levels or ()) == 2 and any(_marks(it, gap) for gap in gaps)}
    ends = outcome in columns and is_named(columns[outcome], _EVENT)
    first, given, last = (tuple(name for name in columns if name in group) for group in (fixed, treatment, later))
    return Timing(first, given, last, bool(outcome and (time or treatment or ends)))


def _is_treatment(column: Column) -> bool:
    return _has_placebo(column) or any(pattern.search(name) for pattern in _TREATMENTS for name in plain_names(column))


def _repeats(columns: Sequence[Column]) -> set[str]:
    """Later readings of what was first read at time 0: `cd420` and `cd496` beside `cd40`, or `sbp_t1` and `sbp_t0`."""
    stems = {it.name[:-1] for it in columns if re.search(r"[^\W\d_]\w*0$", it.name)}
    series: dict[str, dict[int, str]] = defaultdict(dict)
    for name in (it.name for it in columns):
        for cut in range(max(len(name) - 3, 1), len(name)):
            if name[:cut] in stems and name[cut:].isdecimal() and name[cut] != "0":
                series[name[:cut]][int(name[cut:])] = name
    # Columns that are just numbered, as x0, x1 and x2 are, have no gap in their numbers.
    timed = (it for stem, it in series.items() if max(it) > len(it) or re.search(r"[_. ](t|v|visit)$", stem, re.I))
    return {name for it in timed if len(it) < _LONGEST_SERIES for name in it.values()}


def _presence(column: Column) -> Column:
    return Column(column.name, column.label, (~column.missing).astype(np.uint8), levels=("Missing", "Known"))


def _linked_to(first: Column, columns: Sequence[Column], falling: bool = False) -> set[str]:
    """With `falling`, only those whose lowest level is over twice as common in the lowest third as in the highest."""
    (variable, codes), found = discretise(first, 3, "quantile"), set()
    for column in columns:
        other, other_codes = discretise(column, 3, "quantile")
        counts = cross_tabulate(codes, other_codes, (len(variable.levels), len(other.levels)))
        falls = counts[0, 0] * counts[-1].sum() > 2 * counts[-1, 0] * counts[0].sum()
        if (falls or not falling) and dependence(counts).p_value < _BEYOND_CHANCE / len(columns):
            found.add(column.name)
    return found


def _marks(column: Column, missing: Bools) -> bool:
    """Whether it only says that another column is missing."""
    same = (column.cells == 0) == missing
    return bool(same.all() or not same.any())
