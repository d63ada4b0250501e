import threading
import time
from concurrent.futures import CancelledError, Executor, Future

import pytest

from bnexplore.core.tasks import WORKERS, Workers, distribute, distributing_to, report, run_tasks, watching


def add(offset, item):
    return offset + item


def add_nested(offset, item):
    return sum(run_tasks(add, offset, range(item), "sums"))


def test_results_come_in_order_with_progress():
    reports = []
    with watching(lambda *each: reports.append(each)):
        assert run_tasks(add, 5, range(1000), "sums") == list(range(5, 1005))
    assert reports == sorted(reports)
    assert reports[-1] == (1000, 1000, "sums")


def test_tasks_may_run_tasks():
    assert run_tasks(add_nested, 0, range(20), "sums") == [sum(range(item)) for item in range(20)]


def test_a_watcher_that_raises_cancels_the_tasks_that_are_queued():
    queued = []

    class Stalled(Executor):
        def submit(self, *_):
            queued.append(Future())
            return queued[-1]

    def stop(*_):
        raise KeyboardInterrupt

    with distributing_to(Workers(Stalled(), 3, 1)), watching(stop), pytest.raises(KeyboardInterrupt):
        distribute(add, 0, range(1000), "sums")
    assert [future.cancelled() for future in queued] == [True] * 6


def test_an_abandoned_job_stops_inside_its_tasks():
    entered, left = threading.Event(), threading.Event()

    def endless(_, item):
        entered.set()
        try:
            for _ in range(6000):
                report(0, 1, "rounds")
                time.sleep(0.01)
        except CancelledError:
            left.set()
            raise

    def stop(*_):
        if entered.is_set():
            raise KeyboardInterrupt

    with watching(stop), pytest.raises(KeyboardInterrupt):
        run_tasks(endless, None, range(2), "tasks")
    assert left.wait(30)


def test_a_job_does_not_wait_for_the_tasks_of_another_and_leaves_no_threads():
    release, entered, used = threading.Event(), threading.Semaphore(0), set()

    def blocked(*_):
        used.add(threading.current_thread())
        entered.release()
        release.wait(60)

    other = threading.Thread(target=run_tasks, args=(blocked, None, range(max(WORKERS, 2)), "waits"))
    other.start()
    try:
        assert entered.acquire(timeout=30)
        assert run_tasks(add, 1, range(4), "sums") == [1, 2, 3, 4]
        assert other.is_alive()
    finally:
        release.set()
    other.join()
    for thread in used:
        thread.join(30)
        assert not thread.is_alive()
