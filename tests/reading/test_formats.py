import datetime
import decimal
import io
import zipfile
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest

from bnexplore.core.errors import InputError
from bnexplore.reading import limits, read_table

ROWS = [["age", "sg", "sex"], [61, 1.025, "f"], [48, 1.005, "m"], [55, 1.015, "f"]]
OLE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)
CLEAN = pd.DataFrame(ROWS[1:], columns=ROWS[0])


def xlsx(sheets, cells=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for place, value in cells:
        sheet[place] = value
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def ods_cell(value):
    if isinstance(value, str):
        return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
    return f'<table:table-cell office:value-type="float" office:value="{value}"/>'


def ods(rows, below="", manifest=""):
    body = "".join(f"<table:table-row>{''.join(map(ods_cell, row))}</table:table-row>" for row in rows) + below
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest:manifest>{manifest}</manifest:manifest>",
            "content.xml": f'<office:spreadsheet><table:table table:name="S">{body}</table:table></office:spreadsheet>',
        }
    )


def ods_rows(repeats, cells):
    return f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'


def parquet(columns):
    pyarrow.parquet.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def written(tmp_path):
    def write(kind, frame, **options):
        getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / "file", **options)
        return (tmp_path / "file").read_bytes()

    return write


@pytest.fixture
def files(written):
    padding = ods_rows(1_048_000, '<table:table-cell table:number-columns-repeated="1024"/>')
    stored = {kind: written(kind, CLEAN) for kind in ("sav", "dta", "xport")}
    return {"xlsx": xlsx({"S": ROWS}), "ods": ods(ROWS, padding), "parquet": parquet(CLEAN), **stored}


def test_every_format_gives_the_same_table(files):
    for content in files.values():
        pd.testing.assert_frame_equal(read_table(content), CLEAN)


def test_a_truncated_file_of_any_format_is_refused(files):
    for content in files.values():
        for length in len(content) // 2 + 1, len(content) - 90:
            with pytest.raises(InputError, match="cut off"):
                read_table(content[:length])


def test_a_table_away_from_the_corner_keeps_the_sheets_row_numbers():
    content = xlsx({"S": [[], [None, None, "Study 7"], [], *([None, None, *row] for row in ROWS)]})
    pd.testing.assert_frame_equal(read_table(content), CLEAN)
    pd.testing.assert_frame_equal(read_table(content, header_row=4), CLEAN)


def test_the_sheet_with_the_data_is_found_or_chosen():
    content = xlsx({"Cover": [["a", "b"], [1, 2]], "Empty": [], "Data": ROWS})
    assert read_table(content).attrs["notes"] == [
        "The sheet “Data” was read. The workbook also has “Cover” and “Empty”."
    ]
    assert list(read_table(content, sheet="Cover")) == list(read_table(content, sheet=1)) == ["a", "b"]
    with pytest.raises(InputError, match="“Empty” is empty"):
        read_table(content, sheet="Empty")
    with pytest.raises(InputError, match="Did you mean “Data”"):
        read_table(content, sheet="data")


def test_stored_numbers_and_typed_ones_share_a_column():
    day = datetime.datetime(2024, 2, 1)
    frame = read_table(xlsx({"S": [["x", "day", "flag"], [1.234, day, True], ["2,5", day, False], ["<0,5", "#N/A"]]}))
    assert frame["x"].tolist() == [1.234, 2.5, 0.25]
    assert frame["day"].tolist() == [day, day, pd.NaT]
    assert frame["flag"][:2].tolist() == ["TRUE", "FALSE"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: xlsx({"S": ROWS}, [("XFD1048576", 1)]), "reaches row 1,048,576 and column 16,384"),
        (lambda: xlsx({"S": ROWS}, [("CV900000", 1)]), "reaches row 900,000 and column 100"),
        (lambda: ods(ROWS, ods_rows(900_000, ods_cell(1) * 100)), "reaches row 900,004"),
        (lambda: ods(ROWS, ods_rows(900_000, ods_cell("x" * 30_000))), "unpacks to"),
        (lambda: ods(ROWS, manifest="<manifest:encryption-data/>"), "password"),
        (lambda: b"\x1c\0\0\0\0\0\0\0ENCRYPTEDSAV" + bytes(40), "password"),
        (lambda: OLE + "EncryptedPackage".encode("utf-16-le"), "password"),
        (lambda: OLE + bytes.fromhex("0908 1000 0006 0500") + bytes(12) + bytes.fromhex("2f00 3600"), "password"),
        (lambda: OLE + "WordDocument".encode("utf-16-le"), "Word document"),
        (lambda: zipped({"word/document.xml": "<w/>"}), "zip archive or a document"),
        (lambda: parquet({"x": pa.nulls(2_000_001, pa.int8())}), "2,000,000 rows"),
    ],
)
def test_refusals(make, cause):
    with pytest.raises(InputError, match=cause):
        read_table(make())


