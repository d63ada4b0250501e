"""Whether two variables go together more than the luckiest of all the pairs that were looked at would."""

import numpy as np

from bnexplore.arrays import Floats
from bnexplore.data.dataset import Dataset


def pairs_searched(data: Dataset) -> int:
    """The pairs analysed, and the outcome with each predictor that selection tried and passed over."""
    n = len(data.columns)
    passed_over = len(data.selection.ranking.names) - len(data.selection.picks) if data.selection else 0
    return n * (n - 1) // 2 + passed_over


def independence_p_value(counts: Floats) -> float:
    """The G test of a cross-tabulation, with Williams' (1976) correction for small counts. Unseen levels don't count."""
    from scipy.special import chdtrc

    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return 1.0
    total, rows, columns, seen = counts.sum(), counts.sum(axis=1), counts.sum(axis=0), counts > 0
    statistic = 2 * counts[seen] @ np.log(total * counts[seen] / np.outer(rows, columns)[seen])
    freedom = (len(rows) - 1) * (len(columns) - 1)
    williams = 1 + ((total / rows).sum() - 1) * ((total / columns).sum() - 1) / (6 * total * freedom)
    return float(chdtrc(freedom, max(statistic, 0) / williams))
