"""The regression score: the BIC of each child's own regression on its parents.

    score(child | parents) = log-likelihood − ½ (coefficients) log N

A measurement's normal scores get a linear model, a yes/no or unordered variable a logistic or multinomial one, an
ordered variable a proportional-odds one, and a time to event Cox's model, for which N counts the events (Volinsky and
Raftery, 2000). A measurement that is mostly one value counts as ordered when it is the child. Each parent first enters
linearly. Then, while the score rises, the model gains the best of:

- a curve in a measurement's normal score z: z², z|z| or |z|, which together are a quadratic spline with one knot;
- a coefficient for each level of an ordered parent;
- the product of two parents.

If the child and all its parents have levels, the full probability table competes too.

Rao's score test, U² / V, picks the next term without a fit. It also estimates what a further parent would gain, so that
a search fits only the promising ones; Wald's test does so for dropping one. These estimates need only single
precision. PC's test is the likelihood ratio of a straight line or a curve.
"""

import math
from typing import NamedTuple

import numpy as np

from bnexplore.core.addresses import Bound
from bnexplore.core.arrays import Codes, Counts, Floats, Ints
from bnexplore.core.bits import scramble
from bnexplore.core.jit import inlined, inner
from bnexplore.data.codes import level_sizes, recode
from bnexplore.data.column import EVENT, Column
from bnexplore.data.values import COX, LINEAR, MULTINOMIAL, ORDINAL, Values, embedding_of
from bnexplore.scores.basis import Basis
from bnexplore.scores.numerics import AT_ONCE, Singles, chi_square_tail, dot, extend_cholesky, term_dots
from bnexplore.scores.questions import REMOVAL, TESTS
from bnexplore.scores.regression.fitter import bind_fitter, maximise, new_workspace, risk_sets
from bnexplore.scores.regression.likelihoods import Workspace, n_coefficients, n_equations
from bnexplore.scores.regression.pooling import Pooled, maximise_pooled, new_pooled, pool_rows

TERMS = 4  # the task that fits a family and returns the number of its columns, which `RegressionState.terms` then lists
MOST_COLUMNS, MOST_COEFFICIENTS = 128, 256  # A parent that would pass either is charged for, but not fitted.
_MOST_CURVES = 24  # columns, beside one for every level and measurement
_TOLERANCE = 1e-5
_REMEMBERED = 1 << 14
_SHAPES = 3
_LEAST_NEW = 1e-4  # A term with less than this share of its variance left can't be tested in single precision.


class Responses(NamedTuple):
    basis: Basis  # with a time to event, its rows are in the order of `risk_sets`
    codes: Codes  # [variable, row]: the levels seen, numbered from 0, or 1 for an event
    levels: Ints
    ties: Ints
    time: Floats


class RegressionState(NamedTuple):
    data: Responses
    work: Workspace
    fitter: Bound
    pooled: Pooled
    terms: Ints  # [column]: the two vectors that it is the product of. ~v stands for the absolute value of v.
    selected: Ints  # the hash of the family that the next four describe, and its number of columns
    selected_score: Floats
    weighted: Singles  # [·, row]: the weights, each equation's residuals, then each further column times the weights
    factor: Floats  # of the design's weighted products
    wald: Floats  # [column]: its statistic, summed over the equations
    products: Floats  # scratch, like the next two
    cells: Counts  # [2, row]: each row's cell in a table, and the table
    parents: Ints  # in ascending order
    keys: Ints  # hashes of families; a later one takes an earlier one's slot
    scores: Floats


class TermBlock(NamedTuple):
    """The products of each of some vectors with each of some others."""

    first: int
    n_first: int
    second: int
    n_second: int


