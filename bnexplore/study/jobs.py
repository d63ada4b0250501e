"""Long work that outlives the run of the page that asked for it.

Every click starts a page's run again from its first line. So the work is done on a thread of its own, and a run only
waits for it. If the next run asks for the same result, it takes over the wait.
"""

import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from math import inf
from threading import Event, Lock
from typing import Any, NamedTuple, TypeVar

from bnexplore.core.tasks import Watcher, wait_for, watching

Result = TypeVar("Result")

NEW_JOB = "new job"  # the unit of a job's first report
UNATTENDED_SECONDS = 10.0  # that a job goes on with no run to wait for it: long enough for a reload


class _Running(NamedTuple):
    key: Hashable
    future: Future[Any]
    stopped: Event


class _Run(NamedTuple):
    jobs: "Jobs"
    meanwhile: Callable[[], object]


_run: ContextVar[_Run | None] = ContextVar("run", default=None)


class Jobs:
    """One browser tab's work, a job at a time. `watcher` hears of its progress, on the job's thread.

    A job stops when a run asks for another, when a run ends without asking for it, or when no run comes.
    """

    def __init__(self, watcher: Watcher) -> None:
        self._watcher, self._lock, self._deadline = watcher, Lock(), inf
        self._job: _Running | None = None
        self._latest: _Run | None = None

    @contextmanager
    def attending(self, meanwhile: Callable[[], object]) -> Iterator[None]:
        """One run of a page. `meanwhile` is called while it waits, and raises if the run is no longer wanted."""
        with self._lock:
            self._latest, self._deadline = (run := _Run(self, meanwhile)), inf
        token, finished = _run.set(run), False
        try:
            yield
            finished = True
        finally:
            _run.reset(token)
            with self._lock:
                if self._latest is run:
                    self._latest, self._deadline = None, time.monotonic() + UNATTENDED_SECONDS
                    if finished:
                        self.stop()

    def stop(self) -> None:
        job, self._job = self._job, None
        if job:
            job.stopped.set()

    def _result(self, run: _Run, key: Hashable, work: Callable[[], Result]) -> Result:
        with self._lock:
            job = self._job_for(key, work) if self._latest is run else None
        if job:
            with suppress(CancelledError):
                return wait_for(job.future, run.meanwhile)
        run.meanwhile()  # A later run has taken over, so this one should end here.
        return work()

    def _job_for(self, key: Hashable, work: Callable[[], Any]) -> _Running:
        if self._job and self._job.key == key and not self._job.stopped.is_set():
            return self._job
        self.stop()
        stopped, thread = Event(), ThreadPoolExecutor(1, thread_name_prefix="bnexplore-job")
        self._job = job = _Running(key, thread.submit(self._do, work, stopped), stopped)
        thread.shutdown(wait=False)
        return job

    def _do(self, work: Callable[[], Result], stopped: Event) -> Result:
        def watch(done: int, total: int, unit: str) -> None:
            if stopped.is_set() or time.monotonic() > self._deadline:
                stopped.set()
                raise CancelledError
            self._watcher(done, total, unit)

        with watching(watch):
            watch(0, 0, NEW_JOB)
            return work()


def as_job(key: Hashable, work: Callable[[], Result]) -> Result:
    """`work()`, as the job of the page's run that asks. The library, and a job itself, simply do the work."""
    run = _run.get()
    return run.jobs._result(run, key, work) if run else work()
