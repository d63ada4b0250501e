from functools import cache

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from benchmarks.cohorts import KINDS, OUTCOME, TIME, cohort
from bnexplore.analysis.verdicts import plan
from bnexplore.analysis.verdicts import prose as method
from bnexplore.analysis.verdicts.rule import RULE, judge, link_verdicts
from bnexplore.api.analyses import assess
from bnexplore.figures.results.findings import findings_figure, findings_table
from tests.support import known_network, random_frame


@cache
def heart(**settings):
    return assess(bx.prepare(bx.example("heart"), "target"), **settings)


def noisy_copy(values, rng, flipped=0.15):
    return values ^ (rng.random(len(values)) < flipped)


def chain():
    """a — b — c, with d apart."""
    rng = np.random.default_rng(0)
    a, d = rng.random((2, 600)) < 0.5
    return pd.DataFrame({"a": a, "b": (b := noisy_copy(a, rng)), "c": noisy_copy(b, rng), "d": d})


def pairs(result, verdict="robust"):
    links = result.links[result.links["verdict"] == verdict]
    return {"".join(sorted(pair)) for pair in zip(links["a"], links["b"], strict=True)}


def test_a_chain_has_robust_links_and_no_robust_direction():
    result = assess(chain())
    assert (pairs(result), pairs(result, "sensitive")) == ({"ab", "bc"}, set())
    assert set(result.links["direction"]) == {"unsupported"}
    assert result.summary == "Among 4 variables, 2 links are robust."
    assert result.explain("a", "c")[0].startswith("Unsupported.")


def test_robust_links_and_directions_of_a_known_network_are_right():
    network = known_network("alarm")
    result, arcs = assess(network.sample(1000, 0), algorithm="hc"), set(network.dag.arcs)
    robust = result.links.query("verdict == 'robust'")
    true = [(a, b) in arcs or (b, a) in arcs for a, b in zip(robust["a"], robust["b"], strict=True)]
    assert sum(true) >= 39
    assert len(true) - sum(true) <= 2
    directed = set(map(tuple, robust.query("direction == 'robust'")[["a", "b"]].to_numpy()))
    assert len(directed) >= 4
    assert directed <= arcs
    assert {edge[:2] for edge in findings_figure(result).panels[0].edges if edge.head == "data"} == directed


def test_a_link_that_coarse_bins_leave_behind_in_a_long_table_is_not_robust():
    noise = np.random.default_rng(0).normal(size=(3, 20_000))
    result = assess(pd.DataFrame({"a": noise[0] + noise[1], "b": noise[1], "c": noise[1] + noise[2]}), resamples=20)
    link = result.link("a", "c")
    assert pairs(result) == {"ab", "bc"}
    assert (link.in_network, link.verdict, link.reason, link.explained_by) == (True, "unsupported", "explained", "b")


def test_a_u_shape_is_robust_and_its_card_counts_the_bins_that_lose_it():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    result = assess(pd.DataFrame({"x": x, "y": rng.logistic(size=400) < x**2 - 1}))
    lost = (result.grid.presence("x", "y")["state"] != "linked").sum()
    assert result.link("x", "y").verdict == "robust"
    assert f"{lost} of the 36 networks with bins would have lost it, most often those with 2 bins" in " ".join(
        result.explain("x", "y")
    )


def test_a_link_that_shows_only_after_adjustment_is_robust():
    rng = np.random.default_rng(0)
    severity, noise, more = rng.normal(size=(3, 500))
    dose = severity + noise
    frame = pd.DataFrame({"severity": severity, "dose": dose, "y": 2 * severity - dose + more})
    assert abs(frame["dose"].corr(frame["y"])) < 0.1
    last = bx.Knowledge(tiers=[["severity", "dose"], ["y"]])
    assert assess(frame, knowledge=last, resamples=20).link("dose", "y").verdict == "robust"


def test_a_null_link_is_ruled_out_only_with_enough_patients():
    frame = chain().rename(columns={"d": "y"})
    reasons = [assess(bx.prepare(frame[:n], "y"), resamples=20).link("a", "y").reason for n in (60, 600)]
    assert reasons == ["too few patients", "no association"]


def test_cohorts_of_every_kind_are_recovered():
    true = found = false = 0
    for kind in KINDS:
        frame, dag = cohort(kind, 12, 1000, 500)
        result = assess(bx.prepare(frame, OUTCOME, time=TIME if TIME in frame else None), resamples=20)
        links, robust = {"".join(sorted(arc)) for arc in dag.arcs}, pairs(result)
        true, found, false = true + len(links), found + len(robust & links), false + len(robust - links)
    assert found >= 0.9 * true
    assert false <= 0.03 * found


