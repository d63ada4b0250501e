import csv
from io import BytesIO, StringIO

import numpy as np
import openpyxl
import pandas as pd

from bnexplore.report.table_formats import table_file, workbook_file

FORMULAS = ["=SUM(A1)", "+1+1", "-1 to 2", "@x", " =1"]
OTHERS = ["{=A1}", "http://example.org", "糖尿病", 'a,"b"\nc', "007", "-", "-3", "<r>&</r>"]
TEXTS = FORMULAS + OTHERS
TABLE = pd.DataFrame({"=SUM(A1)": TEXTS, "Share": [np.nan, -0.25, *[1 / 3] * (len(TEXTS) - 2)]})


def read_csv(table):
    return list(csv.reader(StringIO(table_file(table, "csv").decode("utf-8-sig"), newline="")))


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers():
    sheet = openpyxl.load_workbook(BytesIO(table_file(TABLE, "xlsx"))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(text, "s") for text in ["=SUM(A1)", *TEXTS]]
    assert [cell.value for cell in sheet["B"][:4]] == ["Share", None, -0.25, 1 / 3]
    assert not any(cell.hyperlink for cell in sheet["A"])


def test_csv_marks_only_what_a_spreadsheet_would_run():
    names, shares = zip(*read_csv(TABLE), strict=True)
    assert list(names) == ["'=SUM(A1)", *(f"'{text}" for text in FORMULAS), *OTHERS]
    assert shares[:4] == ("Share", "", "-0.25", repr(1 / 3))


def test_an_index_of_names_is_kept_and_one_of_row_numbers_is_not():
    square = pd.DataFrame([[0, 1], [2, 3]], index=["a", "b"], columns=["a", "b"])
    assert read_csv(square) == [["", "a", "b"], ["a", "0", "1"], ["b", "2", "3"]]
    assert read_csv(square.set_axis([7, 3])) == [["a", "b"], ["0", "1"], ["2", "3"]]


def test_any_titles_become_distinct_sheets():
    titles = ["a/b", "A?b", "x" * 40, "x" * 41, "'"]
    assert len(openpyxl.load_workbook(BytesIO(workbook_file(dict.fromkeys(titles, TABLE)))).sheetnames) == len(titles)
