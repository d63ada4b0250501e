from collections import Counter

import numpy as np
import pytest

import bnexplore as bx
from bnexplore import compute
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


def test_memory_is_bounded_and_the_oldest_result_goes_first():
    computations = compute.Computations(table_from_frame(bx.example("heart")), max_bytes=1_000_000)
    results = [computations.get(np.ones, 20_000 + i) for i in range(50)]
    assert 800_000 < computations.bytes_used <= 1_000_000
    assert computations.get(np.ones, 20_049) is results[-1]
    assert computations.get(np.ones, 20_000) is not results[0]
