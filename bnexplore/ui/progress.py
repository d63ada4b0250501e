"""Says how long work will take, and shows it advance. Each update is also where Streamlit stops an abandoned run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import streamlit as st

from bnexplore.compute import Job, supervising
from bnexplore.forecast.costs import stages_of
from bnexplore.forecast.countdown import Countdown, in_words
from bnexplore.forecast.plans import Plan, jobs_ahead
from bnexplore.tasks import watching
from bnexplore.ui.state import workspace
from bnexplore.ui.studies import current_study
from bnexplore.warm_up import NOTICE, compile_the_rest, is_compiling

_QUIET_SECONDS = 0.5
_UPDATE_SECONDS = 0.1
_WORTH_SAYING = 3.0  # seconds
_READING_SECONDS = 2.0  # for which an estimate stays, before the count takes its place


class _Display:
    def __init__(self) -> None:
        self.place = st.container(key="progress").empty()
        self.plan: Plan | None = None
        self._countdown, self._estimate, self._estimate_until = Countdown(), "", 0.0
        self._started = self._updated = time.perf_counter()
        self._estimating = False

    @contextmanager
    def supervise(self, job: Job) -> Iterator[None]:
        if not self._estimating:
            self._foresee(job)
        yield
        self._countdown.begin({})
        if not self._countdown.waiting and (self._estimate or time.perf_counter() - self._started > _QUIET_SECONDS):
            self._estimate = ""
            self.place.empty()

    def show(self, done: int, total: int, unit: str) -> None:
        now = time.perf_counter()
        if is_compiling(unit):
            compile_the_rest()
            self.place.info(NOTICE, icon="spinner")
            return
        if not self._estimating:
            self._countdown.advance(done, total, unit)
        if now - self._updated > _UPDATE_SECONDS:
            self._updated = now
            if self._estimate and now < self._estimate_until:
                self.place.progress(0, self._estimate)
            elif now - self._started < _QUIET_SECONDS or (done >= total and not self._estimate):
                self.place.empty()
            elif self._estimating:
                self.place.progress(0, "Estimating the time…")
            else:
                self.place.progress(done / max(total, 1), f"{done:,} of {total:,} {unit}{self._time_left()}")

    def _foresee(self, job: Job) -> None:
        waiting, self._estimating = self._countdown.waiting, True
        try:
            stages = waiting.pop(job.key, None) or stages_of(job)
            if stages and (plan := self.plan):
                self.plan = None
                ahead = {it.key: it for it in jobs_ahead(plan, current_study(workspace())) if it.key != job.key}
                waiting |= {key: found for key, it in ahead.items() if (found := stages_of(it))}
        finally:
            self._estimating = False
        self._countdown.begin(stages)
        if not self._estimate and (seconds := self._countdown.seconds) >= _WORTH_SAYING:
            self._estimate = f"This will take about {in_words(seconds)}. Changing a setting or the page stops it."
            self._estimate_until = time.perf_counter() + _READING_SECONDS
            self.place.progress(0, self._estimate)

    def _time_left(self) -> str:
        seconds, bound = self._countdown.seconds, "at most" if self._countdown.is_upper_bound else "about"
        return f" · {bound} {in_words(seconds)} left" if seconds >= _WORTH_SAYING else ""


_display: ContextVar[_Display | None] = ContextVar("display", default=None)


def expect(plan: Plan) -> None:
    """Each long computation gets an estimate unasked. Before several in a row, this makes it one for all of them."""
    if display := _display.get():
        display.plan = plan


@contextmanager
def showing_progress() -> Iterator[None]:
    token = _display.set(display := _Display())
    try:
        with watching(display.show), supervising(display.supervise):
            yield
    finally:
        _display.reset(token)
        display.place.empty()
