"""The marginal association of each two variables: a likelihood-ratio χ², given as a normal deviate.

It is cheap for all pairs, and so ranks the copies of the permutation null and picks a link's neighbourhood.
"""

import math
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.jit import kernel
from bnexplore.data.dataset import Dataset
from bnexplore.data.independence import chi_square_z
from bnexplore.data.values import embedding_of
from bnexplore.scores.scorer import Scorer, estimating, in_data_order, new_scorer, score_additions
from bnexplore.scores.settings import ScoreSettings
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.search.settings import SearchSettings

_AIC = ScoreSettings(score="aic")


class PairStrengths(NamedTuple):
    """Each is [variable, variable]."""

    association: Floats  # the G² test of independence, as a z-score
    margin: Floats  # roughly the z-score of the share of resamples in which the score favours the link


def pair_strengths(data: Dataset, settings: SearchSettings) -> PairStrengths:
    if settings.binned:
        freedom = np.outer(data.arity - 1, data.arity - 1)
        chi_square = 2 * np.maximum(_deltas(data, _AIC) + freedom, 0)  # AIC charges one for each degree of freedom.
    else:
        widths = [embedding_of(column).width for column in data.unbinned.columns]
        freedom, deltas = np.outer(widths, widths), _deltas(data, settings)
        deltas = np.maximum(deltas, deltas.T)  # A curve may show one way only.
        chi_square = np.maximum(2 * deltas + freedom * math.log(data.n_rows), 0)
    association = chi_square_z(chi_square, np.maximum(freedom, 1))
    if not ALGORITHMS[settings.algorithm].uses_score:
        return PairStrengths(association, association)
    # A resample's χ² is noncentral, and its root is close to normal with a variance of one.
    charge = np.maximum(chi_square - 2 * (_deltas(data, settings) if settings.binned else deltas), 0)
    margin = np.sqrt(chi_square + np.maximum(freedom - 1, 0)) - np.sqrt(charge)
    return PairStrengths(association, np.where(freedom > 0, margin, -np.inf))


def _deltas(data: Dataset, settings: ScoreSettings) -> Floats:
    """[parent, child]: what the arc adds to the score of the empty graph."""
    scorer, n = estimating(new_scorer(data, settings, 1), -np.inf if settings.binned else 0.0), len(data.columns)
    deltas, others = np.zeros((n, n)), np.arange(n - 1) + (np.arange(n - 1) >= np.arange(n)[:, None])
    _fill_deltas(scorer, others, deltas)
    deltas = in_data_order(scorer, deltas.T)
    if data.follow_up and data.outcome and not settings.binned:
        deltas[data.position(data.outcome)] = deltas[:, data.position(data.outcome)]
    return deltas


@kernel
def _fill_deltas(scorer: Scorer, others: Ints, deltas: Floats) -> None:
    for child in range(len(deltas)):
        alone = score_additions(scorer, child, others[child, :0], others[child], deltas[child])
        for parent in others[child]:
            deltas[child, parent] -= alone
