"""What a report is made of, before it is set as a PDF or packed as files."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from bnexplore.figures.files import Drawing, Figure, draw
from bnexplore.figures.network.figure import MOST_NODES_AT_ONCE, NetworkFigure, by_prominence, neighbourhood
from bnexplore.report.references import with_references
from bnexplore.study.export_settings import USUAL_PAGE, ExportSettings
from bnexplore.study.study import Study


class Lead(NamedTuple):
    """The finding that a part starts with."""

    text: str


class Bullets(NamedTuple):
    items: Sequence[str]


@dataclass(frozen=True, eq=False)
class Picture:
    figure: Figure
    about: str  # what the caption says before the figure's own

    @cached_property
    def _shown(self) -> Figure:
        if isinstance(self.figure, NetworkFigure) and len(self.figure.nodes) > MOST_NODES_AT_ONCE:
            return neighbourhood(self.figure, by_prominence(self.figure)[0])
        return self.figure

    @property
    def title(self) -> str:
        return self.figure.title

    @property
    def caption(self) -> str:
        return f"{self.about} {self._shown.caption}".strip()

    def drawn(self, settings: ExportSettings) -> Drawing:
        """With its legend but not its caption, which a journal wants as text."""
        return draw(replace(self._shown, caption=""), settings.page)


@dataclass(frozen=True, eq=False)
class Numbers:
    title: str
    table: pd.DataFrame
    caption: str


Block = str | Lead | Bullets | Picture | Numbers


class Part(NamedTuple):
    """One analysis. Its account of the method comes with its results, so that only what ran is described."""

    blocks: Sequence[Block]
    method: str = ""
    limits: Sequence[str] = ()
    has_distances: bool = False
    scores: Collection[str] = ()  # that it used


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    study: Study
    title: str
    sections: dict[str, list[Block]]
    paragraph: str  # the methods, for a manuscript
    methods: Sequence[str]  # in full, as paragraphs for a supplement

    @cached_property
    def pictures(self) -> list[Picture]:
        return [block for block in self._blocks() if isinstance(block, Picture)]

    @cached_property
    def tables(self) -> list[Numbers]:
        return [block for block in self._blocks() if isinstance(block, Numbers)]

    def label(self, item: Picture | Numbers) -> str:
        """Such as "Figure 3"."""
        if isinstance(item, Picture):
            return f"Figure {self.pictures.index(item) + 1}"
        return f"Table {self.tables.index(item) + 1}"

    @property
    def methods_text(self) -> str:
        return with_references(self.paragraph)

    @property
    def full_methods_text(self) -> str:
        return with_references(*self.methods)

    @property
    def captions_text(self) -> str:
        items: list[Picture | Numbers] = [*self.pictures, *self.tables]
        return "\n\n".join(f"{self.label(item)}. {item.title}. {item.caption}" for item in items) + "\n"

    @cached_property
    def drawings(self) -> dict[Picture, Drawing]:
        """At the width of the PDF's text."""
        settings = self.study.group(ExportSettings).replace(width="double")
        return {picture: picture.drawn(settings) for picture in self.pictures}

    @cached_property
    def exported(self) -> dict[Picture, Drawing]:
        """At the width that the study's figures are exported at."""
        settings = self.study.group(ExportSettings)
        if settings.page.width == USUAL_PAGE.width:
            return self.drawings
        return {picture: picture.drawn(settings) for picture in self.pictures}

    @property
    def notes(self) -> list[str]:
        """What the user must know before sending a figure's file."""
        return [f"{self.label(it)}: {note}" for it, drawing in self.exported.items() for note in drawing.notes]

    def _blocks(self) -> Iterator[Block]:
        return (block for blocks in self.sections.values() for block in blocks)

    def __repr__(self) -> str:
        return f"Report: {len(self.pictures)} figures and {len(self.tables)} tables"
