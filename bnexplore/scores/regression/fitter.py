"""Maximum likelihood for linear, logistic, multinomial, ordinal and Cox models, by Newton's method with step halving.

Each step solves I·δ = g for the information I and the gradient g, and gᵀδ / 2 estimates the log-likelihood that is
still to gain. A column that repeats earlier ones keeps a coefficient of 0. Under separation the coefficients grow
until that estimate is negligible or η reaches ±300, so the log-likelihood is finite and close to its supremum.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import types

from bnexplore.core.addresses import Bound, bind, call
from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.jit import inlined, kernel
from bnexplore.data.values import COX, LINEAR, MULTINOMIAL, ORDINAL
from bnexplore.scores.numerics import AT_ONCE, extend_cholesky
from bnexplore.scores.regression.likelihoods import Workspace, evaluate, n_coefficients

_MOST_STEPS = 80
_EXACT = 1e-15
_NO_TIES = np.empty((0, 3), np.int64)


class Fit(NamedTuple):
    log_likelihood: float
    coefficients: Floats  # the intercepts or thresholds, then each column's, equation by equation
    factor: Floats  # of the information, as `extend_cholesky` leaves it

    @property
    def estimable(self) -> Any:
        """Whether each coefficient's column adds something to the earlier ones."""
        return self.factor.diagonal() > 0

    @property
    def covariance(self) -> Floats:
        """The inverse of the information, with NaN where a coefficient is not estimable."""
        kept, covariance = np.ix_(self.estimable, self.estimable), np.full(self.factor.shape, np.nan)
        inverse = np.linalg.inv(np.tril(self.factor[kept], -1) + np.diag(1 / self.factor[kept].diagonal()))
        covariance[kept] = inverse.T @ inverse
        return covariance


def fit_model(kind: int, response: Any, design: Any, time: Floats | None = None, tolerance: float = _EXACT) -> Fit:
    """`design` is [column, row], with no intercept. Levels are numbered from 0, and each occurs. `time` is for Cox."""
    levels, columns = int(response.max()) + 1 if kind in (MULTINOMIAL, ORDINAL) else 1, len(design) + 1
    rows, ties = (slice(None), _NO_TIES) if time is None else risk_sets(time, response > 0)
    size = n_coefficients(kind, levels, columns)
    work = new_workspace(len(response), columns, size, levels, ties)
    work.response[:], work.design[1:] = response[rows], design[:, rows]
    total = _fit(bind_fitter(work), kind, levels, columns, tolerance)
    return Fit(total, work.coefficients[:size], work.information[:size, :size])


def risk_sets(time: Floats, event: Any) -> tuple[Ints, Ints]:
    """The order of rows in which each risk set is a prefix, and `Workspace.ties` in that order."""
    order = np.lexsort((event, -time))
    rows = np.flatnonzero(event[order])
    times = -time[order[rows]]
    return order, np.column_stack(
        [rows, rows[times.searchsorted(times)], rows[times.searchsorted(times, "right") - 1] + 1]
    )


def new_workspace(n_rows: int, columns: int, coefficients: int, levels: int, ties: Ints = _NO_TIES) -> Workspace:
    """For models of up to so many columns, coefficients and levels. Memory is touched only as it is used."""
    design = np.empty((columns, n_rows))
    design[0] = 1
    return Workspace(
        response=np.empty(n_rows),
        ties=ties,
        design=design,
        coefficients=np.empty(coefficients),
        gradient=np.empty(coefficients),
        information=np.empty((coefficients, coefficients)),
        step=np.empty(coefficients + levels + 1),
        residuals=np.empty((levels, n_rows)),
        weights=np.empty(n_rows),
        scratch=np.empty((4, n_rows + 1)),
        products=np.empty(columns + AT_ONCE),
        risk_set_means=np.empty((columns, len(ties))),
        n_used=np.full(1, n_rows),
        frequencies=np.empty(0),
    )


def bind_fitter(work: Workspace) -> Bound:
    return bind(_newton, work, (types.int64,) * 4 + (types.float64,))


@inlined
def maximise(fitter: Bound, kind: int, levels: int, columns: int, fitted: int, tolerance: float) -> float:
    """The highest log-likelihood. It starts from the last fit's coefficients for the first `fitted` columns."""
    return call(fitter.address, fitter.pinned, (kind, levels, columns, fitted, tolerance))


@kernel
def _fit(fitter: Bound, kind: int, levels: int, columns: int, tolerance: float) -> float:
    return maximise(fitter, kind, levels, columns, 0, tolerance)


def _newton(work: Workspace, kind: int, levels: int, columns: int, fitted: int, tolerance: float) -> float:
    size, best = n_coefficients(kind, levels, columns), -np.inf
    for place in range(size):
        work.step[place] = 0.0
        if place >= (n_coefficients(kind, levels, fitted) if fitted else 0):
            work.coefficients[place] = 0.0
    if not fitted and kind != LINEAR and kind != COX:
        _start_at_shares(work, kind, levels)
    for _ in range(_MOST_STEPS):
        total = evaluate(work, kind, levels, columns)
        if total >= best - 1e-12 * abs(best):
            best, gain = total, _solve(work, size)
            if gain < tolerance:
                return best + gain
            for place in range(size):
                work.coefficients[place] += work.step[place]
        else:
            for place in range(size):
                work.step[place] /= 2
                work.coefficients[place] -= work.step[place]
    return best


@inlined
def _start_at_shares(work: Workspace, kind: int, levels: int) -> None:
    sizes, response, frequencies, below = work.step[-levels:], work.response[: work.n_used[0]], work.frequencies, 0.0
    for level in range(levels):
        size = 0
        for row in range(len(response)):
            size += (response[row] == level) * (int(frequencies[row]) if len(frequencies) else 1)
        sizes[level] = size
    for level in range(levels - 1):
        below += sizes[level]
        odds = below / (len(response) - below) if kind == ORDINAL else sizes[level + 1] / sizes[0]
        work.coefficients[level] = math.log(odds)


@inlined
def _solve(work: Workspace, size: int) -> float:
    """Factor the information, set the step, and return the gain that it promises."""
    factor, step, gain = work.information, work.step, 0.0
    for place in range(size):
        extend_cholesky(factor, place)
        value = work.gradient[place]
        for earlier in range(place):
            value -= factor[place, earlier] * step[earlier]
        step[place] = value * factor[place, place]
        gain += step[place] ** 2 / 2
    for place in range(size - 1, -1, -1):
        for later in range(place + 1, size):
            step[place] -= factor[later, place] * step[later]
        step[place] *= factor[place, place]
    return gain
