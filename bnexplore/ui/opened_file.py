"""The file that a browser tab has opened, kept in memory so that it can be read again with other settings."""

from dataclasses import dataclass, field, replace

import streamlit as st
from starlette.formparsers import MultiPartParser

from bnexplore.core.errors import InputError
from bnexplore.data.table import table_from_frame
from bnexplore.reading import ReadSettings, read_table
from bnexplore.reading.formats import Format, format_of
from bnexplore.reading.limits import MAX_BYTES
from bnexplore.ui.privacy import take_upload
from bnexplore.ui.state import UPLOAD, Source, Workspace

# The web server would pass every upload of more than a megabyte through a temporary file.
MultiPartParser.spool_max_size = 2 * MAX_BYTES

_AUTOMATIC = ReadSettings()


@dataclass(frozen=True, eq=False)
class OpenedFile:
    name: str
    content: bytes = field(repr=False)
    settings: ReadSettings = _AUTOMATIC
    catalog: bytes | None = field(default=None, repr=False)
    kind: Format | None = None
    sheets: tuple[str, ...] = ()
    problem: str = ""


@dataclass(eq=False)
class Uploads:
    """A refused file stands beside the one in use, since another setting may yet make it readable."""

    in_use: OpenedFile | None = None
    refused: OpenedFile | None = None
    waiting: OpenedFile | None = None
    n_received: int = 0
    # By column names. Trying another sheet or file and coming back must not lose the user's edits.
    _edits: dict[tuple[str, ...], Source] = field(default_factory=dict)

    @property
    def shown(self) -> OpenedFile | None:
        return self.refused or self.in_use

    def receive(self, key: str, as_catalog: bool = False) -> None:
        """Take the file out of an uploader. That then starts afresh under a new key."""
        if upload := take_upload(key):
            self.n_received += 1
            if as_catalog and self.shown:
                self.waiting = replace(self.shown, catalog=upload.getvalue())
            else:
                self.waiting = OpenedFile(upload.name, upload.getvalue())

    def change(self, name: str, value: object) -> None:
        if self.shown:
            self.waiting = replace(self.shown, settings=self.shown.settings.replace(**{name: value}))

    def forget_refused(self) -> None:
        self.refused = None

    def read_waiting(self, work: Workspace) -> None:
        """The workspace changes only once the file has been read."""
        if (file := self.waiting) is None:
            return
        try:
            file = file if file.kind else _identified(file)
            frame = read_table(file.content, catalog=file.catalog, **dict(file.settings))
        except InputError as error:
            self.waiting, self.refused = None, replace(file, problem=str(error))
            return
        if earlier := work.sources.get(UPLOAD):
            self._edits[tuple(earlier.frame.columns)] = replace(earlier, frame=earlier.frame.iloc[:0].copy())
        work.use_upload(self._with_edits(Source(file.name, frame)))
        self.waiting, self.refused, self.in_use = None, None, replace(file, problem="")

    def _with_edits(self, source: Source) -> Source:
        if (earlier := self._edits.get(tuple(source.frame.columns))) is None:
            return source
        edited = replace(earlier, title=source.title, frame=source.frame)
        try:
            if edited.sheet != source.sheet:
                table_from_frame(edited.frame, edited.sheet)
        except InputError:  # the edits name levels that this file lacks
            return replace(edited, sheet=source.sheet)
        return edited


def uploads() -> Uploads:
    return st.session_state.setdefault("uploads", Uploads())


def _identified(file: OpenedFile) -> OpenedFile:
    kind = format_of(file.content)
    if kind != "workbook":
        return replace(file, kind=kind)
    from bnexplore.reading.workbook import sheet_names

    return replace(file, kind=kind, sheets=tuple(sheet_names(file.content)))
