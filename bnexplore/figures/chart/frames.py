"""Where a chart's plots and words go in a file.

Matplotlib would measure users' text in its own fonts, and lays a figure out by drawing it again and again.
Here every label is wrapped and given its room once, so none is clipped and none overlaps another.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count, pairwise
from operator import ge
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from bnexplore.figures.chart.figure import Axis, Bars, Chart, Heatmap, Line, Plot, Points, Texts
from bnexplore.figures.sheet import LEADING, Footer, Paragraph, best_arrangement, lettered, paragraph, text_sizes
from bnexplore.figures.style import text_width
from bnexplore.study.export_settings import SMALLEST_TEXT, Page

Tick = tuple[float, str]  # the share of the way along the axis, from the left or the top, and the label
Ticks = Callable[[int], list[Tick]]  # at most about this many

TICK_LENGTH = 0.35  # in ems, as are the next
_PAD = 0.6
_NARROWEST_PLOT = 9
_POINTS_A_PIXEL = 0.6


class Side(NamedTuple):
    """The words along one axis."""

    ticks: list[tuple[float, Paragraph]]
    title: Paragraph
    turned: bool  # the labels are at right angles to the axis

    @property
    def depth(self) -> float:
        labels = max((label.width if self.turned else label.height for _, label in self.ticks), default=0)
        return _PAD * self.title.size + labels + (self.title.height + 0.4 * self.title.size) * bool(self.title.lines)

    @property
    def shortest(self) -> float:
        """The length of axis on which no label touches the next."""
        spans = [(at, text.height if self.turned else text.width + _PAD * text.size) for at, text in self.ticks]
        return max(((a + b) / 2 / abs(q - p) for (p, a), (q, b) in pairwise(spans)), default=0)


class Frame(NamedTuple):
    corner: complex
    size: complex
    x: Side
    y: Side
    title: Paragraph
    title_corner: complex

    def at(self, across: float, down: float) -> complex:
        return self.corner + complex(across * self.size.real, down * self.size.imag)

    def svg(self) -> str:
        pad = _PAD * self.title.size
        across, down = (1, 0.5) if self.x.turned else (0.5, 0)
        parts = [self.title.svg(self.title_corner)]
        parts += [text.svg(self.at(at, 1) + 1j * pad, across, down, self.x.turned) for at, text in self.x.ticks]
        parts += [text.svg(self.at(0, at) - pad, 1, 0.5) for at, text in self.y.ticks]
        parts.append(self.x.title.svg(self.at(0.5, 1) + 1j * self.x.depth, 0.5, 1))
        parts.append(self.y.title.svg(self.at(0, 0.5) - self.y.depth, 0.5, 0, turned=True))
        return "".join(parts)


class Frames(NamedTuple):
    frames: list[Frame]
    text_size: float
    footer: Footer
    height: float


def arrange(chart: Chart, ticks: Sequence[tuple[Ticks, Ticks]], page: Page, below: Callable[[float], Footer]) -> Frames:
    """`ticks` has each plot's x and y. `below` makes the footer for a size of text."""

    def candidates() -> Iterator[Frames]:
        for columns in range(min(chart.columns, len(chart.plots)), 0, -1):
            for size in text_sizes(page):
                if frames := _frames(chart, ticks, page, columns, size, below(size)):
                    yield frames

    smaller = (round(SMALLEST_TEXT * 0.95**step, 2) for step in count(1))
    shrunk = (_frames(chart, ticks, page, 1, size, below(size)) for size in smaller)
    return best_arrangement(candidates(), page) or next(filter(None, shrunk))


