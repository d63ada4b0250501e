import inspect
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

import bnexplore as bx
from bnexplore.compute import supervising
from bnexplore.data.sheet import EMPTY_SHEET
from bnexplore.forecast import costs, trials
from bnexplore.forecast.countdown import Countdown, in_words
from bnexplore.forecast.plans import jobs_ahead, whole_report
from bnexplore.report.assembly import build_report
from bnexplore.report.study import Origin, new_study
from bnexplore.tasks import watching
from tests.support import random_frame


@pytest.fixture
def clock():
    return SimpleNamespace(now=0.0)


def test_the_time_left_starts_at_the_estimate_and_comes_round_to_the_truth(clock):
    countdown = Countdown(lambda: clock.now)
    countdown.waiting["next job"] = {"settings": 7}
    countdown.begin({"copies": 5, "resamples": 40, "links": 3})
    assert countdown.seconds == 55
    clock.now = 5
    countdown.advance(0, 100, "resamples")
    errors = []
    for done in (10, 50, 90):  # at a second each, where the estimate was 0.4
        clock.now = 5 + done
        countdown.advance(done, 100, "resamples")
        errors.append(1 - (countdown.seconds - 10) / (100 - done))
    assert 0.5 > errors[0] > errors[1] > errors[2] > 0
    assert errors[2] < 0.05


def test_work_with_no_estimate_goes_by_its_pace(clock):
    countdown = Countdown(lambda: clock.now)
    countdown.advance(0, 10, "rounds")
    assert countdown.seconds == 0
    clock.now = 4
    countdown.advance(2, 10, "rounds")
    assert countdown.seconds == pytest.approx(16)


def test_a_sampler_past_its_estimate_gives_the_longest_wait(clock):
    countdown = Countdown(lambda: clock.now)
    countdown.begin({"steps": 20})
    shown = []
    for clock.now in (0, 10, 30):
        countdown.advance(clock.now, 200, "steps")
        shown.append((round(countdown.seconds), countdown.is_upper_bound))
    assert shown == [(20, False), (10, False), (170, True)]


def test_times_are_rounded():
    words = ["5 seconds", "25 seconds", "1 minute", "3 minutes", "25 minutes", "2 hours"]
    assert list(map(in_words, (3, 27, 58, 170, 1400, 7000))) == words


@pytest.mark.parametrize("whole", [(300, 12), (1_000_000, 40), (1000, 1000)])
def test_a_trial_finds_the_computers_speed_and_costs_little(whole, clock, monkeypatch):
    def rough(rows, n):
        return 1e-9 * rows * n * n

    def work(size):
        return lambda: setattr(clock, "now", clock.now + 7 * rough(*size))

    monkeypatch.setattr(trials, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    assert trials._scaled_trial(work, rough, whole, 24, 10_000) == pytest.approx(70_000 * rough(*whole))
    assert 0 < clock.now < 1
    assert trials._scaled_trial(None, rough, whole, 24, 0.01) == 0.01 * rough(*whole)  # too quick to try


@pytest.mark.parametrize("keep", [None, 3])
def test_the_reports_plan_lists_the_long_jobs_that_it_runs_in_the_units_that_they_report(keep):
    frame = random_frame(1, 5, 200).assign(level=np.random.default_rng(0).normal(size=200))
    values = {"outcome": "v0", "keep": keep, "resamples": 5, "ranking.resamples": 5}
    study = new_study(frame, Origin(), values, EMPTY_SHEET, bx.Knowledge())
    planned, run, units = {job.key: job for job in jobs_ahead(whole_report, study)}, [], set()
    with supervising(lambda job: nullcontext(run.append(job))), watching(lambda done, total, unit: units.add(unit)):
        build_report(study)
    assert {job.key for job in run if job.function in costs._COSTS} == {
        key for key, job in planned.items() if job.function in costs._COSTS
    }
    stages = [costs.stages_of(job) for job in planned.values() if job.function in costs._COSTS]
    assert all(stages)
    assert {unit for each in stages for unit in each} - units <= {"search", "sums", "links"}
    assert not jobs_ahead(whole_report, study)


def test_each_cost_takes_the_arguments_of_its_computation():
    for function, cost in costs._COSTS.items():
        inspect.signature(cost).bind(*inspect.signature(function).parameters)
