"""What columns mean: made-up files of each kind of fault, the opposite fault, and the questions in between."""

import ast
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.data.cautions import open_doubts
from bnexplore.data.footnotes import declared_codes
from bnexplore.data.survival import likely_event, likely_time
from bnexplore.data.table import table_from_frame
from bnexplore.report import data_parts

FAULTS = Path(__file__).parent / "faults"
N = 300


def prepared(name, outcome="died"):
    data = bx.prepare(bx.read_table(FAULTS / name), outcome)
    assert open_doubts(data.source) == []
    return data, {entry.name: entry for entry in data.source.entries}, {it.name: it for it in data.columns}


def entry_of(name, values, outcome=None, **others):
    frame = pd.DataFrame({name: values, **others})
    return table_from_frame(frame).for_outcome(outcome).entries[0]


def repeated(counts):
    return np.repeat(list(counts), list(counts.values()))


def draws(seed=0):
    return np.random.default_rng(seed)


def test_a_hospital_number_and_a_footnotes_code():
    _, entries, variables = prepared("hospital_numbers.xlsx", "Died")
    assert entries["Hospital No"].reason.heading == "Identifier"
    assert [entries[name].n_missing for name in ("SBP", "Triglycerides", "Stage")] == [8, 12, 9]
    assert variables["Stage"].levels == ("1", "2a", "2b", "3")


def test_a_follow_up_time_with_a_short_name():
    data, entries, _ = prepared("follow_up.csv")
    assert entries["dtime"].reason.heading == "Follow-up time"
    assert likely_time(table_from_frame(bx.read_table(FAULTS / "follow_up.csv")), "died") == "dtime"
    assert data.variables == ["age", "sex", "died"]


def test_a_surveys_codes():
    data, entries, variables = prepared("survey_codes.csv", "asthma")
    missing = {name: entry.n_missing for name, entry in entries.items() if entry.n_missing}
    assert missing == {"asthma": 16, "schooling": 15, "mood": 3, "sleep": 6, "wheeze": 10}
    assert (variables["schooling"].levels, variables["asthma"].levels) == (tuple("12345"), ("1", "2"))
    assert data.account.event == "1"


def test_minus_nine_and_a_cholesterol_of_zero():
    data, entries, _ = prepared("minus_nine.csv")
    assert data.notes[0].endswith("-9 in “vessels” and “pulse”.")
    assert [entries[name].n_missing for name in ("vessels", "cholesterol", "pulse")] == [90, 30, 5]


@pytest.mark.parametrize("read", [bx.read_table, pd.read_csv])
def test_redcaps_codes(read):
    table = table_from_frame(read(FAULTS / "redcap_codes.csv"))
    assert (table.column("relapse").levels, table.column("hb").levels) == (("0", "1"), None)
    assert [table.column(name).missing.sum() for name in ("relapse", "hb")] == [15, 30]


def test_codes_with_no_order():
    data, _, variables = prepared("nominal_codes.csv")
    assert data.notes[0].startswith("Read as codes with no order")
    found = [(len(variables[it].levels), variables[it].ordered) for it in ("marital_status", "hospital", "blood_group")]
    assert found == [(6, False), (12, False), (8, False)]


def test_zeros_have_a_bin_of_their_own():
    data, _, variables = prepared("zeros.csv")
    assert len(variables["nodes"].levels) == 3
    assert (data.frame["nodes"] == "≤ 0").sum() == 135


