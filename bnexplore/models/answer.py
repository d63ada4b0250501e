"""A patient's findings, and what the networks say given them: P(level | findings) for every other variable.

The 95% interval is the percentile interval over networks learned and fitted on bootstrap resamples.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Codes, Floats
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.wording import counted, listed, percent, quoted
from bnexplore.data.account import usual_event
from bnexplore.data.binning import encode
from bnexplore.data.codes import GAP
from bnexplore.data.column import Column, Variable
from bnexplore.data.dataset import Dataset
from bnexplore.models.fit import PredictionSettings

FEWEST_RESAMPLES = 39  # whose range holds a further one 95 times in 100
NOTABLE_POINTS, LARGE_POINTS = 5, 10  # of spread between methods, in percentage points


@dataclass(frozen=True, eq=False, repr=False)
class Answer:
    """Each array runs over the levels of all variables, end to end. NaN marks a network that has no answer."""

    data: Dataset
    case: Codes
    event: int | None  # the level of the outcome that `probability` is of
    probabilities: Floats
    before: Floats  # with no findings
    resampled: Floats  # [resample, level]
    methods: Mapping[str, Floats]
    unused: Sequence[str]  # findings on columns that the network leaves out
    idle: Sequence[str]  # labels of the findings without which `probability` would be the same
    settings: PredictionSettings

    @cached_property
    def bounds(self) -> Floats:
        """[low or high, level]: the range that holds 95% of the resampled networks, if enough of them answer."""
        answered = self.resampled[~np.isnan(self.resampled[:, 0])]
        if len(answered) < FEWEST_RESAMPLES:
            return np.full((2, len(self.probabilities)), np.nan)
        return np.quantile(answered, [0.025, 0.975], axis=0, method="weibull")

    @cached_property
    def event_place(self) -> int:
        place = self.data.position(outcome_of(self.data).name)
        return int(self.data.arity[:place].sum()) + (self.event or 0)

    @property
    def findings(self) -> dict[str, str]:
        """Those that the answer rests on, by display name."""
        return {
            it.label: it.levels[level] for it, level in zip(self.data.columns, self.case, strict=True) if level != GAP
        }

    @property
    def event_label(self) -> str:
        outcome = outcome_of(self.data)
        return f"{outcome.label}: {outcome.levels[self.event or 0]}"

    @property
    def probability(self) -> float:
        """Of the event."""
        return float(self.probabilities[self.event_place])

    @property
    def interval(self) -> tuple[float, float]:
        low, high = self.bounds[:, self.event_place].tolist()
        return low, high

    @cached_property
    def by_method(self) -> pd.Series:
        """The event's probability under each method that has an answer."""
        return pd.Series({label: each[self.event_place] for label, each in self.methods.items()}).dropna()

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each level of each variable without a finding.

        `low` and `high` are over resamples, `least` and `most` over methods, and `before` is with no findings.
        """
        columns, methods = self.data.columns, np.array(list(self.methods.values()))
        names = {
            "variable": [column.name for column in columns for _ in column.levels],
            "level": [level for column in columns for level in column.levels],
        }
        numbers = {"probability": self.probabilities, "low": self.bounds[0], "high": self.bounds[1]}
        numbers |= {"least": np.nanmin(methods, axis=0), "most": np.nanmax(methods, axis=0), "before": self.before}
        unknown = np.repeat(self.case == GAP, self.data.arity)
        return pd.DataFrame({name: np.asarray(values)[unknown] for name, values in {**names, **numbers}.items()})

    @property
    def summary(self) -> str:
        known = int(np.count_nonzero(self.case != GAP))
        given = f"With {counted(known, 'finding') if known else 'no findings'}"
        if self.event is None:
            return f"{given}: the probabilities of {counted(len(self.case) - known, 'variable')}."
        if self._outcome_is_given:
            return f"{given}, of which one is the outcome: the probabilities of the other variables."
        low, high = self.interval
        interval = "" if np.isnan(low) else f" (95% interval {percent(low)} to {percent(high)})"
        return f"{given}, the probability of “{self.event_label}” is {percent(self.probability)}{interval}."

    @property
    def disagreement(self) -> str:
        """Whether the choice of algorithm and score matters for this patient."""
        if self.event is None or self._outcome_is_given or len(self.by_method) < 2:
            return ""
        least, most, methods = self.by_method.min(), self.by_method.max(), f"{len(self.by_method)} methods"
        if percent(least) == percent(most):
            return f"The choice of method doesn't matter here: all {methods} give {percent(most)}."
        spread = f"the {methods} give {percent(least)} to {percent(most)}"
        if (points := round(100 * most) - round(100 * least)) < LARGE_POINTS:
            return f"The choice of method matters {'little' if points < NOTABLE_POINTS else 'somewhat'} here: {spread}."
        outside = int(((self.by_method < self.interval[0]) | (self.by_method > self.interval[1])).sum())
        beyond = f", and {outside} of them {'falls' if outside == 1 else 'fall'} outside the interval" * (outside > 0)
        return f"The choice of method matters for this patient: {spread}{beyond}."

    @property
    def notes(self) -> tuple[str, ...]:
        silent = int(np.isnan(self.resampled[:, 0]).sum())
        methods = [label for label, each in self.methods.items() if np.isnan(each[0])]
        cause = "rates the findings as impossible, or " * (self.settings.estimator == "mle") + "is too large"
        notes = [self.disagreement, self._like_patients]
        if self.idle:
            idle, verb = quoted(self.idle, 3), "add" + "s" * (len(self.idle) == 1)
            notes.append(f"In the chosen network {idle} {verb} nothing about the outcome here.")
        if silent:
            notes.append(f"In {silent:,} of {counted(len(self.resampled), 'resample')} the network {cause}.")
        if np.isnan(self.bounds[0, 0]):
            notes.append(f"An interval needs answers from at least {FEWEST_RESAMPLES} resamples.")
        if methods:
            notes.append(f"No answer from {listed(methods, most=3)}: the network {cause}.")
        if self.unused:
            notes.append(f"Not in the network, and so not used: {listed(self.unused, most=8)}.")
        return tuple(filter(None, notes))

    @property
    def _outcome_is_given(self) -> bool:
        return bool(self.case[self.data.position(outcome_of(self.data).name)] != GAP)

    @property
    def _like_patients(self) -> str:
        """The plain count to hold the answer against. Imputed values match nothing."""
        if self.event is None or self._outcome_is_given:
            return ""
        observed, known, outcome = self.data.observed, self.case != GAP, outcome_of(self.data)
        alike = (observed[known] == self.case[known, None]).all(axis=0)
        outcomes = observed[self.data.position(outcome.name), alike]
        total, events = int((outcomes != GAP).sum()), int((outcomes == self.event).sum())
        if not total:
            return "No patient in the table has all these findings, so the answer is pieced together from others."
        patients = counted(total, "patient") + " with these findings" * bool(known.any())
        return f"The table has {patients}; {events:,} had “{outcome.levels[self.event]}”."

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return results_html(self, self.table, self.notes)


def given_findings(data: Dataset, findings: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are known, checked to be single values of the table's columns."""
    if not isinstance(findings, Mapping | pd.Series):
        raise InputError('Give the findings as a dictionary, such as {"age": 63, "sex": "Male"}.')
    for name, value in findings.items():
        if str(name) not in data.variables and str(name) not in data.known_names:
            raise unknown_name("variable", str(name), data.known_names)
        if not pd.api.types.is_scalar(value):
            raise InputError(f"The finding for “{name}” must be one level or one number.")
    return {str(name): value for name, value in findings.items() if not pd.isna(value)}


