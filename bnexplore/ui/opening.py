"""Opening a table or a saved study. The session changes only once what was chosen is known to fit."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st
from starlette.formparsers import MultiPartParser

from bnexplore.core.errors import InputError
from bnexplore.data.examples import example
from bnexplore.reading import read_table
from bnexplore.reading.formats import format_of
from bnexplore.reading.limits import MAX_BYTES
from bnexplore.study.file import SavedStudy, looks_like_study, parse_study
from bnexplore.study.settings import portable
from bnexplore.study.study import Origin, Study, new_study
from bnexplore.study.timing import guessed, has_written_edits
from bnexplore.ui.privacy import take_upload
from bnexplore.ui.session import OpenedFile, OpenTable, session
from bnexplore.ui.text import aside, problem, say

# The web server would pass every upload of more than a megabyte through a temporary file.
MultiPartParser.spool_max_size = 2 * MAX_BYTES

_NOTHING_CHANGED = "Nothing has changed."


@dataclass(eq=False)
class Opening:
    """What is on its way in. A refused file stays, since another setting may yet make it readable."""

    waiting: OpenedFile | None = None  # to be read by the page's run, which can show its progress
    refused: OpenedFile | None = None
    saved: SavedStudy | None = None  # a study that waits for its table, or for an answer
    offered: tuple[Study, OpenedFile | None] | None = None  # that study on a table, which waits for an answer
    problem: str = ""
    opened: str | None = None  # the key of the table that a study was last opened on
    n_received: int = 0

    @property
    def file(self) -> OpenedFile | None:
        """The one that Your file shows."""
        return self.refused or session().table.file

    def uploader(self, label: str, expected: str = "table", **options: Any) -> None:
        key = f"upload.{expected}.{self.n_received}"
        st.file_uploader(label, key=key, on_change=self._receive, args=(key, expected), **options)

    def _receive(self, key: str, expected: str) -> None:
        """Takes the file out of an uploader, which then starts afresh under a new key."""
        if (upload := take_upload(key)) is None:
            return
        content, self.n_received, self.opened = upload.getvalue(), self.n_received + 1, None
        if expected == "catalog" and self.file:
            self.waiting = replace(self.file, catalog=content)
        elif expected == "study" or looks_like_study(content):
            self.cancel()
            try:
                self._receive_study(parse_study(content))
            except InputError as error:
                self.problem = f"{error} {_NOTHING_CHANGED}"
        else:
            self.waiting = OpenedFile(upload.name, content)

    def _receive_study(self, saved: SavedStudy) -> None:
        if name := saved.origin.example:
            self._offer(saved.applied_to(example(name), saved.origin), None)
            return
        files = [table.file for table in (session().table, *session().files.values()) if table.file]
        files.sort(key=lambda file: file.name != saved.origin.file)
        self.saved, self.waiting = saved, next(iter(files), None)

    def change(self, name: str, value: object) -> None:
        """Read the file again with another setting."""
        if file := self.file:
            self.waiting, self.opened = replace(file, settings=file.settings.replace(**{name: value})), None

    def read_waiting(self) -> None:
        if (file := self.waiting) is None:
            return
        problem, refused = "", None
        with st.spinner("Reading the file"):
            try:
                if self.saved:
                    problem = self._try_table(self.saved, file)
                else:
                    file = identified(file)
                    _open_table(file, _read(file))
            except InputError as error:
                problem, refused = (f"{error} {_NOTHING_CHANGED}", None) if self.saved else (str(error), file)
            self.waiting, self.problem, self.refused = None, problem, refused
        st.rerun()  # The sidebar was drawn before the file was read.

    def _try_table(self, saved: SavedStudy, file: OpenedFile) -> str:
        """The file is read as the study read its own. Returns how it differs from that one."""
        self.offered, refusal = None, None
        for settings in dict.fromkeys([saved.origin.reading, file.settings]):  # It may be in another format by now.
            try:
                saved, frame, used = saved.read(file.content, settings, file.catalog)
                file = identified(replace(file, settings=used))
                break
            except InputError as error:
                refusal = error
        else:
            raise InputError(f"“{file.name}” could not be read. {refusal}")
        study = saved.applied_to(frame, Origin(file=file.name, reading=file.settings))
        if difference := saved.difference(frame):
            self.offered = (study, file)
            return f"“{file.name}”: {difference} Nothing has changed yet."
        self._offer(study, file)
        return ""

    def _offer(self, study: Study, file: OpenedFile | None) -> None:
        self.offered = (study, file)
        if not _at_stake(study, file):
            self._accept()

    def _accept(self) -> None:
        if self.offered:
            (study, file), tab = self.offered, session()
            key = _key_of(study, file)
            self.cancel()
            self.opened = tab.chosen = tab.add(study, file, key)
            tab.saved_settings, tab.lost = portable(study.settings), False

    def cancel(self) -> None:
        self.waiting = self.refused = self.saved = self.offered = None
        self.problem = ""

    @property
    def has_study(self) -> bool:
        """Whether a study is on its way in, or its file was refused."""
        return bool(self.saved or self.offered or (self.problem and not self.refused))

    def show_study(self) -> None:
        """What a study on its way in still needs, or how the last one's opening went."""
        if self.saved and (self.problem or not self.offered):
            say(self.saved.needs)
        if self.problem and not self.refused:
            problem(self.problem)
        if self.offered and (at_stake := _at_stake(*self.offered)):
            problem(f"Opening this study replaces {at_stake}, which you have not saved. You can save under Report.")
        if self.saved and (self.problem or not self.offered):
            self.uploader("Open the study's table")
        if self.saved or self.offered:
            with st.container(horizontal=True):
                if self.offered:
                    st.button("Use this table anyway" if self.problem else "Open it anyway", on_click=self._accept)
                st.button("Cancel", on_click=self.cancel)
        elif self.opened == session().chosen:
            for note in (notes := session().study.notes):
                problem(note)
            if not notes:
                aside("The study was opened, and its table is the one that it was saved with.")


