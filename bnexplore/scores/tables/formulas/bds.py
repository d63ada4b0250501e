"""Bayesian Dirichlet sparse (Scutari, 2016): BDeu with the prior spread over the seen configurations only."""

from bnexplore.core.arrays import Counts, Floats
from bnexplore.scores.tables.formula import Family, Score
from bnexplore.scores.tables.terms import log_marginal_likelihood, row_size


def bds(counts: Counts, family: Family, lookup: Floats) -> float:
    seen = 0
    for configuration in range(len(counts)):
        seen += row_size(counts, configuration) > 0
    return log_marginal_likelihood(counts, family.levels, family.ess / (seen * family.levels))


SCORE = Score(
    "BDs",
    "Like BDeu, but less swayed by combinations that no patient has.",
    bds,
    equivalent=False,
    uses_ess=True,
)
