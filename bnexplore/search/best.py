"""The best network that can be had quickly: the exact optimum where that is quick, else a search over orders."""

import numpy as np

from bnexplore.scores.scorer import total_score
from bnexplore.scores.settings import count_sets
from bnexplore.search.delta_scores import new_delta_scores
from bnexplore.search.exact import exact
from bnexplore.search.ges import ges
from bnexplore.search.order_search import order_search
from bnexplore.search.problem import Algorithm, Found, Problem
from bnexplore.search.reinsertion import Reinsertion
from bnexplore.search.tabu import tabu_search

_QUICK_VARIABLES, _QUICK_GAUSSIAN, _QUICK_REGRESSIONS = 18, 12, 6
_FEWEST_VARIABLES_COUNTED = 32  # Restarts are cheap on a small table.
_REGRESSIONS_A_RESTART = 4  # Each fit reads every row, and the first descent nearly always finds the best.
_QUICK_ROW_VISITS = 300_000_000


def best(problem: Problem) -> Found:
    if _exact_is_quick(problem):
        return exact(problem)
    problem = problem._replace(deltas=new_delta_scores(len(problem.names)))
    searches = (tabu_search, ges) if problem.scorer.equivalent else (tabu_search,)
    starts = [search(problem).dag for search in searches]
    tolerance = problem.scorer.tolerance
    if total_score(problem.scorer, starts[-1]) > total_score(problem.scorer, starts[0]) + tolerance:
        starts.reverse()
    restarts = problem.settings.restarts * max(len(problem.names), _FEWEST_VARIABLES_COUNTED)
    if problem.scorer.binned:
        return Found(order_search(problem, starts, restarts))
    most = np.inf if problem.scorer.equivalent else _REGRESSIONS_A_RESTART * restarts
    return Found(Reinsertion(problem.scorer, problem.constraints, starts[0], problem.settings.seed).run(restarts, most))


def _exact_is_quick(problem: Problem) -> bool:
    n, limit, scorer = len(problem.names), problem.constraints.max_parents, problem.scorer
    tables = count_sets(n, limit + 1) if scorer.equivalent else n * count_sets(n - 1, limit)
    most = _QUICK_VARIABLES if scorer.binned else _QUICK_GAUSSIAN if scorer.equivalent else _QUICK_REGRESSIONS
    return n <= most and tables * max(scorer.cost, 1000) <= _QUICK_ROW_VISITS


ALGORITHM = Algorithm(
    "Best available", "The proven best network where that is quick to find, otherwise a thorough search.", best
)
