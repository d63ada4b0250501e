"""The settings that turn a table into a data set."""

from typing import Annotated

from pydantic import Field, field_validator

from bnexplore.core.settings import OneOf, Option, Settings, Slider
from bnexplore.data.binning import BINNINGS
from bnexplore.data.sheet import as_text

MISSING_RULES = {
    "model": Option(
        "Fill from a model",
        "Draws a plausible value from the patient's other values. It keeps every row and adds no links of its own.",
    ),
    "median": Option(
        "Median or mode",
        "Fills a measurement with its median, a category with its mode. Shared gaps then look like links.",
    ),
    "complete": Option(
        "Complete rows only", "Drops each row that has a gap. Those that remain may be unlike the rest."
    ),
    "level": Option(
        "Missing as its own level",
        "For when not having a test says something. Shared gaps then look like links.",
    ),
}


SELECT_FROM = 30  # predictors. Among fewer, selection would only hide risk factors and common causes.
USUAL_KEEP = 11


class DesignSettings(Settings):
    """The part that each variable has in the study's question."""

    outcome: str | None = Field(
        None, title="Outcome", description="The variable of main interest. The findings lead with its links."
    )
    time: str | None = Field(
        None,
        title="Follow-up time",
        description="The time to the event, or to the end of follow-up. With it, the outcome is a time to event.",
    )
    event: str | None = Field(
        None, title="Event", description="The level of the outcome that risks and ratios speak of."
    )
    censored: str | None = Field(
        None,
        title="Censored",
        description="The level of the outcome that means follow-up ended with no event. Others are competing events.",
    )
    horizon: float | None = Field(
        None,
        gt=0,
        title="Horizon",
        description="Scores with bins see whether the event had occurred by this time. Scores without bins use all of "
        "follow-up. Unless you give one, it is a round time by which most patients' status is known.",
    )
    exposure: str | None = Field(
        None, title="Exposure", description="A treatment or risk factor whose effect on the outcome is the question."
    )
    randomised: bool = Field(
        False, title="Randomised", description="The exposure was allocated by chance, so nothing can have caused it."
    )

    @field_validator("event", "censored", mode="before")
    @classmethod
    def _as_level(cls, level: object) -> str | None:
        return None if level is None else as_text(level)


class BinSettings(DesignSettings):
    bins: Annotated[int, Slider(2, 8)] = Field(
        3,
        ge=2,
        le=20,
        title="Bins",
        description="Groups that each measurement is cut into. More bins keep more detail, but support fewer links.",
    )
    binning: Annotated[str, OneOf("binning method", BINNINGS)] = Field(
        "quantile", title="Binning method", description="Where the cut points between bins go."
    )
    missing: Annotated[str, OneOf("missing-value rule", MISSING_RULES)] = Field(
        "model", title="Missing values", description="What happens to empty cells."
    )
    fill_seed: int = Field(
        0,
        ge=0,
        lt=2**32,
        title="Filling seed",
        description="Each seed gives another plausible filling. A link that comes and goes with it rests on the gaps.",
    )


class DataSettings(BinSettings):
    redundancy: Annotated[float, Slider(0, 3, 0.1)] = Field(
        1.3,
        ge=0,
        le=100,
        title="Redundancy weight λ",
        description="Higher values pass over predictors that repeat ones already chosen, in favour of different ones.",
    )
    keep: int | None = Field(
        None,
        ge=1,
        title="Predictors to keep",
        description="With an outcome, only so many predictors are analysed. Unless you give a number, all are kept "
        f"if there are under {SELECT_FROM}, and otherwise {USUAL_KEEP}.",
    )
    linked_first: bool = Field(
        True,
        title="Linked predictors first",
        description="Selection never passes over a predictor that is linked to the outcome for one that isn't. "
        "Off, it follows the published rule, which can prefer noise.",
    )

    @property
    def before_selection(self) -> BinSettings:
        return BinSettings(**{name: getattr(self, name) for name in BinSettings.model_fields})


def number_kept(keep: int | None, predictors: int) -> int:
    """What the setting `keep` comes to on a table with an outcome and so many predictors."""
    return min(keep or (USUAL_KEEP if predictors >= SELECT_FROM else predictors), predictors)
