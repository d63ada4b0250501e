"""The marginal association of each two variables: a likelihood-ratio χ², given as a normal deviate.

It is cheap for all pairs, and so ranks the copies of the permutation null and picks a link's neighbourhood.
"""

from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.jit import kernel
from bnexplore.data.dataset import Dataset
from bnexplore.data.independence import chi_square_z
from bnexplore.scores.scorer import Scorer, family_score, in_data_order, new_scorer
from bnexplore.scores.settings import ScoreSettings
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.search.settings import SearchSettings

_AIC = ScoreSettings(score="aic")


class PairStrengths(NamedTuple):
    """Each is [variable, variable]."""

    association: Floats  # the G² test of independence, as a z-score
    margin: Floats  # roughly the z-score of the share of resamples in which the score favours the link


def pair_strengths(data: Dataset, settings: SearchSettings) -> PairStrengths:
    freedom = np.outer(data.arity - 1, data.arity - 1)
    g_squared = 2 * np.maximum(_deltas(data, _AIC) + freedom, 0)  # AIC charges one for each degree of freedom.
    association = chi_square_z(g_squared, np.maximum(freedom, 1))
    if not ALGORITHMS[settings.algorithm].uses_score:
        return PairStrengths(association, association)
    # A resample's G² is noncentral χ², whose root is close to normal with a variance of one.
    charge = np.maximum(g_squared - 2 * _deltas(data, settings), 0)
    margin = np.sqrt(g_squared + np.maximum(freedom - 1, 0)) - np.sqrt(charge)
    return PairStrengths(association, np.where(freedom > 0, margin, -np.inf))


def _deltas(data: Dataset, settings: ScoreSettings) -> Floats:
    """[parent, child]: what the arc adds to the score of the empty graph."""
    scorer, deltas = new_scorer(data, settings, 1), np.zeros((len(data.columns),) * 2)
    _fill_deltas(scorer, deltas, np.empty(1, np.int64))
    return in_data_order(scorer, deltas)


@kernel
def _fill_deltas(scorer: Scorer, deltas: Floats, parents: Ints) -> None:
    for child in range(len(deltas)):
        alone = family_score(scorer, child, parents[:0])
        for parent in range(len(deltas)):
            deltas[parent, child] = 0.0 if parent == child else -alone
    for parent in range(len(deltas)):
        parents[0] = parent
        for child in range(len(deltas)):
            if child != parent:
                deltas[parent, child] += family_score(scorer, child, parents[:1])
