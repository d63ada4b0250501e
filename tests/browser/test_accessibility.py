"""axe-core finds nothing serious on any page, in either theme."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from bnexplore.ui.shell import PAGES

SERIOUS = ("serious", "critical")


def serious_faults(tab):
    found = Axe().run(tab.page).response["violations"]
    return [(fault["id"], node["html"]) for fault in found if fault["impact"] in SERIOUS for node in fault["nodes"]]


def test_the_scan_sees_into_a_network_figure(open_tab):
    tab = open_tab("compare")
    tab.page.locator(".title").first.evaluate("title => title.style.color = '#EEE'")
    assert [name for name, _ in serious_faults(tab)] == ["color-contrast"]


@pytest.mark.parametrize("dark", [False, True])
def test_no_page_has_a_serious_fault(open_tab, dark):
    tab = open_tab(dark=dark)
    pages = [(title, section) for section, titles in PAGES.items() for title in titles.values()]
    assert {page: faults for page in pages if (faults := serious_faults(tab.go_to(*page)))} == {}
