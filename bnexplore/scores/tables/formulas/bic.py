"""The Bayesian information criterion (Schwarz, 1978)."""

import math

from bnexplore.core.arrays import Counts, Floats
from bnexplore.scores.tables.formula import Family, Score
from bnexplore.scores.tables.terms import free_parameters, log_likelihood, n_log_n


def bic(counts: Counts, family: Family, lookup: Floats) -> float:
    return log_likelihood(counts, lookup) - 0.5 * math.log(family.n_rows) * free_parameters(family)


SCORE = Score(
    "BIC",
    "Cautious: a link must earn its place, and more so in a larger study.",
    bic,
    equivalent=True,
    tabulate=n_log_n,
)
