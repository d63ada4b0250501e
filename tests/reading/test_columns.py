import io

import numpy as np
import pandas as pd
import pytest

from bnexplore.core.errors import InputError
from bnexplore.reading import blocks, columns, delimited, read_table

NAN = np.nan


def read(cells, beside="1", separator="\t", **options):
    rows = [f'"{cell}"{separator}"{beside}"' for cell in cells]
    return read_table("\n".join([f"x{separator}other", *rows]).encode(), **options)


@pytest.mark.parametrize(
    ("cells", "expected", "note"),
    [
        (["0.7", "<0.5", "12.5", "> 100"], [0.7, 0.25, 12.5, 100], "1 cell (“<0.5”) read as half the limit"),
        (["0,7", "≤0,5", "12"], [0.7, 0.25, 12], "commas were read as decimal marks"),
        (["1,234.5", "1,234", "980"], [1234.5, 1234, 980], "“1,234” was read as 1234"),
        (["1.234,5", "1.234", "980"], [1234.5, 1234, 980], "“1.234” was read as 1234"),
        (["1.234", "0.5"], [1.234, 0.5], ""),
        (["1 234", "12'345.5", "1,23,456"], [1234, 12345.5, 123456], ""),
        (["1.5", "2,5"], [1.5, 2.5], "both points and commas"),
        (["−1.5", "+2", ".5", "1E3", "１２"], [-1.5, 2, 0.5, 1000, 12], ""),
        (["45%", "7.5 %"], [45, 7.5], "the unit “%”"),
        (["72 kg", "80", "91.5kg"], [72, 80, 91.5], "the unit “kg”"),
        (["1", "2", "unknown", "-", "#DIV/0!"], [1, 2, NAN, NAN, NAN], "“unknown” (1 cell)"),
        (["1.1", "2.2", "3.3", "4.4", "5.5", "haemolysed"], [1.1, 2.2, 3.3, 4.4, 5.5, NAN], "“haemolysed”"),
    ],
)
def test_numbers(cells, expected, note):
    frame = read(cells)
    np.testing.assert_array_equal(frame["x"], expected)
    assert note in " ".join(frame.attrs["notes"])


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2", ">2"],
        ["<65", ">65", "<65"],
        ["<40", "40-65", ">65"],
        ["1", "2", "3", "4", "5", "4a"],
        ["None", "1", "2"],
        ["70 kg", "154 lb", "80 kg"],
        ["45%", "0.45", "0.5"],
        ["250.1", "401.9", "V45.8", "E849", "272.4", "311", "530.8", "305.1", "244.9", "285.9"],
        ["12345678901234567890", "12345678901234567891"],
        ["+", "-", "++"],
        ["AA", "Aa", "aa"],
        ["Na", "K", "Cl"],
        ["yes", "no", "unknown"],
        ["1.2.3", "1.2.4"],
    ],
)
def test_categories_and_codes_stay_as_typed(cells):
    column = read(cells)["x"]
    assert column.dtype == "str"
    assert column.tolist() == cells


@pytest.mark.parametrize(("cell", "separator"), [("1,234", "\t"), ("1.234", ";"), ("1,234", ",")])
def test_a_number_that_reads_two_ways_is_refused_until_settled(cell, separator):
    cells = [cell, "980"]
    with pytest.raises(InputError, match=f"In “x”, “{cell}” could be 1.234 with decimals or 1234"):
        read(cells, separator=separator)
    mark, other = (".", ",") if "." in cell else (",", ".")
    assert read(cells, separator=separator, decimal=mark)["x"][0] == 1.234
    assert read(cells, separator=separator, decimal=other)["x"][0] == 1234
    assert read(cells, f"0{mark}5", separator)["x"][0] == 1.234
    assert read(cells, f"0{other}5", separator)["x"][0] == 1234


def test_between_commas_a_point_is_decimal_and_noted():
    frame = read(["1.020", "1.005"], separator=",")
    assert frame["x"].tolist() == [1.02, 1.005]
    assert frame.attrs["notes"] == ["“x”: the point in “1.005” was read as a decimal point."]


def test_ticked_answers_are_no_decimals():
    cells = ["1,3", "2", "2,4"]
    assert read(cells, "0.5")["x"].tolist() == cells
    assert read(cells, "0,5")["x"].tolist() == [1.3, 2, 2.4]
    assert read(cells, "0.5", decimal=",")["x"].tolist() == [1.3, 2, 2.4]


LATE_CELLS = ["", "?", "NA", "<0.5", "1,5", "1.5", "1,234", "1.234", "inf", " 7 ", "x", "True", "9" * 17, "0x10", "1e3"]


