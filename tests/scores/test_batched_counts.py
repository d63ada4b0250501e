import numpy as np
import pytest

from bnexplore.data.column import Variable
from bnexplore.data.dataset import Dataset
from bnexplore.posterior.mcmc.candidates import _score_additions
from bnexplore.scores.scorer import new_scorer
from bnexplore.scores.settings import ScoreSettings
from tests import naive


def skewed_data(arities, n_rows, seed):
    rng = np.random.default_rng(seed)
    variables = tuple(Variable(f"v{i}", f"v{i}", tuple(map(str, range(arity)))) for i, arity in enumerate(arities))
    codes = [rng.choice(arity, n_rows, p=rng.dirichlet(np.full(arity, 0.7))) for arity in arities]
    return Dataset(variables, np.array(codes, np.uint8))


@pytest.mark.parametrize(
    ("arities", "n_rows"),
    [
        ([2, 3, 4] * 13, 700),
        ([1, 2, 5, 7] * 3, 40),
        ([2, 3, 20, 20, 19, 30, 64, 65, 66, 100, 2, 2], 3000),
        ([2, 6, 6, 5, 4, 3, 7, 7], 70_000),
        ([25, 25, 25, 25, 2, 3], 40_000),
    ],
    ids=["two groups", "constant columns", "too many levels for a group", "several stretches", "too many cells"],
)
def test_every_added_parent_scores_as_the_literal_formula(arities, n_rows):
    data, rng = skewed_data(arities, n_rows, 0), np.random.default_rng(1)
    scorer = new_scorer(data, ScoreSettings(), 4)
    column = scorer.data.column.tolist()
    for size in (0, 1, 3, 2):
        child, *others = rng.permutation(len(arities)).tolist()
        parents, candidates = others[:size], others[size:] if size == 1 else sorted(others[size:])
        scores = np.zeros(len(arities))
        _score_additions(scorer, child, np.array([*parents, 0]), np.array(candidates), scores)
        for added in candidates:
            expected = naive.family_score(data, column[child], [column[it] for it in (*parents, added)], "bic")
            assert scores[added] == pytest.approx(expected, rel=1e-12)


def test_a_cell_may_hold_more_rows_than_a_16_bit_counter():
    data = skewed_data([12] * 8, 140_000, 0)
    data = Dataset(data.columns, np.where(np.arange(140_000) < 135_000, np.uint8(0), data.codes))
    scorer, scores = new_scorer(data, ScoreSettings(), 4), np.zeros(8)
    column = scorer.data.column.tolist()
    for parents in ([], [1, 2]):
        _score_additions(scorer, 0, np.array([*parents, 0]), np.arange(3, 8), scores)
        expected = naive.family_score(data, column[0], [column[it] for it in (*parents, 3)], "bic")
        assert scores[3] == pytest.approx(expected, rel=1e-12)
