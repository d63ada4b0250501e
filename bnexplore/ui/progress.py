"""Shows long work advance. The time left comes from the pace that the work has kept so far."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import streamlit as st

from bnexplore.core.tasks import watching
from bnexplore.core.wording import counted
from bnexplore.study.jobs import NEW_JOB, Jobs
from bnexplore.warm_up import NOTICE, compile_the_rest, is_compiling

_QUIET_SECONDS, _UPDATE_SECONDS = 0.5, 0.1
_TO_SHOW_A_PACE, _WORTH_SAYING, _LEAST_PATIENCE = 1.0, 3.0, 2.0  # seconds
_BUDGETS = ("steps",)  # A sampler stops early once it has converged.


class _Count(NamedTuple):
    done: int
    total: int
    began: float
    base: tuple[float, int]  # the time and the count that the pace is measured from
    advanced: float  # when `done` last rose
    due: float  # when it is taken to be over, unless it reports again


class Pace:
    """Work counts in several units at once, such as resamples and each one's restarts. The outermost is shown."""

    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self._clock, self._counts, self.unit = clock, dict[str, _Count](), ""

    def note(self, done: int, total: int, unit: str) -> None:
        if unit == NEW_JOB:
            self._counts = {}
        now, last = self._clock(), self._counts.get(unit)
        if last is None or done < last.done or total != last.total:
            last = _Count(done, total, now, (now, done), now, now)
        # Setting up and compiling come before the first step, and say nothing of the pace.
        base = last.base if last.done and not is_compiling(unit) else (now, done)
        advanced = now if done > last.done else last.advanced
        due = now + max(_LEAST_PATIENCE, 3 * (now - last.advanced))
        self._counts, self.unit = self._counts | {unit: _Count(done, total, last.began, base, advanced, due)}, unit

    def progress(self) -> tuple[float, str] | None:
        """The share that is done and its sentence, or None if nothing is under way."""
        now = self._clock()
        live = [
            (count, unit)
            for unit, count in self._counts.items()
            if count.done < count.total and (now < count.due or unit == self.unit)
        ]
        if not live:
            return None
        count, unit = min(live, key=lambda it: it[0].began)
        text = f"{count.done:,} of {count.total:,} {unit}"
        seconds, gained = count.advanced - count.base[0], count.done - count.base[1]
        if gained and seconds >= _TO_SHOW_A_PACE:
            left = (count.total - count.done) * seconds / gained
            bound = "at most" if unit in _BUDGETS else "about"
            text += f" · {bound} {in_words(left)} left" * (left >= _WORTH_SAYING)
        return count.done / count.total, text


def in_words(seconds: float) -> str:
    """No more precise than an estimate can be."""
    if seconds < 55:
        return f"{5 * max(round(seconds / 5), 1)} seconds"
    minutes = round(seconds / 60)
    if minutes < 90:
        return counted(minutes if minutes < 10 else 5 * round(minutes / 5), "minute")
    return counted(round(seconds / 3600), "hour")


@contextmanager
def showing_progress(jobs: Jobs, pace: Pace) -> Iterator[None]:
    """Each update is also where Streamlit ends a run that is no longer wanted."""
    place = st.container(key="progress").empty()
    started = updated = time.perf_counter()

    def show() -> None:
        nonlocal updated
        updated = time.perf_counter()
        if is_compiling(pace.unit):
            compile_the_rest()
            place.info(NOTICE, icon="spinner")
        elif updated - started > _QUIET_SECONDS and (progress := pace.progress()):
            place.progress(*progress)
        else:
            place.empty()

    def watch(done: int, total: int, unit: str) -> None:
        """For the work that a page does itself, such as reading a file."""
        pace.note(done, total, unit)
        if is_compiling(unit) or time.perf_counter() - updated > _UPDATE_SECONDS:
            show()

    try:
        with jobs.attending(show), watching(watch):
            yield
    finally:
        place.empty()
