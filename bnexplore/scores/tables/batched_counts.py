"""The tables of one split with many variables, counted together.

Neighbouring variables form groups of at most 64 lanes, one lane for each level but a variable's last. With few cells,
a group is counted by AND and popcount, a stretch of rows at a time so that it stays in the processor's cache. With
many, each row's levels are the bits of one word, and one vector addition tallies the row for the whole group.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnexplore.core.arrays import Counts, Ints, Words
from bnexplore.core.bits import LANES, MOST_TALLIED, TILE, count_tile, empty_aligned, tally
from bnexplore.core.jit import inlined, inner
from bnexplore.scores.tables.counting import BITSET_LIMIT, Strata, count, halves_of, need_bitsets, need_row_labels
from bnexplore.scores.tables.packing import Packed

_MOST_CELLS = 8192
_TILE_LIMIT = 600  # Past this many tiles, one pass over the rows is cheaper.
_STRETCH_WORDS = 256
_RUN_END, _TOGETHER, _WORDS_READY = range(3)


class Batch(NamedTuple):
    """Scratch space. Not to be shared between threads."""

    place: Ints  # [variable]: its group × `LANES` + its first lane
    state: Ints  # where the current run of candidates ends, whether it was counted, and which `row_words` are filled
    first_lane: Ints  # [variable], in `counts`
    wanted: Ints  # [lane]: its bitset
    counts: Counts  # [cell, lane]
    tallies: NDArray[np.uint16]  # [cell, lane]
    row_words: Words  # [group, row]


def new_batch(data: Packed, cells: Strata) -> Batch:
    (place, groups), n_rows = _places(data.arity.tobytes()), cells.of_row.shape[1]
    shape = min(cells.sizes.shape[1], _MOST_CELLS), LANES
    return Batch(
        place=place,
        state=np.zeros(_WORDS_READY + groups, np.int64),
        first_lane=np.empty_like(place),
        wanted=np.empty(LANES, np.int64),
        counts=empty_aligned(shape, np.uint32, n_rows),
        tallies=empty_aligned(shape, np.uint16, n_rows),
        row_words=np.empty((groups, n_rows), np.uint64),
    )


@lru_cache(maxsize=64)
def _places(arities: bytes) -> tuple[Ints, int]:
    """Each variable's place, and the number of groups."""
    places, free = [], 0
    for arity in np.frombuffer(arities, np.int64).tolist():
        lanes = min(max(arity - 1, 1), LANES)
        free += -free % LANES if free % LANES + lanes > LANES else 0
        places.append(free)
        free += lanes
    return np.array(places), -(-free // LANES)


@inlined
def count_in_turn(data: Packed, cells: Strata, batch: Batch, depth: int, candidates: Ints, turn: int) -> None:
    """`count` of `candidates[turn]`, for turns 0, 1, 2, … on one split. Quickest if the candidates ascend."""
    if turn == 0 or turn == batch.state[_RUN_END]:
        _count_run(data, cells, batch, depth, candidates, turn)
    variable = candidates[turn]
    if not batch.state[_TOGETHER]:
        count(data, cells, depth, variable)
        return
    arity, first = np.uint64(data.arity[variable]), np.uint64(batch.first_lane[variable])
    last, sizes, table, counts = arity - np.uint64(1), cells.sizes[depth], cells.table, batch.counts
    for cell in range(np.uint64(cells.n_cells[depth])):
        rest = sizes[cell]
        for level in range(last):
            table[cell * arity + level] = counts[cell, first + level]
            rest -= counts[cell, first + level]
        table[cell * arity + last] = rest


@inner
def _count_run(data: Packed, cells: Strata, batch: Batch, depth: int, candidates: Ints, start: int) -> None:
    """Fill `batch.counts` for the next candidates that share a group, unless `count` would be as quick."""
    group, end, lanes = batch.place[candidates[start]] // LANES, start, 0
    while end < len(candidates) and batch.place[candidates[end]] // LANES == group:
        variable = candidates[end]
        batch.first_lane[variable] = lanes
        for level in range(min(data.arity[variable] - 1, LANES)):
            batch.wanted[lanes + level] = data.first_bitset[variable] + level
        end, lanes = end + 1, lanes + data.arity[variable] - 1
    n_cells = cells.n_cells[depth]
    fits = lanes <= LANES and n_cells <= len(batch.counts)
    batch.state[_RUN_END], batch.state[_TOGETHER] = end, fits
    if fits and cells.n_cells[max(depth - 1, 0)] <= BITSET_LIMIT and n_cells * -(-lanes // TILE) <= _TILE_LIMIT:
        _intersect(data, cells, batch, depth, lanes)
    elif fits and end - start > 1:
        _tally_rows(data, cells, batch, depth, group)
        for variable in candidates[start:end]:
            batch.first_lane[variable] = batch.place[variable] % LANES
    else:
        batch.state[_TOGETHER] = False


@inlined
def _intersect(data: Packed, cells: Strata, batch: Batch, depth: int, lanes: int) -> None:
    need_bitsets(data, cells, depth - 1)
    wanted, counts, bitsets, n_words = batch.wanted, batch.counts, data.bitsets, data.bitsets.shape[1]
    for spare in range(lanes, lanes + -lanes % TILE):
        wanted[spare] = 0
    for start in range(0, n_words, _STRETCH_WORDS):
        stretch = start, min(start + _STRETCH_WORDS, n_words)
        for first in range(0, lanes, TILE):
            tile = wanted[first:]
            for cell in range(np.uint64(cells.n_cells[depth])):
                above, level = halves_of(data, cells, depth, cell)
                shared = count_tile(above, level, bitsets, tile, stretch)
                for member in range(TILE):
                    lane = np.uint64(first + member)
                    counts[cell, lane] = (counts[cell, lane] if start else 0) + (shared >> 16 * member & MOST_TALLIED)


@inlined
def _tally_rows(data: Packed, cells: Strata, batch: Batch, depth: int, group: int) -> None:
    need_row_labels(data, cells, depth)
    words, of_row = batch.row_words[group], cells.of_row[depth]
    if not batch.state[_WORDS_READY + group]:
        batch.state[_WORDS_READY + group] = True
        _fill_words(data, batch.place, group, words)
    n_cells, tallies, counts = np.uint64(cells.n_cells[depth]), batch.tallies, batch.counts
    for start in range(0, len(words), MOST_TALLIED):
        for cell in range(n_cells):
            for lane in range(LANES):
                tallies[cell, lane] = 0
        for row in range(np.uint64(start), np.uint64(min(start + MOST_TALLIED, len(words)))):
            tally(tallies, of_row[row], words[row])
        for cell in range(n_cells):
            for lane in range(LANES):
                counts[cell, lane] = (counts[cell, lane] if start else 0) + tallies[cell, lane]


@inner
def _fill_words(data: Packed, place: Ints, group: int, words: Words) -> None:
    for row in range(len(words)):
        words[row] = 0
    for variable in range(len(place)):
        if place[variable] // LANES == group:
            codes, last = data.codes[data.column[variable]], data.arity[variable] - 1
            first = np.uint64(place[variable] % LANES)
            for row in range(len(words)):
                words[row] |= np.uint64(codes[row] < last) << (first + codes[row] & np.uint64(LANES - 1))
