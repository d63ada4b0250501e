"""What a network of regressions says about a pair of variables.

The test of x for y given S is a likelihood ratio, read off the regression score:

    χ² = 2 (score(y | S, x) − score(y | S) + the penalty for x's straight-line term),

with that term's degrees of freedom. A curve or an interaction that x brings stays charged for, which allows for its
having been chosen. For a link of the best network, the difference in scores is that between this network and the best
one without the link, so that a link which another could replace gets no credit for what they share. χ² is scaled by the
share of rows where both were observed, since imputed cells are no evidence.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bnexplore.analysis.verdicts.plan import WIDE
from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.jit import kernel
from bnexplore.core.tasks import report
from bnexplore.data.column import EVENT, nested_counts
from bnexplore.data.dataset import Dataset
from bnexplore.data.values import COX, MULTINOMIAL, embedding_of
from bnexplore.graphs.dag import topological_order
from bnexplore.graphs.knowledge import Constraints
from bnexplore.scores.basis import ModelScore, basis_of
from bnexplore.scores.catalogue import SCORES
from bnexplore.scores.gaussian import moments_of
from bnexplore.scores.scorer import Scorer, family_score, in_data_order, model_scorer, new_scorer
from bnexplore.scores.settings import MOST_PARENTS, ScoreSettings
from bnexplore.search.local_search import local_search
from bnexplore.search.reinsertion import Reinsertion

_RESTARTS, _FAMILIES_A_VARIABLE = 10, 15
_MOST_EXPLAINING = 4
_TABU = 15
REGRESSION, GAUSSIAN = ScoreSettings(score="regression"), ScoreSettings(score="gaussian")


class LinkTest(NamedTuple):
    gain: float  # in the score of the best network with the link, over that of the best without
    gain_in_network: float  # as if the rest of the network were certain
    p_value: float
    p_in_network: float
    rivals: tuple[int, ...] = ()  # the variables whose arcs to the pair differ in the best network without it


class RegressionNetwork(NamedTuple):
    dag: Bools
    allowed: Bools
    score: ScoreSettings
    without: dict[tuple[int, int], tuple[float, tuple[int, ...]]]  # by arc: the score lost, and the rivals

    @property
    def possible(self) -> Bools:
        return self.allowed | self.allowed.T


def best_unbinned(scorer: Scorer, constraints: Constraints, seed: int = 0) -> Reinsertion:
    """A search that starts from the result of tabu search. `constraints` follow the data set's order."""
    constraints = constraints.reordered(scorer.column)
    return Reinsertion(scorer, constraints, local_search(scorer, constraints, _TABU, _TABU), seed)


def best_linear(data: Dataset, constraints: Constraints, restarts: int = 0, seed: int = 0) -> Bools:
    """In a wide table the likelihood is discounted, or chance would give each variable dozens of parents."""
    basis, score = basis_of(data.unbinned), SCORES[GAUSSIAN.score]
    assert isinstance(score, ModelScore)
    discount = 1 + 5 * math.log(max(len(data.columns) / WIDE, 1)) / math.log(data.n_rows + 1)
    moments = moments_of(data.unbinned, basis)._replace(n_rows=max(data.n_rows / discount, 2))
    scorer = model_scorer(score, moments, basis.column, data.n_rows)
    return in_data_order(scorer, best_unbinned(scorer, constraints, seed).run(restarts))


def learn_regressions(
    data: Dataset, score: ScoreSettings, constraints: Constraints, tried: Bools, seed: int
) -> RegressionNetwork:
    scorer = new_scorer(data, score, MOST_PARENTS)
    search = best_unbinned(scorer, constraints._replace(allowed=constraints.allowed & tried), seed)
    dag, column, without = search.run(_RESTARTS, _FAMILIES_A_VARIABLE * len(tried)), scorer.column, {}
    for done, (a, b) in enumerate(arcs := np.argwhere(dag).tolist()):
        report(done, len(arcs), "links")
        lost, other = search.without(a, b)
        changed = (other[[a, b]] != dag[[a, b]]).any(axis=0) | (other[:, [a, b]] != dag[:, [a, b]]).any(axis=1)
        changed &= other[[a, b]].any(axis=0) | other[:, [a, b]].any(axis=1)
        changed[[a, b]] = False
        without[int(column[a]), int(column[b])] = lost, tuple(column[changed].tolist())
    return RegressionNetwork(in_data_order(scorer, dag), constraints.allowed, score, without)


