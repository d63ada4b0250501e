"""The cached computation module: (data digest, settings) -> result.

Each stage is keyed on what it reads and no more. Moving λ redoes only the selection and, if the same variables come
out, no search. A `Computations` belongs to one table of one user, and is bounded in bytes.
"""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar, TypeVarTuple

import numpy as np
import pandas as pd
from cachetools import LRUCache

from bnexplore.analysis.comparison import Comparison, assemble, attempt, with_yardsticks
from bnexplore.data.dataset import Dataset
from bnexplore.data.settings import DataSettings
from bnexplore.data.table import Table
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.preparation.stages import bin_table, rank_variables, select_variables
from bnexplore.search.settings import SearchSettings
from bnexplore.settings import Settings
from bnexplore.tasks import run_tasks

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

MAX_BYTES = 256 << 20
_OBJECT_BYTES = 200
_ABSENT = object()


class Computations:
    def __init__(self, table: Table, max_bytes: int = MAX_BYTES) -> None:
        self.table = table
        self._results: LRUCache[Hashable, Any] = LRUCache(max_bytes, lambda value: min(_size(value, set()), max_bytes))
        self._lock = threading.Lock()

    def get(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """`function(*arguments)`, remembered. Arguments are data sets, settings, or other hashable values."""
        return self._once((function, _key(arguments)), lambda: function(*arguments))

    def learned(self, function: Callable[[Dataset, *Arguments], Result], data: Dataset, *rest: *Arguments) -> Result:
        """Like `get`, for a function that reads only the prepared codes, and not the table or settings behind them."""
        return self._once((function, data.content_digest, _key(rest)), lambda: function(data, *rest))

    def binned(self, settings: DataSettings) -> Dataset:
        """Every variable, before selection."""
        return self.get(bin_table, self.table, settings.before_selection)

    def dataset(self, settings: DataSettings) -> Dataset:
        def select() -> Dataset:
            binned = self.binned(settings)
            return select_variables(binned, self.get(rank_variables, binned, settings.keep), settings)

        return self._once((select_variables, settings), select)

    def comparison(self, data: Dataset, grid: Sequence[SearchSettings], knowledge: Knowledge) -> Comparison:
        """Each network is remembered by itself, so a wider grid costs only its new cells."""
        keys = {settings: (attempt, data.content_digest, settings, knowledge) for settings in with_yardsticks(grid)}
        results = {settings: self._recall(key) for settings, key in keys.items()}
        new = [settings for settings, result in results.items() if result is _ABSENT]
        for settings, result in zip(new, run_tasks(attempt, (data, knowledge), new, "networks"), strict=True):
            results[settings] = self._remember(keys[settings], result)
        return assemble(grid, results)

    @property
    def bytes_used(self) -> float:
        return self._results.currsize

    def _once(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        result = self._recall(key)
        return self._remember(key, compute()) if result is _ABSENT else result

    def _recall(self, key: Hashable) -> Any:
        with self._lock:
            return self._results.get(key, _ABSENT)

    def _remember(self, key: Hashable, result: Result) -> Result:
        with self._lock:
            self._results[key] = result
        return result


def _key(argument: Any) -> Hashable:
    if isinstance(argument, tuple | list):
        return tuple(map(_key, argument))
    return argument.digest if isinstance(argument, Dataset | Table) else argument


def _size(value: Any, seen: set[int]) -> int:
    """Roughly the bytes that a result keeps alive, apart from the table that all of them share."""
    if id(value) in seen or isinstance(value, Table | Settings | str | int | float):
        return 8
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return _OBJECT_BYTES + value.nbytes
    if isinstance(value, pd.DataFrame):
        return _OBJECT_BYTES + 8 * value.size
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, tuple | list) else None
    parts = getattr(value, "__dict__", {}).values() if parts is None else parts
    return _OBJECT_BYTES + sum(_size(part, seen) for part in list(parts))
