"""The ticks of a chart's axes in a file."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from bnexplore.figures.chart.figure import Axis, Bars, Line, Plot, Points
from bnexplore.figures.chart.frames import Tick, Ticks


def axis_ticks(axes: Axes, plot: Plot, vertical: bool) -> Ticks:
    axis, limits = (plot.y, axes.get_ylim()[::-1]) if vertical else (plot.x, axes.get_xlim())
    series = [mark.y if vertical else mark.x for mark in plot.marks if isinstance(mark, Bars | Points | Line)]
    whole = not axis.percent and all((np.asarray(values, float) % 1 == 0).all() for values in series)
    scaled = np.log if axis.log else np.asarray

    @cache
    def ticks(most: int) -> list[Tick]:
        if axis.categories is not None:
            return [((i + 0.5) / len(axis.categories), name) for i, name in enumerate(axis.categories)]
        values = round_values(axis, min(limits), max(limits), most, whole)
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
