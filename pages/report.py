"""The report for a manuscript, and the study file that redoes it."""

from functools import partial

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, listed
from bnexplore.figures.files import file_stem
from bnexplore.report.assembly import build_report, too_large_for
from bnexplore.report.bundle import report_zip
from bnexplore.report.pdf import report_pdf
from bnexplore.study.file import study_bytes
from bnexplore.study.settings import portable
from bnexplore.ui.opening import opening
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, bullets, finding, say

download = partial(st.download_button, on_click="ignore", icon=":material/download:")

tab, files = session(), opening()
files.read_waiting()
table, study = tab.table, tab.study


def saved(content: bytes) -> bytes:
    table.saved, tab.saved_settings = study.edits, portable(study.settings)
    return content


headline = st.empty()
reporting, saving = st.columns(2, gap="large")
with saving:
    st.header("Study file")
    say("Every setting, the variable sheet and your knowledge, but no rows. It gives the same results months later.")
    save = st.container()
    files.show_study()
    if not (files.saved or files.offered):
        files.uploader("Open a saved study (.json)", "study")

stem = file_stem(study.title)
with save:
    download("Save the study", lambda: saved(study_bytes(study)), f"{stem}.study.json", "application/json")
with headline:
    finding("Writing the report…")
with reporting:
    st.header("Report")
    say("Findings, data account, cut points, networks, stability, posterior, sensitivity and limits, as set now.")
    if left_out := too_large_for(study):
        aside(f"On a table this large it leaves out {listed(left_out)}. Try their pages.")
    try:
        report = study.derived(build_report)
        notes = report.notes
    except InputError:
        headline.empty()
        raise
    with st.container(horizontal=True):
        download("Report (PDF)", lambda: report_pdf(report), f"{stem}-report.pdf", "application/pdf", type="primary")
        download(
            "Everything (ZIP)", lambda: saved(report_zip(report, report_pdf(report))), f"{stem}.zip", "application/zip"
        )
    aside(
        "The ZIP file has the PDF, each figure as SVG, PDF and PNG, each table as CSV and Excel, the texts below and "
        "the study file. Figures take the width, colour and resolution last chosen in a figure's Download menu."
    )
    bullets(notes)
with headline:
    contents = f"{counted(len(report.pictures), 'figure')} and {counted(len(report.tables), 'table')}"
    finding(f"The report is ready, with {contents}, and no patient rows.")

# A code block has the copy button, and shows users' words as typed.
st.html("<style>.st-key-prose :is(pre, code) { font-family: inherit !important; font-size: 1rem; }</style>")
prose = partial(st.code, language=None, wrap_lines=True)
with st.container(key="prose"):
    st.header("Methods, ready to paste")
    prose(report.methods_text)
    with st.expander("Methods in full, for a supplement", type="compact"):
        prose(report.full_methods_text)
    with st.expander("Captions of the figures and tables", type="compact"):
        prose(report.captions_text)
