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


def test_findings_give_the_librarys_answer_and_survive_other_changes(open_tab):
    tab = open_tab("what_if").select("Sex", "Male").select("Maximum heart rate", "≤ 143 bpm")
    answer = query(heart(), {"sex": "Male", "thalach": 120})
    assert tab.finding == answer.summary
    assert answer.disagreement in tab.text
    assert tab.go_to("Compare").go_to("What if").finding == answer.summary
    assert "Male" not in tab.page.url
    assert tab.slide("Bins", 1).finding.startswith("With 1 finding,")  # The old range of heart rates is gone.
    assert tab.click("Clear the findings").finding.startswith("With no findings,")


def test_tables_and_accuracy(open_tab):
    tab = open_tab("what_if").click("Probability tables")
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
        assert "rates “<b>x</b>: <65” and “糖尿病: p” as impossible together" in tab.text
        tab.close()
    assert tab.outside_requests == tab.script_errors == server.outside_connections == []
