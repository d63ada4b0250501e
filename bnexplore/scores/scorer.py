"""Scores families, each a child and its parents, on one data set.

Every score is decomposable: score(G) = Σ_v score(v | parents of v), in natural logs, and higher is better. Searches and
posteriors see a score only through `family_score`, `joint_score`, `score_additions` and `score_removal`.
"""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from bnexplore.core.arrays import Bools, Counts, Floats, Ints
from bnexplore.core.jit import inlined, inner, kernel
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.dag import Dag
from bnexplore.graphs.pdag import list_column
from bnexplore.scores.catalogue import SCORES
from bnexplore.scores.settings import ScoreSettings
from bnexplore.scores.tables.batched_counts import Batch, count_in_turn, new_batch
from bnexplore.scores.tables.counting import Strata, count, keep_counted, new_strata, split
from bnexplore.scores.tables.formula import Family, as_counts, call_formula
from bnexplore.scores.tables.packing import Packed, pack, with_random_ties

_packed: WeakKeyDictionary[Dataset, Packed] = WeakKeyDictionary()  # Searches of one data set share its bitsets.


class Formula(NamedTuple):
    address: int
    lookup: Floats
    n_rows: float
    ess: float
    equivalent: bool
    tolerance: float  # Scores closer than this differ only by rounding, and tie.


class Scorer(NamedTuple):
    """Variables are numbered in tie-breaking order (see `Packed`). Not to be shared between threads."""

    data: Packed
    cells: Strata
    batch: Batch
    formula: Formula
    regrouped: Counts  # scratch


def new_scorer(data: Dataset, settings: ScoreSettings, max_parents: int, tie_seed: int | None = None) -> Scorer:
    if (packed := _packed.get(data)) is None:
        packed = _packed[data] = pack(data.codes, data.arity, data.variables)
    if tie_seed is not None:
        packed = with_random_ties(packed, tie_seed)
    score = SCORES[settings.score]
    formula = Formula(
        address=score.compiled.address,
        lookup=score.tabulate(data.n_rows),
        n_rows=float(data.n_rows),
        ess=settings.ess,
        equivalent=score.equivalent,
        tolerance=1e-9 + 1e-11 * data.n_rows,
    )
    return scorer_of(packed, formula, max_parents)


def scorer_of(data: Packed, formula: Formula, max_parents: int) -> Scorer:
    cells = new_strata(data, int(formula.n_rows), max_parents + 1)
    return Scorer(data, cells, new_batch(data, cells), formula, np.empty_like(cells.table))


def in_data_order(scorer: Scorer, matrix: Any) -> Any:
    """A [variable, variable] matrix from a kernel, renumbered to follow `Dataset.variables`."""
    position = scorer.data.column.argsort()
    return matrix.take(position, 0).take(position, 1)


def score_dag(data: Dataset, dag: Dag, settings: ScoreSettings) -> float:
    scorer = new_scorer(data, settings, int(dag.matrix.sum(axis=0).max()))
    return total_score(scorer, dag.matrix.take(scorer.data.column, 0).take(scorer.data.column, 1))


def total_score(scorer: Scorer, arcs: Bools) -> float:
    return _sum_families(scorer, arcs, np.empty(len(arcs), np.int64))


@kernel
def _sum_families(scorer: Scorer, arcs: Bools, parents: Ints) -> float:
    total = 0.0
    for child in range(len(arcs)):
        total += family_score(scorer, child, parents[: list_column(arcs, child, parents)])
    return total


@inner
def family_score(scorer: Scorer, child: int, parents: Ints) -> float:
    """The local score. Successive calls are quickest when their parents begin alike."""
    split(scorer.data, scorer.cells, parents)
    count(scorer.data, scorer.cells, len(parents), child)
    arity = scorer.data.arity
    shape = (scorer.cells.n_cells[len(parents)], arity[child])
    return _evaluate(scorer.formula, scorer.cells.table, shape, _configurations(arity, parents), float(arity[child]))


@inner
def joint_score(scorer: Scorer, variables: Ints) -> float:
    """The score of a non-empty set as one variable. For an equivalent score, a family's is a difference of two."""
    last, others = variables[len(variables) - 1], variables[: len(variables) - 1]
    split(scorer.data, scorer.cells, others)
    count(scorer.data, scorer.cells, len(others), last)
    shape = (1, scorer.cells.n_cells[len(others)] * scorer.data.arity[last])
    return _evaluate(scorer.formula, scorer.cells.table, shape, 1.0, _configurations(scorer.data.arity, variables))


@inner
def score_additions(scorer: Scorer, child: int, family: Ints, candidates: Ints, scores: Floats) -> float:
    """Set `scores[candidate]` to the child's score with that parent added, and return its score as it is.

    `family` holds the parents and one spare place. The rows are split by parents and child once, for all candidates.
    """
    data, cells, regrouped = scorer.data, scorer.cells, scorer.regrouped
    size, levels = len(family) - 1, data.arity[child]
    current = family_score(scorer, child, family[:size])
    keep_counted(cells, size, child, levels)
    seen, configurations = cells.n_cells[size], _configurations(data.arity, family[:size])
    origins = cells.origins[size + 1, : cells.n_cells[size + 1]]
    for turn, candidate in enumerate(candidates):
        arity = data.arity[candidate]
        count_in_turn(data, cells, scorer.batch, size + 1, candidates, turn)
        if arity * seen * levels <= len(regrouped):
            _regroup(cells.table, origins, arity, (seen, levels), regrouped)
            shape = (arity * seen, levels)
            scores[candidate] = _evaluate(scorer.formula, regrouped, shape, configurations * arity, float(levels))
    for candidate in candidates:
        # A table that would be mostly empty is counted without its empty configurations.
        if data.arity[candidate] * seen * levels > len(regrouped):
            family[size] = candidate
            scores[candidate] = family_score(scorer, child, family)
    return current


@inner
def score_removal(scorer: Scorer, child: int, family: Ints, removed: int) -> float:
    """The child's score without the parent at place `removed`. `family`, which is overwritten, holds the parents
    and one spare place.

    It adds up cells of the family's own split, which `score_additions` left behind, and so reads no rows.
    """
    data, cells, table, size = scorer.data, scorer.cells, scorer.regrouped, len(family) - 1
    levels, configurations = data.arity[child], _configurations(data.arity, family[:size]) / data.arity[family[removed]]
    if configurations * levels > min(len(table), scorer.formula.n_rows):
        for place in range(removed, size - 1):
            family[place] = family[place + 1]
        return family_score(scorer, child, family[: size - 1])
    family[size] = child
    split(data, cells, family)
    for slot in range(int(configurations) * levels):
        table[slot] = 0
    for cell in range(cells.n_cells[size + 1]):
        slot, stride, above = 0, 1, cell
        for place in range(size, -1, -1):
            above, level = cells.origins[place + 1, above, 0], cells.origins[place + 1, above, 1]
            if place != removed:
                slot, stride = slot + stride * level, stride * data.arity[family[place]]
        table[slot] += cells.sizes[size + 1, cell]
    return _evaluate(scorer.formula, table, (int(configurations), levels), configurations, float(levels))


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
def _evaluate(formula: Formula, table: Counts, shape: tuple[int, int], configurations: float, levels: float) -> float:
    family = Family(configurations, levels, formula.n_rows, formula.ess)
    return call_formula(formula.address, as_counts(table, shape), family, formula.lookup)
