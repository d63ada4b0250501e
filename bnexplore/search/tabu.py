"""Tabu search (Glover, 1989): hill climbing that goes on through moves that don't improve the score."""

from bnexplore.search.local_search import local_search
from bnexplore.search.problem import Algorithm, Found, Problem


def tabu_search(problem: Problem) -> Found:
    memory = problem.settings.tabu_length
    patience = problem.settings.patience if memory else 0
    return Found(local_search(problem.scorer, problem.constraints, memory, patience, problem.deltas))


ALGORITHM = Algorithm(
    "Tabu search", "Hill climbing that accepts a few worse steps to get out of a dead end.", tabu_search
)
