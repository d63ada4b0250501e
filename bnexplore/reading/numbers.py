"""Numbers as people write them: either decimal mark, grouped thousands, a unit, or a laboratory's `<0.5`.

A column of nothing but *plain* numbers needs none of these rules, and takes a faster path.
"""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bnexplore.core.arrays import Bools, Floats
from bnexplore.core.errors import InputError
from bnexplore.core.wording import quoted
from bnexplore.reading.padded import are_scattered, is_named_as_code
from bnexplore.reading.raw import TEXT, Text
from bnexplore.reading.texts import Distinct, among, as_numpy, matches

_EXPONENT = r"(?:[eE][-+]?\d{1,3})?"
_WITH_POINT = rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:,\d{{2,3}})*,\d{{3}})(?:\.\d*)?|\.\d+){_EXPONENT}"
_WITH_COMMA = rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:\.\d{{3}})+)(?:,\d+)?|,\d+){_EXPONENT}"
_SPACED_THOUSANDS = r"[-+]?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?"
_UNIT = r" ?(?:[%‰€$£]|°[CF]?|[kmµμ]?g|[cm]m|m[lL]|mmHg|lbs?|bpm)| [\pLµ][\pL/²³]*(?:/\pL+\d)?"
_PARTS = (
    r"^(?P<bound>(?:[<>]=?|[≤≥])?) ?(?P<sign>[-+]?)(?P<currency>[€$£]?) ?"
    rf"(?P<number>[-+]?[.,]?\d(?:[\d.,'’ ]*[\d.])?{_EXPONENT})(?P<unit>(?:{_UNIT})?)$"
)
_IN_BRACKETS = r"\(([€$£]?[\d.,]+)\)"  # an accountant's minus
_MINUS_LAST = r"([\d.,]*[.,]\d+)-"  # as billing systems write it. Without decimals, 1- may be a grade.
_TOP_GRADE = 10
_MOST_WORDS = 0.2  # of a column's cells, such as "haemolysed"
_MOST_TYPOS = 0.02  # cells with digits that are no number. More suggests codes, such as V45.8 among 250.1
_MOST_EXACT = 1e15
_USUAL_MARKER = "NA"
_MARKER_CELL, _NO_CELL = pa.scalar(_USUAL_MARKER, TEXT), pa.scalar(None, TEXT)
_STARTS_PLAINLY = re.compile(rf"[-\d]|({_USUAL_MARKER})?$")
_PROVES_POINT = r"-?(?:\d+\.(?:\d\d?|\d{4,})|0\.\d+)"  # 1.234 may be over a thousand


@dataclass
class NumberColumn:
    """A numeric column. Until `settled`, 1.234 and 1,234 both stand as a little over one."""

    values: Floats
    marks: set[str]  # the decimal marks that its values prove
    missing: dict[str, int]
    notes: list[str] = field(default_factory=list)
    doubtful: dict[str, tuple[str, Bools]] = field(default_factory=dict)  # by mark: an example, and the rows
    as_lists: Distinct | None = None  # the cells, if 1,3 could as well mean "answers 1 and 3"
    unit: str = ""

    def settled(self, name: str, chosen: str | None, marks_in_file: set[str], usual: str | None) -> Floats:
        """The column's own values speak first, then the user, the other columns and the format."""
        if "," in self.marks:
            self.notes.append(f"{'both points and ' if '.' in self.marks else ''}commas were read as decimal marks.")
        for mark, (example, rows) in self.doubtful.items():
            if len(self.marks) == 1 and chosen != mark:
                (decimal,) = self.marks
            elif chosen:
                decimal = chosen
            elif len(marks_in_file) == 1 and (usual != mark or usual in marks_in_file):
                (decimal,) = marks_in_file
            elif mark == usual and not marks_in_file and len(self.doubtful) == 1:
                decimal = mark
                self.notes.append(f"the point in {quoted([example])} was read as a decimal point.")
            else:
                raise InputError(
                    f"In “{name}”, “{example}” could be {example.replace(',', '.')} with decimals or "
                    f"{example.replace(mark, '')}, and the file doesn't show which. Choose the decimal mark."
                )
            if mark != decimal:
                self.values[rows] = np.round(self.values[rows] * 1000, 6)
                self.notes.append(f"{quoted([example])} was read as {example.replace(mark, '')}, and others likewise.")
        return self.values


