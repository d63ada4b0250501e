"""Quotient normalised maximum likelihood (Silander, Leppä-aho, Jääsaari and Roos, 2018)."""

from functools import lru_cache

import numpy as np

from bnexplore.core.arrays import Counts, Floats
from bnexplore.core.jit import inner
from bnexplore.scores.tables.formula import Family, Score
from bnexplore.scores.tables.regret import log_regret
from bnexplore.scores.tables.terms import log_likelihood, n_log_n

_REMEMBERED_CELLS = 1 << 14


@lru_cache(maxsize=4)
def tabulate(n_rows: int) -> Floats:
    return np.concatenate([n_log_n(n_rows), np.zeros(_REMEMBERED_CELLS)])


@inner
def _regret(cells: float, n_rows: float, lookup: Floats) -> float:
    if cells >= _REMEMBERED_CELLS:
        return log_regret(n_rows, cells)
    place = int(n_rows + 1 + cells)
    if lookup[place] == 0:
        lookup[place] = log_regret(n_rows, cells)  # Threads that race here write the same value.
    return lookup[place]


def qnml(counts: Counts, family: Family, lookup: Floats) -> float:
    joint = _regret(family.configurations * family.levels, family.n_rows, lookup)
    return log_likelihood(counts, lookup) - joint + _regret(family.configurations, family.n_rows, lookup)


SCORE = Score(
    "qNML",
    "Like fNML, but scores alike the directions that the data cannot tell apart.",
    qnml,
    equivalent=True,
    tabulate=tabulate,
)