def _frames(
    chart: Chart, ticks: Sequence[tuple[Ticks, Ticks]], page: Page, columns: int, size: float, footer: Footer
) -> Frames | None:
    """None if the plots are too narrow for their words."""
    plots, room = chart.plots, page.width - 2 * page.margin
    natural = max((chart.height - 70) * _POINTS_A_PIXEL * page.text_sizes[0] / 8, 5 * size)
    if all(plot.y.categories is None or plot.is_table for plot in plots):
        natural = min(natural, 0.8 * room / columns)
    lowest = max(0.6 * natural * size / page.text_sizes[0], 5 * size)
    repeated = [chart.repeats_rows(place, columns) for place in range(len(plots))]
    label_width = min(0.42 * room / repeated[:columns].count(False), 30 * size)
    if columns == 1:  # Labels wrap, and the cells of a table can't.
        tables = max((_cells_width(plot, size) for plot in plots if plot.is_table), default=0)
        label_width = min(label_width, max(room - tables - 3 * size, 7 * size))
    elif any(plot.is_table for plot in plots[:columns]):  # A forest plot has words on both sides.
        label_width = min(label_width, 0.3 * room)
    ys = [
        _vertical(Axis(), [], 0, 0, size)
        if repeats
        else _vertical(plot.y, y(_tick_count(lowest, size)), label_width, lowest, size)
        for plot, (_, y), repeats in zip(plots, ticks, repeated, strict=True)
    ]
    lefts = [max(2 * size, *(side.depth for side in ys[column::columns])) for column in range(columns)]
    right = 2 * size  # for half of the last label
    widths = _widths(plots, columns, room - sum(lefts) - columns * right, size)
    if widths is None:
        return None
    xs = [_horizontal(plots[i].x, x, widths[i % columns], right, size) for i, (x, _) in enumerate(ticks)]
    # A heading starts over the labels at its plot's left, unless its row shares them.
    indents = [lefts[place % columns] * any(repeated) for place in range(len(plots))]
    spans = [lefts[i % columns] - indent + widths[i % columns] for i, indent in enumerate(indents)]
    titles = [paragraph(lettered(it.title, i, len(plots)), spans[i] + size, size, True) for i, it in enumerate(plots)]
    too_wide = (title.width > span + right for title, span in zip(titles, spans, strict=True))
    crowded = (max(side.shortest, side.title.width - 2 * right) > widths[i % columns] for i, side in enumerate(xs))
    if any(too_wide) or any(crowded):
        return None
    rows = [range(first, min(first + columns, len(plots))) for first in range(0, len(plots), columns)]
    overs = [max(titles[i].height for i in row) + 0.7 * size for row in rows]
    unders = [max(xs[i].depth for i in row) + size for row in rows]
    words = page.margin + sum(overs) + sum(unders) + footer.height
    usual = max(lowest, min(natural, (page.height - words) / len(rows)))
    heights = [
        max(max(_height_needed(plots[i], ys[i], size), 0 if plots[i].is_table else usual) for i in row) for row in rows
    ]
    top, frames = page.margin, []
    for row, over, height, under in zip(rows, overs, heights, unders, strict=True):
        left = page.margin
        for i, margin, width in zip(row, lefts, widths, strict=False):
            corner, heading = complex(left + margin, top + over), complex(left + indents[i], top)
            frames.append(Frame(corner, complex(width, height), xs[i], ys[i], titles[i], heading))
            left += margin + width + right
        top += over + height + under
    return Frames(frames, size, footer, top + footer.height)


def _widths(plots: Sequence[Plot], columns: int, room: float, size: float) -> list[float] | None:
    """A column of tables takes what its texts need, and the other columns share the rest equally."""
    each = [plots[column::columns] for column in range(columns)]
    needed = [max(_NARROWEST_PLOT * size, *(_cells_width(plot, size) for plot in column)) for column in each]
    fixed = [all(plot.is_table for plot in column) and columns > 1 for column in each]
    share = (room - sum(need for need, it in zip(needed, fixed, strict=True) if it)) / max(fixed.count(False), 1)
    widths = [need if it else share for need, it in zip(needed, fixed, strict=True)]
    return widths if share >= 0 and all(map(ge, widths, needed)) else None


def _tick_count(length: float, size: float) -> int:
    return min(max(int(length / (1.8 * size)), 2), 6)


