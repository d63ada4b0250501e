import json

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.data.survival import estimate_curves, likely_time
from bnexplore.data.table import table_from_frame
from bnexplore.search.algorithms import ALGORITHMS
from tests.support import REFERENCE, mixed_frame


def cohort(n=400):
    return mixed_frame(5, 5, n, survival=True)


def prepare(frame, **settings):
    return bx.prepare(frame, "v0", time="time", **settings)


def test_the_cumulative_incidence_agrees_with_r():
    frame = bx.example("gbsg")
    status = np.where(frame["cens"] == "Yes", 1 + (frame["menostat"] == "Before"), 0)
    curves = estimate_curves(frame["time"].to_numpy(float), status)
    expected = json.loads((REFERENCE / "models.json").read_text())["incidence"]
    assert curves.incidence[curves.place([500, 1000, 2000])] == pytest.approx(expected, abs=1e-12)


def test_the_published_risk_factors_of_the_example_are_found():
    study = bx.study("gbsg", score="regression")
    assert {("pnodes", "cens"), ("progrec", "cens"), ("horTh", "cens")} <= set(study.network.arcs)
    assert study.data.account.summary.endswith("299 had the event (Recurrence or death “Yes”) and 387 were censored.")
    assert "time" not in study.data.variables


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("score", ["bic", "gaussian"])
def test_the_outcome_has_parents_and_no_children(algorithm, score):
    net = bx.learn(prepare(cohort(1000)), algorithm=algorithm, score=score)
    assert "v0" in dict(map(reversed, net.arcs)) and "v0" not in dict(net.arcs)
    assert "unsettled" not in set(net.links.query("b == 'v0'")["direction"])


def test_an_arc_from_the_outcome_is_refused():
    data = prepare(cohort())
    with pytest.raises(bx.InputError, match="no arc can lead from it"):
        bx.learn(data, knowledge=bx.Knowledge(required=[("v0", "v1")]))
    with pytest.raises(bx.InputError, match="no arc can lead from it"):
        bx.score(data, [("v0", "v1")], score="regression")


def test_the_share_with_the_event_by_the_horizon_is_not_biased_by_censoring():
    rng, n = np.random.default_rng(0), 20_000
    event, censoring = rng.exponential(size=n), rng.uniform(0, 1.5, n)
    frame = pd.DataFrame({"v0": event < censoring, "time": np.minimum(event, censoring), "x": rng.normal(size=n)})
    data = prepare(frame, horizon=1)
    own, again = (it.codes[it.position("v0")] for it in (data, data.resample(np.arange(n), rng)))
    assert own.mean() == pytest.approx(1 - np.exp(-1), abs=0.015)
    unknown = (data.follow_up.status == 0) & (data.follow_up.time < 1)
    assert (own == again)[~unknown].all() and (own != again).any()
    assert data.columns[data.position("v0")].levels == ("No event by time 1", "Event by time 1")


def test_competing_events_are_censored_for_cox_and_named():
    frame = cohort()
    status = np.where(frame["v0"] == 1, "relapse", np.where(np.arange(400) % 3, "censored", "died"))
    with pytest.raises(bx.InputError, match="Choose the event among them"):
        prepare(frame.assign(v0=status))
    data = prepare(frame.assign(v0=status), event="relapse")
    assert f"{(status == 'died').sum()} had a competing event (“died”)" in data.account.summary
    assert not data.follow_up.risk[data.follow_up.status == 2].any()
    assert bx.learn(data, score="regression").score == pytest.approx(bx.learn(prepare(frame), score="regression").score)


def test_an_unclear_level_of_censoring_is_asked_for():
    frame = cohort().assign(v0=np.arange(400) % 3 + 1)
    with pytest.raises(bx.InputError, match="means that follow-up ended with no event: “2” or “3”"):
        prepare(frame, event=1)
    assert prepare(frame, event=1, censored=2).follow_up.endpoint[3:6] == ("1", ("2",), ("3",))


@pytest.mark.parametrize(("no", "yes"), [(0, 1), (1, 2), ("Alive", "Dead"), ("censored", "relapse"), (False, True)])
def test_the_event_of_two_levels_is_found(no, yes):
    frame = cohort()
    assert (prepare(frame.assign(v0=frame["v0"].map({0: no, 1: yes}))).follow_up.status == 1).sum() == frame["v0"].sum()


@pytest.mark.parametrize("missing", ["model", "median", "complete", "level"])
def test_zero_times_stay_and_rows_without_a_time_or_status_are_left_out(missing):
    frame = cohort().astype({"v0": float})
    frame.loc[:4, "time"], frame.loc[5:11, "time"], frame.loc[12:14, "v0"] = 0, np.nan, np.nan
    data = prepare(frame, missing=missing)
    assert data.n_rows == 390 and "Left out for a missing follow-up time or status: 10 rows." in data.notes
    expected = bx.learn(prepare(frame.drop(index=range(5, 15))), score="regression").score
    assert bx.learn(data, score="regression").score == pytest.approx(expected)
    assert len(bx.bootstrap(data, score="regression", algorithm="hc", resamples=2, reprepare=True).links)


def test_all_events_at_one_time():
    frame = cohort()
    data = prepare(frame.assign(time=np.where(frame["v0"], 2.0, 2 + frame["time"])))
    assert data.follow_up.endpoint.horizon == 2
    assert "v0" in dict(map(reversed, bx.learn(data, score="regression").arcs))


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda it: it.assign(time=it["time"] - 0.015), {}, "is negative in"),
        (lambda it: it.assign(v0=pd.Categorical([0] * 400, [0, 1])), {}, "there are no events"),
        (lambda it: it.assign(v0=0), {}, "Constant"),
        (lambda it: it.assign(time=["short", "long"] * 200), {}, "holds text"),
        (lambda it: it.assign(v0=it["time"] * 2.1), {}, "is a measurement"),
        (lambda it: it.assign(time=it["time"] + 1), {"horizon": 0.5}, "No event occurs by time 0.5"),
        (lambda it: it, {"event": "dead"}, "no level of the outcome named “dead”"),
    ],
)
def test_what_cannot_be_analysed_gets_a_sentence(change, settings, message):
    with pytest.raises(bx.InputError, match=message):
        prepare(change(cohort()), **settings)


def test_a_time_needs_an_outcome_and_a_horizon_needs_a_time():
    with pytest.raises(bx.InputError, match="needs an outcome"):
        bx.prepare(cohort(), time="time")
    with pytest.raises(bx.InputError, match="Name the follow-up time too"):
        bx.prepare(cohort(), "v0", horizon=2)


def test_a_follow_up_time_is_recognised():
    assert likely_time(table_from_frame(bx.example("gbsg")), "cens") == "time"
    assert likely_time(table_from_frame(bx.example("heart")), "target") is None


def test_a_follow_up_time_is_not_offered_for_a_variable_that_is_no_status():
    assert likely_time(table_from_frame(bx.example("gbsg")), "horTh") is None
    unnamed = table_from_frame(cohort().rename(columns={"time": "futime"}).assign(smoker=np.arange(400) % 2))
    assert [likely_time(unnamed, name) for name in ("v0", "smoker")] == ["futime", None]
