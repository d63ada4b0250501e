import hashlib
import json
import struct
from io import BytesIO

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import bnexplore as bx
from bnexplore.study.fingerprint import difference, fingerprint
from tests.report.cohort import cohort

FRAME = cohort().assign(seen=pd.date_range("2020-01-13", periods=240), größe=np.arange(240) % 2 == 0)


def word(cell):
    """docs/study-file.md, to the letter."""
    if pd.isna(cell):
        return 2**64 - 1
    if isinstance(cell, pd.Timestamp):
        cell = round(cell.timestamp())
    if isinstance(cell, bool | str):
        text = str(cell).lower() if isinstance(cell, bool) else cell
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "little")
    number = float(cell) if cell % 1 == 0 else struct.unpack("f", struct.pack("f", cell))[0]
    return int.from_bytes(struct.pack("<d", number), "little")


def test_the_digest_is_the_documented_one():
    names, rows = sorted(FRAME.columns), []
    for cells in FRAME[names].itertuples(index=False):
        z = 0
        for cell in cells:
            z = (z + word(cell) + 0x9E3779B97F4A7C15) % 2**64
            z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
            z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
            z ^= z >> 31
        rows.append(z)
    content = json.dumps(names, separators=(",", ":")).encode() + struct.pack(f"<{len(rows)}Q", *sorted(rows))
    assert fingerprint(FRAME).digest == hashlib.sha256(content).hexdigest()


def test_the_order_of_rows_and_columns_changes_nothing():
    assert fingerprint(FRAME.sample(frac=1, random_state=1).iloc[:, ::-1]) == fingerprint(FRAME)


@pytest.mark.parametrize("kind", ["csv", "semicolons", "xlsx", "parquet", "single", "sav"])
def test_saving_in_another_format_changes_nothing(kind, tmp_path):
    frame, file = FRAME.assign(ratio=FRAME["bmi"] / 7), BytesIO()
    if kind == "sav":
        frame = frame.drop(columns="größe")  # SPSS has no booleans.
        pyreadstat.write_sav(frame, file := str(tmp_path / "cohort.sav"))
    elif kind in ("parquet", "single"):
        frame.astype({"bmi": "float32", "stage": "category"} if kind == "single" else {}).to_parquet(file)
    elif kind == "xlsx":
        frame.to_excel(file, index=False)
    else:
        european = {"sep": ";", "decimal": ",", "float_format": "%.15g", "date_format": "%d.%m.%Y"}
        frame.to_csv(file, index=False, **(european if kind == "semicolons" else {}))
    assert fingerprint(bx.read_table(file)).digest == fingerprint(frame).digest


@pytest.mark.parametrize(
    ("other", "said"),
    [
        (FRAME.assign(bmi=FRAME["bmi"].mask(FRAME.index == 3, 21.01)), "some values differ"),
        (FRAME.assign(bmi=FRAME["bmi"].fillna(0)), "some values differ"),
        (FRAME.assign(died=np.roll(FRAME["died"], 1)), "some values differ"),
        (FRAME.rename(columns={"age": "bmi", "bmi": "age"}), "some values differ"),
        (FRAME.iloc[[*range(240), 0, 0]], "242 rows, not 240"),
        (FRAME.rename(columns={"age": "Age"}), "it lacks “age”; it adds “Age”"),
        (FRAME.astype({"age": "category"}), "“age” as categories, not numbers"),
    ],
)
def test_another_table_is_noticed(other, said):
    assert said in difference(fingerprint(FRAME), fingerprint(other))
