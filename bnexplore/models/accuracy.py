"""Discrimination and calibration: how well predicted risks match what happened.

The AUC is P(risk of a patient with the event > risk of one without), ties counting ½. Only patients of the same fold
are compared, since their risks come from one model. Pooled over folds it is biased: a fold with more events was
predicted by a model that saw fewer. Its variance is s₁² / n₁ + s₀² / n₀, over the `placements` of those with and
without the event (DeLong, DeLong and Clarke-Pearson, 1988, Biometrics 44). That is doubled, because every patient also
trains the other folds' models, which correlates the folds' errors. benchmarks/what_if.py measures the coverage.
"""

from statistics import NormalDist

import numpy as np
import pandas as pd

from bnexplore.analysis.bootstrap import wilson_interval
from bnexplore.core.arrays import Bools, Floats, Ints

_TAIL = 0.025
_REACH = NormalDist().inv_cdf(1 - _TAIL) * np.array([-1, 1])
_FOLD_DEPENDENCE = 2
_MOST_GROUPS = 10
_FEWEST_IN_GROUP = 20


def placements(risks: Floats, events: Bools, folds: Ints) -> Floats:
    """For each patient, the share of their fold's patients with the other outcome against whom they rank rightly."""
    shares = np.empty(len(risks))
    for fold in np.unique(folds):
        for side, sign in ((events, 1), (~events, -1)):
            own = side & (folds == fold)
            others, values = np.sort(sign * risks[~side & (folds == fold)]), sign * risks[own]
            shares[own] = (others.searchsorted(values) + others.searchsorted(values, "right")) / (2 * len(others))
    return shares


def auc_interval(shares: Floats, events: Bools) -> tuple[float, float, float]:
    """The AUC and its 95% interval, from `placements`. The interval is symmetric in the logit, so it stays in range."""
    auc = float(shares[events].mean())
    if auc in (0, 1):  # No variance to go by: the exact bound for as many independent pairs as there are.
        bound = _TAIL ** (1 / min(events.sum(), (~events).sum()))
        return (auc, float(bound), 1.0) if auc else (auc, 0.0, float(1 - bound))
    low, high = logistic(np.log(auc / (1 - auc)) + _REACH * _standard_error(shares, events) / (auc * (1 - auc)))
    return auc, float(low), float(high)


def difference_interval(first: Floats, second: Floats, events: Bools) -> tuple[float, float, float]:
    """The first AUC minus the second, and its 95% interval, from two `placements` of the same patients."""
    difference = float((first - second)[events].mean())
    low, high = difference + _REACH * _standard_error(first - second, events)
    return difference, float(low), float(high)


def _standard_error(shares: Floats, events: Bools) -> float:
    return float(np.sqrt(_FOLD_DEPENDENCE * sum(shares[side].var(ddof=1) / side.sum() for side in (events, ~events))))


def calibration_groups(risks: Floats, events: Bools) -> pd.DataFrame:
    """Patients in groups of rising risk and about equal size, with the share who had the event and its interval."""
    wanted = int(np.clip(len(risks) // _FEWEST_IN_GROUP, 1, _MOST_GROUPS))
    _, tie, tied = np.unique(risks, return_inverse=True, return_counts=True)
    # Equal risks stay together, in the group that holds their middle.
    group = np.unique(((tied.cumsum() - tied / 2) * wanted // len(risks))[tie], return_inverse=True)[1]
    patients = np.bincount(group)
    observed = np.bincount(group, events) / patients
    low, high = np.array([wilson_interval(*pair) for pair in zip(observed, patients, strict=True)]).T
    columns = {"predicted": np.bincount(group, risks) / patients, "observed": observed, "low": low, "high": high}
    return pd.DataFrame({"patients": patients, **columns})


def logistic(logits: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -logits))
