"""The report for a manuscript, and the study file that redoes it."""

from functools import partial

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, listed
from bnexplore.figures.files import file_stem
from bnexplore.report.assembly import build_report
from bnexplore.report.bundle import documents, report_zip
from bnexplore.report.pdf import report_pdf
from bnexplore.report.supplement import too_large_for
from bnexplore.report.word import MIME, report_docx
from bnexplore.study.export_settings import ReportSettings
from bnexplore.study.file import study_bytes
from bnexplore.study.settings import portable
from bnexplore.ui.controls import control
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
    say("A few pages for a co-author: results, baseline table, network, sizes, methods and limits.")
    with st.container(horizontal=True):
        with_supplement = control(ReportSettings, "supplement", "report.")
        small_counts = control(ReportSettings, "small_counts", "report.")
    try:
        if with_supplement and (left_out := too_large_for(study)):
            aside(f"On a table this large the supplement leaves out {listed(left_out)}. Try their pages.")
        report = study.derived(build_report)
        notes = report.notes
    except InputError:
        with headline:
            finding("No report can be written.")
        raise
    with st.container(horizontal=True):
        download("Report (PDF)", lambda: report_pdf(report), f"{stem}-report.pdf", "application/pdf", type="primary")
        download("Report (Word)", lambda: report_docx(report), f"{stem}-report.docx", MIME)
        if report.supplement:
            supplement = report.supplement
            download("Supplement (PDF)", lambda: report_pdf(supplement), f"{stem}-supplement.pdf", "application/pdf")
        download(
            "Everything (ZIP)", lambda: saved(report_zip(report, documents(report))), f"{stem}.zip", "application/zip"
        )
    aside(
        "The ZIP file adds each figure as SVG, PDF and PNG, each table as CSV and Excel, the texts below and the study "
        "file. Figures take the width, colour and resolution last chosen in a figure's Download menu."
    )
    bullets(notes)
with headline:
    contents = f"{counted(len(report.pictures), 'figure')} and {counted(len(report.tables), 'table')}"
    counts = "It shows small counts, which can identify a patient." if small_counts else "Small counts are withheld."
    finding(f"The report is ready, with {contents}. {counts}")

# A code block has the copy button, and shows users' words as typed.
st.html("<style>.st-key-prose :is(pre, code) { font-family: inherit !important; font-size: 1rem; }</style>")
prose = partial(st.code, language=None, wrap_lines=True)
with st.container(key="prose"):
    st.header("Methods, ready to paste")
    prose(report.methods_text)
    if report.supplement:
        with st.expander("Methods in full, for the supplement", type="compact"):
            prose(report.supplement.methods_text)
    with st.expander("Captions of the figures and tables", type="compact"):
        prose(report.captions_text)
