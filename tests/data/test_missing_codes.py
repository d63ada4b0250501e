import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.data.examples import cards
from bnexplore.data.table import table_from_frame


def spread(low, high, digits=0):
    return np.linspace(low, high, 200).round(digits)[np.random.default_rng(0).permutation(200)].tolist()


def codes_in(values):
    return table_from_frame(pd.DataFrame({"x": values})).entries[0].missing_codes


@pytest.mark.parametrize(
    ("honest", "codes"),
    [
        (spread(18, 88), [999]),
        (spread(18, 99), [-9]),
        (spread(18, 45), [99, 99]),
        (spread(18, 90), [-1, -1]),
        (spread(126, 564), [999] * 10),
        (spread(17, 48, 1), [888, 999, 999]),
        (spread(17, 48, 1), [-99, -9, 999.9]),
        (spread(-15, 10, 1), [-999]),
        (spread(0, 3000), [-9] * 3),
        ([0, 1] * 50, [9]),
        ([1, 2] * 50, [-9, 99]),
        ([1, 2, 3, 4] * 25, [9] * 6),
        (["yes", "no"] * 50, ["999"]),
        (list(map(str, spread(18, 88))), ["999"]),
    ],
)
def test_a_plain_code_is_found(honest, codes):
    assert codes_in(honest + codes) == tuple(dict.fromkeys(map(str, codes)))


@pytest.mark.parametrize(
    "values",
    [
        pytest.param([*spread(90, 450), 999], id="one high platelet count"),
        pytest.param([*spread(20, 850), 999, 999], id="platelets"),
        pytest.param([*spread(60, 85), 99, 99], id="two 99-year-olds"),
        pytest.param([*spread(18, 65), 99], id="one 99-year-old"),
        pytest.param([94, 95, 96, 97, 99] * 20, id="saturation"),
        pytest.param([*spread(-6, 6), -9, -9], id="base excess"),
        pytest.param([-1, 0, 1] * 30, id="a scale about zero"),
        pytest.param([*spread(0, 30), -1, -1], id="a difference"),
        pytest.param([0, 1, 3, 9] * 25, id="doses"),
        pytest.param([0, 1, 2, 3] * 25 + [9], id="a count"),
        pytest.param([0, 99] * 50, id="two values"),
        pytest.param([1.5, 2.5, 3.5, 999], id="too few rows to tell"),
        pytest.param(["A12", "250", "999"] * 30, id="diagnosis codes"),
        pytest.param(pd.Categorical([0, 1, 9] * 30), id="declared categories"),
    ],
)
def test_an_honest_value_stays(values):
    assert codes_in(values) == ()


def test_honest_tables_lose_nothing():
    rng = np.random.default_rng(0)
    scales = rng.uniform(0.5, 6, 300)
    skewed = pd.DataFrame(np.exp(rng.normal(scales, rng.uniform(0.2, 1, 300), (150, 300))).round())
    for frame in (skewed, *map(bx.example, cards())):
        assert [entry.name for entry in table_from_frame(frame).entries if entry.missing_codes] == []


def test_a_code_gives_the_result_of_an_empty_cell_is_said_and_can_be_undone():
    empty = pd.DataFrame({"age": [*spread(18, 88), *[np.nan] * 9], "died": np.arange(209) % 2})
    coded = empty.fillna(999)
    data = bx.prepare(coded, "died")
    assert data.frame.equals(bx.prepare(empty, "died").frame)
    assert data.notes == ("Read as “not known”, being a usual code and unlike the other values: 999 in “age”.",)
    undone = bx.prepare(coded, "died", variables={"age": {"missing_codes": []}})
    assert (undone.account.cells_filled, undone.notes) == (0, ())


def test_a_code_that_could_be_real_is_kept_and_pointed_out():
    data = bx.prepare(pd.DataFrame({"platelets": [*spread(20, 600), 999, 999], "died": np.arange(202) % 2}))
    assert data.account.cells_filled == 0
    assert data.cautions[0].text.startswith("In “platelets”, does 999 mean “not known”?")
