import numpy as np
import pytest

import bnexplore as bx
from tests.data.test_cautions import cohort


def with_time(name):
    frame = cohort()
    return frame.assign(**{name: (np.random.default_rng(1).exponential(300, 300) / (1 + 4 * frame["died"])).round(1)})


@pytest.mark.parametrize(
    "name",
    [
        *("time", "Time (days)", "futime", "FollowUpDays", "follow_up", "Length of follow-up (years)", "os_months"),
        *("days to death", "time_to_event", "Survival time", "Days to last follow-up", "time at risk", "time to died"),
        *("dtime", "d.time", "rtime", "OS", "PFS", "lenfol", "TIMEDTH", "days", "weeks", "years"),
    ],
)
def test_a_follow_up_time_starts_left_out(name):
    data = bx.prepare(with_time(name), "died")
    assert name not in data.variables
    assert data.notes[0].startswith(f"Left out, follow-up time: “{name}”; it ends when the outcome occurs")
    assert data.cautions == ()


@pytest.mark.parametrize(
    "name",
    [
        *("prothrombin time", "pack years", "days of fever", "length of stay", "time to antibiotics"),
        *("follow-up HbA1c", "predicted survival", "5-FU days", "operating time"),
    ],
)
def test_other_times_stay(name):
    assert name in bx.prepare(with_time(name), "died").variables


def test_a_follow_up_time_stays_as_the_outcome_with_no_outcome_and_on_request():
    frame = with_time("futime")
    assert "futime" in bx.prepare(frame, "futime").variables
    assert "futime" in bx.prepare(frame).variables
    asked = bx.prepare(frame, "died", variables={"futime": {"use": True}})
    assert "futime" in asked.variables
    assert asked.cautions[0].text.startswith("Is “futime” a follow-up time")


def test_a_bare_time_stays_unless_it_goes_with_a_categorical_outcome():
    frame = with_time("time").drop(columns="died")
    assert "time" in bx.prepare(frame, "arm").variables
    assert "time" in bx.prepare(frame.assign(stay=frame["time"] + frame["age"]), "stay").variables


def test_no_setting_or_resample_brings_a_follow_up_time_back():
    data = bx.prepare(with_time("time"), "died")
    assert "time" not in bx.bootstrap(data, algorithm="hc", resamples=5, reprepare=True).variables
    assert "time" not in bx.sweep(data, "sample_size", [20], algorithm="hc").networks.variables


@pytest.mark.parametrize("reverse", [False, True])
def test_of_exact_copies_one_is_analysed_and_the_outcome_is_never_the_one_to_go(reverse):
    frame = cohort()
    frame = frame.assign(rx=frame["arm"] == "drug", alive=1 - frame["died"], weight_lb=frame["weight"] * 2.2)
    data = bx.prepare(frame.iloc[:, ::-1] if reverse else frame, "died")
    assert set(data.variables) == set(cohort())
    said = [note.partition(";")[0] for note in data.notes[:2]]
    assert said == ["Left out, mirrors “arm”: “rx”", "Left out, mirrors “died”: “alive”"]
    assert {"rx", "arm"} & set(bx.prepare(frame, "died", variables={"rx": {"use": True}}).variables) == {"rx"}


def test_a_near_copy_and_a_chance_copy_stay():
    frame = cohort(3000)
    frame = frame.assign(given=frame["arm"].mask(frame.index == 7, "none"), a=frame.index == 3, b=frame.index == 3)
    assert len(bx.prepare(frame, "died").variables) == frame.shape[1]


def test_a_copy_is_found_beside_a_near_copy_whose_name_comes_first():
    frame = cohort(30_000)
    frame["treated"] = frame["arm"]
    for row in range(3):  # Few rows are compared at first, and they may miss this one.
        frame["allotted"] = frame["arm"].mask(frame.index == row, "none")
        assert {"allotted", "arm", "treated"} & set(bx.prepare(frame, "died").variables) == {"allotted", "arm"}


def test_a_regrouping_of_the_exposure_is_left_out():
    frame = cohort().assign(surgical=lambda it: it["ward"] < "c")
    assert "surgical" in bx.prepare(frame, "died").variables
    assert set(bx.prepare(frame, "died", exposure="ward").variables) == set(cohort())
