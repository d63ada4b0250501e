"""A study: a table with all that the user has chosen and said about it, and the results that follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from bnexplore.analysis.bootstrap import Bootstrap, BootstrapSettings, run_bootstrap
from bnexplore.analysis.comparison import Comparison, Method, method_grid
from bnexplore.analysis.noise_floor import NoiseFloor, before_redundancy, noise_floor
from bnexplore.analysis.sweeps.choices import CHOICES, SELECTING
from bnexplore.analysis.sweeps.families import families_of
from bnexplore.analysis.sweeps.grid import Grid, grid_axes, run_grid
from bnexplore.analysis.sweeps.ranking import ChoiceRanking, RankingSettings, rank_choices
from bnexplore.analysis.sweeps.sweep import Sweep, run_sweep
from bnexplore.analysis.verdicts.assessment import Assessment
from bnexplore.analysis.verdicts.evidence import gather_evidence
from bnexplore.analysis.verdicts.settings import VerdictSettings
from bnexplore.compute import Computations
from bnexplore.data.dataset import Dataset
from bnexplore.data.reading import ReadSettings
from bnexplore.data.settings import DataSettings
from bnexplore.data.sheet import Sheet
from bnexplore.data.table import table_from_frame
from bnexplore.errors import check_names
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Knowledge
from bnexplore.posterior.result import Posterior, compute_posterior
from bnexplore.posterior.settings import WEIGHTINGS, PosteriorSettings
from bnexplore.report.fingerprint import Fingerprint, fingerprint
from bnexplore.report.study_settings import CompareView, Group, SensitivityView, Values, completed, settings_of
from bnexplore.scores.formulas import SCORES
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.search.network import Network, learn_network
from bnexplore.search.settings import SearchSettings


class Origin(NamedTuple):
    """Where a table came from: an example, a file that was read in a certain way, or the user's own code."""

    example: str | None = None
    file: str | None = None  # its name, without the folder
    reading: ReadSettings = ReadSettings()


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """The pages and the report both take their results from here, and so share one cache."""

    frame: pd.DataFrame
    origin: Origin
    settings: Values  # all of them
    sheet: Sheet
    knowledge: Knowledge
    computations: Computations
    notes: tuple[str, ...] = ()  # how it differs from the study as it was saved

    def group(self, group: type[Group]) -> Group:
        return settings_of(group, self.settings)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint(self.frame)

    @property
    def data(self) -> Dataset:
        return self.computations.dataset(self.group(DataSettings))

    @property
    def search(self) -> SearchSettings:
        return self.group(SearchSettings)

    @property
    def network(self) -> Network:
        return self.computations.learned(learn_network, self.data, self.search, self.knowledge)

    @property
    def network_without_knowledge(self) -> Network:
        return self.computations.learned(learn_network, self.data, self.search, NO_KNOWLEDGE)

    @property
    def verdict_settings(self) -> VerdictSettings:
        return VerdictSettings(**dict(self.search))

    @property
    def assessment(self) -> Assessment:
        """The evidence is cached by itself, so another algorithm or score costs only one search."""
        settings, network = self.verdict_settings, self.network
        evidence = self.computations.get(gather_evidence, self.data, settings.evidence, self.knowledge)
        return Assessment(self.data, evidence, network, settings, self.knowledge)

    @property
    def compared_methods(self) -> tuple[SearchSettings, ...]:
        view = self.group(CompareView)
        return with_other_methods(self.search, view.algorithms, view.scores)

    @property
    def comparison(self) -> Comparison:
        return self.computations.comparison(self.data, self.compared_methods, self.knowledge)

    @property
    def bootstrap(self) -> Bootstrap:
        return self.resampled(self.group(BootstrapSettings))

    def resampled(self, settings: BootstrapSettings) -> Bootstrap:
        remember = self.computations.get if settings.reprepare else self.computations.learned
        return remember(run_bootstrap, self.data, settings, self.knowledge)

    def floor(self, settings: BootstrapSettings) -> NoiseFloor:
        data = self.computations.dataset(before_redundancy(self.group(DataSettings)))
        return self.computations.get(noise_floor, data, settings, self.knowledge)

    @property
    def posteriors(self) -> list[Posterior]:
        """One for each weighting that the method allows, `dag` first."""
        each = [self.group(PosteriorSettings).replace(weighting=weighting) for weighting in WEIGHTINGS]
        return [self.posterior(settings) for settings in each if not settings.objection]

    def posterior(self, settings: PosteriorSettings, knowledge: Knowledge | None = None) -> Posterior:
        """With the study's own knowledge, unless another is to be tried."""
        known = self.knowledge if knowledge is None else knowledge
        return self.computations.learned(compute_posterior, self.data, settings, known)

    @property
    def swept_choice(self) -> str:
        """The one asked for if it makes a difference, or else the first that does."""
        data, search, wanted = self.data, self.search, filter(None, (self.group(SensitivityView).choice, *CHOICES))
        return next(name for name in wanted if not CHOICES[name].idle(data, search))

    @property
    def sweep(self) -> Sweep:
        data, search, name, cached = self.data, self.search, self.swept_choice, self.computations.get
        families = cached(families_of, data) if name in SELECTING and data.outcome else None
        return cached(run_sweep, data, name, search, self.knowledge, None, families)

    @property
    def grid(self) -> Grid:
        chosen = self.group(SensitivityView).choices
        axes = grid_axes(self.data, self.search, [name for name in CHOICES if name in chosen])
        return self.computations.get(run_grid, self.data, self.search, self.knowledge, axes)

    @property
    def ranking(self) -> ChoiceRanking:
        settings = self.group(RankingSettings).replace(**dict(self.search))
        return self.computations.get(rank_choices, self.data, settings, self.knowledge)

    def __repr__(self) -> str:
        return " ".join([f"Study of {len(self.frame):,} rows: {self.search.label}.", *self.notes])


def new_study(
    frame: pd.DataFrame, origin: Origin, values: Values, sheet: Sheet, knowledge: Knowledge, notes: Sequence[str] = ()
) -> Study:
    """Refuses settings, a sheet or knowledge that name what the table lacks."""
    settings, table = completed(values), table_from_frame(frame, sheet)
    if (outcome := settings["outcome"]) is not None and outcome not in table.names:
        table.column(outcome)
    check_names([*knowledge.names, *settings["order"]], table.names)
    return Study(frame, origin, settings, sheet, knowledge, Computations(table), tuple(notes))


def with_other_methods(own: Method, algorithms: Sequence[str], scores: Sequence[str]) -> tuple[Method, ...]:
    """The study's own method first, and then the others in the order in which the dashboard offers them."""
    return method_grid(
        own,
        [own.algorithm, *(name for name in ALGORITHMS if name in algorithms)],
        [own.score, *(name for name in SCORES if name in scores)],
    )
