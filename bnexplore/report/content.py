"""What a report is made of, before it is set as a PDF or packed as files."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from bnexplore.figures.files import Drawing, Figure, draw
from bnexplore.report.references import with_references
from bnexplore.study.export_settings import USUAL_PAGE, ExportSettings, Page
from bnexplore.study.study import Study

_TALLEST_FIGURE = 660  # points: what a page leaves beside a heading and a caption
PAGE_OF_TEXT = USUAL_PAGE._replace(height=_TALLEST_FIGURE)


class Lead(NamedTuple):
    """The finding that a part starts with."""

    text: str


class Bullets(NamedTuple):
    items: Sequence[str]


@dataclass(frozen=True, eq=False)
class Picture:
    figure: Figure
    about: str  # what the caption says before the figure's own

    @property
    def title(self) -> str:
        return self.figure.title

    @property
    def caption(self) -> str:
        return f"{self.about} {self.figure.caption}".strip()

    def drawn(self, page: Page) -> Drawing:
        """With its legend but not its caption, which a journal wants as text."""
        return draw(replace(self.figure, caption=""), page)


@dataclass(frozen=True, eq=False)
class Numbers:
    title: str
    table: pd.DataFrame
    caption: str
    brief: pd.DataFrame | None = None  # what a page shows, if not the whole table
    grouped: bool = False  # Rows in a run share their first cell, which a page shows once.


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
    methods: Sequence[str]  # as paragraphs
    supplement: "Report | None" = None
    series: str = ""  # before the numbers of its figures and tables

    @property
    def with_supplement(self) -> list["Report"]:
        return [self, self.supplement] if self.supplement else [self]

    @cached_property
    def pictures(self) -> list[Picture]:
        return [block for block in self._blocks() if isinstance(block, Picture)]

    @cached_property
    def tables(self) -> list[Numbers]:
        return [block for block in self._blocks() if isinstance(block, Numbers)]

    def label(self, item: Picture | Numbers) -> str:
        """Such as "Figure 3"."""
        if isinstance(item, Picture):
            return f"Figure {self.series}{self.pictures.index(item) + 1}"
        return f"Table {self.series}{self.tables.index(item) + 1}"

    @property
    def methods_text(self) -> str:
        return with_references(*self.methods)

    @property
    def captions_text(self) -> str:
        """With the supplement's."""
        items: list[Picture | Numbers] = [*self.pictures, *self.tables]
        own = "\n\n".join(f"{self.label(item)}. {item.title}. {item.caption}" for item in items) + "\n"
        return f"{own}\n{self.supplement.captions_text}" if self.supplement else own

    @cached_property
    def drawings(self) -> dict[Picture, Drawing]:
        """For the pages of a document."""
        page = PAGE_OF_TEXT._replace(grey=self.study.group(ExportSettings).page.grey)
        return {picture: picture.drawn(page) for picture in self.pictures}

    @cached_property
    def figure_files(self) -> list[tuple[str, Picture, Drawing]]:
        """With the supplement's: each label and figure, at the width that the study's figures are exported at."""
        page = self.study.group(ExportSettings).page
        same = page.width == USUAL_PAGE.width and not page.whole
        own = [(self.label(it), it, self.drawings[it] if same else it.drawn(page)) for it in self.pictures]
        return own + (self.supplement.figure_files if self.supplement else [])

    @property
    def notes(self) -> list[str]:
        """What the user must know before sending a figure's file."""
        return [f"{label}: {note}" for label, _, drawing in self.figure_files for note in drawing.notes]

    def _blocks(self) -> Iterator[Block]:
        return (block for blocks in self.sections.values() for block in blocks)

    def __repr__(self) -> str:
        return f"Report: {len(self.pictures)} figures and {len(self.tables)} tables"
