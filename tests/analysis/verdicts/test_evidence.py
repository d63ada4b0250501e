import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import chi2, chi2_contingency, false_discovery_control

import bnexplore as bx
from bnexplore.analysis.resampling import draw_rows
from bnexplore.analysis.verdicts.plan import EvidenceSettings, plan_work
from bnexplore.analysis.verdicts.regressions import corrected
from bnexplore.api.analyses import assess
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


def test_shares_are_those_of_plain_searches():
    data = bx.prepare(random_frame(3, n_variables=7))
    result = assess(data, resamples=20, seed=5)
    by_setting = [bx.learn(data, **row) for row in result.grid.specifications.to_dict("records")]
    by_resample = []
    for index in range(20):
        rows = draw_rows(data.n_rows, "bootstrap", rng := np.random.default_rng([5, index]))
        by_resample.append(bx.learn(data.resample(rows, rng), algorithm="tabu", score="qnml"))
    assert len(result.links) > 5
    for link in result.links.itertuples():
        for measure, networks in (("settings", by_setting), ("resamples_tables", by_resample)):
            linked = [{(link.a, link.b), (link.b, link.a)} & set(it.arcs) for it in networks]
            assert getattr(link, measure) == pytest.approx(np.mean([bool(it) for it in linked]))
        assert link.resamples == max(link.resamples_linear, link.resamples_tables)


def three_risk_factors():
    rng = np.random.default_rng(4)
    frame = pd.DataFrame(1 * (rng.random((700, 3)) < 0.5), columns=list("abc"))
    risk = np.exp(frame @ [0.9, 0.6, 0.0])
    return frame, rng.random(700) < risk / (2 + risk), rng.exponential(1 / risk)


@pytest.mark.parametrize("timed", [False, True])
def test_a_links_p_value_is_the_likelihood_ratio_test_of_its_regression(timed):
    frame, event, time = three_risk_factors()
    table = frame.assign(y=time < 1, t=time.clip(0, 1)) if timed else frame.assign(y=event)

    def likelihood(names):
        if timed:
            return sm.PHReg(table["t"], frame[list(names)], table["y"], ties="efron").fit().llf
        return sm.Logit(event, sm.add_constant(frame[list(names)])).fit(disp=0).llf

    last = bx.Knowledge(tiers=[list("abc"), ["y"]])
    result = assess(bx.prepare(table, "y", time="t" if timed else None), knowledge=last, resamples=20)
    found = result.verdicts.table.query("b == 'y'").set_index("a")["raw_p_value"]
    for name, smaller, larger in (("a", "b", "ab"), ("b", "a", "ab"), ("c", "ab", "abc")):
        assert found[name] == pytest.approx(chi2.sf(2 * (likelihood(larger) - likelihood(smaller)), 1), rel=1e-2)


def test_the_interval_of_a_null_link_is_that_of_its_logistic_regression():
    frame, event, _ = three_risk_factors()
    low, high = np.exp(sm.Logit(event, sm.add_constant(frame["c"])).fit(disp=0).conf_int().loc["c"])
    link = assess(bx.prepare(frame.assign(y=event), "y"), resamples=20).link("c", "y")
    assert link.reason == "no association"
    assert f"of {low:.3g} to {high:.3g} for c “1” against “0”" in link.interval


def test_large_tables_get_less_work():
    def plan(n_variables, n_rows, **settings):
        columns = tuple(Variable(f"v{i}", f"v{i}", ("a", "b")) for i in range(n_variables))
        data = Dataset(columns, np.broadcast_to(np.uint8(0), (n_variables, n_rows)))
        return plan_work(data, EvidenceSettings(**settings))

    usual, large = plan(30, 5000), plan(500, 1_000_000)
    assert (usual.resamples, usual.reduced) == (100, False)
    assert (large.resamples, large.reduced) == (25, True)
    assert (usual.sampled, large.sampled, large.n_rows) == (False, True, 5000)
    assert plan(500, 1_000_000, resamples=60).resamples == 60