def parse_numbers(column: Distinct) -> NumberColumn | str | None:
    """The numbers; or why a column with many numbers stays text; or None for a column that is plainly not numeric."""
    if not column.has_digits:
        return None
    bound, digits, unit = _parts(column.texts)
    with_point = matches(digits, _WITH_POINT)
    with_comma = matches(digits, _WITH_COMMA) & ~column.stored
    is_number = with_point | with_comma
    if not is_number.any() or matches(column.texts, r"\d{16,}").any():  # such identifiers don't fit in a float
        return None
    values = _cast(digits, with_point, with_comma)
    is_number &= np.isfinite(values)
    is_bound = is_number & ~among(bound, [""])
    has_unit = is_number & ~among(unit, [""])
    is_stray = column.is_value & ~is_number
    units = sorted(pc.unique(unit.filter(has_unit)).to_pylist())
    if not _is_numeric(column, values, is_number, is_bound, has_unit, units):
        if column.n_cells(is_stray | is_bound) > column.n_cells(is_number & ~is_bound):
            return None
        return f"kept as text, since beside numbers it has {column.describe(is_stray | is_bound | has_unit)}."

    proves = {".": is_number & ~with_comma & ~column.stored, ",": is_number & ~with_point}
    numbers = NumberColumn(
        values, {mark for mark in proves if proves[mark].any()}, column.missing_counts(~column.is_value)
    )
    if (in_brackets := matches(column.texts, _IN_BRACKETS)).any():
        numbers.notes.append(f"{column.describe(in_brackets)} in brackets read as negative.")
    if numbers.marks == {","} and _could_be_lists(column):
        numbers.as_lists = column
    if units:
        numbers.notes.append(f"the unit {quoted(units)} was taken off its numbers.")
    is_below = is_bound & among(bound, ["<", "<=", "≤"]) & (values > 0)
    values[is_below] /= 2
    for which, reading in (is_below, "half the limit"), (is_bound & ~is_below, "the limit"), (is_stray, "missing"):
        if which.any():
            numbers.notes.append(f"{column.describe(which)} read as {reading}, so that the column stays numeric.")
    for mark in ".,":
        doubtful = with_point & with_comma & as_numpy(pc.match_substring(digits, mark))
        if doubtful.any():
            numbers.doubtful[mark] = pc.min(digits.filter(doubtful)).as_py(), doubtful[column.codes]
    numbers.values = np.where(is_number, values, np.nan)[column.codes]
    return numbers


def _could_be_lists(column: Distinct) -> bool:
    texts = column.texts.filter(column.is_value)
    if not matches(texts, r"[1-9]\d?(?:,[1-9]\d?)*").all():
        return False
    lists = ([int(code) for code in text.split(",")] for text in texts.to_pylist())
    return all(codes == sorted(set(codes)) for codes in lists)


def _parts(texts: pa.Array) -> tuple[pa.Array, pa.Array, pa.Array]:
    """Each text's `<` or `>`, its signed digits, and its unit. All are empty for a text that is no number."""
    if matches(texts, r"[-+\d.,]*[\d.,]|\PN*").all():  # most columns, and far quicker than taking each text apart
        nothing = pa.repeat("", len(texts))
        return nothing, texts, nothing
    is_full_width = matches(texts, ".*[０-９＜＞].*")  # as a Chinese or Japanese keyboard types them
    texts = pc.if_else(is_full_width, pc.utf8_normalize(texts, "NFKC"), texts) if is_full_width.any() else texts
    texts = pc.replace_substring_regex(texts, "^[−–]", "-")
    texts = pc.replace_substring_regex(texts, f"^{_IN_BRACKETS}$", r"-\1")
    texts = pc.replace_substring_regex(texts, f"^{_MINUS_LAST}$", r"-\1")
    found = pc.extract_regex(texts.cast(pa.string()), _PARTS)
    bound, sign, currency, number, unit = (pc.fill_null(part, "") for part in found.flatten())
    number = pc.if_else(matches(number, _SPACED_THOUSANDS), pc.replace_substring_regex(number, "[ '’]", ""), number)
    unit = pc.binary_join_element_wise(currency, pc.utf8_trim_whitespace(unit), "")
    return bound, pc.binary_join_element_wise(sign, number, ""), unit


def _cast(digits: pa.Array, with_point: Bools, with_comma: Bools) -> Floats:
    values = np.full(len(digits), np.nan)
    has_point = as_numpy(pc.match_substring(digits, "."))
    by_comma = with_comma & ~(with_point & has_point)
    by_point = with_point & ~by_comma
    values[by_point] = pc.replace_substring(digits.filter(by_point), ",", "").cast(pa.float64())
    ungrouped = pc.replace_substring(digits.filter(by_comma), ".", "")
    values[by_comma] = pc.replace_substring(ungrouped, ",", ".").cast(pa.float64())
    return values