def responses_of(values: Values, basis: Basis) -> Responses:
    n, n_rows = len(basis.kind), basis.vectors.shape[1]
    codes, levels, ties = np.zeros((n, n_rows), np.uint8), np.ones(n, np.int64), np.empty((0, 3), np.int64)
    order, time, kind = None, np.empty(0), basis.kind.copy()
    for variable, column in enumerate(values.columns[place] for place in basis.column.tolist()):
        if column.follow_up:
            codes[variable] = values.picked(column, column.follow_up.status) == EVENT
            time = values.picked(column, column.follow_up.time)
            order, ties = risk_sets(time, codes[variable] > 0)
        elif column.levels is not None:
            cells = values.picked(column, column.cells)
            seen = (level_sizes(cells, len(column.levels)) > 0).cumsum()
            codes[variable], levels[variable] = recode(cells, seen - 1, gap=0), max(seen[-1], 1)
        elif (edges := _grades_around_tie(column)) is not None:
            grades = edges.searchsorted(basis.vectors[basis.first[variable]])
            seen = (np.bincount(grades) > 0).cumsum()
            codes[variable], levels[variable], kind[variable] = seen[grades] - 1, seen[-1], ORDINAL
    if order is not None:
        for rows in (*basis.vectors[1:], *codes):
            rows[:] = rows.take(order)
    return Responses(basis._replace(kind=kind), codes, levels, ties, time if order is None else time[order])


