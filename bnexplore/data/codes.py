"""Passes over a column of level codes. NumPy would widen each code to eight bytes first, at five times the cost."""

import numpy as np

from bnexplore.core.arrays import Codes, Floats, Ints
from bnexplore.core.jit import kernel

MAX_LEVELS = 100

GAP = 255  # the code of a cell that has no level


def level_sizes(codes: Codes, n_levels: int) -> Ints:
    """Missing values are not counted."""
    return _pair_counts(codes, codes, (n_levels, n_levels)).diagonal()


def cross_tabulate(first: Codes, second: Codes, shape: tuple[int, int]) -> Floats:
    """Rows where either is a gap are not counted."""
    return _pair_counts(first, second, shape).astype(np.float64)


def recode(codes: Codes, new_codes: Ints | Codes, gap: int = GAP) -> Codes:
    lookup, recoded = np.full(GAP + 1, gap, np.uint8), np.empty(len(codes), np.uint8)
    lookup[: len(new_codes)] = new_codes
    _look_up(codes, lookup, recoded)
    return recoded


def _pair_counts(first: Codes, second: Codes, shape: tuple[int, int]) -> Ints:
    counts = np.zeros((shape[0] + 1, shape[1] + 1), np.int64)
    _count_pairs(first, second, counts)
    return counts[:-1, :-1]


@kernel
def _count_pairs(first: Codes, second: Codes, counts: Ints) -> None:
    last_row, last_column = np.uint8(counts.shape[0] - 1), np.uint8(counts.shape[1] - 1)
    for row in range(len(first)):
        counts[min(first[row], last_row), min(second[row], last_column)] += 1


@kernel
def _look_up(codes: Codes, lookup: Codes, recoded: Codes) -> None:
    for row in range(len(codes)):
        recoded[row] = lookup[codes[row]]
