"""Scores families, each a child and its parents, on one data set.

Every score is decomposable: score(G) = Σ_v score(v | parents of v), in natural logs, and higher is better. Searches and
posteriors see a score only through `family_score`, `joint_score`, `score_additions` and `score_removal`. These call it
by its address, so a search is compiled once for all scores, and a score once for all searches.
"""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from bnexplore.core.addresses import bind, call
from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.jit import inlined, kernel
from bnexplore.data.dataset import Dataset
from bnexplore.data.values import Values
from bnexplore.graphs.dag import Dag
from bnexplore.graphs.pdag import list_column
from bnexplore.scores.basis import ModelScore, basis_of
from bnexplore.scores.catalogue import SCORES
from bnexplore.scores.questions import ADDITIONS, ARGUMENTS, JOINT, REMOVAL, TESTS
from bnexplore.scores.settings import ScoreSettings
from bnexplore.scores.tables.score import answer, new_state

_prepared: WeakKeyDictionary[Values, dict[ModelScore, tuple[Any, Ints]]] = WeakKeyDictionary()


class Scorer(NamedTuple):
    """Variables are numbered in tie-breaking order (see `Packed` and `Basis`). Not to be shared between threads."""

    address: int  # of the score's `answer`
    pinned: Floats  # its state
    column: Ints  # [variable]: its place in the data set
    n_rows: float
    equivalent: bool
    tolerance: float  # Scores closer than this differ only by rounding, and tie.
    binned: bool
    cost: float  # of one family, in the time that a table score takes for one row
    threshold: float = -np.inf  # An added parent that would gain no more may get an estimate in place of its score.


def new_scorer(data: Dataset, settings: ScoreSettings, max_parents: int, tie_seed: int | None = None) -> Scorer:
    if isinstance(score := SCORES[settings.score], ModelScore):
        prepared = _prepared.setdefault(data.unbinned, {}) if tie_seed is None else {}
        if score not in prepared:
            basis = basis_of(data.unbinned, tie_seed)
            prepared[score] = score.prepare(data.unbinned, basis), basis.column
        return model_scorer(score, *prepared[score], data.n_rows)
    state, n = new_state(data, score, settings.ess, max_parents, tie_seed), float(data.n_rows)
    return Scorer(*bind(answer, state, ARGUMENTS), state.data.column, n, score.equivalent, 1e-9 + 1e-11 * n, True, n)


def model_scorer(score: ModelScore, prepared: Any, column: Ints, n_rows: int) -> Scorer:
    bound, n = bind(score.answer, score.new_state(prepared), ARGUMENTS), float(n_rows)
    return Scorer(*bound, column, n, score.equivalent, 1e-6 + 1e-8 * n, False, float(score.cost(n_rows)))


def estimating(scorer: Scorer, threshold: float) -> Scorer:
    """For a search that needs the exact score of an added parent only if it gains more than `threshold`.

    Under the regression score, that of a removed parent is then an estimate too.
    """
    return scorer._replace(threshold=threshold)


def in_data_order(scorer: Scorer, matrix: Any) -> Any:
    """A [variable, variable] matrix from a kernel, renumbered to follow `Dataset.variables`."""
    position = scorer.column.argsort()
    return matrix.take(position, 0).take(position, 1)


def score_dag(data: Dataset, dag: Dag, settings: ScoreSettings) -> float:
    scorer = new_scorer(data, settings, int(dag.matrix.sum(axis=0).max()))
    return total_score(scorer, dag.matrix.take(scorer.column, 0).take(scorer.column, 1))


def total_score(scorer: Scorer, arcs: Bools) -> float:
    return _sum_families(scorer, arcs, np.empty(len(arcs), np.int64))


@kernel
def _sum_families(scorer: Scorer, arcs: Bools, parents: Ints) -> float:
    total = 0.0
    for child in range(len(arcs)):
        total += family_score(scorer, child, parents[: list_column(arcs, child, parents)])
    return total


@inlined
def family_score(scorer: Scorer, child: int, parents: Ints) -> float:
    """The local score. Successive calls are quickest when their parents begin alike."""
    return _ask(scorer, ADDITIONS, child, parents, parents[:0], scorer.pinned[:0], -np.inf)


@inlined
def joint_score(scorer: Scorer, variables: Ints) -> float:
    """The score of a non-empty set as one variable. For an equivalent score, a family's is a difference of two."""
    return _ask(scorer, JOINT, -1, variables, variables[:0], scorer.pinned[:0], -np.inf)


@inlined
def score_additions(scorer: Scorer, child: int, parents: Ints, candidates: Ints, scores: Floats) -> float:
    """Set `scores[candidate]` to the child's score with that parent added, and return its score as it is."""
    return _ask(scorer, ADDITIONS, child, parents, candidates, scores, scorer.threshold)


@inlined
def score_removal(scorer: Scorer, child: int, parents: Ints, removed: int) -> float:
    """The child's score without the parent at place `removed`, quickest after `score_additions`. It may change them."""
    score = _ask(scorer, REMOVAL, child, parents, parents[removed : removed + 1], scorer.pinned[:0], scorer.threshold)
    if not np.isnan(score):
        return score
    for place in range(removed, len(parents) - 1):
        parents[place] = parents[place + 1]
    return family_score(scorer, child, parents[: len(parents) - 1])


@inlined
def run_tests(scorer: Scorer, y: int, given: Ints, others: Ints, results: Floats, alpha: float) -> None:
    """Of the independence of y and each of `others`."""
    _ask(scorer, TESTS, y, given, others, results, alpha)


@inlined
def _ask(
    scorer: Scorer, task: int, child: int, parents: Ints, others: Ints, results: Floats, threshold: float
) -> float:
    return call(scorer.address, scorer.pinned, (task, child, parents, others, results, threshold))
