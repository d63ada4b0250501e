"""A real Dask cluster of two worker processes, on loopback."""

import gc
import socket
import time
from contextlib import nullcontext

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import bnexplore as bx
from bnexplore.core.tasks import distribute, one_job, watching
from bnexplore.data.dataset import Dataset
from bnexplore.data.table import Table
from tests.report.cohort import followed_cohort

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
DATA = bx.prepare(bx.example("heart"), "target")
ANALYSES = {
    "bootstrap": lambda: bx.bootstrap(DATA, algorithm="hc", resamples=30, reprepare=True).links,
    "noise floor": lambda: floors(resamples=4),
    "grid": lambda: bx.grid(DATA, {"bins": [2, 3], "score": ["bic", "aic"], "algorithm": ["hc", "ges"]}).links,
    "chains": lambda: bx.posterior(DATA, method="random", max_parents=3).arcs,
    "regression": lambda: bx.bootstrap(followed(), algorithm="hc", score="regression", resamples=12).links,
    "gaussian": lambda: bx.bootstrap(followed(), score="gaussian", resamples=12, reprepare=True).links,
    "no bins": lambda: bx.grid(followed(), {"bins": [2, 3, "no bins"], "algorithm": ["hc", "ges", "pc"]}).links,
    "chains without bins": lambda: bx.posterior(followed(), method="random", score="gaussian").arcs,
    "verdicts": lambda: bx.assess(DATA).links,
}


def followed():
    """A time to event, with missing values."""
    return bx.prepare(followed_cohort(), "died", time="days", event="yes")


def floors(**settings):
    """Shuffled copies are made in three ways: as they are, selected anew, and prepared anew."""
    selected = bx.prepare(bx.example("pima").iloc[:80], "Outcome", keep=3, missing="median")
    cases = (DATA, False), (selected, False), (selected, True)
    return pd.DataFrame([bx.bootstrap(data, algorithm="hc", reprepare=anew, **settings).floor for data, anew in cases])


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("analysis", ANALYSES)
def test_results_are_those_of_the_threads(client, analysis):
    before = tasks_done(client)
    with bx.cluster(client.scheduler.address):
        on_cluster = ANALYSES[analysis]()
    assert tasks_done(client) > before + 2
    wait_until(lambda: tables_held(client) == 0)
    assert_frame_equal(on_cluster, ANALYSES[analysis](), check_exact=True)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def tables_held(client):
    def count(dask_worker):
        gc.collect()
        return len(dask_worker.data) + sum(type(it) in (Dataset, Table) for it in gc.get_objects())

    return sum(client.run(count).values()) + client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


@pytest.mark.parametrize("stopped", [False, True])
def test_the_cluster_drops_the_table_when_its_job_ends(client, stopped):
    held = []

    def watch(done, total, unit):
        if done and not held:
            held.append(tables_held(client))
            if stopped:
                raise KeyboardInterrupt

    with bx.cluster(client.scheduler.address):
        with watching(watch), pytest.raises(KeyboardInterrupt) if stopped else nullcontext() as traceback:  # noqa: F841
            ANALYSES["bootstrap"]()
        assert held[0] > 0
        wait_until(lambda: tables_held(client) == 0)


def test_rounds_of_one_job_send_their_data_once(client):
    class Counted:
        sendings = 0

        def __reduce__(self):
            self.sendings += 1
            return int, (5,)

    with bx.cluster(client.scheduler.address), one_job():
        shared = Counted()
        assert [distribute(pow, shared, [1, 2], "powers") for _ in range(3)] == [[5, 25]] * 3
    assert shared.sendings == 1


def test_a_cluster_that_loses_its_last_worker_gives_an_error():
    deadline = time.monotonic() + 60

    def lose(done, total, unit):
        assert time.monotonic() < deadline, "Still waiting."
        if done and alive:
            local.sync(alive.pop().close)

    with LocalCluster(n_workers=1, processes=False, protocol="tcp://", **LOOPBACK) as local:
        alive = [local.workers[0]]
        with bx.cluster(local.scheduler_address, timeout=2), watching(lose):
            for _ in ("midway", "afterwards"):
                with pytest.raises(bx.InputError, match="no worker left"):
                    distribute(lambda seconds, _: time.sleep(seconds), 0.05, range(1000), "naps")


def test_a_worker_killed_midway_changes_nothing(client):
    alive = [next(iter(client.run(lambda: psutil.Process().pid).values()))]

    def kill_one(done, total, unit):
        if alive and 0 < done < total / 2:
            psutil.Process(alive.pop()).kill()

    with bx.cluster(client.scheduler.address), watching(kill_one):
        on_cluster = bx.bootstrap(DATA, resamples=600).links
    assert not alive
    assert_frame_equal(on_cluster, bx.bootstrap(DATA, resamples=600).links, check_exact=True)


def test_an_unreachable_scheduler_gets_a_clear_error():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(bx.InputError, match="No Dask scheduler answers"), bx.cluster(address, timeout=0.5):
            pass
