import gc
import tracemalloc
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.analysis import comparison
from bnexplore.analysis.resampling import BootstrapSettings
from bnexplore.preparation import stages
from bnexplore.search.settings import SearchSettings
from bnexplore.study.cache import new_cache


@pytest.fixture
def calls(monkeypatch):
    counts = Counter()

    def counting(name, original):
        def wrapped(*arguments):
            counts[name] += 1
            return original(*arguments)

        return wrapped

    for name in ("bin_table", "rank_variables", "select_variables", "learn_network"):
        module = stages if hasattr(stages, name) else comparison
        monkeypatch.setattr(module, name, counting(name, getattr(module, name)))
    return counts


def under(study, **settings):
    return replace(study, settings=study.settings | settings)


def test_a_change_recomputes_only_what_depends_on_it(calls):
    frame = bx.example("breast_cancer")
    study = bx.study(frame, "diagnosis")

    def work_for(algorithms=("hc",), **settings):
        expected = bx.learn(bx.prepare(frame, "diagnosis", **settings), algorithm="hc").arcs
        calls.clear()
        compared = under(study, **settings).compare([SearchSettings(algorithm=name) for name in algorithms])
        assert compared.networks[0].arcs == expected
        return dict(calls)

    everything = {"bin_table": 1, "rank_variables": 1, "select_variables": 1, "learn_network": 2}
    assert work_for() == everything
    assert work_for() == {}
    assert work_for(redundancy=1.5) == {"select_variables": 1}  # It keeps the same eleven.
    assert work_for(redundancy=0) == {"select_variables": 1, "learn_network": 2}
    assert work_for(algorithms=("hc", "ges")) == {"learn_network": 1}
    assert work_for(bins=4) == everything


def test_a_footprint_is_near_the_memory_that_results_hold():
    values = np.random.default_rng(0).normal(size=(20_000, 8)).cumsum(axis=1)
    first = bx.study(pd.DataFrame(values, columns=list("abcdefgh")))

    def filled():
        cache = new_cache(first.table)
        for bins in (2, 5):
            study = replace(under(first, bins=bins), cache=cache)
            for seed in range(4):
                study.resampled(BootstrapSettings(algorithm="hc", resamples=3, seed=seed))
            study.compare([SearchSettings(algorithm="hc")])
        cache.end_round()
        return cache

    filled()
    tracemalloc.start()
    try:
        cache = filled()
        gc.collect()
        counted, held = cache.bytes_used, tracemalloc.get_traced_memory()[0]
        del cache
        gc.collect()
        held -= tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert 0.9 * held < counted < 2 * held


def test_results_without_bins_are_shared_between_numbers_of_bins():
    study = bx.study("gbsg", score="gaussian", algorithm="hc", resamples=3, posterior={"score": "gaussian"})
    other, settings = study.changed({"bins": 5}), study.group(BootstrapSettings)
    assert other.network is study.network and other.bootstrap is study.bootstrap
    assert other.posteriors[0] is study.posteriors[0] and other.floor(settings) is study.floor(settings)
    assert other.changed({"score": "bic"}).network is not study.changed({"score": "bic"}).network


def test_the_comparison_gives_ges_the_linear_score_in_the_column_without_bins():
    last_column = bx.study("heart").compared_methods[3::4]
    assert [(it.algorithm, it.score) for it in last_column[-2:]] == [("tabu", "regression"), ("ges", "gaussian")]
    wide = bx.study("breast_cancer", keep=30)
    assert {it.score for it in wide.compared_methods[3::4]} == {"gaussian"}
    assert [it.score for it in wide.changed({"score": "regression"}).compared_methods[::4]].count("regression") == 3
