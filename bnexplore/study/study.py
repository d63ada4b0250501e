"""A study: a table with all that the user has chosen and said about it, and the results that follow."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

import pandas as pd

from bnexplore.analysis.baseline import baseline_table
from bnexplore.analysis.bootstrap import Bootstrap, run_bootstrap
from bnexplore.analysis.comparison import Comparison, Method, compare_methods, made_workable, method_grid
from bnexplore.analysis.permutation_null import PermutationNull, before_redundancy, permutation_null
from bnexplore.analysis.resampling import BootstrapSettings
from bnexplore.analysis.sweeps.choices import CHOICES, SELECTING, Value, choice_named
from bnexplore.analysis.sweeps.feature_clusters import feature_clusters
from bnexplore.analysis.sweeps.grid import Choices, Grid, grid_axes, run_grid
from bnexplore.analysis.sweeps.ranking import ChoiceRanking, RankingSettings, rank_choices, ranking_axes
from bnexplore.analysis.sweeps.sweep import Sweep, run_sweep
from bnexplore.analysis.verdicts.assessment import Assessment, Verdicts, gather_verdicts
from bnexplore.analysis.verdicts.departure import LinkVerdicts, link_verdicts_of
from bnexplore.analysis.verdicts.plan import EvidenceSettings, VerdictSettings
from bnexplore.core.cache import NO_CACHE, Cache
from bnexplore.core.errors import InputError, check_names
from bnexplore.data.cautions import check_one_row_a_patient
from bnexplore.data.dataset import Dataset
from bnexplore.data.examples import DataCard, cards
from bnexplore.data.settings import DataSettings
from bnexplore.data.sheet import EMPTY_SHEET, Sheet
from bnexplore.data.survival import likely_event, likely_time, table_for, without_time
from bnexplore.data.table import Table, table_from_frame
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Knowledge, as_knowledge
from bnexplore.models.cohort import cohort_of
from bnexplore.models.effects.effect import Effect, estimate_effect, plan_adjustment
from bnexplore.models.effects.question import EffectSettings
from bnexplore.models.external.result import ExternalValidation, validate_externally
from bnexplore.models.external.settings import Pairings, SplitSettings
from bnexplore.models.external.split import split_table
from bnexplore.models.external.tables import with_file, with_split
from bnexplore.models.fit import FitSettings, FittedNetwork, PredictionSettings
from bnexplore.models.prediction import RiskPredictor
from bnexplore.models.predictor import Predictor, build_predictor, learn_and_fit
from bnexplore.models.risk import fit_risk_model
from bnexplore.models.validation import Validation, ValidationSettings, run_validation
from bnexplore.posterior.result import Posterior, compute_posterior
from bnexplore.posterior.settings import WEIGHTINGS, PosteriorSettings
from bnexplore.preparation.stages import binned_table, prepare_table
from bnexplore.reading import ReadSettings
from bnexplore.scores.catalogue import SCORES
from bnexplore.scores.settings import ScoreSettings
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.search.network import Network, learn_network
from bnexplore.search.settings import SearchSettings
from bnexplore.study.cache import new_cache
from bnexplore.study.fingerprint import Fingerprint, fingerprint
from bnexplore.study.second import SecondTable
from bnexplore.study.settings import (
    DEFAULTS,
    NO_EXPOSURE,
    NO_TIME,
    SCORING,
    TABLE_BOUND,
    CompareView,
    Group,
    SensitivityView,
    StabilityView,
    Values,
    completed,
    settings_of,
)

Result = TypeVar("Result")
Scoring = TypeVar("Scoring", bound=ScoreSettings)
Rest = TypeVarTuple("Rest")

_NO_FRAME = pd.DataFrame()


class Origin(NamedTuple):
    """Where a table came from: an example, a file that was read in a certain way, or the user's own code."""

    example: str | None = None
    file: str | None = None  # its name, without the folder
    reading: ReadSettings = ReadSettings()


class Edits(NamedTuple):
    """What the user has said about one table, and that holds for no other."""

    values: Values  # the table-bound settings
    sheet: Sheet
    knowledge: Knowledge


