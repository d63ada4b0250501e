from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.api.prediction import predictor, query
from bnexplore.core.wording import percent
from bnexplore.figures.results.prediction import marginals_chart, outcome_chart

PATIENT = {"age": 63, "sex": "Male", "cp": "Asymptomatic"}
ALONE = {"algorithm": "best", "algorithms": [], "scores": []}


@pytest.fixture(scope="module")
def heart():
    return predictor(bx.prepare(bx.example("heart"), "target", keep=13), score="bic")


def test_each_method_gives_what_it_gives_alone(heart):
    answer = heart.query(PATIENT)
    alone = query(heart.data, PATIENT, score="k2", resamples=1, **ALONE | {"algorithm": "hc"})
    assert answer.by_method["Hill climbing · K2"] == alone.probability != answer.probability
    assert answer.by_method.index[0] == heart.settings.label
    assert answer.interval[0] < answer.probability < answer.interval[1]
    assert np.isnan(alone.interval).all()
    assert "interval" not in alone.summary
    row = answer.table.set_index(["variable", "level"]).loc["target", "Yes"]
    assert (row["least"], row["most"]) == (answer.by_method.min(), answer.by_method.max())
    assert row["before"] == heart.query().probability == pytest.approx(139 / 303, abs=0.01)
    assert not set(PATIENT) & set(answer.table["variable"])


def test_findings_that_change_nothing_are_named(heart):
    assert not {name for arc in heart.fitted.dag.arcs for name in arc} & {"chol"}
    answer = heart.query({"chol": 300, "cp": "Asymptomatic"})
    assert "In the chosen network “Cholesterol” adds nothing about the outcome here." in answer.notes
    assert answer.probability == pytest.approx(heart.query({"cp": "Asymptomatic"}).probability)


@pytest.mark.parametrize(
    ("other", "verdict"),
    [(0.701, "doesn't matter"), (0.74, "matters little"), (0.75, "matters somewhat"), (0.8, "matters for")],
)
def test_the_verdict_follows_the_spread(heart, other, verdict):
    answer = heart.query(PATIENT)
    methods = {name: np.full_like(answer.probabilities, risk) for name, risk in (("a", 0.7), ("b", other))}
    assert verdict in replace(answer, methods=methods).disagreement


def test_the_plain_count_is_of_recorded_values(heart):
    frame = bx.example("heart")
    alike = frame[(frame["thal"] == "Normal") & (frame["sex"] == "Male")]
    count = f"The table has {len(alike)} patients with these findings; {(alike['target'] == 'Yes').sum()} had “Yes”."
    assert count in heart.query({"thal": "Normal", "sex": "Male"}).notes


def test_the_interval_of_a_plain_share_is_the_binomial_one():
    frame = pd.DataFrame({"x": list("ab" * 400), "y": list("00011011" * 100)})
    answer = query(bx.prepare(frame, "y"), {}, resamples=1000, estimator="mle", event="1", **ALONE)
    assert answer.interval == pytest.approx((0.5 - 0.0346, 0.5 + 0.0346), abs=0.005)


def test_row_and_column_order_change_nothing(heart):
    frame = bx.example("heart").sample(frac=1, random_state=0).iloc[:, ::-1]
    ours, theirs = heart.query(PATIENT), query(bx.prepare(frame, "target", keep=13), PATIENT, score="bic")
    assert theirs.interval == pytest.approx(ours.interval, abs=1e-12)
    pd.testing.assert_series_equal(theirs.by_method, ours.by_method)


def test_findings_may_be_measurements_or_levels_in_any_case(heart):
    place = heart.data.position("age")
    age = heart.data.columns[place]
    values = [0, age.cuts[0], age.cuts[0] + 0.01, np.int64(200), age.levels[1]]
    assert [heart.query({"age": value}).case[place] for value in values] == [0, 0, 1, 2, 1]
    loosely = heart.query({"sex": " male", "ca": 2.0, "thal": None, "age": np.nan})
    assert loosely.probability == heart.query({"sex": "Male", "ca": "2"}).probability


def test_a_finding_that_selection_left_out_is_named():
    answer = query(bx.prepare(bx.example("heart"), "target", keep=3), {"chol": 200}, resamples=1, **ALONE)
    assert "Not in the network, and so not used: chol." in answer.notes


@pytest.mark.parametrize(
    ("findings", "message"),
    [
        ({"agee": 5}, "Did you mean “age”"),
        ({"sex": "M"}, "“Female” or “Male”"),
        ({"age": "old"}, "Give a number, or"),
        ({"age": np.inf}, "has no level"),
        ({"age": [1, 2]}, "one level or one number"),
        (["age"], "as a dictionary"),
    ],
)
def test_bad_findings_get_a_message(heart, findings, message):
    with pytest.raises(bx.InputError, match=message):
        heart.query(findings)


def test_impossible_findings_are_named_and_smoothing_answers_them():
    rows = [("F", "yes", "a", "1"), ("F", "no", "b", "0"), ("M", "no", "a", "0"), ("M", "no", "b", "1")]
    data = bx.prepare(pd.DataFrame(rows * 30, columns=["sex", "pregnant", "ward", "y"]), "y")
    findings, known = (
        {"sex": "M", "pregnant": "yes", "ward": "a"},
        bx.Knowledge(tiers=[["sex"], ["pregnant"], ["ward", "y"]]),
    )
    with pytest.raises(bx.InputError, match="rates “sex: M” and “pregnant: yes” as impossible together"):
        query(data, findings, estimator="mle", knowledge=known)
    answer = query(data, findings, score="bic", knowledge=known)
    assert 0 < answer.probability < 1
    assert any(note.startswith("No patient in the table has all these findings") for note in answer.notes)


def test_resamples_that_lose_a_rare_finding_are_counted():
    frame = pd.DataFrame({"x": pd.Categorical([*"ab" * 49, "a", "c"]), "y": list("0011" * 25)})
    answer = query(bx.prepare(frame, "y"), {"x": "c"}, estimator="mle", **ALONE)
    lost = int(np.isnan(answer.resampled[:, 0]).sum())
    assert 25 < lost < 50  # 100 / e
    assert any(note.startswith(f"In {lost} of 100 resamples") for note in answer.notes)


@pytest.mark.parametrize(
    ("values", "event"),
    [(["case"] + ["control"] * 3, "case"), (["no", "yes", "yes", "yes"], "yes"), ([1, 0, 1, 1], "1")],
)
def test_the_default_event(values, event):
    data = bx.prepare(pd.DataFrame({"x": list("abcde" * 20), "y": values * 25}), "y")
    assert query(data, {}, resamples=1, **ALONE).event_label == f"y: {event}"


def test_without_an_outcome_every_variable_is_still_answered():
    answer = query(bx.example("heart"), {"target": "Yes"}, resamples=20, **ALONE)
    assert repr(answer) == "With 1 finding: the probabilities of 13 variables."
    np.testing.assert_allclose(answer.table.groupby("variable")["probability"].sum(), 1)
    assert "<table" in answer._repr_html_()


def test_nothing_is_worded_as_certain():
    assert [percent(share) for share in (0, 0.004, 0.006, 0.994, 0.996, 1)] == [
        "<1%",
        "<1%",
        "1%",
        "99%",
        ">99%",
        ">99%",
    ]


def test_charts_hold_the_answer(heart):
    answer = heart.query(PATIENT)
    assert outcome_chart(answer).table()["Probability"].tolist() == answer.by_method.tolist()
    chart = marginals_chart(answer)
    assert chart.plots[0].y.categories[1] == "Coronary narrowing: Yes"
    assert chart.plots[0].marks[1].x[1] == answer.probability
