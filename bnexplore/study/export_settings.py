"""The choices for a report and for a figure's file, and the page that they make."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from bnexplore.core.settings import OneOf, Option, Settings

POINTS_A_MM = 72 / 25.4
SMALLEST_TEXT = 7.0  # points
FEWEST_PATIENTS = 5  # in a count that a report gives


class Page(NamedTuple):
    """The room for a figure, in points. A figure takes the whole width, and passes the height only to stay legible."""

    width: float
    height: float
    text_sizes: tuple[float, ...]  # those that suit the page, largest first
    grey: bool = False
    whole: bool = False  # A network keeps every variable, however small that makes it.

    @property
    def margin(self) -> float:
        return 0.01 * self.width


@dataclass(frozen=True)
class Width(Option):
    page: Page


WIDTHS = {
    "single": Width("Single column", "85 mm wide.", Page(85 * POINTS_A_MM, 240 * POINTS_A_MM, (8, 7))),
    "double": Width("Double column", "180 mm wide.", Page(180 * POINTS_A_MM, 240 * POINTS_A_MM, (8, 7))),
    "slide": Width("Slide", "339 mm wide, a 16:9 slide, with larger text.", Page(960, 540, (16, 14, 12))),
}
COLOURS = {
    "colour": Option("Colour", "Safe for colour-blind readers."),
    "grey": Option("Greyscale", "Shades, patterns and dashes take the place of colours."),
}
EXTENTS = {
    "legible": Option("What is legible", "A network that can't fit is cut down to the outcome's neighbourhood."),
    "whole": Option("Whole", "Every variable, however small or crowded."),
}


class ExportSettings(Settings):
    width: Annotated[str, OneOf("width", WIDTHS)] = Field(
        default="double", title="Width", description="The figure's size in print. Place it at 100%."
    )
    colour: Annotated[str, OneOf("colour", COLOURS)] = Field(
        default="colour", title="Colour", description="Some journals print in black and white."
    )
    dpi: Literal[300, 600] = Field(
        default=300, title="Resolution", description="Dots an inch in PNG and TIFF. SVG and PDF are sharp at any size."
    )
    extent: Annotated[str, OneOf("extent", EXTENTS)] = Field(
        default="legible", title="Extent", description="How much of a large network is drawn."
    )

    @property
    def page(self) -> Page:
        return WIDTHS[self.width].page._replace(grey=self.colour == "grey", whole=self.extent == "whole")


class ReportSettings(Settings):
    supplement: bool = Field(
        default=False,
        title="Add the supplement",
        description="The account of the data, cut points, other methods' networks, stability, the posterior and "
        "sensitivity. It takes longer.",
    )
    small_counts: bool = Field(
        default=False,
        title="Show small counts",
        description=f"Counts under {FEWEST_PATIENTS}, and whatever would give one away, are withheld unless this is "
        "on. They can identify a patient.",
    )


USUAL_PAGE = WIDTHS["double"].page
