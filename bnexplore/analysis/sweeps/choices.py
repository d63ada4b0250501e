"""The choices that can be varied, their usual values, and when each makes no difference."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.settings import OneOf, annotation_of
from bnexplore.data.binning import BINNINGS
from bnexplore.data.dataset import Dataset
from bnexplore.data.settings import MISSING_RULES, DataSettings, number_kept
from bnexplore.scores.catalogue import SCORES
from bnexplore.scores.settings import ESS_USERS
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.search.settings import TIES, SearchSettings

Value = Any  # a number or a name

NO_BINS = "no bins"
SELECTING = ("redundancy", "keep")
_FEWEST_PATIENTS = 2


@dataclass(frozen=True)
class Choice:
    """One that is a field of `DataSettings` or `SearchSettings`."""

    name: str
    phrase: str  # as in "depends on the number of bins"
    many: Sequence[Value]  # for a sweep
    few: Sequence[Value]  # for the grid and the ranking
    idle: Callable[[Dataset, SearchSettings], str | None] = lambda data, search: None  # why it changes nothing

    @property
    def label(self) -> str:
        return self._group.model_fields[self.name].title or self.name

    @property
    def description(self) -> str:
        return self._group.model_fields[self.name].description or ""

    @property
    def prepares(self) -> bool:
        """Whether it acts before the search."""
        return self.name in DataSettings.model_fields

    def current(self, data: Dataset, search: SearchSettings) -> Value:
        return getattr((data.settings or DataSettings()) if self.prepares else search, self.name)

    def values(self, data: Dataset, search: SearchSettings, few: bool = False) -> tuple[Value, ...]:
        """The usual values, in order, with the current one among them."""
        return self.with_current(self._usual(data, self.few if few else self.many), data, search)

    def with_current(self, values: Iterable[Value], data: Dataset, search: SearchSettings) -> tuple[Value, ...]:
        every = dict.fromkeys([*values, self.current(data, search)])
        return tuple(every if any(isinstance(value, str) for value in every) else sorted(every))

    def check_possible(self, data: Dataset) -> None:
        if self.name in DataSettings.model_fields:
            data.origin(f"Changing {self.phrase}")

    def checked(self, values: Iterable[Value], data: Dataset) -> tuple[Value, ...]:
        """A user's values, validated and without repeats."""
        self.check_possible(data)
        given = [] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)
        if not given:
            raise InputError(f"Give the values of “{self.name}” as a list of one or more.")
        return tuple(dict.fromkeys(self._check(value, data) for value in given))

    def text(self, value: Value) -> str:
        options = annotation_of(self._group.model_fields[self.name], OneOf)
        return options.options[value].label if options else f"{value:g}"

    def changes(self, value: Value) -> dict[str, Value]:
        """The settings that the value stands for."""
        return {self.name: value}

    def _usual(self, data: Dataset, values: Sequence[Value]) -> Iterable[Value]:
        return values

    def _check(self, value: Value, data: Dataset) -> Value:
        return getattr(self._group(**{self.name: value}), self.name)

    @property
    def _group(self) -> type[DataSettings] | type[SearchSettings]:
        return DataSettings if self.prepares else SearchSettings


class _Bins(Choice):
    """`NO_BINS` stands for a score without bins."""

    def current(self, data: Dataset, search: SearchSettings) -> Value:
        return super().current(data, search) if search.binned else NO_BINS

    def with_current(self, values: Iterable[Value], data: Dataset, search: SearchSettings) -> tuple[Value, ...]:
        every = {*values, self.current(data, search)}
        return (*sorted(every - {NO_BINS}), *every & {NO_BINS})

    def text(self, value: Value) -> str:
        return NO_BINS.capitalize() if value == NO_BINS else super().text(value)

    def _check(self, value: Value, data: Dataset) -> Value:
        return value if value == NO_BINS else super()._check(value, data)


class _ParentLimit(Choice):
    def current(self, data: Dataset, search: SearchSettings) -> Value:
        return search.parent_limit(len(data.columns))

    def _check(self, value: Value, data: Dataset) -> Value:
        if value is None:
            raise InputError("Give each parent limit as a number.")
        return super()._check(value, data)


class _Score(Choice):
    def values(self, data: Dataset, search: SearchSettings, few: bool = False) -> tuple[Value, ...]:
        every = super().values(data, search, few)
        return tuple(name for name in every if search.uses_score or SCORES[name].binned)


class _Keep(Choice):
    def current(self, data: Dataset, search: SearchSettings) -> Value:
        keep = super().current(data, search)
        return keep or number_kept(keep, _n_predictors(data))

    def _usual(self, data: Dataset, values: Sequence[Value]) -> Iterable[Value]:
        most = _n_predictors(data)
        every = max(most, (data.settings and data.settings.keep) or most)  # All from `most` up are alike.
        return (value if value < most else every for value in values)

    def _check(self, value: Value, data: Dataset) -> Value:
        return super()._check(value, data) or number_kept(None, _n_predictors(data))


