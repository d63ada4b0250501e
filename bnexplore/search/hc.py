"""Hill climbing: from the required arcs, take the best single change until none improves the score."""

from bnexplore.search.local_search import local_search
from bnexplore.search.problem import Algorithm, Found, Problem


def hill_climb(problem: Problem) -> Found:
    return Found(local_search(problem.scorer, problem.constraints))


ALGORITHM = Algorithm(
    "Hill climbing", "Changes one link at a time and stops as soon as no change helps. The most common.", hill_climb
)
