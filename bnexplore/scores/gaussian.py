"""The degenerate Gaussian BIC (Andrews, Ramsey and Cooper, 2019), on normal scores and contrasts.

All variables' vectors are treated as jointly normal. With Σ their covariance, c the child's vectors and P its parents',

    score(c | P) = −(N/2) log det Σ_c|P − ½ |c| |P| log N,    Σ_c|P = Σ_cc − Σ_cP Σ_PP⁻¹ Σ_Pc.

It is score-equivalent, and once Σ is known a family costs nothing per row. PC's test is Wilks' likelihood ratio with
Bartlett's correction, which for two measurements is a test of their partial correlation.

Two rare levels that share a single patient correlate strongly, and would be linked on that one patient. So a vector
that fewer than √N / 2 patients set apart has its variance raised to what so many would give.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.jit import inlined, inner
from bnexplore.data.values import Values, embedding_of
from bnexplore.scores.basis import ADDITIONS, JOINT, Basis
from bnexplore.scores.numerics import chi_square_tail, extend_cholesky

_RIDGE = 1e-8  # keeps the score of a variable that copies another finite
_ROWS_AT_ONCE = 4096


class Moments(NamedTuple):
    covariance: Floats
    first: Ints  # [variable], and one more: where its vectors begin
    n_rows: float


class GaussianState(NamedTuple):
    moments: Moments
    factor: Floats  # the Cholesky factor of the vectors in `members`
    members: Ints


def moments_of(values: Values, basis: Basis) -> Moments:
    n_rows, products = basis.vectors.shape[1], 0
    for start in range(0, n_rows, _ROWS_AT_ONCE):
        part = basis.vectors[:, start : start + _ROWS_AT_ONCE].astype(np.float64)
        products += part @ part.T
    starts = zip(basis.first.tolist(), basis.width.tolist(), strict=False)
    used = np.array([0, *(start + offset for start, width in starts for offset in range(width))])
    means = np.asarray(products).take(used, 0).take(used, 1) / n_rows
    covariance = means[1:, 1:] - means[1:, :1] * means[:1, 1:]
    support = np.array(
        [size for place in basis.column.tolist() for size in embedding_of(values.columns[place]).support]
    )
    enough = math.sqrt(len(values.columns[0].cells)) / 2
    covariance.flat[:: len(support) + 1] += np.maximum(enough / np.maximum(support, 1) - 1, _RIDGE)
    return Moments(covariance, np.append(0, basis.width.cumsum()), float(n_rows))


def new_state(moments: Moments) -> GaussianState:
    size = len(moments.covariance)
    return GaussianState(moments, np.empty((size, size)), np.empty(size, np.int64))


def answer(pointer: Any, task: int, child: int, parents: Ints, others: Ints, results: Floats, _: float) -> float:
    state = pointer[0]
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
    # Adding x scales the child's determinant by det Σ_x|P,c / det Σ_x|P.
    for other in others:
        results[other] = _append(state, depth, other)
    width = first[child + 1] - first[child]
    current = -n / 2 * math.log(_append(state, depth, child)) - penalty * width * depth
    for other in others:
        log_ratio = math.log(results[other] / _append(state, depth + width, other))
        added = first[other + 1] - first[other]
        if task == ADDITIONS:
            results[other] = current + n / 2 * log_ratio - penalty * width * added
        else:
            results[other] = chi_square_tail((n - 1 - depth - (width + added + 1) / 2) * log_ratio, width * added)
    return current


@inner
def _append(state: GaussianState, depth: int, variable: int) -> float:
    """Put the variable's vectors after the first `depth`, and return their covariance's determinant given those."""
    determinant = 1.0
    for vector in range(state.moments.first[variable], state.moments.first[variable + 1]):
        determinant *= _append_vector(state, depth, vector)
        depth += 1
    return max(determinant, 1e-300)


@inlined
def _append_vector(state: GaussianState, depth: int, vector: int) -> float:
    covariances, row = state.moments.covariance[np.uint64(vector)], state.factor[np.uint64(depth)]
    state.members[np.uint64(depth)] = vector
    for place in range(depth + 1):
        row[place] = covariances[np.uint64(state.members[place])]
    return max(extend_cholesky(state.factor, depth), _RIDGE)