class ResampledMethods(NamedTuple):
    runs: list[Bootstrap]  # on the same resamples, the study's own method first
    refusals: list[str]  # a sentence for each method that can't be used


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """The library, the command line, the pages and the report all take their results from here.

    A property gives a result under the study's own settings, and the method after it under any others.
    """

    frame: pd.DataFrame
    origin: Origin
    settings: Values  # all of them
    sheet: Sheet
    knowledge: Knowledge
    source: Table | Dataset  # the frame read under the sheet, or data that the user's code has prepared
    cache: Cache
    notes: tuple[str, ...] = ()  # how it differs from the study as it was saved

    def changed(
        self, values: Values | None = None, sheet: Sheet | None = None, knowledge: Knowledge | None = None
    ) -> "Study":
        """With other settings, sheet or knowledge. It shares this one's results while the sheet is the same."""
        settings = completed({**self.settings, **values}) if values else self.settings
        study = replace(self, settings=settings, knowledge=self.knowledge if knowledge is None else knowledge)
        if sheet is None or sheet == self.sheet:
            return study
        table = table_from_frame(self.frame, sheet)
        return replace(study, sheet=sheet, source=table, cache=new_cache(table))

    @property
    def edits(self) -> Edits:
        return Edits({name: self.settings[name] for name in TABLE_BOUND}, self.sheet, self.knowledge)

    @property
    def card(self) -> DataCard | None:
        """Of an example."""
        return cards().get(self.origin.example or "")

    @property
    def title(self) -> str:
        return self.card.title if self.card else self.origin.file or "Your table"

    @property
    def outcome(self) -> str | None:
        return self.settings["outcome"]

    @property
    def labels(self) -> dict[str, str]:
        """The display name of each column in use, all different, so that a list can tell them apart."""
        labels = {column.name: column.label for column in self.table.columns}
        uses = Counter(labels.values())
        return {name: label if uses[label] == 1 else f"{label} ({name})" for name, label in labels.items()}

    @property
    def all_labels(self) -> dict[str, str]:
        """Of the columns that are left out too."""
        return {entry.name: entry.label for entry in self.table.entries}

    def worded(self, sentences: Iterable[str]) -> list[str]:
        """With display names, for sentences from results that know their variables only by the file's names."""
        labels = self.all_labels
        return [re.sub("“(.*?)”", lambda name: f"“{labels.get(name[1], name[1])}”", it) for it in sentences]

    def group(self, group: type[Group]) -> Group:
        return settings_of(group, self.settings)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint(self.frame)

    @property
    def table(self) -> Table:
        return self.source if isinstance(self.source, Table) else self.source.origin("This analysis")[0]

    @property
    def table_in_use(self) -> Table:
        """Without the columns that give the outcome away, and with its time joined to it if the settings allow."""
        try:
            return table_for(self.table, self.group(DataSettings))
        except InputError:  # `data` says why.
            time = self.settings["time"] if self.settings["time"] in self.labels else None
            return without_time(self.table.for_outcome(self.outcome), time)

    def for_outcome(self, outcome: str | None) -> Values:
        """The settings that go with a newly chosen outcome: its follow-up time if one is found, and no other's."""
        if self.card:
            time = self.card.time if outcome == self.card.outcome else None
        else:
            time = likely_time(self.table, outcome)
        displaced = self.settings["exposure"] in (outcome, time)
        endpoint = {"outcome": outcome, "time": time, "event": likely_event(self.table, outcome, time)}
        return {**NO_TIME, **(NO_EXPOSURE if displaced else {}), **endpoint}

    @property
    def data(self) -> Dataset:
        """Not a `cached_property`: its lock is shared by all studies, so one tab's wait would be every tab's."""
        if isinstance(self.source, Dataset):
            return self.source
        return prepare_table(self.source, self.group(DataSettings), self.cache)

    @property
    def preparation(self) -> DataSettings:
        return self.source.origin("This analysis")[1] if isinstance(self.source, Dataset) else self.group(DataSettings)

    @property
    def binned(self) -> Dataset:
        """Every variable, before selection."""
        return binned_table(self.table, self.preparation, self.cache)

    @property
    def _unselected(self) -> Dataset:
        """The data with the variables that selection passed over, if their table is at hand."""
        data = self.data
        return self.binned if data.selection and data.raw else data

    @cached_property
    def search(self) -> SearchSettings:
        return self.group(SearchSettings)

    @property
    def network(self) -> Network:
        return self.learn(self.search)

    def learn(self, settings: SearchSettings) -> Network:
        return self._scored(learn_network, settings, self.knowledge)

    @property
    def network_without_knowledge(self) -> Network:
        return self._scored(learn_network, self.search, NO_KNOWLEDGE)

    @property
    def verdict_settings(self) -> VerdictSettings:
        return VerdictSettings(**dict(self.search))

    @property
    def assessment(self) -> Assessment:
        return self.assess(self.verdict_settings)

    @property
    def is_assessed(self) -> bool:
        """Whether the long part of `assessment` is done."""
        return self._verdicts_key(self.verdict_settings) in self.cache

    def assess(self, settings: VerdictSettings) -> Assessment:
        """The verdicts are cached by themselves, so other bins, λ, algorithm or score cost only one search."""
        network, verdicts, shown = self.learn(settings.search), self._verdicts(settings), self._unselected
        key = (self._verdicts_key(settings), network, shown)
        return self.cache.once(key, Assessment, shown, verdicts, network, settings, self.knowledge)

    @property
    def link_verdicts(self) -> LinkVerdicts | str:
        """For a view to mark its links with, or why this table gets none. It costs no search of the study's own."""
        settings = self.verdict_settings

        def attempt() -> LinkVerdicts | str:
            try:
                verdicts = self._verdicts(settings)
            except InputError as error:
                return str(error)
            return link_verdicts_of(verdicts, self.knowledge)

        return self.cache.once((LinkVerdicts, self._verdicts_key(settings)), attempt)

    @property
    def has_link_verdicts(self) -> bool:
        return self.is_assessed or (LinkVerdicts, self._verdicts_key(self.verdict_settings)) in self.cache

    def _verdicts(self, settings: VerdictSettings) -> Verdicts:
        key = self._verdicts_key(settings)
        return self.cache.once(key, gather_verdicts, self.data, settings.evidence, self.knowledge)

    def _verdicts_key(self, settings: VerdictSettings) -> Hashable:
        return (gather_verdicts, *self._design, settings.evidence, self.knowledge)

    @property
    def _design(self) -> list[Hashable]:
        return [self.settings[name] for name in ("outcome", "time", "event", "censored", "exposure", "randomised")]

    @property
    def compared_methods(self) -> tuple[SearchSettings, ...]:
        """The linear score stands in for regression where that can't run or is slow, unless both are chosen."""
        view, own = self.group(CompareView), self.search
        methods = with_other_methods(own, view.algorithms, view.scores)
        if any(it.score == "gaussian" for it in methods):
            return methods
        return tuple(
            it if it == own or (it.score == own.score and not it.objection) else made_workable(it, self.data)
            for it in methods
        )

    @property
    def comparison(self) -> Comparison:
        return self.compare(self.compared_methods)

    def compare(self, methods: Sequence[SearchSettings]) -> Comparison:
        """Each network is cached by itself, so a wider comparison costs only its new cells."""
        return self._from_values(compare_methods, tuple(methods), self.knowledge, self.cache)

    @property
    def bootstrap(self) -> Bootstrap:
        return self.resampled(self.group(BootstrapSettings))

    def resampled(self, settings: BootstrapSettings) -> Bootstrap:
        return (self._from_table if settings.reprepare else self._scored)(run_bootstrap, settings, self.knowledge)

    @property
    def resampled_methods(self) -> ResampledMethods:
        view = self.group(StabilityView)
        own, *others = with_other_methods(self.group(BootstrapSettings), view.algorithms, view.scores)
        runs, refusals = {own.label: self.bootstrap}, {}
        for method in others:
            try:
                if method.label not in runs:  # An algorithm that uses no score is the same under each.
                    runs[method.label] = self.resampled(method)
            except InputError as error:
                refusals[method.label] = f"{method.label} is left out. {error}"
        return ResampledMethods([*runs.values()], [*refusals.values()])

    def floor(self, settings: BootstrapSettings) -> PermutationNull:
        data, key = self._to_shuffle(settings)
        return self.cache.once(key, permutation_null, data, settings, self.knowledge)

    def has_floor(self, settings: BootstrapSettings) -> bool:
        return self._to_shuffle(settings)[1] in self.cache

    def _to_shuffle(self, settings: BootstrapSettings) -> tuple[Dataset, Hashable]:
        data = prepare_table(self.table, before_redundancy(self.group(DataSettings)), self.cache)
        digest = data.digest if data.selection or settings.reprepare else data.digest_for(settings.binned)
        return data, (permutation_null, digest, settings, self.knowledge)

    @property
    def posterior_settings(self) -> PosteriorSettings:
        shared = () if self.settings["posterior.own_score"] else SCORING
        return self.group(PosteriorSettings).replace(**{name: self.settings[name] for name in shared})

    @property
    def posteriors(self) -> list[Posterior]:
        """One for each weighting that the method allows, `dag` first."""
        each = [self.posterior_settings.replace(weighting=weighting) for weighting in WEIGHTINGS]
        return [self.posterior(settings) for settings in each if not settings.objection]

    def posterior(self, settings: PosteriorSettings, knowledge: Knowledge | None = None) -> Posterior:
        """With the study's own knowledge, unless another is to be tried."""
        return self._scored(compute_posterior, settings, self.knowledge if knowledge is None else knowledge)

    @property
    def swept_choice(self) -> str:
        """The one asked for if it makes a difference, or else the first that does."""
        wanted = filter(None, (self.group(SensitivityView).choice, *CHOICES))
        return next(name for name in wanted if not CHOICES[name].idle(self.data, self.search))

    @property
    def sweep(self) -> Sweep:
        return self.swept(self.swept_choice, self.search)

    def swept(
        self,
        choice: str,
        search: SearchSettings,
        values: Iterable[Value] | None = None,
        families: Mapping[str, str] | None = None,
    ) -> Sweep:
        checked = None if values is None else choice_named(choice).checked(values, self.data)
        clusters = feature_clusters(self.data, families) if families else None
        if choice in SELECTING and not families:
            clusters = self._from_table(feature_clusters)
        return self._from_table(run_sweep, choice, search, self.knowledge, checked, clusters)

    @property
    def grid(self) -> Grid:
        chosen = self.group(SensitivityView).choices
        return self.combined([name for name in CHOICES if name in chosen], self.search)

    def combined(self, choices: Choices, search: SearchSettings) -> Grid:
        return self._from_table(run_grid, search, self.knowledge, grid_axes(self.data, search, choices))

    @property
    def ranking(self) -> ChoiceRanking:
        return self.ranked(None, self.group(RankingSettings).replace(**dict(self.search)))

    def ranked(self, choices: Choices | None, settings: RankingSettings) -> ChoiceRanking:
        return self._from_table(rank_choices, settings, self.knowledge, ranking_axes(self.data, settings, choices))

    def fitted(self, method: SearchSettings, settings: FitSettings) -> FittedNetwork:
        return self._from_values(learn_and_fit, method, settings, self.knowledge)

    def predictor(self, settings: PredictionSettings, others: tuple[SearchSettings, ...]) -> Predictor:
        """From probability tables."""
        return self._from_table(build_predictor, settings, others, self.knowledge)

    def risk_predictor(self, settings: PredictionSettings, others: tuple[SearchSettings, ...]) -> RiskPredictor:
        """From the regression network, which reads only the seed. The rest are for the tables it is compared with."""
        data = self.data
        check_one_row_a_patient(data.source)
        cohort, chosen = cohort_of(data, self.knowledge), data.settings or DataSettings()
        rest = DataSettings(missing=chosen.missing, fill_seed=chosen.fill_seed), self.knowledge, settings.seed
        key = (fit_risk_model, *(column.digest for column in (*cohort.predictors, cohort.outcome)), *rest)
        model = self.cache.once(key, fit_risk_model, cohort, *rest)
        return RiskPredictor(data, model, self.knowledge, partial(self.predictor, settings, others))

    def validation(
        self, settings: ValidationSettings, others: tuple[SearchSettings, ...], event: Any, regression: bool
    ) -> Validation:
        return self._from_table(run_validation, settings, others, self.knowledge, event, regression)

    def validated(
        self, second: SecondTable | SplitSettings, pairings: Pairings, settings: EvidenceSettings, event: Any = None
    ) -> ExternalValidation:
        """The first table's verdicts are cached by themselves, so another pairing costs only the second's fits."""
        data, verdicts_key = self.data, self._verdicts_key(VerdictSettings(**dict(settings)))
        if isinstance(second, SecondTable):
            cache = second.cache
            tables = cache.once((with_file, data.digest, self.sheet, pairings), with_file, data, second.frame, pairings)
        else:
            cache, verdicts_key = self.cache, (verdicts_key, second)
            parts = cache.once((split_table, data.digest, second), split_table, data, self.frame, second)
            tables = cache.once((with_split, data.digest, second, pairings), with_split, parts, pairings)
        verdicts = self.cache.once(verdicts_key, gather_verdicts, tables.first, settings, self.knowledge)
        rest = self.knowledge, event, settings.seed
        return cache.once((tables, settings, *rest), validate_externally, tables, verdicts, *rest)

    def with_exposure(self, exposure: str | None, randomised: bool | None) -> "Study":
        """Of prepared data, with another exposure. What isn't given stays."""
        data = self.data
        exposure = data.exposure if exposure is None else exposure
        randomised = (data.randomised and exposure == data.exposure) if randomised is None else randomised
        if (exposure, randomised) == (data.exposure, data.randomised):
            return self
        table, settings = data.origin("An effect")
        return replace(self, source=prepare_table(table, settings.replace(exposure=exposure, randomised=randomised)))

    @property
    def effect(self) -> Effect:
        """With its long parts done."""
        found = self.effect_under(self.group(EffectSettings))
        self.cache.once((Effect, found), lambda: (found.alternatives, found.doubts))
        return found

    def effect_under(self, settings: EffectSettings) -> Effect:
        data, key = self.data, (plan_adjustment, *self._design, self.knowledge, settings.seed)
        adjustment = self.cache.once(key, plan_adjustment, data, self.knowledge, settings.seed)
        horizon = data.follow_up and data.follow_up.endpoint.horizon
        return self.cache.get(estimate_effect, adjustment, settings, horizon)

    def described(self, by: str | None) -> pd.DataFrame:
        every = self._unselected
        if by is not None and every.source:
            every.source.column(by)  # Says why, if it is left out.
        return self.cache.get(baseline_table, every, by)

    def derived(self, function: Callable[["Study"], Result]) -> Result:
        """`function(self)`, remembered, for what a later layer makes of the whole study, such as its report."""
        key = (function, self.origin, tuple(self.settings.items()), self.knowledge, self.notes)
        return self.cache.once(key, function, self)

    def _from_values(self, function: Callable[[Dataset, *Rest], Result], *rest: *Rest) -> Result:
        """For a function that reads only the prepared values, so that settings which give the same ones share it."""
        return self._remembered("content_digest", function, *rest)

    def _scored(
        self, function: Callable[[Dataset, Scoring, Knowledge], Result], settings: Scoring, knowledge: Knowledge
    ) -> Result:
        """`_from_values`, for one score. If that has no bins, other bins share its result."""
        return self._remembered(
            "content_digest" if settings.binned else "unbinned_digest", function, settings, knowledge
        )

    def _from_table(self, function: Callable[[Dataset, *Rest], Result], *rest: *Rest) -> Result:
        """For a function that may go back to the table and the settings that the data were prepared from."""
        return self._remembered("digest", function, *rest)

    def _remembered(self, digest: str, function: Callable[[Dataset, *Rest], Result], *rest: *Rest) -> Result:
        if self.cache is NO_CACHE:  # A digest of a large table takes longer than some searches.
            return function(self.data, *rest)
        data = self.data
        return self.cache.once((function, getattr(data, digest), *rest), function, data, *rest)

    def __repr__(self) -> str:
        return " ".join([f"Study of {self.source.n_rows:,} rows: {self.search.label}.", *self.notes])


