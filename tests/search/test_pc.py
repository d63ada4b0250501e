from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, chi2_contingency

import bnexplore as bx
from bnexplore.scores.tables import independence
from tests.support import known_network, random_frame


def p_value(data, x, y, given):
    statistic = freedom = 0
    stratum = np.ravel_multi_index(data.codes[list(given)], data.arity[list(given)]) if given else np.zeros(data.n_rows)
    for value in np.unique(stratum):
        rows = [pd.factorize(data.codes[it][stratum == value])[0] for it in (x, y)]
        table = np.zeros((rows[0].max() + 1, rows[1].max() + 1))
        np.add.at(table, tuple(rows), 1)
        result = chi2_contingency(table, correction=False, lambda_="log-likelihood")
        statistic, freedom = statistic + result.statistic, freedom + result.dof
    return chi2.sf(statistic, freedom) if freedom else 1.0


def literal_skeleton(data, alpha):
    n = len(data.variables)
    linked = ~np.eye(n, dtype=bool)
    for size in range(n - 1):
        before = linked.copy()
        for x, y in np.argwhere(before):
            others = [other for other in np.flatnonzero(before[y]) if other != x]
            if linked[x, y] and any(p_value(data, x, y, given) > alpha for given in combinations(others, size)):
                linked[x, y] = linked[y, x] = False
    return linked


@pytest.mark.parametrize("seed", range(12))
def test_skeleton_agrees_with_literal_pc_stable(seed):
    data, alpha = bx.prepare(random_frame(seed, 6, 600, 3)), [0.05, 0.2][seed % 2]
    net = bx.learn(data, algorithm="pc", alpha=alpha, max_parents=5)
    assert ((net.matrix | net.matrix.T) == literal_skeleton(data, alpha)).all()


def test_forbidding_a_real_link_invents_no_collider_either():
    rng = np.random.default_rng(0)
    x = rng.random(5000) < 0.5
    y = x ^ (rng.random(5000) < 0.2)
    frame = pd.DataFrame({"x": x, "y": y, "z": rng.random(5000) < 0.1 + 0.4 * x + 0.4 * y})
    net = bx.learn(frame, algorithm="pc", knowledge=bx.Knowledge(forbidden=[("x", "z"), ("z", "x")]))
    assert list(net.links.direction) == ["unsettled", "unsettled"]


@pytest.mark.parametrize("network", ["insurance", "hepar2"])
def test_remembered_sums_change_nothing(network, monkeypatch):
    data = bx.prepare(known_network(network).sample(3000, 0))
    remembering = bx.learn(data, algorithm="pc")
    monkeypatch.setattr(independence, "_MOST_REMEMBERED", 1)
    assert bx.learn(data, algorithm="pc").arcs == remembering.arcs
