"""Which columns hold nothing but plain numbers, and so need none of the rules."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bnexplore.reading.distinct import Distinct, as_numpy, matches
from bnexplore.reading.numbers import Numbers, parse_numbers
from bnexplore.reading.raw import TEXT, Text

_MOST_EXACT = 1e15
_USUAL_MARKER = "NA"
_MARKER_CELL, _NO_CELL = pa.scalar(_USUAL_MARKER, TEXT), pa.scalar(None, TEXT)
_STARTS_PLAINLY = re.compile(rf"[-\d]|({_USUAL_MARKER})?$")
_PROVES_POINT = r"-?(?:\d+\.(?:\d\d?|\d{4,})|0\.\d+)"  # 1.234 may be over a thousand


@dataclass(frozen=True)
class Plan:
    decimal: str | None = None  # the one mark that the first rows prove
    markers: dict[int, str] = field(default_factory=dict)  # for each plain column, how it writes a gap
    proving: frozenset[int] = frozenset()  # the columns that prove the mark


def plan_from(first_cells: list[pa.Array], chosen_decimal: str | None) -> Plan:
    columns = (Text(pa.chunked_array([cells])) for cells in first_cells)
    parsed = [usual_numbers(column) or parse_numbers(Distinct.of(column)) for column in columns]
    numeric = {place: it for place, it in enumerate(parsed) if isinstance(it, Numbers) and not it.as_lists}
    marks = {mark for numbers in numeric.values() for mark in numbers.marks}
    decimal = min(marks) if len(marks) == 1 and chosen_decimal in (None, *marks) else None
    markers = {place: min(numbers.gaps, default="") for place, numbers in numeric.items()}
    markers = {
        place: marker
        for place, marker in markers.items()
        if cast_plain(first_cells[place], marker, decimal) is not None
        and not (marker and pc.any(pc.equal(first_cells[place], "")).as_py())
    }
    return Plan(decimal, markers, frozenset(place for place in markers if numeric[place].marks))


def usual_numbers(column: Text) -> Numbers | None:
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
    return Numbers(values, {"."} if has_point else set(), {_USUAL_MARKER: n_marked} if n_marked else {})


def cast_plain(cells: pa.Array, marker: str, decimal: str | None) -> np.ndarray | None:
    """The numbers, or None if some cell is neither a plain number nor a gap."""
    filled = pc.if_else(pc.is_in(cells, pa.array(["", marker], cells.type)), _NO_CELL, cells)
    fraction = rf"(?:[{decimal}]\d+)?(?:[eE][-+]?\d{{1,3}})?" if decimal else ""
    if not matches(filled.drop_null(), rf"-?\d+{fraction}").all():
        return None
    values = as_numpy((pc.replace_substring(filled, ",", ".") if decimal == "," else filled).cast(pa.float64()))
    if not are_exact(values):
        return None
    return values if (values % 1).any() else values.astype(np.int64)


def are_exact(values: np.ndarray) -> bool:
    """False for what only looks like numbers: truth values, infinities, and identifiers too long for a float."""
    return values.dtype.kind in "if" and not ((values >= _MOST_EXACT) | (values <= -_MOST_EXACT)).any()
