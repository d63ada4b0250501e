"""The cached computation module: (data digest, settings) -> result.

Each stage is keyed on what it reads and no more. Moving λ redoes only the selection and, if the same variables come
out, no search. A `Computations` belongs to one table of one user.
"""

import sys
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

import numpy as np
import pandas as pd

from bnexplore.analysis.comparison import Comparison, assemble, attempt, with_yardsticks
from bnexplore.analysis.sweeps.families import families_of
from bnexplore.data.dataset import Dataset
from bnexplore.data.settings import DataSettings
from bnexplore.data.table import Table
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.preparation.stages import bin_table, rank_variables, select_variables
from bnexplore.search.network import Network
from bnexplore.search.settings import SearchSettings
from bnexplore.settings import Settings
from bnexplore.store import ABSENT, Footprint, Store
from bnexplore.tasks import run_tasks

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_OBJECT_BYTES = 200
_LARGE_ARRAY = 1 << 14


class Job(NamedTuple):
    """A result that is not remembered, and how to compute it."""

    key: Hashable
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


Supervisor = Callable[[Job], AbstractContextManager[None]]
_supervisor: ContextVar[Supervisor] = ContextVar("supervisor", default=lambda job: nullcontext())


@contextmanager
def supervising(supervisor: Supervisor) -> Iterator[None]:
    """Run each job of this block inside `with supervisor(job)`."""
    token = _supervisor.set(supervisor)
    try:
        yield
    finally:
        _supervisor.reset(token)


class Computations:
    def __init__(self, table: Table, store: Store | None = None) -> None:
        self.table = table
        self.store = store or Store(footprint, own_bytes=8 * table.n_rows * len(table.columns))

    def get(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """`function(*arguments)`, remembered. Arguments are data sets, settings, or other hashable values."""
        return self._once(Job((function, _key(arguments)), function, arguments))

    def learned(self, function: Callable[[Dataset, *Arguments], Result], data: Dataset, *rest: *Arguments) -> Result:
        """Like `get`, for a function that reads only the prepared codes, and not the table or settings behind them."""
        return self._once(Job((function, data.content_digest, _key(rest)), function, (data, *rest)))

    def binned(self, settings: DataSettings) -> Dataset:
        """Every variable, before selection."""
        return self.get(bin_table, self.table, settings.before_selection)

    def dataset(self, settings: DataSettings) -> Dataset:
        binned = self.binned(settings)
        ranking = self.get(rank_variables, binned, settings.keep)
        return self._once(Job((select_variables, settings), select_variables, (binned, ranking, settings)))

    def comparison(self, data: Dataset, grid: Sequence[SearchSettings], knowledge: Knowledge) -> Comparison:
        """Each network is remembered by itself, so a wider grid costs only its new cells."""
        keys, results, job = self._recall_cells(data, grid, knowledge)
        if job:
            with _supervisor.get()(job):
                started, learned = time.perf_counter(), job.function(*job.arguments)
                for settings, result in learned.items():
                    self.store.remember(keys[settings], result, started)
            results |= learned
        return assemble(grid, results)

    def _recall_cells(
        self, data: Dataset, grid: Sequence[SearchSettings], knowledge: Knowledge
    ) -> tuple[dict[SearchSettings, Hashable], dict[SearchSettings, Network | str], Job | None]:
        keys: dict[SearchSettings, Hashable] = {
            settings: (attempt, data.content_digest, settings, knowledge) for settings in with_yardsticks(grid)
        }
        results = {settings: self.store.recall(key) for settings, key in keys.items()}
        new = [settings for settings, result in results.items() if result is ABSENT]
        return keys, results, Job(tuple(keys.values()), attempt_each, (data, new, knowledge)) if new else None

    def _once(self, job: Job) -> Any:
        if (result := self.store.recall(job.key)) is ABSENT:
            with _supervisor.get()(job):
                started, result = time.perf_counter(), job.function(*job.arguments)
                self.store.remember(job.key, result, started)
        return result


class Rehearsal(Computations):
    """Lists the `jobs` that the real computations would run. It prepares data sets, and answers None to the rest."""

    def __init__(self, real: Computations) -> None:
        super().__init__(real.table, real.store)
        self.jobs: list[Job] = []

    def comparison(self, data: Dataset, grid: Sequence[SearchSettings], knowledge: Knowledge) -> Any:
        if job := self._recall_cells(data, grid, knowledge)[2]:
            self.jobs.append(job)

    def _once(self, job: Job) -> Any:
        preparing = (bin_table, rank_variables, select_variables, families_of)  # Other jobs take their results.
        if job.function in preparing or self.store.recall(job.key) is not ABSENT:
            return super()._once(job)
        return self.jobs.append(job)


def attempt_each(
    data: Dataset, methods: Sequence[SearchSettings], knowledge: Knowledge
) -> dict[SearchSettings, Network | str]:
    return dict(zip(methods, run_tasks(attempt, (data, knowledge), methods, "networks"), strict=True))


def _key(argument: Any) -> Hashable:
    if isinstance(argument, tuple | list):
        return tuple(map(_key, argument))
    return argument.digest if isinstance(argument, Dataset | Table) else argument


def footprint(result: Any) -> Footprint:
    """Roughly the bytes that a result keeps alive, apart from the table that all of them share."""
    blocks, small, seen, waiting = {}, 0, set(), [result]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str | int | float | None) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, np.ndarray):
            if isinstance(value.base, np.ndarray):  # A view keeps the whole array.
                waiting.append(value.base)
            elif value.nbytes < _LARGE_ARRAY:
                small += value.nbytes
            else:
                blocks[id(value)] = value.nbytes
            small += _OBJECT_BYTES
        elif isinstance(value, tuple | list | dict):
            small += sys.getsizeof(value)
            waiting += list(value.values()) if isinstance(value, dict) else value
        elif isinstance(value, pd.DataFrame | pd.Series):
            small += _OBJECT_BYTES + 8 * value.size
        elif not isinstance(value, Table | Settings) and not callable(value):
            small += _OBJECT_BYTES
            waiting += list(getattr(value, "__dict__", {}).values())
            if isinstance(value, Dataset):  # Once it has been searched, a padded copy and bitsets live as long.
                blocks[id(value)] = value.codes.nbytes + int(value.arity.sum()) * value.n_rows // 8
    return blocks | {id(result): small + blocks.get(id(result), 0)}
