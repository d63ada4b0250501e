"""The terms that the table scores share: the log-likelihood, the Dirichlet marginal likelihood and the regret.

The multinomial regret C(n, r) normalises the maximum likelihood of n draws from r levels. Its finite sum is from
Mononen and Myllymäki (2008), and the recurrence in r from Kontkanen and Myllymäki (2007).
"""

import math
from functools import lru_cache

import numpy as np

from bnexplore.core.arrays import Counts, Floats
from bnexplore.core.jit import inlined, inner, kernel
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


_SERIES_FROM = 256  # From here on, the asymptotic series for two levels is exact to 1e-12.
_RESCALE = 1e200


@kernel
def log_regret(n: float, levels: float) -> float:
    """log Σ_k n↓k (r − 1)↑k / (n^k k!), in falling and rising factorials, summed until the terms vanish."""
    total = term = 1.0
    log_scale = k = 0.0
    while term > 1e-17 * total and k < n:
        term *= (n - k) * (levels - 1 + k) / (n * (k + 1))
        total += term
        k += 1
        if total > _RESCALE:
            log_scale += math.log(total)
            term, total = term / total, 1.0
    return log_scale + math.log(total)


def binary_regrets(n_rows: int) -> Floats:
    """C(n, 2) for n up to `n_rows`. It is one more than Ramanujan's Q(n)."""
    small = [math.exp(log_regret(float(n), 2.0)) for n in range(min(n_rows + 1, _SERIES_FROM))]
    n = np.arange(_SERIES_FROM, n_rows + 1.0)
    root_terms = np.sqrt(np.pi * n / 2) * np.polyval([-139 / 51840, 1 / 288, 1 / 12, 1], 1 / n)
    return np.concatenate([small, root_terms + np.polyval([16 / 8505, 8 / 2835, -4 / 135, 2 / 3], 1 / n)])
