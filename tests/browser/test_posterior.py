"""The Posterior page."""

import re

from playwright.sync_api import expect

from bnexplore.data.examples import cards
from bnexplore.posterior.settings import METHODS, WEIGHTINGS

BREAST_CANCER = cards()["breast_cancer"].title


def test_exact_networks_and_every_closer_look(open_tab):
    tab = open_tab("posterior").select("Data set", BREAST_CANCER)
    assert re.search(r"\d+ links are at least 95% probable", tab.text)
    assert "These probabilities are exact" in tab.text
    assert "all that bears on" in tab.text
    expect(tab.page.get_by_role("group", name="How probable each link is")).to_contain_text(">99%")
    assert "Where the two assumptions disagree" in tab.click("Directions").text
    for weighting in WEIGHTINGS.values():
        expect(tab.page.get_by_role("group", name=weighting.label)).to_contain_text(re.compile(r"\d+ \(\d+\)"))

    tab.slide("Least probability shown", -1)
    expect(tab.page.get_by_text("links of at least 30%")).to_have_count(2)
    for topic, words in {
        "Against resampling": "hold by both measures",
        "What leads to what": "a path of arrows",
        "What comes first": "The most probable orders",
        "Likeliest networks": "Every arrow is shown",
        "Try a belief": "This is a trial",
    }.items():
        assert words in tab.click(topic).text
    expect(tab.page.get_by_text("90% sure that").first).to_be_visible()
    tab.slide("Strength of the belief", -3)
    expect(tab.page.get_by_text("No belief about this pair").first).to_be_visible()


def test_a_sampler_shows_probabilities_only_once_it_has_converged(open_tab):
    tab = open_tab("posterior").click("How it is computed").select("Method", METHODS["preprior"].label)
    assert "4 independent runs agree" in tab.text
    assert "R-hat" not in tab.text
    assert re.search(r"is 1\.0\d+ \(R-hat", tab.click("Did the sampling settle?").text)
    expect(tab.page.get_by_text("Sampler against exact")).to_have_count(1)

    tab.click("How it is computed")
    budget = tab.page.get_by_role("spinbutton", name="Step budget")
    budget.fill("5000")
    budget.press("Enter")
    assert tab.settle().finding == "The sampling has not settled, so there are no probabilities to show."
    expect(tab.page.get_by_role("group", name="How probable each link is")).to_have_count(0)
    assert "The chains have not converged" in tab.text
