"""Recognising follow-up times. Such a time starts near zero and ends early in the patients who have the event."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats
from bnexplore.core.wording import words_of
from bnexplore.data.codes import GAP
from bnexplore.data.column import Column, spread_rows
from bnexplore.data.doubts import Credence
from bnexplore.data.names import CENSORING, DEATH, STATUS, is_named, means_no_event, plain_names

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
_ASIDES = re.compile(rf"{_TIME}|in|of|or|to|up|the|first|last|s|stat|status|event")
_USUAL = re.compile(rf"^(([a-z] ?)?time|days|weeks|months|os|pfs|dfs|rfs|efs|dss|ttp|f ?u|len ?(fol|fu)){_UNITS}$")
_BARE = re.compile(r"^(t|years|yrs|duration|stop|exit)$")
_SHORT = re.compile(rf"^([a-z]{{0,4}} ?(time|days|months)|time ?[a-z]{{1,8}}|tt[a-z])$|{_BARE.pattern}")
_POSSIBLE = re.compile(r"follow ?up|surv(ival|time|\b)|\b(time|days) (to|until)\b")
_MOST_ROWS = 2000
_MOST_STATUSES = 8
_FEWEST_TIMES = 20
_BEYOND_CHANCE = 2.6  # standard errors
_CLEARLY, _STRIKINGLY = 0.7, 0.8  # how often a patient with the event has a lower value than one without
_ENDS_EARLY = "It starts near zero, and is lower in the patients with the event."


class Ending(NamedTuple):
    level: int  # of the status, whose patients have the lower values
    share: float  # of the pairs in which they do: the area under the ROC curve
    z: float
    skews: tuple[float, float]  # of the values, with and without the event


def weigh_times(outcome: Column, columns: Sequence[Column]) -> dict[str, tuple[Credence, str]]:
    """By the name of each column that may be a follow-up time, with the evidence as a sentence."""
    columns = sorted(columns, key=lambda it: it.name)
    measured = [it for it in columns if it.levels is None and it is not outcome and not _names_a_drug(it)]
    statuses = sorted((it for it in columns if is_status(it)), key=lambda it: (it is not outcome, it.name))
    found = {it: _by_name(it, outcome, statuses[:_MOST_STATUSES]) for it in measured}
    named = any(credence.holds for credence, _ in found.values())
    for column in measured:
        if not found[column][0].holds and (not named or names_alike(column, outcome)):
            found[column] = max(found[column], _by_values(column, outcome), key=lambda verdict: verdict[0])
    times = [it for it in measured if found[it][0].holds][:_MOST_STATUSES]
    for column in measured:
        if found[column][0] < Credence.SURE and any(_ends_with(column, it) for it in times if it is not column):
            found[column] = Credence.SURE, "It often equals another follow-up time."
    return {column.name: verdict for column, verdict in found.items() if verdict[0]}


def is_status(column: Column) -> bool:
    return 2 <= len(column.levels or ()) <= 4 and is_named(column, STATUS)


def names_alike(time: Column, status: Column) -> bool:
    """As `TIMECVD` and `CVD` do, or `os_months` and `os_status`."""
    stems = ["".join(word for word in words_of(it.name) if not _ASIDES.fullmatch(word)) for it in (time, status)]
    of_status = re.sub("stat(us)?$", "", stems[1])
    return len(of_status) > 1 and stems[0].replace("time", "") == of_status


def _names_a_drug(column: Column) -> bool:
    return bool(re.search(r"5.?fu", f"{column.name} {column.label}", re.IGNORECASE))


def _by_name(column: Column, outcome: Column, statuses: Sequence[Column]) -> tuple[Credence, str]:
    """Only a whole name is enough by itself: "follow-up HbA1c" and "time to antibiotics" are not."""
    names = plain_names(column)
    if any(_CLEAR.fullmatch(name) or _runs_until(name, outcome) for name in names):
        return Credence.SURE, "Its name says so."
    usual, suggests = any(map(_USUAL.search, names)), "Its name suggests one."
    if not usual and not any(map(_SHORT.search, names)):
        return Credence.UNLIKELY if any(map(_POSSIBLE.search, names)) else Credence.NO, suggests
    share = max((it.share for status in statuses if (it := early_ending(column, status))), default=0)
    own = early_ending(column, outcome)
    if share >= _CLEARLY or (usual and share) or (own and (usual or names_alike(column, outcome))):
        sure = share or (own and own.share >= _CLEARLY) or "time" in names
        return Credence.SURE if sure else Credence.UNLIKELY, f"{suggests} {_ENDS_EARLY}"
    if share or own:
        return Credence.UNLIKELY, f"{suggests} {_ENDS_EARLY}"
    if usual and is_status(outcome) and _starts_near_zero(_sample(column)):
        return Credence.LIKELY, suggests
    return Credence.UNLIKELY if usual else Credence.NO, suggests


def _runs_until(name: str, outcome: Column) -> bool:
    until = _UNTIL.fullmatch(name)
    what = {word for word in until["what"].split() if not _ASIDES.fullmatch(word) or word == "event"} if until else ()
    return bool(what) and _ENDPOINTS.union(words_of(f"{outcome.name} {outcome.label}")).issuperset(what)


def _by_values(column: Column, outcome: Column) -> tuple[Credence, str]:
    """A strong marker can look the same, so this is never sure. But its values have a long tail in the well too."""
    values = _sample(column)
    if not _starts_near_zero(values, 0.05) or np.isnan(values).mean() > 0.1 or np.nanmax(values) <= 1:
        return Credence.NO, ""
    ending = early_ending(column, outcome)
    if not ending or ending.share < _STRIKINGLY or len(np.unique(values)) < _FEWEST_TIMES:
        unexplained = is_status(outcome) and is_named(column, _BARE)
        return Credence.UNLIKELY if unexplained else Credence.NO, "Its name suggests one."
    if names_alike(column, outcome):
        return Credence.SURE, _ENDS_EARLY
    shaped = ending.skews[0] > 0 and ending.skews[1] < 0.5 and len(words_of(column.label)) == 1
    if is_status(outcome):
        return Credence.LIKELY if shaped else Credence.UNLIKELY, _ENDS_EARLY
    return Credence.UNLIKELY if shaped else Credence.NO, _ENDS_EARLY


def _sample(column: Column) -> Floats:
    return column.cells[spread_rows(len(column.cells), _MOST_ROWS)]


def _starts_near_zero(values: Floats, within: float = 0.25) -> bool:
    return bool(0 <= np.fmin.reduce(values) < within * np.fmax.reduce(values))


def _ends_with(column: Column, time: Column) -> bool:
    """The times to two kinds of event are equal in every patient who had neither."""
    values = _sample(column)
    same = values[values == _sample(time)]
    return len(same) > 0.3 * len(values) and len(np.unique(same)) >= _FEWEST_TIMES


def early_ending(column: Column, status: Column) -> Ending | None:
    """Mann and Whitney's test, of the levels that may be an event against the rest."""
    values, codes = _sample(column), _sample(status)
    if not 2 <= len(levels := status.levels or ()) <= 4 or not _starts_near_zero(values):
        return None
    known = ~np.isnan(values) & (codes != GAP)
    values, codes = values[known], codes[known]
    quiet = [place for place, level in enumerate(levels) if means_no_event(level)]
    # In a column named "censored", 1 is an event in some files and its absence in others.
    events = [place for place in range(len(levels)) if place not in quiet or is_named(status, CENSORING)]
    endings = []
    for level in events:
        early, late = values[codes == level], np.sort(values[codes != level])
        if pairs := len(early) * len(late):
            share = 1 - (late.searchsorted(early) + late.searchsorted(early, "right")).sum() / (2 * pairs)
            if (z := (share - 0.5) * (12 * pairs / (len(values) + 1)) ** 0.5) > _BEYOND_CHANCE:
                endings.append(Ending(level, float(share), z, (_skew(early), _skew(late))))
    return max(endings, key=lambda ending: ending.z, default=None)


def _skew(values: Floats) -> float:
    centred = (values - values.mean()) / (np.ptp(values) or 1)
    return float((centred**3).mean() / (centred.std() ** 3 or 1))


def own_time(outcome: Column, times: Sequence[Column]) -> Column | None:
    """Of several follow-up times, the one that ends with this event."""
    times = [it for it in times if it.missing.mean() <= 0.1]
    times = [it for it in times if names_alike(it, outcome)] or sorted(times, key=lambda it: it.name)
    if len(times) < 2:
        return next(iter(times), None)
    values = np.nan_to_num([_sample(it) for it in times])
    if is_named(outcome, DEATH):  # Nothing is seen after it.
        return times[values.mean(axis=1).argmax()]
    # Without the event, its time runs to the end of follow-up. With it, it is the one that ends soonest.
    quiet = np.isin(_sample(outcome), [it for it, level in enumerate(outcome.levels or ()) if means_no_event(level)])
    if quiet.all() or not quiet.any():
        return None
    to_the_end = (values == values.max(axis=0))[:, quiet].mean(axis=1) >= 0.9
    return times[np.where(to_the_end, values[:, ~quiet].mean(axis=1), np.inf).argmin()] if to_the_end.any() else None
