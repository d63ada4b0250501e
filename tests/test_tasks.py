import time

import pytest

from bnexplore.tasks import run_tasks, watching


def add(offset, item):
    return offset + item


def add_nested(offset, item):
    return sum(run_tasks(add, offset, range(item), "sums"))


def test_results_come_in_order_with_progress():
    reports = []
    with watching(lambda *report: reports.append(report)):
        assert run_tasks(add, 5, range(1000), "sums") == list(range(5, 1005))
    assert reports == sorted(reports)
    assert reports[-1] == (1000, 1000, "sums")


def test_tasks_may_run_tasks():
    assert run_tasks(add_nested, 0, range(20), "sums") == [sum(range(item)) for item in range(20)]


def test_a_watcher_that_raises_stops_the_work():
    def slow(started, item):
        started.append(item)
        time.sleep(0.03)

    def stop(*_):
        raise KeyboardInterrupt

    with watching(stop), pytest.raises(KeyboardInterrupt):
        run_tasks(slow, started := [], range(1000), "naps")
    time.sleep(0.2)
    assert len(started) < 500
