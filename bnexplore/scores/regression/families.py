"""One child's regression with its chosen terms, to fit on any rows and to evaluate at any values."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bnexplore.core.addresses import bind, call
from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.jit import kernel
from bnexplore.data.values import COX, LINEAR, MULTINOMIAL, ORDINAL
from bnexplore.scores.questions import ARGUMENTS
from bnexplore.scores.regression.fitter import Fit, fit_model
from bnexplore.scores.regression.likelihoods import LEAST_VARIANCE, n_coefficients
from bnexplore.scores.regression.score import TERMS, Responses, answer, new_state

Lookup = Callable[[int], Any]  # from a vector's number to its values, in any shapes that broadcast together
_TOLERANCE = 1e-5


class RegressionFamily(NamedTuple):
    child: int
    terms: Ints  # [column, 2], as in `RegressionState`, without the intercept
    owners: Ints  # [column, 2]: the parent that each of the two vectors belongs to, or −1

    def without(self, parent: int) -> "RegressionFamily":
        kept = (self.owners != parent).all(axis=1)
        return RegressionFamily(self.child, self.terms[kept], self.owners[kept])

    @property
    def parents(self) -> list[int]:
        return sorted(set(self.owners.ravel().tolist()) - {-1})

    def columns(self, lookup: Lookup) -> list[Any]:
        seconds = ((a, lookup(b) if b >= 0 else np.abs(lookup(~b))) for a, b in self.terms.tolist())
        return [lookup(a) * second if a else second for a, second in seconds]


class FittedFamily(NamedTuple):
    family: RegressionFamily
    kind: int
    intercepts: Floats
    slopes: Floats  # [column, equation]
    spread: Any  # a linear model's variance, or each row's cumulative baseline hazard

    def linear_predictors(self, lookup: Lookup) -> list[Any]:
        """One for each equation, without the intercept."""
        columns = self.family.columns(lookup)
        return [sum(slope * column for slope, column in zip(it, columns, strict=True)) for it in self.slopes.T.tolist()]

    def log_density(self, lookup: Lookup, response: Any, rows: Any) -> Any:
        """Of the child's values in these rows, up to a term that depends on neither them nor the parents."""
        etas = self.linear_predictors(lookup)
        if self.kind == LINEAR:
            return (response - self.intercepts[0] - etas[0]) ** 2 / (-2 * self.spread)
        if self.kind == COX:
            return response * etas[0] - np.exp(np.minimum(self.spread[rows] + etas[0], 80))
        if self.kind == ORDINAL:
            bounds = np.concatenate([[-np.inf], self.intercepts, [np.inf]])
            lower, upper = bounds[response], bounds[response + 1]
            within = np.log(-np.expm1(lower - upper))
            return within - np.logaddexp(0, etas[0] - upper) - np.logaddexp(0, lower - etas[0])
        chosen = total = 0.0
        for level, (intercept, eta) in enumerate(zip(self.intercepts.tolist(), etas, strict=True), 1):
            chosen, total = chosen + (response == level) * (intercept + eta), np.logaddexp(total, intercept + eta)
        return chosen - total


def choose_terms(data: Responses, dag: Any) -> list[RegressionFamily]:
    """Each variable's regression, with the terms that the score gives it."""
    state, families = new_state(data), []
    bound = bind(answer, state, ARGUMENTS)
    for child, is_parent in enumerate(dag.T):
        terms = state.terms[1 : max(_count_terms(*bound, child, np.flatnonzero(is_parent)), 1)].copy()
        owners = data.basis.first.searchsorted(np.maximum(terms, ~terms), "right") - 1
        families.append(RegressionFamily(child, terms, owners))
    return families


@kernel
def _count_terms(address: int, pinned: Floats, child: int, parents: Ints) -> int:
    return int(call(address, pinned, (TERMS + 0, child, parents, parents[:0], pinned[:0], 0.0)))


def fit_rows(data: Responses, family: RegressionFamily, rows: Ints) -> Fit | None:
    """On the levels that these rows have. None if the child doesn't vary in them."""
    kind, vectors = int(data.basis.kind[family.child]), data.basis.vectors
    response = response_of(data, family.child).take(rows)
    if not len(rows) or (not response.any() if kind == COX else response.min() == response.max()):
        return None
    if kind in (MULTINOMIAL, ORDINAL):
        response = ((np.bincount(response) > 0).cumsum() - 1)[response]
    design = np.reshape(family.columns(lambda vector: vectors[vector].take(rows)), (len(family.terms), len(rows)))
    return fit_model(kind, response, design, data.time.take(rows) if kind == COX else None, _TOLERANCE)


def fit_family(data: Responses, family: RegressionFamily, rows: Ints) -> FittedFamily | None:
    """`rows` hold each of the child's levels."""
    if (fit := fit_rows(data, family, rows)) is None:
        return None
    kind = int(data.basis.kind[family.child])
    first = n_coefficients(kind, data.levels[family.child], 1)
    slopes = fit.coefficients[first:].reshape(len(family.terms), first if kind == MULTINOMIAL else 1)
    variance = np.exp(-2 * fit.log_likelihood / len(rows) - 1) / (2 * np.pi) if kind == LINEAR else 0
    fitted = FittedFamily(family, kind, fit.coefficients[:first], slopes, max(variance, LEAST_VARIANCE))
    return fitted._replace(spread=_log_baseline_hazard(data, fitted)) if kind == COX else fitted


def response_of(data: Responses, variable: int) -> Any:
    return (
        data.basis.vectors[data.basis.first[variable]] if data.basis.kind[variable] == LINEAR else data.codes[variable]
    )


def _log_baseline_hazard(data: Responses, fitted: FittedFamily) -> Floats:
    """Breslow's estimate of the cumulative hazard at each row's time."""
    eta = np.zeros(len(data.time)) + fitted.linear_predictors(data.basis.vectors.__getitem__)[0]
    last, jumps = data.ties[:, 2] - 1, np.full(len(eta), -np.inf)
    np.logaddexp.at(jumps, last, -np.logaddexp.accumulate(eta)[last])
    return np.logaddexp.accumulate(jumps[::-1])[::-1]
