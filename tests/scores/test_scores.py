import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bnexplore as bx
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.scores.catalogue import SCORES
from bnexplore.scores.parent_sets import score_parent_sets
from bnexplore.scores.scorer import new_scorer
from bnexplore.scores.settings import ScoreSettings
from bnexplore.scores.tables.terms import binary_regrets, log_regret
from tests import naive
from tests.support import REFERENCE, STUDY_TABLES, TABLE_SCORES, random_frame, reference_data

BNLEARN = json.loads((REFERENCE / "scores.json").read_text())


def local_score(data, child, parents, **settings):
    family = data.keep([child, *parents])
    others = bx.score(data.keep(parents), [], **settings) if parents else 0
    return bx.score(family, [(parent, child) for parent in parents], **settings) - others


@pytest.mark.parametrize("table", STUDY_TABLES)
@pytest.mark.parametrize(
    "name", ["bic", "aic", "bdeu_ess10", "bdeu_ess1", "k2", "bds_ess1", "bds_ess10", "fnml", "qnml"]
)
def test_local_scores_agree_with_bnlearn(table, name):
    score, _, ess = name.partition("_ess")
    for family in BNLEARN[table]["families"]:
        ours = local_score(reference_data(table), family["child"], family["parents"], score=score, ess=float(ess or 1))
        assert ours == pytest.approx(family["scores"][name], abs=0.002 if score == "qnml" else 1e-8)


@pytest.mark.parametrize("score", TABLE_SCORES)
@given(seed=st.integers(0, 10**6), n_rows=st.sampled_from([30, 63, 64, 65, 700]), levels=st.sampled_from([2, 4, 9]))
def test_a_complete_dag_scores_as_the_literal_formula(score, seed, n_rows, levels):
    """With nine levels the counts go row by row, and most configurations are unseen."""
    data = bx.prepare(random_frame(seed, 4, n_rows, levels))
    dag = np.triu(np.ones((len(data.variables),) * 2, bool), 1)
    arcs = [(data.variables[a], data.variables[b]) for a, b in np.argwhere(dag)]
    assert bx.score(data, arcs, score=score, ess=2.5) == pytest.approx(
        naive.dag_scorer(data, score, 2.5)(dag), abs=1e-7
    )


@pytest.mark.parametrize("score", TABLE_SCORES)
def test_the_table_of_parent_sets_holds_every_permitted_family(score):
    data = bx.prepare(random_frame(3, 6, 150, 5))
    scorer = new_scorer(data, ScoreSettings(score=score), 3)
    column = scorer.column.tolist()
    rules = Knowledge(required=[("v0", "v1")], forbidden=[("v2", "v3")]).constraints(data.variables, 3)
    sets = score_parent_sets(scorer, rules.reordered(scorer.column))
    assert len(set(sets.masks.tolist())) == 1 + 6 + 15 + 20
    for place, mask in enumerate(sets.masks):
        parents = [column[i] for i in range(6) if mask >> i & 1]
        for row, child in enumerate(column):
            permitted = rules.allowed[parents, child].all() and rules.required[parents, child].sum() == (child == 1)
            expected = naive.family_score(data, child, parents, score) if permitted else -np.inf
            assert sets.scores[row, place] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("score", TABLE_SCORES)
def test_a_score_is_marked_equivalent_exactly_if_it_is(score):
    data = bx.prepare(random_frame(1, 3, 40, 6))
    one, other = [("v0", "v1"), ("v1", "v2"), ("v0", "v2")], [("v2", "v1"), ("v1", "v0"), ("v2", "v0")]
    same = bx.score(data, one, score=score) == pytest.approx(bx.score(data, other, score=score), abs=1e-8)
    assert same == SCORES[score].equivalent


def test_regret_agrees_with_the_recurrence():
    for n in (1, 7, 255, 256, 900):
        assert np.log(binary_regrets(900)[n]) == pytest.approx(naive.log_regret(n, 2), abs=1e-11)
        for levels in (1, 3, 50, 20_000):
            assert log_regret(float(n), float(levels)) == pytest.approx(naive.log_regret(n, levels), rel=1e-10)


def test_memory_follows_the_rows_and_not_the_configurations():
    rng = np.random.default_rng(0)
    data = bx.prepare(pd.DataFrame({f"v{i}": pd.Categorical(rng.integers(20, size=300)) for i in range(16)}))
    arcs = [(f"v{i}", "v15") for i in range(15)]  # 20^15 configurations
    expected = naive.dag_scorer(data, "bdeu")(np.array([[b == 15 > a for b in range(16)] for a in range(16)]))
    assert bx.score(data, arcs, score="bdeu") == pytest.approx(expected)
