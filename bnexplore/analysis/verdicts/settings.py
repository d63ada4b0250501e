"""The settings of an assessment."""

from pydantic import Field

from bnexplore.core.settings import Seed, Settings
from bnexplore.scores.settings import MaxParents
from bnexplore.search.settings import SearchSettings


class EvidenceSettings(Settings):
    """All that the verdicts depend on, beside the data. The algorithm and the score are varied, and so are not here."""

    max_parents: MaxParents = 4
    resamples: int | None = Field(
        None,
        ge=20,
        le=10_000,
        title="Resamples",
        description="More resamples make borderline verdicts steadier. If unset, 100, or fewer for a very large table.",
    )
    seed: Seed = 0


class VerdictSettings(SearchSettings, EvidenceSettings):
    """The search settings give the single network that the verdicts are set beside."""

    @property
    def evidence(self) -> EvidenceSettings:
        return EvidenceSettings(**{name: getattr(self, name) for name in EvidenceSettings.model_fields})
