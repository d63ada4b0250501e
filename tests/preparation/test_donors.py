"""Imputation for the scores without bins."""

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from tests.support import links_of

both = pytest.mark.parametrize("score", ["gaussian", "regression"])


def values(data, name):
    column = data.values.columns[data.position(name)]
    return data.values.picked(column, column.cells)


def hide(series, share, rng):
    return series.mask(rng.random(len(series)) < share)


@both
def test_columns_that_are_missing_together_are_not_linked(score):
    found = {"model": 0, "median": 0}
    for seed in range(25):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame({"a": rng.exponential(size=500), "b": rng.random(500) < 0.3, "c": rng.random(500) < 0.4})
        frame = frame.astype(float)
        frame[rng.random(500) < 0.4] = np.nan
        frame["d"] = rng.normal(size=500)
        for rule in found:
            found[rule] += len(bx.learn(bx.prepare(frame, missing=rule), algorithm="hc", score=score).arcs)
    assert found["model"] <= 6 < 20 < found["median"]  # of 150 pairs, of which BIC links about 1.3% in a whole table


@pytest.mark.parametrize("kind", ["measurement", "yes/no", "graded", "unordered", "curved"])
def test_a_missing_mediator_leaves_no_link_between_its_neighbours(kind):
    rng, n = np.random.default_rng(0), 6000
    a = rng.normal(size=n)
    b = (
        a + rng.normal(size=n)
        if kind in ("measurement", "curved")
        else np.searchsorted([0] if kind == "yes/no" else [-1, 1], 1.5 * a + rng.logistic(size=n))
    )
    c = (b**2 / 2 + b / 2 if kind == "curved" else b) > rng.logistic(size=n)
    frame = pd.DataFrame({"a": a, "b": pd.Categorical(b) if kind == "unordered" else b, "c": c})
    frame["b"] = hide(frame["b"], 0.4, rng)
    assert links_of(bx.learn(frame, score="regression")) == {frozenset("ab"), frozenset("bc")}


def test_imputation_sees_the_event_and_its_time():
    rng, n = np.random.default_rng(0), 3000
    x = rng.normal(size=n)
    frame = pd.DataFrame({"x": x, "time": rng.exponential(np.exp(-x)), "died": rng.random(n) < 0.8})
    data = bx.prepare(frame.assign(x=hide(frame["x"], 0.4, rng)), "died", time="time")
    imputed, log_time = data.filled[data.position("x")], np.log(data.follow_up.time)
    slopes = [np.polyfit(log_time[rows], values(data, "x")[rows], 1)[0] for rows in (imputed, ~imputed)]
    assert slopes[0] == pytest.approx(slopes[1], abs=0.06)


def test_values_are_observed_ones_and_are_drawn_afresh_for_a_resample():
    data = bx.prepare(bx.example("pima"), "Outcome")
    raw, own = data.source.column("Insulin").cells, values(data, "Insulin")
    again = values(data.resample(np.arange(data.n_rows), np.random.default_rng(0)), "Insulin")
    known = ~np.isnan(raw)
    assert (own[known] == raw[known]).all() and (again[known] == raw[known]).all()
    assert np.isin(own, raw[known]).all()
    assert (own[~known] != again[~known]).mean() > 0.8
