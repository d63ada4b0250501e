import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.data.examples import card, cards
from tests.support import REFERENCE, STUDY_TABLES

SHAPES = {"heart": (303, 14, 6), "breast_cancer": (569, 31, 0), "pima": (768, 9, 652), "gbsg": (686, 9, 0)}


@pytest.mark.parametrize("name", STUDY_TABLES)
def test_median_filling_gives_the_reference_codes(name):
    expected = pd.read_csv(REFERENCE / f"{name}_k3.csv")
    data = bx.prepare(bx.example(name), missing="median")
    in_file_order = data.codes[:, data.source.file_rows.argsort()]
    for column, codes in expected.items():
        ours = in_file_order[data.position(column)]
        if data.columns[data.position(column)].cuts:
            assert np.array_equal(ours, codes)
        else:  # The reference numbers a category's levels in an order of its own.
            assert np.array_equal(pd.factorize(ours)[0], pd.factorize(codes)[0])


@pytest.mark.parametrize("name", cards())
def test_an_example_is_used_whole_with_clinical_names_and_no_cautions(name):
    frame, about = bx.example(name), card(name)
    data = bx.prepare(frame, about.outcome, time=about.time, keep=99)
    assert (data.n_rows, len(data.variables), data.account.cells_filled) == SHAPES[name]
    assert data.labels == {key: column.label for key, column in about.columns.items() if key != about.time}
    assert data.notes == data.survival_notes
    assert data.settings.missing == "model"
    assert about.credit and about.licence
    assert sorted(name for tier in about.tiers for name in tier) == sorted(frame)


def test_a_misspelt_example_gets_the_nearest_name():
    with pytest.raises(bx.InputError, match="Did you mean “heart”"):
        bx.example("hart")
