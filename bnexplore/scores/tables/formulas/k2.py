"""The K2 score (Cooper and Herskovits, 1992): a Dirichlet prior of one in every cell."""

from bnexplore.core.arrays import Counts, Floats
from bnexplore.scores.tables.formula import Family, Score
from bnexplore.scores.tables.terms import log_marginal_likelihood


def k2(counts: Counts, family: Family, lookup: Floats) -> float:
    return log_marginal_likelihood(counts, family.levels, 1.0)


SCORE = Score(
    "K2",
    "The oldest Bayesian score. It tends to give the most links.",
    k2,
    equivalent=False,
)
