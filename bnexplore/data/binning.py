"""Cutting measurements into right-closed bins."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bnexplore.arrays import Codes, Floats
from bnexplore.data.dataset import Variable
from bnexplore.data.table import Column


@dataclass(frozen=True)
class Binning:
    label: str
    description: str
    propose: Callable[[Floats, int], Floats]  # ascending values and a bin count -> inner cut points


def _equal_counts(ascending: Floats, bins: int) -> Floats:
    """As `pandas.qcut` with duplicate cut points dropped: one that falls on the minimum goes too."""
    # The value at or below a quantile cuts the sample just where the interpolated quantile does.
    places, between = np.divmod((len(ascending) - 1) * np.arange(1, bins), bins)
    return ascending[places][ascending[places + (between > 0)] > ascending[0]]


def _equal_widths(ascending: Floats, bins: int) -> Floats:
    return np.linspace(ascending[0], ascending[-1], bins + 1)[1:-1]


BINNINGS = {
    "quantile": Binning("Equal counts", "Each bin holds about as many patients.", _equal_counts),
    "width": Binning("Equal widths", "Each bin spans the same range, however few patients it holds.", _equal_widths),
}


def cut_points(values: Floats, bins: int, binning: str) -> Floats:
    """Observed values that end each bin but the last. No bin is empty, and a column that varies gets at least two."""
    ascending = np.sort(values[~np.isnan(values)])
    proposed = BINNINGS[binning].propose(ascending, bins)
    cuts = np.unique(ascending[ascending.searchsorted(proposed, side="right") - 1])
    cuts = cuts[cuts < ascending[-1]]
    if len(cuts) or ascending[0] == ascending[-1]:
        return cuts
    # Ties left one bin, so one extreme holds the median: set it against the rest.
    at_top = ascending[len(ascending) // 2] == ascending[-1]
    return ascending[[ascending.searchsorted(ascending[-1]) - 1 if at_top else 0]]


def discretise(column: Column, bins: int, binning: str) -> tuple[Variable, Codes]:
    """The column's levels, and each row's. Categories stay as they are."""
    if column.levels is not None:
        return Variable(column.name, column.label, column.levels, column.ordered), column.values.astype(np.uint8)
    cuts = cut_points(column.values, bins, binning)
    codes = np.zeros(len(column.values), np.uint8)
    for cut in cuts:
        codes += column.values > cut
    return Variable(column.name, column.label, _level_names(cuts, column.unit), True, tuple(cuts.tolist())), codes


def _level_names(cuts: Floats, unit: str) -> tuple[str, ...]:
    if not len(cuts):
        return ("all",)
    texts = [f"{cut:.7g}" for cut in cuts]
    if len(set(texts)) < len(texts):
        texts = list(map(str, cuts))
    names = [f"≤ {texts[0]}", *(f"> {low} to {high}" for low, high in pairwise(texts)), f"> {texts[-1]}"]
    return tuple(f"{name} {unit}".rstrip() for name in names)
