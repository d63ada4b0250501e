"""Akaike's information criterion (Akaike, 1974)."""

from bnexplore.core.arrays import Counts, Floats
from bnexplore.scores.tables.formula import Family, Score
from bnexplore.scores.tables.terms import free_parameters, log_likelihood, n_log_n


def aic(counts: Counts, family: Family, lookup: Floats) -> float:
    return log_likelihood(counts, lookup) - free_parameters(family)


SCORE = Score(
    "AIC",
    "Generous: keeps weak links if they help prediction, so some are chance.",
    aic,
    equivalent=True,
    tabulate=n_log_n,
)
