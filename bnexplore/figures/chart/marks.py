"""A chart's marks, drawn on Matplotlib's axes."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from numpy.typing import ArrayLike

from bnexplore.figures.chart.figure import Bars, Chart, Heatmap, Line, Mark, Points, Rule
from bnexplore.figures.style import (
    DASHES,
    GREY,
    GREY_RAMP,
    GREY_SERIES,
    PAPER,
    RAMP,
    SERIES,
    Palette,
    colour_and_cue,
    rule_cue,
    shades,
)
from bnexplore.study.export_settings import Page

_HATCHES = ("", "/////", ".....", "xxxxx", "\\\\\\\\\\", "-----", "+++++")
_MARKERS = "osD^vXP"
SAMPLE_WIDTH = 3.0  # in ems


class Pen(NamedTuple):
    palette: Palette
    series: tuple[str, ...]
    ramp: tuple[str, ...]
    zoom: float
    rules: list[str]
    patterned: bool


def pen_for(chart: Chart, page: Page) -> Pen:
    palette, series, ramp = (GREY, GREY_SERIES, GREY_RAMP) if page.grey else (PAPER, SERIES, RAMP)
    return Pen(palette, series, ramp, page.text_sizes[0] / 8, chart.rule_names, chart.patterned)


def draw_mark(axes: Axes, mark: Mark, pen: Pen) -> None:
    if isinstance(mark, Heatmap):
        _heatmap(axes, mark, pen)
    elif isinstance(mark, Rule):
        (axes.axvline if mark.vertical else axes.axhline)(mark.at, **_rule_look(mark, pen))
    elif isinstance(mark, Bars):
        _bars(axes, mark, pen)
    else:
        _series(axes, mark, pen)


def draw_sample(sheet: Axes, mark: Mark, left: complex, size: float, pen: Pen) -> None:
    """The mark as the legend shows it."""
    width, y = SAMPLE_WIDTH * size, left.imag
    ends, middle = [left.real, left.real + width], [left.real + width / 2]
    if isinstance(mark, Bars):
        draw_mark(sheet, Bars([width], [y], style=mark.style, horizontal=True, thickness=size, base=left.real), pen)
    if isinstance(mark, Rule):
        sheet.plot(ends, [y, y], **_rule_look(mark, pen))
    if isinstance(mark, Line):
        draw_mark(sheet, Line(ends, [y, y], style=mark.style), pen)
    if isinstance(mark, Points) or (isinstance(mark, Line) and mark.markers):
        draw_mark(sheet, Points(middle, [y], style=mark.style), pen)


def _series(axes: Axes, mark: Line | Points, pen: Pen) -> None:
    colour, cue = colour_and_cue(mark.style)
    look: dict[str, Any] = {"color": pen.series[colour], "marker": _MARKERS[cue], "markersize": 4.4 * pen.zoom}
    if isinstance(mark, Line):
        look |= {"dashes": DASHES[cue], "lw": 1.1 * pen.zoom} | ({} if mark.markers else {"marker": ""})
    else:
        look["ls"] = ""
        _whiskers(axes, mark.y, mark.x_interval, True, pen.palette.faint, pen)
        _whiskers(axes, mark.x, mark.y_interval, False, pen.palette.faint, pen)
    axes.plot(mark.x, mark.y, **look)


def _rule_look(rule: Rule, pen: Pen) -> dict[str, Any]:
    dashes = DASHES[rule_cue(pen.rules.index(rule.name))]
    return {"color": pen.palette.ink if rule.name else pen.palette.faint, "dashes": dashes, "lw": 0.8 * pen.zoom}


def _bars(axes: Axes, bars: Bars, pen: Pen) -> None:
    """One collection: Matplotlib's own bars take a millisecond each."""
    places, lengths = (bars.y, bars.x) if bars.horizontal else (bars.x, bars.y)
    place, length, thickness, base = np.broadcast_arrays(
        *(np.asarray(each, float) for each in (places, lengths, bars.thickness, bars.base))
    )
    across = place[:, None] + thickness[:, None] * [-0.5, -0.5, 0.5, 0.5]
    along = base[:, None] + length[:, None] * [0, 1, 1, 0]
    corners = np.stack((along, across) if bars.horizontal else (across, along), axis=-1)[np.isfinite(length)]
    colour, cue = colour_and_cue(bars.style)
    shapes = PolyCollection(list(corners), facecolor=pen.series[colour], hatch=_HATCHES[cue] * pen.patterned, lw=0)
    shapes.set_hatchcolor("#FFFFFFD0" if pen.palette == GREY else "#FFFFFF80")
    (shapes.sticky_edges.x if bars.horizontal else shapes.sticky_edges.y).extend(set(base))
    axes.add_collection(shapes)
    axes.autoscale_view()
    if bars.interval is not None:
        interval = base + np.asarray(bars.interval[0]), base + np.asarray(bars.interval[1])
        if pen.palette == GREY:  # Black would be lost on a dark bar.
            _whiskers(axes, place, interval, bars.horizontal, "white", pen._replace(zoom=2 * pen.zoom))
        _whiskers(axes, place, interval, bars.horizontal, pen.palette.ink, pen)


def _whiskers(
    axes: Axes, at: ArrayLike, interval: tuple[ArrayLike, ArrayLike] | None, horizontal: bool, colour: str, pen: Pen
) -> None:
    if interval is not None:
        places, low, high = (np.asarray(each, float) for each in (at, *interval))
        (axes.hlines if horizontal else axes.vlines)(places, low, high, color=colour, lw=0.7 * pen.zoom)


def _heatmap(axes: Axes, heatmap: Heatmap, pen: Pen) -> None:
    values = np.asarray(heatmap.values, float)
    colours = np.dstack([shades(np.nan_to_num(values), heatmap.limits, pen.ramp), ~np.isnan(values)])
    y, x = (np.arange(size + 1) - 0.5 for size in values.shape)
    axes.pcolormesh(x, y, colours, edgecolor="white", lw=0.5 * pen.zoom * min(30 / max(values.shape), 1))
