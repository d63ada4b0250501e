"""The degenerate Gaussian BIC (Andrews, Ramsey and Cooper, 2019), on normal scores and contrasts.

All variables' vectors are treated as jointly normal. With Σ their covariance, c the child's vectors and P its parents',

    score(c | P) = −(N/2) log det Σ_c|P − ½ |c| |P| log N,    Σ_c|P = Σ_cc − Σ_cP Σ_PP⁻¹ Σ_Pc.

It is score-equivalent, and once Σ is known a family costs nothing per row. PC's test is Wilks' likelihood ratio with
Bartlett's correction, which for two measurements is a test of their partial correlation.

Two rare levels that share a single patient correlate strongly, and would be linked on that one patient. So a vector
that fewer than √N / 2 patients set apart has its variance raised to what so many would give.
"""

import math
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.jit import inlined
from bnexplore.data.values import Values, embedding_of
from bnexplore.scores.basis import Basis
from bnexplore.scores.numerics import chi_square_tail, extend_cholesky
from bnexplore.scores.questions import ADDITIONS, JOINT, REMOVAL

_RIDGE = 1e-4  # keeps the score of a variable that copies others finite, and its rounding errors within the tolerance
_ROWS_AT_ONCE = 4096
_MANY = 8


class Moments(NamedTuple):
    covariance: Floats
    first: Ints  # [variable], and one more: where its vectors begin
    n_rows: float


class GaussianState(NamedTuple):
    """It is kept for the next call, which redoes only the members after those that the two begin with."""

    moments: Moments
    members: Ints  # vectors
    ready: Ints  # how many members have their `factor`, and how many their `loadings`
    factor: Floats  # Cholesky's, of the members' covariance
    pivots: Floats  # each member's variance given the earlier ones
    loadings: Floats  # [member, vector]: each vector's covariance with what is new in that member
    variances: Floats  # [2, vector]: given the parents, and what the child explains of that


def moments_of(values: Values, basis: Basis) -> Moments:
    n_rows, products = basis.vectors.shape[1], np.zeros((len(basis.vectors),) * 2)
    for start in range(0, n_rows, _ROWS_AT_ONCE):
        part = basis.vectors[:, start : start + _ROWS_AT_ONCE].astype(np.float64)
        products += part @ part.T
    starts = zip(basis.first.tolist(), basis.width.tolist(), strict=False)
    used = np.array([0, *(start + offset for start, width in starts for offset in range(width))])
    means = products.take(used, 0).take(used, 1) / n_rows
    covariance = means[1:, 1:] - means[1:, :1] * means[:1, 1:]
    support = np.array(
        [size for place in basis.column.tolist() for size in embedding_of(values.columns[place]).support]
    )
    enough = math.sqrt(len(values.columns[0].cells)) / 2
    covariance.flat[:: len(support) + 1] += np.maximum(enough / np.maximum(support, 1) - 1, _RIDGE)
    return Moments(covariance, np.append(0, basis.width.cumsum()), float(n_rows))


def new_state(moments: Moments) -> GaussianState:
    size = len(moments.covariance)
    square, members = (size, size), np.empty(size, np.int64)
    return GaussianState(
        moments, members, np.zeros(2, np.int64), np.empty(square), np.empty(size), np.empty(square), np.empty((2, size))
    )


