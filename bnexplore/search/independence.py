"""The G² test of conditional independence, with degrees of freedom counted on the levels seen in each stratum."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bnexplore.arrays import Floats, Ints
from bnexplore.data.dataset import MAX_LEVELS
from bnexplore.jit import inlined, inner
from bnexplore.scores.counting import Cells, count
from bnexplore.scores.packing import Packed
from bnexplore.scores.terms import n_log_n

_TABULATED_FREEDOM = 2048


class Test(NamedTuple):
    critical: Floats  # by degrees of freedom
    normal_quantile: float
    n_log_n: Floats
    margin: Ints  # scratch


def new_test(alpha: float, n_rows: int) -> Test:
    return Test(*_quantiles(alpha), n_log_n(n_rows), np.empty(MAX_LEVELS + 1, np.int64))


@lru_cache(maxsize=8)
def _quantiles(alpha: float) -> tuple[Floats, float]:
    from scipy.special import chdtri, ndtri

    return np.append(np.inf, chdtri(np.arange(1, _TABULATED_FREEDOM), alpha)), float(-ndtri(alpha))


@inlined
def dependence(test: Test, data: Packed, cells: Cells, depth: int, x: int) -> float:
    """G² over its critical value: above 1, x depends on the last variable split by, given those before it."""
    count(data, cells, depth, x)
    arity, last_arity = data.arity[x], data.arity[cells.variables[depth - 1]]
    slots, sizes, margin = cells.slots[depth], cells.sizes[depth], test.margin
    half_statistic, freedom, start = 0.0, 0, 0
    for stratum in range(cells.n_cells[depth - 1]):
        for level in range(arity):
            margin[level] = 0
        cell = start
        while cell < cells.n_cells[depth] and slots[cell] < (stratum + 1) * last_arity:
            for level in range(arity):
                margin[level] += cells.table[cell * arity + level]
                half_statistic += test.n_log_n[cells.table[cell * arity + level]]
            half_statistic -= test.n_log_n[sizes[cell]]
            cell += 1
        half_statistic += test.n_log_n[cells.sizes[depth - 1, stratum]]
        levels_seen = 0
        for level in range(arity):
            half_statistic -= test.n_log_n[margin[level]]
            levels_seen += margin[level] > 0
        freedom, start = freedom + (levels_seen - 1) * (cell - start - 1), cell
    return 2 * half_statistic / _critical_value(test, freedom)


@inner
def _critical_value(test: Test, freedom: int) -> float:
    if freedom < len(test.critical):
        return test.critical[freedom]
    variance = 2 / (9 * freedom)  # Wilson and Hilferty's cube root is good to five digits here.
    return freedom * (1 - variance + test.normal_quantile * math.sqrt(variance)) ** 3
