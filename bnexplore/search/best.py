"""The best network that can be had quickly: the exact optimum where that is quick, else a search over orders."""

from bnexplore.scores.parent_sets import count_sets
from bnexplore.search.exact import exact
from bnexplore.search.local_search import local_search
from bnexplore.search.problem import Algorithm, Found, Problem

_QUICK_VARIABLES = 18
_QUICK_ROW_VISITS = 300_000_000


def best(problem: Problem) -> Found:
    if _exact_is_quick(problem):
        return exact(problem)
    return Found(local_search(problem, 15, 300))


def _exact_is_quick(problem: Problem) -> bool:
    n, limit, formula = len(problem.names), problem.constraints.max_parents, problem.scorer.formula
    tables = count_sets(n, limit + 1) if formula.equivalent else n * count_sets(n - 1, limit)
    return n <= _QUICK_VARIABLES and tables * max(formula.n_rows, 1000) <= _QUICK_ROW_VISITS


ALGORITHM = Algorithm(
    "Best available", "The proven best network where that is quick to find, otherwise a thorough search.", best
)
