"""Everything that one browser tab remembers, in memory only. No other module touches `st.session_state`.

session().study              the table in hand, with its settings, edits and results
session().edit(...)          replaces that study by one with other settings, sheet or knowledge
session().get(name, ...)     a setting of the study, or what a page shows, such as its chosen view
session().table.memory       what a page remembers of this table alone, such as a patient's findings
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, TypeVar
from weakref import WeakSet

import pandas as pd
import streamlit as st

from bnexplore.core.settings import Settings
from bnexplore.data.examples import card, cards, example
from bnexplore.data.sheet import Sheet
from bnexplore.data.table import Table
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.reading import ReadSettings
from bnexplore.reading.formats import Format
from bnexplore.study.cache import new_cache
from bnexplore.study.jobs import Jobs
from bnexplore.study.settings import DEFAULTS, Values, portable
from bnexplore.study.study import Edits, Origin, Study, new_study
from bnexplore.study.timing import has_written_edits, with_timing_kept
from bnexplore.ui.progress import Pace

Group = TypeVar("Group", bound=Settings)

FIRST_EXAMPLE = next(iter(cards()))
ONE_SCORE: Values = {"posterior.own_score": False}
closed_tables: WeakSet[Table] = WeakSet()  # until they have been freed
_numbers = count(1)  # No two tables have had the same key, so widgets that are named after one can't cross.


@dataclass(frozen=True, eq=False)
class OpenedFile:
    """Its bytes are kept, so that it can be read again with other settings."""

    name: str
    content: bytes = field(repr=False)
    settings: ReadSettings = field(default_factory=ReadSettings)
    catalog: bytes | None = field(default=None, repr=False)
    kind: Format | None = None
    sheets: tuple[str, ...] = ()


@dataclass(eq=False)
class OpenTable:
    study: Study
    file: OpenedFile | None
    saved: Edits  # as it was opened, or last saved
    memory: dict[str, Any] = field(default_factory=dict)

    @property
    def unsaved(self) -> bool:
        return self.study.edits != self.saved

    @property
    def has_work(self) -> bool:
        """Whether it holds more than an address can."""
        card, (_, sheet, known) = self.study.card, self.study.edits
        return card is None or bool(sheet.variables) or (bool(known) and known != Knowledge(tiers=card.tiers))

    @property
    def has_much_to_lose(self) -> bool:
        return self.unsaved and self.has_work and has_written_edits(self.study)


class Session:
    """Settings follow the user from table to table, apart from those that are `TABLE_BOUND`."""

    def __init__(self) -> None:
        self.tables: dict[str, OpenTable] = {}  # an example under its name
        self.values: dict[str, Any] = {}  # what the pages show. None of it is part of a study.
        self.saved_settings = portable({**DEFAULTS, **ONE_SCORE})
        self.pace = Pace()
        self.jobs = Jobs(self.pace.note)
        self.lost = False  # The tab had work that is gone, and the user has chosen no table since.
        self.chosen = self.add(example_study(FIRST_EXAMPLE).changed(ONE_SCORE))

    @property
    def table(self) -> OpenTable:
        return self.tables[self.chosen]

    @property
    def study(self) -> Study:
        return self.table.study

    @property
    def files(self) -> dict[str, OpenTable]:
        """The user's own tables."""
        return {key: table for key, table in self.tables.items() if key not in cards()}

    @property
    def has_work(self) -> bool:
        return self.lost or any(table.has_work for table in self.tables.values())

    @property
    def titles(self) -> dict[str, str]:
        """Of every table that can be chosen, all different."""
        titles = {name: it.title for name, it in cards().items()}
        uses = Counter(titles.values())
        for key, table in self.files.items():
            title = table.study.title
            if sheet := table.study.origin.reading.sheet:
                title += f", {sheet}"
            uses[title] += 1
            titles[key] = title if uses[title] == 1 else f"{title} ({uses[title]})"
        return titles

    def add(self, study: Study, file: OpenedFile | None = None, key: str | None = None) -> str:
        """Returns the table's key. With the `key` of an open table, it takes that one's place."""
        key = key or study.origin.example or f"file-{next(_numbers)}"
        self.tables[key] = OpenTable(study, file, study.edits)
        return key

    def open_frame(self, name: str, frame: pd.DataFrame, outcome: str | None = None) -> None:
        study = new_study(frame, Origin(file=name), {"outcome": outcome})
        self.choose(self.add(study.changed(study.for_outcome(outcome))))

    def choose(self, key: str) -> None:
        if key not in self.tables:
            self.add(example_study(key))
        table = self.tables[key]
        table.study = table.study.changed(portable(self.study.settings))
        self.chosen, self.lost = key, False

    def close(self, key: str) -> None:
        if key == self.chosen:
            self.choose(next((other for other in reversed(self.files) if other != key), FIRST_EXAMPLE))
        self.jobs.stop()
        closed_tables.add(self.tables.pop(key).study.table)

    def edit(
        self, values: Values | None = None, sheet: Sheet | None = None, knowledge: Knowledge | None = None
    ) -> None:
        """An edit that raises changes nothing."""
        study = self.study.changed(values, sheet, knowledge)
        self.table.study = with_timing_kept(self.study, study) if knowledge is None else study

    def get(self, name: str, default: Any = None) -> Any:
        return self.study.settings[name] if name in DEFAULTS else self.values.get(name, default)

    def set(self, name: str, value: Any) -> None:
        if name in DEFAULTS:
            self.edit({name: value})
        else:
            self.values[name] = value

    def settings(self, group: type[Group], prefix: str = "") -> Group:
        """A group's current values. Groups share a field of the same name unless a `prefix` sets them apart."""
        return group(**{name: self.get(prefix + name, it.default) for name, it in group.model_fields.items()})

    def end_run(self) -> None:
        """Lets go of results that the pages no longer ask for, if memory is short."""
        for table in list(self.tables.values()):
            table.study.cache.end_round()

    def copy(self) -> "Session":
        """For a duplicated tab: the same tables and edits, which then go their own ways."""
        copied = Session()
        copied.chosen, copied.lost, copied.saved_settings = self.chosen, self.lost, self.saved_settings
        for key, table in list(self.tables.items()):
            study = replace(table.study, cache=new_cache(table.study.table))
            copied.tables[key] = replace(table, study=study, memory={})
        return copied


def example_study(name: str) -> Study:
    about = card(name)
    values = {"outcome": about.outcome, "time": about.time}
    return new_study(example(name), Origin(name), values, knowledge=Knowledge(tiers=about.tiers))


def session() -> Session:
    if not has_session():
        use_session(Session())
    return st.session_state["session"]


def has_session() -> bool:
    return "session" in st.session_state


def use_session(it: Session) -> None:
    st.session_state["session"] = it


def widget_value(key: str) -> Any:
    """None if no such widget is on the page."""
    return st.session_state.get(key)


def set_widget(key: str, value: Any) -> None:
    st.session_state[key] = value
