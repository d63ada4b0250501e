"""The Simulation and Published studies pages."""

import re

from playwright.sync_api import expect

NETWORK = """
variable <b>cause { type discrete [ 2 ] { no, yes }; }
variable *left* { type discrete [ 2 ] { no, yes }; }
variable right { type discrete [ 2 ] { no, yes }; }
probability ( <b>cause ) { table 0.5, 0.5; }
probability ( *left* | <b>cause ) { (no) 0.9, 0.1; (yes) 0.1, 0.9; }
probability ( right | <b>cause ) { (no) 0.9, 0.1; (yes) 0.1, 0.9; }
"""


def upload(tab, text):
    file = {"name": "mine.bif", "mimeType": "text/plain", "buffer": text.encode()}
    tab.page.locator("input[type=file]").set_input_files(file)


def test_alarm_and_then_a_network_of_ones_own(open_tab):
    tab = open_tab("simulation")
    assert re.match(r"From 1,000 cases, weighing all networks finds \d+ of \d+ true links", tab.finding)
    for title in ("The truth", "Guided sampling with strong, correct beliefs (PrePrior)", "Tests of independence (PC)"):
        expect(tab.page.get_by_role("group", name=title, exact=True)).to_contain_text("Anaphylaxis")
    expect(tab.page.get_by_text("Direction from the data")).to_have_count(0)
    tab.click("Causal and confounded pairs").click("The type of every pair")
    assert "Neither: 14 pairs · Causal: 8 pairs · Confounded: 4 pairs · Both: 10 pairs" in tab.text
    tab.page.locator(".st-key-types-menu button").first.click()
    assert len(tab.download(tab.page.get_by_role("button", name="CSV")).splitlines()) == 1 + 36
    tab.page.keyboard.press("Escape")
    assert "on which the weightings disagreed" in tab.click("Can a hidden cause be spotted?").text

    assert tab.select("What is recorded", "Your own network (BIF file)").finding.startswith("Open a network")
    upload(tab, NETWORK)
    expect(tab.page.locator(".bx-finding")).to_contain_text("finds 2 of 2 true links", timeout=60_000)
    expect(tab.settle().page.get_by_role("group", name="The truth", exact=True)).to_contain_text("<b>cause")
    upload(tab, NETWORK.replace("0.5, 0.5", "0.5"))
    expect(tab.page.locator(".bx-problem")).to_contain_text("“<b>cause” needs 2 numbers", timeout=60_000)
    assert "finds 2 of 2 true links" in tab.settle().finding


def test_the_sensitivity_study(open_tab):
    tab = open_tab("reproduce")
    assert re.match(r"Of 9 conclusions of the sensitivity study, \d hold", tab.finding)
    assert "SHD" not in tab.text
    tab.click("Show the numbers behind each")
    assert "Class SHD: SHD, ignoring" in tab.click("What the paper's terms mean").text
    assert "PrePrior" not in tab.text
    assert len(re.findall(r"Table \d\. ", tab.click("Tables").text)) == 8
    assert "Other ways to break ties give" in tab.text
    assert len(re.findall(r"Figure \d\. ", tab.click("Figures").text)) == 3