class _Ties(Choice):
    """A value is "data", or the seed of a random order."""

    def current(self, data: Dataset, search: SearchSettings) -> Value:
        return "data" if search.ties == "data" else search.seed

    def text(self, value: Value) -> str:
        return TIES["data"].label if value == "data" else f"Random, seed {value}"

    def changes(self, value: Value) -> dict[str, Value]:
        return {"ties": "data"} if value == "data" else {"ties": "random", "seed": value}

    def _check(self, value: Value, data: Dataset) -> Value:
        if isinstance(value, str) and value != "data":
            raise InputError(f"A value of “ties” is “data” or the seed of a random order, such as 1, not “{value}”.")
        return value if value == "data" else SearchSettings(seed=value).seed


class _SampleSize(Choice):
    """A value is a number of patients. `many` and `few` are shares of the table."""

    label = "Sample size"
    description = "Uses only some of the patients. Links that appear late need many patients to show."
    prepares = True

    def current(self, data: Dataset, search: SearchSettings) -> Value:
        return n_patients(data)

    def text(self, value: Value) -> str:
        return f"{value:,}"

    def _usual(self, data: Dataset, values: Sequence[Value]) -> Iterable[Value]:
        return (size for share in values if (size := round(share * n_patients(data))) >= _FEWEST_PATIENTS)

    def _check(self, value: Value, data: Dataset) -> Value:
        if value not in range(_FEWEST_PATIENTS, n_patients(data) + 1):
            raise InputError(
                f"A sample size can't be {value!r}. Give a number of patients, from {_FEWEST_PATIENTS} to "
                f"{n_patients(data):,}."
            )
        return int(value)


def n_patients(data: Dataset) -> int:
    """Before any missing-value rule drops rows."""
    return data.raw.n_rows if data.raw else data.n_rows


def _n_predictors(data: Dataset) -> int:
    return max(len(data.raw.columns if data.raw else data.columns) - 1, 1)


def _without_outcome(data: Dataset, search: SearchSettings) -> str | None:
    return None if data.outcome and data.raw else "No outcome is chosen, so every variable is analysed."


def _without_selection(data: Dataset, search: SearchSettings) -> str | None:
    every = None if data.selection else "Every predictor is analysed. λ acts only when “Predictors to keep” is fewer."
    return _without_outcome(data, search) or every


def _without_measurements(data: Dataset, search: SearchSettings) -> str | None:
    binned = data.raw and data.raw.has_automatic_bins
    return None if binned else "No variable is a measurement that is binned automatically."


def _without_binning(data: Dataset, search: SearchSettings) -> str | None:
    unused = None if search.binned or data.selection else "The score uses no bins."
    return _without_measurements(data, search) or unused


def _without_missing(data: Dataset, search: SearchSettings) -> str | None:
    return None if data.raw and data.raw.n_missing else "The table has no empty cells."


def _without_score(data: Dataset, search: SearchSettings) -> str | None:
    return None if search.uses_score else f"{ALGORITHMS[search.algorithm].label} has one test for all scores with bins."


def _without_prior(data: Dataset, search: SearchSettings) -> str | None:
    score = SCORES[search.score]
    unused = None if score.uses_ess else f"Only {ESS_USERS} use it, and the score is {score.label}."
    return _without_score(data, search) or unused


CHOICES: dict[str, Choice] = {
    choice.name: choice
    for choice in (
        Choice(
            "redundancy", "λ", (0.0, 0.25, 0.5, 0.75, 1.0, 1.3, 1.5, 2.0, 2.5, 3.0), (0.0, 1.3, 3.0), _without_selection
        ),
        _Bins("bins", "the number of bins", (*range(2, 9), NO_BINS), (2, 3, 4), _without_measurements),
        Choice("binning", "the binning method", tuple(BINNINGS), tuple(BINNINGS), _without_binning),
        _Keep("keep", "the number of predictors", (3, 5, 7, 9, 11, 13, 15, 20), (8, 11, 14), _without_outcome),
        Choice(
            "missing", "the missing-value rule", tuple(MISSING_RULES), ("model", "median", "complete"), _without_missing
        ),
        Choice("algorithm", "the algorithm", tuple(ALGORITHMS), ("hc", "tabu", "ges")),
        _Score("score", "the score", tuple(SCORES), ("bic", "bdeu", "k2", "qnml"), _without_score),
        Choice(
            "ess",
            "the equivalent sample size",
            (0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0),
            (1.0, 10.0, 50.0),
            _without_prior,
        ),
        _ParentLimit("max_parents", "the parent limit", range(1, 7), (2, 3, 4)),
        _Ties("ties", "how ties are broken", ("data", *range(1, 10)), ("data", 1, 2)),
        _SampleSize("sample_size", "the sample size", tuple(tenths / 10 for tenths in range(1, 11)), (0.5, 0.75, 1)),
    )
}


def choice_named(name: str) -> Choice:
    if not isinstance(name, str) or name not in CHOICES:
        raise unknown_name("choice", name, CHOICES)
    return CHOICES[name]
