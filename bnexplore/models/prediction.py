"""One patient's risk from the regression network, with its interval and the plain count to hold it against."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from math import ceil, isfinite
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Bools, Floats
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, listed, percent, quoted
from bnexplore.data.binning import discretise
from bnexplore.data.column import Column, Endpoint, Variable
from bnexplore.data.dataset import Dataset
from bnexplore.data.settings import DataSettings
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.models.accuracy import Observed
from bnexplore.models.answer import NOTABLE_POINTS, Answer, event_level, given_findings, level_of, outcome_of
from bnexplore.models.cohort import after_outcome, hindsight_notes
from bnexplore.models.predictor import Predictor
from bnexplore.models.risk import REGRESSION_NETWORK, RiskModel

_NEAR = 0.1  # A measurement matches those of this share of the patients on either side of it.
_FEW_FOLLOWED = 10


class Finding(NamedTuple):
    column: Column
    value: float  # a measurement, or a level's number
    low: float  # the recorded values that count as the same
    high: float
    remark: str = ""

    @property
    def text(self) -> str:
        levels = self.column.levels
        return levels[int(self.value)] if levels else _amount(self.value, self.column)


@dataclass(frozen=True, eq=False, repr=False)
class RiskPredictor:
    data: Dataset
    model: RiskModel
    knowledge: Knowledge
    build_tables: Callable[[], Predictor]

    @cached_property
    def tables(self) -> Predictor:
        """Learned only if other methods or other variables are asked about."""
        return self.build_tables()

    def query(
        self, findings: Mapping[str, Any] | None = None, event: Any = None, horizon: float | None = None
    ) -> "Prediction | Answer":
        """A finding is a measurement, a level's name, or None for unknown. `event` is a level of the outcome.

        With a time to event, the answer is the risk by `horizon`. If the outcome is itself among the findings, the
        question is about the other variables, and probability tables answer it.
        """
        given = given_findings(self.data, {} if findings is None else findings)
        return self.tables.query(given, event) if self.data.outcome in given else self.predict(given, event, horizon)

    def predict(self, given: Mapping[str, Any], event: Any = None, horizon: float | None = None) -> "Prediction":
        places = {column.name: place for place, column in enumerate(self.model.cohort.predictors)}
        read = {places[name]: self._read(places[name], value) for name, value in given.items() if name in places}
        known = {place: finding for place, finding in read.items() if finding}
        return Prediction(self, given, known, event_level(self.data, event), self._endpoint(horizon))

    def _endpoint(self, horizon: float | None) -> Endpoint | None:
        follow_up = self.model.cohort.outcome.follow_up
        if horizon is None:
            return follow_up.endpoint if follow_up else None
        if follow_up is None:
            raise InputError("A horizon belongs to a time to event. Name the follow-up time when preparing the table.")
        last = max(follow_up.time.max(), follow_up.endpoint.horizon)
        if not (isinstance(horizon, Real) and 0 < float(horizon) <= last):
            raise InputError(f"The horizon must be a time above 0 and up to {last:,.10g}, when follow-up ends.")
        return follow_up.endpoint._replace(horizon=float(horizon))

    def _read(self, place: int, value: Any) -> Finding | None:
        """None for the level that stands for a missing value."""
        column, settings = self.model.cohort.predictors[place], self.data.settings or DataSettings()
        variable = self._binned(column.name, settings)
        recorded = np.sort(column.values[~column.missing])
        if column.levels is None and (number := _number(value)) is not None:
            return _measurement(column, recorded, number)
        level = level_of(variable, value)
        if variable.missing_level and level == len(variable.levels) - 1:
            return None
        name = f"“{column.label}: {variable.levels[level]}”"
        if column.levels is not None:
            unseen = f"No patient with a known outcome has {name}, so the answer is a guess."
            return Finding(column, level, level, level, unseen * (level not in recorded))
        if not len(within := recorded[np.searchsorted(variable.cuts, recorded) == level]):
            raise InputError(f"No patient with a known outcome has {name}. Give the measurement as a number.")
        middle = float(within[len(within) // 2])
        remark = f"{name} is taken as {_amount(middle, column)}, the median in that range."
        return Finding(column, middle, within[0], within[-1], remark)

    def _binned(self, name: str, settings: DataSettings) -> Variable:
        if name in self.data.variables:
            return self.data.columns[self.data.position(name)]
        return discretise(self.data.origin("A query")[0].column(name), settings.bins, settings.binning)[0]

    def __repr__(self) -> str:
        return f"Predictor: {REGRESSION_NETWORK}, with {counted(len(self.model.cohort.predictors), 'predictor')}"


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    predictor: RiskPredictor
    given: Mapping[str, Any]
    known: Mapping[int, Finding]  # by the model's number for the predictor
    event: int
    endpoint: Endpoint | None

    @property
    def findings(self) -> dict[str, str]:
        """Those that the answer rests on, by display name."""
        return {finding.column.label: finding.text for finding in self.known.values()}

    @property
    def event_label(self) -> str:
        outcome = outcome_of(self.predictor.data)
        level = f"Event {self.endpoint.by_horizon}" if self.endpoint else outcome.levels[self.event]
        if self.endpoint and not self.event:
            level = f"No event {self.endpoint.by_horizon}"
        return f"{outcome.label}: {level}"

    @property
    def probability(self) -> float:
        """Of the event."""
        return float(self._of_event(self._drawn)[0])

    @property
    def interval(self) -> tuple[float, float]:
        low, high = _bounds(self._of_event(self._drawn)).tolist()
        return low, high

    @property
    def before(self) -> float:
        """The probability with no findings."""
        return float(self._of_event(self._before)[0])

    @property
    def without_each(self) -> pd.Series:
        """By display name, the probability if that one finding were unknown."""
        without = {it.column.label: self._predict(set(self.known) - {place}) for place, it in self.known.items()}
        return pd.Series({label: self._of_event(risks)[0] for label, risks in without.items()}, dtype=float)

    @property
    def curve(self) -> pd.DataFrame:
        """The risk of the event by each `time`, with its interval; `before` is with no findings."""
        if self.endpoint is None:
            raise InputError("Only a time to event has a curve. Name the follow-up time when preparing the table.")
        low, high = _bounds(self._drawn)
        times = self.predictor.model.curve_times(self.endpoint.horizon)
        return pd.DataFrame(
            {"time": times, "risk": self._drawn[0], "low": low, "high": high, "before": self._before[0]}
        )

    @cached_property
    def from_tables(self) -> Answer:
        """What probability tables answer. They know a time to event only by the data set's own horizon."""
        data = self.predictor.data
        if data.follow_up and self.endpoint != data.follow_up.endpoint:
            raise InputError(
                f"Probability tables give the risk only {data.follow_up.endpoint.by_horizon}. To compare them at "
                "another time, prepare the table with that horizon."
            )
        numbers = {it.column.name: it.value for it in self.known.values() if it.column.levels is None}
        return self.predictor.tables.query({**self.given, **numbers}, outcome_of(data).levels[self.event])

    @property
    def by_method(self) -> pd.Series:
        """The event's probability here, and then under each method with probability tables."""
        return pd.concat([pd.Series({REGRESSION_NETWORK: self.probability}), self.from_tables.by_method])

    @cached_property
    def table(self) -> pd.DataFrame:
        """As `Answer.table`. The outcome's rows are this answer's, and the others come from probability tables."""
        table, drawn = self.from_tables.table.copy(), self._levels(self._drawn)
        rows = table.index[table["variable"] == self.predictor.data.outcome]
        own = np.zeros((len(rows), 4))  # A level for a missing outcome is never predicted.
        own[: drawn.shape[1]] = np.column_stack([drawn[0], *_bounds(drawn), self._levels(self._before)[0]])
        table.loc[rows, ["probability", "low", "high", "before"]] = own
        table["least"], table["most"] = (it(table[name], table["probability"]) for name, it in _EXTREMES)
        return table

    @property
    def summary(self) -> str:
        low, high = self.interval
        return (
            f"With {counted(len(self.known), 'finding') if self.known else 'no findings'}, the probability of "
            f"“{self.event_label}” is {percent(self.probability)} (95% interval {percent(low)} to {percent(high)})."
        )

    @property
    def warnings(self) -> tuple[str, ...]:
        """Findings that were not taken as given, and a horizon that few patients reach."""
        remarks = [finding.remark for finding in self.known.values()]
        if self.endpoint and (follow_up := self.predictor.model.cohort.outcome.follow_up):
            followed = int((follow_up.time >= self.endpoint.horizon).sum())
            few = f"The risk {self.endpoint.by_horizon} is unsure: the table follows {counted(followed, 'patient')}"
            remarks.append(f"{few} for that long." * (followed < _FEW_FOLLOWED))
        return tuple(filter(None, remarks))

    @property
    def notes(self) -> tuple[str, ...]:
        data, knowledge, model = self.predictor.data, self.predictor.knowledge, self.predictor.model
        notes = [*self.warnings, self._plain_count, self._moved_by_imputation]
        if signs := after_outcome(data, knowledge, [finding.column for finding in self.known.values()]):
            notes.append(
                f"Your knowledge puts {quoted((it.label for it in signs), 3)} after the outcome. Such a finding is a "
                "sign of the outcome and no risk factor, so this answer is a diagnosis and no forecast."
            )
        if self.endpoint and self.endpoint.competing:
            notes.append(f"A patient who first has {quoted(self.endpoint.competing, 3, 'or')} never has the event.")
        if unused := [name for name in self.given if name not in {it.column.name for it in self.known.values()}]:
            notes.append(f"Not used: {listed(unused, most=8)}.")
        if model.screened_out:
            used = counted(len(model.cohort.predictors), "predictor")
            notes.append(f"The answer draws on the {used} most associated with the outcome.")
        return (*filter(None, notes), *hindsight_notes(data, knowledge))

    @cached_property
    def alike(self) -> Observed:
        """The outcomes of the patients who were recorded with all the findings."""
        return self._observed.take(self._matching([it.values for it in self.predictor.model.cohort.predictors]))

    @cached_property
    def _observed(self) -> Observed:
        return Observed.of(self.predictor.model.cohort.outcome, self.event, self._horizon)

    def _matching(self, values: Any) -> Bools:
        matching = np.ones(len(self._observed.time), np.bool_)
        for place, finding in self.known.items():
            matching &= (finding.low <= values[place]) & (values[place] <= finding.high)
        return matching

    @property
    def _plain_count(self) -> str:
        if not (total := len(self.alike.time)):
            return "No patient in the table has all these findings, so the answer is pieced together from others."
        ranges = [
            f"{it.column.label} {f'{it.low:.7g} to ' * bool(it.low < it.high)}{_amount(it.high, it.column)}"
            for it in self.known.values()
            if it.column.levels is None
        ]
        which = f" with similar findings ({listed(ranges, most=3)})" if ranges else " with these findings"
        patients, events = counted(total, "patient") + which * bool(self.known), int(self.alike.by_horizon.sum())
        if not self.endpoint:
            return f"The table has {patients}; {events:,} had “{outcome_of(self.predictor.data).levels[self.event]}”."
        count = f"The table has {patients}; {events:,} had the event {self.endpoint.by_horizon}"
        if not (events and (lost := int((~self.alike.settled).sum()))):
            return f"{count}."
        return f"{count}, or {percent(self.alike.risk)} allowing for the {lost:,} who left follow-up earlier."

    @property
    def _moved_by_imputation(self) -> str:
        gaps = [it.column for it in self.known.values() if it.column.missing.any()]
        if not (gaps and len(self.alike.time)):
            return ""
        counts = [self._observed.take(self._matching(values)) for values in self.predictor.model.imputed]
        plain, filled = self.alike.risk, float(np.mean([it.risk for it in counts]))
        answer = 1 - self.probability if self.endpoint and not self.event else self.probability
        if 100 * min(np.sign(filled - plain) * (answer - plain), abs(filled - plain)) < NOTABLE_POINTS:
            return ""
        more = ceil(np.mean([len(it.time) for it in counts])) - len(self.alike.time)
        return (
            f"Filled values move the answer away from that count’s {percent(plain)}. "
            f"{quoted((it.label for it in gaps), 3, 'or')} was not recorded for about {counted(more, 'more patient')} "
            f"who would probably match; with them the count gives {percent(filled)}."
        )

    @property
    def _horizon(self) -> float | None:
        return self.endpoint.horizon if self.endpoint else None

    def _predict(self, places: Any, drawn: bool = False) -> Floats:
        values = np.full(len(self.predictor.model.cohort.predictors), np.nan)
        values[list(places)] = [self.known[place].value for place in places]
        return self.predictor.model.predict(values, self._horizon, drawn)

    @cached_property
    def _drawn(self) -> Floats:
        return self._predict(self.known, drawn=True)

    @cached_property
    def _before(self) -> Floats:
        return self._predict(())

    def _levels(self, predicted: Floats) -> Floats:
        return self.predictor.model.by_level(predicted, self._horizon)

    def _of_event(self, predicted: Floats) -> Floats:
        levels = self._levels(predicted)
        if self.event >= levels.shape[1]:
            raise InputError(f"“{self.event_label}” is no outcome to predict. Choose a recorded level.")
        return levels[:, self.event]

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return results_html(self, pd.DataFrame(self.findings.items(), columns=["finding", "value"]), self.notes)


