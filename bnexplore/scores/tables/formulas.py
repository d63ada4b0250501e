"""The scores of a conditional probability table.

A child has r levels and its parents q configurations. N_jk counts the rows with configuration j and level k, N_j those
with configuration j, and N all rows. The log-likelihood is LL = Σ N_jk log(N_jk / N_j).
"""

import math
from functools import lru_cache

import numpy as np

from bnexplore.core.arrays import Counts, Floats
from bnexplore.core.jit import inner
from bnexplore.scores.tables.formula import Family
from bnexplore.scores.tables.terms import (
    binary_regrets,
    free_parameters,
    log_likelihood,
    log_marginal_likelihood,
    log_regret,
    n_log_n,
    row_size,
)

_REMEMBERED_CELLS = 1 << 14


def bic(counts: Counts, family: Family, lookup: Floats) -> float:
    """The Bayesian information criterion (Schwarz, 1978): LL − ½ q (r − 1) log N."""
    return log_likelihood(counts, lookup) - 0.5 * math.log(family.n_rows) * free_parameters(family)


def aic(counts: Counts, family: Family, lookup: Floats) -> float:
    """Akaike's (1974) information criterion: LL − q (r − 1)."""
    return log_likelihood(counts, lookup) - free_parameters(family)


def bdeu(counts: Counts, family: Family, lookup: Floats) -> float:
    """The marginal likelihood under a Dirichlet prior of ess / qr a cell (Heckerman, Geiger and Chickering, 1995)."""
    return log_marginal_likelihood(counts, family.levels, family.ess / (family.configurations * family.levels))


def bds(counts: Counts, family: Family, lookup: Floats) -> float:
    """BDeu with the prior spread over the seen configurations only (Scutari, 2016)."""
    seen = 0
    for configuration in range(len(counts)):
        seen += row_size(counts, configuration) > 0
    return log_marginal_likelihood(counts, family.levels, family.ess / (seen * family.levels))


def k2(counts: Counts, family: Family, lookup: Floats) -> float:
    """The marginal likelihood under a Dirichlet prior of one a cell (Cooper and Herskovits, 1992)."""
    return log_marginal_likelihood(counts, family.levels, 1.0)


def fnml(counts: Counts, family: Family, lookup: Floats) -> float:
    """Factorised normalised maximum likelihood (Silander et al., 2008): LL − Σ_j log C(N_j, r), with C the regret."""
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


def qnml(counts: Counts, family: Family, lookup: Floats) -> float:
    """Quotient normalised maximum likelihood (Silander et al., 2018): LL − log C(N, qr) + log C(N, q)."""
    joint = _regret(family.configurations * family.levels, family.n_rows, lookup)
    return log_likelihood(counts, lookup) - joint + _regret(family.configurations, family.n_rows, lookup)


@lru_cache(maxsize=4)
def fnml_lookup(n_rows: int) -> Floats:
    return np.concatenate([n_log_n(n_rows), binary_regrets(n_rows)])


@lru_cache(maxsize=4)
def qnml_lookup(n_rows: int) -> Floats:
    return np.concatenate([n_log_n(n_rows), np.zeros(_REMEMBERED_CELLS)])


@inner
def _regret(cells: float, n_rows: float, lookup: Floats) -> float:
    if cells >= _REMEMBERED_CELLS:
        return log_regret(n_rows, cells)
    place = int(n_rows + 1 + cells)
    if lookup[place] == 0:
        lookup[place] = log_regret(n_rows, cells)  # Threads that race here write the same value.
    return lookup[place]
