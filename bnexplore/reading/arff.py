"""ARFF, the format of Weka and of many tables in the UCI and OpenML repositories."""

import re

import pandas as pd
import pyarrow as pa

from bnexplore.core.errors import InputError
from bnexplore.core.wording import quoted
from bnexplore.reading import limits
from bnexplore.reading.delimited import as_utf8
from bnexplore.reading.formats import damaged
from bnexplore.reading.raw import TEXT, RawColumn, RawTable, Text
from bnexplore.reading.settings import ReadSettings

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"\s*({_QUOTED}|[^,]*)\s*(?:,|%.*|$)")
_DATA = re.compile(r"^[ \t]*@data\b.*", re.IGNORECASE | re.MULTILINE)


def read_arff(data: bytes, settings: ReadSettings) -> RawTable:
    content, notes = as_utf8(data, settings.encoding)
    header, *body = _DATA.split(content.decode(), maxsplit=1)
    attributes = [found.groups() for line in header.split("\n") if (found := _ATTRIBUTE.match(line.strip()))]
    if not body or not attributes:
        raise damaged("ARFF file")
    limits.check_shape(body[0].count("\n"), len(attributes), limits.SPARE_ROWS)
    rows = []
    for number, line in enumerate(map(str.strip, body[0].split("\n")), header.count("\n") + 1):
        if line.startswith("{"):
            raise InputError("The ARFF file is in the sparse format. Save it in the dense format, or as CSV.")
        if line and not line.startswith("%"):
            row = _values(line)
            if len(row) < len(attributes) or any(row[len(attributes) :]):
                raise InputError(
                    f"Line {number:,} has {len(row)} values, but the file declares {len(attributes)} attributes. "
                    "Mend that line, or export the file again if it was cut off."
                )
            rows.append(row[: len(attributes)])
    if not rows:
        raise InputError("The file has column names but no rows below them. Export it again with its data.")
    if nested := [name for name, kind in attributes if kind.lower().startswith("relational")]:
        raise InputError(f"The ARFF file has a table inside each cell of {quoted(nested)}. Give one row a patient.")
    by_column = zip(attributes, zip(*rows, strict=True), strict=True)
    columns = [_column(name, kind, cells) for (name, kind), cells in by_column]
    return RawTable(columns, notes, usual_decimal=".")


def _values(line: str) -> list[str]:
    if "'" not in line and '"' not in line:
        return [value.strip() for value in line.partition("%")[0].split("," if "," in line else None)]
    values = _VALUE.findall(line)
    return [_unquoted(value.strip()) for value in (values if line.endswith(",") else values[:-1])]


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text


def _column(name: str, kind: str, cells: tuple[str, ...]) -> RawColumn:
    """Numbers that are declared as a list of values are codes, and no measurement."""
    levels = list(dict.fromkeys(_values(kind[1:].rpartition("}")[0]))) if kind.startswith("{") else []
    present = set(cells) - {"?"}
    if len(present) > 2 and present <= set(levels) and all(re.fullmatch(r"-?[\d.]+", level) for level in present):
        codes = pd.Index(used := [level for level in levels if level in present]).get_indexer(pd.Index(cells))
        return RawColumn(_unquoted(name), pd.Series(pd.Categorical.from_codes(codes, pd.Index(used))))
    return RawColumn(_unquoted(name), Text(pa.chunked_array([pa.array(cells, TEXT)])))
