"""The top row, the Back button, and a narrow window."""

import re

from playwright.sync_api import expect


def test_the_top_row_begins_with_the_data_and_back_leaves_the_page(open_tab):
    tab = open_tab("guide").go_to("Compare")
    bar = tab.page.get_by_test_id("stHeader")
    titles = ["Data", "Findings", "Effect", "Compare", "What if", "Report", "Learn"]
    places = [bar.get_by_text(it, exact=True).locator("visible=true").first.bounding_box()["x"] for it in titles]
    assert places == sorted(places)

    assert "keep=7" in tab.slide("Redundancy", 1).slide("Bins", 1).page.url  # With all 13 kept, λ would do nothing.
    tab.page.go_back()
    expect(tab.page).to_have_url(re.compile("/guide"))


def test_the_download_menu_fits_a_phone(open_tab):
    tab = open_tab(size=(390, 800))
    tab.page.locator(".st-key-findings-menu button").locator("visible=true").first.click()
    menu = tab.page.get_by_role("dialog", name="Download")
    expect(menu.get_by_role("button", name="Excel")).to_be_attached()
    for button in menu.locator("button").locator("visible=true").all():
        box = button.bounding_box()
        assert 0 <= box["x"] <= 390 - box["width"]
