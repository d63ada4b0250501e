"""Charts of a second table: each link's two sizes, and the calibration of the predictions."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bnexplore.analysis.sizes.size import Size
from bnexplore.analysis.sizes.terms import MEAN_DIFFERENCE
from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, listed, percent
from bnexplore.figures.chart.figure import Axis, Chart, Line, Mark, Plot, Points, Rule, most_of
from bnexplore.models.external.links import Retest
from bnexplore.models.external.result import ExternalValidation

MOST_LINKS_DRAWN = 24
_TABLES, _APART = ("First table", "Second table"), 0.17  # of a row
_WIDEST_RATIO, _WIDEST_DIFFERENCE = 50, 4  # that an axis stretches to for an interval alone


def links_table(result: ExternalValidation) -> pd.DataFrame:
    """As a journal prints it."""
    rows = []
    for link in result.retests:
        first, both = link.first, (link.first, link.second)
        unit = f" ({first.target.column.unit})" * bool(first.measure == MEAN_DIFFERENCE and first.target.column.unit)
        rows.append(
            (
                first.target.text,
                f"{first.predictor.column.label} {first.contrasts[link.shown].text}",
                first.measure.capitalize() + unit,
                *(it.with_interval(it.contrasts[link.shown]) if it else "" for it in both),
                link.result.capitalize(),
                link.reason,
                *(it.n_patients if it else 0 for it in both),
                listed(term.column.label for term in first.regression.covariates),
            )
        )
    columns = ["Size of", "For", "Measure", *_TABLES, "Result", "Reason", "Patients, first", "Patients, second"]
    return pd.DataFrame(rows, columns=[*columns, "Adjusted for"])


def replication_chart(result: ExternalValidation) -> Chart:
    """A forest plot. Ratios and mean differences have an axis each."""
    drawn = ([link for link in result.retests if link.second] or result.retests)[:MOST_LINKS_DRAWN]
    names = [
        f"{it.result.capitalize()}: {it.first.target.text}, for {it.first.predictor.column.label} "
        + it.first.contrasts[it.shown].text
        for it in drawn
    ]
    plots = [plot for ratios in (True, False) if (plot := _forest(drawn, names, ratios))]
    return Chart(
        "Robust links in both tables",
        plots or [Plot([])],
        lambda: links_table(result),
        caption=f"{most_of(len(drawn), len(result.retests), 'links')}Lines are 95% intervals, and the dashed line is "
        "no link. A link's two sizes have the same contrast and adjustment.",
        columns=max(len(plots), 1),
        height=80 + 34 * max(len(drawn), 2),
    )


def _forest(links: Sequence[Retest], names: Sequence[str], ratios: bool) -> Plot | None:
    own = [(row, it) for row, it in enumerate(links) if (it.first.measure != MEAN_DIFFERENCE) == ratios]
    marks: list[Mark] = [Rule(float(ratios))]
    reach = [np.full((3, 1), float(ratios))]
    for style, name in enumerate(_TABLES):
        sized = [(row, it, size) for row, it in own if (size := (it.first, it.second)[style])]
        sized = [(row, it, size) for row, it, size in sized if np.isfinite(size.contrasts[it.shown].estimate)]
        if sized:
            numbers = np.array([_numbers(size, it) for _, it, size in sized]).T
            hover = [
                f"{name}: {it.first.measure} {size.with_interval(size.contrasts[it.shown])}" for _, it, size in sized
            ]
            rows = np.array([row for row, _, _ in sized]) + _APART * (2 * style - 1)
            marks.append(Points(numbers[0], rows, name, style, hover, x_interval=(numbers[1], numbers[2])))
            reach.append(numbers)
    if len(marks) == 1:
        return None
    estimates, lows, highs = np.log(np.hstack(reach)) if ratios else np.hstack(reach)
    widest = np.log(_WIDEST_RATIO) if ratios else _WIDEST_DIFFERENCE
    ends = np.array([min(max(lows.min(), -widest), estimates.min()), max(min(highs.max(), widest), estimates.max())])
    ends += np.array([-0.05, 0.05]) * (np.ptp(ends) or 1)
    low, high = (np.exp(ends) if ratios else ends).tolist()
    measures = listed(dict.fromkeys(it.first.measure for _, it in own), "or").capitalize()
    title = measures if ratios else "Mean difference, in the first table's standard deviations"
    ticks = _ratio_ticks(low, high) if ratios else None
    return Plot(marks, Axis(title, limits=(low, high), log=ratios, ticks=ticks), Axis(categories=names))


def _ratio_ticks(low: float, high: float) -> list[float]:
    """Plotly would label 0.5 as "5"."""
    if high < 5 * low:
        return [it for it in (0.2, 0.3, 0.5, 0.7, 0.9, 1, 1.2, 1.5, 2, 3, 4) if low <= it <= high]
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    steps = (1, 2, 5) if high < 300 * low else (1,)
    return [it for decade in decades for step in steps if low <= (it := step * 10.0**decade) <= high]


def _numbers(size: Size, link: Retest) -> list[float]:
    """Mean differences are in different units, so each is divided by the spread of its variable."""
    contrast, target = size.contrasts[link.shown], link.first.target
    scale = float(np.nanstd(target.values)) or 1 if size.measure == MEAN_DIFFERENCE else 1
    return [value / scale for value in (contrast.estimate, contrast.low, contrast.high)]


def external_calibration_chart(result: ExternalValidation) -> Chart:
    if (found := result.predictions) is None:
        raise InputError(result.obstacle)
    table = found.calibration
    predicted, observed, low, high = table[["predicted", "observed", "low", "high"]].to_numpy().T
    hover = [
        f"{counted(size, 'patient')}: {percent(risk)} predicted, {share:.0%} observed"
        for size, risk, share in zip(table["patients"], predicted, observed, strict=True)
    ]
    top = min(1.1 * max(predicted.max(), high.max()), 1)
    marks: list[Mark] = [
        Line([0, top], [0, top], "Perfect calibration", style=6),
        Points(predicted, observed, "Second table", 1, hover, y_interval=(low, high)),
    ]
    x, y = (Axis(it, limits=(-0.02 * top, 1.02 * top), percent=True) for it in ("Predicted risk", "Observed share"))
    return Chart(
        "Calibration in the second table",
        [Plot(marks, x, y)],
        lambda: table.set_axis(["Patients", "Predicted", "Observed", "95% interval from", "95% interval to"], axis=1),
        caption=f"{counted(len(found.risks), 'patient')}, grouped by their predicted risk of “{found.event_label}”. "
        "Below the diagonal the risk was overstated. Lines are 95% intervals."
        + " The observed shares allow for censoring."
        * (found.observed.horizon is not None),
    )