def test_saying_that_the_outcome_comes_last_keeps_its_risk_factors():
    frame = bx.example("pima")
    last = bx.Knowledge(tiers=[list(frame.columns.drop("Outcome")), ["Outcome"]])
    robust = assess(bx.prepare(frame, "Outcome"), knowledge=last).links.query("verdict == 'robust' and b == 'Outcome'")
    assert set(robust["a"]) >= {"Glucose", "BMI", "Age"}


def test_closely_interrelated_measurements_are_all_judged_with_straight_lines():
    result = assess(bx.prepare(bx.example("breast_cancer"), "diagnosis"), resamples=20)
    assert len(result.data.variables) == 31 > len(result.network.variables)
    assert any("closely interrelated" in note for note in result.notes)
    assert "linear models of normal scores" in result.method


def test_what_is_not_robust_has_a_reason_and_its_particulars():
    links = heart().links
    assert links["reason"].isna().equals(links["verdict"] == "robust")
    assert links["explained_by"].notna().equals(links["reason"] == "explained")
    assert links["interval"][links["reason"] == "no association"].notna().all()
    assert links["depends_on"].notna().equals((links["verdict"] == "sensitive") | (links["reason"] == "choice"))
    assert set(links["depends_on"].dropna()) <= {*heart().grid.axes, "sample"}


@pytest.mark.parametrize(
    "weakness",
    [{"p_value": 0.03}, {"p_value": 0.005, "support": 0.5}, {"resamples": 0.2}, {"tabular": True}],
)
def test_robust_needs_each_kind_of_evidence(weakness):
    shares = {"support": 1.0, "resamples": 1.0, "resamples_tables": 0.5, "tabular": False}
    strong = shares | {"p_value": 0.0, "p_in_network": 0.0, "gain_in_network": 9.0, "planned": False}
    assert link_verdicts(pd.DataFrame([strong, strong | weakness])).tolist() == ["robust", "sensitive"]
    assert link_verdicts(pd.DataFrame([strong | {"p_value": 0.01}])).tolist() == ["sensitive"]


def test_a_required_arc_is_not_evidence():
    result = assess(chain(), knowledge=bx.Knowledge(required=[("d", "a")]))
    link = result.link("a", "d")
    assert (link.a, link.verdict, link.required, link.direction) == ("d", "unsupported", True, "knowledge")
    assert pairs(result) == {"ab", "bc"}
    assert "not evidence" in result.explain("a", "d")[2]
    assert "Required arcs" in result.method


def test_directions_from_knowledge_are_marked_and_beliefs_count_for_nothing():
    tiers = assess(chain(), knowledge=bx.Knowledge(tiers=[["c"], ["b"], ["a"]])).links.query("verdict == 'robust'")
    assert set(map(tuple, tiers[["a", "b", "direction"]].to_numpy())) == {
        ("c", "b", "knowledge"),
        ("b", "a", "knowledge"),
    }
    follows = assess(chain(), knowledge=bx.Knowledge(required=[("a", "b")])).link("b", "c")
    assert (follows.a, follows.direction, follows.required) == ("b", "knowledge", False)
    believed = assess(chain(), knowledge=bx.Knowledge(beliefs={("a", "b"): 0.999}))
    pd.testing.assert_frame_equal(believed.links, assess(chain()).links)


@pytest.mark.parametrize(
    ("tails", "heads", "robust"),
    [("abcd", "bcda", [True, True, True, False]), ("aabc", "bccd", [False, False, False, True])],
    ids=["cycle", "triangle"],
)
def test_robust_directions_form_no_cycle_and_lie_in_no_triangle(tails, heads, robust):
    arcs = assess(chain()).verdicts.table.iloc[[0] * 4].reset_index(drop=True).assign(a=list(tails), b=list(heads))
    for kind in ("resamples", "tables", "unaided"):
        arcs[f"{kind}_forward"], arcs[f"{kind}_backward"] = [1.0, 0.99, 0.98, 0.97], 0.0
    judged = judge(arcs.assign(regression_forward=True), np.full(4, "robust"), list("abcd"))
    assert judged["direction"].tolist() == ["robust" if it else "sensitive" for it in robust]


