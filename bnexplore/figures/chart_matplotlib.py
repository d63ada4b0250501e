"""Draws a chart for a file. Plotly's own export needs a browser, and fetches scripts from the web."""

import threading
from io import StringIO
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from bnexplore.figures.chart import Axis, Bars, Chart, Heatmap, Line, Mark, Points, Rule
from bnexplore.figures.style import FONTS, PAPER, RAMP, SERIES
from bnexplore.figures.text import wrap

_WIDTH = 510.0  # points
_FONT_SIZE = 8.0
_POINTS_A_PIXEL = 0.66
_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\", "----", "++++")
_MARKERS = "osD^vXP"
_DASHES = ("-", "--", ":", "-.")
_LOOK: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Liberation Sans", "Arial", "Helvetica"],
    "font.size": _FONT_SIZE,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "bnexplore",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "hatch.linewidth": 0.5,
}
_drawing = threading.Lock()  # The look is global state.

for _font in FONTS.glob("*.ttf"):
    font_manager.fontManager.addfont(_font)


def chart_sheet(chart: Chart) -> str:
    """The chart, with its legend and caption, as an SVG document with live text."""
    with _drawing, mpl.rc_context(_LOOK):
        height = chart.rows * chart.height * _POINTS_A_PIXEL + 40
        figure = Figure((_WIDTH / 72, height / 72), layout="constrained")
        entries: dict[str, Any] = {}
        for place, plot in enumerate(chart.plots, 1):
            axes = figure.add_subplot(chart.rows, chart.columns, place)
            for mark in plot.marks:
                handle = _draw(axes, mark)
                if mark.name and not isinstance(mark, Heatmap):
                    entries.setdefault(_text(mark.name, 150), handle)
            _label(axes, plot.x, vertical=False)
            _label(axes, plot.y, vertical=True)
            axes.set_title(_text(plot.title, 0.8 * _WIDTH / chart.columns), loc="left", size=_FONT_SIZE, weight="bold")
        if entries:
            figure.legend(entries.values(), entries, loc="outside upper left", ncols=3, frameon=False)
        if chart.caption:
            figure.supxlabel(_text(chart.caption, _WIDTH - 20), x=0.01, ha="left", size=_FONT_SIZE)
        figure.savefig(document := StringIO(), format="svg", metadata={"Date": None, "Creator": None})
    return document.getvalue()


def _text(text: str, width: float) -> str:
    return "\n".join(wrap(text, width, _FONT_SIZE))


def _label(axes: Axes, axis: Axis, vertical: bool) -> None:
    side, name = (axes.yaxis, "y") if vertical else (axes.xaxis, "x")
    side.set_label_text(_text(axis.title, 150 if vertical else 400))
    if axis.log:
        axes.set(**{f"{name}scale": "log"})
        side.set_major_formatter("{x:,g}")
        side.set_minor_formatter("")
    if axis.limits:
        axes.set(**{f"{name}lim": axis.limits})
    if axis.percent:
        side.set_major_formatter(PercentFormatter(1, decimals=0))
    if axis.categories is not None:
        count = len(axis.categories)
        crowded = not vertical and count > 10
        names = [_text(category, 200 if vertical or crowded else 320 / count) for category in axis.categories]
        side.set_ticks(range(count), names, rotation=90 if crowded else 0)
        axes.set(**{f"{name}lim": (count - 0.5, -0.5) if vertical else (-0.5, count - 0.5)})


def _draw(axes: Axes, mark: Mark) -> Any:
    if isinstance(mark, Heatmap):
        return _heatmap(axes, mark)
    if isinstance(mark, Rule):
        return (axes.axvline if mark.vertical else axes.axhline)(mark.at, color=PAPER.faint, ls="--", lw=1)
    style = mark.style % len(SERIES)
    if isinstance(mark, Bars):
        return _bars(axes, mark, style)
    look: dict[str, Any] = {"color": SERIES[style], "marker": _MARKERS[style], "markersize": 4}
    if isinstance(mark, Line):
        look |= {} if mark.markers else {"marker": ""}
        return axes.plot(mark.x, mark.y, ls=_DASHES[style % len(_DASHES)], lw=1.1, **look)[0]
    assert isinstance(mark, Points)
    errors = {"xerr": _errors(mark.x, mark.x_interval), "yerr": _errors(mark.y, mark.y_interval)}
    return axes.errorbar(mark.x, mark.y, ls="", ecolor=PAPER.faint, elinewidth=0.8, **errors, **look)[0]


def _bars(axes: Axes, bars: Bars, style: int) -> Any:
    look: dict[str, Any] = {"color": SERIES[style], "hatch": _HATCHES[style], "edgecolor": "white", "linewidth": 0}
    look["error_kw"] = {"ecolor": PAPER.ink, "elinewidth": 0.6}
    if bars.horizontal:
        return axes.barh(bars.y, bars.x, bars.thickness, bars.base, xerr=_errors(bars.x, bars.interval), **look)
    return axes.bar(bars.x, bars.y, bars.thickness, bars.base, yerr=_errors(bars.y, bars.interval), **look)


def _errors(values: ArrayLike, interval: tuple[ArrayLike, ArrayLike] | None) -> Any:
    return None if interval is None else np.abs([np.subtract(values, end) for end in interval])


def _heatmap(axes: Axes, heatmap: Heatmap) -> None:
    values, (low, high) = np.asarray(heatmap.values), heatmap.limits
    edges = [np.arange(size + 1) - 0.5 for size in values.shape]
    colours = LinearSegmentedColormap.from_list("amount", RAMP)
    mesh = axes.pcolormesh(edges[1], edges[0], values, cmap=colours, vmin=low, vmax=high, edgecolor="white", lw=0.5)
    axes.figure.colorbar(mesh, ax=axes, label=heatmap.name, aspect=30)
    for (y, x), value in np.ndenumerate(values):
        if heatmap.text_format and not np.isnan(value):
            ink = "white" if value > (low + high) / 2 else PAPER.ink
            axes.text(x, y, format(value, heatmap.text_format), ha="center", va="center", color=ink)