def _vertical(axis: Axis, ticks: list[Tick], label_width: float, length: float, size: float) -> Side:
    labels = [(at, paragraph(label, label_width, size)) for at, label in ticks]
    return Side(labels, paragraph(axis.title, max(length + 3 * size, 14 * size), size), turned=True)


def _horizontal(axis: Axis, ticks: Ticks, length: float, overhang: float, size: float) -> Side:
    """The most readable labels that fit, or else the most compact."""
    title = paragraph(axis.title, length + overhang, size)
    if axis.categories is None:
        tries = [(most, length, False) for most in range(8, 0, -1)]
    else:
        step = length / max(len(axis.categories), 1)
        tries = [(0, step - _PAD * size, False), *((0, ems * size, True) for ems in (12, 18, 26, 45, 90))]
    for most, label_width, turned in tries:
        side = Side([(at, paragraph(label, label_width, size)) for at, label in ticks(most)], title, turned)
        inside = all(text.width / 2 <= min(at, 1 - at) * length + overhang for at, text in side.ticks)
        slack = 1.25 if axis.categories is None else 1
        if side.shortest * slack <= length and (turned or inside):
            return side
    return side._replace(turned=True)


def _cells_width(plot: Plot, size: float) -> float:
    """What a heatmap or a table needs for the numbers in its cells."""
    maps = [mark.texts for mark in plot.marks if isinstance(mark, Heatmap) and mark.text_format]
    tables = [mark for mark in plot.marks if isinstance(mark, Texts)]
    across = len({x for mark in tables for x in np.asarray(mark.x).tolist()})
    cells = [(each.shape[1], set(each.flat)) for each in maps] + [(across, set(mark.texts)) for mark in tables]
    return max((n * (text_width(text, size) + 0.3 * size) for n, texts in cells for text in texts), default=0)


def _height_needed(plot: Plot, y: Side, size: float) -> float:
    cells = [len(mark.texts) * LEADING * size for mark in plot.marks if isinstance(mark, Heatmap) and mark.text_format]
    rows = [len(y.ticks) * text.height for _, text in y.ticks if plot.y.categories is not None]
    return max([1.1 * y.shortest, y.title.width - size, *cells, *rows])


def axis_ticks(axes: Axes, plot: Plot, vertical: bool) -> Ticks:
    axis, limits = (plot.y, axes.get_ylim()[::-1]) if vertical else (plot.x, axes.get_xlim())
    series = [mark.y if vertical else mark.x for mark in plot.marks if isinstance(mark, Bars | Points | Line)]
    whole = not axis.percent and all((np.asarray(values, float) % 1 == 0).all() for values in series)
    scaled = np.log if axis.log else np.asarray

    @cache
    def ticks(most: int) -> list[Tick]:
        if axis.categories is not None:
            return [((i + 0.5) / len(axis.categories), name) for i, name in enumerate(axis.categories)]
        if axis.ticks is None:
            values = round_values(axis, min(limits), max(limits), most, whole)
        else:
            values = np.asarray(axis.ticks, float).tolist()
            values = values[:: max(-(-len(values) // (most + 1)), 1)]
        shares = (scaled(values) - scaled(limits[0])) / (scaled(limits[1]) - scaled(limits[0]))
        return [(share, tick_label(value, axis.percent)) for share, value in zip(shares, values, strict=True)]

    return ticks


def round_values(axis: Axis, low: float, high: float, most: int, whole: bool) -> list[float]:
    def within(values: Any) -> list[float]:
        slack = 1e-9 * (low if axis.log else high - low)
        return [value for value in values if low - slack <= value <= high + slack]

    for steps in ((1, 2, 5), (1, 3), (1,)) if axis.log else ():
        values = within(LogLocator(subs=steps, numticks=99).tick_values(low, high))
        if len(values) >= 2 and (len(values) <= most + 1 or steps == (1,)):
            return values[:: -(-len(values) // (most + 1))]
    return within(MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high))


def tick_label(value: float, percent: bool = False) -> str:
    return (f"{100 * value:z.6g}%" if percent else f"{round(value, 14):z,.10g}").replace("-", "−")