@pytest.mark.parametrize(
    ("preparation", "search"),
    [
        ({}, {"algorithm": "hc", "score": "aic"}),
        ({"bins": 2, "binning": "width", "missing": "complete"}, {"max_parents": 1}),
        ({"bins": 5, "keep": 4}, {"algorithm": "tabu", "score": "gaussian"}),
    ],
)
def test_no_choice_changes_a_verdict(preparation, search):
    other = assess(bx.prepare(bx.example("heart"), "target", **preparation), **search)
    kept = [it.links.query("verdict != 'unsupported'").drop(columns="in_network") for it in (heart(), other)]
    pd.testing.assert_frame_equal(*kept)
    assert other.links["in_network"].sum() == len(other.network.arcs)
    assert other.network.arcs != heart().network.arcs


@pytest.mark.parametrize("n_variables", [6, 15])
def test_the_order_of_rows_and_columns_changes_nothing(n_variables):
    frame = random_frame(2, n_variables)
    turned = frame.sample(frac=1, random_state=0).iloc[:, ::-1]
    pd.testing.assert_frame_equal(assess(frame, resamples=20).links, assess(turned, resamples=20).links)


def test_two_spellings_of_a_treatment_are_explained_by_its_mediator_and_not_by_each_other():
    rng = np.random.default_rng(0)
    arm = rng.integers(4, size=1500)
    marker = (arm > 0) + rng.normal(size=1500)
    frame = pd.DataFrame({"arm": arm.astype(str), "any": arm > 0, "marker": marker})
    result = assess(bx.prepare(frame.assign(y=marker + rng.logistic(size=1500) > 1), "y"), resamples=20)
    assert [result.link(name, "y").explained_by for name in ("arm", "any")] == ["marker", "marker"]


def test_the_best_of_many_useless_predictors_is_not_robust():
    rng, fooled = np.random.default_rng(0), 0
    for _ in range(3):
        frame = pd.DataFrame(rng.random((200, 100)) < 0.5).add_prefix("x")
        frame = frame.assign(real=noisy_copy(frame["x0"].to_numpy(), rng))
        result = assess(bx.prepare(frame, "x0"), resamples=20)
        assert {it for it in pairs(result) if "x0" in it} == {"realx0"}
        assert len(pairs(result)) < 3
        fooled += len(result.network.arcs) > 1
    assert fooled >= 2


def test_the_sentences_and_the_figure_follow_the_table():
    result = heart()
    robust = result.links.query("verdict == 'robust' and (a == 'target' or b == 'target')")
    assert result.summary.startswith("Coronary narrowing is robustly linked to")
    assert all(result.data.labels[name] in result.summary for name in {*robust["a"], *robust["b"]})
    drawn = findings_figure(result).panels[0].edges
    assert sum(edge.stroke.dash == "solid" for edge in drawn) == (result.links["verdict"] == "robust").sum()
    assert len(findings_table(result)) == len(result.links)
    assert result.summary in result._repr_html_()


def test_the_method_paragraph_comes_from_the_rule(monkeypatch):
    assert f"more than {RULE.resamples:.0%} of 100 bootstrap resamples" in heart().method
    assert f"under {heart().grid.ran.sum()} combinations" in heart().method
    monkeypatch.setattr(method, "RULE", RULE._replace(resamples=0.83))
    assert "more than 83% of 100" in heart().method


def test_reduced_work_is_said(monkeypatch):
    monkeypatch.setattr(plan, "_LARGE", 0)
    result = assess(bx.prepare(bx.example("pima"), "Outcome"))
    assert result.notes[-1].startswith("The table is large, so only the number of bins and the score varied, with 25")
    assert "25 bootstrap resamples" in result.method


@pytest.mark.parametrize("columns", [["a"], ["a", "d"]])
@pytest.mark.parametrize("outcome", [None, "a"])
def test_tables_with_nothing_to_find(columns, outcome):
    result = assess(bx.prepare(chain()[columns], outcome))
    assert not pairs(result)
    assert " no" in result.summary
    assert all((result.sentences, result.method, result._repr_html_(), findings_figure(result).panels[0].note))
    assert "Verdict" in findings_table(result)


def test_bad_input():
    with pytest.raises(bx.InputError, match="resamples"):
        assess(chain(), resamples=3)
    with pytest.raises(bx.InputError, match="nowhere"):
        assess(chain(), knowledge=bx.Knowledge(required=[("a", "nowhere")]))
    for pair in (("sex", "sex"), ("sex", "nowhere")):
        with pytest.raises(bx.InputError):
            heart().explain(*pair)


def test_variables_that_determine_each_other_do_not_trap_the_searches():
    """Rounding errors in their Gaussian scores once passed for gains, round and round."""
    network = known_network("hailfinder")
    robust = pairs(assess(network.sample(400, 0), algorithm="hc"))
    assert len(robust & {"".join(sorted(arc)) for arc in network.dag.arcs}) >= 35
