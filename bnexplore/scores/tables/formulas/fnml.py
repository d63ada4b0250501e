"""Factorised normalised maximum likelihood (Silander, Roos, Kontkanen and Myllymäki, 2008)."""

import math
from functools import lru_cache

import numpy as np

from bnexplore.core.arrays import Counts, Floats
from bnexplore.scores.tables.formula import Family, Score
from bnexplore.scores.tables.regret import binary_regrets
from bnexplore.scores.tables.terms import log_likelihood, n_log_n, row_size


@lru_cache(maxsize=4)
def tabulate(n_rows: int) -> Floats:
    return np.concatenate([n_log_n(n_rows), binary_regrets(n_rows)])


def fnml(counts: Counts, family: Family, lookup: Floats) -> float:
    total = log_likelihood(counts, lookup)
    if family.levels < 2:
        return total
    for configuration in range(len(counts)):
        n = row_size(counts, configuration)
        previous, regret = 1.0, lookup[int(family.n_rows) + 1 + n]
        for levels in range(1, int(family.levels) - 1):
            previous, regret = regret, regret + n / levels * previous
        total -= math.log(regret)
    return total


SCORE = Score(
    "fNML",
    "Picks the network that compresses the data best. It has nothing to tune.",
    fnml,
    equivalent=False,
    tabulate=tabulate,
)
