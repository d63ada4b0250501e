import json

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.report.disclosure import disclosure_of
from bnexplore.report.methods import on_data
from tests import test_cli

run = test_cli.run


def cohort(n_rows=300):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": rng.integers(5, 80, n_rows).astype(float),
            "sex": rng.choice(["F", "M"], n_rows),
            "stage": pd.Categorical(rng.choice(["I", "II", "III", "IV"], n_rows), ordered=True),
            ">65": rng.integers(0, 4, n_rows),
            "seen": pd.Timestamp("2023-06-01") + pd.to_timedelta(rng.integers(0, 400, n_rows), "D"),
            "died": rng.integers(0, 2, n_rows),
            "row": np.arange(n_rows) + 1,
        }
    )
    frame.loc[:9, "age"] = 999
    return frame.assign(pregnant=np.where(frame["sex"] == "F", rng.choice(["yes", "no"], n_rows), None))


FRAME = cohort()
ADULTS = FRAME["age"].between(18, 120)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("age >= 18", ADULTS),  # An age of 999 is not known to be an adult's.
        (["age≥18", "age < 65", "sex = 'F'"], FRAME["age"].between(18, 64) & (FRAME["sex"] == "F")),
        ("stage = III; IV", FRAME["stage"] > "II"),
        ("stage > II", FRAME["stage"] > "II"),
        ("stage = Late", FRAME["stage"] > "II"),
        ("pregnant != yes", FRAME["pregnant"] != "yes"),
        (">65 <= 1.5", FRAME[">65"] <= 1),
        ("seen <= 2024-01-31", FRAME["seen"] <= "2024-01-31"),
    ],
)
def test_the_rows_are_those_that_pandas_selects(rows, expected):
    data = bx.prepare(FRAME, "died", rows=rows, variables={"stage": {"merge": {"Late": ["III", "IV"]}}})
    assert sorted(data.source.file_rows) == np.flatnonzero(expected).tolist()
    assert (data.account.rows_read, data.account.rows_excluded) == (300, (~expected).sum())
    assert "row" not in data.variables  # It is an identifier still, though it no longer counts the rows.


def test_the_result_is_that_of_a_table_with_only_those_rows():
    frame = FRAME.drop(columns="row")
    found = bx.prepare(frame, "died", rows=["age >= 18", "sex = F", "stage != I"])
    kept = frame[ADULTS & (frame["sex"] == "F") & (frame["stage"] != "I")]
    expected = bx.prepare(kept.assign(stage=kept["stage"].cat.remove_unused_categories()), "died")
    assert (found.columns, found.codes.tolist()) == (expected.columns, expected.codes.tolist())
    assert "sex" not in found.variables


def test_a_first_visit_gives_one_row_a_patient():
    visits = pd.concat([FRAME.assign(visit=visit) for visit in (1, 2)]).rename(columns={"row": "patient_id"})
    assert any("several rows a patient" in note for note in bx.prepare(visits).notes)
    assert not any("several rows a patient" in note for note in bx.prepare(visits, rows="visit = 1").notes)


def test_the_account_and_the_methods_say_so():
    study = bx.study(FRAME, "died", rows="age >= 18", variables={"age": {"label": "Age"}}, missing="complete")
    n_adults, n_used = ADULTS.sum(), study.data.n_rows
    assert study.data.account.summary.startswith(f"{n_used} of 300 rows are used")
    assert f"the condition that Age is at least 18 leaves out {300 - n_adults}" in repr(study.data.account)
    methods = on_data(study.data, study.sheet, disclosure_of(study))
    assert f"we included the {n_adults} in which Age is at least 18, and excluded {300 - n_adults}." in methods
    assert n_used == n_adults or f"{n_adults - n_used} patients with a missing value were excluded" in methods


def test_conditions_are_saved_and_the_command_line_replaces_them(run, tmp_path):
    FRAME.to_csv(table := tmp_path / "cohort.csv", index=False)
    saved = bx.save_study(study := bx.study(table, "died", rows=["age >= 18", "sex != M"]), tmp_path / "study.json")
    assert bx.open_study(saved).sheet == study.sheet
    for arguments, n_rows in [
        ((saved,), study.data.n_rows),
        ((saved, "--rows", "age >= 18"), ADULTS.sum()),
        ((table, "--rows", "age >= 18", "--rows", "sex != M"), study.data.n_rows),
    ]:
        result = json.loads(run("learn", *arguments, "--json")[1])
        assert (result["n_rows"], result["n_excluded"]) == (n_rows, 300 - n_rows)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Age >= 18", "Did you mean “age”"),
        ("adults", "no condition on rows"),
        ("age >=", "no condition on rows"),
        ("age >= 18 and sex = F", "not a number"),
        ("age > 200", "no row in which age is above 200"),
        ("sex = female", "no level named “female”"),
        ("sex > F", "no order"),
        ("seen > 2024", "not a date"),
        (ADULTS, "not a Series"),
    ],
)
def test_a_bad_condition_is_explained(rows, message):
    with pytest.raises(bx.InputError, match=message):
        bx.prepare(FRAME, rows=rows)


@pytest.mark.parametrize("command", ["assess", "describe", "effect"])
def test_every_command_takes_conditions(command, run):
    code, _, err = run(command, "heart", "--rows", "age > 200")
    assert (code, "no row in which Age is above 200" in err) == (2, True)
