"""A study's conclusions and tables, shown whole, and the guide's words for its paper's terms."""

import re
from collections.abc import Iterable
from html import escape

import streamlit as st

from bnexplore.core.paths import DASHBOARD
from bnexplore.replication.papers.replication import FAILS, HOLDS, PARTLY, Conclusion, PaperTable
from bnexplore.ui.downloads import table_download
from bnexplore.ui.text import aside, bullets, show_table

_MOST_ROWS_IN_FULL = 20
_SIGNS = {HOLDS: "●", PARTLY: "◐", FAILS: "○"}
_STYLE = """<style>
.bx-conclusions { border-collapse: collapse; width: 100%; }
.bx-conclusions :is(th, td) { border-top: 1px solid #8884; padding: 0.5rem 1rem 0.5rem 0; vertical-align: top; }
.bx-conclusions th { text-align: left; white-space: nowrap; }
.bx-conclusions small { display: block; font-size: 0.875rem; opacity: 0.8; }
.bx-counterpart { border-collapse: collapse; font-size: 0.875rem; font-variant-numeric: tabular-nums; }
.bx-counterpart :is(th, td) { border-bottom: 1px solid #8884; padding: 0.25rem 0.75rem; text-align: right; }
</style>"""
GUIDE = (DASHBOARD / "docs" / "guide.md").read_text("utf-8")
_MEANINGS = dict(re.findall(r"^\| (.+) \| (.+) \|$", GUIDE.partition("## Words from the papers")[2], re.MULTILINE)[1:])


def show_conclusions(conclusions: Iterable[Conclusion], with_evidence: bool) -> None:
    rows = "".join(
        f'<tr><th scope="row"><span aria-hidden="true">{_SIGNS[verdict]}</span> {verdict}</th>'
        f"<td>{escape(claim)}<small>{escape(evidence) * with_evidence}</small></td></tr>"
        for claim, verdict, evidence in conclusions
    )
    st.html(f'{_STYLE}<table class="bx-conclusions">{rows}</table>')


def show_counterpart(table: PaperTable) -> None:
    st.subheader(table.title)
    aside(table.note)
    if len(table.frame) <= _MOST_ROWS_IN_FULL:
        st.html(_STYLE + table.texts.to_html(index=False, border=0, classes="bx-counterpart"))
    else:
        show_table(table.numbers)
    bullets(table.reasons)
    table_download(table.title, lambda: table.frame, f"table-{table.number}")


def explain_terms(texts: Iterable[str]) -> None:
    """Lists those of the papers' terms that occur in `texts`."""
    text = " ".join(texts)
    used = [term for term in _MEANINGS if re.search(rf"\b({term.replace(', ', '|')})s?\b", text, re.IGNORECASE)]
    if used:
        with st.expander("What the paper's terms mean", type="compact"):
            bullets(f"{term}: {_MEANINGS[term]}." for term in used)
