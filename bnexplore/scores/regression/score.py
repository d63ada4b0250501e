"""The regression score: the BIC of each child's own regression on its parents.

    score(child | parents) = log-likelihood − ½ (coefficients) log N

A measurement's normal scores get a linear model, a yes/no or unordered variable a logistic or multinomial one, an
ordered variable a proportional-odds one, and a time to event Cox's model, for which N counts the events (Volinsky and
Raftery, 2000). Each parent first enters linearly. Then, while the score rises, the model gains the best of:

- a curve in a measurement's normal score z: z², z|z| or |z|, which together are a quadratic spline with one knot;
- a coefficient for each level of an ordered parent;
- the product of two parents.

If the child and all its parents have levels, the full probability table competes too.

Rao's score test, U² / V, picks the next term without a fit. It also estimates what a further parent would gain, so that
a search fits only the promising ones. PC's test is the likelihood ratio of a straight line or a curve.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from bnexplore.core.addresses import Bound
from bnexplore.core.arrays import Codes, Floats, Ints
from bnexplore.core.bits import scramble
from bnexplore.core.jit import inlined, inner
from bnexplore.data.codes import level_sizes, recode
from bnexplore.data.column import EVENT
from bnexplore.data.values import COX, LINEAR, MULTINOMIAL, ORDINAL, Values
from bnexplore.scores.basis import REMOVAL, TESTS, Basis
from bnexplore.scores.numerics import chi_square_tail, dot, extend_cholesky, weighted_dot
from bnexplore.scores.regression.fitter import bind_fitter, maximise, new_workspace, risk_sets
from bnexplore.scores.regression.likelihoods import Workspace, n_coefficients, n_equations

TERMS = 4  # the task that fits a family and returns the number of its columns, which `RegressionState.terms` then lists
MOST_COLUMNS, MOST_COEFFICIENTS = 128, 256  # A parent that would pass either is charged for, but not fitted.
_MOST_CURVES = 24  # columns, beside one for every level and measurement
_TOLERANCE = 1e-5
_REMEMBERED = 1 << 14
_SHAPES = 3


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
    terms: Ints  # [column]: the two vectors that it is the product of. ~v stands for the absolute value of v.
    factor: Floats  # of the design's weighted products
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
    order, time = None, np.empty(0)
    for variable, column in enumerate(values.columns[place] for place in basis.column.tolist()):
        if column.follow_up:
            codes[variable] = values.picked(column, column.follow_up.status) == EVENT
            time = values.picked(column, column.follow_up.time)
            order, ties = risk_sets(time, codes[variable] > 0)
        elif column.levels is not None:
            cells = values.picked(column, column.cells)
            seen = (level_sizes(cells, len(column.levels)) > 0).cumsum()
            codes[variable], levels[variable] = recode(cells, seen - 1, gap=0), max(seen[-1], 1)
    if order is not None:
        for rows in (*basis.vectors[1:], *codes):
            rows[:] = rows.take(order)
    return Responses(basis, codes, levels, ties, time if order is None else time[order])


def new_state(data: Responses) -> RegressionState:
    vectors, levels = data.basis.vectors, int(data.levels.max())
    columns = min(len(vectors) + _MOST_CURVES, MOST_COLUMNS) + 1  # One more, in which to try a term.
    work = new_workspace(vectors.shape[1], columns, min(columns * levels, MOST_COEFFICIENTS), levels, data.ties)
    return RegressionState(
        data,
        work,
        bind_fitter(work),
        terms=np.zeros((columns, 2), np.int64),
        factor=np.empty((columns, columns)),
        parents=np.empty(len(data.levels), np.int64),
        keys=np.zeros(_REMEMBERED, np.int64),
        scores=np.empty(_REMEMBERED),
    )


def answer(
    pointer: Any, task: int, child: int, parents: Ints, others: Ints, results: Floats, threshold: float
) -> float:
    state = pointer[0]
    if task == REMOVAL:
        return np.nan
    if task == TESTS:
        for other in others:
            results[other] = _p_value(state, child, other, parents, threshold)
        return 0.0
    if task == TERMS:
        return _select(state, child, state.parents[: _sort_parents(state, parents, -1)])[1]
    current = (
        _estimate_additions(state, child, parents, others, results) if len(others) and threshold > -np.inf else 0.0
    )
    for other in others:
        if threshold == -np.inf or results[other] - current > threshold:
            results[other] = _family_score(state, child, state.parents[: _sort_parents(state, parents, other)])
    return _family_score(state, child, state.parents[: _sort_parents(state, parents, -1)])


@inner
def _sort_parents(state: RegressionState, parents: Ints, added: int) -> int:
    """Write them, with `added` unless it is −1, to `state.parents`, so that their order can't sway the terms chosen."""
    members, size = state.parents, len(parents) + (added >= 0)
    for count in range(size):
        member, place = parents[count] if count < len(parents) else added, count
        while place and members[place - 1] > member:
            members[place] = members[place - 1]
            place -= 1
        members[place] = member
    return size


