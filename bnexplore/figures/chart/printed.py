"""Draws a chart for a file. Plotly's own export needs a browser, and fetches scripts from the web.

Matplotlib draws the marks and chooses the ticks. All words are set by `frames`.
"""

from io import StringIO
from typing import Any, NamedTuple

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from bnexplore.figures.chart.figure import Axis, Bars, Chart, Heatmap, Line, Mark, Plot, Points, Rule, Texts
from bnexplore.figures.chart.frames import TICK_LENGTH, Frame, arrange, axis_ticks, round_values, tick_label
from bnexplore.figures.sheet import Footer, Paragraph, document, footer, matplotlib_lock, moved, paragraph
from bnexplore.figures.style import (
    BAND_OPACITY,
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
from bnexplore.study.export_settings import USUAL_PAGE, Page

_RAMP_WIDTH = 16.0  # in ems
_LOOK: dict[Any, Any] = {"svg.hashsalt": "bnexplore", "hatch.linewidth": 0.55}
_HATCHES = ("", "/////", ".....", "xxxxx", "\\\\\\\\\\", "-----", "+++++")
_MARKERS = "osD^vXP"
_SAMPLE_WIDTH = 3.0  # in ems


class Pen(NamedTuple):
    palette: Palette
    series: tuple[str, ...]
    ramp: tuple[str, ...]
    zoom: float
    rules: list[str]
    patterned: bool


def _pen_for(chart: Chart, page: Page) -> Pen:
    palette, series, ramp = (GREY, GREY_SERIES, GREY_RAMP) if page.grey else (PAPER, SERIES, RAMP)
    return Pen(palette, series, ramp, page.text_sizes[0] / 8, chart.rule_names, chart.patterned)


def chart_sheet(chart: Chart, page: Page = USUAL_PAGE) -> str:
    """The chart, with its legend and caption, as an SVG document with live text."""
    pen = _pen_for(chart, page)
    with matplotlib_lock, style.context(["default", _LOOK]):
        figure = Figure(dpi=72, frameon=False)
        plots = [_plot(figure, plot, pen) for plot in chart.plots]
        ticks = [
            (axis_ticks(axes, plot, vertical=False), axis_ticks(axes, plot, vertical=True))
            for axes, plot in zip(plots, chart.plots, strict=True)
        ]
        frames, size, below, height = arrange(chart, ticks, page, lambda size: _footer(chart, page, size, pen))
        figure.set_size_inches(page.width / 72, height / 72)
        sheet = _blank_axes(figure)
        sheet.set(xlim=(0, page.width), ylim=(height, 0))
        words = []
        for axes, plot, frame in zip(plots, chart.plots, frames, strict=True):
            low = frame.at(0, 1)
            box = low.real / page.width, 1 - low.imag / height, frame.size.real / page.width, frame.size.imag / height
            axes.set_position(box)
            words += [_axis_lines(plot, frame, pen), frame.svg(), _cell_texts(plot, frame, pen)]
        top = 1j * (height - below.height)
        for mark, at in zip(chart.legend, below.samples, strict=True):
            _draw_sample(sheet, mark, top + at, size, pen)
        FigureCanvasSVG(figure).print_svg(drawn := StringIO(), metadata={"Date": None})
    marks = drawn.getvalue().partition("</metadata>")[2].rpartition("</svg>")[0]
    grid = "".join(_grid_lines(plot, frame) for plot, frame in zip(chart.plots, frames, strict=True))
    return document(chart.title, grid + marks + "".join(words) + moved(below.svg, top), page, height)


def _blank_axes(figure: Figure) -> Axes:
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    return axes


def _plot(figure: Figure, plot: Plot, pen: Pen) -> Axes:
    axes = _blank_axes(figure)
    axes.set(xscale="log" if plot.x.log else "linear", yscale="log" if plot.y.log else "linear")
    for mark in plot.marks:
        _draw_mark(axes, mark, pen)
    for axis, name in ((plot.x, "xlim"), (plot.y, "ylim")):
        if axis.categories is not None:
            ends = -0.5, max(len(axis.categories), 1) - 0.5
            axes.set(**{name: ends if name == "xlim" else ends[::-1]})
        elif axis.limits:
            axes.set(**{name: axis.limits})
    return axes


def _lines(ends: list[tuple[complex, complex]], colour: str, width: float) -> str:
    path = "".join(f"M{p.real:.2f},{p.imag:.2f}L{q.real:.2f},{q.imag:.2f}" for p, q in ends)
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width:g}"/>' if ends else ""


def _grid_lines(plot: Plot, frame: Frame) -> str:
    shares = [at for at, _ in frame.y.ticks] if plot.y.categories is None else []
    return _lines([(frame.at(0, at), frame.at(1, at)) for at in shares], "#E4E4E4", 0.5)


