import gc
import tracemalloc
from collections import Counter
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore import compute
from bnexplore.analysis.bootstrap import BootstrapSettings, run_bootstrap
from bnexplore.analysis.comparison import method_grid
from bnexplore.data.settings import DataSettings
from bnexplore.data.table import table_from_frame
from bnexplore.search.settings import SearchSettings


@pytest.fixture
def calls(monkeypatch):
    counts = Counter()

    def counting(name, original):
        def wrapped(*arguments):
            counts[name] += 1
            return original(*arguments)

        return wrapped

    for name in ("bin_table", "rank_variables", "select_variables", "attempt"):
        monkeypatch.setattr(compute, name, counting(name, getattr(compute, name)))
    return counts


def test_a_change_recomputes_only_what_depends_on_it(calls):
    frame = bx.example("breast_cancer")
    computations = compute.Computations(table_from_frame(frame))

    def work_for(algorithms=("hc",), **settings):
        calls.clear()
        data = computations.dataset(DataSettings(outcome="diagnosis", **settings))
        comparison = computations.comparison(data, method_grid(SearchSettings(), algorithms, ["bic"]), bx.Knowledge())
        assert comparison.networks[0].arcs == bx.learn(bx.prepare(frame, "diagnosis", **settings), algorithm="hc").arcs
        return dict(calls)

    everything = {"bin_table": 1, "rank_variables": 1, "select_variables": 1, "attempt": 2}
    assert work_for() == everything
    assert work_for() == {}
    assert work_for(redundancy=1.5) == {"select_variables": 1}  # It keeps the same eleven.
    assert work_for(redundancy=0) == {"select_variables": 1, "attempt": 2}
    assert work_for(algorithms=("hc", "ges")) == {"attempt": 1}
    assert work_for(bins=4) == everything


def test_a_footprint_is_near_the_memory_that_results_hold():
    values = np.random.default_rng(0).normal(size=(20_000, 8)).cumsum(axis=1)
    table = table_from_frame(pd.DataFrame(values, columns=list("abcdefgh")))

    def filled():
        computations = compute.Computations(table)
        for bins in (2, 5):
            data = computations.dataset(DataSettings(bins=bins))
            for seed in range(4):
                computations.learned(run_bootstrap, data, BootstrapSettings(algorithm="hc", resamples=3, seed=seed))
            computations.comparison(data, [SearchSettings(algorithm="hc")], bx.Knowledge())
        computations.store.end_round()
        return computations

    filled()
    tracemalloc.start()
    try:
        computations = filled()
        gc.collect()
        counted, held = computations.store.bytes_used, tracemalloc.get_traced_memory()[0]
        del computations
        gc.collect()
        held -= tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert 0.9 * held < counted < 2 * held


def test_a_rehearsal_lists_what_is_missing_and_computes_none_of_it(calls):
    real = compute.Computations(table_from_frame(bx.example("heart")))
    known = real.get(np.ones, 1)
    rehearsal = compute.Rehearsal(real)
    data = rehearsal.dataset(DataSettings())
    assert data is real.dataset(DataSettings())
    assert rehearsal.get(np.ones, 1) is known
    assert rehearsal.get(np.ones, 2) is None
    rehearsal.comparison(data, [SearchSettings(algorithm="hc")], bx.Knowledge())
    assert not calls["attempt"]

    run = []
    with compute.supervising(lambda job: nullcontext(run.append(job))):
        real.get(np.ones, 1), real.get(np.ones, 2)
        real.comparison(data, [SearchSettings(algorithm="hc")], bx.Knowledge())
    assert len(run) == 2
    assert run == rehearsal.jobs
