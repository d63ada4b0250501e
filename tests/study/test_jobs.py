from contextlib import suppress
from threading import Event

import pytest

from bnexplore.core.errors import InputError
from bnexplore.core.tasks import report
from bnexplore.study import jobs as module
from bnexplore.study.jobs import Jobs, as_job

PATIENCE = 60


class Click(BaseException):
    """How Streamlit ends a run."""


def click():
    raise Click


class Work:
    def __init__(self):
        self.starts, self.may_finish, self.ended = 0, Event(), Event()

    def __call__(self):
        self.starts += 1
        try:
            while not self.may_finish.wait(0.005):
                report(0, 1, "resamples")
            return "result"
        finally:
            self.ended.set()


@pytest.fixture
def interrupted(monkeypatch):
    """A job whose run a click has ended."""
    monkeypatch.setattr(module, "UNATTENDED_SECONDS", 10 * PATIENCE)
    jobs, work = Jobs(lambda *_: None), Work()
    with suppress(Click), jobs.attending(click):
        as_job("floor", work)
    yield jobs, work
    work.may_finish.set()


def test_the_next_run_takes_over_the_wait(interrupted):
    jobs, work = interrupted
    with jobs.attending(work.may_finish.set):
        assert as_job("floor", work) == "result"
    assert work.starts == 1


def test_another_job_stops_it(interrupted):
    jobs, work = interrupted
    with jobs.attending(lambda: None):
        assert as_job("other settings", lambda: work.ended.wait(PATIENCE))


def test_a_run_that_does_not_ask_stops_it_and_a_later_one_starts_it_again(interrupted):
    jobs, work = interrupted
    with jobs.attending(click):
        pass
    assert work.ended.wait(PATIENCE)
    with jobs.attending(work.may_finish.set):
        assert as_job("floor", work) == "result"
    assert work.starts == 2


def test_it_stops_when_no_run_comes(interrupted, monkeypatch):
    jobs, work = interrupted
    monkeypatch.setattr(module, "UNATTENDED_SECONDS", 0)
    with suppress(Click), jobs.attending(click):
        as_job("floor", work)
    assert work.ended.wait(PATIENCE)


def test_a_run_that_has_been_overtaken_leaves_the_job_alone(interrupted):
    jobs, work = interrupted
    with jobs.attending(click):
        late = module._run.get()
        with jobs.attending(work.may_finish.set):
            with pytest.raises(Click):
                jobs._result(late, "earlier settings", work)
            assert as_job("floor", work) == "result"
    assert work.starts == 1


def test_a_refusal_reaches_the_page():
    def refuse():
        raise InputError("No.")

    with Jobs(lambda *_: None).attending(lambda: None), pytest.raises(InputError, match="No"):
        as_job("key", refuse)
