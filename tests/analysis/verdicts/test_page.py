"""The Findings page on tables that give it little to show, or reason for doubt."""

import pytest
from streamlit.testing.v1 import AppTest

from bnexplore.ui.controls import page_path

APP = """
import pandas as pd, runpy
from bnexplore.ui.session import session

if not session().files:
    session().open_frame("A table", pd.DataFrame({columns!r}), {outcome!r})
runpy.run_path({page!r})
"""
X, Y = list("ab" * 100), list("ccdd" * 50)


@pytest.mark.parametrize(
    ("columns", "outcome", "expected"),
    [
        ({"x": X}, None, "only one variable"),
        ({"x": X, "y": Y}, None, "no link is robust"),
        ({"x": X, "y": Y}, "y", "no direct link between y"),
        ({"x": X[:8], "y": Y[:8], "z": X[:7] + Y[:1]}, None, "too few"),
    ],
)
def test_it_says_why_there_is_little_to_show(columns, outcome, expected):
    app = AppTest.from_string(APP.format(columns=columns, outcome=outcome, page=page_path("findings"))).run(timeout=300)
    assert not app.exception
    assert any(expected in html.proto.body for html in app.get("html"))
