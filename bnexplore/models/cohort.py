"""What a prediction may rest on. Queries and cross-validation both take their predictors from here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bnexplore.core.arrays import Ints
from bnexplore.data.binning import encode
from bnexplore.data.cautions import follow_up_times
from bnexplore.data.column import Column, Variable, named
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.models.answer import outcome_of


class Cohort(NamedTuple):
    """Unbinned and with their missing values, except that the outcome has levels."""

    predictors: Sequence[Column]
    outcome: Column

    def take(self, rows: Ints) -> "Cohort":
        return Cohort([column.take(rows) for column in self.predictors], self.outcome.take(rows))


def cohort_of(data: Dataset, knowledge: Knowledge) -> Cohort:
    """Whatever selection kept: the regression weighs the predictors itself."""
    outcome, columns = outcome_of(data), _recorded(data)
    barred = {outcome.name, *(column.name for column in hindsight(data, knowledge))}
    own = next(column for column in columns if column.name == outcome.name)
    return Cohort([column for column in columns if column.name not in barred], _with_levels(own, outcome))


def hindsight(data: Dataset, knowledge: Knowledge) -> list[Column]:
    """What is known too late to predict from: a follow-up time, and whatever comes after a time to event."""
    later = after_outcome(data, knowledge, _recorded(data)) if data.follow_up else []
    return list({it.name: it for it in (*follow_up_times(data.source), *later)}.values())


def after_outcome(data: Dataset, knowledge: Knowledge, columns: Sequence[Column]) -> list[Column]:
    return [it for it in columns if it.name != data.outcome and knowledge.puts_first(data.outcome or "", it.name)]


def hindsight_notes(data: Dataset, knowledge: Knowledge) -> list[str]:
    times = follow_up_times(data.source)
    later = [it for it in hindsight(data, knowledge) if it.name not in {time.name for time in times}]
    return [
        f"Not used to predict: {named(times)}. A follow-up time is known only afterwards, and gives the outcome away. "
        "If it was known at the start, tick “Always keep” on the variable sheet."
    ] * bool(times) + [f"Not used to predict: {named(later)}, which your knowledge puts after the outcome."] * bool(
        later
    )


def _recorded(data: Dataset) -> Sequence[Column]:
    if data.raw:
        return data.raw.columns
    picked = ((column, data.unbinned.picked_rows(column.name, None)) for column in data.unbinned.columns)
    return [column if rows is None else column.take(rows) for column, rows in picked]


def _with_levels(column: Column, outcome: Variable) -> Column:
    """A measured outcome keeps the whole table's cut points, so that every fold predicts the same event."""
    levels = outcome.levels[: len(outcome.levels) - outcome.missing_level]
    if column.levels == levels:
        return column
    cells = encode(column, replace(outcome, levels=levels, missing_level=False))
    return replace(column, cells=cells, levels=levels, cuts=())
