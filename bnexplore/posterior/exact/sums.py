"""Exact sums over all orders or all DAGs, by dynamic programming over the subsets S of the variables.

With αᵥ(U) the weight of v's parent sets within U (see `families`), the total weight of S is, from Z(∅) = 1:
    orders, in O(n·2ⁿ):  Z(S) = Σ Z(S − v) αᵥ(S − v), over the last variable v
    DAGs, in O(3ⁿ):      Z(S) = Σ (−1)^(|T| + 1) Z(S − T) Π αᵥ(S − T), over the non-empty sets T of sinks v
A backward pass gives every arc's probability. Each term is kept as a share of the Z(S) that it adds to. That total
holds every DAG of the term, so no share exceeds 1, and cancellation can't swamp it however far one graph dominates.

Koivisto (2006), "Advances in exact Bayesian structure discovery in Bayesian networks", UAI.
Tian and He (2009), "Computing posterior probabilities of structural features in Bayesian networks", UAI.
"""

import math
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import lowest_bit, popcount
from bnexplore.core.jit import inner, kernel
from bnexplore.core.tasks import report
from bnexplore.posterior.families import NEGLIGIBLE, Families, log_score, log_weight

_SUBSETS_BETWEEN_REPORTS = 1 << 13
_NO_MASS = 1e-17


class Sums(NamedTuple):
    by_dag: bool
    totals: Floats  # [subset]: the log weight of all the ways to arrange it alone
    mass: Floats  # [subset]: the probability that it can come first: as the order's start, or with no parent outside
    targets: Ints  # scratch, from here on: the subset that each step leads to
    shares: Floats


class Marginals(NamedTuple):
    arcs: Floats  # [parent, child]
    preceding: Floats  # [a, b]: b is among a's predecessors (orders) or isn't a's descendant (DAGs, ties included)
    positions: Floats  # [variable, how many such it has]


def sum_forward(families: Families, by_dag: bool, best_only: bool = False) -> Sums:
    """Fills `totals`, whose last is the weight of everything or, with `best_only`, of the best order."""
    size = 1 << len(families.members)
    sums = Sums(False, np.zeros(size), np.zeros(size), np.zeros(size + 1, np.int64), np.zeros(size + 1))
    for start, stop in _spans(size):
        _total_orders(families, sums, start, stop, best_only)
    if by_dag:
        # A subset's DAGs weigh between 1 / n! and 1 times its orders, so that is a scale on which nothing overflows.
        sums, scaled = sums._replace(by_dag=True), np.zeros(size)
        scaled[0] = 1
        for start, stop in _spans(size):
            report(start, 2 * size, "subsets")
            _total_dags(families, sums, scaled, start, stop)
    return sums


def sum_backward(families: Families, sums: Sums) -> Marginals:
    """Fills `mass`."""
    n, size = len(families.members), len(sums.mass)
    marginals = Marginals(np.zeros((n, n)), np.zeros((n, n)), np.zeros((n, n)))
    sums.mass[-1] = 1
    for start, stop in reversed(_spans(size - 1)):
        report(2 * size - stop, 2 * size, "subsets")
        _spread_mass(families, sums, marginals, start, stop)
    return marginals


def _spans(size: int) -> list[tuple[int, int]]:
    return [(start, min(start + _SUBSETS_BETWEEN_REPORTS, size)) for start in range(0, size, _SUBSETS_BETWEEN_REPORTS)]


@inner
def bits_of(subset: int, child: int) -> int:
    """The subset as a mask of the child's bits, when all other variables are its candidates."""
    return subset & ((1 << child) - 1) | subset >> (child + 1) << child


@kernel
def _total_orders(families: Families, sums: Sums, start: int, stop: int, best_only: bool) -> None:
    for subset in range(max(start, 1), stop):
        rest, count, highest = subset, 0, -np.inf
        while rest:
            last = lowest_bit(rest)
            rest &= rest - 1
            sums.shares[count] = sums.totals[subset ^ 1 << last] + log_weight(families, last, bits_of(subset, last))
            highest = max(highest, sums.shares[count])
            count += 1
        total = 0.0
        for term in range(count):
            if sums.shares[term] > highest + NEGLIGIBLE:
                total += math.exp(sums.shares[term] - highest)
        sums.totals[subset] = highest if best_only else highest + math.log(total)


@kernel
def _total_dags(families: Families, sums: Sums, scaled: Floats, start: int, stop: int) -> None:
    """`totals` holds the scale of each subset until its turn comes."""
    for subset in range(start, stop):
        sums.totals[subset] += math.log(max(scaled[subset], 0.0))
        if sums.totals[subset] > -np.inf:
            for step in range(1, list_steps(families, sums, subset, -80.0)):
                scaled[np.uint64(sums.targets[step])] += sums.shares[step]


@inner
def list_steps(families: Families, sums: Sums, subset: int, floor: float) -> int:
    """Fill `targets` and signed `shares` for each step from the subset, from place 1, and return where they end.

    For DAGs, a step's place is the mask of what it adds, among the variables outside the subset.
    """
    targets, shares, count = sums.targets, sums.shares, 1
    targets[0], shares[0] = subset, sums.totals[subset]
    rest = len(sums.totals) - 1 - subset
    while rest:
        added = lowest_bit(rest)
        rest &= rest - 1
        weight = log_weight(families, added, bits_of(subset, added))
        joined = count if sums.by_dag else 1
        for step in range(joined):
            place = np.uint64(count + step)
            targets[place], shares[place] = targets[step] | 1 << added, shares[step] + weight
        count += joined
    for step in range(1, count):
        log_share = shares[step] - sums.totals[np.uint64(targets[step])]
        sign = 2 * (popcount(targets[step] ^ subset) & 1) - 1
        shares[step] = sign * math.exp(log_share) if log_share > floor else 0.0
    return count


@kernel
def _spread_mass(families: Families, sums: Sums, marginals: Marginals, start: int, stop: int) -> None:
    n, flows = len(families.members), sums.shares
    for subset in range(stop - 1, start - 1, -1):
        if sums.totals[subset] == -np.inf:
            continue
        count = list_steps(families, sums, subset, NEGLIGIBLE - 10)
        flows[0] = 0.0
        for step in range(1, count):
            flows[step] *= sums.mass[np.uint64(sums.targets[step])]
        for child in range(n - 1, -1, -1):
            if not subset >> child & 1:
                # The steps that add this child are the last of those left. Fold them onto the steps without it.
                joined, through = count // 2 if sums.by_dag else 1, 0.0
                count -= joined
                for step in range(joined):
                    through += flows[np.uint64(count + step)]
                    flows[step] += flows[np.uint64(count + step)]
                if abs(through) > _NO_MASS:
                    _credit(families, marginals, child, subset, through)
        sums.mass[subset] = flows[0]


@inner
def _credit(families: Families, marginals: Marginals, child: int, subset: int, probability: float) -> None:
    """With this probability the subset is exactly what the child may take its parents from."""
    marginals.positions[child, popcount(subset)] += probability
    whole, rest = log_score(families, child, bits_of(subset, child)), subset
    while rest:
        parent = lowest_bit(rest)
        rest &= rest - 1
        without = log_score(families, child, bits_of(subset ^ 1 << parent, child))
        marginals.arcs[parent, child] += probability * (1 - math.exp(without - whole))
        marginals.preceding[child, parent] += probability
