"""The Stability and Sensitivity pages on tables that give them little to show."""

import pytest
from streamlit.testing.v1 import AppTest

from bnexplore.analysis.sweeps.choices import CHOICES
from bnexplore.ui.controls import page_path

APP = """
import runpy
import pandas as pd
from bnexplore.ui.session import session

if not session().files:
    session().open_frame("Odd", pd.DataFrame({columns!r}))
    for name, value in {values!r}.items():
        session().set(name, value)
runpy.run_path({page!r})
"""
ONE = {"x": list("ab" * 20)}
UNLINKED = {"x": list("ab" * 200), "y": list("ccdd" * 100)}
VIEWS = [
    ("stability", None),
    *(("sensitivity", view) for view in ("One choice", "All choices together", "What matters most")),
]


def finding(columns, page, **values):
    app = AppTest.from_string(APP.format(columns=columns, values=values, page=page_path(page))).run(timeout=120)
    assert not app.exception
    return next(html.proto.body for html in app.get("html") if "bx-finding" in html.proto.body)


@pytest.mark.parametrize("page", ["stability", "sensitivity"])
def test_one_variable(page):
    assert "only one variable" in finding(ONE, page)


@pytest.mark.parametrize(("page", "view"), VIEWS)
def test_no_links(page, view):
    text = finding(UNLINKED, page, max_parents=0, **{"sensitivity.view": view or "", "sensitivity.choice": "score"})
    assert "No link" in text or "None of these choices" in text


@pytest.mark.parametrize("choice", ["algorithm", "ties", "sample_size"])
def test_every_sweep_of_an_unlinked_table(choice):
    text = finding(UNLINKED, "sensitivity", **{"sensitivity.choice": choice})
    assert CHOICES[choice].phrase in text


def test_a_choice_that_changes_nothing_gives_way_to_one_that_might():
    assert "the algorithm" in finding(UNLINKED, "sensitivity", **{"sensitivity.choice": "redundancy"})