def answer(
    state: GaussianState, task: int, child: int, parents: Ints, others: Ints, results: Floats, _: float
) -> float:
    n, first = state.moments.n_rows, state.moments.first
    penalty, depth, joint = math.log(n) / 2, 0, 0.0
    for parent in parents:
        width = first[parent + 1] - first[parent]
        determinant = _append(state, depth, parent)
        if task == JOINT:
            joint -= n / 2 * math.log(determinant) + penalty * width * depth
        depth += width
    if task == JOINT:
        return joint
    width = first[child + 1] - first[child]
    if task == REMOVAL:
        if first[others[0] + 1] - first[others[0]] > 1:
            return np.nan
        determinant = _append(state, depth, child) * _cost_of_removal(state, depth, width, first[others[0]])
        return -n / 2 * math.log(determinant) - penalty * width * (depth - 1)
    # Adding x scales the child's determinant by det Σ_x|P,c / det Σ_x|P.
    for other in others:
        if first[other + 1] - first[other] > 1 or len(others) < _MANY:
            results[other] = _append(state, depth, other)
    current = -n / 2 * math.log(_append(state, depth, child)) - penalty * width * depth
    if len(others) >= _MANY:
        _condition_all(state, depth, width)
    for other in others:
        added = first[other + 1] - first[other]
        if added > 1 or len(others) < _MANY:
            log_ratio = math.log(results[other] / _append(state, depth + width, other))
        else:
            variance = max(state.variances[0, first[other]], _RIDGE)
            log_ratio = _log_ratio(min(state.variances[1, first[other]], variance - _RIDGE) / variance)
        if task == ADDITIONS:
            results[other] = current + n / 2 * log_ratio - penalty * width * added
        else:
            results[other] = chi_square_tail((n - 1 - depth - (width + added + 1) / 2) * log_ratio, width * added)
    return current


@inlined
def _condition_all(state: GaussianState, depth: int, width: int) -> None:
    """Fill `variances` for every vector at once, which is several times as quick as appending each."""
    covariance, given, explained = state.moments.covariance, state.variances[0], state.variances[1]
    for vector in range(len(given)):
        given[vector], explained[vector] = covariance[vector, vector], 0.0
    for member in range(depth + width):
        loadings, own, scale = state.loadings[member], covariance[state.members[member]], state.factor[member, member]
        if member >= state.ready[1]:
            state.ready[1] = member + 1
            for vector in range(len(given)):
                loadings[vector] = own[vector] * scale
            for earlier in range(member):
                theirs, share = state.loadings[earlier], state.factor[member, earlier] * scale
                for vector in range(len(given)):
                    loadings[vector] -= share * theirs[vector]
        target, sign = (given, -1.0) if member < depth else (explained, 1.0)
        for vector in range(len(given)):
            target[vector] += sign * loadings[vector] ** 2


@inlined
def _cost_of_removal(state: GaussianState, depth: int, width: int, vector: int) -> float:
    """det Σ_c|P−x / det Σ_c|P, which is var(x | P − x) / var(x | P − x, c): from x's column of the inverse factor."""
    column, factor, start = state.variances[0], state.factor, 0
    while state.members[start] != vector:
        start += 1
    precision = among_parents = 0.0
    for member in range(start, depth + width):
        value, row = 1.0 * (member == start), factor[np.uint64(member)]
        for earlier in range(np.uint64(start), np.uint64(member)):
            value -= row[earlier] * column[earlier]
        column[np.uint64(member)] = value = value * row[np.uint64(member)]
        precision += value * value
        among_parents = precision if member < depth else among_parents
    return precision / among_parents


@inlined
def _log_ratio(share: float) -> float:
    """−log(1 − share). Most shares are tiny, and need only its series."""
    if share > 0.004:
        return -math.log(1 - share)
    return share * (1 + share * (1 / 2 + share * (1 / 3 + share * (1 / 4 + share * (1 / 5)))))


@inlined
def _append(state: GaussianState, depth: int, variable: int) -> float:
    """Put the variable's vectors after the first `depth`, and return their covariance's determinant given those."""
    determinant = 1.0
    for vector in range(state.moments.first[variable], state.moments.first[variable + 1]):
        determinant *= _append_vector(state, depth, vector)
        depth += 1
    return max(determinant, 1e-300)


@inlined
def _append_vector(state: GaussianState, depth: int, vector: int) -> float:
    at, members, ready = np.uint64(depth), state.members, state.ready
    if depth >= ready[0] or members[at] != vector:
        covariances, row = state.moments.covariance[np.uint64(vector)], state.factor[at]
        members[at], ready[0], ready[1] = vector, depth + 1, min(ready[1], depth)
        for place in range(depth + 1):
            row[place] = covariances[np.uint64(members[place])]
        state.pivots[at] = max(extend_cholesky(state.factor, depth), _RIDGE)
    return state.pivots[at]
