"""Headers, footers, sheets and cells as real clinical files have them. Every row in faults/ is a random draw."""

import datetime
import io
import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.core.errors import InputError
from bnexplore.reading import blocks, delimited, read_table
from tests.reading import test_formats
from tests.reading.test_formats import CLEAN, ROWS, ods, ods_cell, xlsx, zipped

FAULTS = Path(__file__).with_name("faults")
written = test_formats.written


def csv(rows):
    return "\n".join(",".join(f'"{cell}"' for cell in row) for row in rows).encode()


def patients(n_rows=40):
    rng = np.random.default_rng(0)
    return [[f"P{row}", int(rng.integers(40, 90)), "FM"[row % 2], int(rng.integers(100, 180))] for row in range(n_rows)]


def column(name, cells):
    return read_table(csv([["n", name], *enumerate(cells)])).drop(columns="n")


def workbook(rows, change):
    book = openpyxl.load_workbook(io.BytesIO(xlsx({"S": rows})))
    change(book["S"])
    book.save(file := io.BytesIO())
    return file.getvalue()


def repacked(content, change=lambda xml: xml, rename=lambda name: name):
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = {name: archive.read(name) for name in archive.namelist()}
    return zipped({rename(name): change(part) if "worksheets/" in name else part for name, part in parts.items()})


NAMES = ["name", "age", "sex", "sbp"]
AGES, PRESSURES = (np.array([row[place] for row in patients()]) for place in (1, 3))


@pytest.mark.parametrize(
    "footer",
    [
        [["Mean", 62.7, "", 139.6], ["SD", 13.9, "", 24.2], ["Missing", 0, 0, 0]],
        [[], ["N", 40, 40, 40], ["Mean (SD)", "62.7 (13.9)", "", "139 ± 24"], ["% missing", "0%", "0%", "0%"]],
        [["", round(AGES.mean(), 2), "", round(PRESSURES.mean(), 2)], ["", AGES.sum(), "", PRESSURES.sum()]],
        [["Gemiddelde", round(AGES.mean(), 2), "", round(PRESSURES.mean(), 2)]],
        [["Min", AGES.min(), "", PRESSURES.min()], ["Max", AGES.max(), "", PRESSURES.max()]],
        [["", "Code", "", ""], ["", "999 = not known", "F = female", ""], ["", "", "M = male", ""]],
        [[], ["Exported by:", "", "J. Smith", ""]],
    ],
)
def test_summaries_and_legends_are_no_patients(footer):
    frame = read_table(csv([NAMES, *patients(), *footer]))
    pd.testing.assert_frame_equal(frame, pd.DataFrame(patients(), columns=NAMES))


@pytest.mark.parametrize(
    "last",
    [
        ["Mean", 61, "F", 130],
        ["Max", 61, "", 130],
        ["P40", "", "", ""],
        ["", round(AGES.mean()), "", round(PRESSURES.mean())],
        ["P40", "", "", "refused by patient"],
        ["", "", "F", "<60"],
    ],
)
def test_an_unusual_last_patient_stays(last):
    assert len(read_table(csv([NAMES, *patients(), last]))) == 41


@pytest.mark.parametrize("first", [95, "missing", "error"])
def test_a_last_patient_stays_in_a_table_of_numbers(first):
    assert len(read_table(csv([["age", "sbp"], *zip(AGES, PRESSURES, strict=True), [first, 130]]))) == 41


def test_a_patient_called_max_stays_among_numbers_too():
    rows = [[name, age, sbp] for name, age, _, sbp in [NAMES, *patients()]]
    assert len(read_table(csv([*rows, ["Max", 61, 130]]))) == 41
    assert len(read_table(csv([*rows, ["Max", AGES.max(), PRESSURES.max()]]))) == 40


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ([["Name", "Age", "Admission", ""], ["", "", "Sex", "SBP"]], ["Name", "Age", "Sex", "SBP"]),
        ([["Name", "Admission", "", ""], ["", "Age", "Sex", "SBP"]], ["Name", "Age", "Sex", "SBP"]),
        ([["Patient", "", "Age", "SBP"], ["Name", "Born", "", "mmHg"]], ["Name", "Born", "Age", "SBP mmHg"]),
        ([["Day 1", "", "Day 2", ""], ["a", "b", "a", "b"]], ["Day 1 a", "Day 1 b", "Day 2 a", "Day 2 b"]),
        ([["Study 7", "", "", ""], ["", "Age", "Sex", "SBP"]], ["Column 1", "Age", "Sex", "SBP"]),
        ([["Name", "Age", "", "SBP"]], ["Name", "Age", "Column 3", "SBP"]),
        ([["Q1", "Q2", "Q3", "Q4"], ["Who?", "How old?", "Sex?", "BP?"], list("abcd")], ["Q1", "Q2", "Q3", "Q4"]),
    ],
)
def test_headers_of_several_rows_and_sparse_ones(header, names):
    for content in csv([*header, *patients()]), xlsx({"S": [*header, *patients()]}):
        pd.testing.assert_frame_equal(read_table(content), pd.DataFrame(patients(), columns=names))


