"""Preparing a table."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from bnexplore.data.dataset import Dataset
from bnexplore.data.settings import DataSettings
from bnexplore.data.sheet import EMPTY_SHEET, Rows, Sheet, as_sheet
from bnexplore.data.table import table_from_frame
from bnexplore.preparation.stages import prepare_table


def prepare(
    frame: pd.DataFrame,
    outcome: str | None = None,
    *,
    variables: Sheet | Mapping[str, Mapping[str, Any]] = EMPTY_SHEET,
    rows: Rows = None,
    **settings: Any,
) -> Dataset:
    """Fill, bin and select a table. `settings` are those of `DataSettings`, such as `bins`, `redundancy` and `keep`.

    With `time`, the name of a follow-up time, the outcome is a time to event. An `exposure` is never selected away, and
    if it is `randomised`, no arc points into it.
    With no outcome nothing is selected away. A column of dtype category is used as it is. `variables` holds what you
    know of each column, by the fields of `Edit`: `{"bmi": {"cuts": [25, 30]}, "ldl": {"missing_codes": [999]}}`.
    `rows` keeps only the rows that meet a condition, such as "age >= 18", or each of a list of them.
    The result's `account` says what became of the rows and gaps, and its `notes` what was left out and why.

    >>> prepare(example("breast_cancer"), outcome="diagnosis", bins=3).n_rows
    569
    """
    sheet = as_sheet(variables).with_rows(rows, getattr(frame, "columns", ()))
    return prepare_table(table_from_frame(frame, sheet), DataSettings(outcome=outcome, **settings))
