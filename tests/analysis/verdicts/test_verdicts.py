from functools import cache

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.analysis.verdicts import plan
from bnexplore.analysis.verdicts import prose as method
from bnexplore.analysis.verdicts.rule import FORWARD, MEASURES, RULE, judge, link_verdicts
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
    assert sum(true) >= 32
    assert len(true) - sum(true) <= 1
    directed = set(map(tuple, robust.query("direction == 'robust'")[["a", "b"]].to_numpy()))
    assert len(directed) >= 4
    assert directed <= arcs
    assert {edge[:2] for edge in findings_figure(result).panels[0].edges if edge.head == "data"} == directed


def test_a_link_that_coarse_bins_leave_behind_in_a_long_table_is_not_robust():
    noise = np.random.default_rng(0).normal(size=(3, 20_000))
    result = assess(pd.DataFrame({"a": noise[0] + noise[1], "b": noise[1], "c": noise[1] + noise[2]}), resamples=20)
    link = result.link("a", "c")
    assert pairs(result) == {"ab", "bc"}
    assert (link.in_network, link.verdict, link.depends_on) == (True, "sensitive", "bins")


def test_a_link_that_only_some_bins_can_see_names_the_bins():
    rng = np.random.default_rng(0)
    x = rng.permutation(np.linspace(0, 1, 600))
    alternating = pd.DataFrame({"x": x, "y": noisy_copy(np.floor(12 * x.clip(0, 0.99)) % 2 == 0, rng)})
    result = assess(bx.prepare(alternating, bins=12))
    assert (result.link("x", "y").verdict, result.link("x", "y").depends_on) == ("sensitive", "bins")
    assert "100% of settings with" in result.explain("x", "y")[0]


def test_only_sensitive_links_depend_on_something():
    links = heart().links
    assert links["depends_on"].notna().equals(links["verdict"] == "sensitive")
    assert set(links["depends_on"].dropna()) <= {*heart().grid.axes, "sample", "keep"}


@pytest.mark.parametrize("measure", [*MEASURES, "p_value"])
def test_robust_needs_each_kind_of_evidence(measure):
    evidence = pd.DataFrame([dict.fromkeys(MEASURES, 1.0) | {"p_value": 0.0}] * 2)
    evidence.loc[1, measure] = getattr(RULE, measure)
    assert link_verdicts(evidence).tolist() == ["robust", "sensitive"]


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


def test_robust_directions_never_form_a_cycle():
    result = assess(chain())
    ring = result.evidence.table.iloc[[0, 0, 0]].reset_index(drop=True).assign(a=list("abc"), b=list("bca"))
    ring[[*FORWARD, "unaided_forward"]] = np.array([[1.0], [0.99], [0.98]]).repeat(4, axis=1)
    judged = judge(ring, result.grid, list("abcd")).set_index("a")["direction"]
    assert judged.to_dict() == {"a": "robust", "b": "robust", "c": "sensitive"}


def test_the_algorithm_and_score_change_no_verdict():
    other = heart(algorithm="hc", score="aic")
    kept = [it.links.query("verdict != 'unsupported'").drop(columns="in_network") for it in (heart(), other)]
    pd.testing.assert_frame_equal(*kept)
    assert other.links["in_network"].sum() == len(other.network.arcs) > len(heart().network.arcs)


@pytest.mark.parametrize("n_variables", [6, 15])
def test_the_order_of_rows_and_columns_changes_nothing(n_variables):
    frame = random_frame(2, n_variables)
    turned = frame.sample(frac=1, random_state=0).iloc[:, ::-1]
    pd.testing.assert_frame_equal(assess(frame, resamples=20).links, assess(turned, resamples=20).links)


def test_the_best_of_many_useless_predictors_is_not_robust():
    rng, fooled = np.random.default_rng(0), 0
    for _ in range(5):
        frame = pd.DataFrame(rng.random((200, 150)) < 0.5).add_prefix("x")
        frame = frame.assign(real=noisy_copy(frame["x0"].to_numpy(), rng))
        result = assess(bx.prepare(frame, "x0"), resamples=20)
        assert pairs(result) == {"realx0"}
        fooled += len(result.network.arcs) > 1
    assert fooled >= 3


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
    assert f"of {heart().grid.ran.sum()} settings" in heart().method
    monkeypatch.setattr(method, "RULE", RULE._replace(resamples=0.83))
    assert "more than 83% of 100" in heart().method


def test_reduced_work_is_said(monkeypatch):
    monkeypatch.setattr(plan, "_BUDGET", 0)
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
