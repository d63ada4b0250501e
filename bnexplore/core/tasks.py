"""Runs independent, seeded tasks on an executor, and reports progress to whoever is watching."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple, TypeVar

from threadpoolctl import ThreadpoolController

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")
Watcher = Callable[[int, int, str], None]

WORKERS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_REPORT_SECONDS = 0.25
_QUICK_SECONDS = 0.00035
_MANY_ITEMS = 32


class Workers(NamedTuple):
    executor: Executor
    size: int
    batch_seconds: float  # long enough that handing a batch over costs little
    send: Callable[[Any], Any] = lambda shared: shared  # gives what to submit in place of the data that all tasks read
    drop: Callable[[Any], object] = lambda handle: None
    check: Callable[[], object] = lambda: None  # raises if the tasks can't finish


class _Threads(threading.local):
    """Each caller has its own, which end with it. In one pool, a tab would queue behind another's long tasks."""

    def __init__(self) -> None:
        self.workers = Workers(ThreadPoolExecutor(WORKERS, thread_name_prefix="bnexplore"), WORKERS, 0.02)


_threads = _Threads()
_elsewhere: list[Workers] = []
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_sent: ContextVar[Callable[[Workers, Any], Any] | None] = ContextVar("sent", default=None)
_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Call `watcher(done, total, unit)` as work in this block advances. If it raises, the work stops."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(done: int, total: int, unit: str) -> None:
    """Tell the watcher, if there is one, how far the work has come."""
    if watcher := _watcher.get():
        watcher(done, total, unit)


def wait_for(future: Future[Result], meanwhile: Callable[[], object]) -> Result:
    """The future's result. `meanwhile` is called a few times a second, and ends the wait if it raises."""
    while not wait([future], _REPORT_SECONDS).done:
        meanwhile()
    return future.result()


def run_on_thread(work: Callable[[], Result], meanwhile: Callable[[], object], halt: Callable[[], object]) -> Result:
    """For work that can't report its own progress. If the wait is abandoned, `halt` must make the work end soon."""
    with ThreadPoolExecutor(1) as thread:
        try:
            return wait_for(thread.submit(work), meanwhile)
        except BaseException:
            halt()
            raise


@contextmanager
def distributing_to(workers: Workers) -> Iterator[None]:
    """Send the tasks of `distribute`, from every thread of this process, to these workers."""
    _elsewhere.append(workers)
    try:
        yield
    finally:
        _elsewhere.remove(workers)


@contextmanager
def one_job() -> Iterator[Callable[[Workers, Any], Any]]:
    """Within the outermost such block, data that tasks share is sent once. At its end, the workers drop it."""
    sent: dict[int, tuple[Any, Any]] = {}

    def send(workers: Workers, shared: Any) -> Any:
        if id(shared) not in sent:
            sent[id(shared)] = shared, (handle := workers.send(shared))
            ending.callback(workers.drop, handle)
        return sent[id(shared)][1]

    with ExitStack() as ending:
        sender = _sent.get() or send
        ending.callback(_sent.reset, _sent.set(sender))
        yield sender


def on_cluster() -> bool:
    return bool(_elsewhere)


def run_tasks(task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], unit: str) -> list[Result]:
    """`[task(shared, item) for item in items]`, on all cores of this machine."""
    if _inside_task.get() or len(items) < 2:
        return _run(_threads.workers, task, shared, items, unit)
    with _libraries().limit(limits=1, user_api="blas"):  # The tasks fill the cores, and BLAS's threads would spin.
        return _run(_threads.workers, task, shared, items, unit)


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def distribute(
    task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], unit: str
) -> list[Result]:
    """`run_tasks`, on a cluster if one is in use. The task changes no argument, and everything can be pickled."""
    if not _elsewhere or _inside_task.get() or len(items) < 2:
        return run_tasks(task, shared, items, unit)
    with one_job() as send:
        return _run(workers := _elsewhere[-1], task, send(workers, shared), items, unit)


def _run(
    workers: Workers, task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], unit: str
) -> list[Result]:
    """Few batches are queued at a time. If the work is abandoned, tasks on threads stop at their next `report`."""
    if _inside_task.get():
        return _run_in_turn(task, shared, items)
    if len(items) < 2:
        return [task(shared, item) for item in items]
    abandoned = threading.Event() if workers is _threads.workers else None
    results = _run_while_quick(task, shared, items, unit) if abandoned else []
    queued: deque[Future[tuple[list[Result], float]]] = deque()
    most_queued, submitted, batch_size = 2 * workers.size, len(results), 1

    def meanwhile() -> None:
        report(len(results), len(items), unit)
        workers.check()

    try:
        while len(results) < len(items):
            while submitted < len(items) and len(queued) < most_queued:
                size = min(batch_size, 1 + (len(items) - submitted) // most_queued)
                part = items[submitted : submitted + size]
                queued.append(workers.executor.submit(_run_batch, task, shared, part, abandoned))
                submitted += size
            batch, seconds = wait_for(queued[0], meanwhile)
            queued.popleft()
            results += batch
            batch_size = max(1, int(len(batch) * workers.batch_seconds / max(seconds, 1e-5)))
            report(len(results), len(items), unit)
    finally:
        if abandoned:
            abandoned.set()
        while queued:
            queued.pop().cancel()
    return results


def _run_while_quick(
    task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], unit: str
) -> list[Result]:
    """Tasks this short spend so much of their time in Python that two threads are slower than one."""
    results: list[Result] = []
    started = time.perf_counter()
    for item in items if len(items) >= _MANY_ITEMS else ():
        results.append(task(shared, item))
        report(len(results), len(items), unit)
        if time.perf_counter() - started > _QUICK_SECONDS * (len(results) + 2):
            break
    return results


def _run_batch(
    task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], abandoned: threading.Event | None
) -> tuple[list[Result], float]:
    def stop_if_abandoned(*_: object) -> None:
        if abandoned and abandoned.is_set():
            raise CancelledError

    _inside_task.set(True)  # The cores are busy already, so a task's own tasks run in turn.
    started = time.perf_counter()
    with watching(stop_if_abandoned):
        return _run_in_turn(task, shared, items), time.perf_counter() - started


def _run_in_turn(task: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]) -> list[Result]:
    results: list[Result] = []
    for item in items:
        report(len(results), len(items), "tasks")
        results.append(task(shared, item))
    return results
