"""A study's conclusions, as a table whose sentences wrap."""

from collections.abc import Iterable
from html import escape

import streamlit as st

from bnexplore.analysis.studies.study import FAILS, HOLDS, PARTLY, Conclusion

_SIGNS = {HOLDS: "●", PARTLY: "◐", FAILS: "○"}
_STYLE = """<style>
.bx-conclusions { border-collapse: collapse; width: 100%; }
.bx-conclusions :is(th, td) { border-top: 1px solid #8884; padding: 0.5rem 1rem 0.5rem 0; vertical-align: top; }
.bx-conclusions th { text-align: left; white-space: nowrap; }
.bx-conclusions small { display: block; font-size: 0.875rem; opacity: 0.8; }
</style>"""


def show_conclusions(conclusions: Iterable[Conclusion]) -> None:
    rows = "".join(
        f'<tr><th scope="row"><span aria-hidden="true">{_SIGNS[verdict]}</span> {verdict}</th>'
        f"<td>{escape(claim)}<small>{escape(evidence)}</small></td></tr>"
        for claim, verdict, evidence in conclusions
    )
    st.html(f'{_STYLE}<table class="bx-conclusions">{rows}</table>')