def test_a_long_text_stored_once_counts_once_for_each_cell(monkeypatch):
    import xlsxwriter

    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MEGABYTE)
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["x" * 30_000] * 50)
    for content in file.getvalue(), parquet({"x": ["x" * 30_000] * 50}), zipped({"x": bytes(2 * limits.MEGABYTE)}):
        with pytest.raises(InputError, match="unpacks to"):
            read_table(content)


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_labels(kind, written):
    frame = pd.DataFrame(
        {"pain": [2, 0, 1, 2, np.nan, 0, 7, 1], "age": [61, 999, 48, 55, 70, 90, 33, 41], "twin": [1, 2] * 4}
    )
    value_labels = {
        "pain": {0: "None", 1: "Mild", 2: "Bad", 3: "Unused"},
        "age": {999: "Unknown", 90: "90 or older"},
        "twin": {1: "Same", 2: "Same"},
    }
    read = read_table(written(kind, frame, column_labels={"pain": "Pain at rest"}, variable_value_labels=value_labels))
    assert read.attrs["labels"] == {"pain": "Pain at rest"}
    assert list(read["pain"].cat.categories) == ["None", "Mild", "Bad", "7"]
    assert read["pain"].cat.codes.tolist() == [2, 0, 1, 2, -1, 0, 3, 1]
    np.testing.assert_array_equal(read["age"], [61, np.nan, 48, 55, 70, 90, 33, 41])
    assert list(read["twin"].cat.categories) == ["Same (1)", "Same (2)"]
    assert "“age”: 1 cell (“999 = Unknown”) read as missing." in read.attrs["notes"]


def test_spss_missing_codes_dates_and_text(written):
    frame = pd.DataFrame({"x": [1.5, 99, 2], "day": [datetime.date(2024, 2, 1)] * 3, "t": ["Yes", "yes ", ""]})
    read = read_table(written("sav", frame, missing_ranges={"x": [99]}))
    np.testing.assert_array_equal(read["x"], [1.5, np.nan, 2])
    assert read["day"][0] == pd.Timestamp("2024-02-01")
    assert read["t"].fillna("gap").tolist() == ["Yes", "Yes", "gap"]
    assert "declares as missing" in read.attrs["notes"][0]


def test_a_catalog_labels_the_variables_that_use_its_formats(written, monkeypatch):
    # No open library writes catalogs, so this one is a stand-in.
    content = written("sav", pd.DataFrame({"sex": [2, 1]}), variable_value_labels={"sex": {9: "Unused"}})
    key = pyreadstat.read_sav(io.BytesIO(content))[1].variable_to_label["sex"]
    catalog = SimpleNamespace(value_labels={key: {1.0: "Male", 2.0: "Female"}})
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda file: (None, catalog))
    assert read_table(content, catalog=b"catalog")["sex"].tolist() == ["Female", "Male"]


def test_stata_single_precision_reads_as_typed():
    pd.DataFrame({"bmi": np.float32([25.1, 30.3])}).to_stata(file := io.BytesIO(), write_index=False)
    assert read_table(file)["bmi"].tolist() == [25.1, 30.3]


def test_parquet_types():
    grades = pd.Categorical(["high", "low"], ["low", "mid", "high"], ordered=True)
    columns = {
        "grade": pa.array(grades),
        "dose": [decimal.Decimal("1.250"), None],
        "when": pa.array(pd.to_datetime(["2024-02-01 13:00"] * 2).tz_localize("Europe/Berlin")),
        "id": [2**62, 2**62 + 1],
        "flag": [True, None],
        "nested": [[1], [2]],
    }
    read = read_table(parquet(columns))
    assert read["grade"].dtype == pd.CategoricalDtype(["low", "high"], ordered=True)
    assert read.iloc[0].tolist() == ["high", 1.25, pd.Timestamp("2024-02-01 13:00"), str(2**62), "TRUE"]
    assert read.attrs["notes"] == ["Skipped, since their cells are not single values: “nested”."]
