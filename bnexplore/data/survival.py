"""A time-to-event outcome: one variable made from a status column and a follow-up time.

With d_j events, c_j competing events and n_j patients at risk at time t_j:

- the share free of any event is S(t) = Π (1 − (d_j + c_j) / n_j) (Kaplan and Meier, 1958);
- the cumulative incidence is F(t) = Σ S(t_j−) d_j / n_j (Aalen and Johansen, 1978), or 1 − S(t) if none compete;
- the cumulative hazard is H(t) = Σ d_j / n_j (Nelson and Aalen).

Scores with bins see whether the event occurred by a horizon h. For a patient censored at c < h that is unknown, and
leaving such patients out would overstate the risk. So it is drawn, with probability (F(h) − F(c)) / S(c).
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Codes, Floats, Ints
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.wording import counted, quoted
from bnexplore.data.account import usual_event
from bnexplore.data.binning import discretise
from bnexplore.data.codes import GAP, level_sizes, recode
from bnexplore.data.column import CENSORED, COMPETING, EVENT, TIME_OF_OUTCOME, Column, Endpoint, FollowUp
from bnexplore.data.follow_up import early_ending, is_status, names_alike, own_time
from bnexplore.data.leaks import FOLLOW_UP
from bnexplore.data.names import means_no_event
from bnexplore.data.settings import BinSettings
from bnexplore.data.table import Table

_MOST_UNKNOWN = 0.2  # of the patients, at the horizon that is chosen for the user
_HIGHEST_RISK = 0.5
_EARLIEST = 0.25  # of the events
_STREAM = 3


class Curves(NamedTuple):
    """Step functions. Entry 0 is before any time, and entry j holds from `times[j]` on."""

    times: Floats
    at_risk: Ints  # just before that time
    events: Ints
    survival: Floats
    incidence: Floats
    hazard: Floats

    def place(self, time: Floats | float) -> Ints:
        return np.asarray(self.times[1:].searchsorted(time, "right"))

    def at_risk_at(self, times: Floats) -> Ints:
        """The patients who are followed until at least each of these."""
        return np.append(self.at_risk[1:], 0)[self.times[1:].searchsorted(times)]


def estimate_curves(time: Floats, status: Codes) -> Curves:
    times, places = np.unique(time, return_inverse=True)
    censored, events, competing = (
        np.bincount(places[status == kind] + 1, minlength=len(times) + 1) for kind in (CENSORED, EVENT, COMPETING)
    )
    at_risk = (censored + events + competing)[::-1].cumsum()[::-1]
    survival, hazard = (1 - (events + competing) / at_risk).cumprod(), events / at_risk
    incidence = (np.append(1, survival[:-1]) * hazard).cumsum()
    return Curves(np.append(0, times), at_risk, events, survival, incidence, hazard.cumsum())


def table_for(table: Table, settings: BinSettings) -> Table:
    """The table as it is analysed: without what gives the outcome away, and with its time joined to the outcome."""
    table = _with_exposure(table, settings)
    if settings.outcome is None:
        if settings.time is not None:
            raise InputError("A follow-up time needs an outcome. Name the column that says who had the event.")
        return table
    outcome = table.column(settings.outcome)
    if settings.time is None:
        given = [name for name in ("censored", "horizon") if getattr(settings, name) is not None]
        if given:
            raise InputError(f"The setting “{given[0]}” belongs to a time to event. Name the follow-up time too.")
        if settings.event is not None and outcome.levels is None:
            raise InputError(
                f"“{outcome.label}” is a measurement, so none of its values is an event. Leave that unset."
            )
        if settings.event is not None:
            table = table.marked(outcome.name, event=_level(outcome.levels or (), settings.event))
        return table.for_outcome(outcome.name)
    if outcome.follow_up:
        return table
    key = (settings.outcome, settings.time, settings.event, settings.censored, settings.horizon, settings.fill_seed)
    return table.derived.once(key, _followed, table, outcome, table.column(settings.time), settings)


def _with_exposure(table: Table, settings: BinSettings) -> Table:
    if settings.exposure is None:
        if settings.randomised:
            raise InputError("Only an exposure can be randomised. Name the exposure too.")
        return table
    if settings.exposure in (settings.outcome, settings.time):
        raise InputError("The exposure can't be the outcome or its follow-up time. Choose another variable for it.")
    for other in [it.name for it in table.columns if it.exposure and it.name != settings.exposure]:
        table = table.marked(other, exposure=None, always_keep=False, asked_for=False)
    table = table.asking_for(settings.exposure, settings.outcome)
    kind = "randomised" if settings.randomised else "observed"
    return table.marked(settings.exposure, exposure=kind, always_keep=True, asked_for=True)


def likely_time(table: Table, outcome: str | None) -> str | None:
    """The column that seems to be the outcome's follow-up time, if the outcome seems to be its status."""
    categories = {column.name: column for column in table.columns if column.levels}
    if outcome not in categories:
        return None
    status, entries = categories[outcome], table.for_outcome(outcome).entries
    time = own_time(status, [table.column(entry.name) for entry in entries if entry.reason == FOLLOW_UP])
    if time is None or is_status(status) or names_alike(time, status):
        return time.name if time else None
    # A time ends with one kind of event only: beside it, "smoking" is no event.
    if any(map(is_status, categories.values())):
        return None
    strengths = {name: ending.z for name, it in categories.items() if (ending := early_ending(time, it))}
    return time.name if strengths and strengths.get(outcome) == max(strengths.values()) else None