_EXTREMES = (("least", np.fmin), ("most", np.fmax))


def _bounds(drawn: Floats) -> Floats:
    """[low or high, ...]: the middle 95% of the draws, widened if need be to hold the estimate."""
    low, high = np.quantile(drawn[1:], [0.025, 0.975], axis=0, method="weibull")
    return np.array([np.minimum(low, drawn[0]), np.maximum(high, drawn[0])])


def _number(value: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return float(value) if isfinite(float(value)) else None
    return None


def _measurement(column: Column, recorded: Floats, value: float) -> Finding:
    nearest = float(np.clip(value, recorded[0], recorded[-1]))
    middle = (recorded.searchsorted(nearest) + recorded.searchsorted(nearest, "right") - 1) / 2
    ends = np.clip(np.round(middle + len(recorded) * np.array([-_NEAR, _NEAR])), 0, len(recorded) - 1)
    low, high = recorded[ends.astype(np.int64)].tolist()
    remark = (
        f"“{column.label}” of {_amount(value, column)} is outside the table’s range, {recorded[0]:.7g} to "
        f"{_amount(recorded[-1], column)}. Check the value and its unit. The answer is that for {nearest:.7g}."
    )
    return Finding(column, value, low, high, remark * (nearest != value))


def _amount(value: float, column: Column) -> str:
    return f"{value:.7g} {column.unit}".rstrip()