class PairTests:
    """Variables are places in the data set. Not to be shared between threads."""

    def __init__(self, data: Dataset, network: RegressionNetwork) -> None:
        self._network, self._n_rows = network, data.n_rows
        self._regression, self._gaussian = (new_scorer(data, it, MOST_PARENTS) for it in (REGRESSION, GAUSSIAN))
        self._own = self._regression if network.score == REGRESSION else self._gaussian
        self._outcome = data.position(data.outcome) if data.outcome else -1
        self._place = self._regression.column.argsort()
        self._embeddings = [embedding_of(column) for column in data.unbinned.columns]
        self._columns = data.unbinned.columns
        self._observed = ~data.filled if data.imputation else None
        self._events = int(np.count_nonzero(data.follow_up.status == EVENT)) if data.follow_up else 0
        self._leads = network.dag.copy()  # [ancestor, descendant]
        for variable in self._regression.column[topological_order(self._in_scorer_order(network.dag))][::-1]:
            self._leads[variable] |= self._leads[network.dag[variable]].any(axis=0)

    def link(self, a: int, b: int) -> LinkTest:
        dag = self._network.dag
        if dag[a, b] or dag[b, a]:
            x, y = (a, b) if dag[a, b] else (b, a)
            (alone, p_alone), (lost, rivals) = self._test(x, y, self.parents(y, x)), self._network.without[x, y]
            return LinkTest(min(lost, alone), alone, max(self._p(self._own, lost, x, y), p_alone), p_alone, rivals)
        tests = (self._test(x, y, self.parents(y, x)) for x, y in self._ways(a, b))
        gain, p_value = min(tests, key=lambda test: test[1], default=(-np.inf, 1.0))
        return LinkTest(gain, gain, p_value, p_value)

    def crude(self, a: int, b: int) -> tuple[float, int, int]:
        """The p-value of the two alone, and which was the predictor and which the response."""
        ways = [(x, y) for x, y in ((a, b), (b, a)) if self._embeddings[x].kind != COX]
        return min(((self.p_value(x, y, []), x, y) for x, y in ways), key=lambda it: (it[0], self._place[it[1]]))

    def explaining(self, x: int, y: int, alpha: float) -> list[int]:
        """A few of their neighbours, given which x no longer predicts y at level α, or none."""
        dag, given = self._network.dag, list[int]()
        near = np.flatnonzero(dag[[x, y]].any(axis=0) | dag[:, [x, y]].any(axis=1)).tolist()
        near = [it for it in near if it not in (x, y) and not (self._restates(it, x, y) or self._restates(it, y, x))]
        pool = sorted((it for it in near if self._embeddings[it].kind != COX), key=self._place.item)
        while pool and len(given) < _MOST_EXPLAINING:
            given.append(min(pool, key=lambda it: round(self._gain(self._gaussian, x, y, [*given, it]), 6)))
            pool.remove(given[-1])
            if self.p_value(x, y, given) > alpha:
                return given
        for cause, effect in self._ways(x, y):
            given = self.parents(effect, cause)
            if self.p_value(cause, effect, []) <= alpha < self.p_value(cause, effect, given):
                return given
        return []

    def p_value(self, x: int, y: int, given: Iterable[int]) -> float:
        return self._test(x, y, list(given))[1]

    def parents(self, child: int, but: int) -> list[int]:
        return sorted(set(np.flatnonzero(self._network.dag[:, child]).tolist()) - {but}, key=self._place.item)

    def _restates(self, other: int, x: int, y: int) -> bool:
        """Whether it only regroups x's levels, and has no link to y itself. Each would "explain" the other's."""
        pair, dag = (self._columns[other], self._columns[x]), self._network.dag
        return not (dag[other, y] or dag[y, other]) and any(nested_counts(*it) is not None for it in (pair, pair[::-1]))

    def _ways(self, a: int, b: int) -> list[tuple[int, int]]:
        """The directions in which the pair could be linked."""
        ways = [(x, y) for x, y in ((a, b), (b, a)) if self._network.allowed[x, y] and not self._leads[y, x]]
        return sorted(ways, key=lambda way: self._place[way[0]])

    def _test(self, x: int, y: int, given: list[int]) -> tuple[float, float]:
        scorer = self._regression if y == self._outcome else self._own
        gain = self._gain(scorer, x, y, given)
        return gain, self._p(scorer, gain, x, y)

    def _gain(self, scorer: Scorer, x: int, y: int, given: list[int]) -> float:
        return _gain(scorer, self._place[y], self._place[[*given, x]])

    def _p(self, scorer: Scorer, gain: float, x: int, y: int) -> float:
        from scipy.special import chdtrc  # Slow to import.

        predictor, response = self._embeddings[x], self._embeddings[y]
        freedom = predictor.width * (response.width if response.kind == MULTINOMIAL else 1)
        size = self._events if response.kind == COX and scorer is self._regression else self._n_rows
        price = math.log(max(size, math.e**2)) / 2
        share = 1 if self._observed is None else np.count_nonzero(self._observed[x] & self._observed[y]) / self._n_rows
        least = 2 * math.exp(-math.lgamma(self._n_rows + 1))  # No test beats the two orders of the rows that fit best.
        return max(float(chdtrc(freedom, round(max(2 * (gain + price * freedom), 0) * share, 4))), min(least, 1))

    def _in_scorer_order(self, matrix: Bools) -> Bools:
        return matrix[np.ix_(self._regression.column, self._regression.column)]


@kernel
def _gain(scorer: Scorer, child: int, parents: Ints) -> float:
    """Of the last of `parents`."""
    return family_score(scorer, child, parents) - family_score(scorer, child, parents[:-1])


def corrected(p_values: Floats, family: Floats, n_pairs: int) -> Floats:
    """Benjamini and Hochberg's (1995) adjustment among `n_pairs` tests, of which those outside `family` count as 1."""
    ranked = np.sort(family)
    adjusted = np.append(ranked * n_pairs / np.arange(1, len(ranked) + 1), 1.0)
    place = np.searchsorted(ranked, p_values)
    return np.minimum(p_values * n_pairs / (place + 1), np.minimum.accumulate(adjusted[::-1])[::-1][place])