def likely_event(table: Table, outcome: str | None, time: str | None) -> str | None:
    """The level at which follow-up ends early, if that is not the usual event: 0 in a column named "censored"."""
    if outcome is None or time is None or len(levels := (status := table.column(outcome)).levels or ()) != 2:
        return None
    ending, usual = early_ending(table.column(time), status), usual_event(*discretise(status, 2, "quantile"), table)
    return levels[ending.level] if ending and ending.level != usual else None


def may_be_time(column: Column) -> bool:
    """A column of few distinct numbers is read as categories, and can be a follow-up time all the same."""
    return column.levels is None or (len(column.levels) > 2 and all(level.isdecimal() for level in column.levels))


def _followed(table: Table, outcome: Column, time_column: Column, settings: BinSettings) -> Table:
    if time_column is outcome:
        raise InputError("The outcome and its follow-up time are two columns: who had the event, and when.")
    roles, time = _roles(table, outcome, settings), _times(time_column)
    status = recode(outcome.cells, np.array([*roles.values()]))
    status[np.isnan(time)] = GAP
    by_role = [tuple(level for level, role in roles.items() if role == kind) for kind in (EVENT, CENSORED, COMPETING)]
    if not (status == EVENT).any():
        raise InputError(
            f"No patient with a known time has “{outcome.label}” {quoted(by_role[0])}, so there are no events to "
            "analyse. Choose another event or outcome."
        )
    endpoint = Endpoint(time_column.name, time_column.label, time_column.unit, by_role[0][0], by_role[1], by_role[2], 0)
    joined = seen_by_horizon(outcome, FollowUp(endpoint, time, status, time), settings.horizon, settings.fill_seed)
    table = without_time(table.for_outcome(outcome.name), time_column.name)
    return replace(table, columns=tuple(joined if it is outcome else it for it in table.columns))


def without_time(table: Table, time: str | None) -> Table:
    """With that column set aside, as part of the outcome."""
    if time is None:
        return table
    entries = tuple(replace(it, reason=TIME_OF_OUTCOME) if it.name == time else it for it in table.entries)
    return replace(table, columns=tuple(it for it in table.columns if it.name != time), entries=entries)


