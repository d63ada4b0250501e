import io
import tempfile

import numpy as np
import pandas as pd
import pytest

from bnexplore.core.errors import InputError
from bnexplore.reading import blocks, delimited, limits, read_table


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 10_000)
    monkeypatch.setattr(delimited, "LONG_FILE_LINES", 1000)


def cohort(n_rows):
    random = np.random.default_rng(n_rows)
    frame = pd.DataFrame(
        {
            "id": [f"P{row}" for row in range(n_rows)],
            "Größe": random.integers(150, 200, n_rows),
            "crp": random.gamma(2, 20, n_rows).round(2),
            "pain": random.choice(["None", "Mild", "Sévère, at rest"], n_rows),
            "seen": pd.Timestamp("2023-01-13") + pd.to_timedelta(np.arange(n_rows) % 300, "D"),
            "smoker": random.choice(["Yes", "No"], n_rows),
        }
    )
    frame.loc[3::7, "crp"] = np.nan
    frame.loc[5::9, "smoker"] = np.nan
    return frame


def saved(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


def with_empty_rows(frame):
    lines = saved(frame).splitlines()
    return "\n".join([*lines[:4], "", ",,,,,", *lines[4:-9], "", *lines[-9:], ",,,,,", "", ""])


SAVINGS = {
    "clean": saved,
    "semicolons and decimal commas": lambda frame: saved(frame, sep=";", decimal=","),
    "commas and decimal commas": lambda frame: saved(frame, decimal=","),
    "tabs": lambda frame: saved(frame, sep="\t"),
    "bars": lambda frame: saved(frame, sep="|"),
    "spaces": lambda frame: saved(frame, sep=" ", na_rep="NA"),
    "windows": lambda frame: saved(frame, lineterminator="\r\n").encode("cp1252"),
    "old mac": lambda frame: saved(frame, lineterminator="\r"),
    "utf-16": lambda frame: saved(frame, sep="\t").encode("utf-16"),
    "byte order mark": lambda frame: saved(frame).encode("utf-8-sig"),
    "all quoted": lambda frame: saved(frame, quoting=1),
    "spaces after separators": lambda frame: saved(frame, quoting=1).replace('","', '", "'),
    "stray spaces": lambda frame: saved(frame, sep=";").replace(";", "\xa0; "),
    "no last newline": lambda frame: saved(frame).rstrip(),
    "title": lambda frame: "Study 7, wave 2\nExported:,2024-01-01\n\n" + saved(frame),
    "padded title": lambda frame: "Study 7,,,,,\n,,,,,\n" + saved(frame),
    "group headings": lambda frame: "Patient,,Lab,Symptoms,Visit,\n" + saved(frame),
    "units": lambda frame: saved(frame).replace("\n", "\n,cm,mg/l,,,\n", 1),
    "separator line": lambda frame: "sep=;\n" + saved(frame, sep=";"),
    "footnote": lambda frame: saved(frame) + "\nSource: the registry",
    "totals": lambda frame: saved(frame) + "Total,123,45.6,,,\n",
    "two files joined": lambda frame: saved(frame[:10]) + saved(frame[10:]),
    "empty rows": with_empty_rows,
    "empty columns": lambda frame: "".join(f",{line},,\n" for line in saved(frame).splitlines()),
    "empty ends left out": lambda frame: saved(frame).replace(",\n", "\n"),
    "question marks": lambda frame: saved(frame, na_rep="?"),
    "NA": lambda frame: saved(frame, na_rep="NA"),
    "#N/A": lambda frame: saved(frame, na_rep="#N/A"),
    "dashes": lambda frame: saved(frame, na_rep="-"),
    "letter case": lambda frame: saved(frame).replace("Yes", "yes", 2).replace("Mild", "MILD", 1),
    "day first": lambda frame: saved(frame, date_format="%d/%m/%Y"),
    "month first": lambda frame: saved(frame, date_format="%m/%d/%y"),
    "month names": lambda frame: saved(frame, date_format="%d%b%Y"),
}


@pytest.mark.parametrize("n_rows", [30, 1500])  # long files take the fast paths
@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_as_people_save_it_gives_the_clean_table(saving, n_rows):
    frame = cohort(n_rows)
    content = SAVINGS[saving](frame)
    read = read_table(content if isinstance(content, bytes) else content.encode())
    pd.testing.assert_frame_equal(read, frame, check_exact=True)


def test_paths_and_open_files_are_read_without_writing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    path = tmp_path / "misnamed.xls"
    path.write_bytes(b"a,b\n1,x\n2,y\n")
    used = io.BytesIO(path.read_bytes())
    used.read()
    for source in path, str(path), used:
        assert read_table(source).to_dict("list") == {"a": [1, 2], "b": ["x", "y"]}
    assert list(tmp_path.iterdir()) == [path]


def test_names_stay_as_typed():
    names = ["<b>x</b>", ">65", "$a$", "a\\b", "=SUM(A1)", "Größe", "糖尿病", "n" * 80, "NA", "None", "2020"]
    frame = read_table((",".join(names) + "\n" + ("1," * 10 + "1\n") * 3).encode())
    assert list(frame) == names


def test_repeated_and_blank_names_become_unique():
    frame = read_table(b"a,a,a (2),,Column 4,a\n1,2,3,4,5,6\n")
    assert frame.iloc[0].to_dict() == {"a": 1, "a (3)": 2, "a (2)": 3, "Column 4 (2)": 4, "Column 4": 5, "a (4)": 6}
    assert "Repeated column names" in frame.attrs["notes"][0]


def test_row_names_written_by_r_shift_nothing():
    frame = read_table(b'"age" "sex"\n"1" 61 "f"\n"2" 48 "m"\n')
    assert frame.to_dict("list") == {"Column 1": [1, 2], "age": [61, 48], "sex": ["f", "m"]}


def test_a_clean_file_has_no_notes_and_a_title_has_one():
    assert read_table(saved(cohort(30)).encode()).attrs == {"labels": {}, "notes": [], "footnotes": []}
    notes = read_table(b"Study 7\n\na,b\n1,2\n").attrs["notes"]
    assert notes == ["Row 3 holds the column names. Skipped above it: “Study 7”."]


def test_the_header_row_can_be_chosen():
    content = b"1,2\n3,4\n5,6\n"
    assert read_table(content, header_row=0).to_dict("list") == {"Column 1": [1, 3, 5], "Column 2": [2, 4, 6]}
    assert read_table(content, header_row=2).to_dict("list") == {"3": [5], "4": [6]}


def test_the_encoding_can_be_chosen():
    content = "возраст,пол\n61,ж\n".encode("cp1251")
    assert list(read_table(content, encoding="cp1251")) == ["возраст", "пол"]
    assert "choose another encoding" in read_table(content).attrs["notes"][0]


def test_one_accent_at_the_end_of_a_long_windows_file():
    assert read_table(b"a,b\n" + b"1,x\n" * 100_000 + "2,ö\n".encode("cp1252"))["b"].iloc[-1] == "ö"


def test_line_breaks_inside_cells_deep_in_a_file():
    frame = cohort(1500)
    frame.loc[700, "pain"] = "two\nlines"
    assert read_table(saved(frame).encode())["pain"].tolist() == frame["pain"].str.replace("\n", " ").tolist()


def test_a_short_row_is_noted_even_where_a_quoted_separator_makes_up_the_count():
    frame = read_table(b"a,b,c\n" + ROWS + b'1,"x,y",2\n1,x\n' + ROWS)
    assert frame.attrs["notes"] == ["1 row ended early, first row 2,003. The last columns there were read as missing."]


def test_a_last_patient_is_no_footnote():
    assert len(read_table(b"resection,age\nTotal,61\nPartial,50\nTotal,48\n")) == 3
    assert len(read_table(b"id,age,sex\nP1,61,f\nP2,50,m\nP3,,\n")) == 3


ROWS = b"1,x,2\n" * 2000


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"", {}, "empty"),
        (b" \n,,\n", {}, "empty"),
        (b"a,b\n", {}, "no rows"),
        (b"a,b\nNA,?\n", {}, "no values"),
        (b"a\n1\n2\n", {}, "only one column"),
        (b"61,f\n48,m\n50,f\n", {}, "Row 1 looks like data"),
        (b"yes,f\nno,m\nyes,m\nno,f\n", {}, "Row 1 looks like data"),
        (b"a,b,c\n1,x,2\n3,y", {}, "cut off"),
        (b"a,b,c\n" + ROWS + b"3", {}, "cut off"),
        (b'a,b,c\n1,x,2\n3,y,"cut', {}, "Line 3 opens a quotation"),
        (b"a,b,c\n" + ROWS + b'3,y,"open\n' + ROWS, {}, "Line 2,002 opens a quotation"),
        (b"a,b,c\n" + ROWS + b'3,y,"one\n4,y,"two\n' + ROWS, {}, "Line 2,002 opens a quotation"),
        (b"a,b,c\n" + ROWS + b"3,y,1,5\n" + ROWS, {}, "Row 2,002 has 4 values"),
        (b"a,b\n1,1,5\n2,2,5\n", {}, "Row 2 has 3 values"),
        (b"%PDF-1.7 a,b", {}, "PDF"),
        (b"\x89PNG\r\n", {}, "image"),
        (b"\x1f\x8b\x08", {}, "compressed"),
        (b'[{"a": 1, "b": 2}]', {}, "JSON"),
        (b"<html><table>", {}, "web page"),
        (bytes(range(256)) * 9, {}, "not a table"),
        (b"a,b\n1,\xf6\n", {"encoding": "utf-8"}, "not valid utf-8"),
        (b"a,b\n1,2\n", {"encoding": "klingon"}, "no encoding named"),
        (b"a,b\n1,2\n", {"header_row": 9}, "can't be row 9"),
        (b"a,b\n1,2\n", {"shet": "x"}, "Did you mean “sheet”"),
        (b"a," * 5001 + b"\n" + b"1," * 5001, {}, "limit is 5,000"),
        (b"a,b\n" + b"1,2\n" * 2_000_200, {}, "2,000,000 rows"),
        ("no such file.csv", {}, "can't be opened"),
        (io.StringIO("a,b\n1,2\n"), {}, "opened with “rb”"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, options, cause):
    with pytest.raises(InputError, match=cause):
        read_table(content, **options)


def test_limits_on_size_and_cells(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 6000)
    assert len(read_table(b"a,b,c\n" + ROWS)) == 2000
    with pytest.raises(InputError, match="6,000 cells"):
        read_table(b"a,b,c\n1,x,2\n" + ROWS)
    monkeypatch.setattr(limits, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        read_table(io.BytesIO(ROWS))


def test_the_text_above_and_below_the_table_is_kept():
    frame = read_table(b"Study 7,,\nage,sbp,sex\n61,999,f\n48,120,m\n55,130,f\nTotal,164,1249\n999 = not recorded,,\n")
    assert frame.attrs["footnotes"] == ["Study 7", "999 = not recorded"]
