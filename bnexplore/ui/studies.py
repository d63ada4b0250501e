"""The tab's state as a study, and opening a saved one. The workspace changes only once a study is known to fit."""

from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.data.examples import card, example
from bnexplore.report.assembly import build_report
from bnexplore.report.content import Report
from bnexplore.study.file import SavedStudy, parse_study
from bnexplore.study.settings import DEFAULTS, completed
from bnexplore.study.study import Origin, Study
from bnexplore.ui.address import as_widget_value
from bnexplore.ui.opened_file import OpenedFile, Uploads, uploads
from bnexplore.ui.privacy import take_upload
from bnexplore.ui.state import UPLOAD, Source, Workspace
from bnexplore.ui.text import aside, problem, say

_OF_THE_TABLE = ("outcome", "order")


@dataclass(eq=False)
class _Opening:
    """A study on its way in. It waits in `saved` for its table, or for the user to accept the `table` offered."""

    saved: SavedStudy | None = None
    table: tuple[OpenedFile, pd.DataFrame] | None = None
    problem: str = ""
    opened: tuple[Source, tuple[str, ...]] | None = None  # the last one that was opened, and its notes
    n_received: int = 0

    def receive(self, key: str, work: Workspace) -> None:
        """Takes a file out of an uploader, which then starts afresh under a new key."""
        if (upload := take_upload(key)) is None:
            return
        self.n_received, self.problem = self.n_received + 1, ""
        try:
            if self.saved is None:
                self._receive_study(parse_study(upload.getvalue()), work)
            else:
                self._offer(self.saved, OpenedFile(upload.name, upload.getvalue()), work)
        except InputError as error:
            self.problem = f"{error} Nothing has changed."

    def accept(self, work: Workspace) -> None:
        if self.saved and self.table:
            file, frame = self.table
            try:
                study = self.saved.applied_to(frame, Origin(file=file.name, reading=file.settings))
            except InputError as error:
                self.table, self.problem = None, f"{error} Nothing has changed."
                return
            uploads().in_use, uploads().refused = file, None
            self._use(study, UPLOAD, Source(file.name, frame), work)

    def cancel(self) -> None:
        self.saved, self.table, self.problem = None, None, ""

    def _receive_study(self, saved: SavedStudy, work: Workspace) -> None:
        if name := saved.origin.example:
            study = saved.applied_to(example(name), saved.origin)
            self._use(study, name, Source(card(name).title, study.frame, card=card(name)), work)
            return
        self.saved = saved
        if file := uploads().in_use:
            self._offer(saved, file, work)

    def _offer(self, saved: SavedStudy, file: OpenedFile, work: Workspace) -> None:
        """The file is read as the study read its own, away from the workspace."""
        self.table = None
        trial, scratch = Uploads(waiting=replace(file, settings=saved.origin.reading)), Workspace()
        trial.read_waiting(scratch)
        if trial.refused and saved.origin.reading != file.settings:  # It may have been saved in another format since.
            trial.waiting = file
            trial.read_waiting(scratch)
        if trial.refused or not trial.in_use:
            raise InputError(f"“{file.name}” could not be read. {trial.refused and trial.refused.problem}")
        self.table = (trial.in_use, scratch.source.frame)
        if difference := saved.difference(scratch.source.frame):
            self.problem = f"“{file.name}”: {difference} Nothing has changed yet."
        else:
            self.accept(work)

    def _use(self, study: Study, key: str, source: Source, work: Workspace) -> None:
        source.sheet, source.knowledge = study.sheet, study.knowledge
        source.outcome, source.order = (study.settings[name] for name in _OF_THE_TABLE)
        work.sources[key], work.chosen = source, key
        for name, value in study.settings.items():
            work.values.pop(name, None)
            if value is not None and name not in _OF_THE_TABLE:
                work.values[name] = as_widget_value(value)
        self.cancel()
        self.opened = (source, study.notes)


def current_study(work: Workspace) -> Study:
    """It shares the tab's cache."""
    source, file, opened = work.source, uploads().in_use, _opening().opened
    origin = Origin(work.chosen) if source.card else Origin(file=source.title)
    if file and not source.card:
        origin = origin._replace(reading=file.settings)
    values = {name: value for name, value in work.values.items() if name in DEFAULTS}
    settings = completed(values | {name: getattr(source, name) for name in _OF_THE_TABLE})
    notes = opened[1] if opened and opened[0] is source else ()
    return Study(source.frame, origin, settings, source.sheet, source.knowledge, *work.computations, notes)


def report_of(study: Study) -> Report:
    """The tab's latest report is kept, with its drawings."""
    key = (study.cache, study.origin, study.settings, study.knowledge, study.notes)
    kept = st.session_state.get("report.latest")
    if kept is None or kept[0] != key:
        st.session_state["report.latest"] = kept = (key, build_report(study))
    return kept[1]


def open_study(work: Workspace) -> None:
    """The uploader of a study file and then, if it is needed, of its table."""
    opening = _opening()
    key = f"study.{opening.saved is None}.{opening.n_received}"
    if opening.saved:
        say(opening.saved.needs)
    if opening.problem:
        problem(opening.problem)
    label = "Open the study's table" if opening.saved else "Open a saved study (.json)"
    st.file_uploader(label, key=key, on_change=opening.receive, args=(key, work))
    if opening.saved:
        with st.container(horizontal=True):
            if opening.table:
                st.button("Use this table anyway", on_click=opening.accept, args=(work,))
            st.button("Cancel", on_click=opening.cancel)
    elif opening.opened and opening.opened[0] is work.source and not opening.problem:
        for note in opening.opened[1]:
            problem(note)
        if not opening.opened[1]:
            aside("The study was opened, and its table is the one that it was saved with.")


def _opening() -> _Opening:
    return st.session_state.setdefault("study.opening", _Opening())
