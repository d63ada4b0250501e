"""The parts of a report that describe the table. `disclosure` decides what they may say of its values."""

from bnexplore.core.wording import counted
from bnexplore.data.cautions import read_as_missing
from bnexplore.data.examples import cards
from bnexplore.figures.results.variables import selection_chart, selection_summary
from bnexplore.report import disclosure, methods
from bnexplore.report.content import Block, Bullets, Lead, Numbers, Part, Picture
from bnexplore.study.study import Study


def account(study: Study) -> Part:
    data = study.data
    table = study.table.for_outcome(data.outcome)
    blocks: list[Block] = [Lead(selection_summary(data, len(table.columns)))]
    limits = [disclosure.discreet(caution.text, data) for caution in data.cautions]
    if card := cards().get(study.origin.example or ""):
        blocks.append(f"{card.summary} {card.credit} Licence: {card.licence}.")
        limits += filter(None, [card.caution])
    points = [
        disclosure.discreet(data.account.summary, data),
        *read_as_missing(table),
        *disclosure.left_out_columns(table),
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
        about = f"Mutual information of each predictor with {data.labels[data.outcome]}."
        blocks.append(Picture(selection_chart(data.selection, data.all_labels), about))
    return Part(blocks, f"{methods.on_data(data, study.sheet)} {methods.on_knowledge(study.knowledge, data)}", limits)


def cut_points(study: Study) -> Part:
    """A table only: a histogram would show the extreme patients one by one."""
    data = study.data
    caption = f"A network sees only which level a value is in. {disclosure.RULE}"
    binned = any(variable.cuts for variable in data.columns)
    limit = "Measurements were binned, so a dependence within a bin is missed, and may show as a link elsewhere."
    return Part([Numbers("Levels and cut points", disclosure.level_table(data), caption)], limits=[limit] * binned)
