"""A long job says how long it will take, goes on through a click, leaves other tabs free, and stops when unwanted."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE


def counts(tab, unit):
    """Records every count of this unit that the page shows from now on."""
    tab.page.evaluate(
        """(unit) => new MutationObserver(() => {
            const text = document.querySelector(".st-key-progress")?.innerText ?? "";
            const done = text.match(new RegExp(`^([\\\\d,]+) of [\\\\d,]+ ${unit}`))?.[1].replaceAll(",", "");
            if (done && +done !== (window.counts ??= []).at(-1)) window.counts.push(+done);
        }).observe(document.body, { subtree: true, childList: true, characterData: true })""",
        unit,
    )


def more_counts(tab, number):
    seen = tab.page.evaluate("window.counts?.length ?? 0")
    tab.page.wait_for_function("(wanted) => window.counts?.length >= wanted", arg=seen + number, timeout=PATIENCE)
    return tab.page.evaluate("window.counts")


def test_a_job_of_hours_outlives_a_click_shares_the_server_and_stops(open_tab, server, tmp_path):
    values = np.random.default_rng(0).normal(size=(5000, 60)).cumsum(axis=1).round(2)
    pd.DataFrame(values).add_prefix("v").to_csv(path := tmp_path / "wide.csv", index=False)
    other, tab = open_tab("compare"), open_tab("upload?resamples=10000").upload(path).settle()

    def start():
        tab.start_page("Stability")
        left = re.compile(r"of 10,000 resamples · about \d+ (minutes|hours?) left")
        expect(tab.progress).to_contain_text(left, timeout=PATIENCE)

    counts(tab, "resamples")
    start()
    before = other.finding
    other.select("Data set", "Breast cancer")
    assert other.finding != before

    more_counts(tab, 3)
    tab.page.get_by_text("Change the resampling").click()
    expect(tab.page.get_by_role("spinbutton", name="Resamples")).to_be_visible()  # So the page has run again.
    seen = more_counts(tab, 3)
    assert seen == sorted(seen)

    tab.page.get_by_role("slider", name="Bins").press("ArrowRight")
    tab.page.wait_for_function("window.counts.some((done, i) => done < window.counts[i - 1])", timeout=PATIENCE)
    tab.go_to("Guide", "Learn")
    server.wait_until_idle()  # Both the job that the slider replaced, and the one whose page was left.
    expect(tab.progress).to_have_text("")

    start()
    tab.close()
    server.wait_until_idle()