@inner
def _family_score(state: RegressionState, child: int, parents: Ints) -> float:
    key = scramble(-1 - child)
    for parent in parents:
        key ^= scramble(parent)
    slot = key & (_REMEMBERED - 1)
    if state.keys[slot] != key:
        score = _select(state, child, parents)[0]
        state.keys[slot], state.scores[slot] = key, max(score, _table_score(state, child, parents, score))
    return state.scores[slot]


@inner
def _select(state: RegressionState, child: int, parents: Ints) -> tuple[float, int]:
    """The score of the chosen regression, and its number of columns. It leaves that model ready for `_rao`."""
    data, response = state.data, state.work.response
    kind, price = data.basis.kind[child], _price(data, child)
    values, codes = data.basis.vectors[data.basis.first[child]], data.codes[child]
    for row in range(len(response)):
        response[row] = values[row] if kind == LINEAR else codes[row]
    columns, charged = 1, 0
    for parent in parents:
        block = _linear_term(data.basis, parent)
        columns, charged = columns + _add(state, child, block, columns), charged + block.n_second
    fixed = _penalty(data, child) * (n_coefficients(kind, data.levels[child], 1) + (kind == LINEAR))
    if kind != LINEAR and kind != COX and data.levels[child] == 1:
        return -price * charged, 0
    best = _fit(state, child, columns, 0) - price * charged
    while True:
        _prepare_tests(state, child, columns)
        chosen, promised = TermBlock(0, 0, 0, 0), 0.0
        for place, parent in enumerate(parents):
            for option in range(_SHAPES + place):
                block = (
                    _curve(data.basis, parent, option)
                    if option < _SHAPES
                    else _product(data.basis, parent, parents[option - _SHAPES])
                )
                gain = _rao(state, child, block, columns, columns)
                if gain > promised + 1e-7 and _fits(state, child, block, columns):
                    chosen, promised = block, gain
        if promised == 0:
            return best - fixed, columns
        added = _add(state, child, chosen, columns)
        score = _fit(state, child, columns + added, columns) - price * (charged + added)
        if score <= best:
            _fit(state, child, columns, 0)
            _prepare_tests(state, child, columns)
            return best - fixed, columns
        best, columns, charged = score, columns + added, charged + added


@inner
def _estimate_additions(state: RegressionState, child: int, parents: Ints, others: Ints, results: Floats) -> float:
    """Generous estimates. Curves and products are only centred, since they hardly correlate with the other columns."""
    basis = state.data.basis
    current, columns = _select(state, child, state.parents[: _sort_parents(state, parents, -1)])
    for other in others:
        line = _linear_term(basis, other)
        if not columns:
            results[other] = current - _price(state.data, child) * line.n_second
            continue
        gain = _rao(state, child, line, columns, columns) + max(
            _rao(state, child, _curve(basis, other, 0), columns, 1), 0
        )
        for parent in parents:
            gain += max(_rao(state, child, _product(basis, other, parent), columns, 1), 0)
        results[other] = current + gain
    current = max(current, _table_score(state, child, state.parents[: _sort_parents(state, parents, -1)], current))
    for other in others:
        table = _table_score(state, child, state.parents[: _sort_parents(state, parents, other)], current)
        results[other] = max(results[other], table)
    return current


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
        without = _fit(state, child, columns, columns)
        for curved in range(2):
            added = _add(state, child, _curve(basis, other, 0) if curved else _linear_term(basis, other), columns)
            columns += added
            if added and (curved or not turn):
                statistic = 2 * (_fit(state, child, columns, fitted) - without)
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


@inner
def _curve(basis: Basis, variable: int, shape: int) -> TermBlock:
    z = basis.first[variable]
    if basis.kind[variable] == LINEAR:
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
def _fit(state: RegressionState, child: int, columns: int, fitted: int) -> float:
    return maximise(state.fitter, state.data.basis.kind[child], state.data.levels[child], columns, fitted, _TOLERANCE)


@inner
def _fits(state: RegressionState, child: int, block: TermBlock, columns: int) -> bool:
    columns += block.n_first * block.n_second
    coefficients = n_coefficients(state.data.basis.kind[child], state.data.levels[child], columns)
    return columns < len(state.terms) and coefficients <= len(state.work.coefficients)


