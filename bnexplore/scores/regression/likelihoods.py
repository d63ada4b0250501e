"""The log-likelihood of each kind of regression, with its gradient and its information (the negated Hessian).

With η = xβ the linear predictor:

- linear: y ~ N(η, σ²), with σ² at its maximum, the mean squared residual;
- multinomial, which for two levels is logistic: P(y = k) ∝ exp(η_k), with η_0 = 0;
- ordinal, with proportional odds (McCullagh, 1980): logit P(y ≤ k) = θ_k − η;
- Cox (1972): the partial likelihood of the hazard h₀(t) exp(η), with Efron's (1977) handling of tied times.

The coefficients are the intercepts or thresholds, then those of each further column in turn.
"""

import math
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.jit import inlined, inner, summing
from bnexplore.data.values import COX, LINEAR, MULTINOMIAL, ORDINAL
from bnexplore.scores.numerics import LEAST_PROBABILITY, dot, exponentiate, sum_of_logs, weighted_dots

LEAST_VARIANCE = 1e-10  # of a linear model's residuals, as a share of the response's mean square


class Workspace(NamedTuple):
    """One model at a time. For Cox's model the rows run from the latest time to the earliest."""

    response: Floats  # a value, a level's number, or 1 for an event
    ties: Ints  # [event]: its row, and the first row and the end of the events at its time
    design: Floats  # [column, row]; column 0 is all ones
    coefficients: Floats
    gradient: Floats
    information: Floats  # its lower triangle
    step: Floats
    residuals: Floats  # [equation, row]: the derivative of each row's log-likelihood by η
    weights: Floats  # [row]: the second derivative, negated
    scratch: Floats  # [4, row and one more]
    products: Floats  # scratch, for `weighted_dots`
    risk_set_means: Floats  # [column, event]
    n_used: Ints  # For a multinomial model, only so many rows are used.
    frequencies: Floats  # [row]: how many patients each of those stands for, or empty if one each


@register_jitable
def n_equations(kind: int, levels: int) -> int:
    return levels - 1 if kind == MULTINOMIAL else 1


@register_jitable
def n_coefficients(kind: int, levels: int, columns: int) -> int:
    intercepts = 1 if kind == LINEAR else 0 if kind == COX else levels - 1
    return intercepts + (columns - 1) * n_equations(kind, levels)


@inner
def evaluate(work: Workspace, kind: int, levels: int, columns: int) -> float:
    """The log-likelihood at the current coefficients. It fills the gradient, information, residuals and weights."""
    if kind == MULTINOMIAL:
        return _multinomial(work, levels, columns)
    first, eta = int(kind != LINEAR), work.scratch[0, : len(work.weights)]
    offset = n_coefficients(kind, levels, 1) - 1
    _predict(work.design, first, columns, work.coefficients, offset, 1, eta)
    if kind == LINEAR:
        total = _linear(work, eta)
    elif kind == ORDINAL:
        total = _ordinal(work, eta, levels, columns)
    else:
        total = _cox(work, eta, columns)
    design, products, weights, means = work.design[first:], work.products, work.weights, work.risk_set_means[first:]
    weighted_dots(work.residuals[0], work.design[0], design, columns - first, products)
    for column in range(columns - first):
        work.gradient[offset + first + column] = products[column]
    for column in range(columns - first):
        information = work.information[offset + first + column, offset + first :]
        weighted_dots(weights, design[column], design, column + 1, products)
        for other in range(column + 1):
            information[other] = products[other]
        if kind == COX:
            weighted_dots(means[column], work.design[0], means, column + 1, products)
            for other in range(column + 1):
                information[other] -= products[other]
    return total


@summing
def _predict(design: Floats, first: int, end: int, coefficients: Floats, offset: int, stride: int, eta: Floats) -> None:
    for row in range(len(eta)):
        eta[row] = 0.0
    for column in range(first, end):
        values, coefficient = design[column], coefficients[offset + column * stride]
        for row in range(len(eta)):
            eta[row] += coefficient * values[row]


