"""The parts of a report that describe the table. A report leaves the hospital, so it names nothing that few have.

A column of names or notes that was taken for categories has levels that are single patients' values, and an automatic
cut point is some patient's value, which at the end of the range can single them out.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Ints
from bnexplore.core.wording import counted, quoted
from bnexplore.data.cautions import left_out, read_as_missing
from bnexplore.data.codes import level_sizes
from bnexplore.data.column import Reason
from bnexplore.data.dataset import Dataset
from bnexplore.data.examples import cards
from bnexplore.data.table import Table
from bnexplore.figures.results.variables import selection_chart, selection_summary
from bnexplore.report import methods
from bnexplore.report.content import Block, Bullets, Lead, Numbers, Part, Picture
from bnexplore.study.study import Study

FEWEST_PATIENTS = 5
MOST_LEVELS = 12  # More may be the names of patients who have several rows each.
RULE = (
    f"Counts under {FEWEST_PATIENTS} are not given. Nor is the name of a level that so few patients have, or an "
    "automatic cut point with so few on one side."
)
_WITHHELD = "[withheld]"
_FEW_ENDED = re.compile(rf"(?<= )[1-{FEWEST_PATIENTS - 1}] (?=had the event|had a competing|were censored)")


def account(study: Study) -> Part:
    data = study.data
    table = study.table_in_use
    blocks: list[Block] = [Lead(selection_summary(data, len(table.columns)))]
    limits = [discreet(caution.without_values or caution.text, study) for caution in data.cautions]
    if card := cards().get(study.origin.example or ""):
        blocks.append(f"{card.summary} {card.credit} Licence: {card.licence}.")
        limits += filter(None, [card.caution])
    points = [
        discreet(data.account.summary, study),
        *data.survival_notes,
        *read_as_missing(table),
        *left_out_columns(table),
    ]
    if table.remarks:
        points.append(
            f"Reading the file gave {counted(len(table.remarks), 'remark')}, such as on values that were read as "
            "missing. Remarks can quote cells, so they are shown only where the file is opened."
        )
    blocks.append(Bullets([*points, f"Digest of the table: {study.fingerprint.digest}"]))
    blocks.append(Numbers("Rows and cells", data.account.totals, "Cells are counted in the variables analysed."))
    if len(missing := data.account.missing_table):
        blocks.append(Numbers("Missing values", missing.reset_index(drop=True), "Among the variables analysed."))
    if data.selection and data.outcome:
        horizon = f" {data.follow_up.endpoint.by_horizon}" if data.follow_up else ""
        about = f"Mutual information of each predictor with {data.labels[data.outcome]}{horizon}."
        blocks.append(Picture(selection_chart(data.selection, data.all_labels), about))
    method = f"{discreet(methods.on_data(data, study.sheet), study)} {methods.on_knowledge(study.knowledge, data)}"
    return Part(blocks, method, limits)


def cut_points(study: Study) -> Part:
    """A table only: a histogram would show the extreme patients one by one."""
    data = study.data
    caption = f"A score with bins sees only which level a value is in. {RULE}"
    binned = any(variable.cuts for variable in data.columns)
    limit = "Where measurements were binned, a dependence within a bin is missed, and may show as a link elsewhere."
    return Part([Numbers("Levels and cut points", level_table(data), caption)], limits=[limit] * binned)


def level_table(data: Dataset) -> pd.DataFrame:
    rows = []
    for name, label in data.labels.items():
        sizes, shown, grouping = shown_levels(data, name)
        each = [
            f"{level} ({size:,})" if size >= FEWEST_PATIENTS else f"{level} (<{FEWEST_PATIENTS})"
            for level, size in zip(shown, sizes, strict=True)
            if level
        ]
        if hidden := shown.count(""):
            each.append(f"{counted(hidden, 'level')} {_WITHHELD}")
        rows.append((label, grouping, "; ".join(each)))
    return pd.DataFrame(rows, columns=["Variable", "Grouped by", "Levels (patients with it recorded)"])


def discreet(sentence: str, study: Study) -> str:
    """The account, the cautions and the methods quote levels of the outcome, and count how follow-up ended."""
    data = study.data
    if data.outcome is not None and data.follow_up:
        status = study.table.column(data.outcome)
        levels = status.levels or ()
        for level, size in zip(levels, level_sizes(status.cells, len(levels)), strict=True):
            if size < FEWEST_PATIENTS or len(levels) > MOST_LEVELS:
                sentence = sentence.replace(quoted([level]), _WITHHELD)
        return _FEW_ENDED.sub(f"fewer than {FEWEST_PATIENTS} ", sentence.replace("was censored", "were censored"))
    if data.outcome is not None:
        levels = data.columns[data.position(data.outcome)].levels
        for level, shown in zip(levels, shown_levels(data, data.outcome)[1], strict=True):
            sentence = sentence if shown else sentence.replace(f"“{level}”", _WITHHELD)
    return sentence


def left_out_columns(table: Table) -> list[str]:
    """Without the details of each reason, which may quote a cell."""
    entries = tuple(replace(it, reason=it.reason and Reason(it.reason.heading)) for it in table.entries)
    return left_out(replace(table, entries=entries))


def shown_levels(data: Dataset, name: str) -> tuple[Ints, list[str], str]:
    """Each level's size, its name or else "", and how the levels came about."""
    assert data.source is not None
    place, column = data.position(name), data.source.column(name)
    variable, codes = data.columns[place], data.codes[place]
    sizes = level_sizes(codes[~data.filled[place]], data.arity[place])
    real = sizes[: len(sizes) - variable.missing_level]
    if column.levels is not None:
        safe = (real >= FEWEST_PATIENTS) & (len(real) <= MOST_LEVELS)
        grouping = "The horizon, drawn if censored earlier" if column.follow_up else "Categories"
    elif column.cuts:
        safe, grouping = np.ones(len(real), np.bool_), "Given cut points"
    else:
        below = real.cumsum()[:-1]
        cuts = np.pad(np.minimum(below, real.sum() - below) >= FEWEST_PATIENTS, 1, constant_values=True)
        safe, grouping = cuts[:-1] & cuts[1:], "Automatic bins"
    return sizes, [level * bool(it) for level, it in zip(variable.levels, [*safe, True], strict=False)], grouping
