"""The settings of a simulation, and the order-search paper's two choices of recorded variables."""

from typing import Annotated, NamedTuple

from pydantic import Field

from bnexplore.core.settings import OneOf, Seed, Settings
from bnexplore.posterior.settings import WEIGHTINGS


class Belief(NamedTuple):
    label: str
    description: str
    probability: float  # that a true cause comes before its effect


BELIEFS = {
    "strong_correct": Belief("Strong, correct", "90% sure that each true cause comes before its effect.", 0.9),
    "weak_correct": Belief("Weak, correct", "60% sure that each true cause comes before its effect.", 0.6),
    "strong_incorrect": Belief("Strong, incorrect", "90% sure of the reverse.", 0.1),
    "weak_incorrect": Belief("Weak, incorrect", "60% sure of the reverse.", 0.4),
}
CLOSE, SPARSE = "Close 9", "Sparse 9"
SUBSETS = {
    CLOSE: ("ANAPHYLAXIS", "TPR", "INSUFFANESTH", "SAO2", "ARTCO2", "EXPCO2", "VENTLUNG", "CATECHOL", "HR"),
    # The paper's text doesn't name the last. Four others would give the same counts of pair types.
    SPARSE: ("INTUBATION", "VENTALV", "EXPCO2", "CATECHOL", "HRBP", "CO", "BP", "LVFAILURE", "VENTTUBE"),
}
PAPER_SETTINGS = ((SPARSE, 50), (CLOSE, 50), (SPARSE, 1000), (CLOSE, 1000))
MOST_STEPS = 20_000_000

Repeats = Annotated[
    int, Field(ge=2, le=30, title="Repeats", description="Independent runs of each method on the same cases.")
]
Steps = Annotated[
    int,
    Field(
        ge=20_000,
        le=MOST_STEPS,
        title="Largest step budget",
        description="The most proposals that a sampler may make. It also runs with a tenth and a hundredth of them.",
    ),
]
Samples = Annotated[
    int,
    Field(ge=2, le=1000, title="Fresh samples", description="New sets of cases on which the weightings are compared."),
]


class CaseSettings(Settings):
    cases: int = Field(
        default=1000,
        ge=10,
        le=100_000,
        title="Cases",
        description="Patients drawn from the network. More show weaker links.",
    )
    seed: Seed = 0


class SimulationSettings(CaseSettings):
    weighting: Annotated[str, OneOf("weighting", WEIGHTINGS)] = Field(
        default="dag", title="Weighting", description="What counts as equally likely before the data are seen."
    )
    steps: Steps = 100_000
    repeats: Repeats = 3

    @property
    def budgets(self) -> tuple[int, ...]:
        return self.steps // 100, self.steps // 10, self.steps


class BeliefSettings(Settings):
    beliefs: Annotated[str, OneOf("kind of beliefs", BELIEFS)] = Field(
        default="strong_correct",
        title="Beliefs",
        description="What Prior and PrePrior are told about the order of causes.",
    )


class HintSettings(CaseSettings):
    samples: Samples = 25
