import numpy as np
import pytest

from bnexplore.data.column import Variable
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import NO_KNOWLEDGE
from bnexplore.posterior.mcmc.candidates import _score_additions
from bnexplore.scores.catalogue import SCORES
from bnexplore.scores.questions import HOPELESS
from bnexplore.scores.scorer import estimating, new_scorer
from bnexplore.scores.settings import ScoreSettings
from bnexplore.search.local_search import local_search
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
    column = scorer.column.tolist()
    for size in (0, 1, 3, 2):
        child, *others = rng.permutation(len(arities)).tolist()
        parents, candidates = others[:size], others[size:] if size == 1 else sorted(others[size:])
        scores = np.zeros(len(arities))
        _score_additions(scorer, child, np.array(parents, np.int64), np.array(candidates), scores)
        for added in candidates:
            expected = naive.family_score(data, column[child], [column[it] for it in (*parents, added)], "bic")
            assert scores[added] == pytest.approx(expected, rel=1e-12)


def test_a_cell_may_hold_more_rows_than_a_16_bit_counter():
    data = skewed_data([12] * 8, 140_000, 0)
    data = Dataset(data.columns, np.where(np.arange(140_000) < 135_000, np.uint8(0), data.codes))
    scorer, scores = new_scorer(data, ScoreSettings(), 4), np.zeros(8)
    column = scorer.column.tolist()
    for parents in ([], [1, 2]):
        _score_additions(scorer, 0, np.array(parents, np.int64), np.arange(3, 8), scores)
        expected = naive.family_score(data, column[0], [column[it] for it in (*parents, 3)], "bic")
        assert scores[3] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("score", [name for name, it in SCORES.items() if it.binned])
def test_only_a_hopeless_parent_gets_an_estimate_and_it_is_an_upper_bound(score):
    scorer = new_scorer(skewed_data([2, 3, 4, 9, 12, 15, 20, 30], 200, 0), ScoreSettings(score=score), 4)
    exact, estimated, candidates = np.zeros(8), np.zeros(8), np.arange(2, 8)
    _score_additions(scorer, 0, np.array([1]), candidates, exact)
    current = _score_additions(estimating(scorer, 0.0), 0, np.array([1]), candidates, estimated)
    assert (estimated >= exact).all()
    assert ((estimated == exact) | (estimated - current < HOPELESS)).all()
    assert (estimated > exact).any() or score not in ("bic", "aic")


@pytest.mark.parametrize("seed", range(3))
def test_bounds_change_no_step_of_a_tabu_search(seed, monkeypatch):
    data = skewed_data([20, 18, 16, 14, 6], 600, seed)
    data.codes[1], data.codes[3] = data.codes[0] % 18, (data.codes[2] + data.codes[4]) % 14
    rules = NO_KNOWLEDGE.constraints(data.variables, 4)
    bounded = local_search(new_scorer(data, ScoreSettings(score="aic"), 4), rules, 15, 15)
    monkeypatch.setattr("bnexplore.search.local_search.estimating", lambda scorer, _: scorer)
    assert bounded.any()
    assert (bounded == local_search(new_scorer(data, ScoreSettings(score="aic"), 4), rules, 15, 15)).all()
