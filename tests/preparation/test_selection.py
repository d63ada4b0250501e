import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats.contingency import association

import bnexplore as bx
from bnexplore.data.association import associations
from bnexplore.data.table import table_from_frame
from tests.support import REFERENCE

CHOSEN = json.loads((REFERENCE / "breast_cancer_selection.json").read_text())


@pytest.mark.parametrize("settings", [{}, {"keep": 11}, {"linked_first": False}])
@pytest.mark.parametrize("redundancy", CHOSEN)
def test_breast_cancer_selection_matches_the_reference(redundancy, settings):
    data = bx.prepare(bx.example("breast_cancer"), "diagnosis", redundancy=float(redundancy), **settings)
    assert data.selection.kept == CHOSEN[redundancy]
    assert set(data.variables) == {*CHOSEN[redundancy], "diagnosis"}


def weak_signals(n_noise, seed=0):
    """Four related predictors, each weakly linked to the outcome, amid noise."""
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=(800, 1))
    frame = pd.DataFrame(shared + rng.normal(size=(800, 4)), columns=list("abcd"))
    frame["y"] = 0.5 * shared[:, 0] + rng.normal(size=800) > 0
    return frame.join(pd.DataFrame(rng.normal(size=(800, n_noise))).add_prefix("noise"))


@pytest.mark.parametrize(("predictors", "kept"), [(12, 12), (29, 29), (30, 11), (80, 11)])
def test_by_default_selection_starts_at_thirty_predictors(predictors, kept):
    data = bx.prepare(weak_signals(predictors - 4), "y")
    assert len(data.variables) == kept + 1
    assert (data.selection is None) == (kept == predictors)
    sweep = bx.sweep(data, "keep", [3], algorithm="hc")
    assert (sweep.values, sweep.current) == ((3, kept), 1)


@pytest.mark.parametrize("redundancy", [0, 1.3, 3])
@pytest.mark.parametrize("n_noise", [30, 300])
def test_a_linked_predictor_is_never_passed_over_for_one_that_is_not(n_noise, redundancy):
    table = bx.prepare(weak_signals(n_noise), "y", redundancy=redundancy).selection.table
    kept, linked = table["step"].notna(), table["p_value"] < 0.05
    assert set(table["variable"][:4]) == set("abcd")
    assert linked[kept].all() or kept[linked].all()


def test_the_published_rule_prefers_noise_to_weak_signals():
    assert len(set("abcd") & set(bx.prepare(weak_signals(30), "y", linked_first=False).variables)) < 4


def test_noise_with_many_levels_does_not_crowd_a_linked_predictor_off_the_shortlist():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(40, size=(400, 30))).add_prefix("ward").astype("category")
    frame["y"] = rng.random(400) < 0.5
    frame["arm"] = frame["y"] ^ (rng.random(400) < 0.39)
    assert bx.prepare(frame, "y").selection.kept[0] == "arm"
    assert "arm" not in bx.prepare(frame, "y", linked_first=False).variables


def test_without_an_outcome_nothing_is_selected_away():
    assert len(bx.prepare(bx.example("breast_cancer")).variables) == 31


def test_a_variable_that_is_always_kept_takes_one_of_the_places():
    edits = {"texture error": {"always_keep": True}}
    data = bx.prepare(bx.example("breast_cancer"), "diagnosis", variables=edits)
    assert data.selection.kept[:2] == ["texture error", "worst radius"]
    assert len(data.variables) == 12


def test_more_variables_may_be_always_kept_than_there_are_places():
    edits = {name: {"always_keep": True} for name in ("age", "fbs", "chol")}
    data = bx.prepare(bx.example("heart"), "target", keep=2, variables=edits)
    assert data.variables == ["age", "chol", "fbs", "target"]


def test_associations_are_pearson_eta_and_cramer_on_the_rows_where_both_are_known():
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(2, 400))
    frame = pd.DataFrame(
        {
            "x": 1e9 + x,
            "y": noise - x,
            "ward": pd.cut(x + noise, [-9, -1, 0, 1, 9], labels=list("bdac")).astype(str),
            "site": pd.cut(noise, [-9, -0.5, 0.5, 9], labels=list("vuw")).astype(str),
        }
    ).mask(rng.random((400, 4)) < 0.2)
    found = associations(table_from_frame(frame).columns)
    both = frame[["y", "ward"]].dropna()
    eta = both.groupby("ward")["y"].transform("mean").std() / both["y"].std()
    assert found[0, 1] == pytest.approx(abs(frame["x"].corr(frame["y"])), abs=1e-6)
    assert found[1, 2] == pytest.approx(eta)
    assert found[2, 3] == pytest.approx(association(pd.crosstab(frame["ward"], frame["site"]), correction=False))


def test_gaps_neither_flatter_nor_weaken_a_predictor():
    found = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        y, gone = rng.normal(size=600), rng.random((2, 600)) < 0.4
        frame = pd.DataFrame(rng.normal(size=(600, 4)), columns=["whole", "gappy", "noise", "gappy noise"])
        frame[["whole", "gappy"]] += y[:, None]
        frame = frame.assign(y=y, gappy=frame["gappy"].mask(gone[0]))
        frame["gappy noise"] = frame["gappy noise"].mask(gone[1])
        found.append(bx.prepare(frame, "y", keep=1).selection.table.set_index("variable").information)
    mean = pd.concat(found, axis=1).mean(axis=1)
    assert mean["gappy"] == pytest.approx(mean["whole"], rel=0.1)
    assert mean["gappy noise"] == pytest.approx(mean["noise"], abs=0.002)