@inlined
def _linear(work: Workspace, eta: Floats) -> float:
    n, residuals, response, weights = len(eta), work.residuals[0], work.response, work.weights
    for row in range(n):
        residuals[row] = response[row] - eta[row]
    variance = max(dot(residuals, residuals), LEAST_VARIANCE * dot(response, response), 1e-200) / n
    precision = 1 / variance
    for row in range(n):
        residuals[row] *= precision
        weights[row] = precision
    return -n / 2 * (math.log(2 * math.pi * variance) + 1)


@inlined
def _multinomial(work: Workspace, levels: int, columns: int) -> float:
    """Level k's probabilities, and then its residuals, are in row k − 1."""
    response, weights, design, products = work.response, work.weights[: work.n_used[0]], work.design, work.products
    n, equations, information, frequencies = len(weights), levels - 1, work.information, work.frequencies
    total, chosen, pooled = work.scratch[0, :n], work.scratch[1, :n], work.scratch[2, :n]
    for row in range(n):
        total[row] = chosen[row] = 1.0
    for equation in range(equations):
        odds = work.residuals[equation, :n]
        _predict(design, 0, columns, work.coefficients, equation, equations, odds)
        exponentiate(odds)
        for row in range(n):
            value, before = odds[row], chosen[row]
            total[row] += value
            chosen[row] = value if response[row] == equation + 1 else before
    for row in range(n):
        total[row] = 1 / total[row]
        chosen[row] *= total[row]
    for equation in range(equations):
        own = work.residuals[equation]
        for row in range(n):
            own[row] *= total[row]
        for other in range(equation + 1):
            theirs, same = work.residuals[other], 1.0 * (other == equation)
            for row in range(n):
                weights[row] = own[row] * (same - theirs[row])
            for row in range(n if len(frequencies) else 0):
                pooled[row] = weights[row] * frequencies[row]
            for column in range(columns):
                weighted_dots(pooled if len(frequencies) else weights, design[column], design, column + 1, products)
                for earlier in range(column + 1):
                    information[column * equations + equation, earlier * equations + other] = products[earlier]
                    information[column * equations + other, earlier * equations + equation] = products[earlier]
    for equation in range(equations):
        own = work.residuals[equation]
        for row in range(n):
            own[row] = (response[row] == equation + 1) - own[row]
        weighted_dots(own[:n], frequencies if len(frequencies) else design[0], design, columns, products)
        for column in range(columns):
            work.gradient[column * equations + equation] = products[column]
    if not len(frequencies):
        return sum_of_logs(chosen)
    for row in range(n):
        chosen[row] = math.log(max(chosen[row], LEAST_PROBABILITY))
    return dot(chosen, frequencies)


