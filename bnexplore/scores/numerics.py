"""The arithmetic that the scores without bins share, written so that the compiler turns it into vector instructions."""

import math

import numpy as np
from numpy.typing import NDArray

from bnexplore.core.arrays import Floats
from bnexplore.core.jit import inlined, inner, summing

Singles = NDArray[np.float32]

AT_ONCE = 4  # sums that share one pass over the rows
ALIASED = 1e-10  # A column with less than this share of its variance left repeats the earlier ones.
_ROUNDER = 1.5 * 2.0**52  # Adding it leaves the nearest whole number in a float's low bits.
_LOG_2_HIGH, _LOG_2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_TAYLOR = tuple(1 / math.factorial(power) for power in range(11, -1, -1))
LEAST_PROBABILITY, _BLOCK = 1e-18, 16  # so that a block's product can't underflow


@summing
def dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for row in range(len(first)):
        total += first[row] * second[row]
    return total


@summing
def weighted_dots(weights: Floats, values: Floats, matrix: Floats, end: int, results: Floats) -> None:
    """Σ weights · values · matrix[i], for each i below `end`. `results` needs `AT_ONCE` spare places."""
    for start in range(0, end, AT_ONCE):
        a, b = matrix[start], matrix[min(start + 1, end - 1)]
        c, d = matrix[min(start + 2, end - 1)], matrix[min(start + 3, end - 1)]
        with_a = with_b = with_c = with_d = 0.0
        for row in range(len(weights)):
            value = weights[row] * values[row]
            with_a += value * a[row]
            with_b += value * b[row]
            with_c += value * c[row]
            with_d += value * d[row]
        results[start], results[start + 1], results[start + 2], results[start + 3] = with_a, with_b, with_c, with_d


@summing
def term_dots(first: Singles, second: Singles, absolute: bool, matrix: Singles, end: int, results: Floats) -> float:
    """`weighted_dots` in single precision, of the term `first` · `second` or its form with |`second`|.

    Returns Σ term² · matrix[0].
    """
    square, sign = np.float32(0), np.float32(-1 if absolute else 1)
    for start in range((end - 1) // AT_ONCE * AT_ONCE, -1, -AT_ONCE):
        a, b = matrix[start], matrix[min(start + 1, end - 1)]
        c, d = matrix[min(start + 2, end - 1)], matrix[min(start + 3, end - 1)]
        square = with_a = with_b = with_c = with_d = np.float32(0)
        for row in range(len(first)):
            plain, turned = second[row], sign * second[row]
            value = first[row] * (plain if plain > turned else turned)
            weighted = value * a[row]
            square += value * weighted
            with_a += weighted
            with_b += value * b[row]
            with_c += value * c[row]
            with_d += value * d[row]
        results[start], results[start + 1], results[start + 2], results[start + 3] = with_a, with_b, with_c, with_d
    return float(square)


@summing
def sum_of_logs(probabilities: Floats) -> float:
    total, whole = 0.0, len(probabilities) - len(probabilities) % _BLOCK
    for start in range(0, whole, _BLOCK):
        product = 1.0
        for offset in range(_BLOCK):
            product *= max(probabilities[np.uint64(start + offset)], LEAST_PROBABILITY)
        total += math.log(product)
    for row in range(whole, len(probabilities)):
        total += math.log(max(probabilities[row], LEAST_PROBABILITY))
    return total


@inner
def exponentiate(values: Floats) -> None:
    """In place, to 14 digits, with the argument held within ±300. The C library's `exp` takes one number at a time."""
    for row in range(len(values)):
        value = min(max(values[row], -300.0), 300.0)
        rounded = value * (1 / math.log(2)) + _ROUNDER
        rest = value - (rounded - _ROUNDER) * _LOG_2_HIGH - (rounded - _ROUNDER) * _LOG_2_LOW
        series = 0.0
        for coefficient in _TAYLOR:
            series = series * rest + coefficient
        values[row] = series * np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)


@inlined
def extend_cholesky(factor: Floats, depth: int) -> float:
    """Turn `factor[depth, :depth + 1]`, a new column's covariances, into the next row of a Cholesky factor.

    Returns the column's variance given the earlier ones, or 0 if it repeats them. The diagonal holds reciprocals.
    """
    row = factor[depth]
    variance = whole = row[depth]
    for earlier in range(depth):
        value = row[earlier]
        for other in range(earlier):
            value -= row[other] * factor[earlier, other]
        row[earlier] = value = value * factor[earlier, earlier]
        variance -= value * value
    if not variance > ALIASED * whole:
        row[depth] = 0.0
        return 0.0
    row[depth] = 1 / math.sqrt(variance)
    return variance


@inner
def chi_square_tail(statistic: float, freedom: int) -> float:
    """P(χ² > statistic), by the finite series for whole degrees of freedom."""
    half = max(statistic, 1e-300) / 2
    tail = math.erfc(math.sqrt(half)) if freedom % 2 else 0.0
    for term in range(freedom // 2):
        power = term + freedom % 2 / 2
        tail += math.exp(power * math.log(half) - half - math.lgamma(power + 1))
    return tail if freedom else 1.0
