"""The K2 algorithm (Cooper and Herskovits, 1992): each variable greedily adds parents from those before it."""

import numpy as np

from bnexplore.core.arrays import Bools, Ints
from bnexplore.core.errors import InputError
from bnexplore.core.jit import kernel
from bnexplore.graphs.dag import topological_order
from bnexplore.graphs.knowledge import Constraints
from bnexplore.graphs.pdag import list_column
from bnexplore.scores.scorer import Scorer, estimating
from bnexplore.search.delta_scores import DeltaScores, delta_row, new_delta_scores, run_stoppably
from bnexplore.search.problem import Algorithm, Found, Problem


def k2(problem: Problem) -> Found:
    n, position = len(problem.names), _order(problem).argsort()
    constraints = problem.constraints._replace(allowed=problem.constraints.allowed & (position[:, None] < position))
    dag, deltas = constraints.required.copy(), new_delta_scores(n, rows_per_variable=2)
    run_stoppably(
        deltas,
        problem.scorer,
        _add_parents,
        dag,
        deltas,
        estimating(problem.scorer, 0.0),
        constraints,
        np.empty(n, np.int64),
    )
    return Found(dag)


def _order(problem: Problem) -> Ints:
    """The variables that the user ordered, then the rest: earlier tiers first, then in tie-breaking order."""
    allowed, required, _ = problem.constraints
    named = {name: place for place, name in enumerate(problem.settings.order)}
    given = np.array([named.get(name, len(problem.settings.order)) for name in problem.names])
    for a, b in np.argwhere(required):
        if problem.names[a] in named and given[a] > given[b]:
            raise InputError(
                f"The order puts “{problem.names[b]}” before “{problem.names[a]}”, against a required arc. "
                "Change the order or the arc."
            )
    one_way = allowed & ~allowed.T & ~required
    return topological_order(required, np.lexsort((one_way.sum(axis=0) - one_way.sum(axis=1), given)).argsort())


@kernel
def _add_parents(dag: Bools, deltas: DeltaScores, scorer: Scorer, constraints: Constraints, parents: Ints) -> None:
    for child in range(len(dag)):
        size = list_column(dag, child, parents)
        while size < constraints.max_parents:
            row = deltas.rows[delta_row(deltas, scorer, constraints, child, parents[:size])]
            best, best_delta = -1, 0.0
            for other in range(len(dag)):
                if row[other] > best_delta + scorer.tolerance and not dag[other, child]:
                    best, best_delta = other, row[other]
            if best < 0:
                break
            parents[size], dag[best, child] = best, True
            size += 1


ALGORITHM = Algorithm(
    "K2 search", "Adds links along one fixed order of the variables, so it is only as good as that order.", k2
)
