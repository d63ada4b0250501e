"""The guesses that a new file opens with, and the tiers that say when each variable was known."""

import re

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.data.roles import Timing
from bnexplore.study.timing import guessed, has_written_edits, tiers_of, timing_of, with_timing_kept


def trial(n=600):
    """Baseline severity raises the hazard, and so lowers a later count, which then tells more than it."""
    rng = np.random.default_rng(0)
    arms, count, frailty = rng.integers(0, 4, n), rng.normal(350, 90, n), rng.normal(size=n)
    risk = (350 - count) / 150 - 0.5 * (arms > 0) + frailty
    event, end = rng.exponential(2500 * np.exp(-risk)), rng.uniform(800, 1200, n)
    days = np.minimum(event, end).round()
    late = np.where(days > 670, (count - 80 * frailty).round(), np.nan)
    columns = {"pidnum": rng.choice(10**6, n, False), "age": rng.integers(20, 70, n), "wt": rng.normal(75, 12, n)}
    columns |= {"cd40": count.round(), "cd420": (count - 60 * frailty + rng.normal(0, 20, n)).round(), "m": late}
    columns |= {"r": np.isnan(late) * 1, "rash": rng.random(n) < 0.1 + 0.4 * (arms == 2), "arms": arms}
    return pd.DataFrame(columns | {"cens": (event < end) * 1, "days": days})


@pytest.fixture(scope="module")
def study():
    return guessed(bx.study(trial()))


def test_a_trial_opens_with_its_design_and_timing(study):
    design = [study.settings[name] for name in ("outcome", "time", "exposure", "randomised")]
    assert design == ["cens", "days", "arms", True]
    assert timing_of(study) == Timing(("age",), ("arms",), ("cd420", "m", "r", "rash"), True)
    assert not has_written_edits(study)


def test_what_was_known_afterwards_does_not_lead_and_a_saved_study_agrees(study, tmp_path):
    timed = study.changed({"resamples": 20})
    assert "cd40" in timed.assessment.summary
    assert "cd420" not in timed.assessment.summary
    assert "Known only afterwards, and so not tried as risk factors: cd420, m, r and rash." in timed.assessment.remarks
    assert re.search("cd420.*, which comes? after it", timed.changed({"time": None}).assessment.summary)
    opened = bx.open_study(bx.save_study(timed, tmp_path / "trial.json"), trial())
    assert (opened.knowledge, opened.network.arcs) == (timed.knowledge, timed.network.arcs)
    with pytest.warns(UserWarning, match="lacks “wt”"):
        assert "wt" not in bx.open_study(tmp_path / "trial.json", trial().drop(columns="wt")).knowledge.names


def test_a_correction_outlasts_a_change_of_outcome(study):
    corrected = timing_of(study)._replace(fixed=("age", "wt"), afterwards=("m", "r", "rash"))
    before = study.changed(knowledge=bx.Knowledge(tiers=tiers_of(corrected, study)))
    assert has_written_edits(before)
    after = with_timing_kept(before, before.changed(before.for_outcome("rash")))
    fixed, baseline, _, ending, afterwards = after.knowledge.tiers
    assert (fixed, ending) == (("age", "wt"), ("rash",))
    assert "cd420" in baseline and {"cens", "days"} <= set(afterwards)


def test_tiers_of_another_form_are_left_alone(study):
    before = study.changed(knowledge=bx.Knowledge(tiers=[["age"], ["cens"]]))
    assert timing_of(before) is None
    assert with_timing_kept(before, before.changed(before.for_outcome("rash"))).knowledge == before.knowledge


def test_a_diagnosis_is_not_put_after_its_signs_and_numbered_columns_are_no_series():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(80, 4)), columns=["age", "x0", "x1", "x2"]).assign(diagnosis=[0, 1] * 40)
    study = guessed(bx.study(frame))
    assert (study.outcome, timing_of(study)) == ("diagnosis", Timing(fixed=("age",)))
    assert not guessed(bx.study(frame[["x0", "x1"]])).knowledge
