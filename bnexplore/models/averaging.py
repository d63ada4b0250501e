"""A regression averaged over its plausible structures, so that a weak term shrinks rather than vanishes.

Each term is absent, or its coefficients are N(0, τ²) for one of a few scales τ: a spike-and-slab prior. How common each
scale is among links, curves and interactions is estimated from the table (empirical Bayes). The posterior is
approximated as in expectation propagation (Minka, 2001), around Newton's quadratic expansion of the log-likelihood.

With its own prior taken out, a coefficient has a precision s and an estimate h / s. Under a scale τ its posterior is
N(h v, v), with v = τ² / (1 + τ² s), and the scale's evidence is exp(h² v / 2) / √(1 + τ² s). Averaging over the scales
gives its mean and variance, and the next round uses the ridge penalty that has the same mean.
"""

from typing import Any, NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.jit import kernel
from bnexplore.data.values import COX
from bnexplore.models.terms import LINK
from bnexplore.scores.regression.fitter import fit_model, new_workspace, risk_sets
from bnexplore.scores.regression.likelihoods import Workspace, evaluate, n_coefficients, n_equations

SCALES = np.array([0.001, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2])  # The first stands for an absent term.
_EXPECTED = np.array(  # [kind of term, scale]: imaginary terms, which the table's own are added to
    [
        [1.0, 0.4, 0.6, 1.2, 1.6, 0.8, 0.3, 0.1],
        [6.0, 1.2, 1.2, 1.0, 0.45, 0.12, 0.02, 0.01],
        [14.0, 3.0, 1.8, 0.8, 0.25, 0.1, 0.04, 0.01],
    ]
)
_MOST_ROUNDS, _MOST_HALVINGS = 40, 30
_DAMPING = 0.6
_SETTLED = 0.01  # standard errors
_LEAST_DOUBT = 0.15  # A small table can't rule out a curve or an interaction, so intervals allow for this scale.
_FLAT = 1e-8  # the precision of an intercept's prior


class Prior(NamedTuple):
    owner: Ints  # [column]: its term
    kinds: Ints  # [term]
    possible: Bools  # [term, scale]
    screened_out: int  # predictors, which count as absent links: or the best of much noise would pass for signal


class Averaged(NamedTuple):
    """Coefficients are laid out as in `Fit`."""

    coefficients: Floats
    covariance: Floats


def average_structures(kind: int, response: Any, design: Floats, time: Floats | None, prior: Prior) -> Averaged:
    """`kind`, `response`, `design` and `time` are as for `fit_model`."""
    levels, columns = 1 if kind == COX else int(response.max()) + 1, len(design) + 1
    size, first = n_coefficients(kind, levels, columns), n_coefficients(kind, levels, 1)
    if not size:
        return Averaged(np.empty(0), np.empty((0, 0)))
    rows, *ties = (slice(None),) if time is None else risk_sets(time, response > 0)
    work = new_workspace(len(response), columns, size, levels, *ties)
    work.response[:], work.design[1:] = response[rows], design[:, rows]

    def expand(at: Floats) -> tuple[float, Floats, Floats]:
        work.coefficients[:] = at
        total, lower = _evaluate(work, kind, levels, columns), np.tril(work.information)
        return total, work.gradient.copy(), lower + np.tril(lower, -1).T

    owner = prior.owner.repeat(n_equations(kind, levels))
    coefficients, penalty = np.zeros(size), np.full(size, _FLAT)
    if first:
        coefficients[:first] = fit_model(kind, response, design[:0]).coefficients
    penalty[first:] = np.where(prior.kinds[owner] == LINK, 0.4, 0.1) ** -2
    shares, (total, gradient, information) = _EXPECTED, expand(coefficients)
    for _ in range(_MOST_ROUNDS):
        pull, covariance = information @ coefficients + gradient, np.linalg.inv(information + np.diag(penalty))
        variance = covariance.diagonal()[first:]
        precision, shift = np.maximum(1 / variance - penalty[first:], 0), (covariance @ pull)[first:] / variance
        matching, widening, shares = _weigh_scales(precision, shift, owner, prior, shares)
        penalty[first:] *= (matching / penalty[first:]) ** _DAMPING
        step = np.linalg.solve(information + np.diag(penalty), pull) - coefficients
        settled, least = (step**2 < _SETTLED**2 * covariance.diagonal()).all(), total - penalty @ coefficients**2 / 2
        for _ in range(_MOST_HALVINGS):
            trial, expansion = coefficients + step, expand(coefficients + step)
            if expansion[0] - penalty @ trial**2 / 2 >= least - 1e-9:
                coefficients, (total, gradient, information) = trial, expansion
                break
            step /= 2
        if settled:
            break
    doubtful = ((prior.kinds != LINK) & prior.possible[:, -1])[owner]
    penalty[first:] = np.where(doubtful, np.minimum(widening, _LEAST_DOUBT**-2), widening)
    return Averaged(coefficients, np.linalg.inv(information + np.diag(penalty)))


def _weigh_scales(
    precision: Floats, shift: Floats, owner: Ints, prior: Prior, shares: Floats
) -> tuple[Floats, Floats, Floats]:
    """The penalties that give each coefficient its averaged mean, and its averaged variance; and the new shares."""
    spread = 1 + np.outer(precision, SCALES**2)
    variances, evidence = SCALES**2 / spread, np.where(prior.possible, np.log(shares[prior.kinds]), -np.inf)
    np.add.at(evidence, owner, (shift[:, None] ** 2 * variances - np.log(spread)) / 2)
    weights = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    shares = _EXPECTED.copy()
    shares[LINK, 0] += prior.screened_out
    np.add.at(shares, prior.kinds, weights)
    mean = (weights[owner] * variances).sum(axis=1)
    variance = mean + shift**2 * (weights[owner] * (variances - mean[:, None]) ** 2).sum(axis=1)
    matching, widening = (np.maximum(1 / it - precision, SCALES[-1] ** -2) for it in (mean, variance))
    return matching, widening, shares


@kernel
def _evaluate(work: Workspace, kind: int, levels: int, columns: int) -> float:
    return evaluate(work, kind, levels, columns)