@pytest.mark.parametrize(
    ("name", "values", "identifies", "asked"),
    [
        (
            "x",
            np.concatenate([site * 10_000 + draws(site).choice(200, 60, False) for site in range(1, 6)]),
            True,
            False,
        ),
        ("pidnum", draws().choice(10**6, N, False), True, False),
        ("Chart no.", draws().choice(10**5, N, False), True, False),
        ("x", draws().choice(9 * 10**5, N, False) + 10**5, True, True),
        ("Bag number", draws().choice(10**5, N, False), True, True),
        ("x", draws().choice(3 * 10**5, N, False) + 150_000, False, False),
        ("platelets", draws().choice(9 * 10**5, N, False) + 10**5, False, False),
        ("platelet count", draws().choice(400, 120, False) + 100, False, False),
        ("x", draws().choice(3 * 10**6, N, False) + 3 * 10**6, False, True),
        ("x", draws().normal(3300, 500, N).round(), False, False),
    ],
)
def test_an_identifier_or_a_measurement(name, values, identifies, asked):
    entry = entry_of(name, values)
    assert (not entry.used, bool(entry.doubts)) == (identifies, asked)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("pain", np.arange(N) % 10),
        ("x", np.arange(N) % 11),
        ("pain", repeated({0: 90, 1: 70, 2: 60, 3: 40, 4: 20, 5: 14, 9: 6})),
        ("x", repeated({1: 2, 2: 2, 5: 6, 7: 40, 8: 100, 9: 150})),
        ("apgar", repeated({0: 3, 1: 5, 2: 6, 3: 16, 7: 270})),
        ("x", repeated({0: 200, 1: 70, 2: 22, 3: 5, 4: 2, 9: 1})),
        ("age", [*draws().integers(50, 97, N - 2), 99, 99]),
        ("age", [*draws().integers(40, 86, N - 2), 99, 99]),
        ("platelets", [*draws().integers(90, 700, N - 1), 999]),
        ("base excess", [*draws().integers(-7, 8, N - 2), -9, -9]),
        ("cigarettes", draws().choice([0, 0, 0, *range(2, 41)], N)),
        ("dose", draws().choice([0] * 9 + [*range(45, 67)], N)),
    ],
)
def test_a_real_value_stays_even_in_a_file_that_uses_it_as_a_code(name, values):
    coded = {
        "smoker": repeated({1: 140, 2: 140, 7: 10, 9: 10}),
        "children": repeated({0: 140, 1: 100, 2: 50, 99: 10}),
        "pulse": [*draws().integers(50, 110, N - 10), *[999, -9] * 5],
        "cholesterol": [*draws().integers(150, 300, N - 10), *[0] * 10],
    }
    assert entry_of(name, values, **coded).missing_codes == ()


def test_a_code_is_weighed_with_the_other_columns():
    scale = repeated({1: 100, 2: 100, 3: 99, 9: 1})
    alone, together = entry_of("a", scale), entry_of("a", scale, b=scale[::-1], c=np.roll(scale, 50))
    assert (alone.n_missing, len(alone.doubts), together.n_missing, together.doubts) == (0, 1, 1, ())
    within = [*draws().integers(40, 1500, N - 12), *[999] * 12]
    assert entry_of("a", within).missing_codes == ()
    assert entry_of("a", within, b=[*draws().integers(90, 180, N - 1), 999]).missing_codes == ("999",)


def test_settling_one_column_changes_no_other():
    frame = bx.read_table(FAULTS / "minus_nine.csv")
    for edit in {"missing_codes": [-9]}, {"real_values": [-9]}, {"use": False}:
        entries = bx.prepare(frame, variables={"pulse": edit}).source.entries
        assert [(it.n_missing, it.doubts) for it in entries if it.name == "vessels"] == [(90, ())]


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("999 = not recorded", {999}),
        ("Smoking (1=yes, 2=no, 9=Unknown)", {9}),
        ("7/9: refused; −1 means missing", {7, 9, -1}),
        ("Missing values are coded as -99 or 555.", {-99, 555}),
        ("Missing 12 0 3", set()),
        ("12 missing; unknown: 4", set()),
        ("Type 2 = insulin resistant", set()),
    ],
)
def test_the_codes_that_a_footnote_declares(text, codes):
    assert declared_codes([text]) == codes


def test_a_label_declares_a_code_for_its_own_column():
    frame = pd.DataFrame(dict.fromkeys("ab", repeated({0: 200, 1: 70, 2: 25, 3: 4, 9: 1})))
    frame.attrs["labels"] = {"a": "Falls (9 = unknown)"}
    assert [entry.n_missing for entry in table_from_frame(frame).entries] == [1, 0]


def test_a_refusal_is_missing_and_unknown_is_never_the_event():
    answers = pd.Categorical(repeated({"No": 200, "Yes": 90, "Don't know": 10}), ["No", "Yes", "Don't know"], True)
    assert entry_of("asthma", answers).n_missing == 10
    frame = pd.DataFrame({"asthma": repeated({"No": 200, "Yes": 90, "Unknown": 10}), "x": np.arange(N) % 2})
    assert bx.prepare(frame, "asthma").account.event == "Yes"


