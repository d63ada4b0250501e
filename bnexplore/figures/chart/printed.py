"""Draws a chart for a file. Plotly's own export needs a browser, and fetches scripts from the web.

Matplotlib draws the marks and chooses the ticks. All words are set by `chart_frames`.
"""

import threading
from io import StringIO
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from bnexplore.figures.chart.figure import Axis, Chart, Heatmap, Plot
from bnexplore.figures.chart.frames import TICK_LENGTH, Frame, arrange
from bnexplore.figures.chart.marks import SAMPLE_WIDTH, Pen, draw_mark, draw_sample, pen_for
from bnexplore.figures.chart.ticks import axis_ticks, round_values, tick_label
from bnexplore.figures.sheet import Footer, Paragraph, document, footer, moved, paragraph
from bnexplore.figures.style import (
    needs_white_text,
    shades,
)
from bnexplore.study.export_settings import USUAL_PAGE, Page

_RAMP_WIDTH = 16.0  # in ems
_LOOK: dict[Any, Any] = {"svg.hashsalt": "bnexplore", "hatch.linewidth": 0.55}
_drawing = threading.Lock()  # The look is global state.


def chart_sheet(chart: Chart, page: Page = USUAL_PAGE) -> str:
    """The chart, with its legend and caption, as an SVG document with live text."""
    pen = pen_for(chart, page)
    with _drawing, style.context(["default", _LOOK]):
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
            draw_sample(sheet, mark, top + at, size, pen)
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
        draw_mark(axes, mark, pen)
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
    if any(isinstance(mark, Heatmap) for mark in plot.marks):
        return ""
    length = TICK_LENGTH * frame.title.size
    ends = [(frame.at(0, 0), frame.at(0, 1)), (frame.at(0, 1), frame.at(1, 1))]
    ends += [(frame.at(at, 1), frame.at(at, 1) + 1j * length) for at, _ in frame.x.ticks]
    ends += [(frame.at(0, at), frame.at(0, at) - length) for at, _ in frame.y.ticks]
    return _lines(ends, pen.palette.ink, 0.6 * pen.zoom)


def _cell_texts(plot: Plot, frame: Frame, pen: Pen) -> str:
    parts = []
    for mark in plot.marks:
        if isinstance(mark, Heatmap) and mark.text_format:
            white = needs_white_text(shades(np.asarray(mark.values, float), mark.limits, pen.ramp))
            for (y, x), text in np.ndenumerate(mark.texts):
                at = frame.at((x + 0.5) / white.shape[1], (y + 0.5) / white.shape[0])
                ink = "#FFFFFF" if white[y, x] else "#000000"
                parts.append(Paragraph((text,) if text else (), frame.title.size).svg(at, 0.5, 0.5, ink=ink))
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
    rest = footer([mark.name for mark in chart.legend], chart.caption, SAMPLE_WIDTH * size, page, size)
    return Footer([at + 1j * top for at in rest.samples], "".join(parts) + moved(rest.svg, 1j * top), top + rest.height)


def _ramp(corner: complex, size: float, pen: Pen) -> str:
    stops = "".join(f'<stop offset="{i / (len(pen.ramp) - 1):.3f}" stop-color="{c}"/>' for i, c in enumerate(pen.ramp))
    name = f"ramp-{corner.imag:.0f}"
    box = f'x="{corner.real:.2f}" y="{corner.imag:.2f}" width="{_RAMP_WIDTH * size:g}" height="{size:g}"'
    return f'<linearGradient id="{name}">{stops}</linearGradient><rect {box} fill="url(#{name})"/>'
