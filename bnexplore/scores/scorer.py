"""Scores families, each a child and its parents, on one data set.

Every score is decomposable: score(G) = Σ_v score(v | parents of v), in natural logs, and higher is better. Searches and
posteriors see a score only through `family_score`, `joint_score`, `score_additions` and `score_removal`.
"""

from functools import cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from bnexplore.core.addresses import bind, call
from bnexplore.core.arrays import Bools, Counts, Floats, Ints
from bnexplore.core.jit import inlined, inner, kernel
from bnexplore.data.dataset import Dataset
from bnexplore.data.values import Values
from bnexplore.graphs.dag import Dag
from bnexplore.graphs.pdag import list_column
from bnexplore.scores.basis import ADDITIONS, ARGUMENTS, JOINT, REMOVAL, TESTS, ModelScore, basis_of
from bnexplore.scores.catalogue import SCORES
from bnexplore.scores.settings import ScoreSettings
from bnexplore.scores.tables.batched_counts import Batch, count_in_turn, new_batch
from bnexplore.scores.tables.counting import Strata, count, keep_counted, new_strata, split
from bnexplore.scores.tables.formula import Family, as_counts, call_formula
from bnexplore.scores.tables.packing import Packed, pack, with_random_ties

_packed: WeakKeyDictionary[Dataset, Packed] = WeakKeyDictionary()  # Searches of one data set share its bitsets.


_prepared: WeakKeyDictionary[Values, dict[ModelScore, tuple[Any, Ints]]] = WeakKeyDictionary()


class Formula(NamedTuple):
    address: int
    lookup: Floats  # a table score's precomputed values, or the pinned state of a score without bins
    n_rows: float
    ess: float
    equivalent: bool
    tolerance: float  # Scores closer than this differ only by rounding, and tie.
    binned: bool
    cost: float  # of one family, in the time that a table score takes for one row
    threshold: float = -np.inf  # An added parent that would gain no more may get an estimate in place of its score.


class Scorer(NamedTuple):
    """Variables are numbered in tie-breaking order (see `Packed`). Not to be shared between threads."""

    data: Packed
    cells: Strata
    batch: Batch
    formula: Formula
    regrouped: Counts  # scratch


def new_scorer(data: Dataset, settings: ScoreSettings, max_parents: int, tie_seed: int | None = None) -> Scorer:
    if isinstance(score := SCORES[settings.score], ModelScore):
        prepared = _prepared.setdefault(data.unbinned, {}) if tie_seed is None else {}
        if score not in prepared:
            basis = basis_of(data.unbinned, tie_seed)
            prepared[score] = score.prepare(data.unbinned, basis), basis.column
        return model_scorer(score, *prepared[score], data.n_rows)
    if (packed := _packed.get(data)) is None:
        packed = _packed[data] = pack(data.codes, data.arity, data.variables)
    if tie_seed is not None:
        packed = with_random_ties(packed, tie_seed)
    n, lookup = float(data.n_rows), score.tabulate(data.n_rows)
    formula = Formula(score.compiled.address, lookup, n, settings.ess, score.equivalent, 1e-9 + 1e-11 * n, True, n)
    cells = new_strata(packed, data.n_rows, max_parents + 1)
    return Scorer(packed, cells, new_batch(packed, cells), formula, np.empty_like(cells.table))


def model_scorer(score: ModelScore, prepared: Any, column: Ints, n_rows: int) -> Scorer:
    """It counts nothing, but has the type of a scorer that does, so that the same compiled searches serve it."""
    packed, cells, batch = _no_counts()
    bound, n = bind(score.answer, score.new_state(prepared), ARGUMENTS), float(n_rows)
    formula = Formula(*bound, n, 0.0, score.equivalent, 1e-6 + 1e-8 * n, False, float(score.cost(n_rows)))
    return Scorer(packed._replace(column=column), cells, batch, formula, cells.table)


@cache
def _no_counts() -> tuple[Packed, Strata, Batch]:
    packed = pack(np.zeros((1, 1), np.uint8), np.ones(1, np.int64), [""])
    cells = new_strata(packed, 1, 1)
    return packed, cells, new_batch(packed, cells)


def estimating(scorer: Scorer, threshold: float) -> Scorer:
    """For a search that needs the exact score of an added parent only if it gains more than `threshold`.

    Unless the score is equivalent, that of a removed parent is then an estimate too.
    """
    return scorer if scorer.formula.binned else scorer._replace(formula=scorer.formula._replace(threshold=threshold))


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
    if not scorer.formula.binned:
        return _ask(scorer.formula, ADDITIONS, child, parents, parents[:0], scorer.formula.lookup, -np.inf)
    split(scorer.data, scorer.cells, parents)
    count(scorer.data, scorer.cells, len(parents), child)
    arity = scorer.data.arity
    shape = (scorer.cells.n_cells[len(parents)], arity[child])
    return _evaluate(scorer.formula, scorer.cells.table, shape, _configurations(arity, parents), float(arity[child]))


@inner
def joint_score(scorer: Scorer, variables: Ints) -> float:
    """The score of a non-empty set as one variable. For an equivalent score, a family's is a difference of two."""
    if not scorer.formula.binned:
        return _ask(scorer.formula, JOINT, -1, variables, variables[:0], scorer.formula.lookup, -np.inf)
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
    data, cells, regrouped, formula = scorer.data, scorer.cells, scorer.regrouped, scorer.formula
    if not formula.binned:
        return _ask(formula, ADDITIONS, child, family[: len(family) - 1], candidates, scores, formula.threshold)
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
    levels, configurations = 1, np.inf
    if scorer.formula.binned:
        levels = data.arity[child]
        configurations = _configurations(data.arity, family[:size]) / data.arity[family[removed]]
    else:
        formula, parent = scorer.formula, family[removed : removed + 1]
        score = _ask(formula, REMOVAL, child, family[:size], parent, formula.lookup, formula.threshold)
        if not np.isnan(score):
            return score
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
def model_p_values(scorer: Scorer, y: int, given: Ints, others: Ints, p_values: Floats, alpha: float) -> None:
    """Set `p_values[x]` by the test of a score without bins. Of a value below `alpha`, only that much is certain."""
    _ask(scorer.formula, TESTS, y, given, others, p_values, alpha)


@inlined
def _ask(
    formula: Formula, task: int, child: int, parents: Ints, others: Ints, results: Floats, threshold: float
) -> float:
    return call(formula.address, formula.lookup, (task, child, parents, others, results, threshold))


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
