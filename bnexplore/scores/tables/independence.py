"""The G² test of conditional independence, with degrees of freedom counted on the levels seen in each stratum.

G² for x and y given S is twice L(S, x, y) − L(S, x) − L(S, y) + L(S), where L sums n log n over a set's cells. Many
tests share their sets, so the sums are remembered, and they can show without counting that a test is not close.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bnexplore.core.addresses import Bound, bind
from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import scramble
from bnexplore.core.jit import inlined, inner
from bnexplore.data.codes import MAX_LEVELS
from bnexplore.data.independence import add_stratum, no_strata, statistic, wilson_hilferty
from bnexplore.scores.questions import ARGUMENTS
from bnexplore.scores.tables.batched_counts import count_in_turn
from bnexplore.scores.tables.counting import Strata, split
from bnexplore.scores.tables.packing import Packed
from bnexplore.scores.tables.score import TableState, list_family
from bnexplore.scores.tables.terms import n_log_n

_TABULATED_FREEDOM = 2048
_MOST_REMEMBERED = 1 << 18


class GTest(NamedTuple):
    tables: TableState
    critical: Floats  # by degrees of freedom
    normal_quantile: float
    n_log_n: Floats
    margin: Ints  # scratch
    keys: Ints  # 64-bit hashes of sets; a later set takes an earlier one's slot
    sums: Floats  # [slot]: L, and the number of non-empty cells


def bind_g_test(tables: TableState, alpha: float) -> Bound:
    slots = min(1 << (len(tables.data.arity) ** 3 // 4).bit_length(), _MOST_REMEMBERED)
    margin, keys, sums = np.empty(MAX_LEVELS + 1, np.int64), np.zeros(slots, np.int64), np.empty((slots, 2))
    return bind(_answer, GTest(tables, *_quantiles(alpha), n_log_n(int(tables.n_rows)), margin, keys, sums), ARGUMENTS)


@lru_cache(maxsize=8)
def _quantiles(alpha: float) -> tuple[Floats, float]:
    from scipy.special import chdtri, ndtri

    return np.append(np.inf, chdtri(np.arange(1, _TABULATED_FREEDOM), alpha)), float(-ndtri(alpha))


def _answer(test: GTest, task: int, y: int, given: Ints, others: Ints, results: Floats, alpha: float) -> float:
    """Set `results[x]` to the `_dependence` of x and y, unless that is sure to be no less than it is already."""
    data, cells, tested, key = test.tables.data, test.tables.cells, test.tables.promising, scramble(-1)
    for variable in given:
        key ^= scramble(variable)
    waiting, depth = 0, len(given) + 1
    for x in others:
        tested[waiting] = x
        waiting += depth == 1 or _least_dependence(test, data.arity, x, y, key) < results[x]
    if waiting:
        split(data, cells, test.tables.family[: list_family(test.tables, given, y)])
    for turn in range(waiting):
        count_in_turn(data, cells, test.tables.batch, depth, tested[:waiting], turn)
        results[tested[turn]] = _dependence(test, data, cells, depth, tested[turn], key)
    return 0.0


@inlined
def _dependence(test: GTest, data: Packed, cells: Strata, depth: int, x: int, given_key: int) -> float:
    """G² over its critical value: above 1, x depends on the last variable split by, given those before it.

    `cells.table` holds the counts of x.
    """
    y = cells.variables[depth - 1]
    arity, origins, sums, end = data.arity[x], cells.origins[depth], no_strata(), 0
    for stratum in range(cells.n_cells[depth - 1]):
        start = end
        while end < cells.n_cells[depth] and origins[np.uint64(end), 0] == stratum:
            end += 1
        sums = add_stratum(sums, cells.table[start * arity : end * arity], test.margin[:arity], test.n_log_n)
    if depth > 1:  # Most pairs are never tested again.
        _remember(test, given_key, sums.neither, cells.n_cells[depth - 1])
        _remember(test, given_key ^ scramble(x), sums.x, sums.cells_of_x)
        _remember(test, given_key ^ scramble(y), sums.y, cells.n_cells[depth])
        _remember(test, given_key ^ scramble(x) ^ scramble(y), sums.both, sums.cells_of_both)
    return statistic(sums.both, sums.x, sums.y, sums.neither) / _critical_value(test, sums.freedom)


@inlined
def _least_dependence(test: GTest, arity: Ints, x: int, y: int, given_key: int) -> float:
    """A lower bound on `_dependence` from remembered sums, since they bound the degrees of freedom, or else 0."""
    with_both, _ = _recall(test, given_key ^ scramble(x) ^ scramble(y))
    with_x, cells_with_x = _recall(test, given_key ^ scramble(x))
    with_y, cells_with_y = _recall(test, given_key ^ scramble(y))
    with_neither, strata = _recall(test, given_key)
    found = statistic(with_both, with_x, with_y, with_neither)
    if np.isnan(found):
        return 0.0
    freedom = min((arity[y] - 1) * (cells_with_x - strata), (arity[x] - 1) * (cells_with_y - strata))
    return found / _critical_value(test, int(freedom))


@inlined
def _remember(test: GTest, key: int, total: float, n_cells: int) -> None:
    slot = np.uint64(key & (len(test.keys) - 1))
    test.keys[slot], test.sums[slot, 0], test.sums[slot, 1] = key, total, n_cells


@inlined
def _recall(test: GTest, key: int) -> tuple[float, float]:
    slot = np.uint64(key & (len(test.keys) - 1))
    return (test.sums[slot, 0], test.sums[slot, 1]) if test.keys[slot] == key else (np.nan, np.nan)


@inner
def _critical_value(test: GTest, freedom: int) -> float:
    if freedom < len(test.critical):
        return test.critical[freedom]
    mean, deviation = wilson_hilferty(freedom)  # good to five digits here
    return freedom * (mean + test.normal_quantile * deviation) ** 3
