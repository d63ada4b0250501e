"""The Effect page, and changing what a size is given for."""

from playwright.sync_api import expect

import bnexplore as bx
from bnexplore.models.effects.question import with_answer


def test_an_exposure_is_named_asked_about_and_adjusted_by_hand(open_tab):
    tab, data = open_tab("effect?example=pima&tiers=none"), bx.study("pima").data
    assert tab.finding.startswith("Name an exposure")
    found = bx.effect(data, "Pregnancies")
    assert tab.select("Exposure", "Pregnancies").finding == found.summary
    assert found.warnings[0] in tab.text

    known = with_answer(bx.Knowledge(), "Pregnancies", found.doubts[0].name)
    assert tab.click("It came after the exposure").finding == bx.effect(data, "Pregnancies", knowledge=known).summary
    tab.click("Choose the adjustment myself")
    box = tab.page.get_by_role("combobox", name="Adjust for")
    box.click()
    tab.page.get_by_role("option", name=data.labels[found.doubts[0].name], exact=True).click()
    expect(tab.page.get_by_role("alert").filter(has_text="Your set holds")).to_have_count(1)


def test_a_trial_is_not_adjusted_and_its_reference_can_be_changed(open_tab):
    tab = open_tab("effect?example=gbsg&exposure=horTh").click("Randomised")
    assert "0.69 (0.54 to 0.89)" in tab.text
    assert "not adjusted, because it was randomised" in tab.text
    assert "1.44 (1.13 to 1.84)" in tab.select("Reference level", "Yes").text
    expect(tab.go_to("Findings").page.locator(".st-key-forest")).to_contain_text("“No” against “Yes”")
