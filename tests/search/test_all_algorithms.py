"""What must hold for every algorithm in the table."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bnexplore as bx
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.algorithms import ALGORITHMS
from tests import naive
from tests.support import (
    STUDY_TABLES,
    TABLE_SCORES,
    known_network,
    random_frame,
    random_knowledge,
    reference_data,
    reference_frame,
)

pytestmark = pytest.mark.parametrize("algorithm", ALGORITHMS)
seeds = st.integers(0, 10**6)


def usable(algorithm, score):
    return score if SCORES[score].equivalent or not ALGORITHMS[algorithm].needs_equivalent_score else "bdeu"


def sizes(algorithm):
    """At 22 variables `best` is no longer exact."""
    return (2, 5, 8, 22) if algorithm != "exact" else (2, 5, 8, 10)


@given(seed=seeds, score=st.sampled_from(TABLE_SCORES), limit=st.integers(0, 4), size=st.integers(0, 3))
def test_result_is_acyclic_within_the_limit_and_rightly_scored(algorithm, seed, score, limit, size):
    data, score = bx.prepare(random_frame(seed, sizes(algorithm)[size], 150)), usable(algorithm, score)
    net = bx.learn(data, algorithm=algorithm, score=score, max_parents=limit)
    assert naive.is_acyclic(net.matrix)
    assert net.matrix.sum(axis=0).max() <= limit
    assert net.score == pytest.approx(naive.dag_scorer(data, score)(net.matrix), abs=1e-7)


@pytest.mark.parametrize("table", [*STUDY_TABLES, "wide"])
@pytest.mark.parametrize("score", ["bic", "k2"])
def test_order_of_rows_columns_and_levels_changes_nothing(algorithm, table, score):
    frame = random_frame(0, sizes(algorithm)[-1], 300) if table == "wide" else reference_frame(table)
    shuffled = frame.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    shuffled = shuffled.apply(lambda column: column.cat.reorder_categories(column.cat.categories[::-1]))
    first, second = (bx.learn(it, algorithm=algorithm, score=usable(algorithm, score)) for it in (frame, shuffled))
    assert first.arcs == second.arcs


@given(seed=seeds, score=st.sampled_from(["bic", "aic", "k2"]), size=st.integers(1, 3), limit=st.integers(2, 4))
def test_knowledge_is_obeyed(algorithm, seed, score, size, limit):
    data = bx.prepare(random_frame(seed, sizes(algorithm)[size], 300))
    known = random_knowledge(seed, data.variables)
    net = bx.learn(data, algorithm=algorithm, score=usable(algorithm, score), knowledge=known, max_parents=limit)
    tier = {name: number for number, names in enumerate(known.tiers) for name in names}
    assert naive.is_acyclic(net.matrix)
    assert net.matrix.sum(axis=0).max() <= limit
    assert set(known.required) <= set(net.arcs)
    assert not set(known.forbidden) & set(net.arcs)
    assert not [(a, b) for a, b in net.arcs if a in tier and b in tier and tier[a] > tier[b]]


@pytest.mark.parametrize("table", STUDY_TABLES)
def test_requiring_an_arc_that_is_found_anyway_leaves_the_skeleton_alone(algorithm, table):
    data = reference_data(table)
    free = bx.learn(data, algorithm=algorithm)
    reversible = [(b, a) for a, b, direction in free.links.to_numpy() if direction == "unsettled"]
    for arc in free.arcs + reversible:
        confirmed = bx.learn(data, algorithm=algorithm, knowledge=bx.Knowledge(required=[arc]))
        assert arc in confirmed.arcs
        assert bx.shd(free, confirmed, "skeleton") == 0


def chain(n_rows=4000):
    rng = np.random.default_rng(0)
    x = rng.random(n_rows) < 0.5
    y = x ^ (rng.random(n_rows) < 0.15)
    return pd.DataFrame({"x": x, "y": y, "z": y ^ (rng.random(n_rows) < 0.25)})


def test_forbidding_the_ends_of_a_chain_invents_no_collider(algorithm):
    known = bx.Knowledge(forbidden=[("x", "z"), ("z", "x")])
    net = bx.learn(chain(), algorithm=algorithm, knowledge=known, order=["x", "y", "z"])
    assert bx.shd(net, [("x", "y"), ("y", "z")]) == 0


def test_knowledge_about_a_variable_that_selection_dropped_is_set_aside_and_mentioned(algorithm):
    data = bx.prepare(bx.example("breast_cancer"), outcome="diagnosis")
    known = bx.Knowledge(required=[("mean symmetry", "diagnosis")])
    net = bx.learn(data, algorithm=algorithm, knowledge=known)
    assert net.arcs == bx.learn(data, algorithm=algorithm).arcs
    assert "“mean symmetry” was set aside" in net.notes[0]


def test_a_misspelt_name_is_refused(algorithm):
    with pytest.raises(bx.InputError, match=r"“Agee”\. Did you mean “age”"):
        bx.learn(reference_data("heart"), algorithm=algorithm, knowledge=bx.Knowledge(tiers=[["Agee"], ["sex"]]))


def test_a_single_variable_gives_an_empty_network(algorithm):
    assert bx.learn(reference_data("heart").keep(["age"]), algorithm=algorithm).arcs == []


def test_most_links_of_a_known_network_are_found(algorithm):
    child = known_network("child")
    net = bx.learn(child.sample(5000, 0), algorithm=algorithm, max_parents=3)
    assert ((net.matrix | net.matrix.T) & child.dag.matrix).sum() >= 20
