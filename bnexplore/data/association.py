"""How strongly two columns are related, in the rows where both are known."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Codes, Floats
from bnexplore.core.jit import inner, kernel
from bnexplore.data.codes import GAP, MAX_LEVELS
from bnexplore.data.column import Column, spread_rows

_MOST_ROWS = 50_000  # These give a correlation to within 0.01.


class _Span(NamedTuple):
    """A column as vectors: one that holds its values if it is ordered, or else one indicator for each level."""

    vector: Codes  # for each row, the vector that is not zero there, or `GAP`
    value: Floats  # and what it holds
    size: int
    ordered: bool


def associations(columns: Sequence[Column]) -> Floats:
    """|Pearson's ρ| between ordered columns, the correlation ratio with a nominal one, Cramér's V between two.

    All three are one quantity: the overlap of the spaces that two columns span, once centred.
    """
    rows = spread_rows(len(columns[0].cells), _MOST_ROWS)
    ones = np.ones(len(rows))
    spans = [_span(column.take(rows), ones) for column in columns]
    overlaps = np.eye(len(spans))
    sums = np.empty((3, MAX_LEVELS, MAX_LEVELS))
    for a, b in combinations(range(len(spans)), 2):
        overlaps[a, b] = overlaps[b, a] = _overlap(spans[a], spans[b], sums)
    return overlaps


def _span(column: Column, ones: Floats) -> _Span:
    if not column.ordered and column.levels:
        return _Span(column.cells, ones, len(column.levels), False)
    values = column.values
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    # Scaled to lie within ±1, so that sums of squares neither overflow nor cancel.
    values = (values - (low / 2 + high / 2)) / (high / 2 - low / 2 or 1.0)
    return _Span(column.missing * np.uint8(GAP), values, 1, True)


@kernel
def _overlap(first: _Span, second: _Span, sums: Floats) -> float:
    products, totals, squares = sums[0], sums[1], sums[2]
    for i in range(first.size):
        totals[0, i] = squares[0, i] = 0.0
        for j in range(second.size):
            products[i, j] = totals[1, j] = squares[1, j] = 0.0
    shared = 0
    for row in range(len(first.vector)):
        i, j, x, y = first.vector[row], second.vector[row], first.value[row], second.value[row]
        if i != GAP and j != GAP:
            shared += 1
            products[i, j] += x * y
            totals[0, i] += x
            totals[1, j] += y
            squares[0, i] += x * x
            squares[1, j] += y * y
    if shared < 3:
        return 0.0
    dimensions = min(_lengths(first, totals[0], squares[0], shared), _lengths(second, totals[1], squares[1], shared))
    overlap = 0.0
    for i in range(first.size):
        for j in range(second.size):
            if squares[0, i] > 0 and squares[1, j] > 0:
                overlap += (products[i, j] - totals[0, i] * totals[1, j] / shared) ** 2 / squares[0, i] / squares[1, j]
    return np.sqrt(overlap / dimensions)


@inner
def _lengths(span: _Span, totals: Floats, squares: Floats, shared: int) -> int:
    """Turn `squares` into what each vector is scaled by, and return the dimension of the centred span."""
    if span.ordered:
        spread = squares[0] - totals[0] ** 2 / shared
        squares[0] = spread if spread > 1e-10 * squares[0] else 0.0
    present = 0
    for vector in range(span.size):
        present += squares[vector] > 0
    return max(present - 1, 1)
