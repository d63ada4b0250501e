"""The description of a chart: plots that hold a few kinds of mark. Plotly draws it on screen, Matplotlib in files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Axis:
    """With `categories`, positions 0, 1, ... carry those names, and a vertical axis runs downward."""

    title: str = ""
    categories: Sequence[str] | None = None
    limits: tuple[float, float] | None = None
    percent: bool = False
    log: bool = False
    ticks: ArrayLike | None = None  # in place of automatic ones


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
    band: tuple[ArrayLike, ArrayLike] | None = None  # its lower and upper edge


@dataclass(frozen=True, eq=False)
class Texts(Series):
    """Each is centred on its point. Its plot needs `limits` across and `categories` down."""

    texts: Sequence[str] = ()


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

    @cached_property
    def texts(self) -> NDArray[np.str_]:
        values = np.asarray(self.values, float)
        texts = ["" if np.isnan(value) else format(value, self.text_format).replace("-", "−") for value in values.flat]
        return np.array(texts, str).reshape(values.shape)


Mark = Bars | Points | Line | Texts | Rule | Heatmap


@dataclass(frozen=True)
class Plot:
    marks: Sequence[Mark]
    x: Axis = Axis()
    y: Axis = Axis()
    title: str = ""

    @property
    def is_table(self) -> bool:
        """Such a plot has no axis lines, and is only as tall as its rows."""
        return bool(self.marks) and all(isinstance(mark, Texts) for mark in self.marks)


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

    @property
    def marks(self) -> list[Mark]:
        return [mark for plot in self.plots for mark in plot.marks]

    @property
    def legend(self) -> list[Mark]:
        """The first mark of each name."""
        named: dict[str, Mark] = {}
        for mark in self.marks:
            if mark.name and not isinstance(mark, Heatmap):
                named.setdefault(mark.name, mark)
        return list(named.values())

    @property
    def scales(self) -> list[Heatmap]:
        """One heatmap for each distinct colour scale."""
        return list({(mark.name, *mark.limits): mark for mark in self.marks if isinstance(mark, Heatmap)}.values())

    @property
    def rule_names(self) -> list[str]:
        """Rules of different names get different dashes, in this order."""
        return list(dict.fromkeys(mark.name for mark in self.marks if isinstance(mark, Rule)))

    @property
    def patterned(self) -> bool:
        """Bars need patterns only to be told from other bars."""
        return len({mark.style for mark in self.marks if isinstance(mark, Bars)}) > 1

    def repeats_rows(self, place: int, columns: int) -> bool:
        """Whether the plot on this one's left already names the same rows."""
        rows, left = self.plots[place].y.categories, self.plots[place - 1].y.categories
        return place % columns > 0 and rows is not None and left is not None and list(rows) == list(left)


def most_of(shown: int, total: int, things: str) -> str:
    """The start of a caption, if the chart leaves some out."""
    return f"{shown} of {total:,} {things}; the numbers list them all. " if shown < total else ""