def read_findings(data: Dataset, findings: Mapping[str, Any]) -> tuple[Codes, list[str]]:
    """Each variable's level, `GAP` if unknown, and the names of findings on columns that the network leaves out."""
    given = given_findings(data, findings)
    case = [level_of(column, given[column.name]) if column.name in given else GAP for column in data.columns]
    return np.array(case, np.uint8), [name for name in given if name not in data.variables]


def level_of(variable: Variable, value: Any) -> int:
    """From a level's name, in any letter case, or from a measurement."""
    text = str(value)
    if text in variable.levels:
        return variable.levels.index(text)
    if isinstance(value, Real) and isfinite(value):
        if variable.cuts:
            return int(encode(Column(variable.name, variable.label, np.array([float(value)])), variable)[0])
        text = f"{float(value):.15g}"
    alike = [code for code, level in enumerate(variable.levels) if level.casefold() == text.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    choices = quoted(variable.levels, 12, "or")
    raise InputError(
        f"“{variable.label}” has no level “{value}”. Give {'a number, or ' * bool(variable.cuts)}{choices}."
    )


def outcome_of(data: Dataset) -> Variable:
    if data.outcome is None:
        raise InputError("There is no outcome to predict. Name one when the table is prepared.")
    return data.columns[data.position(data.outcome)]


def event_level(data: Dataset, event: Any = None) -> int:
    """The level asked for, or else the one that the account quotes."""
    outcome = outcome_of(data)
    if event is None:
        return usual_event(outcome, data.observed[data.position(outcome.name)], data.source)
    return level_of(outcome, event)
