import json
import re

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.analysis.survival import log_rank, proportionality
from bnexplore.figures.chart.figure import Line, Texts
from bnexplore.figures.chart.screen import plotly_figure
from bnexplore.figures.results.survival import survival_chart
from tests.support import REFERENCE


def trial(n, shapes=(1, 1), scales=(1, 2), seed=0):
    """Weibull times in two arms. Equal shapes make the hazards proportional."""
    rng, arm = np.random.default_rng(seed), np.arange(n) % 2
    event, censoring = rng.weibull(np.take(shapes, arm)) * np.take(scales, arm), rng.uniform(0, 4, n)
    return pd.DataFrame({"arm": arm, "died": event < censoring, "time": np.minimum(event, censoring)})


def by_arm(frame, **settings):
    return bx.associate(bx.prepare(frame, "died", time="time", **settings), "died", "arm")


@pytest.mark.parametrize("unit", [1, 30, 365])
def test_both_tests_agree_with_r_with_few_and_many_ties(unit):
    frame = bx.example("gbsg")
    cohort = (
        frame["tgrade"].cat.codes.to_numpy(),
        frame["time"].to_numpy() // unit * 1.0,
        (frame["cens"] == "Yes").to_numpy(),
    )
    expected = json.loads((REFERENCE / "models.json").read_text())["tests"][str(unit)]
    assert [log_rank(*cohort), proportionality(*cohort).p_value] == pytest.approx(expected, rel=1e-6)


def test_crossing_hazards_are_pointed_out_and_proportional_ones_seldom():
    assert "not proportional" in by_arm(trial(300, shapes=(0.6, 2))).summary
    frames = (trial(200, seed=seed) for seed in range(300))
    alarms = sum(
        proportionality(*(it[name].to_numpy() for name in ("arm", "time", "died"))).is_breached for it in frames
    )
    assert alarms <= 8


def test_a_slight_drift_in_a_large_study_is_no_clear_breach():
    found = by_arm(trial(40_000, shapes=(1, 1.06))).survival.proportionality
    assert found.p_value < 0.001 and not found.is_breached


@pytest.mark.parametrize("competing", [False, True])
def test_the_sentence_the_curves_and_the_numbers_at_risk_agree_with_the_patients(competing):
    frame = trial(398).assign(died=lambda it: np.where(it["died"], 1 + competing * (it.index % 3 == 0), 0))
    frame = frame.assign(time=frame["time"].where(frame["died"] > 0, 5))  # With no early censoring, shares are plain.
    association = by_arm(frame, event=1, horizon=1)
    chart, had_it = bx.figure(association), ((frame["died"] == 1) & (frame["time"] <= 1)).groupby(frame["arm"]).mean()
    expected = had_it if competing else 1 - had_it
    assert re.findall(r"\d+%", association.summary) == [f"{share:.0%}" for share in expected]
    assert chart.title == ("Cumulative incidence curves" if competing else "Kaplan–Meier curves")
    assert ("cause-specific" in association.summary) == ("competing event (“2”)" in chart.caption) == competing
    lines, rows = ([mark for mark in chart.marks if isinstance(mark, kind)] for kind in (Line, Texts))
    for arm, times in frame.groupby("arm")["time"]:
        assert np.interp(1, lines[arm].x, lines[arm].y) == pytest.approx(expected[arm])
        assert rows[arm].texts == [str((times >= at).sum()) for at in rows[arm].x]
    assert [trace["mode"] for trace in plotly_figure(chart)["data"]] == ["lines", "lines", "text", "text"]


def test_a_file_has_the_numbers_at_risk(tmp_path):
    text = bx.save_figure(by_arm(trial(246)), tmp_path / "curves.svg", width="single").read_text("utf-8")
    assert "Number at risk" in text and text.count(">123<") == 2


def test_small_counts_can_be_withheld():
    frame = trial(60, scales=(0.5, 3))
    frame.loc[:2, "arm"] = 2
    chart = survival_chart(by_arm(frame).survival, fewest=5)
    counts = [text for mark in chart.marks if isinstance(mark, Texts) for text in mark.texts]
    assert all(it == "<5" or int(it) >= 5 for it in [*counts, *chart.table()["At risk"]]) and "<5" in counts
    for line in (mark for mark in chart.marks if isinstance(mark, Line)):
        assert line.name != "2" and line.x[-1] == frame.query(f"arm == {line.name}")["time"].nlargest(5).min()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda it: it.assign(died=it["died"] & (it["arm"] == 0)), "against 100% of those"),
        (lambda it: it.assign(time=np.where(it["died"], 2.0, 2 + it["time"])), "By time 2,"),
        (lambda it: it.assign(time=np.where(it["died"], 0, it["time"])), "By time 0,"),
        (lambda it: it.assign(died=it["died"] & (it["arm"] == 0), time=it["time"] + 9 * (1 - it["arm"])), "never"),
        (lambda it: it.head(12), "Too few patients"),
    ],
)
def test_odd_follow_up_gets_a_true_sentence_and_a_figure(change, words, tmp_path):
    association = by_arm(change(trial(80)))
    assert words in association.summary and "nan" not in association.summary
    assert "Number at risk" in bx.save_figure(association, tmp_path / "curves.svg").read_text("utf-8")
