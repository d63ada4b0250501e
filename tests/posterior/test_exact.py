import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.posterior.exact import features as exact
from tests.posterior.enumeration import BELIEFS, EVERYTHING, NOTHING, enumerate_posterior, largest_gap
from tests.support import REFERENCE, random_frame, reference_data

both_weightings = pytest.mark.parametrize("weighting", ["dag", "order"])


@both_weightings
@pytest.mark.parametrize("name", ["breast_cancer", "heart"])
def test_arcs_match_the_reference(name, weighting):
    result = bx.posterior(reference_data(name), weighting=weighting, max_parents=4)
    reference = pd.read_csv(REFERENCE / f"{name}_arcs_{weighting}.csv", index_col=0)
    assert result.method == "exact"
    assert (result.arcs - reference).abs().max(axis=None, skipna=False) < 1e-9


@both_weightings
@pytest.mark.parametrize(
    ("n", "n_rows", "knowledge", "settings"),
    [
        (4, 30, NOTHING, {}),
        (4, 30, BELIEFS, {"score": "k2"}),
        (4, 300, EVERYTHING, {}),
        (5, 40, EVERYTHING, {"max_parents": 2}),
        (5, 60, BELIEFS, {}),
        (4, 100_000, NOTHING, {}),
        (4, 100_000, EVERYTHING, {}),
    ],
)
def test_every_feature_matches_enumeration(n, n_rows, knowledge, settings, weighting):
    data = bx.prepare(random_frame(n_rows + n, n, n_rows))
    result = bx.posterior(data, knowledge=knowledge, weighting=weighting, **settings)
    truth = enumerate_posterior(data, weighting, knowledge, **settings)
    for feature in ("arcs", "ancestors", "blankets", "positions"):
        assert largest_gap(getattr(result, feature), getattr(truth, feature)) < 1e-8, feature
    for name in data.variables:
        assert largest_gap(result.blanket_distribution(name), truth.blanket_distribution(name)) < 1e-8

    orders, shares = zip(*result.top_orders(6), strict=True)
    assert len(set(orders)) == 6
    assert shares == pytest.approx([truth.order_shares[order] for order in orders], abs=1e-8)
    assert shares == pytest.approx(sorted(truth.order_shares.values(), reverse=True)[:6], abs=1e-8)
    dags, shares = zip(*result.top_dags(3), strict=True)
    assert shares == pytest.approx([truth.shares[(truth.dags == dag.matrix).all(axis=(1, 2))][0] for dag in dags])
    assert shares == pytest.approx(np.sort(truth.shares)[::-1][: len(shares)], abs=1e-8)


@both_weightings
@pytest.mark.parametrize("knowledge", [NOTHING, EVERYTHING])
def test_independent_draws_stand_in_for_exact_relatives(monkeypatch, knowledge, weighting):
    data = bx.prepare(random_frame(3, 8, 60))
    summed = bx.posterior(data, knowledge=knowledge, weighting=weighting)
    expected = summed.ancestors, summed.blankets, summed.blanket_distribution("v1")
    monkeypatch.setattr(exact, "MAX_VARIABLES_FOR_RELATIVES", 0)
    drawn = bx.posterior(data, knowledge=knowledge, weighting=weighting)
    found = drawn.ancestors, drawn.blankets, drawn.blanket_distribution("v1")
    assert 0 < max(map(largest_gap, expected, found)) < 0.015


@both_weightings
def test_nothing_cancels_when_one_graph_dominates_twelve_variables(weighting):
    data = bx.prepare(random_frame(1, 12, 100_000, most_levels=3))
    best = bx.learn(data, algorithm="exact", score="bdeu", ess=1, max_parents=3)
    result = bx.posterior(data, weighting=weighting, max_parents=3)
    arcs = result.arcs.to_numpy()
    assert largest_gap(arcs + arcs.T, best.matrix | best.matrix.T) < 0.05
    assert (arcs + arcs.T).max() < 1 + 1e-8
    # Each variable has one set of non-descendants, whose probabilities are the alternating sums.
    assert largest_gap(result._source.positions.sum(axis=1), 1) < 1e-8
    if weighting == "dag":
        tops = result.top_dags(200)
        listed = sum(share * dag.matrix for dag, share in tops)
        missing = 1 - sum(share for _, share in tops)
        assert -1e-8 < missing < 0.01
        assert -1e-8 < (arcs - listed).min() <= (arcs - listed).max() < missing + 1e-8


def test_under_dag_weighting_a_belief_discounts_the_dags_with_a_path_against_it():
    data = bx.prepare(random_frame(5, 4, 40))
    plain = bx.posterior(data).ancestors.loc["v1", "v0"]
    believed = bx.posterior(data, knowledge=bx.Knowledge(beliefs={("v0", "v1"): 0.9})).ancestors.loc["v1", "v0"]
    assert believed == pytest.approx(0.1 * plain / (0.1 * plain + 0.9 * (1 - plain)))


def test_several_rows_a_patient_are_refused():
    visits = pd.concat([random_frame(0, 3, 100).assign(patient_id=[f"P{i:03}" for i in range(100)])] * 5)
    with pytest.raises(bx.InputError, match="several rows a patient"):
        bx.posterior(visits.reset_index(drop=True))
