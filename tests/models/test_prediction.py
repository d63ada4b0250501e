import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

import bnexplore as bx
from bnexplore.data.values import MULTINOMIAL
from bnexplore.models.averaging import _EXPECTED, SCALES, Prior, average_structures

PATIENT = {"age": 63, "sex": "Male", "thalach": 120}


@pytest.fixture(scope="module")
def heart():
    return bx.predictor(bx.prepare(bx.example("heart"), "target"))


def cohort(n=2000, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, 3)), columns=["a", "b", "noise"])
    frame["b"] = 0.6 * frame["a"] + 0.8 * frame["b"]
    return frame.assign(y=(rng.random(n) < expit(frame["a"] + frame["b"] - 1)).astype(int)), rng


@pytest.mark.parametrize("slope", [0, 0.15, 0.8])
def test_one_term_is_shrunk_as_numerical_integration_says(slope):
    rng = np.random.default_rng(1)
    x = rng.normal(size=400)
    y = (rng.random(400) < expit(slope * x)).astype(int)
    # So many predictors screened out that this one can't move the shares of the scales.
    prior = Prior(np.array([0]), np.array([0]), np.ones((1, len(SCALES)), bool), 20)
    found = average_structures(MULTINOMIAL, y, x[None], None, prior)
    grid, shares = np.linspace(-2, 2, 8001), _EXPECTED[0] + 20 * (SCALES[0] == SCALES)
    etas = found.coefficients[0] + np.outer(grid, x)
    log_likelihood = (y * etas - np.logaddexp(0, etas)).sum(axis=1)
    weights = np.exp(log_likelihood - log_likelihood.max()) * (
        np.exp(-((grid[:, None] / SCALES) ** 2) / 2) / SCALES @ shares
    )
    assert found.coefficients[1] == pytest.approx(np.average(grid, weights=weights), abs=0.025)


def test_known_and_unknown_findings_give_the_true_risk():
    frame, rng = cohort(5000)
    asked = bx.predictor(bx.prepare(frame, "y"))
    for a in (-1, 0, 1.5):
        assert asked.query({"a": a, "b": 0.5, "noise": 0}).probability == pytest.approx(expit(a - 0.5), abs=0.04)
        averaged = expit(1.6 * a + 0.8 * rng.normal(size=100_000) - 1).mean()
        assert asked.query({"a": a}).probability == pytest.approx(averaged, abs=0.03)
    share = frame["y"].mean()
    assert asked.query().interval == pytest.approx(sm.stats.proportion_confint(share * 5000, 5000), abs=0.004)


def test_the_risk_has_no_kink_at_a_common_value(heart):
    assert heart.query({"trestbps": 120}).probability == pytest.approx(
        heart.query({"trestbps": 120.01}).probability, abs=0.002
    )


def test_a_curve_and_an_interaction_are_found():
    frame, rng = cohort(3000)
    frame["treated"] = rng.integers(2, size=3000)
    frame["y"] = (rng.random(3000) < expit(frame["a"] ** 2 + frame["treated"] * frame["noise"] - 2)).astype(int)
    asked = bx.predictor(bx.prepare(frame, "y"))
    for a, treated, noise in [(-1.5, 0, 1), (0, 0, 1), (0, 1, 1), (1.5, 1, -1)]:
        risk = asked.query({"a": a, "treated": treated, "noise": noise}).probability
        assert risk == pytest.approx(expit(a**2 + treated * noise - 2), abs=0.07)


def test_a_randomised_arm_keeps_its_effect_when_the_outcome_comes_last():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2000, 8))).add_prefix("x").assign(arm=rng.choice(list("ABCD"), 2000))
    frame["y"] = (rng.random(2000) < expit(frame.iloc[:, :6].sum(axis=1) / 2 + 0.8 * (frame["arm"] == "A") - 1.5)) * 1
    asked = bx.predictor(bx.prepare(frame, "y"), knowledge=bx.Knowledge(tiers=[list(frame)[:-1], ["y"]]))
    for arm, share in frame.groupby("arm")["y"].mean().items():
        assert asked.query({"arm": arm}).probability == pytest.approx(share, abs=0.015)


def test_bins_selection_and_the_order_of_the_file_change_nothing(heart):
    frame = bx.example("heart").sample(frac=1, random_state=0).iloc[:, ::-1]
    ours, theirs = heart.query(PATIENT), bx.query(bx.prepare(frame, "target", bins=5, keep=2), PATIENT)
    assert (theirs.probability, *theirs.interval) == pytest.approx((ours.probability, *ours.interval))
    assert theirs.notes == ours.notes


def test_the_batch_that_cross_validation_uses_gives_the_answers_of_queries(heart):
    model = heart.model
    values = model.values_of(model.cohort.predictors, 303)[:, :6]
    values[:4, :3] = np.nan
    np.testing.assert_allclose(model.predict_each(values), [model.predict(own)[0] for own in values.T])


def test_measurements_are_numbers_or_ranges_and_warn_outside_the_table(heart):
    risks = [heart.query({"thalach": rate}).probability for rate in (100, 110, "120", 150, 190)]
    assert risks == sorted(set(risks), reverse=True)
    beyond = heart.query({"thalach": 900})
    assert "outside the table’s range, 71 to 202 bpm" in beyond.notes[0]
    assert beyond.probability == heart.query({"thalach": 202}).probability
    rates = bx.example("heart")["thalach"]
    median = rates[rates <= 143].quantile(0.5, "higher")
    assert heart.query({"thalach": "≤ 143 bpm"}).findings == {"Maximum heart rate": f"{median} bpm"}


