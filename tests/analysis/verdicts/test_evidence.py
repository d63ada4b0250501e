import numpy as np
import pytest
from scipy.stats import chi2, chi2_contingency, false_discovery_control

import bnexplore as bx
from bnexplore.analysis.resampling import draw_rows
from bnexplore.analysis.verdicts.multiple_testing import corrected, pairs_searched
from bnexplore.analysis.verdicts.plan import RESAMPLED_METHODS, EvidenceSettings, plan_work
from bnexplore.api.analyses import assess, posterior
from bnexplore.data.column import Variable
from bnexplore.data.dataset import Dataset
from bnexplore.data.independence import dependence
from tests.support import random_frame


def test_p_value_is_the_g_test_with_williams_correction():
    counts = np.array([[12.0, 5, 0], [0, 0, 0], [7, 21, 0]])
    statistic = chi2_contingency([[12, 5], [7, 21]], correction=False, lambda_="log-likelihood").statistic
    williams = 1 + (45 / 17 + 45 / 28 - 1) * (45 / 19 + 45 / 26 - 1) / (6 * 45)
    assert dependence(counts).p_value == pytest.approx(chi2.sf(statistic / williams, 1))
    assert dependence(counts[:2]).p_value == dependence(0 * counts).p_value == 1


def test_correction_is_benjamini_and_hochbergs():
    family = np.random.default_rng(0).random(30).round(1) ** 4
    expected = false_discovery_control(np.append(family, np.ones(20)))[:30]
    assert corrected(family, family, 50) == pytest.approx(expected)


def test_predictors_that_selection_passed_over_count_as_searched():
    assert pairs_searched(bx.prepare(bx.example("breast_cancer"), "diagnosis")) == 12 * 11 // 2 + 19


def test_shares_are_those_of_plain_searches():
    data = bx.prepare(random_frame(3, n_variables=7))
    result = assess(data, resamples=20, seed=5)
    by_setting = [bx.learn(data, **row) for row in result.grid.specifications.to_dict("records")]
    by_resample = []
    for index, (algorithm, score) in enumerate(RESAMPLED_METHODS * 4):
        rows = draw_rows(data.n_rows, "bootstrap", rng := np.random.default_rng([5, index]))
        by_resample.append(bx.learn(data.resample(rows, rng), algorithm=algorithm, score=score))
    arcs = posterior(data, score="k2", max_parents=4).arcs
    assert len(result.links) > 5
    for link in result.links.itertuples():
        for measure, networks in (("settings", by_setting), ("resamples", by_resample)):
            rows = [it.links.set_index(["a", "b"])["direction"].to_dict() for it in networks]
            linked = [row for row in rows if (link.a, link.b) in row or (link.b, link.a) in row]
            forward = sum(row.get((link.a, link.b)) == "data" for row in linked) / max(len(linked), 1)
            assert getattr(link, measure) == pytest.approx(len(linked) / len(rows))
            assert getattr(link, f"{measure}_forward") == pytest.approx(forward)
        assert link.probability == pytest.approx(arcs.loc[link.a, link.b] + arcs.loc[link.b, link.a], abs=1e-9)


def test_settings_count_only_where_both_variables_are_selected():
    result = assess(bx.prepare(bx.example("breast_cancer"), "diagnosis"), resamples=20)
    assert result.links["n_settings"].min() < result.grid.ran.sum()
    for link in result.links.head(20).itertuples():
        states = result.grid.presence(link.a, link.b)["state"]
        assert (link.n_found, link.n_settings) == ((states == "linked").sum(), (states != "not selected").sum())


def test_nearby_posterior_agrees_with_the_whole_one():
    data = bx.prepare(random_frame(1, n_variables=14, n_rows=500))
    arcs, links = posterior(data, score="k2", max_parents=4, method="exact").arcs, assess(data, resamples=20).links
    links = links[links["verdict"] != "unsupported"]
    whole = [arcs.loc[a, b] + arcs.loc[b, a] for a, b in zip(links["a"], links["b"], strict=True)]
    assert len(links) > 10
    assert np.abs(links["probability"] - whole).mean() < 0.05


def test_large_tables_get_less_work():
    def plan(n_variables, n_rows, **settings):
        columns = tuple(Variable(f"v{i}", f"v{i}", ("a", "b")) for i in range(n_variables))
        data = Dataset(columns, np.broadcast_to(np.uint8(0), (n_variables, n_rows)))
        return plan_work(data, EvidenceSettings(**settings))

    usual, large = plan(30, 5000), plan(500, 1_000_000)
    assert (usual.resamples, usual.reduced) == (100, False)
    assert (large.resamples, large.reduced) == (25, True)
    assert plan(500, 1_000_000, resamples=60).resamples == 60
