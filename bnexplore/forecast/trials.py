"""The time of one search, preparation or exact posterior on this computer, from a trial on part of the table.

Each has a rough formula in rows and variables. It says when the work is too quick to be worth a trial, and it scales
the trial's time up to the whole table.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from bnexplore.analysis.resampling import draw_rows
from bnexplore.data.dataset import Dataset
from bnexplore.errors import InputError
from bnexplore.posterior.result import compute_posterior
from bnexplore.posterior.settings import PosteriorSettings
from bnexplore.preparation.stages import prepare_table
from bnexplore.scores.parent_sets import count_sets
from bnexplore.search import exact
from bnexplore.search.network import learn_network
from bnexplore.search.settings import SearchSettings
from bnexplore.tasks import report

Size = tuple[int, int]  # rows, variables
Work = Callable[[], object]

_NOT_WORTH_A_TRIAL = 0.1  # seconds, for all the repeats together
_SHARE_FOR_A_TRIAL, _SHORTEST_TRIAL, _LONGEST_TRIAL = 0.04, 0.03, 0.5
_FEWEST_ROWS = 500


def search_seconds(
    data: Dataset, settings: SearchSettings, times: float, resampled: bool = False, unlinked: bool = False
) -> float:
    """Of one core, for that many searches."""
    exhaustive, thorough = settings.algorithm == "exact", settings.algorithm in ("best", "pc")
    if exhaustive and len(data.columns) > exact.MAX_VARIABLES:
        return 0

    def rough(rows: int, n: int) -> float:
        if exhaustive:
            return _scoring(rows, n, settings.max_parents) + 5e-9 * n * 2**n
        return n * (n + 20) * (3e-7 + 1e-10 * rows) * (20 if thorough else 1) * (1 if settings.score == "bic" else 4)

    def search(part: Dataset) -> None:
        rng = np.random.default_rng(0)
        learn_network(part.resample(draw_rows(part.n_rows, "bootstrap", rng), rng) if resampled else part, settings)

    def work(size: Size) -> Work:
        part = _part(data, size)
        return partial(search, part.shuffled(np.random.default_rng(0)) if unlinked else part)

    return _scaled_trial(work, rough, (data.n_rows, len(data.columns)), 10 if exhaustive else 24, times)


def exact_posterior_seconds(data: Dataset, settings: PosteriorSettings, times: float, n_variables: int) -> float:
    """Of one core, for that many exact sums over so many of the variables."""

    def rough(rows: int, n: int) -> float:
        return 1e-3 + _scoring(rows, n, settings.max_parents) + 6e-8 * n * 2**n + 4e-9 * 3**n * by_dag

    def work(size: Size) -> Work:
        return partial(compute_posterior, _part(data, size), settings.replace(method="exact"))

    by_dag = settings.weighting == "dag"
    return _scaled_trial(work, rough, (data.n_rows, min(n_variables, len(data.columns))), 10, times)


def preparation_seconds(data: Dataset, times: float) -> float:
    """Of one core, for filling, binning and selecting that many times."""
    if (table := data.raw) is None or (settings := data.settings) is None:
        return 0
    gaps = table.n_gaps
    outcome_first = sorted(table.columns, key=lambda column: column.name != data.outcome)

    def rough(rows: int, n: int) -> float:
        return n * (2e-3 + 2e-7 * rows if gaps else 1e-4 + 2e-8 * rows)

    def work(size: Size) -> Work:
        part = replace(table, columns=tuple(outcome_first[: size[1]]), whole=table.whole or table)
        return partial(prepare_table, part.take(np.arange(size[0]) * table.n_rows // size[0]), settings)

    return _scaled_trial(work, rough, (table.n_rows, len(table.columns)), 16, times)


def _scoring(rows: int, n: int, max_parents: int) -> float:
    return count_sets(n, max_parents + 1) * (3e-6 + 3e-10 * rows)


def _part(data: Dataset, size: Size) -> Dataset:
    rows, n = size
    if rows < data.n_rows:
        data = data.resample(np.arange(rows) * data.n_rows // rows, np.random.default_rng(0))
    return data.keep(data.variables[:n]) if n < len(data.columns) else data


def _scaled_trial(
    work: Callable[[Size], Work], rough: Callable[[int, int], float], whole: Size, fewest: int, times: float
) -> float:
    """Tries ever larger parts, from `fewest` variables, while they cost little beside the work itself."""
    if times * rough(*whole) < _NOT_WORTH_A_TRIAL:
        return times * rough(*whole)
    size = (min(whole[0], _FEWEST_ROWS), min(whole[1], fewest))
    try:
        slowness = 0.0
        while True:
            report(0, 1, "trials")  # So that even this can be stopped.
            trial = work(size)
            before, slowness = slowness, _seconds(trial) / rough(*size)
            if slowness > 3 * before:  # It may have loaded code, or waited for the processor.
                slowness = min(slowness, _seconds(trial) / rough(*size))
            total = times * slowness * rough(*whole)
            affordable = min(max(_SHARE_FOR_A_TRIAL * total, _SHORTEST_TRIAL), _LONGEST_TRIAL)
            if size == whole or slowness * rough(*(size := _larger(size, whole, rough))) > affordable:
                return total
    except InputError:  # The work will be refused too.
        return 0


def _larger(size: Size, whole: Size, rough: Callable[[int, int], float]) -> Size:
    """About four times the work, with rows and variables growing together."""
    (rows, n), target = size, 4 * rough(*size)
    while (rows, n) != whole and rough(rows, n) < target:
        rows, n = min(2 * rows, whole[0]), min(n + 1 + n // 8, whole[1])
    return rows, n


def _seconds(work: Work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
