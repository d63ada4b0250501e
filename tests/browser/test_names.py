"""Users' names appear as typed on every page."""

import re

import numpy as np
import pandas as pd

NAMES = [
    "<b>x</b>",
    ">65",
    "$a$",
    "a\\b",
    "=SUM(A1)",
    "Größe",
    "糖尿病",
    ":red[*y*]",
    "Twice",
    "Twice",
    "long name " * 7 + "0123456789",
]
PAGES = ["Findings", "Compare", "Stability", "Posterior", "Sensitivity"]
# All text, in shadow trees too. A wrapped label is several pieces, so spaces are dropped.
ALL_TEXT = """() => [document.body, ...[...document.querySelectorAll('div')].map((it) => it.shadowRoot)]
    .map((root) => root?.textContent ?? '').join('').replace(/\\s/g, '')"""


def test_awkward_names_stay_text(open_tab, tmp_path):
    flips = np.random.default_rng(0).random((400, len(NAMES))) < [0.5] + [0.15] * (len(NAMES) - 1)
    table = pd.DataFrame(np.where(flips.cumsum(axis=1) % 2, ">65", "<i>low</i>"), columns=NAMES)
    table.to_csv(tmp_path / "names.csv", index=False)
    tab = open_tab("upload")
    tab.page.locator("input[type=file]").set_input_files(tmp_path / "names.csv")
    tab.page.get_by_text("400 rows").first.wait_for()
    tab.settle().select("Outcome", NAMES[0])
    for page, section in [*((page, None) for page in PAGES), ("Table and bins", "Data"), ("What if", None)]:
        text = tab.go_to(page, section).page.evaluate(ALL_TEXT)
        assert [name for name in NAMES if name.replace(" ", "") not in text] == [], page
        assert tab.page.locator(".katex").count() == 0
        assert tab.page.locator("b, i").filter(has_text=re.compile("^(x|low)$")).count() == 0
