"""The study file: small, versioned JSON with no rows. docs/study-file.md defines it.

Every version that was ever written must go on opening. So nothing in a file is left to a default, and a new setting
needs a new `VERSION`, with the value that older studies had in effect.
"""

import json
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, NamedTuple

import pandas as pd

from bnexplore.core.errors import InputError
from bnexplore.data.sheet import Edit, Rows, Sheet
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.reading import ReadSettings, read_table
from bnexplore.study import upgrade
from bnexplore.study.fingerprint import Fingerprint, difference, fingerprint
from bnexplore.study.settings import DEFAULTS, NO_SPLIT, Values, completed
from bnexplore.study.study import Origin, Study, new_study

FORMAT, VERSION = "bnexplore study", 2
# The settings that each version added, with the values that were in effect before it.
_ADDED: dict[int, Values] = {
    2: dict.fromkeys(("time", "event", "censored", "horizon", "exposure", "adjust_for"))
    | {"randomised": False, "posterior.own_score": True, **NO_SPLIT}
    | {"export.extent": "whole", "report.supplement": True, "report.small_counts": False}
}
_ADDED_TO_EDITS: dict[int, Values] = {2: {"real_values": (), "rows": (), "reference": None, "per": None}}
MAX_BYTES = 20_000_000

_PARTS = ("format", "version", "bnexplore", "origin", "table", "settings", "variables", "knowledge")
_GIVE_THE_PATH = "If the file is the same, it may be read better now. Give its path as `table` to have that checked."
_REMEDY = "Open an undamaged copy, such as the one in a report's ZIP file."


class SavedStudy(NamedTuple):
    written_by: str  # the version of bnexplore
    origin: Origin
    table: Fingerprint
    settings: Values
    sheet: Sheet
    knowledge: Knowledge
    file_version: int = VERSION
    notes: tuple[str, ...] = ()  # on what was carried over from an earlier version

    @property
    def needs(self) -> str:
        """A sentence on the table that goes with it."""
        name = f"“{self.origin.file}”" if self.origin.file else "a table"
        size = f"{self.table.rows:,} rows and {len(self.table.columns):,} columns"
        return f"The study was made from {name}, with {size}. A study file holds no rows, so it needs that table too."

    def difference(self, frame: pd.DataFrame) -> str:
        return difference(self.table, fingerprint(frame))

    def read(
        self, content: bytes, settings: ReadSettings, catalog: bytes | None = None
    ) -> tuple["SavedStudy", pd.DataFrame, ReadSettings]:
        """A file's table, the settings that read it, and this study, updated if its own file is now read better."""
        frame = read_table(content, catalog=catalog, **dict(settings))
        if self.file_version > 1 or not self.difference(frame):
            return self, frame, settings
        if (earlier := upgrade.read_as_then(self.table, content, settings, catalog)) is None:
            return self, frame, settings
        then, sheet = earlier
        if settings.sheet is None and sheet is not None:  # Another sheet may now be the likeliest.
            chosen = read_table(content, sheet=sheet, **{name: it for name, it in settings if name != "sheet"})
            if not chosen.equals(frame):
                return self.read(content, settings.replace(sheet=sheet))
        study = self._carried_over(frame)
        notes = (upgrade.improvement(then, frame), *study.notes)
        return study._replace(table=fingerprint(frame), notes=notes), frame, settings

    def _carried_over(self, frame: pd.DataFrame) -> "SavedStudy":
        renamed = upgrade.renamed_columns(self.table, frame)
        sheet, notes = upgrade.sheet_for(self.sheet, self.table, frame, renamed)
        settings, known = upgrade.settings_for(self.settings, renamed), upgrade.knowledge_for(self.knowledge, renamed)
        return self._replace(settings=settings, sheet=sheet, knowledge=known, notes=tuple(notes))

    def applied_to(
        self, frame: pd.DataFrame, origin: Origin, changes: Values | None = None, rows: Rows = None
    ) -> Study:
        """The result's `notes` say whether the table or the program is another than it was saved with."""
        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"Expected a pandas DataFrame or a path, not {type(frame).__name__}.")
        notes = list(filter(None, [self.difference(frame)]))
        other_table = bool(notes)
        saved = self._carried_over(frame) if other_table and self.file_version == 1 else self
        hint = [_GIVE_THE_PATH] * (saved is not self and origin.file is None and "footnotes" in frame.attrs)
        notes += [*hint, *saved.notes]
        if self.written_by != (now := version("bnexplore")):
            notes.append(
                f"The study was saved by bnexplore {self.written_by}, and this is {now}. The settings are the same, "
                "but a method that has been revised since can give another result."
            )
        known = saved.knowledge
        if gone := set(self.table.columns) - set(map(str, frame.columns)):  # The dashboard's tiers name every column.
            known = known.replace(tiers=[[name for name in tier if name not in gone] for tier in known.tiers])
        try:
            sheet, kept = (
                (saved.sheet, []) if self.file_version > 1 else upgrade.with_listed_codes_only(saved.sheet, frame)
            )
            values = {**saved.settings, **(changes or {})}
            return new_study(frame, origin, values, sheet.with_rows(rows, frame.columns), known, [*notes, *kept])
        except InputError as error:
            if not other_table:
                raise
            cause = notes[0].removesuffix(" Results may differ.")
            raise InputError(" ".join([f"{cause} The study doesn't fit it. {error}", *hint])) from None


