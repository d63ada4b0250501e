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


@pytest.mark.parametrize("name", ["heart", "pima", "breast_cancer"])
@pytest.mark.parametrize("bins", [2, 3, 4, 5, 8])
def test_the_examples_are_cut_as_qcut_cuts_them(name, bins):
    for _, series in bx.example(name).select_dtypes("number").items():
        values = series.dropna()
        expected = pd.qcut(values, bins, labels=False, duplicates="drop")
        assert np.array_equal(binned(values, bins)[1], without_empty_bins(expected))


@given(st.lists(st.integers(-20, 20), min_size=2, max_size=60), st.sampled_from([2, 4, 8]))
def test_ties_are_cut_as_qcut_cuts_them(values, bins):
    expected = without_empty_bins(pd.qcut(values, bins, labels=False, duplicates="drop"))
    variable, codes = binned(values, bins)
    if expected.max() > 0:
        assert np.array_equal(codes, expected)
    else:
        assert len(variable.levels) == min(len(set(values)), 2)
    assert set(codes) == set(range(len(variable.levels)))


@pytest.mark.parametrize(
    ("values", "levels"), [([0] * 8 + [1, 2], ("≤ 0", "> 0")), ([0, 1] + [2] * 8, ("≤ 1", "> 1")), ([4, 4], ("all",))]
)
def test_ties_that_would_leave_one_bin_still_split(values, levels):
    assert binned(values)[0].levels == levels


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
