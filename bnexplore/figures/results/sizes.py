"""The figures of sizes: a link's contrasts or curve, and the outcome's table and forest plot."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.analysis.sizes.size import Contrast, Size
from bnexplore.analysis.sizes.terms import MEAN_DIFFERENCE
from bnexplore.analysis.verdicts.assessment import Assessment
from bnexplore.core.wording import listed
from bnexplore.figures.chart.figure import Axis, Chart, Line, Mark, Plot, Points, Rule, Texts, most_of

_MOST_ROWS = 30
_WIDEST_RATIO = 100.0
_GREY = 6


class OutcomeRow(NamedTuple):
    size: Size
    place: int  # of the contrast
    verdict: str

    @property
    def contrast(self) -> Contrast:
        return self.size.contrasts[self.place]


def size_axis(size: Size, contrasts: Sequence[Contrast], title: str = "") -> Axis:
    """A ratio's is logarithmic, and ends at 100 either way, so that one wild interval doesn't squeeze the rest."""
    ends = np.array([size.none, *(number for it in contrasts for number in (it.low, it.high))])
    unit = f" ({size.target.column.unit})" * bool(size.target.column.unit and size.measure == MEAN_DIFFERENCE)
    title = title or f"{size.measure.capitalize()}{unit}"
    if size.measure == MEAN_DIFFERENCE:
        margin = 0.06 * (np.nanmax(ends) - np.nanmin(ends)) or 1
        return Axis(title, limits=(np.nanmin(ends) - margin, np.nanmax(ends) + margin))
    low, high = np.clip([min(np.nanmin(ends), 0.9), max(np.nanmax(ends), 1.1)], 1 / _WIDEST_RATIO, _WIDEST_RATIO)
    margin, steps = (high / low) ** 0.05, (1,) if high / low > 300 else (1, 2, 5)
    ticks = [float(f"{step}e{power}") for power in range(-2, 3) for step in steps]
    ticks = ticks if high / low > 5 else [0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.25, 1.5, 2, 3, 4, 5]
    limits = low / margin, high * margin
    return Axis(title, limits=limits, log=True, ticks=[it for it in ticks if limits[0] <= it <= limits[1]])


def intervals(
    size: Size, contrasts: Sequence[Contrast], rows: Sequence[float], axis: Axis, name: str = "", style: int = 0
) -> Points:
    """Estimates with their intervals, cut off at the ends of the axis."""
    estimates, low, high = np.clip(np.reshape([it[3:6] for it in contrasts], (-1, 3)).T, *axis.limits or ())
    return Points(estimates, rows, name, style, [size.with_interval(it) for it in contrasts], (low, high))


def beside(columns: dict[str, Sequence[str]], rows: Axis) -> Plot:
    """Columns of text at the right of a forest plot."""
    marks = [
        Texts(np.full(len(texts), place + 0.5), np.arange(len(texts)), texts=texts)
        for place, texts in enumerate(columns.values())
    ]
    return Plot(marks, Axis(limits=(0, len(columns)), ticks=()), rows, listed(columns).capitalize())


def size_chart(size: Size) -> Chart:
    """A curved link's curve with its band, or else each contrast, crude and adjusted."""
    adjusted = listed((term.column.label for term in size.regression.covariates), most=8)
    caption = f"Adjusted for {adjusted}." if adjusted else "Not adjusted for any other variable."
    title = size.title[0].upper() + size.title[1:]
    if (curve := size.curve) is None:
        return _forest(
            title, [OutcomeRow(size, place, "") for place in range(len(size.pairs))], caption, size.table.copy
        )
    column, points = size.predictor.column, zip(curve.values, curve.estimates, curve.low, curve.high, strict=True)
    along = [Contrast._make(("", value, curve.base, *numbers, np.nan)) for value, *numbers in points]
    up = size_axis(size, along, f"{size.measure.capitalize()} against {size.predictor.text(curve.base)}")
    middle, low, high = np.clip(curve[2:], *up.limits or ())
    hover = [f"{size.with_interval(it)} at {it.value:,.4g}" for it in along]
    marks: list[Mark] = [Line(curve.values, middle, hover=hover, band=(low, high)), Rule(size.none, vertical=False)]
    numbers = {
        column.label: curve.values,
        size.measure.capitalize(): curve.estimates,
        "Low": curve.low,
        "High": curve.high,
    }
    return Chart(
        "Curve",
        [Plot(marks, Axis(column.label + f" ({column.unit})" * bool(column.unit)), up, title)],
        lambda: pd.DataFrame(zip(*numbers.values(), strict=True), columns=list(numbers)),
        f"A restricted cubic spline with its 95% band, over the middle 95% of the patients. {caption}",
    )


