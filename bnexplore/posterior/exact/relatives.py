"""A variable's exact distribution over sets of descendants and over Markov blankets.

"The descendants are exactly M" and "the blanket lies within M" each restrict every variable's parents separately. So
either's probability is the usual sum with each factor cut down to the share that obeys, here for all M at once.
"""

import math
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import lowest_bit
from bnexplore.core.jit import inner, kernel
from bnexplore.posterior.exact.sums import Sums, bits_of, list_steps
from bnexplore.posterior.families import NEGLIGIBLE, Families, log_score


class Restriction(NamedTuple):
    variable: int
    blanket: bool
    sets: Ints  # each M, as a subset
    obeying: Floats  # [subset, M]: the share of the subset's total that obeys
    products: Floats  # scratch: [step, M]
    factors: Floats  # scratch: [M]
    within: Floats  # scratch: [subset]


def descendant_distribution(families: Families, sums: Sums, variable: int) -> Floats:
    """Indexed by masks of the variable's bits."""
    return _restricted(families, sums, variable, blanket=False).clip(0, 1)


def blanket_distribution(families: Families, sums: Sums, variable: int) -> Floats:
    """Indexed by masks of the variable's bits."""
    probabilities = _restricted(families, sums, variable, blanket=True)
    for bit in range(len(families.members) - 1):  # From "within M" to "exactly M".
        halves = probabilities.reshape(-1, 2, 1 << bit)
        halves[:, 1] -= halves[:, 0]
    return probabilities.clip(0, 1)


def _restricted(families: Families, sums: Sums, variable: int, blanket: bool) -> Floats:
    size = len(sums.mass)
    sets = np.flatnonzero(np.arange(size) >> variable & 1 == 0)
    obeying, products = np.zeros((size, len(sets))), np.empty((size + 1, len(sets)))
    obeying[0] = 1
    _sum(families, sums, Restriction(variable, blanket, sets, obeying, products, np.empty(len(sets)), np.empty(size)))
    return obeying[-1]


@kernel
def _sum(families: Families, sums: Sums, restriction: Restriction) -> None:
    obeying, products, factors = restriction.obeying, restriction.products, restriction.factors
    for subset in range(len(obeying) - 1):
        if sums.mass[subset] < 1e-14:
            continue
        list_steps(families, sums, subset, NEGLIGIBLE - 10)
        count, rest = 1, len(obeying) - 1 - subset
        while rest:
            _fill_factors(families, restriction, lowest_bit(rest), subset)
            rest &= rest - 1
            joined = count if sums.by_dag else 1
            for step in range(joined):
                source = products[step] if step else obeying[subset]
                product, target = products[count + step], obeying[sums.targets[count + step]]
                share = sums.shares[count + step]
                for place in range(len(factors)):
                    product[place] = source[place] * factors[place]
                    target[place] += share * product[place]
            count += joined


@inner
def _fill_factors(families: Families, restriction: Restriction, child: int, subset: int) -> None:
    """For each M, the share of the child's parent sets within `subset` that obeys."""
    within, own = restriction.within, 1 << restriction.variable
    whole, part = max(log_score(families, child, bits_of(subset, child)), -1e300), subset
    while True:
        within[part] = math.exp(log_score(families, child, bits_of(part, child)) - whole)
        if part == 0:
            break
        part = (part - 1) & subset
    for place, chosen in enumerate(restriction.sets):
        if not restriction.blanket:
            outside = within[subset & ~(chosen | own)]
            factor = 1 - outside if chosen >> child & 1 else outside
        elif child == restriction.variable:
            factor = within[subset & chosen]
        else:
            factor = within[subset & ~own]
            if chosen >> child & 1:
                factor += within[subset & (chosen | own)] - within[subset & chosen]
        restriction.factors[place] = factor
