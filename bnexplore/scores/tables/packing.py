"""The table as one bitset per level of each variable, with the variables in tie-breaking order."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Codes, Floats, Ints, Words
from bnexplore.core.bits import empty_aligned, popcount, words_for
from bnexplore.core.jit import inner, kernel

_PADDING = 127  # Matches no level, so padded rows are in no bitset.
_EVERY_BYTE = np.uint64(0x0101010101010101)
_LOW_BITS = np.uint64(0x7F7F7F7F7F7F7F7F)


class Packed(NamedTuple):
    """Kernels number the variables in tie-breaking order. `column` maps those numbers to the data set's."""

    column: Ints
    arity: Ints
    first_bitset: Ints
    bitsets: Words  # [first_bitset[variable] + level]
    codes: Codes  # [column[variable], row]


def pack(codes: Codes, arity: Ints, names: Sequence[str]) -> Packed:
    """Ties go to the variable of higher entropy, then by name, so that row and column order change nothing.

    Ordering by a score of each variable alone follows Kitson and Constantinou's stable hill climbing.
    """
    n, n_rows = codes.shape
    words = words_for(n_rows)
    padded = np.empty((n, 64 * words), np.uint8)
    padded[:, :n_rows], padded[:, n_rows:] = codes, _PADDING
    ends = arity.cumsum()
    bitsets, concentration = empty_aligned((ends[-1], words), np.uint64, n_rows), np.empty(n)
    _fill_bitsets(padded.view(np.uint64), ends, bitsets, concentration)
    keys = zip(concentration.tolist(), map(str.casefold, names), names, range(n), strict=True)
    order = np.array([key[-1] for key in sorted(keys)], dtype=np.int64)
    return Packed(order, arity[order], (ends - arity)[order], bitsets, padded)


def with_random_ties(data: Packed, seed: int) -> Packed:
    order = np.random.default_rng(seed).permutation(len(data.column))
    return data._replace(column=data.column[order], arity=data.arity[order], first_bitset=data.first_bitset[order])


@kernel
def _fill_bitsets(code_words: Words, ends: Ints, bitsets: Words, concentration: Floats) -> None:
    first = 0
    for variable in range(len(ends)):
        concentration[variable] = 0.0
        for level in range(ends[variable] - first):
            size = _mark_level(code_words[variable], level, bitsets[first + level])
            # Whole numbers add up exactly, so the order of the levels can't break a tie.
            concentration[variable] += np.rint(1024 * size * math.log(max(size, 1)))
        first = ends[variable]


@inner
def _mark_level(code_words: Words, level: int, bitset: Words) -> int:
    """Compares eight codes at a time. Which bit stands for which row doesn't matter, so long as it is fixed."""
    wanted = np.uint64(level) * _EVERY_BYTE
    size = 0
    for word in range(len(bitset)):
        bits = np.uint64(0)
        for part in range(8):
            equal = ~(((code_words[np.uint64(8 * word + part)] ^ wanted) + _LOW_BITS) | _LOW_BITS)
            bits |= equal >> np.uint64(part)
        bitset[word] = bits
        size += popcount(bits)
    return size