def test_merged_headings_over_numbered_columns():
    def merge(sheet):
        for cells in "A1:A2", "B1:C1":
            sheet.merge_cells(cells)

    frame = read_table(workbook([["Name", "Week"], [None, 0, 12], *([a, b, d] for a, b, _, d in patients())], merge))
    assert (list(frame), len(frame)) == (["Name", "Week 0", "Week 12"], 40)


def test_the_files_with_footers_and_further_header_rows():
    assert read_table(FAULTS / "footer.xlsx")["Patient"].tolist() == [f"P{row:03}" for row in range(120)]
    stacked = read_table(FAULTS / "two_row_header.xlsx")
    assert (list(stacked), len(stacked)) == (["Age", "Sex", "SBP", "CRP", "Smoking", "Diabetes", "Died"], 120)
    survey = read_table(FAULTS / "three_headers.csv")
    pd.testing.assert_frame_equal(survey, pd.read_csv(FAULTS / "three_headers.csv", skiprows=[1, 2]))


def test_a_merged_cell_is_the_value_of_each_of_its_rows():
    wards = read_table(FAULTS / "merged_cells.xlsx")["ward"]
    assert wards.value_counts(dropna=False).to_dict() == {"North": 48, "East": 40, "South": 32}
    top = ods_cell(70) + ods_cell(1.5) + ods_cell("f").replace(">", ' table:number-rows-spanned="2">', 1)
    rows = f"<table:table-row>{top}</table:table-row><table:table-row>{ods_cell(71) * 2}</table:table-row>"
    assert read_table(ods(ROWS, rows))["sex"].tolist() == ["f", "m", "f", "f", "f"]
    across = workbook([NAMES, ["P", "not done"], *patients()], lambda sheet: sheet.merge_cells("B2:D2"))
    assert read_table(across).iloc[0, 1:].isna().all()


def test_error_cells_and_hidden_rows_are_noted():
    frame = read_table(FAULTS / "error_cells.xlsx")
    assert (frame["crp"].isna().sum(), frame.attrs["notes"]) == (30, ["Read as missing: “#DIV/0!” (30 cells)."])

    def hide(sheet):
        for row in 2, 4, 900:
            sheet.row_dimensions[row].hidden = True

    filtered = f'<table:table-row table:visibility="filter">{"".join(map(ods_cell, ROWS[1]))}</table:table-row>' * 2
    for content, n_rows in (workbook(ROWS, hide), 3), (ods(ROWS, filtered), 5):
        frame = read_table(content)
        assert (len(frame), frame.attrs["notes"][0][:17]) == (n_rows, "2 rows are hidden")


def test_the_sheet_with_one_row_a_patient_opens():
    assert read_table(FAULTS / "labs_sheet.xlsx").shape == (80, 6)
    cohort = [["Hospital", "age", "sex", "sbp"], *([f"H{n % 12}", *row[1:]] for n, row in enumerate(patients(120)))]
    hospitals = [["Hospital", "beds", "town"], *([f"H{n}", 100 + n, "A"] for n in range(12))]
    assert len(read_table(xlsx({"Hospitals": hospitals, "Cohort": cohort}))) == 120


@pytest.mark.parametrize(
    "cover",
    [
        [["The heart study"], [], ["Do not edit this file."], ["Ask the data manager."]],
        [["Study", "Heart"], ["Investigator", "Dr X"], ["Version", 3], ["Contact", "The data manager"]],
        [["The heart study"]],
        [[2024, 1], [2025, 2], [2026, 3]],
    ],
)
def test_a_cover_sheet_gets_a_message_about_the_sheet(cover):
    with pytest.raises(InputError, match=r"^The sheet “Cover” .*hoose another sheet: “Data”\.$"):
        read_table(xlsx({"Cover": cover, "Data": [NAMES, *patients()]}), sheet="Cover")


def test_a_cover_that_is_longer_than_the_table_is_passed_over():
    cover = [[f"Remark {letter}"] for letter in "abcdefghijklmnopqrstuvwxyz"]
    pd.testing.assert_frame_equal(read_table(xlsx({"Cover": cover, "Data": ROWS})), CLEAN)


