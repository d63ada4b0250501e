"""The multinomial regret C(n, r): the normaliser of the maximum likelihood of n draws from r levels.

The finite sum is from Mononen and Myllymäki (2008), the recurrence in r from Kontkanen and Myllymäki (2007).
"""

import math

import numpy as np

from bnexplore.core.arrays import Floats
from bnexplore.core.jit import kernel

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
