import json
from pathlib import Path

import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.study import settings as study_settings
from bnexplore.study.file import parse_study, study_bytes
from tests import test_cli
from tests.report.cohort import cohort, followed_cohort

VERSION_1 = Path(__file__).with_name("version_1.study.json")  # Never rewrite it: users have such files.
VERSION_2 = VERSION_1.with_name("version_2.study.json")
VARIABLES = {"bmi": {"cuts": [25, 30], "label": "Body mass index"}, "stage": {"merge": {"Late": ["III", "IV"]}}}
KNOWN = bx.Knowledge(
    tiers=[["age"], ["bmi", "stage"], ["died"]], forbidden=[("bmi", "died")], beliefs={("bmi", "stage"): 0.6}
)
SEARCH = {"algorithm": "tabu", "score": "bdeu", "ess": 2, "knowledge": KNOWN}

run = test_cli.run
pytestmark = pytest.mark.filterwarnings("ignore:The study was saved by")


def prepared():
    return bx.prepare(cohort(), "died", variables=VARIABLES, bins=4)


def test_a_version_1_file_gives_the_results_of_its_settings():
    study, data = bx.open_study(VERSION_1, cohort().sample(frac=1, random_state=0)), prepared()
    assert not any("table" in note for note in study.notes)
    assert (study.network.arcs, study.network.score) == ((net := bx.learn(data, **SEARCH)).arcs, net.score)
    pd.testing.assert_frame_equal(study.bootstrap.links, bx.bootstrap(data, resamples=20, **SEARCH).links)
    pd.testing.assert_frame_equal(study.posteriors[0].arcs, bx.posterior(data, ess=3, knowledge=KNOWN).arcs)


def test_a_version_2_file_gives_the_results_of_its_settings():
    study, endpoint = bx.open_study(VERSION_2, followed_cohort()), {"event": "yes", "censored": "no", "horizon": 300}
    net = bx.learn(bx.prepare(followed_cohort(), "died", time="days", **endpoint), score="regression")
    assert not any("table" in note for note in study.notes)
    assert (study.network.arcs, study.network.score) == (net.arcs, net.score)
    assert parse_study(study_bytes(study)).settings == study.settings
    assert bx.open_study(VERSION_2, followed_cohort(), outcome="stage").data.follow_up is None


def test_every_setting_is_written_out_and_read_back():
    """If a new setting fails this, raise the file's version, and give older files the value that they had in effect."""
    assert list(parse_study(VERSION_1.read_bytes()).settings) == list(study_settings.DEFAULTS)
    study = bx.study(cohort(), "died", variables=VARIABLES, order=["bmi"], export={"dpi": 600}, **SEARCH)
    saved = parse_study(content := study_bytes(study))
    assert (saved.settings, saved.sheet, saved.knowledge) == (study.settings, study.sheet, KNOWN)
    assert len(content) < 5000
    assert len(study_bytes(bx.study(cohort(24_000), "died"))) < 5000


def edited(change):
    document = json.loads(VERSION_1.read_bytes())
    change(document)
    return json.dumps(document).encode()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VERSION_1.read_bytes()[:700], "damaged: it is cut short"),
        (b"", "not a bnexplore study"),
        (b"age,bmi\n\xff1,2", "not a bnexplore study"),
        (b"[" * 100_000, "not a bnexplore study"),
        (edited(lambda it: it.update(version=99)), "newer bnexplore"),
        (edited(lambda it: it["settings"].pop("bins")), "“bins” is missing"),
        (edited(lambda it: it["settings"].update(bins=1)), "“bins” can't be 1"),
        (edited(lambda it: it["settings"].update(colour=1)), "“colour” does not belong"),
        (edited(lambda it: it["knowledge"].update(required=[["died", "age"]])), "damaged.*back to tier 1"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_damaged_or_newer_file_is_explained(content, message):
    with pytest.raises(bx.InputError, match=message):
        parse_study(content)


def test_no_entry_of_the_wrong_type_gets_past_input_error():
    def places(part):
        for key, value in part.items():
            yield part, key
            yield from places(value) if isinstance(value, dict) else ()

    document, refused = json.loads(VERSION_1.read_bytes()), 0
    for part, key in list(places(document)):
        original = part[key]
        for part[key] in (None, -1, "x", [[1]], {"a": 1}, float("nan")):
            try:
                parse_study(json.dumps(document).encode())
            except bx.InputError:
                refused += 1
        part[key] = original
    assert refused > 400


def test_other_data_is_said_and_data_that_does_not_fit_is_refused():
    with pytest.warns(UserWarning, match="230 rows, not 240"):
        assert bx.open_study(VERSION_1, cohort(230)).data.n_rows == 230
    with pytest.raises(bx.InputError, match=r"lacks “died”.*doesn't fit"):
        bx.open_study(VERSION_1, cohort().drop(columns="died"))
    with pytest.raises(bx.InputError, match=r"made from “cohort\.csv”.*--data"):
        bx.open_study(VERSION_1)


def test_an_example_needs_no_table_and_only_a_study_is_replaced(tmp_path):
    for bins in (2, 4):
        path = bx.save_study(bx.study(bx.example("pima"), bins=bins), tmp_path / "pima.json")
    opened = bx.open_study(path)
    assert (opened.origin.example, opened.settings["bins"], opened.notes) == ("pima", 4, ())
    (table := tmp_path / "cohort.csv").write_text("a,b")
    with pytest.raises(bx.InputError, match="not a study file"):
        bx.save_study(opened, table)
    assert table.read_text() == "a,b"


def test_learn_takes_a_study(run, tmp_path):
    (path := tmp_path / "study.json").write_bytes(VERSION_1.read_bytes())
    cohort().to_csv(tmp_path / "cohort.csv", index=False)
    cohort(200).to_excel(tmp_path / "other.xlsx", index=False)
    code, out, err = run("learn", path, "--json")
    assert (code, json.loads(out)["score"]) == (0, bx.learn(prepared(), **SEARCH).score)
    assert "not the table" not in err
    code, out, err = run("learn", path, "--data", tmp_path / "other.xlsx", "--score", "bic", "--json")
    assert (code, json.loads(out)["settings"]["score"], json.loads(out)["settings"]["bins"]) == (0, "bic", 4)
    assert "200 rows, not 240" in err


def test_report_replaces_no_file(run, tmp_path):
    cohort()[["age"]].assign(site="A").to_csv(table := tmp_path / "ages.csv", index=False)
    (out := tmp_path / "out").mkdir()
    (out / "report.zip").write_text("mine")
    code, printed, _ = run("report", table, "--out", out, "--colour", "grey")
    assert (code, printed.split()) == (
        0,
        [str(out / f"report-2.{end}") for end in ("pdf", "zip", "study.json", "docx")],
    )
    assert (out / "report.zip").read_text() == "mine"
    assert parse_study((out / "report-2.study.json").read_bytes()).settings["export.colour"] == "grey"
    code, _, err = run("report", table, "--out", out / "report.zip")
    assert (code, "not a folder" in err) == (2, True)
