"""PC-stable (Colombo and Maathuis, 2014). The test is G² on binned data, and otherwise the score's own.

A pair is separated if some set of one end's neighbours makes it independent at level α. Conditioning sets are no larger
than the parent limit, which suffices for any network within it, and never hold a time-to-event outcome. A forbidden
pair is tested like any other and dropped afterwards: untested, it would look like the ends of a collider.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnexplore.core.addresses import state_of
from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.jit import inlined, inner, kernel
from bnexplore.core.tasks import report
from bnexplore.graphs.pdag import list_column, pdag_from
from bnexplore.scores.scorer import Scorer, run_tests
from bnexplore.scores.tables.independence import bind_g_test
from bnexplore.search.nearest_dag import nearest_dag
from bnexplore.search.problem import Algorithm, Found, Problem

_CELLS_BETWEEN_REPORTS = 2_000_000
_MOST_GIVEN_WITHOUT_BINS = 6


class Skeleton(NamedTuple):
    strength: Floats  # the least dependence found for each pair; at most 1 once the pair is separated
    separator: NDArray[np.int16]  # [x, y, place], padded with −1
    alpha: float
    childless: int
    results: Floats  # scratch, like the rest
    neighbours: Ints
    picks: Ints
    given: Ints
    tested: Ints


def pc(problem: Problem) -> Found:
    n, (allowed, required, limit), scorer = len(problem.names), problem.constraints, problem.scorer
    alpha, limit = problem.settings.alpha, limit if scorer.binned else min(limit, _MOST_GIVEN_WITHOUT_BINS)
    if scorer.binned:
        scorer = scorer._replace(**bind_g_test(state_of(scorer.pinned), alpha)._asdict())
    strength, separator = np.full((n, n), np.inf), np.full((n, n, limit), -1, np.int16)
    skeleton = Skeleton(strength, separator, alpha, problem.childless, np.empty(n), *np.empty((4, n), np.int64))
    np.fill_diagonal(skeleton.strength, 0)
    kept, step = required | required.T, 1 + _CELLS_BETWEEN_REPORTS // (n * int(scorer.cost))
    for size in range(limit + 1):
        linked = skeleton.strength > 1
        for first in range(0, n, step):
            report(size * n + first, (limit + 1) * n, "rounds of tests")
            span = first, min(first + step, n)
            _separate(skeleton, scorer, linked, kept, size, span)
    separated = skeleton.strength <= 1
    graph = pdag_from(~separated & allowed)
    _orient_colliders(graph.arcs, graph.adjacent, graph.degree, separated, skeleton.separator)
    return Found(nearest_dag(graph, problem.constraints, skeleton.strength))


@kernel
def _separate(skeleton: Skeleton, scorer: Scorer, linked: Bools, kept: Bools, size: int, span: tuple[int, int]) -> None:
    """Test each y against its neighbours, given each set of `size` of them. `linked` stays fixed for a whole size."""
    given, picks = skeleton.given, skeleton.picks[:size]
    for y in range(span[0], span[1]):
        neighbours = skeleton.neighbours[: list_column(linked, y, skeleton.neighbours)]
        for place in range(size):
            picks[place] = place
        more = size < len(neighbours)
        while more:
            for place in range(size):
                given[place] = neighbours[picks[place]]
            _test_given(skeleton, scorer, linked, kept, neighbours, y, given[:size])
            more = _next_combination(picks, len(neighbours))


@inlined
def _test_given(
    skeleton: Skeleton, scorer: Scorer, linked: Bools, kept: Bools, neighbours: Ints, y: int, given: Ints
) -> None:
    strength, results, waiting = skeleton.strength, skeleton.results, 0
    for other in given:
        if other == skeleton.childless:
            return
    for x in neighbours:
        if strength[y, x] > 1 and not kept[y, x] and _is_new_test(linked, x, y, given):
            skeleton.tested[waiting], results[x], waiting = x, strength[y, x], waiting + 1
    if waiting:
        run_tests(scorer, y, given, skeleton.tested[:waiting], results, skeleton.alpha)
    for x in skeleton.tested[:waiting]:
        found = results[x] if scorer.binned else math.log(max(results[x], 1e-300)) / math.log(skeleton.alpha)
        strength[x, y] = strength[y, x] = min(strength[y, x], found)
        for place in range(len(given) if found <= 1 else 0):
            skeleton.separator[x, y, place] = skeleton.separator[y, x, place] = given[place]


@inlined
def _is_new_test(linked: Bools, x: int, y: int, given: Ints) -> bool:
    """x isn't among the given, and the same test wasn't run from x's side."""
    done = x < y
    for other in given:
        if other == x:
            return False
        done &= linked[other, x]
    return not done


@inner
def _next_combination(picks: Ints, total: int) -> bool:
    for place in range(len(picks) - 1, -1, -1):
        if picks[place] < total - len(picks) + place:
            picks[place] += 1
            for later in range(place + 1, len(picks)):
                picks[later] = picks[later - 1] + 1
            return True
    return False


@kernel
def _orient_colliders(
    arcs: Bools, adjacent: Ints, degree: Ints, separated: Bools, separator: NDArray[np.int16]
) -> None:
    """x → y ← z where x and z were separated without y, unless knowledge or an earlier collider says otherwise."""
    for y in range(len(degree)):
        for x in adjacent[y, : degree[y]]:
            for z in adjacent[y, : degree[y]]:
                collides = x < z and separated[x, z] and arcs[x, y] and arcs[z, y]
                for member in separator[x, z]:
                    collides &= member != y
                if collides:
                    arcs[y, x] = arcs[y, z] = False


ALGORITHM = Algorithm(
    "PC",
    "Removes a link whenever a significance test explains it away. It tests without bins if the score has none.",
    pc,
    uses_score=False,
)