@inlined
def _ordinal(work: Workspace, eta: Floats, levels: int, columns: int) -> float:
    """A row's probability is U − L = U (1 − L)(1 − e^−Δ), with U and L the cumulative ones and Δ between their θ."""
    n, last, theta, information, gradient = len(eta), levels - 1, work.coefficients, work.information, work.gradient
    upper, lower, shares, bounds = work.scratch[1, :n], work.scratch[2, :n], work.scratch[3], work.step[-levels - 1 :]
    response, residuals, weights = work.response, work.residuals[0], work.weights
    bounds[0], bounds[levels] = 1e160, 0.0
    for level in range(last):
        bounds[level + 1] = math.exp(-min(max(theta[level], -300.0), 300.0))
        if bounds[level + 1] >= bounds[level]:
            return -np.inf
    exponentiate(eta)
    for row in range(n):
        upper[row], lower[row] = bounds[np.uint32(response[row] + 1)], bounds[np.uint32(response[row])]
    for row in range(n):
        upper[row], lower[row] = 1 / (1 + eta[row] * upper[row]), 1 / (1 + eta[row] * lower[row])
    for row in range(n):
        eta[row] = upper[row] * (1 - lower[row])
        residuals[row] = upper[row] + lower[row] - 1
    total = sum_of_logs(eta)
    for place in range(last + columns - 1):
        for level in range(last):
            information[place, level] = 0.0
    for level in range(last):  # Threshold k is the upper bound of level k, and the lower one of level k + 1.
        for row in range(n):
            above, below, own, next_ = upper[row], lower[row], response[row] == level, response[row] == level + 1
            eta[row] = own * (1 - above) - next_ * below
            weights[row] = own * above * (1 - above) + next_ * below * (1 - below)
            shares[row] = own
        weighted_dots(weights, work.design[0], work.design, columns, work.products)
        gradient[level], information[level, level] = dot(eta, work.design[0]), work.products[0]
        for column in range(1, columns):
            information[last + column - 1, level] = -work.products[column]
        if level:
            size, gap = dot(work.design[0], shares), theta[level] - theta[level - 1]
            slope = 1 / math.expm1(gap)
            total += size * math.log(-math.expm1(-gap))
            gradient[level] += size * slope
            gradient[level - 1] -= size * slope
            information[level, level - 1] = -size * slope * (1 + slope)
            information[level, level] -= information[level, level - 1]
            information[level - 1, level - 1] -= information[level, level - 1]
    for row in range(n):
        weights[row] = upper[row] * (1 - upper[row]) + lower[row] * (1 - lower[row])
    return total


@inlined
def _cox(work: Workspace, eta: Floats, columns: int) -> float:
    """The l-th of d tied events has the risk set at its time, less l / d of each of those events."""
    n, ties, hazards, jumps, sums = len(eta), work.ties, work.risk_set_means[0], work.scratch[1], work.scratch[2]
    highest = -np.inf
    for row in range(n):
        highest = max(highest, eta[row])
    for row in range(n):
        eta[row] = max(eta[row] - highest, -300.0)
        jumps[row + 1] = 0.0
    total = dot(eta, work.response)
    exponentiate(eta)
    gone, response, weights, residuals = work.scratch[3], work.response, work.weights, work.residuals[0]
    for event in range(len(ties)):
        gone[event] = (ties[event, 0] - ties[event, 1]) / (ties[event, 2] - ties[event, 1])
    for column in range(columns):
        means = work.risk_set_means[column]
        _accumulate(eta, work.design[column], sums)
        for event in range(len(ties)):
            at = np.uint64(event)
            end = sums[np.uint64(ties[at, 2])]
            at_risk = end + gone[at] * (sums[np.uint64(ties[at, 1])] - end)
            means[at] = at_risk * hazards[at] if column else 1 / at_risk
    for event in range(len(ties)):
        total += math.log(hazards[event])
        jumps[np.uint64(ties[event, 2])] += (1 - gone[event]) * hazards[event]
        jumps[np.uint64(ties[event, 1])] += gone[event] * hazards[event]
    cumulative = 0.0
    for row in range(n - 1, -1, -1):
        cumulative += jumps[np.uint64(row + 1)]
        weights[np.uint64(row)] = eta[np.uint64(row)] * cumulative
    for row in range(n):
        residuals[row] = response[row] - weights[row]
    return total


@inlined
def _accumulate(weights: Floats, values: Floats, sums: Floats) -> None:
    """`sums[i]` is the weighted sum of the first i values. Taking two at a time halves the chain of additions."""
    running = sums[0] = 0.0
    for pair in range(len(weights) // 2):
        even, odd = np.uint64(2 * pair), np.uint64(2 * pair + 1)
        first = weights[even] * values[even]
        sums[odd] = running + first
        running += first + weights[odd] * values[odd]
        sums[np.uint64(2 * pair + 2)] = running
    sums[len(weights)] = sums[len(weights) - 1] + weights[-1] * values[-1]
