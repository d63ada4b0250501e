import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bnexplore as bx
from bnexplore.data.settings import MISSING_RULES
from bnexplore.data.table import table_from_frame

N = 200
RNG = np.random.default_rng(0)


def reason(name, values):
    found = table_from_frame(pd.DataFrame({name: values})).entries[0].reason
    return found and found.heading


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("x", RNG.permutation(N) + 1, "Identifier"),
        ("x", RNG.choice(9 * 10**8, N, replace=False) + 10**8, "Identifier"),
        ("x", [f"P-{i:03}" for i in range(N)], "Identifier"),
        ("PatientID", RNG.integers(0, 80, N), "Identifier"),
        ("record_no", RNG.integers(0, 80, N), "Identifier"),
        ("x", [f"seen on the ward, day {i}" for i in range(N)], "Free text"),
        ("x", pd.date_range("2020-01-01", periods=N, tz="UTC"), "Date"),
        ("x", [f"{1 + i % 28}/03/2021" for i in range(N)], "Date"),
        ("x", [datetime.date(2020, 1, 1 + i % 9) for i in range(N)], "Date"),
        ("x", [7] * N, "Constant"),
        ("x", ["yes", "Yes ", None, "YES"] * 50, "Constant"),
        ("x", [None] * N, "Empty"),
        ("x", np.where(np.arange(N) % 3, np.nan, RNG.normal(size=N)), "Mostly empty"),
        ("x", [*map(str, RNG.integers(0, 50, N - 2)), "clotted", "clotted"], "Numbers mixed with text"),
        ("x", [f"code {i % 150}" for i in range(900)], "Too many categories"),
        ("x", RNG.normal(size=N), None),
        ("x", RNG.choice(10**6, N, replace=False), None),
        ("x", np.where(np.arange(N) % 2, np.nan, RNG.normal(size=N)), None),
        ("lipid", RNG.integers(0, 80, N), None),
        ("case", RNG.integers(0, 2, N), None),
        ("site_id", RNG.integers(0, 4, N), None),
        ("x", [*map(str, range(9)), ">8"] * 20, None),
        ("x", ["None", "mild"] * 100, None),
    ],
)
def test_what_starts_left_out_and_why(name, values, expected):
    assert reason(name, values) == expected


def test_a_column_that_is_left_out_can_be_used_on_request():
    frame = pd.DataFrame({"seen": pd.date_range("2020-01-01", periods=366), "n": range(366)})
    data = bx.prepare(frame, bins=2, variables={"seen": {"use": True}, "n": {"always_keep": True}})
    assert data.variables == ["seen", "n"]
    assert data.columns[0].cuts[0] == pytest.approx(2020.5, abs=0.01)


def test_a_category_keeps_its_levels_and_their_order_even_if_unseen():
    frame = pd.DataFrame({"a": pd.Categorical(["z"] * 9, ["z", "b"]), "b": pd.Categorical(range(9), range(9)[::-1])})
    assert [column.levels for column in bx.prepare(frame).columns] == [("z", "b"), tuple("876543210")]


def test_odd_names_and_dtypes():
    columns = [
        pd.Series([True, False, None, True, False, True] * 5, dtype="boolean"),
        pd.Series([Decimal("1.5"), 2, "3", None, 4.5, 7] * 5),
        pd.Series([1.5, np.inf, 3, 4, -np.inf, 6] * 5),
        pd.Series([["a"], ["b"], ["b"]] * 10),
        pd.Series(["grade 10", "grade 2", "?"] * 10),
        pd.Series(pd.to_timedelta([1, 2, 3, 4, 5, 6] * 5, unit="D")),
    ]
    data = bx.prepare(pd.concat(columns, axis=1).set_axis(["x", "x", 3, ("a", "b"), "", "x (2)"], axis=1), bins=2)
    assert {column.name: column.levels for column in data.columns} == {
        "x": ("False", "True"),
        "x (3)": ("≤ 3", "> 3"),
        "3": ("≤ 3", "> 3"),
        "('a', 'b')": ("['a']", "['b']"),
        "Column 5": ("grade 2", "grade 10"),
        "x (2)": ("≤ 3", "> 3"),
    }
    assert "“3” is infinite in 10 of its cells, which count as gaps." in data.notes


def test_columns_that_share_a_label_are_told_apart():
    frame = pd.DataFrame({"a": [0, 1], "b": [1, 0]})
    frame.attrs["labels"] = {"a": "Pain", "b": "Pain"}
    assert bx.prepare(frame).labels == {"a": "Pain (a)", "b": "Pain (b)"}


def test_a_rare_grade_late_in_a_long_column_is_a_level():
    assert bx.prepare(pd.DataFrame({"x": [0, 2] * 1000 + [1]})).columns[0].levels == ("0", "1", "2")


def test_the_frame_is_not_changed_and_later_changes_to_it_do_not_reach_the_table():
    frame = bx.example("pima")
    table = table_from_frame(frame)
    assert frame.equals(bx.example("pima"))
    frame.loc[:, "BMI"] = 0.0
    assert table.digest == table_from_frame(bx.example("pima")).digest


@pytest.mark.parametrize(
    ("frame", "outcome", "message"),
    [
        ([[1, 2]], None, "Expected a pandas DataFrame"),
        (pd.DataFrame(), None, "no rows or no columns"),
        (pd.DataFrame({"a": [1], "b": ["x"]}), None, "No column can be analysed. Left out, constant"),
        (pd.DataFrame({"a": [np.nan] * 5}), None, "Left out, empty"),
        (pd.DataFrame({"a": [1, 2, 3], "y": [1, 1, 1]}), "y", "“y” is left out.*Constant"),
        (pd.DataFrame({"a": [1, 2, 3], "y": pd.Categorical([1, 1, 1], [0, 1])}), "y", "same in every row"),
        (pd.DataFrame({"age": [1, 2, 3]}), "Age", "Did you mean “age”"),
        (pd.DataFrame(np.eye(3)[:, [0] * 2001]), None, "limit is 2,000"),
    ],
)
def test_a_table_that_allows_no_analysis_gets_a_sentence(frame, outcome, message):
    with pytest.raises(bx.InputError, match=message):
        bx.prepare(frame, outcome)


CELLS = [
    st.floats(),
    st.none() | st.integers(-3, 3),
    st.integers(),
    st.booleans(),
    st.none() | st.text(max_size=3),
    st.none() | st.sampled_from(["a", "B", "1", 1, 2.5, "?", " "]),
    st.none() | st.datetimes(),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("missing", MISSING_RULES)
@given(st.data())
def test_any_frame_gives_a_usable_data_set_or_a_sentence(missing, source):
    n_rows = source.draw(st.integers(1, 25))
    kinds = source.draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=5))
    frame = pd.DataFrame({i: source.draw(st.lists(it, min_size=n_rows, max_size=n_rows)) for i, it in enumerate(kinds)})
    try:
        data = bx.prepare(frame, source.draw(st.sampled_from([None, "0"])), missing=missing, keep=1)
    except bx.InputError:
        return
    resample = data.resample(np.zeros(3, int), np.random.default_rng(0))
    assert (data.codes.max(axis=1) < data.arity).all() and (resample.codes.max(axis=1) < data.arity).all()
    assert "nan" not in data.account.summary
    assert all(note.endswith(".") for note in data.notes)
