"""Gibbs sampling of missing values from a network's probability tables (Pearl, 1987).

A cell is drawn from P(x | Markov blanket) ∝ P(x | parents) Π_children P(child | its parents).
"""

from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Codes, Counts, Floats, Ints
from bnexplore.core.bits import scramble
from bnexplore.core.jit import inner, kernel
from bnexplore.core.tasks import run_tasks

_MOST_JOINT_LEVELS = 128
_BLOCK = 1 << 14  # rows that one task redraws
_PRIOR_ROWS = 1.0  # Each table row is drawn towards the variable's observed shares with the weight of this many rows.


class MissingCells(NamedTuple):
    """Where a table has missing values."""

    mask: Bools  # [variable, row]
    rows: Ints  # of each missing value, variable by variable
    marks: Ints  # [variable, block], and one more: where its missing values in that block of rows begin in `rows`

    def of(self, variable: int) -> Ints:
        return self.rows[self.marks[variable, 0] : self.marks[variable, -1]]


class Model(NamedTuple):
    """Each variable's family is itself and then its parents."""

    arity: Ints
    shares: Floats  # [variable, level], in the observed cells
    sizes: Ints
    members: Ints  # [family, member]
    strides: Ints  # [family, member]
    starts: Ints  # [family], and one more: where its table begins
    tables: Floats


class _Pass(NamedTuple):
    model: Model
    codes: Codes
    missing_cells: MissingCells
    order: Ints  # of the variables
    parents_only: bool


class _Scratch(NamedTuple):
    weights: Floats  # of each joint level of the two variables being drawn
    touched: Ints  # [place]: a family that holds either, and their strides in it


def locate_missing(mask: Bools) -> MissingCells:
    rows = [np.flatnonzero(missing) for missing in mask]
    edges = np.arange(0, mask.shape[1] + _BLOCK, _BLOCK)
    marks = np.array([missing.searchsorted(edges) for missing in rows])
    return MissingCells(mask, np.concatenate(rows), marks + (marks[:, -1].cumsum() - marks[:, -1])[:, None])


