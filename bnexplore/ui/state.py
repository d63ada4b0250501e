"""Everything that one browser tab remembers. None of it is shared with another tab or written anywhere."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import pandas as pd
import streamlit as st

from bnexplore.core.cache import Cache
from bnexplore.core.settings import Settings
from bnexplore.data.dataset import Dataset
from bnexplore.data.examples import DataCard, cards, example
from bnexplore.data.settings import DataSettings
from bnexplore.data.sheet import EMPTY_SHEET, Sheet
from bnexplore.data.table import Table, table_from_frame
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Knowledge
from bnexplore.preparation.stages import prepare_table
from bnexplore.search.settings import SearchSettings
from bnexplore.study.cache import new_cache

Group = TypeVar("Group", bound=Settings)

UPLOAD = "upload"


class Computations(NamedTuple):
    table: Table
    cache: Cache


@dataclass(eq=False)
class Source:
    """A table, with what the user has said about it."""

    title: str
    frame: pd.DataFrame
    outcome: str | None = None
    card: DataCard | None = None  # of an example
    sheet: Sheet = EMPTY_SHEET
    knowledge: Knowledge = NO_KNOWLEDGE
    order: tuple[str, ...] = ()  # for K2 search


@dataclass(eq=False)
class Workspace:
    """`values` holds the settings that the user has changed, by field name. Widgets only show and edit it."""

    chosen: str = field(default_factory=lambda: next(iter(cards())))
    sources: dict[str, Source] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    _computed: tuple[Source, Sheet, Computations] | None = None

    @property
    def source(self) -> Source:
        if self.chosen not in self.sources:
            card = cards()[self.chosen]
            self.sources[self.chosen] = Source(card.title, example(self.chosen), card.outcome, card)
        return self.sources[self.chosen]

    def use_upload(self, source: Source) -> None:
        """Switch to an uploaded table, in place of any earlier one."""
        self.sources[UPLOAD], self.chosen = source, UPLOAD

    @property
    def computations(self) -> Computations:
        """The cache of the table in hand. Another table or sheet starts an empty one."""
        source = self.source
        if self._computed is None or self._computed[:2] != (source, source.sheet):
            table = table_from_frame(source.frame, source.sheet)
            self._computed = (source, source.sheet, Computations(table, new_cache(table)))
        return self._computed[2]

    def end_run(self) -> None:
        """Lets go of results that the pages no longer ask for, if memory is short."""
        if self._computed:
            self._computed[2].cache.end_round()

    def settings(self, group: type[Group], prefix: str = "") -> Group:
        """A group's current values. Groups share a field of the same name unless a `prefix` sets them apart."""
        values = self.values | {"outcome": self.source.outcome, "order": self.source.order}
        return group(**{name: values[prefix + name] for name in group.model_fields if prefix + name in values})

    @property
    def data(self) -> Dataset:
        return prepare_table(self.computations.table, self.settings(DataSettings), self.computations.cache)

    @property
    def labels(self) -> dict[str, str]:
        """The display name of each column in use, all different: Streamlit tells options apart by their text."""
        labels = {column.name: column.label for column in self.computations.table.columns}
        uses = Counter(labels.values())
        return {name: label if uses[label] == 1 else f"{label} ({name})" for name, label in labels.items()}

    @property
    def search(self) -> SearchSettings:
        return self.settings(SearchSettings)

    @property
    def knowledge(self) -> Knowledge:
        return self.source.knowledge


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = Workspace()
    return st.session_state["workspace"]