def _is_numeric(
    column: Distinct, values: Floats, is_number: Bools, is_bound: Bools, has_unit: Bools, units: list[str]
) -> bool:
    """Only a measurement absorbs limits and stray words. Among grades, such as 0, 1, 2 and >2, they are categories."""
    is_stray = column.is_value & ~is_number
    exact = np.unique(values[is_number & ~is_bound])
    is_measurement = len(exact) > 1 and not np.isin(exact, np.arange(_TOP_GRADE + 1)).all()
    bare = values[is_number & ~has_unit]
    if len({unit.lower() for unit in units}) > 1:
        return False
    if units and len(bare) and (not is_measurement or (units == ["%"] and 0 < bare.max() <= 1)):
        return False
    if is_bound.any() and not is_measurement:
        return False
    if not is_stray.any():
        return True
    n_cells = column.n_cells(column.is_value)
    n_typos = column.n_cells(is_stray & matches(column.texts, r".*\d.*"))
    few = column.n_cells(is_stray) <= _MOST_WORDS * n_cells and n_typos <= max(1, _MOST_TYPOS * n_cells)
    return few and is_measurement and len(exact) >= 5


@dataclass(frozen=True)
class Plan:
    decimal: str | None = None  # the one mark that the first rows prove
    markers: dict[int, str] = field(default_factory=dict)  # for each plain column, how it writes a missing value
    proving: frozenset[int] = frozenset()  # the columns that prove the mark


def plan_from(names: list[str], first_cells: list[pa.Array], chosen_decimal: str | None) -> Plan:
    columns = (Text(pa.chunked_array([cells])) for cells in first_cells)
    parsed = [usual_numbers(column) or parse_numbers(Distinct.of(column)) for column in columns]
    numeric = {place: it for place, it in enumerate(parsed) if isinstance(it, NumberColumn) and not it.as_lists}
    marks = {mark for numbers in numeric.values() for mark in numbers.marks}
    decimal = min(marks) if len(marks) == 1 and chosen_decimal in (None, *marks) else None
    markers = {place: min(numbers.missing, default="") for place, numbers in numeric.items()}
    markers = {
        place: marker
        for place, marker in markers.items()
        if cast_plain(first_cells[place], marker, decimal) is not None
        and not _may_be_codes(names[place], numeric[place].values)
        and not (marker and pc.any(pc.equal(first_cells[place], "")).as_py())
    }
    return Plan(decimal, markers, frozenset(place for place in markers if numeric[place].marks))


def _may_be_codes(name: str, first_values: Floats) -> bool:
    """Their leading zeros, which pandas would drop, may first appear far down the file."""
    return is_named_as_code(name) or (len(np.unique(first_values)) < len(first_values) and are_scattered(first_values))


def usual_numbers(column: Text) -> NumberColumn | None:
    """What the rules would give, in a fraction of their time, for a column as R or pandas writes it."""
    first = column.cells[0].as_py() if len(column.cells) else None
    if column.stored_numbers is not None or first is None or not _STARTS_PLAINLY.match(first):
        return None
    cells = column.cells.combine_chunks()
    if (values := cast_plain(cells, _USUAL_MARKER, ".")) is None:
        return None
    has_point = as_numpy(pc.match_substring(cells, ".")).any()
    if has_point and not matches(cells, _PROVES_POINT).any():
        return None
    n_marked = pc.sum(pc.equal(cells, _MARKER_CELL)).as_py() if values.dtype.kind == "f" else 0
    return NumberColumn(values, {"."} if has_point else set(), {_USUAL_MARKER: n_marked} if n_marked else {})


def cast_plain(cells: pa.Array, marker: str, decimal: str | None) -> np.ndarray | None:
    """The numbers, or None if some cell is neither a plain number nor missing. A leading zero is not plain."""
    filled = pc.if_else(pc.is_in(cells, pa.array(["", marker], cells.type)), _NO_CELL, cells)
    fraction = rf"(?:[{decimal}]\d+)?(?:[eE][-+]?\d{{1,3}})?" if decimal else ""
    if not matches(filled.drop_null(), rf"(?:-\d+|0|[1-9]\d*){fraction}").all():
        return None
    values = as_numpy((pc.replace_substring(filled, ",", ".") if decimal == "," else filled).cast(pa.float64()))
    if not are_exact(values):
        return None
    return values if (values % 1).any() else values.astype(np.int64)


def are_exact(values: np.ndarray) -> bool:
    """False for what only looks like numbers: truth values, infinities, and identifiers too long for a float."""
    return values.dtype.kind in "if" and not ((values >= _MOST_EXACT) | (values <= -_MOST_EXACT)).any()
