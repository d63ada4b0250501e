"""Every setting of a study, under the one name that it has in the dashboard's state, its address and the study file."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import field_validator

from bnexplore.analysis.comparison import COMPARED_SCORES, USUAL_ALGORITHMS
from bnexplore.analysis.resampling import BootstrapSettings
from bnexplore.analysis.sweeps.choices import CHOICES
from bnexplore.analysis.sweeps.grid import USUAL_CHOICES
from bnexplore.analysis.sweeps.ranking import RankingSettings
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.settings import OneOf, Settings
from bnexplore.data.settings import DataSettings
from bnexplore.graphs.distance import DistanceSettings
from bnexplore.models.effects.question import EffectSettings
from bnexplore.models.external.settings import SplitSettings
from bnexplore.models.validation import ValidationSettings
from bnexplore.posterior.settings import PosteriorSettings
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.search.settings import SearchSettings
from bnexplore.study.export_settings import ExportSettings, ReportSettings

CUTS = (0.0001, 0.001, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 0.95)

DEFAULT_CUT = 0.5
SCORING = ("score", "ess", "max_parents")


Group = TypeVar("Group", bound=Settings)
Values = Mapping[str, Any]

_Algorithms = tuple[Annotated[str, OneOf("algorithm", ALGORITHMS)], ...]
_Scores = tuple[Annotated[str, OneOf("score", SCORES)], ...]
_Choice = Annotated[str, OneOf("choice", CHOICES)]


class CompareView(Settings):
    algorithms: _Algorithms = USUAL_ALGORITHMS
    scores: _Scores = COMPARED_SCORES
    every_arrow: bool = False


class StabilityView(Settings):
    algorithms: _Algorithms = USUAL_ALGORITHMS[::2]
    scores: _Scores = ()


class SensitivityView(Settings):
    choice: _Choice | None = None  # the first that makes a difference
    choices: tuple[_Choice, ...] = USUAL_CHOICES


class PosteriorView(Settings):
    cut: float = DEFAULT_CUT
    own_score: bool = True  # or else it takes the `SCORING` settings of the search, as in the dashboard

    @field_validator("cut")
    @classmethod
    def _on_the_slider(cls, cut: float) -> float:
        if cut not in CUTS:
            raise InputError(f"The setting “cut” can't be {cut:g}. Choose from: {', '.join(map(str, CUTS))}.")
        return cut


PREFIXES: dict[type[Settings], str] = {
    DataSettings: "",
    SearchSettings: "",
    BootstrapSettings: "",
    ValidationSettings: "",
    EffectSettings: "",
    DistanceSettings: "",
    CompareView: "compare.",
    StabilityView: "stability.",
    PosteriorSettings: "posterior.",
    PosteriorView: "posterior.",
    SensitivityView: "sensitivity.",
    RankingSettings: "ranking.",
    ExportSettings: "export.",
    ReportSettings: "report.",
    SplitSettings: "",
}
# Both weightings are always computed, and the ranking uses the study's own search.
_IMPLIED = {"posterior.weighting", *(f"ranking.{name}" for name in SearchSettings.model_fields)}
DEFAULTS: Values = {
    prefix + name: field.default
    for group, prefix in PREFIXES.items()
    for name, field in group.model_fields.items()
    if prefix + name not in _IMPLIED
}
NO_TIME: Values = dict.fromkeys(("time", "event", "censored", "horizon"))  # These belong to one outcome.
NO_SPLIT: Values = {"split": None, "held_out": (), "held_out_from": None}
NO_EXPOSURE: Values = {"exposure": None, "randomised": False, "adjust_for": None}
# These name a table's columns or count them, or are a consent for one table. The rest make sense on any table.
TABLE_BOUND = ("outcome", *NO_TIME, *NO_EXPOSURE, "order", "keep", "report.small_counts", *NO_SPLIT)


def portable(values: Values) -> dict[str, Any]:
    """The settings that may follow the user to another table."""
    return {name: value for name, value in values.items() if name not in TABLE_BOUND}


def settings_of(group: type[Group], values: Values) -> Group:
    names = {PREFIXES[group] + name: name for name in group.model_fields}
    return group(**{name: values[key] for key, name in names.items() if key in values})


def completed(values: Values) -> dict[str, Any]:
    """Every setting, validated, with today's default for any that is not given."""
    for key in values:
        if key not in DEFAULTS:
            raise unknown_name("setting", key, DEFAULTS)
    every = {prefix + name: it for group, prefix in PREFIXES.items() for name, it in settings_of(group, values)}
    return {key: every[key] for key in DEFAULTS}