def without_references(xml):
    return re.sub(rb' r="[A-Z]*\d+"', b"", xml)


@pytest.mark.parametrize(
    "options",
    [
        {"change": without_references},
        {"change": lambda xml: re.sub(rb"<(/?)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x=")},
        {"change": lambda xml: xml.replace(b"</sheetData>", b'<row><c r="XFD9999"></c></row></sheetData>')},
        {"rename": lambda name: name.replace("sheet1", "Sheet1")},
        {"rename": lambda name: name.replace("/", "\\")},
    ],
)
def test_an_unusual_but_valid_workbook_is_read(options):
    pd.testing.assert_frame_equal(read_table(repacked(xlsx({"S": ROWS}), **options)), CLEAN)


@pytest.mark.parametrize(
    "far",
    [
        b"<row/>" * 8995 + b"<row>" + b"<c/>" * 1199 + b"<c><v>1</v></c></row>",
        b'<row r="9000"><c r="ATC9000"/><c><v>1</v></c></row>',
        b"<row><c s='0' r='atd9000'><v>1</v></c></row>",
    ],
    ids=["none", "some", "lower case"],
)
def test_a_far_cell_is_refused_whatever_its_references(far):
    content = repacked(xlsx({"S": ROWS}), lambda xml: xml.replace(b"</sheetData>", far + b"</sheetData>"))
    with pytest.raises(InputError, match="reaches row 9,000 and column 1,200"):
        read_table(content)


def test_leading_zeros_keep_codes_apart(written):
    typed = pd.read_csv(FAULTS / "leading_zeros.csv", dtype=str)
    for source in FAULTS / "leading_zeros.csv", FAULTS / "leading_zeros.xlsx", written("sav", typed):
        data = bx.prepare(read_table(source))
        assert set(data.columns[data.position("diagnosis_code")].levels) == {"0421", "421", "0530", "530"}


@pytest.mark.parametrize(
    ("name", "cells", "are_codes"),
    [
        ("x", ["0421", "421"] * 6, True),
        ("x", ["0389", "4280", "486", "41401", "5849"], True),
        ("x", ["02139", "10001", "60614"] * 4, True),
        ("icd", ["042.1", "250.0", "038.9"], True),
        ("ward code", ["01", "1", "2"], True),
        ("pulse", [f"{value:03}" for value in range(60, 120)] * 4, False),
        ("pulse", [*(f"{value:03}" for value in range(60, 120)), *map(str, range(60, 120))] * 4, False),
        ("birth weight", ["0853", "2417", "3391", "3104"], False),
        ("dose", ["025", "050", "100", "50"] * 5, False),
        ("month", ["01", "1", "09", "12"] * 5, False),
        ("weight", ["072.5", "101.0", "088.2"], False),
    ],
)
def test_codes_and_padded_measurements(name, cells, are_codes):
    assert column(name, cells)[name].tolist() == (cells if are_codes else list(map(float, cells)))


def test_a_leading_zero_far_down_a_long_file_counts(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 3000)
    monkeypatch.setattr(delimited, "LONG_FILE_LINES", 1000)
    cells = ["421", "530", "4280"] * 400
    cells[600] = "0421"
    assert column("x", cells)["x"].tolist() == cells


def test_the_files_with_durations_and_pressures():
    frame, typed = read_table(FAULTS / "durations.xlsx"), pd.read_excel(FAULTS / "durations.xlsx", engine="openpyxl")
    np.testing.assert_allclose(
        frame["operation_length"], [it.hour + it.minute / 60 for it in typed["operation_length"]]
    )
    pressures = frame[["bp (systolic)", "bp (diastolic)"]].astype(str).agg("/".join, axis=1)
    assert pressures.tolist() == typed["bp"].tolist()
    assert {"operation_length", "bp (systolic)", "bp (diastolic)"} <= set(bx.prepare(frame).variables)
    hours = read_table(FAULTS / "long_durations.sav")
    assert (hours["ventilated"].min(), hours["ventilated"].max()) == (6, 60)
    assert hours.attrs["units"] == {"ventilated": "hours"}


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("x", ["0:45", "2:30", "1:15"], [0.75, 2.5, 1.25]),
        ("x", ["12:00:36", "30:30:00", "-1:30:00"], [12.01, 30.5, -1.5]),
        ("x", ["45:00", "1:30:00", "57:00"], [0.75, 1.5, 0.95]),
        ("sleep duration", ["8:30", "9:00", "11:15"], [8.5, 9, 11.25]),
        ("admitted", ["08:30", "14:00", "23:15"], None),
        ("wake time", ["05:30", "06:00", "07:15"], None),
        ("ana", ["1:20", "1:40", "1:10"], None),
        ("titre", ["1:40", "1:80", "1:160"], None),
        ("titre", ["1/40", "1/80", "1/160", "1/320"], None),
        ("acuity", ["20/40", "20/20", "20/15", "20/200", "6/6", "6/12"], None),
        ("nodes", ["3/15", "0/12", "7/22", "1/9"], None),
        ("weight before/after", ["84/82", "57/56", "63/61", "66/65"], None),
    ],
)
def test_durations_but_no_clock_times_or_ratios(name, cells, expected):
    assert column(name, cells)[name].tolist() == (pytest.approx(expected) if expected else cells)


