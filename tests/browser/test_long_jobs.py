"""A long job says how long it will take, leaves other tabs free, and stops once nobody wants it."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE


def test_a_job_of_hours_is_announced_shares_the_server_and_stops(open_tab, server, tmp_path):
    values = np.random.default_rng(0).normal(size=(5000, 60)).cumsum(axis=1).round(2)
    pd.DataFrame(values).add_prefix("v").to_csv(path := tmp_path / "wide.csv", index=False)
    other, tab = open_tab("compare"), open_tab("upload?resamples=10000").upload(path).settle()

    def start():
        tab.start_page("Stability")
        expect(tab.progress).to_contain_text(re.compile(r"will take about \d+ (minutes|hour)"), timeout=PATIENCE)

    start()
    before = other.finding
    other.select("Data set", "Breast cancer")
    assert other.finding != before
    expect(tab.progress).to_contain_text(re.compile(r"of 10,000 resamples · about \d+ (minutes|hours?) left"))

    tab.page.get_by_role("slider", name="Bins").press("ArrowRight")
    expect(tab.progress).to_contain_text("will take about", timeout=PATIENCE)
    tab.go_to("Guide", "Learn")
    server.wait_until_idle()  # Both the job that the slider replaced, and the one whose page was left.
    expect(tab.progress).to_have_text("")

    start()
    tab.close()
    server.wait_until_idle()
