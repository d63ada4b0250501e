"""The curves of a time-to-event outcome in the groups of a predictor, over the numbers at risk."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bnexplore.analysis.survival import GroupedSurvival
from bnexplore.core.arrays import Floats
from bnexplore.core.wording import p_value_text, quoted
from bnexplore.figures.chart.figure import Axis, Chart, Line, Mark, Plot, Rule, Texts

_MOST_STEPS = 400
_MOST_TICKS = 6


def survival_chart(survival: GroupedSurvival, names: Sequence[str] | None = None, fewest: int = 1) -> Chart:
    """A level whose name is "" is left out. A curve ends, and no count is given, once under `fewest` are at risk."""
    predictor, endpoint = survival.predictor, survival.follow_up.endpoint
    names = predictor.levels if names is None else names
    shown = {level: it for level, it in survival.curves.items() if names[level] and it.at_risk[0] >= fewest}
    ends = {level: it.times[it.at_risk >= fewest][-1] for level, it in shown.items()}
    last = max(ends.values(), default=0) or 1
    ticks = _round_times(last)
    counts = {level: [_count(n, fewest) for n in it.at_risk_at(ticks)] for level, it in shown.items()}
    marks: list[Mark] = [_steps(survival, level, names[level], ends[level]) for level in shown]
    if endpoint.horizon <= last:
        marks.append(Rule(endpoint.horizon, name="Horizon"))
    rows = [Texts(ticks, np.full(len(ticks), row), texts=counts[level]) for row, level in enumerate(shown)]
    time = endpoint.time_label + f" ({endpoint.unit})" * bool(endpoint.unit)
    share = "Cumulative incidence" if survival.competes else "Free of the event"
    limits = (-0.05 * last, 1.04 * last)

    def table() -> pd.DataFrame:
        rows = [
            (names[level], at, int(count.replace(",", "")) if fewest == 1 else count, np.nan if "<" in count else value)
            for level in shown
            for at, count, value in zip(ticks, counts[level], survival.shares(level, ticks), strict=True)
        ]
        return pd.DataFrame(rows, columns=[predictor.label, time, "At risk", share])

    heading = f"{survival.event} by {predictor.label}"
    if not np.isnan(survival.log_rank):
        heading += f": {'cause-specific ' * survival.competes}log-rank {p_value_text(survival.log_rank)}"
    plots = [
        Plot(marks, Axis(time, limits=limits, ticks=ticks), Axis(share, limits=(-0.02, 1.02), percent=True), heading),
        Plot(rows, Axis(limits=limits, ticks=()), Axis(categories=[names[it] for it in shown]), "Number at risk"),
    ]
    return Chart(
        "Cumulative incidence curves" if survival.competes else "Kaplan–Meier curves",
        plots if shown else [Plot([])],
        table,
        _caption(survival) + f" A curve ends when fewer than {fewest} patients are at risk." * (fewest > 1),
        height=340,
    )


def _caption(survival: GroupedSurvival) -> str:
    competing = quoted(survival.follow_up.endpoint.competing, 6, "or")
    method = (
        f"Aalen–Johansen estimates of the share who have had the event. A competing event ({competing}) ends a "
        "patient's chance of it; the log-rank test compares the rates among those still at risk."
        if survival.competes
        else "Kaplan–Meier estimates. A censored patient counts until their follow-up ends."
    )
    breach = " The hazards are not proportional." * survival.proportionality.is_breached
    return f"{method} Patients with {survival.predictor.label} recorded, not adjusted for any other variable.{breach}"


def _steps(survival: GroupedSurvival, level: int, name: str, end: float) -> Line:
    curves = survival.curves[level]
    times = curves.times[(curves.events > 0) & (curves.times <= end)]
    times = np.linspace(0, end, _MOST_STEPS) if len(times) > _MOST_STEPS else times
    shares = np.append(0.0 if survival.competes else 1.0, survival.shares(level, times))
    x, y = np.concatenate([[0], times.repeat(2), [end]]), shares.repeat(2)
    return Line(x, y, name, level, [f"{name}: {share:.0%} at {at:,.4g}" for at, share in zip(x, y, strict=True)])


def _round_times(last: float) -> Floats:
    unit = 10.0 ** math.floor(math.log10(last / _MOST_TICKS))
    step = next(unit * multiple for multiple in (1, 2, 5, 10) if last < (_MOST_TICKS + 1) * unit * multiple)
    return np.array([float(f"{place * step:.3g}") for place in range(int(last / step + 1e-9) + 1)])


def _count(patients: int, fewest: int) -> str:
    return f"<{fewest}" if fewest > 1 and patients < fewest else f"{patients:,}"
