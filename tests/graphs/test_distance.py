from itertools import combinations

import numpy as np
import pytest

import bnexplore as bx
from bnexplore.graphs.consensus import consensus_links
from bnexplore.graphs.dag import Dag, dag_from_arcs
from tests import naive

CHAIN = [("a", "b"), ("b", "c")]
REVERSED = [("c", "b"), ("b", "a")]
COLLIDER = [("a", "b"), ("c", "b")]


@pytest.mark.parametrize(
    ("other", "expected"),
    [(REVERSED, (0, 2, 0)), (COLLIDER, (2, 1, 0)), ([("a", "b"), ("a", "c")], (2, 2, 2)), ([], (2, 2, 2))],
)
def test_the_three_distances(other, expected):
    assert tuple(bx.shd(CHAIN, other, kind) for kind in ("class", "dag", "skeleton")) == expected


def test_distance_counts_each_differing_pair_once():
    rng, dags, names = np.random.default_rng(0), naive.all_dags(4), list("abcd")
    for first, second in rng.choice(dags, (200, 2)):
        patterns = [np.any(naive.all_classes(4)[naive.class_key(dag)], axis=0) for dag in (first, second)]
        states = [[(it[a, b], it[b, a]) for a, b in combinations(range(4), 2)] for it in patterns]
        assert bx.shd(Dag(names, first), Dag(names, second)) == sum(x != y for x, y in zip(*states, strict=True))


def test_networks_are_compared_on_shared_variables():
    wide = dag_from_arcs([*CHAIN, ("c", "d")])
    assert bx.shd(wide, dag_from_arcs([("b", "a")], ["c", "b", "a"])) == 1
    with pytest.raises(bx.InputError, match="share no variable"):
        bx.shd(wide, dag_from_arcs([("x", "y")]))


def test_a_misspelt_name_in_a_list_of_arcs_is_refused():
    network = dag_from_arcs([("age", "bmi")], ["age", "bmi", "sex"])
    assert bx.shd([("sex", "bmi")], network, "skeleton") == 2
    for pair in ((network, [("Age", "bmi")]), ([("Age", "bmi")], network)):
        with pytest.raises(bx.InputError, match="Did you mean “age”"):
            bx.shd(*pair)


def test_knowledge_settles_directions_and_is_credited_for_them():
    plain = dag_from_arcs([*CHAIN, ("c", "e"), ("d", "e")])
    known = Dag(plain.variables, plain.matrix, bx.Knowledge(tiers=[["a"], ["b"]]))
    assert list(plain.links.direction) == ["unsettled", "unsettled", "data", "data"]
    assert list(known.links.direction) == ["knowledge", "knowledge", "data", "data"]
    assert bx.shd(plain, known) == 2


@pytest.mark.parametrize(("arcs", "message"), [([("a", "b"), ("b", "a")], "cycle"), ([1, 2], "pairs"), (None, "pairs")])
def test_bad_arcs_are_refused(arcs, message):
    with pytest.raises(bx.InputError, match=message):
        bx.shd(arcs, CHAIN)


def test_consensus_undirects_the_weakest_arrow_of_a_cycle():
    strength = np.array([[0, 0.9, 0.6], [0.9, 0, 0.8], [0.6, 0.8, 0]])
    links = consensus_links("abc", strength, np.roll(np.eye(3, dtype=bool), 1, axis=1), 0.6)
    assert links == [("a", "b", 0.9, True), ("b", "c", 0.8, True), ("c", "a", 0.6, False)]
