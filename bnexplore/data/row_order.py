"""An order of a table's rows that comes from their values, so that the order in the file can't change a result."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnexplore.core.arrays import Ints
from bnexplore.core.bits import scramble
from bnexplore.core.jit import inner, kernel
from bnexplore.data.codes import level_sizes, recode
from bnexplore.data.column import Column, each_column, frequency_ranks


def order_by_value(columns: Sequence[Column], n_rows: int) -> Ints:
    """By a hash of each row. Columns enter it in an order that their values decide, and only then their names."""
    key = np.zeros(n_rows, np.int64)
    numbers = each_column(_numbered, None, columns, n_rows)
    keys = [(total, column.name.casefold(), column.name) for (total, _), column in zip(numbers, columns, strict=True)]
    for place in sorted(range(len(columns)), key=keys.__getitem__):
        _mix(numbers[place][1], key)
    return key.argsort()


def _numbered(_: None, column: Column) -> tuple[int, NDArray[Any]]:
    """The cells, in a form that the order of the levels can't change, and the total of their hashes."""
    cells = column.cells
    if column.levels is not None:
        cells = recode(cells, frequency_ranks(level_sizes(cells, len(column.levels)), column.levels))
    cells = np.ascontiguousarray(cells).view()
    cells.flags.writeable = False  # as the user's own arrays are, so that one compiled kernel serves both
    return _total_hash(cells), cells


@inner
def _bits(cell: float) -> int:
    """The same for every NaN, and for both zeros."""
    return np.float64(cell + 0.0).view(np.int64) if cell == cell else -1  # type: ignore[return-value]


@kernel
def _total_hash(cells: NDArray[Any]) -> int:
    total = 0
    for row in range(len(cells)):
        total += scramble(_bits(cells[row]))
    return total


@kernel
def _mix(cells: NDArray[Any], key: Ints) -> None:
    for row in range(len(cells)):
        key[row] = scramble(key[row] + _bits(cells[row]))