def test_a_spreadsheets_times_do_not_wrap_at_a_day():
    for shown_as in "h:mm", "[h]:mm":

        def formatted(sheet, shown_as=shown_as):
            for cell in sheet["A"]:
                cell.number_format = shown_as

        frame = read_table(workbook([["x", "n"], [0.5, 1], [1.0, 2], [2.25, 3]], formatted))
        assert frame["x"].tolist() == [12, 24, 54]


def test_a_pressure_with_gaps_and_a_pair_that_is_not_named_as_one():
    cells = ["120/80", "145 / 95 mmHg", "", "98/60", "132/70", "160/88", "no cuff"]
    np.testing.assert_array_equal(column("RR", cells)["RR (diastolic)"], [80, 95, np.nan, 60, 70, 88, np.nan])
    assert list(column("x", cells)) == ["x (first number)", "x (second number)"]


@pytest.mark.parametrize(
    ("kind", "shown_as", "number", "expected"),
    [
        ("dta", "%tdnn/dd/CCYY", 23_407, "2024-02-01"),
        ("dta", "%dD_m_Y", -1, "1959-12-31"),
        ("dta", "%tcDDmonCCYY_HH:MM", 23_407.5 * 86_400_000, "2024-02-01 12:00"),
        ("dta", "%tcHH:MM", 23_407.5 * 86_400_000, "2024-02-01 12:00"),
        ("dta", "%tw", 64 * 52 + 1, "2024-01-08"),
        ("dta", "%tm", 64 * 12 + 1, "2024-02-01"),
        ("dta", "%tq", 64 * 4 + 1, "2024-04-01"),
        ("sav", "MOYR8", (datetime.date(2024, 2, 1) - datetime.date(1582, 10, 14)).total_seconds(), "2024-02-01"),
        ("xport", "MONYY7.", 23_407, "2024-02-01"),
        ("xport", "DATETIME16.", 23_407.5 * 86_400, "2024-02-01 12:00"),
    ],
)
def test_stored_dates_in_any_display_format(kind, shown_as, number, expected, written):
    frame = pd.DataFrame({"x": [number, np.nan, 1e17], "n": [1, 2, 3]})
    read = read_table(written(kind, frame, variable_format={"x": shown_as}))
    assert read["x"].tolist() == [pd.Timestamp(expected), pd.NaT, pd.NaT]
    assert read.attrs["notes"] == ["“x”: 1 cell read as missing, being no date."]


def test_stata_dates_are_those_that_pandas_reads():
    frame, expected = read_table(FAULTS / "dates.dta"), pd.read_stata(FAULTS / "dates.dta")
    for name in "admitted", "discharged":
        assert frame[name].tolist() == expected[name].tolist()


def test_arff():
    small = read_table(FAULTS / "small.arff")
    pd.testing.assert_frame_equal(small, pd.read_csv(FAULTS / "small.arff", skiprows=5, names=["age", "sex", "died"]))
    header = (
        "% A long comment, with commas\n" * 40 + "@RELATION 'a study'\n\n@ATTRIBUTE 'age, years' REAL\n"
        "@attribute ward {3,1,2}\n@attribute\tnote string\n@DATA\n% More\n"
    )
    frame = read_table(f"{header}61,1,'mild, at rest'\n?, 2,\"it\\'s 5%\" % a remark\n48,3,?\n".encode())
    assert frame.fillna({"note": "gap", "age, years": 0}).to_dict("list") == {
        "age, years": [61, 0, 48],
        "ward": ["1", "2", "3"],
        "note": ["mild, at rest", "it's 5%", "gap"],
    }
    assert list(frame["ward"].cat.categories) == ["3", "1", "2"]
    for rows, cause in ("61,1\n", "Line 48 has 2 values"), ("{0 61}\n", "sparse"), ("", "no rows"):
        with pytest.raises(InputError, match=cause):
            read_table((header + rows).encode())