@pytest.mark.parametrize(
    ("name", "values", "kind", "asked"),
    [
        ("arms", np.arange(N) % 4, "categorical", False),
        ("site_id", np.arange(N) % 6 + 1, "categorical", False),
        ("x", repeated({1: 150, 2: 30, 3: 20, 4: 12, 5: 9, 6: 6, 7: 5, 8: 68}), "numeric", False),
        ("group", np.arange(N) % 3 + 1, "categorical", True),
        ("x", repeated({1: 140, 2: 10, 3: 50, 4: 6, 5: 64, 6: 30}), "categorical", True),
        ("x", np.arange(N) % 9 + 1, "numeric", True),
        ("stage", np.arange(N) % 4 + 1, "ordinal", False),
        ("age group", np.arange(N) % 4 + 1, "ordinal", False),
        ("days in hospital", draws().geometric(0.2, N), "numeric", False),
        ("pain score", np.arange(N) % 10 + 1, "numeric", False),
        ("x", draws().binomial(6, 0.5, N) + 1, "numeric", False),
    ],
)
def test_codes_or_a_measurement(name, values, kind, asked):
    entry = entry_of(name, values)
    assert (entry.used, entry.kind, bool(entry.doubts)) == (True, kind, asked)


def followed():
    rng = draws()
    relapse, death, end = rng.exponential(1500, N), rng.exponential(2500, N), rng.uniform(900, 2000, N)
    dtime = np.minimum(np.minimum(death, relapse + rng.exponential(400, N)), end)
    columns = {"rtime": np.minimum(relapse, dtime), "recur": relapse < dtime, "dtime": dtime, "death": dtime < end}
    return pd.DataFrame(columns).round().astype(int)


def test_each_event_gets_its_own_time_and_both_times_are_left_out():
    table = table_from_frame(followed())
    assert [likely_time(table, name) for name in ("recur", "death")] == ["rtime", "dtime"]
    assert bx.prepare(followed(), "death").variables == ["recur", "death"]


def test_a_time_is_told_from_its_values_alone_and_a_marker_stays():
    frame = followed()
    time = entry_of("q", frame["dtime"], "death", death=frame["death"])
    marker = entry_of("q", draws().lognormal(5 - 1.5 * frame["death"], 0.9), "death", death=frame["death"])
    assert (time.used, len(time.doubts), marker.used) == (False, 1, True)
    assert entry_of("protime", draws().normal(11 + frame["death"]), "death", death=frame["death"]).doubts == ()


def test_the_event_of_a_column_named_censored_is_the_level_that_ends_early():
    frame = followed()
    for censored, event in (1 - frame["death"], "0"), (frame["death"], None):
        assert likely_event(table_from_frame(frame[["dtime"]].assign(censored=censored)), "censored", "dtime") == event


def doubtful():
    frame = followed()
    return pd.DataFrame(
        {
            "bag no": draws().choice(10**5, N, False),
            "group": np.arange(N) % 3 + 1,
            "mood": repeated({1: 100, 2: 100, 3: 99, 9: 1}),
            "q": frame["dtime"],
            "death": frame["death"],
        }
    )


@pytest.mark.parametrize("answer", [0, 1])
def test_each_doubt_is_in_a_note_whose_answers_settle_it(answer):
    notes = [note for note in bx.prepare(doubtful(), "death").notes if "?" in note]
    sheets = [ast.literal_eval(re.findall(r"variables=(\{.*?\}\})", note)[answer]) for note in notes]
    assert [name for sheet in sheets for name in sheet] == ["bag no", "group", "mood", "q"]
    data = bx.prepare(doubtful(), "death", variables={name: edit for it in sheets for name, edit in it.items()})
    assert not [note for note in data.notes if "?" in note]
    found = [(it.name, len(it.levels), it.ordered) for it in data.columns if it.name != "death"]
    no = [("bag no", 3, True), ("group", 3, True), ("mood", 4, True), ("q", 3, True)]
    assert found == (no if answer else [("group", 3, False), ("mood", 3, True)])


def test_a_report_names_a_doubt_without_the_value():
    limits = data_parts.account(bx.study(doubtful(), "death")).limits
    assert [text for text in limits if "mood" in text] == [
        "A value of “mood” may mean “not known”. It was taken as real."
    ]
