import time
from weakref import WeakSet

import numpy as np
import pytest

from bnexplore.core import cache
from bnexplore.core.cache import ABSENT, Cache
from bnexplore.study.cache import footprint

MEGABYTE = 1_000_000


@pytest.fixture(autouse=True)
def small_allowance(monkeypatch):
    monkeypatch.setattr(cache, "SHARED_BYTES", 10 * MEGABYTE)
    monkeypatch.setattr(cache, "_caches", WeakSet())


def run_page(tab, key, megabytes=1, seconds=1000):
    tab.remember(key, np.empty(megabytes * MEGABYTE, np.uint8), time.perf_counter() - seconds)
    tab.end_round()


def test_tabs_share_one_allowance_and_the_oldest_results_go():
    tabs = [Cache(footprint) for _ in range(3)]
    for tab in tabs:
        for move in range(20):
            run_page(tab, move)
    assert sum(tab.bytes_used for tab in tabs) // MEGABYTE == 9 + 2 * len(tabs)
    for tab in tabs:
        assert [move for move in range(20) if tab.recall(move) is not ABSENT] == list(range(15, 20))


def test_what_a_page_uses_stays_whatever_its_size_and_whatever_other_tabs_do():
    tab, other = Cache(footprint), Cache(footprint)
    run_page(tab, "large", megabytes=30)
    tab.end_round()  # a run that was cut short
    for move in range(20):
        run_page(other, move)
    assert tab.recall("large") is not ABSENT
    for move in range(3):
        run_page(tab, move)
    assert tab.recall("large") is ABSENT


def test_a_large_table_has_room_of_its_own():
    tab = Cache(footprint, own_bytes=15 * MEGABYTE)
    for move in range(30):
        run_page(tab, move)
    assert tab.bytes_used // MEGABYTE == 15 + 9 + 2


def test_a_slow_result_outlasts_quick_ones():
    tab = Cache(footprint)
    run_page(tab, "slow", seconds=100_000)
    for move in range(30):
        run_page(tab, move)
    assert tab.recall("slow") is not ABSENT
    assert tab.recall(0) is ABSENT


def test_a_shared_array_counts_once_and_later_growth_counts_too():
    tab, shared, grown = Cache(footprint), np.empty(4 * MEGABYTE, np.uint8), []
    for key, result in enumerate([(shared,), {"view": shared[:1]}, grown]):
        tab.remember(key, result, 0)
    tab.end_round()
    assert tab.bytes_used // MEGABYTE == 4
    tab.recall(2).append(np.empty(MEGABYTE, np.uint8))
    tab.end_round()
    assert tab.bytes_used // MEGABYTE == 5
