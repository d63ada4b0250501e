"""The terms that the formulas share."""

import math
from functools import lru_cache

import numpy as np

from bnexplore.core.arrays import Counts, Floats
from bnexplore.core.jit import inlined, inner
from bnexplore.scores.tables.formula import Family

_STIRLING_FROM = 12  # From here on, the five terms used of Stirling's series are exact to 1e-14.
_HALF_LOG_TWO_PI = 0.5 * math.log(2 * math.pi)


@lru_cache(maxsize=4)
def n_log_n(n_rows: int) -> Floats:
    n = np.arange(n_rows + 1.0)
    return n * np.log(np.maximum(n, 1))


@inlined
def log_likelihood(counts: Counts, n_log_n: Floats) -> float:
    """Σ N_jk log(N_jk / N_j)."""
    total = 0.0
    for configuration in range(counts.shape[0]):
        size, within = np.uint64(0), 0.0
        for level in range(counts.shape[1]):
            size += counts[configuration, level]
            within += n_log_n[counts[configuration, level]]
        total += within - n_log_n[size]
    return total


@inner
def free_parameters(family: Family) -> float:
    return family.configurations * (family.levels - 1)


@inner
def row_size(counts: Counts, configuration: int) -> int:
    size = 0
    for level in range(counts.shape[1]):
        size += counts[configuration, level]
    return size


@inner
def log_marginal_likelihood(counts: Counts, levels: float, pseudocount: float) -> float:
    """Σ_j [ Σ_k log α^(N_jk) − log (rα)^(N_j) ], in rising factorials, under a Dirichlet prior of α a cell."""
    row_pseudocount = levels * pseudocount
    cell_logs, row_logs = _logs_of(pseudocount), _logs_of(row_pseudocount)
    total = 0.0
    for configuration in range(counts.shape[0]):
        for level in range(counts.shape[1]):
            total += _log_rising(pseudocount, np.int64(counts[configuration, level]), cell_logs)  # type: ignore[arg-type]
        total -= _log_rising(row_pseudocount, row_size(counts, configuration), row_logs)
    return total


@inner
def _logs_of(base: float) -> tuple[float, float]:
    return math.log(base), math.lgamma(base)


@inner
def _log_rising(base: float, n: int, logs: tuple[float, float]) -> float:
    """log Γ(base + n) − log Γ(base), for at most one logarithm."""
    log_base, log_gamma_base = logs
    if n < 2:
        return n * log_base
    if n < _STIRLING_FROM:
        product = base
        for step in range(1, n):
            product *= base + step
        return math.log(product)
    x = base + n
    y = 1 / (x * x)
    series = (1 / 12 - y * (1 / 360 - y * (1 / 1260 - y * (1 / 1680 - y * (1 / 1188))))) * x * y
    return (x - 0.5) * math.log(x) - x + _HALF_LOG_TWO_PI + series - log_gamma_base
