"""The score of every permitted parent set of every variable, for methods that look at them all."""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import lowest_bit
from bnexplore.core.jit import inner, kernel
from bnexplore.core.tasks import report
from bnexplore.graphs.knowledge import Constraints
from bnexplore.scores.scorer import Scorer, family_score, joint_score

_CELLS_BETWEEN_REPORTS = 100_000_000


class ParentSets(NamedTuple):
    masks: Ints  # one bit a variable, so at most 63 variables; the empty set comes first
    scores: Floats  # [child, set]; −∞ where the set holds the child or breaks a constraint


def score_parent_sets(scorer: Scorer, constraints: Constraints) -> ParentSets:
    n, limit = len(constraints.allowed), constraints.max_parents
    masks = subset_masks(n, limit)
    scores = _from_joint_scores(scorer, n, limit) if scorer.equivalent else _tabulate(scorer, masks, n)
    bits = 1 << np.arange(n)
    barred, needed = (bits @ ~constraints.allowed)[:, None], (bits @ constraints.required)[:, None]
    scores[(masks & (barred | needed)) != needed] = -np.inf
    return ParentSets(masks, scores)


def _from_joint_scores(scorer: Scorer, n: int, limit: int) -> Floats:
    """Counts each set once, rather than once for each of its members as the child."""
    joint = _tabulate(scorer, subset_masks(n, limit + 1), 0)[0]
    with_child, without = _places_among_larger_sets(n, limit)
    return joint[with_child] - joint[without]


def _tabulate(scorer: Scorer, masks: Ints, n_children: int) -> Floats:
    """Each child's score given each set or, with no children, each set's joint score."""
    scores = np.zeros((max(n_children, 1), len(masks)))
    members = np.empty(64, np.int64)
    step = max(1, _CELLS_BETWEEN_REPORTS // (int(scorer.cost) * len(scores)))
    for start in range(0, len(masks), step):
        report(start, len(masks), "parent sets")
        _score_sets(scorer, masks, (start, min(start + step, len(masks))), n_children, members, scores)
    return scores


@kernel
def _score_sets(
    scorer: Scorer, masks: Ints, span: tuple[int, int], n_children: int, members: Ints, scores: Floats
) -> None:
    for place in range(span[0], span[1]):
        variables = members[: list_members(masks[place], members)]
        if n_children == 0 and len(variables):
            scores[0, place] = joint_score(scorer, variables)
        for child in range(n_children):
            if not masks[place] >> child & 1:
                scores[child, place] = family_score(scorer, child, variables)


@inner
def list_members(mask: int, members: Ints) -> int:
    """Write the mask's variables to the front of `members` and return their number."""
    size = 0
    while mask:
        members[size] = lowest_bit(mask)
        mask &= mask - 1
        size += 1
    return size


@lru_cache(maxsize=8)
def subset_masks(n: int, largest: int) -> Ints:
    """In dictionary order, in which neighbours share the longest prefixes and so the most counting."""
    sets = sorted(members for size in range(largest + 1) for members in combinations(range(n), size))
    return np.array([sum(1 << member for member in members) for members in sets], dtype=np.int64)


@lru_cache(maxsize=4)
def _places_among_larger_sets(n: int, limit: int) -> tuple[Ints, Ints]:
    masks, larger = subset_masks(n, limit), subset_masks(n, limit + 1)
    order = larger.argsort()
    with_child = masks | (1 << np.arange(n))[:, None]
    return order[larger[order].searchsorted(with_child)], order[larger[order].searchsorted(masks)]
