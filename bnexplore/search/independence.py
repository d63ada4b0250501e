"""The G² test of conditional independence, with degrees of freedom counted on the levels seen in each stratum.

G² for x and y given S is twice L(S, x, y) − L(S, x) − L(S, y) + L(S), where L sums n log n over a set's cells. Many
tests share their sets, so the sums are remembered, and they can show without counting that a test is not close.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bnexplore.arrays import Floats, Ints
from bnexplore.bits import scramble
from bnexplore.data.dataset import MAX_LEVELS
from bnexplore.jit import inlined, inner
from bnexplore.scores.counting import Cells
from bnexplore.scores.packing import Packed
from bnexplore.scores.terms import n_log_n

_TABULATED_FREEDOM = 2048
_MOST_REMEMBERED = 1 << 18


class Test(NamedTuple):
    critical: Floats  # by degrees of freedom
    normal_quantile: float
    n_log_n: Floats
    margin: Ints  # scratch
    keys: Ints  # 64-bit hashes of sets; a later set takes an earlier one's slot
    sums: Floats  # [slot]: L, and the number of non-empty cells


def new_test(alpha: float, n_rows: int, n_variables: int) -> Test:
    slots = min(1 << (n_variables**3 // 4).bit_length(), _MOST_REMEMBERED)
    margin = np.empty(MAX_LEVELS + 1, np.int64)
    return Test(*_quantiles(alpha), n_log_n(n_rows), margin, np.zeros(slots, np.int64), np.empty((slots, 2)))


@lru_cache(maxsize=8)
def _quantiles(alpha: float) -> tuple[Floats, float]:
    from scipy.special import chdtri, ndtri

    return np.append(np.inf, chdtri(np.arange(1, _TABULATED_FREEDOM), alpha)), float(-ndtri(alpha))


@inner
def set_key(variables: Ints) -> int:
    key = scramble(-1)
    for variable in variables:
        key ^= scramble(variable)
    return key


@inlined
def dependence(test: Test, data: Packed, cells: Cells, depth: int, x: int, given_key: int) -> float:
    """G² over its critical value: above 1, x depends on the last variable split by, given those before it.

    `cells.table` holds the counts of x.
    """
    y = cells.variables[depth - 1]
    arity, origins, sizes, margin = np.uint64(data.arity[x]), cells.origins[depth], cells.sizes[depth], test.margin
    with_both = with_x = with_y = with_neither = 0.0
    freedom, cells_with_both, cells_with_x, cell = 0, 0, 0, np.uint64(0)
    for stratum in range(cells.n_cells[depth - 1]):
        for level in range(arity):
            margin[level] = 0
        y_seen = x_seen = 0
        while cell < np.uint64(cells.n_cells[depth]) and origins[cell, 0] == stratum:
            for level in range(arity):
                size = cells.table[cell * arity + level]
                margin[level] += size
                with_both += test.n_log_n[size]
                cells_with_both += size > 0
            with_y += test.n_log_n[sizes[cell]]
            cell, y_seen = cell + np.uint64(1), y_seen + 1
        with_neither += test.n_log_n[cells.sizes[depth - 1, stratum]]
        for level in range(arity):
            with_x += test.n_log_n[np.uint64(margin[level])]
            x_seen += margin[level] > 0
        freedom, cells_with_x = freedom + (x_seen - 1) * (y_seen - 1), cells_with_x + x_seen
    if depth > 1:  # Most pairs are never tested again.
        _remember(test, given_key, with_neither, cells.n_cells[depth - 1])
        _remember(test, given_key ^ scramble(x), with_x, cells_with_x)
        _remember(test, given_key ^ scramble(y), with_y, cells.n_cells[depth])
        _remember(test, given_key ^ scramble(x) ^ scramble(y), with_both, cells_with_both)
    return 2 * ((with_both - with_x) - (with_y - with_neither)) / _critical_value(test, freedom)


@inlined
def least_dependence(test: Test, arity: Ints, x: int, y: int, given_key: int) -> float:
    """A lower bound on `dependence` from remembered sums, since they bound the degrees of freedom, or else 0."""
    with_both, _ = _recall(test, given_key ^ scramble(x) ^ scramble(y))
    with_x, cells_with_x = _recall(test, given_key ^ scramble(x))
    with_y, cells_with_y = _recall(test, given_key ^ scramble(y))
    with_neither, strata = _recall(test, given_key)
    statistic = 2 * ((with_both - with_x) - (with_y - with_neither))
    if np.isnan(statistic):
        return 0.0
    freedom = min((arity[y] - 1) * (cells_with_x - strata), (arity[x] - 1) * (cells_with_y - strata))
    return statistic / _critical_value(test, int(freedom))


@inlined
def _remember(test: Test, key: int, total: float, n_cells: int) -> None:
    slot = np.uint64(key & (len(test.keys) - 1))
    test.keys[slot], test.sums[slot, 0], test.sums[slot, 1] = key, total, n_cells


@inlined
def _recall(test: Test, key: int) -> tuple[float, float]:
    slot = np.uint64(key & (len(test.keys) - 1))
    return (test.sums[slot, 0], test.sums[slot, 1]) if test.keys[slot] == key else (np.nan, np.nan)


@inner
def _critical_value(test: Test, freedom: int) -> float:
    if freedom < len(test.critical):
        return test.critical[freedom]
    variance = 2 / (9 * freedom)  # Wilson and Hilferty's cube root is good to five digits here.
    return freedom * (1 - variance + test.normal_quantile * math.sqrt(variance)) ** 3
