import re
import shutil

from playwright.sync_api import expect

import bnexplore as bx
from bnexplore.api.analyses import assess
from tests.browser.driver import ROOT, STREAMLIT_RUN, Tab, serve
from tests.support import suggested_tiers

CHOOSER = "Click a link, or choose it here"
NAMES = ["<b>x</b>", "![i](/not-an-image.png) $x$ **y**", "糖尿病 \\ >65"]
APP_WITH_AWKWARD_TABLE = f"""
import pandas as pd
from bnexplore.ui.shell import run_page
from bnexplore.ui.session import session

if not session().files:
    rows = [("<i>", "*", "p")] * 5 + [("<i>", "*", "q")] * 5 + [(">65", "_", "p")] * 5
    rows += [(">65", "_", "q"), (">65", "*", "q")] * 2
    session().open_frame("Awkward", pd.DataFrame(rows * 9, columns={NAMES!r}), {NAMES[0]!r})
run_page()
"""


def heart(knowledge=None):
    return assess(bx.prepare(bx.example("heart"), "target"), knowledge=knowledge)


def card(tab):
    return tab.page.locator(".bx-card").inner_text()


def test_the_landing_page_gives_the_librarys_verdicts_whatever_the_choices(open_tab):
    tab, result = open_tab(), heart(suggested_tiers("heart"))
    assert tab.finding == result.summary
    assert all(sentence in tab.text for sentence in (*result.lead, *result.remarks))
    assert tab.page.locator(".link").count() == len(result.links.query("verdict != 'unsupported'"))
    assert "networks with bins would have lost it" in card(tab)
    expect(tab.page.get_by_role("slider")).to_have_count(0)
    assert tab.go_to("Compare").select("Score", "AIC").slide("Bins", 1).go_to("Findings").finding == result.summary
    assert result.method in tab.click("The rule, as a methods paragraph").text


def test_a_link_is_picked_in_the_network_in_the_box_or_by_keyboard(open_tab):
    tab = open_tab("?tiers=none")

    def link(*labels):
        ends = "|".join(labels)  # A link's tooltip may name other variables too.
        return tab.page.locator(".link", has_text=re.compile(f"^({ends}) . ({ends})"))

    link("Thallium scan", "Sex").dispatch_event("click")
    assert all(text in card(tab.settle()) for text in ("Thallium scan", "Sex", "Robust"))
    assert "settings, sorted by result" in tab.text
    assert "Thallium scan: Normal" in tab.text or "Sex: Male" in tab.text
    link("Chest pain type", "Exercise angina").press("Enter")
    assert all(text in card(tab.settle()) for text in ("Chest pain type", "Exercise angina"))
    expect(tab.page.locator(".link.chosen")).to_be_focused()
    tab.select(CHOOSER, "Coronary narrowing — Thallium scan (robust)")
    expect(tab.page.locator(".link.chosen")).to_contain_text("Thallium scan")
    table = tab.page.get_by_test_id("stDataFrame").last
    table.hover(position={"x": 15, "y": 55})
    tab.settle()
    table.click(position={"x": 16, "y": 55}, delay=50)
    result = heart()
    for name in result.links.loc[0, ["a", "b"]]:
        expect(tab.settle().page.locator(".link.chosen")).to_contain_text(result.data.labels[name])
    tab.select(CHOOSER, "Coronary narrowing — Cholesterol (unsupported)")
    assert result.link("target", "chol").interval in card(tab)
    expect(tab.page.locator(".node.chosen")).to_have_count(2)
    assert "Cholesterol" in card(tab.go_to("Compare").go_to("Findings"))


def test_tab_passes_through_the_network_and_out_of_it(open_tab):
    tab = open_tab()
    links = tab.page.locator(".link")
    tab.page.get_by_role("button", name="Drag the nodes of the network").press("Tab")
    expect(links.first).to_be_focused()
    tab.page.keyboard.press("ArrowRight")
    expect(links.nth(1)).to_be_focused()
    tab.page.keyboard.press("Tab")
    expect(tab.page.get_by_label("Show the numbers").first).to_be_focused()
    tab.page.keyboard.press("Tab")
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_role("dialog", name="Download")).to_be_focused()
    # The menu takes the focus at once, while the script of its buttons may still be loading.
    expect(tab.page.get_by_role("radio", name="Single column")).to_be_visible()
    tab.page.keyboard.press("Tab")
    expect(tab.page.locator(":focus")).to_have_text("Single column")


def test_variables_that_selection_leaves_out_are_judged_too(open_tab):
    tab = open_tab("?example=breast_cancer&tiers=none")
    assert tab.finding == assess(bx.prepare(bx.example("breast_cancer"), "diagnosis", keep=30)).summary
    expect(tab.page.locator(".node")).to_have_count(31)


def test_names_stay_text(browser, tmp_path):
    shutil.copytree(ROOT / ".streamlit", tmp_path / ".streamlit")
    (tmp_path / "awkward.py").write_text(APP_WITH_AWKWARD_TABLE, "utf-8")
    arguments = [str(tmp_path / "awkward.py") if part.endswith("app.py") else part for part in STREAMLIT_RUN]
    with serve(tmp_path, arguments) as server:
        tab = Tab(browser, server.url).visit()
        assert tab.finding == f"{NAMES[0]} is robustly linked to {NAMES[1]}."
        assert all(name in card(tab) for name in NAMES[:2])
        assert tab.page.locator(".bx-card b, .bx-card i, .bx-card img").count() == 0
        assert tab.outside_requests == tab.script_errors == []
        tab.close()
