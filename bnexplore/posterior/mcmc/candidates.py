"""Candidate parents, for problems with too many parent sets to score them all.

Given an order, each child's best parents among *all* its predecessors are found by local search, and each other
predecessor is rated by the best family that one change would bring it into. Random orders give the first ratings, and
the sampler's own orders then show what those missed.
"""

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.errors import InputError
from bnexplore.core.jit import kernel
from bnexplore.core.tasks import report, run_tasks
from bnexplore.posterior.families import Families, PosteriorProblem, new_families
from bnexplore.scores.parent_sets import list_members, subset_masks
from bnexplore.scores.scorer import Scorer, family_score, score_additions

_RANDOM_ORDERS = 16
_RANDOM_ORDER_WEIGHT = 0.02  # against the posterior's own orders
_ALWAYS = 10  # Scoring doubles with every two candidates, so those past this many must earn their place.
_WORTHWHILE = 0.002

Family = tuple[int, ...]


class CandidateParents:
    """Each child's candidates, with the scores that have been computed so far."""

    def __init__(self, problem: PosteriorProblem, width: int) -> None:
        self.problem, self.width = problem, width
        constraints, n = problem.constraints, len(problem.before)
        if (needed := constraints.required.sum(axis=0).max()) > width:
            raise InputError(f"A variable has {needed} required parents. Allow at least that many candidates.")
        self._scorer = problem.new_scorer()
        self._masks = subset_masks(width, min(constraints.max_parents, width))
        self._additions: dict[tuple[int, Family], tuple[float, Floats]] = {}
        self._tables: dict[tuple[int, Family], Floats] = {}
        # Not from the seed, so that every seed starts from the same candidates.
        places = np.random.default_rng(0).permuted(np.tile(np.arange(n), (_RANDOM_ORDERS // 2, 1)), axis=1)
        rated = self._rate(np.vstack([places, -places]), np.broadcast_to(constraints.required, (_RANDOM_ORDERS, n, n)))
        self._merit = _RANDOM_ORDER_WEIGHT * (rated + 0.1 * rated.T)
        self.candidates = self._best()

    def families(self) -> Families:
        keys = [(child, tuple(row)) for child, row in enumerate(self.candidates.tolist())]
        missing = [key for key in keys if key not in self._tables]
        scored = run_tasks(_score_table, (self.problem, self._masks), missing, "variables")
        self._tables.update(zip(missing, scored, strict=True))
        scores = np.array([self._tables[key] for key in keys])
        return new_families(self.candidates, np.broadcast_to(self._masks, scores.shape), scores, self.problem.before)

    def review(self, places: Ints, dags: Bools) -> float:
        """Learn from draws of the posterior. Returns the estimated probability of the likeliest arc left out."""
        rated = self._rate(places, dags)
        self._merit = np.maximum(self._merit, rated + 0.1 * rated.T)
        rated[self.candidates, np.arange(len(rated))[:, None]] = 0
        return float(rated.max())

    def follow(self, arcs: Floats) -> None:
        """Choose again by [parent, child] frequencies from a sampler that prunes nothing."""
        self._merit = _RANDOM_ORDER_WEIGHT * self._merit + arcs + 0.3 * arcs.T
        self.revise()

    def revise(self) -> bool:
        """Choose again in the light of the reviews, and say whether anything changed."""
        previous, self.candidates = self.candidates, self._best()
        return bool((previous != self.candidates).any())

    def _best(self) -> Ints:
        constraints = self.problem.constraints
        merit = np.where(constraints.allowed, self._merit, -1) + 10 * constraints.required
        np.fill_diagonal(merit, -np.inf)
        child, ranked = np.arange(len(merit))[:, None], np.argsort(-merit.T, axis=1, kind="stable")[:, : self.width]
        kept = merit[ranked, child] >= np.where(np.arange(self.width) < _ALWAYS, 0, _WORTHWHILE)
        ascending = np.sort(np.where(kept, ranked, len(merit)), axis=1)
        return np.where(ascending < len(merit), ascending, child)

    def _rate(self, places: Ints, dags: Bools) -> Floats:
        """[parent, child]: roughly the arc's probability, averaged over the orders."""
        allowed, n = self.problem.constraints.allowed, places.shape[1]
        rated = np.zeros((n, n))
        for child in range(n):
            report(child, n, "variables")
            for place, dag in zip(places, dags, strict=True):
                start = tuple(np.flatnonzero(dag[:, child]).tolist())
                rated[:, child] += self._rate_parents(child, start, allowed[:, child] & (place < place[child]))
        return rated / len(places)

    def _rate_parents(self, child: int, family: Family, available: Bools) -> Floats:
        constraints, rated = self.problem.constraints, np.zeros(len(available))
        while True:
            current = self._added(child, family)[0]
            optional = [parent for parent in family if not constraints.required[parent, child]]
            bases = [tuple(other for other in family if other != parent) for parent in optional]
            bases += [family] if len(family) < constraints.max_parents else []
            rated[list(family)] = 1
            if not bases:
                return rated
            deltas = np.where(available, [self._added(child, base)[1] for base in bases], -np.inf) - current
            deltas[:, list(family)] = -np.inf
            base, added = np.unravel_index(deltas.argmax(), deltas.shape)
            if deltas[base, added] <= self._scorer.tolerance:
                odds = np.exp(deltas).sum(axis=0)
                rated = odds / (1 + odds)
                rated[list(family)] = 1
                return rated
            family = tuple(sorted((*bases[base], int(added))))

    def _added(self, child: int, family: Family) -> tuple[float, Floats]:
        """The family's score, and its score with each other variable added."""
        if (child, family) not in self._additions:
            others = self.problem.constraints.allowed[:, child].copy()
            others[list(family)] = False
            scores = np.full(len(others), -np.inf)
            current = _score_additions(self._scorer, child, np.array(family, np.int64), np.flatnonzero(others), scores)
            self._additions[child, family] = current, scores
        return self._additions[child, family]


def _score_table(shared: tuple[PosteriorProblem, Ints], key: tuple[int, Family]) -> Floats:
    (problem, masks), child, candidates = shared, key[0], np.array(key[1])
    bits = 1 << np.arange(len(candidates))
    barred = bits @ ~problem.constraints.allowed[candidates, child]
    needed = bits @ problem.constraints.required[candidates, child]
    scores = np.where(masks & (barred | needed) == needed, 0, -np.inf)
    _score_masks(problem.new_scorer(), child, candidates, masks, np.empty_like(candidates), scores)
    return scores


@kernel
def _score_masks(scorer: Scorer, child: int, candidates: Ints, masks: Ints, parents: Ints, scores: Floats) -> None:
    for place in range(len(masks)):
        if scores[place] == 0:
            size = list_members(masks[place], parents)
            for member in range(size):
                parents[member] = candidates[parents[member]]
            scores[place] = family_score(scorer, child, parents[:size])


@kernel
def _score_additions(scorer: Scorer, child: int, parents: Ints, candidates: Ints, scores: Floats) -> float:
    return score_additions(scorer, child, parents, candidates, scores)
