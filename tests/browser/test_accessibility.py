"""axe-core finds nothing serious on any page, in either theme."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from bnexplore.ui.shell import PAGES

SERIOUS = ("serious", "critical")
BACKGROUNDS = {"dark": "rgb(17, 22, 29)", "light": "rgb(255, 255, 255)"}


def serious_faults(tab):
    found = Axe().run(tab.page).response["violations"]
    return [(fault["id"], node["html"]) for fault in found if fault["impact"] in SERIOUS for node in fault["nodes"]]


def test_the_scan_sees_into_a_network_figure(open_tab):
    tab = open_tab("compare")
    tab.page.locator(".title").first.evaluate("title => title.style.color = '#EEE'")
    assert [name for name, _ in serious_faults(tab)] == ["color-contrast"]


def test_no_page_has_a_serious_fault(open_tab):
    tab, faults = open_tab(), {}
    for section, titles in PAGES.items():
        for title in titles.values():
            tab.go_to(title, section)
            for theme, background in BACKGROUNDS.items():
                tab.page.emulate_media(color_scheme=theme)
                expect(tab.page.get_by_test_id("stApp")).to_have_css("background-color", background)
                faults[title, theme] = serious_faults(tab.settle())
    assert {place: found for place, found in faults.items() if found} == {}
