"""A real Dask cluster of two worker processes, on loopback."""

import socket

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import bnexplore as bx
from bnexplore.core.tasks import watching

DATA = bx.prepare(bx.example("heart"), "target")
ANALYSES = {
    "bootstrap": lambda: bx.bootstrap(DATA, algorithm="hc", resamples=30, reprepare=True).links,
    "noise floor": lambda: floors(resamples=4),
    "grid": lambda: bx.grid(DATA, {"bins": [2, 3], "score": ["bic", "aic"], "algorithm": ["hc", "ges"]}).links,
    "chains": lambda: bx.posterior(DATA, method="random", max_parents=3).arcs,
    "verdicts": lambda: bx.assess(DATA).links,
}


def floors(**settings):
    """Shuffled copies are made in three ways: as they are, selected anew, and prepared anew."""
    selected = bx.prepare(bx.example("pima").iloc[:80], "Outcome", keep=3, missing="median")
    cases = (DATA, False), (selected, False), (selected, True)
    return pd.DataFrame([bx.bootstrap(data, algorithm="hc", reprepare=anew, **settings).floor for data, anew in cases])


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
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
    assert_frame_equal(on_cluster, ANALYSES[analysis](), check_exact=True)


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