def _grades_around_tie(column: Column) -> Singles | None:
    """If most of a measurement is one value, the upper ends of that value's grade and of thirds of the rest.

    Its variance then depends so much on its parents that a linear model would take noise for interactions.
    """
    embedding, known = embedding_of(column), ~column.missing
    if not 0 < 2 * embedding.support[0] < np.count_nonzero(known):
        return None
    scores = np.sort(embedding.vectors[0, known])
    tie = scores[len(scores) // 2]
    rest = scores[scores != tie]
    return np.unique([np.nextafter(tie, np.float32(-np.inf)), tie, *rest[[len(rest) // 3, 2 * len(rest) // 3]]])


def new_state(data: Responses) -> RegressionState:
    vectors, levels = data.basis.vectors, int(data.levels.max())
    columns = min(len(vectors) + _MOST_CURVES, MOST_COLUMNS) + 1  # One more, in which to try a term.
    work = new_workspace(vectors.shape[1], columns, min(columns * levels, MOST_COEFFICIENTS), levels, data.ties)
    return RegressionState(
        data,
        work,
        bind_fitter(work),
        new_pooled(work),
        terms=np.zeros((columns, 2), np.int64),
        selected=np.zeros(2, np.int64),
        selected_score=np.empty(1),
        weighted=np.empty((columns + levels, vectors.shape[1]), np.float32),
        factor=np.empty((columns, columns)),
        wald=np.empty(columns),
        products=np.empty(max(columns + levels + AT_ONCE, len(work.coefficients))),
        cells=np.empty((2, vectors.shape[1]), np.uint32),
        parents=np.empty(len(data.levels), np.int64),
        keys=np.zeros(_REMEMBERED, np.int64),
        scores=np.empty(_REMEMBERED),
    )


def answer(
    state: RegressionState, task: int, child: int, parents: Ints, others: Ints, results: Floats, threshold: float
) -> float:
    if task == REMOVAL:
        return np.nan if threshold == -np.inf else _estimate_removal(state, child, parents, others[0])
    if task == TESTS:
        for other in others:
            results[other] = _p_value(state, child, other, parents, threshold)
        return 0.0
    if task == TERMS:
        return _select(state, child, state.parents[: _sort_parents(state, parents, -1)])[1]
    current = _family_score(state, child, state.parents[: _sort_parents(state, parents, -1)])
    if len(others) and threshold > -np.inf:
        _estimate_additions(state, child, parents, others, results, current)
    for other in others:
        if threshold == -np.inf or results[other] - current > threshold:
            results[other] = _family_score(state, child, state.parents[: _sort_parents(state, parents, other)])
    return current


@inner
def _sort_parents(state: RegressionState, parents: Ints, changed: int) -> int:
    """Write them to `state.parents`, with `changed` added or removed unless it is −1. So no order sways the terms."""
    members, size = state.parents, 0
    for count in range(len(parents) + 1):
        member, place = parents[count] if count < len(parents) else changed, size
        if member == changed and count < len(parents):
            changed = -1
        elif member >= 0:
            while place and members[place - 1] > member:
                members[place] = members[place - 1]
                place -= 1
            members[place], size = member, size + 1
    return size


@inner
def _key(child: int, parents: Ints) -> int:
    key = scramble(-1 - child)
    for parent in parents:
        key ^= scramble(parent)
    return key


@inner
def _family_score(state: RegressionState, child: int, parents: Ints) -> float:
    key = _key(child, parents)
    slot = key & (_REMEMBERED - 1)
    if state.keys[slot] != key:
        table = _table_score(state, child, _label_cells(state, child, parents), -1)
        state.keys[slot], state.scores[slot] = key, max(_select(state, child, parents)[0], table)
    return state.scores[slot]


@inner
def _select(state: RegressionState, child: int, parents: Ints) -> tuple[float, int]:
    """The score of the chosen regression, and its number of columns. It leaves that model ready for `_rao`."""
    data, response, key = state.data, state.work.response, _key(child, parents)
    if state.selected[0] == key:
        return state.selected_score[0], state.selected[1]
    kind, price = data.basis.kind[child], _price(data, child)
    values, codes = data.basis.vectors[data.basis.first[child]], data.codes[child]
    for row in range(len(response)):
        response[row] = values[row] if kind == LINEAR else codes[row]
    columns, charged, state.selected[0] = 1, 0, 0
    for parent in parents:
        block = _linear_term(data.basis, parent)
        columns, charged = columns + _add(state, child, block, columns), charged + block.n_second
    if kind != LINEAR and kind != COX and data.levels[child] == 1:
        return -price * charged, 0
    pooled = kind == MULTINOMIAL and _pool(state, child, parents)
    best, added = _fit(state, child, columns, 0, pooled) - price * charged, 1
    while added:
        _prepare_tests(state, child, columns)
        added = _add(state, child, _most_promising(state, child, parents, columns), columns)
        score = _fit(state, child, columns + added, columns, pooled) - price * (charged + added) if added else best
        if score <= best:
            break
        best, columns, charged = score, columns + added, charged + added
    best -= _penalty(data, child) * (n_coefficients(kind, data.levels[child], 1) + (kind == LINEAR))
    state.selected[0], state.selected[1], state.selected_score[0] = key, columns, best
    return best, columns


@inner
def _most_promising(state: RegressionState, child: int, parents: Ints, columns: int) -> TermBlock:
    """The curve or product to fit next, which is empty if none promises a gain."""
    basis, chosen, promised = state.data.basis, TermBlock(0, 0, 0, 0), 0.0
    for place in range(len(parents)):
        for option in range(_SHAPES + place):
            if option < _SHAPES:
                block = _curve(basis, parents[place], option)
            else:
                block = _product(basis, parents[place], parents[option - _SHAPES])
            gain = _rao(state, child, block, columns)
            if gain > 1.001 * promised + 1e-3 and _fits(state, child, block, columns):
                chosen, promised = block, gain
    return chosen


@inner
def _estimate_additions(
    state: RegressionState, child: int, parents: Ints, others: Ints, results: Floats, current: float
) -> None:
    """Generous estimates. Curves and products are only centred, since they hardly correlate with the other columns."""
    basis = state.data.basis
    regression, columns = _select(state, child, state.parents[: _sort_parents(state, parents, -1)])
    configurations = _label_cells(state, child, parents)
    for other in others:
        line = _linear_term(basis, other)
        if not columns:
            results[other] = current - _price(state.data, child) * line.n_second
            continue
        gain = _rao(state, child, line, columns) + max(_rao(state, child, _curve(basis, other, 0), 1), 0.0)
        for parent in parents:
            gain += max(_rao(state, child, _product(basis, other, parent), 1), 0.0)
        results[other] = max(regression + gain, _table_score(state, child, configurations, other))


@inner
def _estimate_removal(state: RegressionState, child: int, parents: Ints, removed: int) -> float:
    """A generous estimate. The columns' statistics may overlap, so all but the largest count half."""
    data, terms, key = state.data, state.terms, _key(child, parents) ^ scramble(removed)
    if state.keys[key & (_REMEMBERED - 1)] == key:
        return state.scores[key & (_REMEMBERED - 1)]
    score, columns = _select(state, child, state.parents[: _sort_parents(state, parents, -1)])
    start, end, largest, total = data.basis.first[removed], data.basis.first[removed + 1], 0.0, 0.0
    for column in range(1, columns):
        if start <= terms[column, 0] < end or start <= max(terms[column, 1], ~terms[column, 1]) < end:
            largest, total = max(largest, state.wald[column]), total + state.wald[column]
            score += _price(data, child)
    if not total > 0:
        return np.nan
    statistic, n = (largest + total) / 2, data.codes.shape[1]
    loss = n * math.log(1 + statistic / n) / 2 if data.basis.kind[child] == LINEAR else statistic / 2
    table = _table_score(
        state, child, _label_cells(state, child, state.parents[: _sort_parents(state, parents, removed)]), -1
    )
    return max(score - 0.9 * loss + 1, table)


@inner
def _p_value(state: RegressionState, a: int, b: int, given: Ints, alpha: float) -> float:
    """Bonferroni's: half of α goes to the straight line, and a quarter to a curve of each variable in the other."""
    basis, smallest = state.data.basis, 1.0
    if (basis.kind[b] == COX, basis.kind[b] == LINEAR, b) > (basis.kind[a] == COX, basis.kind[a] == LINEAR, a):
        a, b = b, a
    for turn in range(1 if basis.kind[a] == COX else 2):
        child, other = (b, a) if turn else (a, b)
        if smallest < alpha or (turn and not _curve(basis, other, 0).n_second):
            break
        fitted = columns = _select(state, child, state.parents[: _sort_parents(state, given, -1)])[1]
        if not columns:
            return 1.0
        without = _fit(state, child, columns, 0, False)
        for curved in range(2):
            added = _add(state, child, _curve(basis, other, 0) if curved else _linear_term(basis, other), columns)
            columns += added
            if added and (curved or not turn):
                statistic = 2 * (_fit(state, child, columns, fitted, False) - without)
                freedom = (columns - fitted) * n_equations(basis.kind[child], state.data.levels[child])
                share = 4 if curved else 2 if _curve(basis, a, 0).n_second + _curve(basis, b, 0).n_second else 1
                smallest = min(smallest, share * chi_square_tail(statistic, freedom))
    return smallest


@inlined
def _linear_term(basis: Basis, variable: int) -> TermBlock:
    return TermBlock(0, 1, basis.first[variable], basis.width[variable])


@inlined
def _product(basis: Basis, a: int, b: int) -> TermBlock:
    return TermBlock(basis.first[a], basis.width[a], basis.first[b], basis.width[b])


@inlined
def _is_measured(basis: Basis, variable: int) -> bool:
    """One that has been graded has a single vector, where an ordered variable has several."""
    kind = basis.kind[variable]
    return kind == LINEAR or (kind == ORDINAL and basis.first[variable + 1] == basis.first[variable] + 1)


@inner
def _curve(basis: Basis, variable: int, shape: int) -> TermBlock:
    z = basis.first[variable]
    if _is_measured(basis, variable):
        return TermBlock(z if shape < 2 else 0, 1, ~z if shape else z, 1)
    return TermBlock(
        0, 1, z + 1, (basis.first[variable + 1] - z - 1) * (basis.kind[variable] == ORDINAL and shape == 0)
    )


@inner
def _penalty(data: Responses, child: int) -> float:
    """For one coefficient. With under eight events or rows it is AIC's, since BIC's would be less."""
    return math.log(max(len(data.ties) if data.basis.kind[child] == COX else data.codes.shape[1], math.e**2)) / 2


@inner
def _price(data: Responses, child: int) -> float:
    """Of one column."""
    return _penalty(data, child) * max(n_equations(data.basis.kind[child], data.levels[child]), 1)


@inner
def _pool(state: RegressionState, child: int, parents: Ints) -> bool:
    """Pool the rows by the cells of the family's table, if it has one with few enough."""
    for parent in parents:
        if _is_measured(state.data.basis, parent) or state.data.basis.kind[parent] == COX:
            return False
    return pool_rows(state.pooled, state.data.codes, state.data.levels, child, parents)


@inner
def _fit(state: RegressionState, child: int, columns: int, fitted: int, pooled: bool) -> float:
    kind, levels = state.data.basis.kind[child], state.data.levels[child]
    if pooled:
        return maximise_pooled(state.pooled, state.work, levels, columns, fitted, _TOLERANCE)
    return maximise(state.fitter, kind, levels, columns, fitted, _TOLERANCE)


@inner
def _fits(state: RegressionState, child: int, block: TermBlock, columns: int) -> bool:
    columns += block.n_first * block.n_second
    coefficients = n_coefficients(state.data.basis.kind[child], state.data.levels[child], columns)
    return columns < len(state.terms) and coefficients <= len(state.work.coefficients)


@inner
def _add(state: RegressionState, child: int, block: TermBlock, columns: int) -> int:
    """Put the block's columns after the first so many, if there is room. Returns how many it put."""
    size, vectors = block.n_first * block.n_second * _fits(state, child, block, columns), state.data.basis.vectors
    for place in range(size):
        a, b = block.first + place // block.n_second, block.second + place % block.n_second
        state.terms[columns + place, 0], state.terms[columns + place, 1] = a, b
        first, second, target = vectors[a], vectors[max(b, ~b)], state.work.design[columns + place]
        for row in range(len(target)):
            target[row] = np.float64(first[row]) * (abs(second[row]) if b < 0 else second[row])
    return size


@inner
def _n_residuals(data: Responses, child: int) -> int:
    return data.levels[child] if data.basis.kind[child] == MULTINOMIAL and data.levels[child] > 2 else 1


@inner
def _prepare_tests(state: RegressionState, child: int, columns: int) -> None:
    """Keep what the tests need of the last fit. Several equations get one weight, as they would with no parents."""
    work, equations = state.work, _n_residuals(state.data, child)
    weights, response, n = work.weights, work.response, len(work.weights)
    reference, spread = work.residuals[equations - 1], 0.0
    for row in range(n if equations > 1 else 0):
        reference[row] = 0.0
    for equation in range(equations):
        own, target, scale = work.residuals[equation], state.weighted[1 + equation], 1.0
        if equations > 1:
            size, level = 0, (equation + 1) % equations
            for row in range(n):
                size += response[row] == level
                reference[row] -= own[row] * (level > 0)
            scale = math.sqrt(n / size)
            spread += dot(own, own) / size
        for row in range(n):
            target[row] = own[row] * scale
    for row in range(n if equations > 1 else 0):
        weights[row] = spread / (equations - 1)
    for column in range(columns):
        values, target = work.design[column], state.weighted[column + equations if column else 0]
        for row in range(n):
            target[row] = weights[row] * values[row]
        _project(state, state.terms[column, 0], state.terms[column, 1], equations, column, False)
    _fill_wald(state, child, columns)


@inner
def _fill_wald(state: RegressionState, child: int, columns: int) -> None:
    """β² / var β, with each variance from a column of the inverse of the information's factor."""
    kind, levels, factor, inverse = (
        state.data.basis.kind[child],
        state.data.levels[child],
        state.work.information,
        state.products,
    )
    size = n_coefficients(kind, levels, columns)
    for column in range(1, columns):
        state.wald[column] = 0.0
        for place in range(n_coefficients(kind, levels, column), n_coefficients(kind, levels, column + 1)):
            variance = 1e-300
            for later in range(place, size):
                value = 1.0 * (later == place)
                for between in range(place, later):
                    value -= factor[later, between] * inverse[between]
                inverse[later] = value = value * factor[later, later]
                variance += value * value
            state.wald[column] += state.work.coefficients[place] ** 2 / variance


@inner
def _project(state: RegressionState, a: int, b: int, equations: int, depth: int, centred: bool) -> float:
    """The term's weighted sum of squares after regressing it on the first `depth` columns.

    Unless it is only `centred`, it fills that row of the factor. It leaves the term's products with the residuals
    in `products`, from place 1.
    """
    vectors, products, row = state.data.basis.vectors, state.products, state.factor[depth]
    whole = term_dots(vectors[a], vectors[max(b, ~b)], b < 0, state.weighted, equations + max(depth, 1), products)
    if centred:
        variance = whole - (products[0] * state.factor[0, 0]) ** 2
        return variance if variance > _LEAST_NEW * whole else 0.0
    for column in range(depth):
        row[column] = products[column + equations if column else 0]
    row[depth] = whole
    variance = extend_cholesky(state.factor, depth)
    if not variance > _LEAST_NEW * whole:
        variance = row[depth] = 0.0
    return variance


@inner
def _rao(state: RegressionState, child: int, block: TermBlock, depth: int) -> float:
    """A generous estimate of the block's gain in score, allowing for the first `depth` columns: all, or the mean."""
    size, statistic, n = block.n_first * block.n_second, 0.0, state.weighted.shape[1]
    if size == 0 or size >= len(state.terms):
        return -np.inf
    equations, products = _n_residuals(state.data, child), state.products
    for a in range(block.first, block.first + block.n_first):
        for b in range(block.second, block.second + block.n_second):
            variance = _project(state, a, b, equations, depth, depth == 1)
            for equation in range(equations if variance else 0):
                statistic += products[1 + equation] ** 2 / variance
    linear = state.data.basis.kind[child] == LINEAR
    statistic = -n * math.log(max(1 - statistic / n, 1e-10)) if linear else 1.2 * statistic
    return statistic / 2 + 0.25 - _price(state.data, child) * size


@inner
def _label_cells(state: RegressionState, child: int, parents: Ints) -> int:
    """Give each row its cell in the family's table. Returns the parents' configurations, or 0 if there is no table."""
    levels, cells, size = state.data.levels, state.cells[0], 1
    for place in range(len(parents) + 1):
        width = levels[parents[place] if place < len(parents) else child]
        size *= width
        if width < 2 or size > len(cells):
            return 0
    for place in range(len(parents) + 1):
        member = parents[place] if place < len(parents) else child
        codes, width = state.data.codes[member], levels[member] if place else 0
        for row in range(len(cells)):
            cells[row] = cells[row] * width + codes[row]
    return size // levels[child]


@inner
def _table_score(state: RegressionState, child: int, configurations: int, added: int) -> float:
    """The BIC of the table that was last labelled, with one more parent unless `added` is −1. −∞ if there is none."""
    data, cells, counts = state.data, state.cells[0], state.cells[1]
    levels, codes, width = data.levels[child], data.codes[added], data.levels[added] if added >= 0 else 1
    size, stride = configurations * width * levels, np.uint64(configurations * levels * (added >= 0))
    if not 0 < size <= len(cells) or (added >= 0 and width < 2):
        return -np.inf
    for cell in range(size):
        counts[cell] = 0
    for row in range(len(cells)):
        counts[cells[row] + stride * codes[row]] += 1
    score = -_penalty(data, child) * configurations * width * (levels - 1)
    for start in range(0, size, levels):
        total = 0.0
        for cell in range(start, start + levels):
            total += counts[cell]
            score += counts[cell] * math.log(max(counts[cell], 1.0))
        score -= total * math.log(max(total, 1.0))
    return score
