import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bnexplore as bx
from bnexplore.search import best
from tests import naive
from tests.support import (
    REFERENCE,
    STUDY_TABLES,
    TABLE_SCORES,
    known_network,
    random_frame,
    random_knowledge,
    reference_data,
)

seeds, scores = st.integers(0, 10**6), st.sampled_from(TABLE_SCORES)


@pytest.mark.parametrize("table", STUDY_TABLES)
@pytest.mark.parametrize("name", ["bic", "bdeu_ess10", "k2"])
def test_optimum_agrees_with_the_reference(table, name):
    net = bx.learn(reference_data(table), algorithm="exact", score=name.partition("_")[0])
    assert net.optimal
    assert net.score == pytest.approx(
        json.loads((REFERENCE / "scores.json").read_text())[table]["optimum"][name], abs=1e-6
    )


@given(seed=seeds, score=scores, limit=st.integers(1, 3), informed=st.booleans())
def test_exact_equals_brute_force(seed, score, limit, informed):
    data = bx.prepare(random_frame(seed, 4, 120))
    known = random_knowledge(seed, data.variables) if informed else bx.Knowledge()
    total, rules = naive.dag_scorer(data, score), known.constraints(data.variables, limit)
    expected = max(total(dag) for dag in naive.all_dags(len(data.variables)) if naive.obeys(dag, rules))
    net = bx.learn(data, algorithm="exact", score=score, max_parents=limit, knowledge=known)
    assert net.score == pytest.approx(expected, abs=1e-7)


@given(seed=seeds, score=scores)
def test_exact_is_never_beaten(seed, score):
    comparison = bx.compare(
        random_frame(seed, 8, 250), algorithms=["exact", "hc", "tabu", "ges", "pc", "k2"], scores=[score]
    )
    optimum, *others = comparison.networks
    assert all(other.score <= optimum.score + 1e-7 for other in others)


def test_exact_refuses_at_once_what_it_cannot_do():
    with pytest.raises(bx.InputError, match="at most 25 variables, and there are 26"):
        bx.learn(random_frame(0, 26), algorithm="exact")
    with pytest.raises(bx.InputError, match="Lower the parent limit"):
        bx.learn(random_frame(0, 24), algorithm="exact", max_parents=10)


def test_best_is_the_default_and_says_whether_it_is_proven():
    small, large = bx.learn(reference_data("heart")), bx.learn(random_frame(0, 30))
    assert (small.settings.algorithm, small.optimal, large.optimal) == ("best", True, False)


@pytest.mark.parametrize("informed", [False, True])
def test_the_search_over_orders_nearly_always_reaches_the_optimum(monkeypatch, informed):
    monkeypatch.setattr(best, "_QUICK_VARIABLES", 0)
    reached = 0
    for seed in range(30):
        data = bx.prepare(random_frame(seed, 12, 500))
        settings = {"knowledge": random_knowledge(seed, data.variables) if informed else None, "score": "bic"}
        found, tabu, optimum = (bx.learn(data, algorithm=name, **settings) for name in ("best", "tabu", "exact"))
        assert tabu.score - 1e-7 <= found.score <= optimum.score + 1e-7
        reached += found.score > optimum.score - 1e-7
    assert reached >= 29


@pytest.mark.parametrize("seed", range(3))
def test_best_reaches_the_true_score_of_alarm_and_repeats_for_a_seed(seed):
    alarm = known_network("alarm")
    data = bx.prepare(alarm.sample(5000, seed))
    net = bx.learn(data, seed=seed)
    assert net.score >= bx.score(data, alarm.dag)
    assert bx.shd(net, alarm.dag) <= 12
    assert net.arcs == bx.learn(data, seed=seed).arcs
