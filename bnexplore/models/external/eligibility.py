"""The first table's conditions on rows, such as an age of at least 18, applied to a second file."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bnexplore.core.arrays import Bools
from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted
from bnexplore.data.cells import as_declared
from bnexplore.data.conditions import AMONG_VALUES, Condition
from bnexplore.data.sheet import NO_EDIT
from bnexplore.data.subset import meets
from bnexplore.data.table import Table
from bnexplore.models.external.levels import is_numeral, pair_levels
from bnexplore.models.external.matching import as_texts
from bnexplore.models.external.settings import Pairings
from bnexplore.models.external.sources import Counterpart, as_recorded, unit_of
from bnexplore.models.external.units import conversion


def eligible_rows(
    first: Table, found: Mapping[str, Counterpart], pairings: Pairings, n_rows: int
) -> tuple[Bools, list[str]]:
    """With a sentence for each condition. One that no patient meets, such as the first table's site, is set aside."""
    kept, sentences = np.ones(n_rows, np.bool_), []
    for entry in first.entries:
        for condition in first.sheet.of(entry.name).rows:
            met = _met(condition, first, entry.name, found[entry.name], pairings) if entry.name in found else None
            if met is None:
                what = "is not applied to the second table, which has no such column or one that is coded otherwise"
            elif not (kept & met).any():
                what = "is not applied to the second table, since it would leave no patient"
            else:
                what = f"leaves out {counted(int((kept & ~met).sum()), 'row')} of the second table"
                kept &= met
            sentences.append(f"The condition that {condition.describe(entry.label)} {what}.")
    return kept, sentences


def _met(condition: Condition, first: Table, name: str, found: Counterpart, pairings: Pairings) -> Bools | None:
    column = next((it for it in as_recorded(first.columns) if it.name == name), None)
    levels, given = (column and column.levels) or (), dict(dict(pairings.levels).get(name, ()))
    cells = as_declared(found.cells, NO_EDIT)
    numeric = cells.origin == "date" or all(map(is_numeral, (*condition.values, *levels)))
    if numeric and cells.levels is None and not given:
        unit = unit_of(name, column.label, column.unit) if column else unit_of(name, name, "")
        factor = dict(pairings.factors).get(name) or conversion(found.unit, unit, name) or 1
        cells = replace(cells, values=cells.values * factor)
        try:
            return meets(condition, cells, cells)
        except InputError:  # A number against dates.
            return None
    places, texts = as_texts(found.cells)
    merged = {text: group for group, members in first.sheet.of(name).merge for text in members}
    pairs = pair_levels(texts, {text: text for text in (*levels, *condition.values, *merged)}) | given
    among = condition.relation in AMONG_VALUES
    wanted = set(condition.values if among else levels)  # The first table has only the levels that meet it.
    hits = [not wanted.isdisjoint((pairs.get(text), merged.get(pairs.get(text, "")))) for text in texts]
    if not (pairs and wanted):
        return None
    met = np.array([*hits, False]).take(places)
    return ~met if condition.relation == "!=" else met
