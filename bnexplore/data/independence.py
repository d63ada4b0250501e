"""The G² test of independence, which every test on counts in the package goes through.

For x and y within strata s, G² = 2 Σ n_sxy log(n_sxy n_s / (n_sx n_sy)). Its degrees of freedom are counted on the
levels seen: Σ_s (levels of x in s − 1)(levels of y in s − 1). See Agresti, Categorical Data Analysis, chapter 3.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from bnexplore.core.arrays import Floats
from bnexplore.core.jit import inlined, kernel


class GSquared(NamedTuple):
    """The sums of n log n over a table's cells and margins, added up over the strata so far."""

    both: float
    x: float
    y: float
    neither: float
    freedom: int
    cells_of_both: int  # that are not empty
    cells_of_x: int


class Dependence(NamedTuple):
    information: float  # the plug-in estimate of the mutual information, in nats
    freedom: int
    p_value: float  # with Williams' (1976) correction for small counts


@inlined
def no_strata() -> GSquared:
    return GSquared(0.0, 0.0, 0.0, 0.0, 0, 0, 0)


@inlined
def add_stratum(sums: GSquared, counts: NDArray[Any], margin: NDArray[Any], n_log_n: Floats) -> GSquared:
    """`counts` is a flat [y, x], and `margin` is scratch for x. `n_log_n` is a table for whole counts, or empty."""
    both, with_x, with_y, neither, freedom, cells_of_both, cells_of_x = sums
    width, total, x_seen, y_seen = np.uint64(len(margin)), 0, 0, 0
    for x in range(width):
        margin[x] = 0
    for start in range(np.uint64(0), np.uint64(len(counts)), width):
        size = 0
        for x in range(width):
            count = counts[start + x]
            margin[x] += count
            size += count
            both += _n_log_n(count, n_log_n)
            cells_of_both += count > 0
        with_y, total, y_seen = with_y + _n_log_n(size, n_log_n), total + size, y_seen + (size > 0)
    for x in range(width):
        with_x += _n_log_n(margin[x], n_log_n)
        x_seen += margin[x] > 0
    freedom += max(x_seen - 1, 0) * max(y_seen - 1, 0)
    neither += _n_log_n(total, n_log_n)
    return GSquared(both, with_x, with_y, neither, freedom, cells_of_both, cells_of_x + x_seen)


@inlined
def statistic(both: float, x: float, y: float, neither: float) -> float:
    return 2 * ((both - x) - (y - neither))


@inlined
def _n_log_n(count: float, n_log_n: Floats) -> float:
    if len(n_log_n):
        return n_log_n[np.uint64(count)]
    return count * math.log(count) if count > 0 else 0.0


@register_jitable
def wilson_hilferty(freedom: Any) -> tuple[Any, Any]:
    """The mean and standard deviation of (χ² / freedom)^⅓, which is close to normal (Wilson and Hilferty, 1931)."""
    variance = 2 / (9 * freedom)
    return 1 - variance, variance**0.5


@register_jitable
def chi_square_z(chi_square: Any, freedom: Any) -> Any:
    """The normal deviate with the same upper tail. It takes numbers in kernels, and arrays in Python."""
    mean, deviation = wilson_hilferty(freedom)
    return (np.cbrt(chi_square / freedom) - mean) / deviation


@kernel
def g_squared(counts: Floats, height: int, margin: Floats) -> tuple[float, int]:
    """G² and its degrees of freedom, of a flat [stratum, y, x] with `height` levels of y. `margin` is scratch for x."""
    sums, size = no_strata(), height * len(margin)
    for start in range(0, len(counts), size):
        sums = add_stratum(sums, counts[start : start + size], margin, margin[:0])
    return statistic(sums.both, sums.x, sums.y, sums.neither), sums.freedom


def dependence(counts: Floats) -> Dependence:
    """Of a cross-tabulation."""
    from scipy.special import chdtrc  # Slow to import.

    margin = np.empty(counts.shape[1])
    found, freedom = g_squared(np.ascontiguousarray(counts, np.float64).ravel(), len(counts), margin)
    if freedom == 0 or found <= 0:
        return Dependence(0.0, freedom, 1.0)
    total = float(margin.sum())
    rarity = math.prod(
        sum(total / size for size in sizes.tolist() if size) - 1 for sizes in (margin, counts.sum(axis=1))
    )
    return Dependence(
        found / (2 * total), freedom, float(chdtrc(freedom, found / (1 + rarity / (6 * total * freedom))))
    )
