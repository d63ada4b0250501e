"""Every page, on tables that give it little to work with, shows a result or a sentence."""

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from bnexplore.ui.controls import page_path
from bnexplore.ui.session import Session
from bnexplore.ui.shell import PAGES
from tests.report.cohort import followed_cohort
from tests.support import random_frame

APP = """
import runpy
from pathlib import Path
from bnexplore.ui.shell import framed

framed(lambda: runpy.run_path({page!r}), Path({page!r}).stem)
"""
RNG = np.random.default_rng(0)
PLAIN = random_frame(1, 4, 80).astype(str).assign(level=RNG.normal(size=80))
TABLES = {
    "five rows": (PLAIN.head(5), "v0"),
    "one row": (PLAIN.head(1), None),
    "one variable": (PLAIN[["v0"]], "v0"),
    "two variables": (PLAIN[["v0", "level"]], None),
    "one-class outcome": (PLAIN.assign(v0="no"), "v0"),
    "identical columns": (pd.DataFrame(dict.fromkeys("abcd", PLAIN["v0"])), "a"),
    "all missing": (pd.DataFrame(np.nan, range(30), list("abc")), "a"),
    "infinite values": (PLAIN.assign(level=PLAIN["level"].mask(RNG.random(80) < 0.2, np.inf)), "v0"),
    "a level with one patient": (PLAIN.assign(v0=["yes"] + ["no"] * 79), "v0"),
    "an event to choose": (followed_cohort(), "died"),
    "a time to event": (followed_cohort().head(60).query("died != 'transplant'"), "died"),
    "no links": (pd.DataFrame({"x": list("ab" * 100), "y": list("ccdd" * 50), "z": list("eeeeffff" * 25)}), "x"),
}
OF_THE_TABLE = [page for pages in PAGES.values() for page in pages if page not in PAGES["Learn"]]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("page", OF_THE_TABLE)
def test_a_page_gives_a_result_or_a_sentence(page, table):
    app = AppTest.from_string(APP.format(page=page_path(page)))
    app.session_state["session"] = tab = Session()
    tab.open_frame(table, *TABLES[table])
    if page == "effect" and tab.study.outcome:
        others = tab.study.labels.keys() - {tab.study.outcome, tab.get("time")}
        tab.set("exposure", min(others, default=None))
    app.run(timeout=300)
    assert not app.exception
    assert not app.error
    sentences = [html.proto.body for html in app.get("html")]
    assert [text for text in sentences if "bx-finding" in text or "bx-problem" in text]
    assert not [text for text in sentences if "nan%" in text or " nan " in text]


def test_the_parent_limit_can_be_set_and_left_to_the_method_again():
    app = AppTest.from_string(APP.format(page=page_path("compare")))
    app.session_state["session"] = tab = Session()
    for limit in (2, None):
        app.run(timeout=300).number_input(key="sidebar.max_parents").set_value(limit).run(timeout=300)
        assert tab.study.search.max_parents == limit
