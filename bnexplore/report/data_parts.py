"""The parts of a report that describe the table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Ints
from bnexplore.core.wording import counted
from bnexplore.data.cautions import left_out, read_as_missing
from bnexplore.data.codes import level_sizes
from bnexplore.data.column import Reason
from bnexplore.data.dataset import Dataset
from bnexplore.data.table import Table
from bnexplore.figures.results.variables import selection_chart, selection_summary
from bnexplore.report import methods
from bnexplore.report.content import Block, Bullets, Lead, Numbers, Part, Picture
from bnexplore.report.disclosure import WITHHELD, Disclosure, disclosure_of
from bnexplore.study.study import Study


def cautions(study: Study) -> list[str]:
    rule = disclosure_of(study)
    found = [rule.caution(caution, study.table) for caution in study.data.cautions]
    return found + ([study.card.caution] if study.card and study.card.caution else [])


def account(study: Study) -> Part:
    data, rule = study.data, disclosure_of(study)
    table = study.table_in_use
    blocks: list[Block] = [Lead(selection_summary(data, len(table.columns)))]
    if card := study.card:
        blocks.append(f"{card.summary} {card.credit} Licence: {card.licence}.")
    points = [*read_as_missing(table) * (not rule.applies), *left_out_columns(table)]
    if table.remarks:
        points.append(
            f"Reading the file gave {counted(len(table.remarks), 'remark')}, such as on values that were read as "
            "missing. Remarks can quote cells, so they are shown only where the file is opened."
        )
    blocks.append(Bullets([*points, f"Digest of the table: {study.fingerprint.digest}"]))
    every = study.binned.account
    totals = (
        every.totals[["Rows used", "Cells analysed", "Cells filled"]]
        if rule.is_small(table.n_excluded)
        else every.totals
    )
    blocks.append(Numbers("Rows and cells", totals, "Cells are counted in all variables, before any selection."))
    if len(missing := every.missing_table):
        blocks.append(Numbers("Missing values", missing.reset_index(drop=True), "Before any selection."))
    if data.selection and data.outcome:
        horizon = f" {data.follow_up.endpoint.by_horizon}" if data.follow_up else ""
        about = f"Mutual information of each predictor with {data.labels[data.outcome]}{horizon}."
        blocks.append(Picture(selection_chart(data.selection, data.all_labels), about))
    prepared = rule.without_rare_outcomes(methods.on_data(data, study.sheet, rule), study)
    return Part(blocks, f"{prepared} {methods.on_knowledge(study.knowledge, data)}", cautions(study))


def cut_points(study: Study) -> Part:
    """A table only: a histogram would show the extreme patients one by one."""
    data = study.data
    caption = "A score with bins sees only which level a value is in. The verdicts don't depend on these."
    binned = any(variable.cuts for variable in data.columns)
    limit = "Where measurements were binned, a dependence within a bin is missed, and may show as a link elsewhere."
    table = level_table(data, disclosure_of(study))
    return Part([Numbers("Levels and cut points", table, caption)], limits=[limit] * binned)


def level_table(data: Dataset, rule: Disclosure) -> pd.DataFrame:
    rows = []
    for name, label in data.labels.items():
        sizes, shown, grouping = shown_levels(data, name, rule)
        # Of a time to event, these counts less the number of events would be the events after the horizon.
        timed = rule.applies and bool(data.follow_up) and name == data.outcome
        counts = (
            WITHHELD if hidden or timed else f"({n:,})" for n, hidden in zip(sizes, rule.pooled(sizes), strict=True)
        )
        each = [f"{level} {count}" for level, count in zip(shown, counts, strict=True) if level]
        if unnamed := shown.count(""):
            each.append(f"{counted(unnamed, 'level')} {WITHHELD}")
        rows.append((label, grouping, "; ".join(each)))
    return pd.DataFrame(rows, columns=["Variable", "Grouped by", "Levels (patients with it recorded)"])


def left_out_columns(table: Table) -> list[str]:
    """Without the details of each reason, which may quote a cell."""
    entries = tuple(replace(it, reason=it.reason and Reason(it.reason.heading)) for it in table.entries)
    return [methods.for_readers(text) for text in left_out(replace(table, entries=entries))]


def shown_levels(data: Dataset, name: str, rule: Disclosure) -> tuple[Ints, list[str], str]:
    """Each level's size, its name or else "", and how the levels came about."""
    assert data.source is not None
    place, column = data.position(name), data.source.column(name)
    variable, codes = data.columns[place], data.codes[place]
    sizes = level_sizes(codes[~data.filled[place]], data.arity[place])
    real = sizes[: len(sizes) - variable.missing_level]
    if column.levels is not None:
        safe = rule.nameable(real)
        grouping = "The horizon, drawn if censored earlier" if column.follow_up else "Categories"
    elif column.cuts:
        safe, grouping = np.ones(len(real), np.bool_), "Given cut points"
    else:
        cuts = np.pad(rule.safe_cuts(real), 1, constant_values=True)
        safe, grouping = cuts[:-1] & cuts[1:], "Automatic bins"
    return sizes, [level * bool(it) for level, it in zip(variable.levels, [*safe, True], strict=False)], grouping
