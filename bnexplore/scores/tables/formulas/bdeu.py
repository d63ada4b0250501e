"""Bayesian Dirichlet equivalent uniform (Buntine, 1991; Heckerman, Geiger and Chickering, 1995)."""

from bnexplore.core.arrays import Counts, Floats
from bnexplore.scores.tables.formula import Family, Score
from bnexplore.scores.tables.terms import log_marginal_likelihood


def bdeu(counts: Counts, family: Family, lookup: Floats) -> float:
    return log_marginal_likelihood(counts, family.levels, family.ess / (family.configurations * family.levels))


SCORE = Score(
    "BDeu",
    "Bayesian: a larger equivalent sample size gives more links.",
    bdeu,
    equivalent=True,
    uses_ess=True,
)
