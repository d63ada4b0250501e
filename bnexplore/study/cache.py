"""A study's cache, and how much memory its results hold."""

import sys
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bnexplore.core.cache import Cache, Footprint, Result
from bnexplore.core.settings import Settings
from bnexplore.data.column import Column
from bnexplore.data.dataset import Dataset
from bnexplore.data.table import Table
from bnexplore.study.jobs import as_job

_OBJECT_BYTES = 200
_LARGE_ARRAY = 1 << 14


class StudyCache(Cache):
    """What is missing is computed as a job, so that a click on the page that waits for it loses nothing."""

    def compute(self, key: Hashable, work: Callable[[], Result]) -> Result:
        return as_job((self, key), partial(super().compute, key, work))


def new_cache(table: Table) -> Cache:
    """It may keep spare results of about the table's own size."""
    return StudyCache(footprint, own_bytes=8 * table.n_rows * len(table.columns))


def footprint(result: Any) -> Footprint:
    """Roughly the bytes that a result keeps alive, apart from the study and table that all of them share."""
    blocks, small, seen, waiting = {}, 0, set(), [result]
    while waiting:
        value = waiting.pop()
        if isinstance(value, int | float | None) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, str):
            small += len(value) * (len(value) >= _LARGE_ARRAY)  # such as a drawing
        elif isinstance(value, np.ndarray):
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
        elif not (isinstance(value, Table | Column | Settings | Cache) or callable(value) or hasattr(value, "cache")):
            small += _OBJECT_BYTES
            waiting += list(getattr(value, "__dict__", {}).values())
            if isinstance(value, Dataset):  # Once it has been searched, a padded copy and bitsets live as long.
                blocks[id(value)] = value.codes.nbytes + int(value.arity.sum()) * value.n_rows // 8
    return blocks | {id(result): small + blocks.get(id(result), 0)}
