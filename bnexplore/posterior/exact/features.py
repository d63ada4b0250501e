"""The exact posterior's features. Arcs and positions come with the `sums`; the rest is computed on demand."""

import heapq
from collections.abc import Callable
from functools import cached_property

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.posterior.draws import DagDraws, count_rows
from bnexplore.posterior.exact.relatives import blanket_distribution, descendant_distribution
from bnexplore.posterior.exact.sampling import draw_exactly
from bnexplore.posterior.exact.sums import Sums, sum_backward, sum_forward
from bnexplore.posterior.families import MAX_PARENT_SETS, Families, PosteriorProblem, all_families
from bnexplore.scores.settings import count_sets

MAX_VARIABLES = {"order": 20, "dag": 17}
MAX_VARIABLES_FOR_RELATIVES = 10  # Past this, ancestors and blankets are counted in independent draws.
DRAWS = 20_000


def beyond_reach(n: int, max_parents: int, weighting: str) -> str | None:
    """Why there is no exact sum for a problem, if there isn't."""
    if n > MAX_VARIABLES[weighting]:
        return (
            f"The exact sum handles at most {MAX_VARIABLES[weighting]} variables with this weighting, and there are "
            f"{n}. Keep fewer variables or choose a sampler."
        )
    if count_sets(n, min(max_parents, n - 1)) > MAX_PARENT_SETS:
        return (
            f"The exact sum can't try every set of {max_parents} parents among {n} variables. "
            "Lower the parent limit or choose a sampler."
        )
    return None


class Exact:
    def __init__(self, problem: PosteriorProblem) -> None:
        self._families = all_families(problem.new_scorer(), problem.constraints, problem.before)
        self._sums = sum_forward(self._families, problem.settings.weighting == "dag")
        self._marginals = sum_backward(self._families, self._sums)
        self._seed, self._n = problem.settings.seed, len(problem.before)
        self._blankets: dict[int, Floats] = {}
        self.arcs, self.positions = self._marginals.arcs.clip(0, 1), self._marginals.positions.clip(0, 1)

    @cached_property
    def draws(self) -> DagDraws:
        return draw_exactly(self._families, self._own_sums(), DRAWS, self._seed)

    def drawn_dags(self, count: int) -> Bools:
        """[draw, parent, child]"""
        draws = draw_exactly(self._families, self._own_sums(), count, self._seed)
        return draws.matrices(draws.parents)

    @cached_property
    def ancestors(self) -> Floats:
        if self._sums.by_dag and not self._families.believed.any():
            return (1 - self._marginals.preceding - np.eye(self._n)).clip(0, 1)
        if self._n > MAX_VARIABLES_FOR_RELATIVES:
            return self.draws.ancestors
        sums = self._own_sums()
        return self._memberships(lambda variable: descendant_distribution(self._families, sums, variable))

    @cached_property
    def blankets(self) -> Floats:
        return self.draws.blankets if self._n > MAX_VARIABLES_FOR_RELATIVES else self._memberships(self._blanket)

    def blanket_distribution(self, variable: int) -> tuple[Bools, Floats]:
        if self._n > MAX_VARIABLES_FOR_RELATIVES:
            return self.draws.blanket_distribution(variable)
        probabilities = self._blanket(variable)
        ranked = np.argsort(-probabilities, kind="stable")[: (probabilities > 1e-12).sum()]
        return self._sets(variable)[ranked], probabilities[ranked]

    def top_orders(self, count: int) -> tuple[Ints, Floats]:
        """Best-first search from the end of the order. Each subset's best total keeps it from wrong turns."""
        best = sum_forward(self._families, by_dag=False, best_only=True).totals
        found: list[tuple[tuple[int, ...], float]] = []
        # Losses are whole numbers so that equally good orders tie, and the search goes deep rather than wide.
        waiting: list[tuple[int, int, tuple[int, ...], int, float]] = [(0, self._n, (), len(best) - 1, 0.0)]
        while waiting and len(found) < count:
            loss, left, ending, subset, weight = heapq.heappop(waiting)
            if not left:
                found.append((ending, weight))
            for last in (variable for variable in range(self._n) if subset >> variable & 1):
                rest, own = subset ^ 1 << last, _log_weight(self._families, last, subset)
                if best[rest] + own > -np.inf:
                    more = round(1e8 * (best[subset] - best[rest] - own))
                    heapq.heappush(waiting, (loss + more, left - 1, (last, *ending), rest, weight + own))
        orders, weights = zip(*found, strict=True)
        return np.array(orders), np.exp(np.array(weights) - self._sums.totals[-1])

    def top_dags(self, count: int) -> tuple[Bools, Floats]:
        """The shares are exact. The DAGs are sought among the draws, which can miss those below 1 in 2,000."""
        distinct = count_rows(self.draws.parents)[0]
        families = self._families
        scores = np.zeros(len(distinct))
        for variable, (masks, own) in enumerate(zip(families.masks, families.scores, strict=True)):
            by_mask = masks.argsort()
            scores += own[by_mask[masks[by_mask].searchsorted(distinct[:, variable])]]
        tried = np.union1d(np.arange(min(2 * count, len(distinct))), np.argsort(-scores, kind="stable")[:count])
        weights = scores[tried]
        if not self._sums.by_dag or families.believed.any():
            masks = np.arange(families.sums.shape[1])
            for place, parents in enumerate(distinct[tried]):
                fits = np.array([np.where(masks & own == own, 0.0, -np.inf) for own in parents])
                weights[place] += sum_forward(families._replace(sums=fits), self._sums.by_dag).totals[-1]
        ranked = np.argsort(-weights.round(8), kind="stable")[:count]
        return self.draws.matrices(distinct[tried[ranked]]), np.exp(weights[ranked] - self._sums.totals[-1])

    def _own_sums(self) -> Sums:
        """With scratch space of their own, since a result may be read from several threads."""
        return self._sums._replace(targets=np.empty_like(self._sums.targets), shares=np.empty_like(self._sums.shares))

    def _blanket(self, variable: int) -> Floats:
        if variable not in self._blankets:
            self._blankets[variable] = blanket_distribution(self._families, self._own_sums(), variable)
        return self._blankets[variable]

    def _sets(self, variable: int) -> Bools:
        """[mask of the variable's bits, variable]."""
        return np.arange(1 << (self._n - 1))[:, None] & self._families.bit[variable] != 0

    def _memberships(self, distribution: Callable[[int], Floats]) -> Floats:
        return np.array([distribution(variable) @ self._sets(variable) for variable in range(self._n)]).clip(0, 1)


def _log_weight(families: Families, child: int, subset: int) -> float:
    present = subset >> families.members[child] & 1
    return float(families.sums[child, present @ (1 << np.arange(len(present)))] + present @ families.log_odds[child])
