import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.data.cautions import table_cautions
from bnexplore.data.table import table_from_frame
from tests.support import known_network


def cohort(n=300):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "age": rng.integers(20, 90, n),
            "weight": rng.normal(80, 12, n).round(1),
            "height": rng.normal(170, 9, n).round(),
            "arm": rng.choice(["drug", "placebo"], n),
            "ward": rng.choice(list("abcdef"), n),
            "stroke": rng.binomial(1, 0.15, n),
            "mi": rng.binomial(1, 0.1, n),
            "died": rng.binomial(1, 0.3, n),
        }
    )


def cautions(frame, outcome="died", **settings):
    return {frozenset(caution.about): caution.text for caution in bx.prepare(frame, outcome, **settings).cautions}


def test_a_clean_table_gets_none():
    assert cautions(cohort()) == {}


@pytest.mark.parametrize("n_rows", [30, 100, 400])
def test_rare_levels_that_line_up_by_chance_are_not_called_derived(n_rows):
    for seed in range(5):
        assert (
            table_cautions(table_from_frame(pd.DataFrame(np.random.default_rng(seed).random((n_rows, 40)) < 0.04)))
            == ()
        )
    found = table_cautions(table_from_frame(known_network("hepar2").sample(n_rows, 0)))
    assert [caution for caution in found if len(caution.about) > 1] == []


@pytest.mark.parametrize(
    ("make", "sources", "word"),
    [
        (lambda f: f["arm"].map({"drug": 2, "placebo": 1}), ["arm"], "mirror"),
        (lambda f: (f["weight"] * 2.2046).round(1), ["weight"], "mirror"),
        (lambda f: f["age"] >= 65, ["age"], "derived"),
        (lambda f: f["ward"].isin(["a", "e"]), ["ward"], "derived"),
        (lambda f: (f["weight"] / f["height"] ** 2 * 1e4).round(1), ["weight", "height"], "derived"),
        (lambda f: f["age"] + 30 * f["stroke"] + 20 * f["mi"], ["age", "stroke", "mi"], "derived"),
        (lambda f: f["stroke"] | f["mi"], ["stroke", "mi"], "derived"),
    ],
)
@pytest.mark.parametrize("gaps", [0, 0.05])
def test_duplicate_and_derived_columns_are_named(make, sources, word, gaps):
    frame = cohort().assign(new=make)
    found = cautions(frame.mask(np.random.default_rng(1).random(frame.shape) < gaps), outcome=None)
    assert list(found) == [{"new", *sources}]
    assert word in found[frozenset({"new", *sources})]


def test_several_rows_a_patient():
    frame = cohort().assign(patient_id=np.arange(300) // 3, visit_id=np.arange(300), site_id=np.arange(300) % 7)
    assert list(cautions(frame)) == [{"patient_id"}]
    assert "300 rows for 100 patients" in cautions(frame)[frozenset(["patient_id"])]
    assert cautions(frame.drop(columns="patient_id")) == {}


def test_too_few_rows_and_too_few_events():
    assert "60 rows are too few for 8 variables" in cautions(cohort(60))[frozenset()]
    assert "all but 3" in cautions(cohort().assign(died=np.arange(300) < 3))[frozenset(["died"])]


def test_a_sparse_export_of_a_few_records_gets_an_explanation_and_no_network():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 2, (36, 90))).mask(rng.random((36, 90)) < 0.95)
    frame = frame.assign(record_id=np.arange(36) // 4, event=["first", "later"] * 18)
    with pytest.raises(bx.InputError, match=r"36 rows are repeated rows of only 9 records.*too few for learning"):
        bx.learn(frame)
