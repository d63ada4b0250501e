"""The Posterior page."""

import re

from playwright.sync_api import expect

from bnexplore.data.examples import cards

BREAST_CANCER = cards()["breast_cancer"].title


def test_exact_networks_and_every_closer_look(open_tab):
    tab = open_tab("posterior").select("Data set", BREAST_CANCER)
    tab.page.get_by_text("Where the weightings disagree").wait_for()
    tab.settle()
    assert re.match(r"\d+ links are at least 95% probable", tab.finding)
    assert "These probabilities are exact" in tab.text
    assert "The likeliest blanket of" in tab.text
    for title in ("Each network once", "Each order once"):
        expect(tab.page.get_by_role("group", name=title)).to_contain_text(re.compile(r"\d+ \(\d+\)"))

    tab.slide("Least probability shown", -1)
    expect(tab.page.get_by_text("links of at least 30%")).to_have_count(2)
    for topic, words in {
        "Against resampling": "hold by both measures",
        "Paths": "a path of arrows",
        "Orders": "The most probable orders",
        "Likeliest networks": "Every arrow is shown",
        "Try a belief": "This is a trial",
    }.items():
        assert words in tab.click(topic).text
    expect(tab.page.get_by_text("90% sure that").first).to_be_visible()
    tab.slide("Strength of the belief", -3)
    expect(tab.page.get_by_text("No belief about this pair").first).to_be_visible()


def test_a_sampler_shows_probabilities_only_once_it_has_converged(open_tab):
    tab = open_tab("posterior").select("Method", "PrePrior sampler")
    assert "The 4 chains agree" in tab.text
    assert "R-hat of the score is 1.0" in tab.text
    expect(tab.page.get_by_text("Sampler against exact")).to_have_count(2)

    tab.click("Posterior settings")
    budget = tab.page.get_by_role("spinbutton", name="Step budget")
    budget.fill("5000")
    budget.press("Enter")
    assert tab.settle().finding == "The sampler has not converged, so there are no probabilities to show."
    expect(tab.page.get_by_role("group", name="Each network once")).to_have_count(0)
    assert "Did the sampler converge?" in tab.text
