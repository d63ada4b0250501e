"""A table score's answers to the searches: it counts a family's table, and hands that to the score's formula."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from bnexplore.core.arrays import Counts, Floats, Ints
from bnexplore.core.jit import inlined, inner
from bnexplore.data.dataset import Dataset
from bnexplore.scores.questions import HOPELESS, JOINT, REMOVAL
from bnexplore.scores.tables.batched_counts import Batch, count_in_turn, new_batch
from bnexplore.scores.tables.counting import Strata, count, keep_counted, new_strata, split
from bnexplore.scores.tables.formula import Family, TableScore, as_counts, call_formula
from bnexplore.scores.tables.packing import Packed, pack, with_random_ties

_LARGE = 256  # cells, from which a table costs much more than its bound
_packed: WeakKeyDictionary[Dataset, Packed] = WeakKeyDictionary()  # Searches of one data set share its bitsets.


class TableState(NamedTuple):
    data: Packed
    cells: Strata
    batch: Batch
    formula: int  # its address
    lookup: Floats
    n_rows: float
    ess: float
    regrouped: Counts  # scratch, like the rest
    family: Ints
    promising: Ints


def new_state(data: Dataset, score: TableScore, ess: float, max_parents: int, tie_seed: int | None) -> TableState:
    if (packed := _packed.get(data)) is None:
        packed = _packed[data] = pack(data.codes, data.arity, data.variables)
    if tie_seed is not None:
        packed = with_random_ties(packed, tie_seed)
    cells, n = new_strata(packed, data.n_rows, max_parents + 1), len(packed.column)
    formula = score.compiled.address, score.tabulate(data.n_rows), float(data.n_rows), float(ess)
    scratch = np.empty_like(cells.table), np.empty(n + 1, np.int64), np.empty(n, np.int64)
    return TableState(packed, cells, new_batch(packed, cells), *formula, *scratch)


def answer(
    state: TableState, task: int, child: int, parents: Ints, others: Ints, results: Floats, threshold: float
) -> float:
    if task == REMOVAL:
        return _removal(state, child, parents, others[0])
    if task == JOINT:
        shape = (1, _count_family(state, parents[len(parents) - 1], parents[: len(parents) - 1]))
        return _evaluate(state, state.cells.table, shape, 1.0, _configurations(state.data.arity, parents))
    current = _family_score(state, child, parents)
    if len(results):
        keep_counted(state.cells, len(parents), child, state.data.arity[child])
        floor = -np.inf if threshold == -np.inf else current + HOPELESS
        promising = state.promising[: _bound_hopeless(state, child, parents, others, results, floor)]
        _additions(state, child, parents, promising, results)
    return current


@inner
def _count_family(state: TableState, child: int, parents: Ints) -> int:
    """Returns the size of the table."""
    split(state.data, state.cells, parents)
    count(state.data, state.cells, len(parents), child)
    return state.cells.n_cells[len(parents)] * state.data.arity[child]


@inner
def _family_score(state: TableState, child: int, parents: Ints) -> float:
    _count_family(state, child, parents)
    arity = state.data.arity
    shape = (state.cells.n_cells[len(parents)], arity[child])
    return _evaluate(state, state.cells.table, shape, _configurations(arity, parents), float(arity[child]))


@inlined
def _bound_hopeless(state: TableState, child: int, parents: Ints, others: Ints, results: Floats, floor: float) -> int:
    """No table scores above one without rows, which has only the penalty. Those over `floor` stay `promising`."""
    arity, promising, size = state.data.arity, state.promising, 0
    levels, configurations = arity[child], _configurations(arity, parents)
    for other in others:
        bound, with_it = np.inf, configurations * arity[other]
        if floor > -np.inf and with_it * levels >= _LARGE:
            bound = results[other] = _evaluate(state, state.regrouped, (0, levels), with_it, float(levels))
        promising[size] = other
        size += bound >= floor
    return size


@inlined
def _additions(state: TableState, child: int, parents: Ints, candidates: Ints, scores: Floats) -> None:
    """The rows are split by parents and child once, for all candidates."""
    data, cells, regrouped, size = state.data, state.cells, state.regrouped, len(parents)
    levels, seen, configurations = data.arity[child], cells.n_cells[size], _configurations(data.arity, parents)
    origins = cells.origins[size + 1, : cells.n_cells[size + 1]]
    for turn, candidate in enumerate(candidates):
        arity = data.arity[candidate]
        count_in_turn(data, cells, state.batch, size + 1, candidates, turn)
        if arity * seen * levels <= len(regrouped):
            _regroup(cells.table, origins, arity, (seen, levels), regrouped)
            shape = (arity * seen, levels)
            scores[candidate] = _evaluate(state, regrouped, shape, configurations * arity, float(levels))
    for candidate in candidates:
        # A table that would be mostly empty is counted without its empty configurations.
        if data.arity[candidate] * seen * levels > len(regrouped):
            scores[candidate] = _family_score(state, child, state.family[: list_family(state, parents, candidate)])


@inlined
def _removal(state: TableState, child: int, parents: Ints, removed: int) -> float:
    """It adds up cells of the family's own split, which `_additions` left behind, and so reads no rows."""
    arity, cells, table, size = state.data.arity, state.cells, state.regrouped, len(parents)
    levels, configurations = arity[child], _configurations(arity, parents) / arity[removed]
    if configurations * levels > min(len(table), state.n_rows):
        return np.nan
    family = state.family[: list_family(state, parents, child)]
    origins, sizes = cells.origins, cells.sizes[size + 1]
    split(state.data, cells, family)
    for slot in range(int(configurations) * levels):
        table[slot] = 0
    for cell in range(cells.n_cells[size + 1]):
        slot, stride, above = 0, 1, cell
        for place in range(size, -1, -1):
            above, level = origins[place + 1, above, 0], origins[place + 1, above, 1]
            if family[place] != removed:
                slot, stride = slot + stride * level, stride * arity[family[place]]
        table[slot] += sizes[cell]
    return _evaluate(state, table, (int(configurations), levels), configurations, float(levels))


@inlined
def list_family(state: TableState, parents: Ints, last: int) -> int:
    """Write them to `state.family`, and return their number."""
    family = state.family
    for place in range(len(parents)):
        family[place] = parents[place]
    family[len(parents)] = last
    return len(parents) + 1


@inlined
def _regroup(table: Counts, origins: Counts, arity: int, shape: tuple[int, int], regrouped: Counts) -> None:
    """From [(parents, child), candidate] to [(candidate, parents), child]. `shape` is that of [parents, child]."""
    width = shape[0] * shape[1]
    for level in range(arity):
        part, counts = regrouped[level * width : (level + 1) * width], table[level:]
        if len(origins) == width:
            for cell in range(width):
                part[cell] = counts[np.uint64(cell * arity)]
        else:
            for slot in range(width):
                part[slot] = 0
            for cell in range(len(origins)):
                part[origins[cell, 0] * np.uint64(shape[1]) + origins[cell, 1]] = counts[np.uint64(cell * arity)]


@inlined
def _configurations(arity: Ints, variables: Ints) -> float:
    product = 1.0
    for variable in variables:
        product *= arity[variable]
    return product


@inlined
def _evaluate(state: TableState, table: Counts, shape: tuple[int, int], configurations: float, levels: float) -> float:
    family = Family(configurations, levels, state.n_rows, state.ess)
    return call_formula(state.formula, as_counts(table, shape), family, state.lookup)
