"""The settings that define how a network is scored."""

from typing import Annotated

from pydantic import Field

from bnexplore.core.settings import OneOf, Settings, Slider
from bnexplore.core.wording import listed
from bnexplore.scores.catalogue import SCORES

ESS_USERS = listed(score.label for score in SCORES.values() if score.uses_ess)

ScoreName = Annotated[
    str,
    OneOf("score", SCORES),
    Field(title="Score", description="How fit is weighed against simplicity. Stricter scores give fewer links."),
]
Ess = Annotated[
    float,
    Field(
        ge=1e-6,
        le=1e6,
        title="Equivalent sample size",
        description=f"The weight of the prior of {ESS_USERS}, in patients. Higher values give more links.",
    ),
]
MaxParents = Annotated[
    int,
    Slider(1, 8),
    Field(ge=0, le=30, title="Parent limit", description="The most arrows that may point into one variable."),
]


class ScoreSettings(Settings):
    score: ScoreName = "bic"
    ess: Ess = 10.0