def new_model(arcs: Bools, arity: Ints, shares: Floats) -> Model:
    """Its tables are not yet estimated."""
    sizes = arcs.sum(axis=0) + 1
    children, parents = np.nonzero(arcs.T)
    members = np.repeat(np.arange(len(arity))[:, None], sizes.max(), axis=1)
    members[children, arcs.cumsum(axis=0)[parents, children]] = parents
    levels = np.where(np.arange(sizes.max()) < sizes[:, None], arity[members], 1)
    spans = levels.cumprod(axis=1)
    starts = np.concatenate([[0], spans[:, -1].cumsum()])
    return Model(arity, shares, sizes, members, spans // levels, starts, np.zeros(starts[-1]))


def estimate(model: Model, codes: Codes, weights: Floats) -> None:
    """Set the tables to the shares in the completed table, each row counting for its weight."""
    _estimate(model, codes, weights, np.empty(min(codes.shape[1], _BLOCK), np.uint32))


def redraw(model: Model, codes: Codes, missing_cells: MissingCells, rng: np.random.Generator) -> None:
    """Draw each missing value once, given the rest of its row."""
    _run(_Pass(model, codes, missing_cells, np.arange(len(codes)), False), rng)


def draw_from_parents(model: Model, codes: Codes, missing_cells: MissingCells, rng: np.random.Generator) -> None:
    """A first value for each missing value. Parents are drawn before their children, whose values are ignored."""
    parents = {child: family[1 : model.sizes[child]] for child, family in enumerate(model.members.tolist())}
    _run(_Pass(model, codes, missing_cells, np.array([*TopologicalSorter(parents).static_order()]), True), rng)


def _run(sweep: _Pass, rng: np.random.Generator) -> None:
    seeds = rng.integers(2**62, size=sweep.missing_cells.marks.shape[1] - 1).tolist()
    run_tasks(_run_block, sweep, list(enumerate(seeds)), "blocks of rows")


def _run_block(sweep: _Pass, seeded: tuple[int, int]) -> None:
    _sweep(sweep, _Scratch(np.empty(_MOST_JOINT_LEVELS), np.empty((len(sweep.codes), 3), np.int64)), *seeded)


@kernel
def _estimate(model: Model, codes: Codes, weights: Floats, cells: Counts) -> None:
    for family in range(len(codes)):
        table = model.tables[model.starts[family] : model.starts[family + 1]]
        levels = model.arity[family]
        for cell in range(len(table)):
            table[cell] = _PRIOR_ROWS * model.shares[family, cell % levels]
        for first in range(0, len(weights), len(cells)):
            some = weights[first : first + len(cells)]
            for row in range(len(some)):
                cells[row] = 0
            for member in range(model.sizes[family]):
                column, stride = codes[model.members[family, member], first:], np.uint32(model.strides[family, member])
                for row in range(len(some)):
                    cells[row] += stride * column[row]
            for row in range(len(some)):
                table[cells[row]] += some[row]
        for start in range(0, len(table), levels):
            _normalise(table[start : start + levels])


@inner
def _normalise(weights: Floats) -> None:
    total = 0.0
    for weight in weights:
        total += weight
    for place in range(len(weights)):
        weights[place] /= total


@kernel
def _sweep(sweep: _Pass, scratch: _Scratch, block: int, seed: int) -> None:
    """A gap is also drawn jointly with a gap in each parent: two that mirror each other could not move one by one."""
    model, codes, missing_cells = sweep.model, sweep.codes, sweep.missing_cells
    for variable in sweep.order:
        rows = missing_cells.rows[missing_cells.marks[variable, block] : missing_cells.marks[variable, block + 1]]
        families = (variable, variable + 1) if sweep.parents_only else (0, len(codes))
        for member in range(1 if sweep.parents_only else model.sizes[variable]):
            partner = model.members[variable, member]
            shape = (model.arity[variable], model.arity[partner] if member else 1)
            partner_is_missing = missing_cells.marks[partner, block] < missing_cells.marks[partner, block + 1]
            if not len(rows) or not partner_is_missing or shape[0] * shape[1] > _MOST_JOINT_LEVELS:
                continue
            touched = scratch.touched[: _find_families(model, families, variable, partner, scratch.touched)]
            weights = scratch.weights[: shape[0] * shape[1]]
            for row in rows:
                if missing_cells.mask[partner, row]:
                    codes[partner, row] = codes[variable, row] = 0
                    _weigh(model, codes, row, touched, shape, weights)
                    seed += 1
                    drawn = _pick(weights, seed)
                    other = drawn // shape[0] if member else 0
                    codes[partner, row] = other
                    codes[variable, row] = drawn - shape[0] * other


@inner
def _find_families(model: Model, families: tuple[int, int], variable: int, partner: int, touched: Ints) -> int:
    found = 0
    for family in range(families[0], families[1]):
        touched[found, 0], touched[found, 1], touched[found, 2] = family, 0, 0
        for member in range(model.sizes[family]):
            if model.members[family, member] == variable:
                touched[found, 1] = model.strides[family, member]
            elif model.members[family, member] == partner:
                touched[found, 2] = model.strides[family, member]
        found += touched[found, 1] + touched[found, 2] > 0
    return found


@inner
def _weigh(model: Model, codes: Codes, row: int, touched: Ints, shape: tuple[int, int], weights: Floats) -> None:
    """The probability of the row, up to a factor, at each joint level of two variables whose codes are now 0."""
    for joint in range(len(weights)):
        weights[joint] = 1.0
    for place in range(len(touched)):
        family = np.uint64(touched[place, 0])
        cell = model.starts[family]
        for member in range(model.sizes[family]):
            cell += model.strides[family, member] * codes[np.uint64(model.members[family, member]), np.uint64(row)]
        for other in range(shape[1]):
            for level in range(shape[0]):
                probability = model.tables[np.uint64(cell + level * touched[place, 1] + other * touched[place, 2])]
                weights[np.uint64(other * shape[0] + level)] *= probability
        if place % 16 == 15:  # A variable with hundreds of children would underflow.
            _normalise(weights)


@inner
def _pick(weights: Floats, seed: int) -> int:
    total = 0.0
    for place in range(len(weights)):
        total += weights[place]
        weights[place] = total
    target = total * (scramble(seed) & (2**52 - 1)) / 2.0**52
    picked = 0
    for place in range(len(weights) - 1):
        picked += weights[place] <= target
    return picked