@inner
def _add(state: RegressionState, child: int, block: TermBlock, columns: int) -> int:
    """Put the block's columns after the first so many, if there is room. Returns how many it put."""
    size = block.n_first * block.n_second * _fits(state, child, block, columns)
    for place in range(size):
        _fill(state, block, place, columns + place)
    return size


@inner
def _fill(state: RegressionState, block: TermBlock, place: int, column: int) -> None:
    a, b = block.first + place // block.n_second, block.second + place % block.n_second
    state.terms[column, 0], state.terms[column, 1] = a, b
    first, second, target = state.data.basis.vectors[a], state.data.basis.vectors[max(b, ~b)], state.work.design[column]
    for row in range(len(target)):
        target[row] = np.float64(first[row]) * (abs(second[row]) if b < 0 else second[row])


@inner
def _prepare_tests(state: RegressionState, child: int, columns: int) -> None:
    """Factor the weighted products of the design. Several equations get one weight, as they would with no parents."""
    work, levels, n = state.work, state.data.levels[child], len(state.work.weights)
    if state.data.basis.kind[child] == MULTINOMIAL and levels > 2:
        reference, spread = work.residuals[levels - 1], 0.0
        for row in range(n):
            reference[row] = 0.0
        for equation in range(levels):
            own, size, level = work.residuals[equation], 0, (equation + 1) % levels
            for row in range(n):
                size += work.response[row] == level
                reference[row] -= own[row] * (level > 0)
            scale = math.sqrt(n / size)
            for row in range(n):
                own[row] *= scale
            spread += dot(own, own)
        for row in range(n):
            work.weights[row] = spread / (n * (levels - 1))
    for column in range(columns):
        _project(state, column, column)


@inner
def _project(state: RegressionState, column: int, depth: int) -> float:
    """The weighted sum of squares of a column of the design, after regressing it on the first `depth`."""
    work = state.work
    for earlier in range(depth + 1):
        other = work.design[earlier if earlier < depth else column]
        state.factor[column, earlier] = weighted_dot(work.weights, work.design[column], other)
    if depth == column:
        return extend_cholesky(state.factor, depth)
    variance = state.factor[column, 1] - (state.factor[column, 0] * state.factor[0, 0]) ** 2
    return variance if variance > 1e-9 * state.factor[column, 1] else 0.0


@inner
def _rao(state: RegressionState, child: int, block: TermBlock, columns: int, depth: int) -> float:
    """A generous estimate of the block's gain in score, allowing for all the `columns` or, at `depth` 1, the mean."""
    kind, levels, size = state.data.basis.kind[child], state.data.levels[child], block.n_first * block.n_second
    statistic, n = 0.0, len(state.work.weights)
    if size == 0 or size >= len(state.terms):
        return -np.inf
    for place in range(size):
        _fill(state, block, place, columns)
        variance = _project(state, columns, depth)
        for equation in range(levels if kind == MULTINOMIAL and levels > 2 else 1):
            statistic += dot(state.work.residuals[equation], state.work.design[columns]) ** 2 / (variance or np.inf)
    if kind == LINEAR:
        statistic = -n * math.log(max(1 - statistic / n, 1e-10))
    return statistic / 2 * (1 if kind == LINEAR else 1.2) + 0.25 - _price(state.data, child) * size


@inner
def _table_score(state: RegressionState, child: int, parents: Ints, to_beat: float) -> float:
    """The BIC of the full table, or −∞ if there is none or its penalty alone rules it out."""
    data, cells, counts = state.data, state.work.scratch[0], state.work.scratch[1]
    levels, configurations, n = data.levels[child], 1.0, data.codes.shape[1]
    for parent in parents:
        configurations *= data.levels[parent] if data.levels[parent] > 1 else np.inf
    score = -_penalty(data, child) * configurations * (levels - 1)
    if levels < 2 or configurations * levels > n or score <= to_beat:
        return -np.inf
    for row in range(n):
        cells[row] = counts[row] = 0.0
    for place in range(len(parents) + 1):
        member = parents[place] if place < len(parents) else child
        codes, width = data.codes[member], data.levels[member]
        for row in range(n):
            cells[row] = cells[row] * width + codes[row]
    for row in range(n):
        counts[np.uint32(cells[row])] += 1
    for start in range(0, int(configurations) * levels, levels):
        size = 0.0
        for count in counts[start : start + levels]:
            size += count
            score += count * math.log(max(count, 1))
        score -= size * math.log(max(size, 1))
    return score
