"""A patient's findings, and the level of the outcome that a question is about."""

from collections.abc import Mapping
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Codes
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.wording import quoted
from bnexplore.data.account import usual_event
from bnexplore.data.binning import encode
from bnexplore.data.codes import GAP
from bnexplore.data.column import Column, Variable
from bnexplore.data.dataset import Dataset


def read_findings(data: Dataset, findings: Mapping[str, Any]) -> tuple[Codes, list[str]]:
    """Each variable's level, `GAP` if unknown, and the names of findings on columns that the network leaves out."""
    if not isinstance(findings, Mapping | pd.Series):
        raise InputError('Give the findings as a dictionary, such as {"age": 63, "sex": "Male"}.')
    case = np.full(len(data.columns), GAP, np.uint8)
    unused: list[str] = []
    for key, value in findings.items():
        name = str(key)
        if name not in data.variables and name not in data.known_names:
            raise unknown_name("variable", name, data.known_names)
        if not pd.api.types.is_scalar(value):
            raise InputError(f"The finding for “{name}” must be one level or one number.")
        if pd.isna(value):
            continue
        if name in data.variables:
            place = data.position(name)
            case[place] = level_of(data.columns[place], value)
        else:
            unused.append(name)
    return case, unused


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