@pytest.mark.parametrize(
    "findings", [{"agee": 5}, {"sex": "M"}, {"age": "old"}, {"age": np.inf}, {"age": [1]}, ["age"]]
)
def test_bad_findings_are_refused(heart, findings):
    with pytest.raises(bx.InputError):
        heart.query(findings)


def test_tables_still_answer_for_other_methods_and_variables(heart):
    answer, tables = heart.query(PATIENT), bx.query(heart.data, PATIENT, score="bic")
    assert answer.by_method.to_dict() == {"Regression network": answer.probability, **tables.by_method}
    assert answer.table.set_index(["variable", "level"]).loc[("target", "Yes"), "probability"] == answer.probability
    np.testing.assert_allclose(answer.table.groupby("variable")["probability"].sum(), 1)
    assert "of which one is the outcome" in heart.query({"target": "Yes"}).summary


@pytest.mark.parametrize("kind", ["outcome", "methods", "variables"])
def test_a_download_lists_the_findings(heart, kind):
    chart, text = (
        bx.figure(heart.query(PATIENT), kind=kind),
        "Age = 63 years, Sex = Male and Maximum heart rate = 120 bpm",
    )
    assert text in chart.caption
    assert set(chart.table()["Findings"]) == {text}


@pytest.mark.parametrize("outcome", ["thalach", "cp", "ca"])
def test_measured_unordered_and_ordered_outcomes(outcome):
    data = bx.prepare(bx.example("heart"), outcome)
    asked, place = bx.predictor(data), data.position(outcome)
    levels, codes = data.columns[place].levels, data.observed[place]
    shares = np.bincount(codes)[: len(levels)]
    assert [asked.query({}, level).probability for level in levels] == pytest.approx(shares / shares.sum(), abs=0.02)
    assert sum(asked.query({"age": 70}, level).probability for level in levels) == pytest.approx(1)


@pytest.mark.parametrize("competing", [1e-9, 0.8])
def test_the_curve_is_the_true_cumulative_incidence(competing):
    frame, rng = cohort(4000)
    times = rng.exponential(size=(3, 4000)) / np.broadcast_arrays(0.5, 0.5 * np.exp(0.7 * frame["a"]), competing)
    data = bx.prepare(frame.assign(y=times.argmin(axis=0), t=times.min(axis=0)), "y", time="t", event=1, censored=0)
    answer, hazard = bx.query(data, {"a": 1}, horizon=1.2), 0.5 * np.exp(0.7)
    curve = answer.curve.query("time < 2").set_index("time")
    truth = -np.expm1(-(hazard + competing) * curve.index) * hazard / (hazard + competing)
    np.testing.assert_allclose(curve["risk"], truth, atol=0.04)
    assert (answer.probability, *answer.interval) == tuple(curve.loc[1.2, ["risk", "low", "high"]])
    assert bx.figure(answer).title == "Risk over time"
    with pytest.raises(bx.InputError, match="when follow-up ends"):
        bx.query(data, {}, horizon=1000)


@pytest.mark.parametrize("settings", [{}, {"score": "bic", "resamples": 1}])
def test_a_follow_up_time_is_never_a_finding(settings):
    frame, rng = cohort(300)
    frame["days"] = np.where(frame["y"], 100, 500) + rng.integers(200, size=300)
    asked = bx.predictor(bx.prepare(frame, "y"), **settings)
    assert asked.query({"days": 120}).probability == asked.query().probability


def test_knowledge_bars_a_link_and_what_follows_an_event():
    frame, rng = cohort(500)
    known = bx.Knowledge(tiers=[["a", "b", "noise"], ["y"]], forbidden=[("b", "y")])
    asked = bx.predictor(bx.prepare(frame, "y"), knowledge=known)
    assert np.ptp([asked.query({"a": 0, "b": b, "noise": 0}).probability for b in (-2, 2)]) < 0.001
    later = bx.Knowledge(tiers=[["y"], ["b"]])
    assert "a sign of the outcome" in bx.query(bx.prepare(frame, "y"), {"b": 1}, knowledge=later).notes[-1]
    timed = bx.prepare(frame.assign(t=rng.random(500)), "y", time="t")
    assert bx.query(timed, {"b": 1}, knowledge=later).findings == {}


def test_it_says_when_imputed_values_move_the_answer_from_the_plain_count():
    frame, rng = cohort()
    frame["test"] = rng.choice(["normal", "abnormal"], len(frame))
    assert not any("Filled" in it for it in bx.query(bx.prepare(frame, "y"), {"test": "normal"}).notes)
    frame.loc[(frame["y"] == 1) & (rng.random(len(frame)) < 0.7), "test"] = None
    answer = bx.query(bx.prepare(frame, "y"), {"test": "normal"})
    plain = frame.loc[frame["test"] == "normal", "y"].mean()
    assert answer.notes[1].startswith(f"Filled values move the answer away from that count’s {plain:.0%}.")
    assert answer.probability == pytest.approx(frame["y"].mean(), abs=0.04)


def test_the_best_of_much_noise_moves_no_risk_far():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 200))).add_prefix("x")
    asked = bx.predictor(bx.prepare(frame.assign(y=rng.permutation(200) % 2), "y"))
    risks = [asked.query(dict(zip(frame, rng.normal(size=200), strict=True))).probability for _ in range(20)]
    assert np.std(risks) < 0.1