def seen_by_horizon(outcome: Column, follow_up: FollowUp, horizon: float | None, seed: int) -> Column:
    """The outcome as scores with bins see it, by this horizon or else the usual one. `follow_up.risk` is made anew."""
    endpoint, time, status, _ = follow_up
    known = status != GAP
    curves = estimate_curves(time[known], status[known])
    horizon = horizon or _usual_horizon(curves, time[status == CENSORED], time[status == EVENT])
    endpoint = endpoint._replace(horizon=horizon)
    if not curves.incidence[curves.place(horizon)]:
        raise InputError(f"No event occurs {endpoint.by_horizon}. Choose a later horizon.")
    risk, unknown = ((status == EVENT) & (time <= horizon)).astype(np.float64), (status == CENSORED) & (time < horizon)
    left = curves.place(time[unknown])
    risk[unknown] = (curves.incidence[curves.place(horizon)] - curves.incidence[left]) / curves.survival[left]
    drawn = np.random.default_rng([seed, _STREAM]).random(len(risk)) < risk
    return replace(
        outcome,
        cells=np.where(known, drawn, GAP).astype(np.uint8),
        levels=(f"No event {endpoint.by_horizon}", f"Event {endpoint.by_horizon}"),
        ordered=True,
        follow_up=FollowUp(endpoint, time, status, risk),
    )


def _roles(table: Table, outcome: Column, settings: BinSettings) -> dict[str, int]:
    """Whether each level of the status is the event, censoring or a competing event."""
    if (levels := outcome.levels) is None:
        raise InputError(
            f"With a follow-up time, the outcome says who had the event, but “{outcome.label}” is a measurement. "
            "Choose the status column, or make this one categorical on the variable sheet."
        )
    event, censored = (_level(levels, name) for name in (settings.event, settings.censored))
    if event is not None and event == censored:
        raise InputError(f"“{event}” can't be both the event and censoring. Choose another level for one of them.")
    seen = [level for level, size in zip(levels, level_sizes(outcome.cells, len(levels)), strict=True) if size]
    quiet = [censored] if censored else [level for level in levels if level != event and means_no_event(level)]
    others = [level for level in (seen if len(seen) > 1 else levels) if level not in quiet]
    if event is None and len(others) > 1 and len(seen) > 2:
        raise InputError(
            f"“{outcome.label}” has several levels: {quoted(seen, 8)}. Choose the event among them. The others, "
            "apart from censoring, count as competing events."
        )
    if event is None:
        usual = levels[usual_event(*discretise(outcome, 2, "quantile"), table)]
        event = usual if usual in others or not others else others[0]
    rest = [level for level in seen if level != event]
    if not quiet and len(rest) > 1:
        raise InputError(
            f"Which level of “{outcome.label}” means that follow-up ended with no event: {quoted(rest, 8, 'or')}? "
            "Choose it as the censored level. The others count as competing events."
        )
    roles = {level: COMPETING if quiet and level in rest and level not in quiet else CENSORED for level in levels}
    return roles | {event: EVENT}


def _level(levels: tuple[str, ...], name: str | None) -> str | None:
    if name is not None and name not in levels:
        raise unknown_name("level of the outcome", name, levels)
    return name


def _times(column: Column) -> Floats:
    try:
        time = column.cells if column.levels is None else np.array([*map(float, column.levels), np.nan])
    except ValueError:
        raise InputError(f"The follow-up time “{column.label}” holds text. Choose a column of numbers.") from None
    if column.levels is not None:
        time = time[np.minimum(column.cells, len(column.levels))]
    if negative := int(np.count_nonzero(time < 0)):
        raise InputError(
            f"The follow-up time “{column.label}” is negative in {counted(negative, 'row')}, down to "
            f"{np.nanmin(time):g}. Correct it, or list that value as a missing code on the variable sheet."
        )
    return time


def _usual_horizon(curves: Curves, censoring_times: Floats, event_times: Floats) -> float:
    """A round time, as late as leaves few patients' status unknown and no more than half with the event."""
    most = int(_MOST_UNKNOWN * curves.at_risk[0])
    latest = np.sort(censoring_times)[most] if most < len(censoring_times) else np.inf
    latest = max(latest, np.quantile(event_times, _EARLIEST, method="lower"))
    highest = curves.times[curves.incidence <= _HIGHEST_RISK][-1]
    horizon = float(max(min(latest, highest, event_times.max()), event_times.min()))
    if horizon == 0:
        return horizon
    unit = 5 * 10.0 ** (math.floor(math.log10(horizon)) - 1)
    rounded = float(f"{math.floor(horizon / unit + 1e-9) * unit:.2g}")
    return rounded if rounded >= event_times.min() else horizon
