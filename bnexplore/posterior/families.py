"""The input of every posterior computation: the problem, and its tables of parent-set weights.

Given an order, each child picks its parents independently, so the order's weight is the product over children of
α(U) = Σ exp(score(child, P)) over the parent sets P within its predecessors U (Friedman and Koller, 2003). `Families`
tabulates log α. A child gives one *bit* to each candidate parent, then to each other variable believed to precede it,
and sets are masks of those bits, so the number of variables has no limit.

A belief that u comes before v with probability p > ½ multiplies v's weight by p / (1 − p) when u is a predecessor. That
is the total of a *tie* from u to v being absent, at weight 1, or present, at weight p / (1 − p) − 1. A tie orders two
variables as an arc does but has no part in the score, which lets both weightings use the same tables.
"""

import math
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import lowest_bit
from bnexplore.core.errors import InputError
from bnexplore.core.jit import inner, kernel
from bnexplore.core.tasks import report
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Constraints, Knowledge
from bnexplore.posterior.random_numbers import uniform
from bnexplore.posterior.settings import PosteriorSettings
from bnexplore.scores.parent_sets import score_parent_sets
from bnexplore.scores.scorer import Scorer, new_scorer

MAX_PARENT_SETS = 300_000  # that are all scored, for each variable
NEGLIGIBLE = -37.0  # The logarithm of a share that is lost in rounding.
_RARE = -12.0
_BITS = 63


class PosteriorProblem(NamedTuple):
    """Variables are numbered in the scorer's order, which doesn't depend on that of the columns."""

    data: Dataset
    order: Ints  # each variable's place in the data set
    constraints: Constraints
    before: Floats  # [a, b]: the believed probability that a comes before b
    settings: PosteriorSettings

    def new_scorer(self) -> Scorer:
        """Each thread and process needs its own."""
        return new_scorer(self.data, self.settings, self.constraints.max_parents)


def new_problem(data: Dataset, settings: PosteriorSettings, knowledge: Knowledge) -> PosteriorProblem:
    constraints = knowledge.constraints(data.variables, settings.parent_limit(len(data.columns)))
    order = new_scorer(data, settings, 0).column
    before = knowledge.precedence(data.variables)[np.ix_(order, order)]
    if settings.method == "random":
        before[:] = 0.5
    # Keeps the odds finite for a belief so weak that 1 − p rounds to 1.
    return PosteriorProblem(data, order, constraints.reordered(order), before.clip(1e-15, 1 - 1e-15), settings)


class Families(NamedTuple):
    members: Ints  # [child, bit]: the variable, or the child itself in an unused bit
    bit: Ints  # [child, variable]: its bit as a mask, or 0
    sums: Floats  # [child, mask of candidates]: the log of the total weight of the parent sets within it
    masks: Ints  # [child, rank]: the parent sets, those most likely to be drawn first
    scores: Floats  # [child, rank], less the child's best
    believed: Ints  # [child]: the mask of those believed to come before it
    log_odds: Floats  # [child, bit] of those beliefs
    offset: float  # the sum of each child's best score


def all_families(scorer: Scorer, constraints: Constraints, before: Floats) -> Families:
    """Every other variable is a candidate."""
    n = len(before)
    sets = score_parent_sets(scorer, constraints)
    child = np.arange(n)[:, None]
    without_child = sets.masks >> child & 1 == 0
    masks = (sets.masks & ((1 << child) - 1) | sets.masks >> (child + 1) << child)[without_child].reshape(n, -1)
    others = np.arange(n - 1) + (np.arange(n - 1) >= child)
    return new_families(others, masks, sets.scores[without_child].reshape(n, -1), before)


