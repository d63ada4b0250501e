"""Discretisation: cutting a measurement into right-closed bins, at its quantiles or at equal widths.

With k bins the proposed cuts are the quantiles i/k, or min + (max − min) i/k. Each moves down to an observed value.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bnexplore.core.arrays import Codes, Floats
from bnexplore.data.codes import GAP, recode
from bnexplore.data.column import Column, Variable

_FEWEST_BESIDE_A_HEAP = 5  # patients a bin


@dataclass(frozen=True)
class Binning:
    label: str
    description: str
    propose: Callable[[Floats, int], Floats]  # ascending values and a bin count -> inner cut points


def _equal_counts(ascending: Floats, bins: int) -> Floats:
    """As `pandas.qcut`, except that an extreme which fills a bin, such as no positive nodes, has that bin alone."""
    # The value at or below a quantile cuts the sample just where the interpolated quantile does.
    places, between = np.divmod((len(ascending) - 1) * np.arange(1, bins), bins)
    if bins < 2 or ascending[0] == ascending[-1]:
        return ascending[:0]
    if ascending[places[0] + (between[0] > 0)] == ascending[0]:
        rest, cut = ascending[ascending.searchsorted(ascending[0], "right") :], ascending[0]
    elif ascending[places[-1]] == ascending[-1]:
        rest = ascending[: ascending.searchsorted(ascending[-1])]
        cut = rest[-1]
    else:
        return ascending[places]
    return np.append(_equal_counts(rest, min(bins - 1, len(rest) // _FEWEST_BESIDE_A_HEAP)), cut)


def _equal_widths(ascending: Floats, bins: int) -> Floats:
    shares = np.arange(1, bins) / bins
    edges = ascending[0] * (1 - shares) + ascending[-1] * shares
    # A value on an edge belongs to the bin below, even if rounding has put the edge a hair under it.
    return edges + 4 * np.spacing(np.abs(ascending[[0, -1]]).max())


BINNINGS = {
    "quantile": Binning("Equal counts", "Each bin holds about as many patients.", _equal_counts),
    "width": Binning("Equal widths", "Each bin spans the same range, however few patients it holds.", _equal_widths),
}


def cut_points(values: Floats, bins: int, binning: str) -> Floats:
    """Observed values that end each bin but the last. No bin is empty, and a column that varies gets at least two."""
    ascending = np.sort(values)
    ascending = ascending[: ascending.searchsorted(np.nan)]
    if not len(ascending):
        return ascending
    proposed = BINNINGS[binning].propose(ascending, bins)
    cuts = np.unique(ascending[ascending.searchsorted(proposed, side="right") - 1])
    cuts = cuts[cuts < ascending[-1]]
    if len(cuts) or ascending[0] == ascending[-1]:
        return cuts
    # Ties left one bin, so one extreme holds the median: set it against the rest.
    at_top = ascending[len(ascending) // 2] == ascending[-1]
    return ascending[[ascending.searchsorted(ascending[-1]) - 1 if at_top else 0]]


def discretise(column: Column, bins: int, binning: str) -> tuple[Variable, Codes]:
    """The column's levels, and each row's. Categories stay as they are, and gaps get the code `GAP`."""
    if column.levels is not None:
        variable = Variable(column.name, column.label, column.levels, column.ordered)
    else:
        cuts = np.array(column.cuts) if column.cuts else cut_points(column.cells, bins, binning)
        starts = bool(column.cuts) and column.cuts_start_bins
        ends = np.nextafter(cuts, -np.inf) if starts else cuts
        names = _level_names(cuts.tolist(), column.unit, starts)
        variable = Variable(column.name, column.label, names, True, tuple(ends.tolist()))
    return variable, encode(column, variable)


def encode(column: Column, variable: Variable) -> Codes:
    """The column's values as levels of a variable that may have been made from other rows."""
    gap = len(variable.levels) - 1 if variable.missing_level else GAP
    if column.levels is None:
        codes = column.missing * np.uint8(gap)
        for cut in variable.cuts:
            codes += column.cells > cut
        return codes
    if column.levels == variable.levels:
        return column.cells
    place = {level: code for code, level in enumerate(variable.levels)}
    return recode(column.cells, np.array([place.get(level, GAP) for level in column.levels]), gap)


def _level_names(cuts: list[float], unit: str, cuts_start_bins: bool) -> tuple[str, ...]:
    if not cuts:
        return ("all",)
    texts = [f"{cut:.0f}" if 1e7 <= abs(cut) < 1e15 else f"{cut:.7g}" for cut in cuts]
    if len(set(texts)) < len(texts):
        texts = list(map(str, cuts))
    below, between, above = ("< {}", "{} to < {}", "≥ {}") if cuts_start_bins else ("≤ {}", "> {} to {}", "> {}")
    names = [below.format(texts[0]), *(between.format(*pair) for pair in pairwise(texts)), above.format(texts[-1])]
    return tuple(f"{name} {unit}".rstrip() for name in names)