def _axis_lines(plot: Plot, frame: Frame, pen: Pen) -> str:
    if plot.is_table or any(isinstance(mark, Heatmap) for mark in plot.marks):
        return ""
    length = TICK_LENGTH * frame.title.size
    ends = [(frame.at(0, 0), frame.at(0, 1)), (frame.at(0, 1), frame.at(1, 1))]
    ends += [(frame.at(at, 1), frame.at(at, 1) + 1j * length) for at, _ in frame.x.ticks]
    ends += [(frame.at(0, at), frame.at(0, at) - length) for at, _ in frame.y.ticks]
    return _lines(ends, pen.palette.ink, 0.6 * pen.zoom)


def _cell_texts(plot: Plot, frame: Frame, pen: Pen) -> str:
    parts = []
    for mark in plot.marks:
        if isinstance(mark, Texts) and plot.x.limits and plot.y.categories:
            across, down = np.interp(np.asarray(mark.x, float), plot.x.limits, (0, 1)), np.add(mark.y, 0.5)
            for text, *place in zip(mark.texts, across, down / len(plot.y.categories), strict=True):
                parts.append(Paragraph((text,), frame.title.size).svg(frame.at(*place), 0.5, 0.5))
        if isinstance(mark, Heatmap) and mark.text_format:
            rows, columns = mark.texts.shape
            for (y, x), text in np.ndenumerate(mark.texts):
                at = frame.at((x + 0.5) / columns, (y + 0.5) / rows)
                parts.append(Paragraph((text,) if text else (), frame.title.size).svg(at, 0.5, 0.5, ink="#000000"))
    return "".join(parts)


def _footer(chart: Chart, page: Page, size: float, pen: Pen) -> Footer:
    """The colour scale of each heatmap, then the legend and the caption."""
    top, parts = 0.0, []
    for heatmap in chart.scales:
        (low, high), name = heatmap.limits, paragraph(heatmap.name, page.width - 2 * page.margin, size)
        corner = complex(page.margin + 1.5 * size, top + name.height + 0.2 * size)
        parts += [name.svg(complex(page.margin, top)), _ramp(corner, size, pen)]
        whole = heatmap.text_format.endswith(".0f")
        for value in round_values(Axis(), low, high, 4, whole) if high > low else [low]:
            at = corner + complex(_RAMP_WIDTH * size * (value - low) / (high - low or 1), size)
            label = Paragraph((tick_label(value, heatmap.text_format.endswith("%")),), size)
            parts += [_lines([(at, at + 0.25j * size)], pen.palette.ink, 0.5), label.svg(at + 0.3j * size, 0.5)]
        top = corner.imag + 3 * size
    rest = footer([mark.name for mark in chart.legend], chart.caption, _SAMPLE_WIDTH * size, page, size)
    return Footer([at + 1j * top for at in rest.samples], "".join(parts) + moved(rest.svg, 1j * top), top + rest.height)


def _ramp(corner: complex, size: float, pen: Pen) -> str:
    stops = "".join(f'<stop offset="{i / (len(pen.ramp) - 1):.3f}" stop-color="{c}"/>' for i, c in enumerate(pen.ramp))
    name = f"ramp-{corner.imag:.0f}"
    box = f'x="{corner.real:.2f}" y="{corner.imag:.2f}" width="{_RAMP_WIDTH * size:g}" height="{size:g}"'
    return f'<linearGradient id="{name}">{stops}</linearGradient><rect {box} fill="url(#{name})"/>'


def _draw_mark(axes: Axes, mark: Mark, pen: Pen) -> None:
    if isinstance(mark, Heatmap):
        _heatmap(axes, mark, pen)
    elif isinstance(mark, Rule):
        (axes.axvline if mark.vertical else axes.axhline)(mark.at, **_rule_look(mark, pen))
    elif isinstance(mark, Bars):
        _bars(axes, mark, pen)
    elif not isinstance(mark, Texts):
        _series(axes, mark, pen)


def _draw_sample(sheet: Axes, mark: Mark, left: complex, size: float, pen: Pen) -> None:
    """The mark as the legend shows it."""
    width, y = _SAMPLE_WIDTH * size, left.imag
    ends, middle = [left.real, left.real + width], [left.real + width / 2]
    if isinstance(mark, Bars):
        _draw_mark(sheet, Bars([width], [y], style=mark.style, horizontal=True, thickness=size, base=left.real), pen)
    if isinstance(mark, Rule):
        sheet.plot(ends, [y, y], **_rule_look(mark, pen))
    if isinstance(mark, Line):
        _draw_mark(sheet, Line(ends, [y, y], style=mark.style), pen)
    if isinstance(mark, Points) or (isinstance(mark, Line) and mark.markers):
        _draw_mark(sheet, Points(middle, [y], style=mark.style), pen)


def _series(axes: Axes, mark: Line | Points, pen: Pen) -> None:
    colour, cue = colour_and_cue(mark.style)
    look: dict[str, Any] = {"color": pen.series[colour], "marker": _MARKERS[cue], "markersize": 4.4 * pen.zoom}
    if isinstance(mark, Line):
        look |= {"dashes": DASHES[cue], "lw": 1.1 * pen.zoom} | ({} if mark.markers else {"marker": ""})
        if mark.band is not None:
            axes.fill_between(mark.x, *mark.band, color=look["color"], alpha=BAND_OPACITY, lw=0)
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
