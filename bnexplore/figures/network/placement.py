"""Places a small graph on a brick-pattern grid of a given shape, by simulated annealing.

`dot` spends a layer on each step of the longest path, which makes a dozen variables too tall to compare side by side.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import scramble
from bnexplore.core.jit import inner, kernel

_SPARE_CELLS = 1.3
_MOVES_PER_NODE, _MOST_LINK_ROUNDS = 500, 200
_HOT, _COLD = 8.0, 0.3
_CROSSING, _SHARP_ANGLE, _THROUGH_NODE, _UPWARD = 3.5, 2.5, 9.0, 0.3
_MOVED = 0.5  # A clash of two moved links is met from both, so each bears half.


class _Puzzle(NamedTuple):
    cells: NDArray[np.complex128]
    length: Floats  # [from, to]: the cost of a link between two cells
    passes: Ints  # [from, to]: a bit for each other cell that the straight link would cut
    arcs: Ints  # rows of parent, child and weight


def place_on_grid(
    sizes: Sequence[complex], arcs: Sequence[tuple[int, int, int]], aspect: float, gap: complex
) -> list[complex]:
    """The centre of each box. `gap` is the least room between two, across and down."""
    box = complex(max(size.real for size in sizes), max(size.imag for size in sizes))
    cells = _grid(math.ceil(_SPARE_CELLS * len(sizes)), box + gap, aspect)
    reach = cells[None, :] - cells[:, None]
    length = (abs(reach) / abs(complex((box + gap).real / 2, (box + gap).imag))) ** 2 + _UPWARD * (reach.imag <= 0)
    puzzle = _Puzzle(cells, length, _cut_cells(cells, box), np.array(arcs, np.int64).reshape(-1, 3))
    cell_of = np.arange(len(cells))  # Entries past the nodes are the empty cells.
    # A large graph needs longer to untangle; a dense one can't be untangled, and each of its moves costs more.
    rounds = max(min((len(sizes) - 10) // 2, _MOST_LINK_ROUNDS // max(len(arcs), 1)), 1)
    _anneal(puzzle, cell_of, len(sizes), rounds * _MOVES_PER_NODE * len(sizes))
    _gather_unlinked(puzzle, cell_of, len(sizes))
    return cells[cell_of[: len(sizes)]].tolist()


def _gather_unlinked(puzzle: _Puzzle, cell_of: Ints, n: int) -> None:
    """Variables with no link have nothing to hold them, so they take the free cells nearest to the rest."""
    linked = np.isin(np.arange(n), puzzle.arcs[:, :2])
    used = cell_of[:n][linked]
    free = np.setdiff1d(cell_of, used)
    crossed = np.bitwise_or.reduce(puzzle.passes[cell_of[puzzle.arcs[:, 0]], cell_of[puzzle.arcs[:, 1]]])
    offset = puzzle.cells[free] - puzzle.cells[used if len(used) else free].mean()
    best_first = free[np.lexsort((np.hypot(offset.real, 2 * offset.imag), crossed >> free & 1))]
    cell_of[np.flatnonzero(~linked)] = best_first[: n - len(used)]


def _grid(count: int, pitch: complex, aspect: float) -> NDArray[np.complex128]:
    """The smallest staggered grid of this shape with at least `count` cells."""

    def with_columns(columns: int) -> NDArray[np.complex128]:
        cells: list[complex] = []
        for row in range(count):
            if len(cells) < count:
                shift = row % 2
                cells += [complex((i + shift / 2) * pitch.real, row * pitch.imag) for i in range(columns - shift)]
        return np.array(cells)

    def extent(cells: NDArray[np.complex128]) -> float:
        return max(cells.real.max() + pitch.real, aspect * (cells.imag.max() + pitch.imag))

    return min((with_columns(columns) for columns in range(2, min(count, 12) + 1)), key=extent)


def _cut_cells(cells: NDArray[np.complex128], box: complex) -> Ints:
    start, end, other = cells[:, None, None], cells[None, :, None], cells[None, None, :]
    along = end - start
    relative = (other - start) * along.conj()
    clearance = (abs(along.imag) * box.real + abs(along.real) * box.imag) / 2
    cut = (abs(relative.imag) < clearance) & (relative.real > 1) & (relative.real < abs(along) ** 2 - 1)
    return cut @ (1 << np.arange(len(cells)))


@kernel
def _anneal(puzzle: _Puzzle, cell_of: Ints, n: int, moves: int) -> None:
    """The present costs are remembered, so a move that is turned down early takes little time."""
    arcs = puzzle.arcs
    clashes, tried = np.zeros((len(arcs), len(arcs))), np.zeros((len(arcs), len(arcs)))  # [link, link]
    for i in range(len(arcs)):
        _find_clashes(puzzle, cell_of, i, clashes)
    lines, share = _cost_of_lines(puzzle, cell_of, n), np.ones(len(arcs))
    for move in range(moves):
        a, b = scramble(3 * move) % n, scramble(3 * move + 1) % len(cell_of)
        luck = -math.log((scramble(3 * move + 2) % 65536 + 0.5) / 65536)
        for i in range(len(arcs)):
            share[i] = _MOVED if arcs[i, 0] in (a, b) or arcs[i, 1] in (a, b) else 1
        acceptable = lines + luck * _HOT * (_COLD / _HOT) ** (move / moves)
        for i in range(len(arcs)):
            if share[i] == _MOVED:
                acceptable += _weighted(clashes, i, share)
        cell_of[a], cell_of[b] = cell_of[b], cell_of[a]
        cost = new_lines = _cost_of_lines(puzzle, cell_of, n)
        for i in range(len(arcs)):
            if share[i] == _MOVED and cost <= acceptable:
                _find_clashes(puzzle, cell_of, i, tried)
                cost += _weighted(tried, i, share)
        if cost > acceptable:
            cell_of[a], cell_of[b] = cell_of[b], cell_of[a]
            continue
        lines = new_lines
        for i in range(len(arcs)):
            for j in range(len(arcs) if share[i] == _MOVED else 0):
                clashes[i, j] = clashes[j, i] = tried[i, j]


@inner
def _cost_of_lines(puzzle: _Puzzle, cell_of: Ints, n: int) -> float:
    """Of the links' lengths, and of the nodes that they cut."""
    arcs, occupied, cost = puzzle.arcs, 0, 0.0
    for node in range(n):
        occupied |= 1 << cell_of[node]
    for i in range(len(arcs)):
        start, end = cell_of[arcs[i, 0]], cell_of[arcs[i, 1]]
        cost += puzzle.length[start, end] * (1 + arcs[i, 2]) / 5
        cost += _THROUGH_NODE * (puzzle.passes[start, end] & occupied != 0)
    return cost


