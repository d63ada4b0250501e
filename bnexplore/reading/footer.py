"""Which rows at the end of a table are totals, a legend or footnotes, and no patients."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from bnexplore.core.arrays import Floats
from bnexplore.reading.raw import Text
from bnexplore.reading.rows import FOOT_ROWS, Row, first_text, holds_numbers, is_number, is_word, rows_of
from bnexplore.reading.texts import is_missing_word

_TOTAL = r"(grand |sub)?totals?|totale|sum|summe|gesamt|mean|average|median|sd|min|max|count|合计|总计"
_STATISTIC = re.compile(
    rf"(({_TOTAL}|n|no|number|of|valid|missing|blank|values|patients|cases|overall|avg|mode|range|iqr|q[13]|quartile|"
    r"st|std|stdev|standard|dev|deviation|error|se|sem|variance|minimum|maximum|percent|percentage|ci|lower|upper|"
    r"mittelwert|moyenne|media|promedio|均值|平均值?|标准差)\b[\W_]*+|(95 ?)?[%(]\s*+)+",
    re.IGNORECASE,
)
_FIGURES = re.compile(r"(n ?= ?)?[-−(\[]?[.,]?\d[-–\d.,/:%±;()\[\]\s]*")  # such as 62.7 (13.9)
_DECIMAL = re.compile(r"-?\d+(?:[.,](\d+))?")
_LEGEND = re.compile(r"\w+ ?= ?\D.*")
_ALSO_NAMES = ("max", "min", "mean", "n")  # of a patient, or of an answer
_ALSO_VALUES = ("missing", "blank", "error", "valid", "upper", "lower", "standard")
_FEWEST_COMPARED, _COMPARED_ROWS = 10, 30
_MOST_CHECKED = 20  # columns
_MOST_SUMMARIES = 10  # rows


class Foot(NamedTuple):
    n_data_rows: int
    rows: list[Row]
    remarks: list[Row]  # those of them that are no totals


def find_footer(body: list[Text], revised: bool) -> Foot:
    n_rows = len(body[0].cells)
    start = max(n_rows - FOOT_ROWS, 0)
    rows = rows_of([column.cells for column in body], start, n_rows)
    footer = Foot(n_rows, [], [])
    for place in range(len(rows) - 1, 0, -1):
        row, above = rows[place], rows[:place]
        if any(row):
            if revised:
                is_total = _is_statistic(row, above, body, start + place)
                is_remark = not is_total and (_is_lone_remark(row, above, body) or _is_legend(row, above, body))
            else:
                is_total, is_remark = _is_total(row, body), _is_lone_remark(row, above, body)
            if not (is_total or is_remark):
                break
            footer.rows.insert(0, row)
            footer.remarks[:0] = [row] * is_remark
        footer = footer._replace(n_data_rows=start + place)
    return footer


def _filled(row: Row) -> list[int]:
    return [place for place, cell in enumerate(row) if cell]


def _repeats(text: str, column: Text) -> bool:
    return pc.sum(pc.equal(column.cells, text)).as_py() > 1


def _is_total(row: Row, body: list[Text]) -> bool:
    first, *rest = _filled(row)
    is_labelled = re.fullmatch(_TOTAL, row[first].rstrip(": "), re.IGNORECASE) is not None
    return is_labelled and all(is_number(row[place]) for place in rest) and not _repeats(row[first], body[first])


def _is_statistic(row: Row, above: list[Row], body: list[Text], n_above: int) -> bool:
    """A patient may be called Max, and a row of means may have no label. So the numbers are checked too."""
    if all(row) and not _is_label(row):
        return False
    first, *rest = _filled(row)
    figures = [place for place in rest if _FIGURES.fullmatch(row[place])]
    if any(is_word(row[place]) for place in rest if place not in figures):
        return False
    columns = list(zip(*_usual_rows(body, n_above), strict=True))
    has_gaps = any(all(column) and not cell for cell, column in zip(row, columns, strict=True))
    is_labelled = _is_label(row) and not _repeats(row[first], body[first])
    if is_labelled and (
        not any(above[-1])
        or (_is_label(above[-1]) and first_text(above[-1]) not in columns[first])
        or (holds_numbers(columns[first]) and row[first].lower() not in _ALSO_VALUES)
        or any(_is_unlike(row[place], columns[place]) for place in figures)
        or (has_gaps and row[first].lower() not in (*_ALSO_NAMES, *_ALSO_VALUES))
    ):
        return True
    if not (is_labelled or (has_gaps and (is_word(row[first]) or not row[0]))):
        return False
    numbers = [place for place in _filled(row) if _DECIMAL.fullmatch(row[place])][:_MOST_CHECKED]
    return len(numbers) >= 2 - is_labelled and _summarises(row, numbers, body, n_above, is_labelled)


def _is_label(row: Row) -> bool:
    """A lone "N" or "No" is more often an answer."""
    if not any(row) or not _STATISTIC.fullmatch(text := first_text(row)):
        return False
    return text.lower() != "no" and (text.lower() != "n" or len(_filled(row)) > 2)


def _is_unlike(figure: str, column: tuple[str, ...]) -> bool:
    """A number under words, or a fraction under whole numbers."""
    values = [cell for cell in column if not is_missing_word(cell)]
    are_whole = len(values) >= _FEWEST_COMPARED and all(map(str.isdigit, values))
    return (are_whole and not figure.isdigit()) or (bool(values) and not any(cell[-1].isdigit() for cell in values))


def _usual_rows(body: list[Text], n_above: int) -> list[Row]:
    """The first patients' rows, which no footer is among."""
    stop = min(_COMPARED_ROWS, max(n_above - _MOST_SUMMARIES, (n_above + 1) // 2))
    rows = rows_of([column.cells for column in body], 0, stop)
    return [row for row in rows if any(row)] or rows


def _summarises(row: Row, places: list[int], body: list[Text], n_above: int, is_labelled: bool) -> bool:
    """Whether the numbers are one statistic of their columns, to the digits shown. Other summaries may lie between."""
    statistics: list[Callable[[Floats], Any]] = [np.sum, np.mean, lambda values: np.std(values, ddof=1)]
    if is_labelled:  # A patient may well have these values.
        statistics += [np.median, np.min, np.max, len]
    columns = {place: _numbers(body[place][:n_above]) for place in places}
    for n_rows in range(n_above, max(n_above - _MOST_SUMMARIES, 1), -1):
        known = {place: values[:n_rows][~np.isnan(values[:n_rows])] for place, values in columns.items()}
        if all(len(values) > 1 for values in known.values()):
            for statistic in statistics:
                if all(_agrees(row[place], float(statistic(known[place]))) for place in places):
                    # Whole numbers near the means could be those of a patient with gaps.
                    return is_labelled or statistic is np.sum or not all(row[place].isdigit() for place in places)
    return False


def _numbers(column: Text) -> Floats:
    if column.plain:
        return column.plain.values.astype(np.float64)
    texts = pc.replace_substring(column.cells, ",", ".").to_pandas()
    return pd.to_numeric(texts, errors="coerce").to_numpy(np.float64, na_value=np.nan)


def _agrees(text: str, value: float) -> bool:
    decimals = len(re.split("[.,]", text + ".")[1])
    return abs(float(text.replace(",", ".")) - value) <= 0.501 * 10**-decimals + 1e-9 * abs(value)


def _is_lone_remark(row: Row, above: list[Row], body: list[Text]) -> bool:
    """Whether a lone cell is unlike the column above: longer by some words, words under numbers, or a ruled line."""
    place, *rest = _filled(row)
    text, rows = row[place], [row for row in above if sum(map(bool, row)) > 1]
    if rest or is_missing_word(text) or is_number(text) or any(any(row[:place]) for row in rows):
        return False
    if text[0] in "<>≤≥" and is_number(text.lstrip("<>≤≥= ")):
        return False
    is_unlike = all(len(row[place].split()) < len(text.split()) or is_number(row[place]) for row in rows)
    return (is_unlike or not any(map(str.isalnum, text))) and not _repeats(text, body[place])


def _is_legend(row: Row, above: list[Row], body: list[Text]) -> bool:
    """A row with few cells, such as "1 = male" under its column, or "Exported by" and a name after an empty row."""
    filled = _filled(row)
    if all(row) or (is_number(row[filled[0]]) and not any(map(is_word, row[1:]))):
        return False
    columns = list(zip(*_usual_rows(body, len(body[0].cells) - 1), strict=True))
    odd = [place for place in filled if _is_odd(row[place], columns[place])]
    if not (n_lacking := sum(all(column) and not cell for cell, column in zip(row, columns, strict=True))):
        return False
    if odd == filled:
        return True
    is_apart = row[filled[0]].endswith(":") or any(not any(other) for other in above[-_MOST_SUMMARIES:])
    return is_apart and len(filled) <= min(n_lacking, 3) and bool(odd) and len(odd) + 1 >= len(filled)


def _is_odd(cell: str, column: tuple[str, ...]) -> bool:
    if cell.endswith(":"):
        return not any(other.endswith(":") for other in column)
    if not is_word(cell) or not any(column):
        return False
    if _LEGEND.fullmatch(cell.removeprefix("-")) or cell.startswith("="):
        return not any("=" in other for other in column)
    if holds_numbers(column):
        return not cell[0].isdigit()
    return len(cell.split()) > 2 + max(len(other.split()) for other in column)