def new_study(
    frame: pd.DataFrame,
    origin: Origin,
    values: Values = DEFAULTS,
    sheet: Sheet = EMPTY_SHEET,
    knowledge: Knowledge = NO_KNOWLEDGE,
    notes: Sequence[str] = (),
) -> Study:
    """Refuses settings, a sheet or knowledge that name what the table lacks."""
    settings, table = completed(values), table_from_frame(frame, sheet)
    for name in (settings["outcome"], settings["time"], settings["exposure"], settings["split"]):
        if name is not None and name not in table.names:
            table.column(name)
    check_names([*knowledge.names, *settings["order"]], table.names)
    return Study(frame, origin, settings, sheet, knowledge, table, new_cache(table), tuple(notes))


def study_of(data: Dataset | pd.DataFrame, knowledge: Knowledge | None = None) -> Study:
    """The study behind one call of the library. A DataFrame is prepared with the defaults. It caches nothing."""
    source = data if isinstance(data, Dataset) else prepare_table(table_from_frame(data), DataSettings())
    return Study(_NO_FRAME, Origin(), DEFAULTS, EMPTY_SHEET, as_knowledge(knowledge), source, NO_CACHE)


def with_other_methods(own: Method, algorithms: Sequence[str], scores: Sequence[str]) -> tuple[Method, ...]:
    """The study's own method first, and then the others in the order in which the dashboard offers them."""
    return method_grid(
        own,
        [own.algorithm, *(name for name in ALGORITHMS if name in algorithms)],
        [own.score, *(name for name in SCORES if name in scores)],
    )
