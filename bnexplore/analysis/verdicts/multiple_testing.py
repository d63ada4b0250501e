"""Corrects a link's p-value for the number of pairs that were searched.

Benjamini and Hochberg's (1995) adjusted value for the i-th smallest of m p-values is min_{j ≥ i} m p_(j) / j.
"""

import numpy as np

from bnexplore.core.arrays import Floats
from bnexplore.data.dataset import Dataset


def predictors_tried(data: Dataset) -> int:
    """Those that selection passed over count too: it is the best of them all that looks good by luck."""
    return len(data.selection.ranking.names) if data.selection else len(data.columns) - 1


def pairs_searched(data: Dataset) -> int:
    others = len(data.columns) - 1
    return others * (others - 1) // 2 + predictors_tried(data)


def corrected(p_values: Floats, family: Floats, n_pairs: int) -> Floats:
    """Benjamini and Hochberg's (1995) adjustment among `n_pairs` tests, of which those outside `family` count as 1."""
    ranked = np.sort(family)
    adjusted = np.append(ranked * n_pairs / np.arange(1, len(ranked) + 1), 1.0)
    place = np.searchsorted(ranked, p_values)
    return np.minimum(p_values * n_pairs / (place + 1), np.minimum.accumulate(adjusted[::-1])[::-1][place])
