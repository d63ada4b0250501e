"""Logistic regression, the yardstick for a network's predictions.

It is scikit-learn's default model, a unit ridge on all but the intercept. Importing scikit-learn would take longer
than a whole cross-validation.
"""

from collections.abc import Sequence

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.data.column import Column

_MOST_STEPS = 100


def design_matrix(columns: Sequence[Column], n_rows: int, training: Ints, mark_gaps: bool) -> Floats:
    """[row, term]: the intercept, each measurement unbinned and standardised, and an indicator for each level.

    Only the `training` rows set means and scales. A gap gets the mean.
    """
    terms = [np.ones((n_rows, 1))]
    for column in columns:
        known = training[~column.missing[training]]
        if len(known):
            measured = column.levels is None
            values = column.cells[:, None] if measured else column.cells[:, None] == np.unique(column.cells[known])
            scale = (values[known].std() or np.inf) if measured else 1.0
            terms.append(np.where(column.missing[:, None], 0.0, (values - values[known].mean(axis=0)) / scale))
        if mark_gaps:
            terms.append(column.missing[:, None].astype(float))
    return np.hstack(terms)


def fit_logistic(design: Floats, events: Bools) -> Floats:
    """The coefficients, by Newton's method with step halving."""
    ridge = np.r_[1e-9, np.ones(design.shape[1] - 1)]

    def loss(weights: Floats) -> float:
        logits = design @ weights
        return np.logaddexp(0, np.where(events, -logits, logits)).sum() + ridge @ weights**2 / 2

    weights = np.zeros(len(ridge))
    for _ in range(_MOST_STEPS):
        risks, current = logistic(design @ weights), loss(weights)
        gradient = design.T @ (risks - events) + ridge * weights
        step = np.linalg.solve((design.T * (risks * (1 - risks))) @ design + np.diag(ridge), gradient)
        if gradient @ step < 1e-10 * (1 + current):
            return weights - step
        while loss(weights - step) > current:
            step /= 2
        weights = weights - step
    return weights


def logistic(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logits))