def outcome_rows(assessment: Assessment) -> list[OutcomeRow]:
    """Robust predictors come first. What is known only after the outcome is no predictor."""
    outcome, rows = assessment.data.outcome, []
    for a, b, verdict in assessment.judgements[["a", "b", "verdict"]].itertuples(index=False):
        if outcome in (a, b) and (size := assessment.size(a, b)).target.column.name == outcome:
            rows += [OutcomeRow(size, place, verdict) for place in range(len(size.pairs))]
    return rows


def outcome_table(assessment: Assessment, rows: Sequence[OutcomeRow] = ()) -> pd.DataFrame:
    """For readers: one row a level, the reference first, or one a measurement. Of all `outcome_rows` by default."""
    rows = rows or outcome_rows(assessment)
    measure = rows[0].size.measure if rows else "size"
    headers = ["Predictor", "Level or amount", "Patients", "Events", f"Crude {measure}", f"Adjusted {measure}"]
    table = pd.DataFrame([it for row in rows for it in _lines(row)], columns=[*headers, "Verdict", "Adjusted for"])
    return table.drop(columns="Events") if table["Events"].isna().all() else table


def _lines(row: OutcomeRow) -> Iterator[list[object]]:
    size, contrast = row.size, row.contrast
    term, used = size.predictor, size.regression.rows

    def line(text: str, value: float, *sizes: str) -> list[object]:
        members = used & (term.recorded == value) if term.levels else used
        return [term.column.label, text, int(members.sum()), size.target.events(members), *sizes]

    names = term.column.levels if term.levels else None
    if names and not row.place:
        adjusted = listed(it.column.label for it in size.regression.covariates)
        yield line(
            names[int(contrast.base)], contrast.base, "Reference", "Reference", row.verdict.capitalize(), adjusted
        )
    sizes = (size.with_interval(it.contrasts[row.place]) for it in (size.crude, size))
    leads = not (names or row.place)
    about = (row.verdict.capitalize() * leads, listed(it.column.label for it in size.regression.covariates) * leads)
    yield line(names[int(contrast.value)] if names else contrast.text, contrast.value, *sizes, *about)


def forest_chart(assessment: Assessment, rows: Sequence[OutcomeRow] = ()) -> Chart:
    rows = rows or outcome_rows(assessment)
    if not rows:
        return Chart("Forest plot", [Plot([])], lambda: outcome_table(assessment))
    size = rows[0].size
    title = size.title[0].upper() + size.title[1:]
    caption = most_of(_MOST_ROWS, len(rows), "comparisons") + (
        "With 95% intervals. Each is adjusted for the outcome's other direct links, which may be mediators, so it "
        "describes a link and is not the effect of a treatment. A verdict also weighs resamples and the search "
        "through all pairs, so it can disagree with an interval."
    )
    caption += " The randomised exposure is not adjusted." * assessment.data.randomised
    return _forest(title, rows[:_MOST_ROWS], caption, lambda: outcome_table(assessment, rows))


def _forest(title: str, rows: Sequence[OutcomeRow], caption: str, table: Callable[[], pd.DataFrame]) -> Chart:
    size, places = rows[0].size, np.arange(len(rows))
    adjusted, crude = [row.contrast for row in rows], [row.size.crude.contrasts[row.place] for row in rows]
    across = size_axis(size, adjusted + crude)
    down = Axis(categories=[f"{row.size.predictor.column.label} {row.contrast.text}" for row in rows])
    marks: list[Mark] = [Rule(size.none), intervals(size, adjusted, places.tolist(), across)]
    if differ := any(row.size.adjusted_for for row in rows):
        marks[1:] = [
            intervals(size, adjusted, (places - 0.14).tolist(), across, "Adjusted"),
            intervals(size, crude, (places + 0.2).tolist(), across, "Crude", _GREY),
        ]
    texts = {"adjusted size" if differ else "size": [row.size.with_interval(row.contrast) for row in rows]}
    texts |= {"verdict": [row.verdict.capitalize() * (not row.place) for row in rows]} if rows[0].verdict else {}
    plots = [Plot(marks, across, down, title), beside(dict(texts), down)]
    return Chart("Forest plot", plots, table, caption, columns=2, height=100 + 26 * len(rows))
