"""Adjustment sets against d-separation by enumerating paths, and against linear models."""

from itertools import combinations, pairwise, permutations, product

import networkx as nx
import numpy as np
import pytest

from bnexplore.graphs.adjustment import adjustment_set, causal_nodes, colliders, is_valid


def every_dag(n):
    """Up to the names of the variables, each is one whose arcs point from lower numbers to higher."""
    upper = np.triu_indices(n, 1)
    for present in product([False, True], repeat=len(upper[0])):
        dag = np.zeros((n, n), bool)
        dag[upper] = present
        yield dag


def subsets(items):
    return [set(each) for size in range(len(items) + 1) for each in combinations(items, size)]


def mask(members, n):
    return np.isin(np.arange(n), list(members))


def valid_sets(dag, x, y):
    """By the definition: every path but the causal ones is blocked, and nothing on or below those is held."""
    graph = nx.DiGraph(dag)
    below = {node: nx.descendants(graph, node) | {node} for node in graph}
    paths = list(nx.all_simple_paths(graph.to_undirected(), x, y))
    causal = [path for path in paths if all(dag[step] for step in pairwise(path))]
    forbidden = {it for path in causal for node in path[1:] for it in below[node]}

    def is_blocked(path, given):
        triples = zip(path, path[1:], path[2:], strict=False)
        return any(not below[b] & given if dag[a, b] and dag[c, b] else b in given for a, b, c in triples)

    others = [path for path in paths if path not in causal]
    candidates = subsets(sorted(set(graph) - {x, y}))
    return [it for it in candidates if not it & forbidden and all(is_blocked(path, it) for path in others)]


@pytest.mark.parametrize("n", [2, 3, 4, 5])
def test_validity_agrees_with_brute_force_on_every_small_dag(n):
    for dag in every_dag(n):
        for x, y in permutations(range(n), 2) if n < 5 else [(1, 3), (2, 4), (3, 4)]:
            expected = valid_sets(dag, x, y)
            assert [
                it for it in subsets(sorted(set(range(n)) - {x, y})) if is_valid(dag, x, y, mask(it, n))
            ] == expected
            if causal_nodes(dag, x, y).any():
                assert set(np.flatnonzero(adjustment_set(dag, x, y))) in expected


def test_the_set_gives_the_total_effect_of_a_linear_model():
    rng = np.random.default_rng(0)
    for _ in range(200):
        dag, (x, y) = np.triu(rng.random((9, 9)) < 0.4, 1), np.sort(rng.permutation(9)[:2])
        dag[x, y] = True
        total = np.linalg.inv(np.eye(9) - dag * rng.uniform(0.3, 1, (9, 9)))
        covariance, used = total.T @ total, [x, *np.flatnonzero(adjustment_set(dag, x, y))]
        assert np.linalg.solve(covariance[np.ix_(used, used)], covariance[used, y])[0] == pytest.approx(total[x, y])


def test_a_collider_is_where_two_paths_meet():
    x, y, both, only_y, only_x, cause, with_cause, mediator = range(8)
    dag = np.zeros((8, 8), bool)
    arcs = [(x, y), (x, both), (y, both), (y, only_y), (x, only_x), (cause, y), (cause, with_cause), (x, with_cause)]
    dag[tuple(zip(*arcs, (x, mediator), (mediator, y), strict=True))] = True
    assert np.flatnonzero(colliders(dag, x, y)).tolist() == [both, with_cause]
