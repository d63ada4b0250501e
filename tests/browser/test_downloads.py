"""Downloading through the real browser."""

from io import BytesIO

import networkx as nx
import openpyxl
import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader


def open_menu(tab, key):
    tab.page.locator(f".st-key-{key}-menu button").first.click()
    button(tab, "SVG").wait_for()
    tab.settle()


def close_menu(tab):
    tab.page.keyboard.press("Escape")
    expect(button(tab, "SVG")).to_have_count(0)
    tab.settle()


def button(tab, label):
    return tab.page.get_by_role("button", name=label, exact=True).locator("visible=true")


def test_downloads_keep_the_page_and_share_their_choices(open_tab, tmp_path):
    tab = open_tab().go_to("Compare").select("Score", "BDeu")
    before = tab.finding
    open_menu(tab, "networks")
    first, second = (tab.download(button(tab, "PDF")) for _ in range(2))
    assert first == second
    assert "BDeu" in PdfReader(BytesIO(first)).pages[0].extract_text().splitlines()[0]

    tab.click("Single column").click("Greyscale")
    tab.page.get_by_role("combobox", name="Panel").click()
    tab.page.get_by_role("option").nth(1).click()
    assert nx.read_graphml(BytesIO(tab.download(button(tab, "GraphML")))).number_of_edges() > 0
    assert tab.download(button(tab, "BIF")).startswith(b"network ")
    (tmp_path / "network.html").write_bytes(tab.download(button(tab, "HTML")))
    close_menu(tab)

    open_menu(tab, "distances")
    image = Image.open(BytesIO(tab.download(button(tab, "TIFF"))))
    assert (image.mode, image.width) == ("L", round(85 / 25.4 * 300))
    assert openpyxl.load_workbook(BytesIO(tab.download(button(tab, "Excel")))).active["A1"].value == "Network"
    close_menu(tab)
    assert tab.finding == before
    expect(tab.page.get_by_role("combobox", name="Score").first).to_have_value("BDeu")

    tab.page.set_content((tmp_path / "network.html").read_text("utf-8"))
    expect(tab.page.locator("#network canvas")).to_be_visible()


@pytest.mark.parametrize(("dark", "ink"), [(False, "rgb(31, 42, 55)"), (True, "rgb(230, 235, 241)")])
def test_axis_text_has_the_colour_of_the_pages_text(open_tab, dark, ink):
    tab = open_tab(dark=dark).go_to("Compare")
    expect(tab.page.locator(".js-plotly-plot .ytick text").first).to_have_css("fill", ink)
