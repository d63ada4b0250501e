"""A table with too many variables to draw at once."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE


def test_a_network_opens_around_the_outcome_and_follows_a_search_or_a_picked_link(open_tab):
    flips = np.random.default_rng(0).random((500, 45)) < [0.5] + [0.1] * 44
    chain = pd.DataFrame(np.where(flips.cumsum(axis=1) % 2, "yes", "no"), columns=[f"Sign {i:02}" for i in range(45)])
    tab = open_tab("upload")
    file = {"name": "wide.csv", "mimeType": "", "buffer": chain.to_csv(index=False).encode()}
    tab.page.locator("input[type=file]").first.set_input_files(file)
    expect(tab.page.locator(".bx-finding")).to_contain_text("wide.csv", timeout=60_000)
    tab.settle().select("Outcome", "Sign 20").go_to("Compare").select("Algorithm", "Hill climbing")
    tab.page.get_by_role("slider", name="Predictors to keep").press("End")
    expect(tab.page.get_by_text("of 45 variables, around Sign 20.")).to_be_visible(timeout=PATIENCE)
    tab.settle()
    assert "around Sign 03." in tab.select("Show the variables around", "Sign 03").text
    box = tab.page.get_by_role("combobox", name="Highlight a link")
    box.click()
    box.fill("Sign 40")
    tab.page.get_by_role("option").filter(has_text="Sign 41").click()
    expect(tab.settle().page.locator(".link.chosen").first).to_contain_text("Sign 41")

    tab.go_to("What if")
    expect(tab.page.get_by_role("combobox", name="Sign 21")).to_have_count(1)
    expect(tab.page.get_by_role("combobox", name="Sign 44")).to_have_count(0)
    assert tab.select("Add another finding", "Sign 44").select("Sign 44", "yes").finding.startswith("With 1 finding,")
