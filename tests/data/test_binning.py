import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bnexplore as bx
from bnexplore.data.binning import discretise
from bnexplore.data.codes import GAP
from bnexplore.data.column import Column


def binned(values, bins=3, binning="quantile", **fields):
    return discretise(Column("x", "x", np.asarray(values, float), **fields), bins, binning)


def without_empty_bins(codes):
    return np.unique(codes, return_inverse=True)[1]


def has_a_heap(values, bins):
    first, last = np.quantile(values, [1 / bins, 1 - 1 / bins])
    return first == min(values) or last == max(values)


@pytest.mark.parametrize("name", ["heart", "pima", "breast_cancer"])
@pytest.mark.parametrize("bins", [2, 3, 4, 5, 8])
def test_the_examples_are_cut_as_qcut_cuts_them(name, bins):
    for _, series in bx.example(name).select_dtypes("number").items():
        values = series.dropna()
        expected = pd.qcut(values, bins, labels=False, duplicates="drop")
        assert np.array_equal(binned(values, bins)[1], without_empty_bins(expected)) or has_a_heap(values, bins)
        assert bins > 3 or not has_a_heap(values, bins)  # The published bins are three.


@given(st.lists(st.integers(-20, 20), min_size=2, max_size=60), st.sampled_from([2, 4, 8]))
def test_ties_are_cut_as_qcut_cuts_them(values, bins):
    expected = without_empty_bins(pd.qcut(values, bins, labels=False, duplicates="drop"))
    variable, codes = binned(values, bins)
    if not has_a_heap(values, bins):
        assert np.array_equal(codes, expected)
    assert min(len(set(values)), 2) <= len(variable.levels) <= bins
    assert set(codes) == set(range(len(variable.levels)))


@pytest.mark.parametrize(
    ("values", "levels"), [([0] * 8 + [1, 2], ("≤ 0", "> 0")), ([0, 1] + [2] * 8, ("≤ 1", "> 1")), ([4, 4], ("all",))]
)
def test_ties_that_would_leave_one_bin_still_split(values, levels):
    assert binned(values)[0].levels == levels


@pytest.mark.parametrize(
    ("values", "bins", "sizes"),
    [
        ([0] * 45 + [*range(1, 57)], 3, [45, 28, 28]),
        ([*range(1, 57)] + [100] * 45, 3, [28, 28, 45]),
        ([0] * 40 + [*range(1, 21)] + [100] * 40, 4, [40, 10, 10, 40]),
        ([0] * 94 + [*range(1, 7)], 3, [94, 6]),
    ],
)
def test_an_extreme_that_fills_a_bin_has_it_alone(values, bins, sizes):
    assert np.bincount(binned(values, bins)[1]).tolist() == sizes


def test_levels_carry_their_ranges_and_units():
    assert binned(range(1, 10), unit="mm")[0].levels == ("≤ 3 mm", "> 3 to 6 mm", "> 6 mm")


def test_equal_widths_match_cut():
    values = np.random.default_rng(0).normal(size=500)
    assert np.array_equal(binned(values, 4, "width")[1], pd.cut(values, 4, labels=False))
    assert binned([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7], 3, "width")[1].tolist() == [0, 0, 0, 1, 1, 2, 2]


def test_gaps_neither_move_the_cuts_nor_get_a_bin():
    variable, codes = binned([np.nan, *range(1, 10), np.nan])
    assert variable.cuts == (3, 6)
    assert codes[[0, -1]].tolist() == [GAP, GAP]