def new_families(candidates: Ints, masks: Ints, scores: Floats, before: Floats) -> Families:
    """`masks` and `scores` are [child, parent set], and `before` is `Knowledge.precedence`."""
    n, width = candidates.shape
    child, best = np.arange(n)[:, None], scores.max(axis=1, keepdims=True)
    scores = scores - best
    sums = np.full((n, 1 << width), -np.inf)
    sums[child, masks] = scores
    for done, row in enumerate(sums):
        report(done, n, "variables")
        _sum_over_subsets(row)
    # A set that its own subsets dwarf is hardly ever drawn, whatever the predecessors are.
    rank = np.lexsort((-scores, scores <= sums[child, masks] + _RARE))
    members = _with_believed(candidates, before)
    bits = 1 << np.arange(members.shape[1])
    bit = np.zeros((n, n), np.int64)
    bit[child, members] = bits
    np.fill_diagonal(bit, 0)
    log_odds = np.maximum(np.log(before / (1 - before)), 0)[members, child]
    ranked = masks[child, rank], scores[child, rank]
    return Families(members, bit, sums, *ranked, (log_odds > 0) @ bits, log_odds, float(best.sum()))


def _with_believed(candidates: Ints, before: Floats) -> Ints:
    n, width = candidates.shape
    extra = before.T > 0.5
    extra[np.arange(n)[:, None], candidates] = False
    most = int(extra.sum(axis=1).max())
    if width + most > _BITS:
        raise InputError(
            f"More than {_BITS - width} variables are believed to come before one variable. "
            "State fewer beliefs, or use tiers."
        )
    first = np.argsort(~extra, axis=1, kind="stable")[:, :most]
    return np.hstack([candidates, np.where(np.take_along_axis(extra, first, 1), first, np.arange(n)[:, None])])


@kernel
def _sum_over_subsets(sums: Floats) -> None:
    step = 1
    while step < len(sums):
        for start in range(0, len(sums), 2 * step):
            for mask in range(start, start + step):
                sums[mask + step] = log_add(sums[mask], sums[mask + step])
        step *= 2


@inner
def log_add(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high + math.log(1 + math.exp(low - high)) if low > high + NEGLIGIBLE else high


@inner
def log_score(families: Families, child: int, allowed: int) -> float:
    """Of all the parent sets within `allowed`."""
    return families.sums[np.uint64(child), np.uint64(allowed & (families.sums.shape[1] - 1))]


@inner
def log_belief(families: Families, child: int, allowed: int) -> float:
    total, rest = 0.0, allowed & families.believed[np.uint64(child)]
    while rest:
        total += families.log_odds[child, lowest_bit(rest)]
        rest &= rest - 1
    return total


@inner
def log_weight(families: Families, child: int, allowed: int) -> float:
    return log_score(families, child, allowed) + log_belief(families, child, allowed)


@inner
def share_touching(families: Families, child: int, allowed: int, needed: int) -> float:
    """The share of the weight within `allowed` that has a parent or a tie in `needed`."""
    return -math.expm1(log_weight(families, child, allowed & ~needed) - log_weight(families, child, allowed))


@inner
def draw_family(families: Families, child: int, allowed: int, needed: int, stream: Ints) -> tuple[int, int]:
    """Parents and ties within `allowed`, by weight. Unless `needed` is 0, one of them at least is in `needed`."""
    ties, rest = 0, allowed & families.believed[child]
    while rest:
        bit = lowest_bit(rest)
        rest &= rest - 1
        probability = -math.expm1(-families.log_odds[child, bit])
        if needed >> bit & 1:
            missed = log_score(families, child, allowed & ~needed) - log_score(families, child, allowed)
            probability /= -math.expm1(missed - log_belief(families, child, needed & (rest | 1 << bit)))
        if uniform(stream) < probability:
            ties |= 1 << bit
            needed = 0 if needed >> bit & 1 else needed
    return _draw_parents(families, child, allowed, needed, stream), ties


@inner
def _draw_parents(families: Families, child: int, allowed: int, needed: int, stream: Ints) -> int:
    total, rest = log_score(families, child, allowed), uniform(stream)
    if needed:
        rest *= -math.expm1(log_score(families, child, allowed & ~needed) - total)
    masks, scores, first = families.masks[child], families.scores[child], -1
    for rank in range(len(masks)):
        mask = masks[rank]
        if mask & ~allowed == 0 and (needed == 0 or mask & needed) and scores[rank] > -np.inf:
            rest -= math.exp(scores[rank] - total)
            if rest < 0:
                return mask
            first = mask if first < 0 else first
    return max(first, 0)  # Rounding left a sliver over.
