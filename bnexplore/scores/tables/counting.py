"""Contingency tables.

`split` divides the rows into the non-empty cells of some variables; `count` crosses those cells with one more.
A split is kept for the next call, which redoes only the variables after the prefix that the two share. Few cells are
counted by AND and popcount, many cells row by row; either form of a split is built only when it is needed.
`batch` counts many variables against one split.
"""

from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Counts, Ints, Words
from bnexplore.core.bits import count_shared, empty_aligned
from bnexplore.core.jit import inlined, inner
from bnexplore.scores.tables.packing import Packed

BITSET_LIMIT = 160  # Past this many bitset intersections, one pass over the rows is cheaper.
_SPLIT, _BITSETS, _ROWS = range(3)


class Strata(NamedTuple):
    """Depth d holds the rows split by the first d of `variables`. Not to be shared between threads."""

    variables: Ints
    ready: Ints  # the depth down to which the split, its bitsets and its row labels are current
    n_cells: Ints
    sizes: Counts  # [depth, cell]
    origins: Counts  # [depth, cell]: the cell above, and the level of the last variable
    bitsets: Words  # [depth, cell, word]
    of_row: Counts  # [depth, row]
    table: Counts  # the result of `count`, [cell × arity + level]


def new_strata(data: Packed, n_rows: int, max_depth: int) -> Strata:
    widest = int(data.arity.max())
    most_cells = min(n_rows, widest**max_depth)
    depths = max_depth + 1
    cells = Strata(
        variables=np.empty(depths, np.int64),
        ready=np.zeros(3, np.int64),
        n_cells=np.empty(depths, np.int64),
        sizes=np.empty((depths, most_cells), np.uint32),
        origins=np.empty((depths, most_cells, 2), np.uint32),
        bitsets=empty_aligned((max_depth, min(most_cells, BITSET_LIMIT), data.bitsets.shape[1]), np.uint64, n_rows),
        of_row=np.empty((depths, n_rows), np.uint32),
        table=np.empty(most_cells * widest, np.uint32),
    )
    cells.n_cells[0], cells.sizes[0, 0], cells.bitsets[0, 0], cells.of_row[0] = 1, n_rows, 2**64 - 1, 0
    return cells


@inner
def split(data: Packed, cells: Strata, variables: Ints) -> None:
    """Make depth `len(variables)` the rows split by `variables`."""
    for depth in range(len(variables)):
        if depth >= cells.ready[_SPLIT] or cells.variables[depth] != variables[depth]:
            count(data, cells, depth, variables[depth])
            keep_counted(cells, depth, variables[depth], data.arity[variables[depth]])


@inlined
def keep_counted(cells: Strata, depth: int, variable: int, arity: int) -> None:
    """Make the non-empty cells of the table just counted the next depth."""
    sizes, origins, table = cells.sizes[depth + 1], cells.origins[depth + 1], cells.table
    found = slot = np.uint64(0)
    for above in range(cells.n_cells[depth]):
        for level in range(arity):
            if table[slot]:
                sizes[found], origins[found, 0], origins[found, 1] = table[slot], above, level
                found += np.uint64(1)
            slot += np.uint64(1)
    cells.n_cells[depth + 1] = found
    cells.variables[depth] = variable
    cells.ready[_SPLIT] = depth + 1
    cells.ready[_BITSETS] = min(cells.ready[_BITSETS], depth)
    cells.ready[_ROWS] = min(cells.ready[_ROWS], depth)


@inlined
def count(data: Packed, cells: Strata, depth: int, variable: int) -> None:
    """Fill `cells.table` with the size of each cell at `depth` crossed with each level of `variable`."""
    arity, n_cells, table = data.arity[variable], cells.n_cells[depth], cells.table
    if n_cells * max(arity - 1, 1) <= BITSET_LIMIT:
        need_bitsets(data, cells, depth - 1)
        first, bitsets, sizes = data.first_bitset[variable], data.bitsets, cells.sizes[depth]
        for cell in range(n_cells):
            above, last = halves_of(data, cells, depth, cell)
            rest = np.int64(sizes[cell])
            for level in range(arity - 1):
                shared = count_shared(above, last, bitsets[np.uint64(first + level)])
                table[cell * arity + level] = shared
                rest -= shared
            table[cell * arity + arity - 1] = rest
    else:
        need_row_labels(data, cells, depth)
        for slot in range(n_cells * arity):
            table[slot] = 0
        of_row, codes = cells.of_row[depth], data.codes[data.column[variable]]
        for row in range(len(of_row)):
            table[of_row[row] * np.uint64(arity) + codes[row]] += 1


@inlined
def halves_of(data: Packed, cells: Strata, depth: int, cell: int) -> tuple[Words, Words]:
    """Two bitsets whose AND is the cell, so that the deepest and most numerous bitsets are never stored."""
    if depth == 0:
        return cells.bitsets[0, 0], cells.bitsets[0, 0]
    above, level = cells.origins[depth, np.uint64(cell), 0], cells.origins[depth, np.uint64(cell), 1]
    return cells.bitsets[depth - 1, above], data.bitsets[
        np.uint64(data.first_bitset[cells.variables[depth - 1]]) + level
    ]


@inlined
def need_bitsets(data: Packed, cells: Strata, depth: int) -> None:
    if cells.ready[_BITSETS] < depth:
        _build_bitsets(data, cells, depth)


@inlined
def need_row_labels(data: Packed, cells: Strata, depth: int) -> None:
    if cells.ready[_ROWS] < depth:
        _label_rows(data, cells, depth)


@inner
def _build_bitsets(data: Packed, cells: Strata, depth: int) -> None:
    for above in range(cells.ready[_BITSETS], depth):
        for cell in range(cells.n_cells[above + 1]):
            whole, level = halves_of(data, cells, above + 1, cell)
            part = cells.bitsets[above + 1, cell]
            for word in range(len(part)):
                part[word] = whole[word] & level[word]
    cells.ready[_BITSETS] = depth


@inner
def _label_rows(data: Packed, cells: Strata, depth: int) -> None:
    cell_of_slot = cells.table
    for above in range(cells.ready[_ROWS], depth):
        variable, origins = cells.variables[above], cells.origins[above + 1]
        arity = np.uint64(data.arity[variable])
        for cell in range(cells.n_cells[above + 1]):
            cell_of_slot[origins[cell, 0] * arity + origins[cell, 1]] = cell
        coarse, fine, codes = cells.of_row[above], cells.of_row[above + 1], data.codes[data.column[variable]]
        for row in range(len(fine)):
            fine[row] = cell_of_slot[coarse[row] * arity + codes[row]]
    cells.ready[_ROWS] = depth