@inner
def _find_clashes(puzzle: _Puzzle, cell_of: Ints, i: int, clashes: Floats) -> None:
    arcs, cells = puzzle.arcs, puzzle.cells
    p, q = cells[cell_of[arcs[i, 0]]], cells[cell_of[arcs[i, 1]]]
    for j in range(len(arcs)):
        clashes[i, j] = 0 if i == j else _clash(p, q, cells[cell_of[arcs[j, 0]]], cells[cell_of[arcs[j, 1]]])


@inner
def _weighted(clashes: Floats, i: int, share: Floats) -> float:
    total = 0.0
    for j in range(len(share)):
        total += clashes[i, j] * share[j]
    return total


@inner
def _clash(p: complex, q: complex, r: complex, s: complex) -> float:
    """What it costs that the links p–q and r–s cross, or leave one node almost side by side."""
    if q in (r, s):
        p, q = q, p
    if p in (r, s):
        turn = (q - p) * (r + s - p - p).conjugate()
        return _SHARP_ANGLE * (turn.real > 5 * abs(turn.imag))
    sides = ((r - p) * (q - p).conjugate()).imag * ((s - p) * (q - p).conjugate()).imag
    return _CROSSING * (sides < 0 and ((p - r) * (s - r).conjugate()).imag * ((q - r) * (s - r).conjugate()).imag < 0)