def opening() -> Opening:
    return session().values.setdefault("opening", Opening())


def offer_edits() -> None:
    """A table with no edits of its own can take those of another with the same columns."""
    tab = session()
    if has_written_edits(tab.study):
        return
    for key, other in reversed(tab.tables.items()):
        edits = other.study.edits
        alike = key != tab.chosen and set(other.study.table.names) == set(tab.study.table.names)
        if (
            alike
            and edits != tab.study.edits
            and (has_written_edits(other.study) or (other.unsaved and not tab.table.unsaved))
        ):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                if st.button("Copy the edits", icon=":material/content_copy:"):
                    try:
                        tab.edit(*edits)
                        st.rerun()
                    except InputError as error:
                        problem(f"The edits don't fit this table. {error} {_NOTHING_CHANGED}")
                aside(f"“{tab.titles[key]}” has the same columns. Copy its outcome, variable sheet and knowledge?")
            return


def identified(file: OpenedFile) -> OpenedFile:
    if file.kind:
        return file
    kind = format_of(file.content)
    if kind != "workbook":
        return replace(file, kind=kind)
    from bnexplore.reading.workbook import sheet_names

    return replace(file, kind=kind, sheets=tuple(sheet_names(file.content)))


def _read(file: OpenedFile) -> pd.DataFrame:
    return read_table(file.content, catalog=file.catalog, **dict(file.settings))


def _is_from(table: OpenTable, file: OpenedFile | None) -> bool:
    return bool(table.file and file and (table.file.name, table.file.content) == (file.name, file.content))


def _key_of(study: Study, file: OpenedFile | None) -> str | None:
    """Of the open table that is the study's own, if there is one."""
    same = (key for key, it in session().files.items() if _is_from(it, file) and it.study.frame.equals(study.frame))
    return study.origin.example or next(same, None)


def _open_table(file: OpenedFile, frame: pd.DataFrame) -> None:
    """A table keeps its edits when its file is opened or read again. Another sheet or file starts with guesses."""
    tab, before = session(), session().chosen
    study = guessed(new_study(frame, Origin(file=file.name, reading=file.settings)))
    key, old = _key_of(study, file), tab.table.file
    again = bool(old and old.content is file.content)
    if key is None and again and old and old.settings.sheet == file.settings.sheet:
        key = before
    if key and _is_untouched(tab.tables[key].study):
        tab.add(study.changed(portable(tab.study.settings)), file, key)
    elif key:
        try:
            table, settings = tab.tables[key], portable(tab.study.settings)
            values, sheet, known = table.study.edits
            table.study = new_study(frame, study.origin, {**settings, **values}, sheet, known, table.study.notes)
            table.file = file
        except InputError:  # The edits name what this reading lacks, so they stay with the earlier one.
            key = None
    tab.choose(key or tab.add(study, file))
    if again and before != tab.chosen and _is_untouched(tab.tables[before].study):
        tab.close(before)


def _is_untouched(study: Study) -> bool:
    return not study.sheet.variables and study.edits == guessed(study).edits


def _at_stake(study: Study, file: OpenedFile | None) -> str:
    """The unsaved work that opening this study would replace."""
    tab, key = session(), _key_of(study, file)
    table = tab.tables.get(key or "")
    edits = bool(table and table.unsaved and table.study.edits != study.edits)
    settings = portable(tab.study.settings) not in (tab.saved_settings, portable(study.settings))
    return " and ".join([f"your edits to “{tab.titles.get(key or '')}”"] * edits + ["your settings"] * settings)
