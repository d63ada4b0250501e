"""The networks that answer a question together: the chosen one, its resampled copies, and other methods'."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bnexplore.analysis.resampling import draw_rows
from bnexplore.core.arrays import Codes, Floats
from bnexplore.core.errors import InputError
from bnexplore.core.tasks import report, run_tasks
from bnexplore.core.wording import counted, listed
from bnexplore.data.cautions import check_one_row_a_patient
from bnexplore.data.codes import GAP
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.models.answer import Answer, event_level, read_findings
from bnexplore.models.cohort import hindsight
from bnexplore.models.fit import FitSettings, FittedNetwork, PredictionSettings, Tables, fit_network
from bnexplore.models.inference import infer
from bnexplore.preparation.stages import prepare_table
from bnexplore.search.network import learn_network
from bnexplore.search.settings import SearchSettings

MAX_RESAMPLED_CELLS = 30_000_000  # in the tables of all resamples together


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """None stands for a network that could not be learned or fitted."""

    data: Dataset
    fitted: FittedNetwork
    resampled: Sequence[Tables | None]
    methods: Mapping[str, Tables | None]  # by label, the chosen method first
    settings: PredictionSettings

    def query(
        self, findings: Mapping[str, Any] | None = None, event: Any = None, horizon: float | None = None
    ) -> Answer:
        """A finding is a level's name, a measurement, or None for unknown. `event` is a level of the outcome."""
        if horizon is not None:
            raise InputError("Probability tables know one horizon only. Set it when preparing the table.")
        case, unused = read_findings(self.data, {} if findings is None else findings)
        level = None if self.data.outcome is None and event is None else event_level(self.data, event)
        probabilities = self._ask(self.fitted.tables, case)
        if np.isnan(probabilities[0]):
            raise InputError(self._why_impossible(case))
        return Answer(
            self.data,
            case,
            level,
            probabilities,
            self._before,
            self._ask_each(self.resampled, case),
            dict(zip(self.methods, self._ask_each(list(self.methods.values()), case), strict=True)),
            unused,
            self._idle_findings(case),
            self.settings,
        )

    @cached_property
    def _before(self) -> Floats:
        return self._ask_each([self.fitted.tables], np.full(len(self.data.columns), GAP, np.uint8))[0]

    def _ask(self, tables: Tables, case: Codes) -> Floats:
        return infer(tables, case[None], np.arange(len(case)))[0]

    def _ask_each(self, networks: Sequence[Tables | None], case: Codes) -> Floats:
        """[network, level], with NaN where a network has no answer."""
        answers = np.full((len(networks), self.data.arity.sum()), np.nan)
        for place, tables in enumerate(networks):
            report(place, len(networks), "networks")
            try:
                answers[place] = np.nan if tables is None else self._ask(tables, case)
            except InputError:
                continue
        report(len(networks), len(networks), "networks")
        return answers

    def _idle_findings(self, case: Codes) -> list[str]:
        known = np.flatnonzero(case != GAP)
        if self.data.outcome is None or case[outcome := self.data.position(self.data.outcome)] != GAP:
            return []
        cases = np.tile(case, (len(known) + 1, 1))
        cases[np.arange(len(known)), known] = GAP
        try:
            answers = infer(self.fitted.tables, cases, np.array([outcome]))
        except InputError:
            return []
        same = np.isclose(answers[:-1], answers[-1], rtol=1e-9, atol=0).all(axis=1)
        return [self.data.columns[place].label for place in known[same]]

    def _why_impossible(self, case: Codes) -> str:
        """Names findings that are impossible together, and of which none can be spared."""
        case, tables = case.copy(), self.fitted.tables
        for place in sorted(np.flatnonzero(case != GAP), key=self.data.variables.__getitem__):
            level, case[place] = case[place], GAP
            try:
                spared = np.isnan(self._ask(tables, case)[0])
            except InputError:
                spared = False
            case[place] = GAP if spared else level
        known = [(column, level) for column, level in zip(self.data.columns, case, strict=True) if level != GAP]
        findings = listed(f"“{column.label}: {column.levels[level]}”" for column, level in known)
        return (
            f"The network rates {findings} as impossible{' together' * (len(known) > 1)}: no patient in the table had "
            f"{'this combination' if len(known) > 1 else 'it'}. Change a finding, or use smoothed probabilities."
        )

    def __repr__(self) -> str:
        resamples, methods = counted(len(self.resampled), "resample"), counted(len(self.methods), "method")
        return f"Predictor: {self.settings.label}, with {resamples} and {methods}"


def distinct_methods(grid: Sequence[SearchSettings]) -> list[SearchSettings]:
    """Those that can run. An algorithm that uses no score counts once, and the first method stays first."""
    if objection := grid[0].objection:
        raise InputError(objection)
    if not grid[0].binned:
        raise InputError("Probability tables need a score with bins. Choose one, such as BIC.")
    by_label: dict[str, SearchSettings] = {}
    for method in grid:
        if method.binned and not method.objection:
            by_label.setdefault(method.label, method.search)
    return list(by_label.values())


def learn_and_fit(data: Dataset, method: SearchSettings, fit: FitSettings, knowledge: Knowledge) -> FittedNetwork:
    return fit_network(data, learn_network(data, method, knowledge), fit)


def build_predictor(
    data: Dataset, settings: PredictionSettings, others: Sequence[SearchSettings], knowledge: Knowledge
) -> Predictor:
    """Each resample gets a network and tables of its own, so an interval covers the doubt about both."""
    check_one_row_a_patient(data.source)
    data = _without_hindsight(data, knowledge)
    methods, shared = distinct_methods([settings, *others]), (data, settings, knowledge)
    fitted = learn_and_fit(data, methods[0], settings, knowledge)
    rest = run_tasks(_attempt, shared, methods[1:], "networks")
    by_label = {method.label: tables for method, tables in zip(methods, [fitted.tables, *rest], strict=True)}
    resampled = run_tasks(_resampled, shared, range(settings.resamples), "resamples")
    return Predictor(data, fitted, resampled, by_label, settings)


def _without_hindsight(data: Dataset, knowledge: Knowledge) -> Dataset:
    if not (barred := {column.name for column in hindsight(data, knowledge)}):
        return data
    if data.raw is None or data.settings is None:
        return data.keep(set(data.variables) - barred)
    columns = tuple(column for column in data.raw.columns if column.name not in barred)
    return prepare_table(replace(data.raw, columns=columns), data.settings)


def _attempt(shared: tuple[Dataset, FitSettings, Knowledge], method: SearchSettings) -> Tables | None:
    data, fit, knowledge = shared
    try:
        return learn_and_fit(data, method, fit, knowledge).tables
    except InputError:
        return None


def _resampled(shared: tuple[Dataset, PredictionSettings, Knowledge], index: int) -> Tables | None:
    """Variables and cut points stay as they are, since findings are stated in them."""
    data, settings, knowledge = shared
    rng = np.random.default_rng([settings.seed, index])
    resample = data.resample(draw_rows(data.n_rows, "bootstrap", rng), rng)
    method = settings.replace(seed=int(rng.integers(2**32))) if settings.ties == "random" else settings
    tables = _attempt((resample, settings, knowledge), method)
    return tables if tables and len(tables.cells) * settings.resamples <= MAX_RESAMPLED_CELLS else None