@pytest.mark.parametrize("late", LATE_CELLS)
@pytest.mark.parametrize("mark", [".", ",", ""])
def test_the_fast_path_for_long_files_changes_nothing(late, mark, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 3000)
    cells = [f"{row}{mark}25" if row % 9 else "?" for row in range(1100)]
    cells[600] = late

    def outcome():
        try:
            frame = read(cells)
        except InputError as error:
            return str(error)
        return frame.to_csv(), frame.attrs

    monkeypatch.setattr(delimited, "LONG_FILE_LINES", 1000)
    fast = outcome()
    monkeypatch.setattr(delimited, "HEAD_ROWS", 2000)
    monkeypatch.setattr(delimited, "LONG_FILE_LINES", 2000)
    assert fast == outcome()


def test_the_shortcut_for_usual_numbers_gives_what_the_rules_do(monkeypatch):
    rng = np.random.default_rng(0)
    pool = ["", "NA", "0", "7", "-12", "007", "1.5", "0.125", "1.234", "12.3456", "1e3", "1.234e5", "2,5", "9" * 16]
    files = [
        "\n".join(separator.join(row) for row in [["a", "b"], ["1", "2"], *rng.choice(pool, (3, 2))]).encode()
        for separator in rng.choice([";", "\t"], 150)
    ]

    def outcome(file):
        try:
            frame = read_table(file)
        except InputError as error:
            return str(error)
        return frame.to_csv(), frame.dtypes.tolist(), frame.attrs

    quick = list(map(outcome, files))
    monkeypatch.setattr(columns, "usual_numbers", lambda column: None)
    assert quick == list(map(outcome, files))


def test_a_minus_after_decimals_a_full_stop_and_full_width_letters():
    assert read(["0.7-", "1.5", "12.25-"])["x"].tolist() == [-0.7, 1.5, -12.25]
    assert read(["1-", "1", "2"])["x"].tolist() == ["1-", "1", "2"]
    assert read(["Male", "Male", "Male.", "Ｍａｌｅ", "Female"])["x"].tolist() == ["Male"] * 4 + ["Female"]


def test_spellings_follow_the_majority_whatever_the_order():
    cells = ["yes", "YES ", " yes", "No", "no", "not\xa0 sure", "Not sure"]
    expected = ["yes", "yes", "yes", "No", "No", "Not sure", "Not sure"]
    assert read(cells)["x"].tolist() == expected
    assert read(cells[::-1])["x"].tolist() == expected[::-1]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-02-01", "2024-02-01"),
        ("2024-02-01T13:05:09+01:00", "2024-02-01 13:05:09"),
        ("01.02.2024", "2024-02-01"),
        ("2/13/2024 1:05 PM", "2024-02-13 13:05"),
        ("13/2/55", "1955-02-13"),
        ("1 February 2024", "2024-02-01"),
        ("Feb 1st, 2024", "2024-02-01"),
        ("01FEB2024:12:00:00", "2024-02-01 12:00"),
        ("2024年2月1日", "2024-02-01"),
    ],
)
def test_dates(cell, expected):
    column = read([cell, "?"])["x"]
    assert column[0] == pd.Timestamp(expected)
    assert column[1] is pd.NaT


def test_a_date_that_reads_two_ways_stays_text_until_settled():
    frame = read(["01/02/2024"])
    assert frame["x"][0] == "01/02/2024"
    assert "day or the month first" in frame.attrs["notes"][0]
    assert read(["01/02/2024"], date_order="mdy")["x"][0] == pd.Timestamp("2024-01-02")
    assert read(["01/02/2024"], beside="13/02/2024")["x"][0] == pd.Timestamp("2024-02-01")
    assert read(["01/02/2024", "13/02/2024", "02/13/2024"])["x"].dtype == "str"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("yes yes Y no no N", "yes yes yes no no no"),
        ("M M Male F female F other", "M M M F F F other"),
        ("pos positive positive neg", "positive positive positive neg"),
        ("M male F X", "M male F X"),  # Another letter suggests codes of another kind.
        ("N no mild", "N no mild"),
    ],
)
def test_short_and_long_forms_of_an_answer_are_one_level(cells, expected):
    content = "answer,n\n" + "".join(f"{cell},{row}\n" for row, cell in enumerate(cells.split()))
    assert list(read_table(io.BytesIO(content.encode()))["answer"]) == expected.split()


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("Admission date", ["45292", "", "45322.5"], ["2024-01-01", None, "2024-01-31 12:00"]),
        ("DOB", ["5480", "21916", "36526"], ["1915-01-01", "1960-01-01", "2000-01-01"]),
        ("visitDate", ["20240131", "19991231", ""], ["2024-01-31", "1999-12-31", None]),
        ("platelets", ["45292", "45293", "45322"], None),
        ("cost to date", ["45292", "45293", "45322"], None),
        ("date", ["2019", "2020", "2021"], None),
        ("date", ["20241331", "20240101", "20240102"], None),
    ],
)
def test_numbers_under_a_dates_heading_are_dates(name, cells, expected):
    found = read_table("\n".join([f"n,{name}", *(f"{n},{cell}" for n, cell in enumerate(cells))]).encode())[name]
    if expected is None:
        assert found.tolist() == list(map(int, cells))
    else:
        assert found.tolist() == list(map(pd.Timestamp, expected))
