"""How much two variables say about each other, and whether chance alone could say as much."""

from typing import NamedTuple

import numpy as np

from bnexplore.arrays import Floats
from bnexplore.jit import kernel


class Dependence(NamedTuple):
    information: float  # the plug-in estimate of the mutual information, in nats
    freedom: int  # counted on the levels seen
    p_value: float  # of the G test, with Williams' (1976) correction for small counts


def dependence(counts: Floats) -> Dependence:
    """Of a cross-tabulation."""
    from scipy.special import chdtrc  # Slow to import.

    information, freedom, statistic = _g_test(np.ascontiguousarray(counts, np.float64))
    return Dependence(information, freedom, float(chdtrc(freedom, statistic)) if freedom else 1.0)


@kernel
def _g_test(counts: Floats) -> tuple[float, int, float]:
    rows, columns = np.zeros(counts.shape[0]), np.zeros(counts.shape[1])
    total = information = 0.0
    for i in range(len(rows)):
        for j in range(len(columns)):
            rows[i] += counts[i, j]
            columns[j] += counts[i, j]
            total += counts[i, j]
    for i in range(len(rows)):
        for j in range(len(columns)):
            if counts[i, j] > 0:
                information += counts[i, j] / total * np.log(total * counts[i, j] / (rows[i] * columns[j]))
    freedom, rarity = 1, 1.0
    for margin in (rows, columns):
        seen, inverse_shares = 0, 0.0
        for size in margin:
            if size > 0:
                seen += 1
                inverse_shares += total / size
        freedom *= max(seen - 1, 0)
        rarity *= inverse_shares - 1
    if freedom == 0 or information <= 0:
        return 0.0, freedom, 0.0
    return information, freedom, 2 * total * information / (1 + rarity / (6 * total * freedom))
