"""The greedy searches against literal versions of themselves."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bnexplore as bx
from bnexplore.scores.tables.packing import pack
from tests import naive
from tests.support import TABLE_SCORES, known_network, random_frame, random_knowledge, reference_data

seeds, scores = st.integers(0, 10**6), st.sampled_from(TABLE_SCORES)


@given(seed=seeds, score=scores, levels=st.sampled_from([3, 9]), algorithm=st.sampled_from(["hc", "tabu"]))
def test_no_single_change_improves_the_result(seed, score, levels, algorithm):
    data = bx.prepare(random_frame(seed, 5, 300, levels))
    known = random_knowledge(seed, data.variables).replace(required=())
    net = bx.learn(data, algorithm=algorithm, score=score, max_parents=2, knowledge=known)
    total, rules = naive.dag_scorer(data, score), known.constraints(data.variables, 2)
    assert all(total(dag) <= net.score + 1e-7 for dag in naive.single_changes(net.matrix) if naive.obeys(dag, rules))


@given(seed=seeds)
def test_hill_climbing_takes_the_best_change_each_time(seed):
    data = bx.prepare(random_frame(seed, 5, 300))
    total, dag = naive.dag_scorer(data, "k2"), np.zeros((len(data.variables),) * 2, bool)  # K2 has next to no ties.
    while total(step := max(naive.single_changes(dag), key=total)) > total(dag):
        dag = step
    assert bx.learn(data, algorithm="hc", score="k2").score == pytest.approx(total(dag))


def test_tabu_escapes_where_hill_climbing_stops():
    data = reference_data("breast_cancer")
    climbed = bx.learn(data, algorithm="hc")
    assert bx.learn(data, algorithm="tabu").score > climbed.score + 1
    assert bx.learn(data, algorithm="tabu", tabu_length=0).arcs == climbed.arcs
    assert bx.learn(data, algorithm="tabu", patience=0).arcs == climbed.arcs


def test_random_tie_breaking_shows_other_networks():
    runs = [bx.learn(reference_data("heart"), algorithm="hc", ties="random", seed=seed) for seed in (*range(20), 0)]
    assert len({tuple(net.arcs) for net in runs}) > 5
    assert runs[0].arcs == runs[-1].arcs


def literal_ges(total, n, limit):
    """Moves between classes by changing one arc of any member, which is what Insert and Delete stand for."""
    dag = np.zeros((n, n), bool)
    for change in (1, -1):
        while True:
            members = naive.all_classes(n)[naive.class_key(dag)]
            steps = [step for member in members for step in naive.single_changes(member)]
            steps = [step for step in steps if step.sum() == dag.sum() + change and step.sum(axis=0).max() <= limit]
            if not steps or total(step := max(steps, key=total)) <= total(dag) + 1e-8:
                break
            dag = step
    return dag


@pytest.mark.parametrize("seed", range(60))
def test_ges_follows_the_literal_search_over_classes(seed):
    data, score, limit = bx.prepare(random_frame(seed, 5, 3000, 3)), ["bic", "aic", "bdeu"][seed % 3], 2 + seed % 4
    total = naive.dag_scorer(data, score)
    expected = total(literal_ges(total, 5, limit))
    assert bx.learn(data, algorithm="ges", score=score, max_parents=limit).score == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("algorithm", "name"),
    [
        ("ges", "cancer"),
        ("ges", "earthquake"),
        ("ges", "survey"),
        ("ges", "child"),
        ("pc", "earthquake"),
        ("pc", "child"),
    ],
)
def test_the_class_of_a_known_network_is_recovered_from_a_large_sample(name, algorithm):
    network = known_network(name)
    net = bx.learn(network.sample(300_000, 0), algorithm=algorithm, alpha=0.001)
    assert bx.shd(net, network.dag) == 0


def test_ges_refuses_a_score_that_is_not_equivalent():
    with pytest.raises(bx.InputError, match=r"K2 does not\. Use BIC, AIC, BDeu or qNML"):
        bx.learn(reference_data("heart"), algorithm="ges", score="k2")


@given(seed=seeds)
def test_k2_adds_the_best_earlier_parent_each_time(seed):
    data = bx.prepare(random_frame(seed, 6, 300))
    order, expected = np.random.default_rng(seed).permutation(len(data.variables)).tolist(), []
    for place, child in enumerate(order):
        parents = []
        while len(parents) < 2:
            options = [parents, *([*parents, other] for other in order[:place] if other not in parents)]
            chosen = max(
                options, key=lambda option, child=child: round(naive.family_score(data, child, option, "k2"), 8)
            )
            if chosen == parents:
                break
            parents = chosen
        expected += [(data.variables[parent], data.variables[child]) for parent in parents]
    net = bx.learn(data, algorithm="k2", score="k2", max_parents=2, order=[data.variables[i] for i in order])
    assert net.score == pytest.approx(bx.score(data, expected, score="k2"))


def test_k2_without_an_order_follows_the_tiers():
    known = bx.Knowledge(tiers=[["sex"], ["thal"], ["target"]])
    assert {("sex", "thal"), ("thal", "target")} <= set(
        bx.learn(reference_data("heart"), algorithm="k2", knowledge=known).arcs
    )


def test_ties_go_to_the_variable_of_higher_entropy_then_by_name():
    codes = np.array([[0, 0, 0, 1], [0, 1, 0, 1], [1, 1, 0, 0]], np.uint8)
    assert pack(codes, np.array([2, 2, 2]), ["a", "c", "B"]).column.tolist() == [2, 1, 0]
