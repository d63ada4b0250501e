"""Whether two variables go together more than the luckiest of all the pairs that were looked at would."""

import numpy as np

from bnexplore.arrays import Floats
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


def independence_p_value(counts: Floats) -> float:
    """The G test of a cross-tabulation, with Williams' (1976) correction for small counts."""
    from scipy.special import chdtrc

    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return 1.0
    total, rows, columns, seen = counts.sum(), counts.sum(axis=1), counts.sum(axis=0), counts > 0
    statistic = 2 * counts[seen] @ np.log(total * counts[seen] / np.outer(rows, columns)[seen])
    freedom = (len(rows) - 1) * (len(columns) - 1)
    williams = 1 + ((total / rows).sum() - 1) * ((total / columns).sum() - 1) / (6 * total * freedom)
    return float(chdtrc(freedom, max(statistic, 0) / williams))
