import pytest

from bnexplore.study.jobs import NEW_JOB
from bnexplore.ui.progress import Pace, in_words


def after(reports, wait=0):
    """The sentence after `(second, done, total, unit)` reports."""
    now = 0
    pace = Pace(lambda: now)
    for now, *report in reports:  # noqa: B007
        pace.note(*report)
    now += wait
    return (progress := pace.progress()) and progress[1]


def test_the_time_left_follows_the_pace_and_not_a_slow_start():
    reports = [(0, 0, 130, "resamples"), *((60 + 2 * done, done, 130, "resamples") for done in range(1, 11))]
    assert after(reports[:2]) == "1 of 130 resamples"
    assert after(reports) == "10 of 130 resamples · about 4 minutes left"
    assert after([*reports, (81, 130, 130, "resamples")]) is None
    assert after([*reports, (81, 0, 0, NEW_JOB)]) is None


def test_the_outer_count_is_shown_and_a_budget_is_an_upper_bound():
    reports = [
        report
        for done in range(4)
        for report in [(done, done, 33, "steps"), (done + 0.2, 0, 4, "chains"), (done + 0.5, 2, 4, "chains")]
    ]
    assert after(reports) == "3 of 33 steps · at most 30 seconds left"


def test_a_stage_that_ended_without_a_word_gives_way_to_the_next():
    assert after([(0, 1, 9, "parent sets"), (1, 8, 9, "parent sets"), (2, 1, 5, "subsets")], wait=9) == "1 of 5 subsets"


@pytest.mark.parametrize(
    ("seconds", "words"), [(1, "5 seconds"), (56, "1 minute"), (1000, "15 minutes"), (7000, "2 hours")]
)
def test_a_time_is_rounded(seconds, words):
    assert in_words(seconds) == words
