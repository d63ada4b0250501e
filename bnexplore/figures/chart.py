"""The description of a chart: plots that hold a few kinds of mark. Plotly draws it on screen, Matplotlib in files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Axis:
    """With `categories`, positions 0, 1, ... carry those names, and a vertical axis runs downward."""

    title: str = ""
    categories: Sequence[str] | None = None
    limits: tuple[float, float] | None = None
    percent: bool = False
    log: bool = False


@dataclass(frozen=True, eq=False)
class Series:
    """Marks of one `style` share a colour and a pattern. A `name` puts them in the legend."""

    x: ArrayLike
    y: ArrayLike
    name: str = ""
    style: int = 0
    hover: Sequence[str] | None = None


@dataclass(frozen=True, eq=False)
class Bars(Series):
    horizontal: bool = False
    thickness: ArrayLike = 0.8
    base: ArrayLike = 0.0
    interval: tuple[ArrayLike, ArrayLike] | None = None  # the two ends, along the bars


@dataclass(frozen=True, eq=False)
class Points(Series):
    x_interval: tuple[ArrayLike, ArrayLike] | None = None
    y_interval: tuple[ArrayLike, ArrayLike] | None = None


@dataclass(frozen=True, eq=False)
class Line(Series):
    markers: bool = False


@dataclass(frozen=True)
class Rule:
    """A dashed reference line across the plot."""

    at: float
    vertical: bool = True
    name: str = ""


@dataclass(frozen=True, eq=False)
class Heatmap:
    """`values` is [y, x]. With a `text_format`, such as ".0f" or ".0%", each cell shows its value."""

    values: ArrayLike
    name: str
    limits: tuple[float, float]
    text_format: str = ""


Mark = Bars | Points | Line | Rule | Heatmap


@dataclass(frozen=True)
class Plot:
    marks: Sequence[Mark]
    x: Axis = Axis()
    y: Axis = Axis()
    title: str = ""


@dataclass(frozen=True, eq=False)
class Chart:
    """`height` is that of one row of plots, in screen pixels. `table` gives the numbers when they are asked for."""

    title: str
    plots: Sequence[Plot]
    table: Callable[[], pd.DataFrame]
    caption: str = ""
    columns: int = 1
    height: int = 320

    @property
    def rows(self) -> int:
        return -(-len(self.plots) // self.columns)
