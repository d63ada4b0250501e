"""Version 0.1.0 wrote the studies in first_release/, on files that it misread. Never rewrite them."""

from pathlib import Path

import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.study.file import parse_study

SAVED = Path(__file__).with_name("first_release")
FAULTS = Path(__file__).parents[1] / "reading" / "faults"

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def opened(name, table=None):
    return bx.open_study(SAVED / f"{name}.study.json", FAULTS / name if table is None else table)


def levels(study, name):
    return set(study.data.columns[study.data.position(name)].levels)


@pytest.mark.parametrize("name", sorted(path.name.removesuffix(".study.json") for path in SAVED.iterdir()))
def test_a_study_knows_its_file_and_can_be_saved_again(name, tmp_path):
    study = opened(name)
    assert not any("not the table" in note or "another way" in note for note in study.notes)
    assert study.outcome == parse_study((SAVED / f"{name}.study.json").read_bytes()).settings["outcome"]
    again = bx.open_study(bx.save_study(study, tmp_path / "study.json"), FAULTS / name)
    assert (again.notes, again.edits, again.data.digest) == ((), study.edits, study.data.digest)


@pytest.mark.parametrize("as_frame", [False, True])
def test_edits_and_knowledge_follow_renamed_columns(as_frame):
    study = opened(name := "two_row_header.xlsx", bx.read_table(FAULTS / name) if as_frame else None)
    assert (study.labels["SBP"], levels(study, "SBP")) == ("Systolic", {"< 140", "≥ 140"})
    assert (levels(study, "Smoking"), study.sheet.of("CRP").missing_codes) == ({"Ever", "Never"}, ("10",))
    assert study.knowledge == bx.Knowledge(
        tiers=[["Age", "Smoking"], ["SBP", "CRP"], ["Died"]],
        required=[("Diabetes", "Died")],
        beliefs={("SBP", "CRP"): 0.7},
    )
    assert ("Give its path" if as_frame else "“Column 4” is now “CRP”") in " ".join(study.notes)


def test_both_parts_of_a_split_column_inherit():
    study, parts = opened("durations.xlsx"), ("bp (systolic)", "bp (diastolic)")
    assert (study.knowledge.tiers[0], study.knowledge.forbidden) == (parts, tuple(("died", it) for it in parts))
    assert [(it.label, it.use) for it in map(study.sheet.of, parts)] == [
        ("Pressure (systolic)", False),
        ("Pressure (diastolic)", False),
    ]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("footer.xlsx", "it has 120 rows, not 123"),
        ("footer.xlsx", "Dropped: the merging of “0”."),
        ("dates.dta", "Dropped: the cut points “23500”."),
        ("long_durations.sav", "Dropped: the merging of “06:00:00.000000”."),
        ("durations.xlsx", "Dropped: the missing codes “152/76”."),
        ("hospital_numbers.xlsx", "999 looks like a missing code, but stays a value"),
    ],
)
def test_what_changes_is_said(name, said):
    assert said in " ".join(opened(name).notes)


def test_what_the_user_chose_keeps_its_meaning():
    assert levels(opened("footer.xlsx"), "Sex") == {"Woman", "M"}
    assert levels(opened("leading_zeros.csv"), "diagnosis_code") == {"Heart", "0530", "530"}
    assert opened("hospital_numbers.xlsx").table.column("SBP").cells.max() == 999
    assert opened("labs_sheet.xlsx").frame.shape == (480, 4)


def test_another_table_is_still_noticed(tmp_path):
    lines = (FAULTS / "three_headers.csv").read_text().splitlines()
    lines[3] = lines[3].replace("69", "68")
    (other := tmp_path / "three_headers.csv").write_text("\n".join(lines))
    assert opened("three_headers.csv", other).notes[0].startswith("This is not the table")
    with pytest.raises(bx.InputError, match=r"lacks “Q3”.*doesn't fit"):
        opened("three_headers.csv", pd.DataFrame({"Q1": [50, 70], "Q2": ["F", "M"], "Q4": [1, 2]}))