def study_bytes(study: Study) -> bytes:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "bnexplore": version("bnexplore"),
        "origin": study.origin._asdict() | {"reading": dict(study.origin.reading)},
        "table": dict(study.fingerprint),
        "settings": dict(study.settings),
        "variables": {name: dict(edit) for name, edit in study.sheet.variables},
        "knowledge": dict(study.knowledge),
    }
    return json.dumps(document, indent=2, ensure_ascii=False).encode() + b"\n"


def looks_like_study(start: bytes) -> bool:
    return json.dumps(FORMAT).encode() in start[:1000]


def parse_study(content: bytes) -> SavedStudy:
    if len(content) > MAX_BYTES:
        raise InputError(
            f"This is not a study file: it is over {MAX_BYTES // 10**6} MB. Choose the study's .json file."
        )
    try:
        document = json.loads(content)
        json.dumps(document, ensure_ascii=False).encode()  # JSON can spell half a character, which nothing can print.
    except (ValueError, RecursionError):
        if looks_like_study(content):
            raise InputError(f"The study file is damaged: it is cut short or is no longer JSON. {_REMEDY}") from None
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("This is not a bnexplore study file. Choose the .json file that saving a study gave you.")
    if isinstance(number := document.get("version"), int) and number > VERSION:
        raise InputError(
            f"The study file is of version {number}, from a newer bnexplore. This one opens files up to version "
            f"{VERSION}. Update bnexplore to open it."
        )
    try:
        return _saved_study(document)
    except InputError as error:
        raise InputError(f"The study file is damaged. {error} {_REMEDY}") from None


def _saved_study(document: dict[str, Any]) -> SavedStudy:
    _whole(document, "the file", _PARTS)
    origin = _whole(document["origin"], "“origin”", Origin._fields)
    if document["version"] not in range(1, VERSION + 1) or not isinstance(document["bnexplore"], str):
        raise InputError("Its version can't be read.")
    if not all(isinstance(origin[key], str | None) for key in ("example", "file")):
        raise InputError("The name of its table can't be read.")
    reading = ReadSettings(**_whole(origin["reading"], "“reading”", ReadSettings.model_fields))
    settings = _migrated(document["settings"], "“settings”", DEFAULTS, _ADDED, document["version"])
    edits = [
        (name, Edit(**_migrated(edit, f"“{name}”", Edit.model_fields, _ADDED_TO_EDITS, document["version"])))
        for name, edit in _whole(document["variables"], "“variables”").items()
    ]
    return SavedStudy(
        document["bnexplore"],
        Origin(origin["example"], origin["file"], reading),
        Fingerprint(**_whole(document["table"], "“table”", Fingerprint.model_fields)),
        completed(settings),
        Sheet(variables=tuple(edits)),
        Knowledge(**_whole(document["knowledge"], "“knowledge”", Knowledge.model_fields)),
        document["version"],
    )


def _migrated(part: Any, title: str, keys: Iterable[str], added: dict[int, Values], written: int) -> dict[str, Any]:
    """With the entries that were added after the version it was written in."""
    later = {key: it for number, entries in added.items() if number > written for key, it in entries.items()}
    return _whole(part, title, set(keys) - later.keys()) | later


def _whole(part: Any, title: str, keys: Iterable[str] | None = None) -> dict[str, Any]:
    """An entry that is absent would silently take today's default."""
    if not isinstance(part, dict):
        raise InputError(f"There should be named entries in {title}.")
    if keys is not None and (odd := sorted(part.keys() ^ set(keys))):
        raise InputError(f"“{odd[0]}” {'does not belong in' if odd[0] in part else 'is missing from'} {title}.")
    return part
