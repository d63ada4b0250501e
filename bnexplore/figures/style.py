"""The colours and the typeface of every figure. Colours are Okabe and Ito's, and always come with a second cue."""

from typing import NamedTuple

from bnexplore.paths import ASSETS

FONTS = ASSETS / "fonts"
FONT_FAMILY = "Arial, 'Liberation Sans', Helvetica, sans-serif"  # The three have the same widths.

SERIES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8C8C8C")
RAMP = ("#F2F7FB", "#9CC6E0", "#0072B2", "#06304D")  # light to dark, for amounts


class Palette(NamedTuple):
    paper: str
    ink: str
    node: str
    faint: str
    outcome: str
    on_outcome: str
    blue: str
    orange: str
    green: str


PAPER = Palette("#FFFFFF", "#1F2A37", "#F1F4F8", "#8A94A0", "#0B4F79", "#FFFFFF", "#2E93CF", "#D55E00", "#009E73")
SCREEN = PAPER._replace(
    paper="var(--st-background-color)",
    ink="var(--st-text-color)",
    node="var(--st-secondary-background-color)",
    outcome="var(--st-primary-color)",
    orange="#E0690B",
)
