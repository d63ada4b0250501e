"""How strongly each two variables go together, taken by themselves."""

from typing import NamedTuple

import numpy as np

from bnexplore.arrays import Floats, Ints
from bnexplore.data.dataset import Dataset
from bnexplore.jit import kernel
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
    g_squared = 2 * np.maximum(_gains(data, _AIC) + freedom, 0)  # AIC charges one for each degree of freedom.
    spread = 2 / (9 * np.maximum(freedom, 1))
    association = (np.cbrt(g_squared / np.maximum(freedom, 1)) - 1 + spread) / np.sqrt(spread)  # Wilson and Hilferty
    if not ALGORITHMS[settings.algorithm].uses_score:
        return PairStrengths(association, association)
    # A resample's G² is noncentral χ², whose root is close to normal with a variance of one.
    charge = np.maximum(g_squared - 2 * _gains(data, settings), 0)
    margin = np.sqrt(g_squared + np.maximum(freedom - 1, 0)) - np.sqrt(charge)
    return PairStrengths(association, np.where(freedom > 0, margin, -np.inf))


def _gains(data: Dataset, settings: ScoreSettings) -> Floats:
    """[parent, child]: what the arc adds to the score of the empty graph."""
    scorer, gains = new_scorer(data, settings, 1), np.zeros((len(data.columns),) * 2)
    _fill_gains(scorer, gains, np.empty(1, np.int64))
    return in_data_order(scorer, gains)


@kernel
def _fill_gains(scorer: Scorer, gains: Floats, parents: Ints) -> None:
    for child in range(len(gains)):
        alone = family_score(scorer, child, parents[:0])
        for parent in range(len(gains)):
            gains[parent, child] = 0.0 if parent == child else -alone
    for parent in range(len(gains)):
        parents[0] = parent
        for child in range(len(gains)):
            if child != parent:
                gains[parent, child] += family_score(scorer, child, parents[:1])
