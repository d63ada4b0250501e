import shutil

from playwright.sync_api import expect

import bnexplore as bx
from bnexplore.api.prediction import cross_validate, query
from tests.browser.driver import ROOT, STREAMLIT_RUN, Tab, serve

OPTIONS = "Change the outcome level, the smoothing or the methods"
NAMES = ["<b>x</b>", ">65", "a\\b", "糖尿病", "![i](/not-an-image.png) :smile: $x$ **y**"]
APP_WITH_AWKWARD_TABLE = f"""
import pandas as pd
from bnexplore.ui.shell import run_page
from bnexplore.ui.session import session

if not session().files:
    rows = [(">65", "<i>", "a", "p", "u", "1"), (">65", "*", "b", "p", "v", "0"), ("<65", "*", "a", "q", "v", "0")]
    rows += [(">65", "<i>", "b", "q", "v", "0"), (">65", "*", "a", "p", "u", "0")]  # No column copies another.
    session().open_frame("Awkward", pd.DataFrame(rows * 30, columns={[*NAMES, "Größe"]!r}))
run_page()
"""


def heart():
    return bx.prepare(bx.example("heart"), "target")


def enter(tab, label, number):
    box = tab.page.get_by_role("spinbutton", name=label)
    box.fill(str(number))
    box.press("Enter")
    return tab.settle()


def test_findings_give_the_librarys_answer_and_survive_other_changes(open_tab):
    tab = enter(open_tab("what_if?tiers=none").select("Sex", "Male"), "Maximum heart rate", 120)
    answer = query(heart(), {"sex": "Male", "thalach": 120})
    assert tab.finding == answer.summary
    assert tab.go_to("Compare").slide("Bins", 1).go_to("What if").finding == answer.summary
    assert "Male" not in tab.page.url
    assert "Hill climbing · K2" in tab.click("What probability tables would have given").text
    assert "outside the table’s range, 71 to 202 bpm" in enter(tab, "Maximum heart rate", 0).text
    assert tab.click("Clear the findings").finding.startswith("With no findings,")


def test_a_time_to_event_gives_a_risk_by_a_chosen_time(open_tab):
    tab = enter(open_tab("what_if?example=gbsg&tiers=none"), "Risk by this time", 730)
    data = bx.prepare(bx.example("gbsg"), "cens", time="time")
    assert tab.finding == query(data, {}, horizon=730).summary
    assert "when follow-up ends" in enter(tab, "Risk by this time", 9000).text
    assert tab.click("How well it predicts").finding == cross_validate(data, algorithms=[], scores=[]).summary


def test_tables_and_accuracy(open_tab):
    tab = open_tab("what_if?tiers=none").click("Probability tables")
    assert tab.finding.startswith("The table of “Coronary narrowing”")
    assert tab.select("Table of", "Thallium scan").finding.startswith("The table of “Thallium scan”")
    tab.click(OPTIONS)  # Controls that are first drawn after a rerun must still hold their defaults.
    assert tab.click("How well it predicts").finding == cross_validate(heart()).summary
    assert "Logistic regression" in tab.text
    assert "Perfect calibration" in tab.text


def test_awkward_names_stay_text_and_impossible_findings_get_a_message(browser, tmp_path):
    (tmp_path / "awkward.py").write_text(APP_WITH_AWKWARD_TABLE, "utf-8")
    shutil.copytree(ROOT / ".streamlit", tmp_path / ".streamlit")
    arguments = [str(tmp_path / "awkward.py") if part.endswith("app.py") else part for part in STREAMLIT_RUN]
    with serve(tmp_path, arguments) as server:
        tab = Tab(browser, server.url).visit("what_if")
        assert tab.finding.startswith("Choose an outcome")
        tab.select("Outcome", "Größe")
        for name in NAMES:
            expect(tab.page.get_by_test_id("stMain")).to_contain_text(name)
        assert tab.page.locator("img[src*=not-an-image]").count() == 0
        assert tab.select("b x b", "<65").select("糖尿病", "p").finding.startswith("With 2 findings,")
        tab.click(OPTIONS).select("Probabilities", "Maximum likelihood")
        tab.click("What probability tables would have given")
        assert "rates “<b>x</b>: <65” and “糖尿病: p” as impossible together" in tab.text
        tab.close()
    assert tab.outside_requests == tab.script_errors == server.outside_connections == []
