import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.data.sheet import EMPTY_SHEET, Sheet, split_list

FRAME = pd.DataFrame(
    {
        "bmi": [19.0, 24.9, 25, 27, 29.9, 30, 41, 999] * 5,
        "stage": ["I", "II", "III", "IV", "unk.", "I", "II", "III"] * 5,
        "ward": [1, 2, 3, 4, 5, 6, 7, 8] * 5,
        "grade": [1, 2, 3, 4] * 10,
        "ldl": ["1.5", "2", "3.1", "clotted", "2.7", "4", "5.5", "1.1"] * 5,
    }
)


def prepared(name, frame=FRAME, **edit):
    return bx.prepare(frame, variables={name: edit}, missing="level")


def sizes(name, frame=FRAME, **edit):
    return prepared(name, frame, **edit).frame[name].value_counts(sort=False).to_dict()


def test_a_sheet_is_a_value_that_survives_json():
    sheet = Sheet(variables={"bmi": {"cuts": [30, 25], "missing_codes": 999.0}, "a": {"merge": {"x": ["y", 1]}}})
    same = EMPTY_SHEET.edited("bmi", missing_codes=["999"], cuts=[25, 30]).edited("a", merge=[("x", ["y", "1"])])
    assert len({sheet, same, Sheet.model_validate_json(sheet.model_dump_json())}) == 1
    assert EMPTY_SHEET.edited("a", use=False).edited("a", use=None) == EMPTY_SHEET


def test_a_value_on_a_clinical_cut_point_goes_up_unless_told_otherwise():
    edit = {"cuts": [25, 30], "missing_codes": [999]}
    assert sizes("bmi", **edit) == {"< 25": 10, "25 to < 30": 15, "≥ 30": 10, "Missing": 5}
    assert sizes("bmi", **edit, cuts_start_bins=False) == {"≤ 25": 15, "> 25 to 30": 15, "> 30": 5, "Missing": 5}


def test_single_precision_does_not_move_a_value_across_a_cut_or_off_a_code():
    frame = pd.DataFrame({"hba1c": np.float32([5.6, 5.7, 6.4, 6.5, 99.9, 7.3])})
    found = sizes("hba1c", frame, cuts=[5.7, 6.5], missing_codes=[99.9])
    assert found == {"< 5.7": 1, "5.7 to < 6.5": 2, "≥ 6.5": 2, "Missing": 1}


def test_levels_merge_and_missing_codes_match_in_any_case():
    found = sizes("stage", merge={"Late": ["III", "IV"]}, missing_codes=["UNK."])
    assert found == {"I": 10, "II": 10, "Late": 15, "Missing": 5}


def test_merged_grades_stay_ordered_only_if_they_were_neighbours():
    assert prepared("grade", merge={"high": [3, 4]}).frame["grade"].cat.ordered
    assert not prepared("grade", merge={"ends": [1, 4]}).frame["grade"].cat.ordered


def test_text_becomes_a_measurement_once_its_words_are_missing_codes():
    assert list(sizes("ldl", missing_codes="clotted")) == ["≤ 2", "> 2 to 3.1", "> 3.1", "Missing"]


def test_the_kind_can_be_set_either_way():
    assert list(sizes("ward", kind="categorical")) == list("12345678")
    assert list(sizes("grade")) == list("1234")
    assert list(sizes("grade", kind="numeric")) == ["≤ 2", "> 2 to 3", "> 3"]


def test_use_and_display_name():
    data = bx.prepare(FRAME, variables={"ward": {"use": False}, "bmi": {"label": "<b>BMI</b> $a$"}})
    assert "ward" not in data.variables and "ward" in data.known_names
    assert data.labels["bmi"] == "<b>BMI</b> $a$"
    assert "Left out, not ticked for use: “ward”." in data.notes


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("bim", {"use": False}, "Did you mean “bmi”"),
        ("bmi", {"cut": [25]}, "Did you mean “cuts”"),
        ("bmi", {"cuts": ["high"]}, "can't be 'high'"),
        ("bmi", {"cuts": [np.nan]}, "can't be nan"),
        ("bmi", {"cuts": [2500]}, "run from 19 to 41, and no cut point divides them"),
        ("bmi", {"cuts": [25], "kind": "categorical"}, "Clear one of them"),
        ("bmi", {"kind": "date"}, "no kind of variable named “date”"),
        ("bmi", {"label": "ward"}, "Two variables would be shown as “ward”"),
        ("ldl", {"kind": "numeric"}, "“ldl”: It can't be numeric while it holds “clotted”"),
        ("stage", {"merge": {"Late": ["III", "IIV"]}}, "no level named “IIV”"),
        ("stage", {"merge": {"a": ["I", "II"], "b": ["II"]}}, "“II” is merged into both"),
        ("stage", {"merge": {"": ["I", "II"]}}, "needs a name"),
    ],
)
def test_a_bad_edit_gets_a_sentence(name, edit, message):
    with pytest.raises(bx.InputError, match=message):
        prepared(name, **edit)


def test_lists_are_read_as_people_type_them():
    assert split_list("25, 30") == split_list("25;30;") == split_list("25 30", numbers=True) == ["25", "30"]
    assert split_list("18,5; 25", numbers=True) == ["18.5", "25"]
    assert split_list("not done, 999") == ["not done", "999"]
    with pytest.raises(bx.InputError, match="one number or two"):
        split_list("18,5")
    with pytest.raises(bx.InputError, match="“high” is not a number"):
        split_list("25; high", numbers=True)


def test_an_empty_text_may_lead_a_column_of_very_many_different_ones():
    remarks = ["", *(f"remark {number}" for number in range(100_001))]
    assert bx.prepare(pd.DataFrame({"remark": remarks, "died": np.arange(len(remarks)) % 2})).variables == ["died"]


def test_a_typed_missing_code_adds_to_those_found_unless_they_are_called_real():
    frame = pd.DataFrame(
        {"sbp": [*range(100, 130), *range(110, 140), 999, 999, 999, 0, 0], "sex": ["f", "m"] * 32 + ["f"]}
    )

    def empty(sheet):
        return bx.prepare(frame, variables=sheet, missing="median").account.missing["empty"]["sbp"]

    typed = EMPTY_SHEET.extended("sbp", missing_codes=[0])
    real = typed.extended("sbp", real_values=[999])
    assert [empty(sheet) for sheet in (typed, real, real.extended("sbp", missing_codes=[999]))] == [5, 2, 5]
    assert empty(EMPTY_SHEET.edited("sbp", missing_codes=[])) == 0
