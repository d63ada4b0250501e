"""The tables of one split with many variables, counted together.

Neighbouring variables form groups of at most 64 lanes, one lane for each level but a variable's last. With few cells,
a group is counted by AND and popcount, a stretch of rows at a time so that it stays in the processor's cache. With
many, each row's levels are the bits of one word, and one vector addition tallies the row for the whole group.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnexplore.arrays import Counts, Ints, Words
from bnexplore.bits import LANES, MOST_TALLIED, TILE, count_tile, empty_aligned, tally
from bnexplore.jit import inlined, inner
from bnexplore.scores.counting import BITSET_LIMIT, Cells, count, halves_of, need_bitsets, need_row_labels
from bnexplore.scores.packing import Packed

_MOST_CELLS = 8192
_TILE_LIMIT = 600  # Past this many tiles, one pass over the rows is cheaper.
_STRETCH_WORDS = 256
_RUN_END, _TOGETHER, _WORDS_READY = range(3)


class Crossing(NamedTuple):
    """Scratch space. Not to be shared between threads."""

    place: Ints  # [variable]: its group × `LANES` + its first lane
    state: Ints  # where the current run of candidates ends, whether it was counted, and which `row_words` are filled
    first_lane: Ints  # [variable], in `counts`
    wanted: Ints  # [lane]: its bitset
    counts: Counts  # [cell, lane]
    tallies: NDArray[np.uint16]  # [cell, lane]
    row_words: Words  # [group, row]


def new_crossing(data: Packed, cells: Cells) -> Crossing:
    (place, groups), n_rows = _places(data.arity.tobytes()), cells.of_row.shape[1]
    shape = min(cells.sizes.shape[1], _MOST_CELLS), LANES
    return Crossing(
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
def count_in_turn(data: Packed, cells: Cells, crossing: Crossing, depth: int, candidates: Ints, turn: int) -> None:
    """`count` of `candidates[turn]`, for turns 0, 1, 2, … on one split. Quickest if the candidates ascend."""
    if turn == 0 or turn == crossing.state[_RUN_END]:
        _count_run(data, cells, crossing, depth, candidates, turn)
    variable = candidates[turn]
    if not crossing.state[_TOGETHER]:
        count(data, cells, depth, variable)
        return
    arity, first = np.uint64(data.arity[variable]), np.uint64(crossing.first_lane[variable])
    last = arity - np.uint64(1)
    for cell in range(np.uint64(cells.n_cells[depth])):
        rest = cells.sizes[depth, cell]
        for level in range(last):
            cells.table[cell * arity + level] = crossing.counts[cell, first + level]
            rest -= crossing.counts[cell, first + level]
        cells.table[cell * arity + last] = rest


@inner
def _count_run(data: Packed, cells: Cells, crossing: Crossing, depth: int, candidates: Ints, start: int) -> None:
    """Fill `crossing.counts` for the next candidates that share a group, unless `count` would be as quick."""
    group, end, lanes = crossing.place[candidates[start]] // LANES, start, 0
    while end < len(candidates) and crossing.place[candidates[end]] // LANES == group:
        variable = candidates[end]
        crossing.first_lane[variable] = lanes
        for level in range(min(data.arity[variable] - 1, LANES)):
            crossing.wanted[lanes + level] = data.first_bitset[variable] + level
        end, lanes = end + 1, lanes + data.arity[variable] - 1
    n_cells = cells.n_cells[depth]
    fits = lanes <= LANES and n_cells <= len(crossing.counts)
    crossing.state[_RUN_END], crossing.state[_TOGETHER] = end, fits
    if fits and cells.n_cells[max(depth - 1, 0)] <= BITSET_LIMIT and n_cells * -(-lanes // TILE) <= _TILE_LIMIT:
        _intersect(data, cells, crossing, depth, lanes)
    elif fits and end - start > 1:
        _tally_rows(data, cells, crossing, depth, group)
        for variable in candidates[start:end]:
            crossing.first_lane[variable] = crossing.place[variable] % LANES
    else:
        crossing.state[_TOGETHER] = False


@inlined
def _intersect(data: Packed, cells: Cells, crossing: Crossing, depth: int, lanes: int) -> None:
    need_bitsets(data, cells, depth - 1)
    wanted, counts, n_words = crossing.wanted, crossing.counts, data.bitsets.shape[1]
    for spare in range(lanes, lanes + -lanes % TILE):
        wanted[spare] = 0
    for start in range(0, n_words, _STRETCH_WORDS):
        stretch = start, min(start + _STRETCH_WORDS, n_words)
        for first in range(0, lanes, TILE):
            tile = wanted[first:]
            for cell in range(np.uint64(cells.n_cells[depth])):
                above, level = halves_of(data, cells, depth, cell)
                shared = count_tile(above, level, data.bitsets, tile, stretch)
                for member in range(TILE):
                    lane = np.uint64(first + member)
                    counts[cell, lane] = (counts[cell, lane] if start else 0) + (shared >> 16 * member & MOST_TALLIED)


@inlined
def _tally_rows(data: Packed, cells: Cells, crossing: Crossing, depth: int, group: int) -> None:
    need_row_labels(data, cells, depth)
    words, of_row = crossing.row_words[group], cells.of_row[depth]
    if not crossing.state[_WORDS_READY + group]:
        crossing.state[_WORDS_READY + group] = True
        _fill_words(data, crossing.place, group, words)
    n_cells = np.uint64(cells.n_cells[depth])
    for start in range(0, len(words), MOST_TALLIED):
        for cell in range(n_cells):
            for lane in range(LANES):
                crossing.tallies[cell, lane] = 0
        for row in range(np.uint64(start), np.uint64(min(start + MOST_TALLIED, len(words)))):
            tally(crossing.tallies, of_row[row], words[row])
        for cell in range(n_cells):
            for lane in range(LANES):
                crossing.counts[cell, lane] = (crossing.counts[cell, lane] if start else 0) + crossing.tallies[
                    cell, lane
                ]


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
