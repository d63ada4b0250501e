"""The highest-scoring DAG, by dynamic programming over subsets of the variables.

Silander and Myllymäki (2006), "A simple approach for finding the globally optimal Bayesian network structure".
Each child's parent sets are kept as a short ranked list, so that memory is one number a subset.
"""

from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.bits import lowest_bit
from bnexplore.core.errors import InputError
from bnexplore.core.jit import inner, kernel
from bnexplore.core.tasks import report
from bnexplore.scores.parent_sets import ParentSets, score_parent_sets
from bnexplore.scores.settings import count_sets
from bnexplore.search.problem import Algorithm, Found, Problem

MAX_VARIABLES = 25
MAX_PARENT_SETS = 300_000
_SUBSETS_BETWEEN_REPORTS = 1 << 18


class Ranked(NamedTuple):
    """[child, rank]: the parent sets that beat all their subsets, best first, padded with −∞."""

    masks: Ints
    scores: Floats


def exact(problem: Problem) -> Found:
    n, tolerance = len(problem.names), problem.scorer.tolerance
    _refuse_if_too_large(n, problem.constraints.max_parents)
    ranked = _rank(score_parent_sets(problem.scorer, problem.constraints), tolerance)
    best = np.zeros(1 << n)
    for start in range(1, len(best), _SUBSETS_BETWEEN_REPORTS):
        report(start, len(best), "subsets")
        _solve_subsets(ranked, best, start, min(start + _SUBSETS_BETWEEN_REPORTS, len(best)))
    dag = np.zeros((n, n), np.bool_)
    _trace_back(ranked, best, tolerance, dag)
    return Found(dag, optimal=True)


def _refuse_if_too_large(n: int, max_parents: int) -> None:
    if n > MAX_VARIABLES:
        raise InputError(
            f"The exact search handles at most {MAX_VARIABLES} variables, and there are {n}. "
            "Keep fewer variables or choose another algorithm."
        )
    if count_sets(n, max_parents) > MAX_PARENT_SETS:
        raise InputError(
            f"The exact search can't try every set of {max_parents} parents among {n} variables. "
            "Lower the parent limit or choose another algorithm."
        )


def _rank(sets: ParentSets, tolerance: float) -> Ranked:
    by_mask = sets.masks.argsort()
    masks, scores = sets.masks[by_mask], np.ascontiguousarray(sets.scores[:, by_mask].T)
    _drop_dominated(masks, scores, np.empty_like(scores), tolerance)
    useful = scores.max(axis=1) > -np.inf
    masks, scores = masks[useful], scores[useful].T
    longest = np.isfinite(scores).sum(axis=1).max()
    order = np.argsort(-np.rint(scores / tolerance), axis=1, kind="stable")[:, :longest]
    return Ranked(np.ascontiguousarray(masks[order]), np.ascontiguousarray(np.take_along_axis(scores, order, axis=1)))


@kernel
def _drop_dominated(masks: Ints, scores: Floats, best_within: Floats, tolerance: float) -> None:
    """`masks` ascend, and `scores` is [set, child]."""
    for place in range(len(masks)):
        within = best_within[place]
        for child in range(len(within)):
            within[child] = -np.inf
        rest = masks[place]
        while rest:
            smaller = best_within[_find(masks, masks[place] ^ (rest & -rest))]
            for child in range(len(within)):
                within[child] = max(within[child], smaller[child])
            rest &= rest - 1
        for child in range(len(within)):
            if scores[place, child] > within[child] + tolerance:
                within[child] = scores[place, child]
            else:
                scores[place, child] = -np.inf


@inner
def _find(ascending: Ints, value: int) -> int:
    low, high = 0, len(ascending)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if ascending[middle] <= value else (low, middle)
    return low


@kernel
def _solve_subsets(ranked: Ranked, best: Floats, start: int, stop: int) -> None:
    """best[S] is the best total of a DAG on S: some member comes last and takes its best parents from the rest."""
    for subset in range(start, stop):
        total, rest = -np.inf, subset
        while rest:
            last = lowest_bit(rest)
            rest &= rest - 1
            before = best[subset ^ (1 << last)]
            if before > -np.inf:
                rank = _first_within(ranked.masks[last], ranked.scores[last], subset, total - before)
                if rank >= 0:
                    total = before + ranked.scores[last, rank]
        best[subset] = total


@inner
def _first_within(masks: Ints, scores: Floats, subset: int, floor: float) -> int:
    """The rank of the best parent set inside `subset`, or −1 if none scores above `floor`."""
    for rank in range(len(masks)):
        if scores[rank] <= floor:
            break
        if masks[rank] & ~subset == 0:
            return rank
    return -1


@kernel
def _trace_back(ranked: Ranked, best: Floats, tolerance: float, dag: Bools) -> None:
    subset = len(best) - 1
    while subset:
        for last in range(len(dag) - 1, -1, -1):
            rest = subset & ~(1 << last)
            rank = _first_within(ranked.masks[last], ranked.scores[last], rest, best[subset] - best[rest] - tolerance)
            if rest != subset and rank >= 0:
                for parent in range(len(dag)):
                    dag[parent, last] = ranked.masks[last, rank] >> parent & 1
                subset = rest
                break


ALGORITHM = Algorithm("Exact", f"Finds the best-scoring network there is. Up to {MAX_VARIABLES} variables.", exact)
