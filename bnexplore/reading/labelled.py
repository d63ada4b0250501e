"""SPSS, Stata and SAS files, with the labels of their variables and values."""

import io
from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import pyreadstat

from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, quoted
from bnexplore.reading import limits
from bnexplore.reading.formats import Format, damaged
from bnexplore.reading.parquet import stored_column
from bnexplore.reading.raw import RawColumn, RawTable
from bnexplore.reading.settings import ReadSettings
from bnexplore.reading.stored_times import stored_times
from bnexplore.reading.texts import is_missing_word

_PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_MOST_UNLABELLED_GRADES = 5
_XPORT_RECORD = 80
_WITH_MISSING_CODES = {"sav": {"user_missing": True}}


def read_labelled(data: bytes, kind: Format, settings: ReadSettings, catalog: bytes | None) -> RawTable:
    if kind == "xport" and len(data) % _XPORT_RECORD:
        raise damaged("SAS file")
    _, about = _read(data, kind, settings.encoding, metadataonly=True, **_WITH_MISSING_CODES.get(kind, {}))
    has_missing_codes = set(about.missing_ranges)
    n_columns = max(about.number_columns, 1)
    limits.check_shape(about.number_rows or 0, n_columns)
    # Some files don't state their rows, so reading stops one past the limit.
    most_rows = min(limits.MAX_ROWS, limits.MAX_CELLS // n_columns) + 1
    dates = {"disable_datetime_conversion" if settings.revised else "dates_as_pandas_datetime": True}
    frame, about = _read(data, kind, settings.encoding, row_limit=most_rows, **dates)
    limits.check_shape(*frame.shape)
    value_labels = dict(about.variable_value_labels)
    if catalog is not None:
        formats = _read(catalog, "sas7bcat", settings.encoding)[1].value_labels
        value_labels |= {name: formats[key] for name, key in about.variable_to_label.items() if key in formats}
    columns = []
    for name, values in frame.items():
        shown_as = about.original_variable_types.get(name) or ""
        times = stored_times(values, _PROGRAMS[kind], shown_as) if settings.revised else None
        if about.readstat_variable_types[name] == "float" and values.dtype == "float64":
            values = values.astype("float32")
        content, notes = times or (stored_column(pa.chunked_array([pa.array(values, from_pandas=True)])), [])
        if not times and (labels := value_labels.get(name)):
            is_ordinal = about.variable_measure.get(name) == "ordinal"
            content, notes = _with_labels(content if isinstance(content, pd.Series) else values, labels, is_ordinal)
        if name in has_missing_codes:
            notes.append("the codes that the file declares as missing were read as missing.")
        elif catalog is None and kind == "sas7bdat" and not times and _has_own_format(shown_as):
            notes.append("the value labels are in a SAS catalog (.sas7bcat). Give that file too, to see them.")
        label = " ".join((about.column_names_to_labels.get(name) or "").split())
        columns.append(RawColumn(str(name), content, label, tuple(notes)))
    return RawTable(columns)


def _read(data: bytes, kind: str, encoding: str | None, **options: Any) -> tuple[pd.DataFrame, Any]:
    if encoding and kind != "por":
        options["encoding"] = encoding
    try:
        return getattr(pyreadstat, f"read_{kind}")(io.BytesIO(data), **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            raise InputError("The file's text is not in the expected encoding. Choose its encoding.") from None
        raise damaged(f"{_PROGRAMS[kind]} file" if kind in _PROGRAMS else "SAS catalog") from None


def _has_own_format(sas_format: str) -> bool:
    """A format of the user's making has a name and no width, unlike BEST12 or DATE9."""
    name = sas_format.strip("$.")
    return bool(name) and not name[-1].isdigit() and not name.startswith(("BEST", "DATE", "TIME", "MMDD", "DDMM", "YY"))


def _with_labels(values: pd.Series, labels: Mapping[Any, str], is_ordinal: bool) -> tuple[pd.Series, list[str]]:
    """Categories in the order of their codes, unless the labels only annotate a few values of a measurement."""
    codes = sorted(code for code in values.dropna().unique().tolist() if code != "")
    is_numeric = pd.api.types.is_numeric_dtype(values)
    if is_numeric and sum(code not in labels for code in codes) > min(_MOST_UNLABELLED_GRADES, len(codes) - 1):
        return _annotated_measurement(values, {code: labels[code] for code in codes if code in labels})
    names = [" ".join(labels.get(code, "").split()) or _code_text(code) for code in codes]
    times = Counter(names)
    names = [
        f"{name} ({_code_text(code)})" if times[name] > 1 else name for code, name in zip(codes, names, strict=True)
    ]
    return pd.Series(pd.Categorical.from_codes(pd.Index(codes).get_indexer(values), pd.Index(names), is_ordinal)), []


def _annotated_measurement(values: pd.Series, labels: Mapping[float, str]) -> tuple[pd.Series, list[str]]:
    described = {code: f"{_code_text(code)} = {label}" for code, label in labels.items()}
    missing = [code for code, label in labels.items() if is_missing_word(label)]
    is_missing = values.isin(missing)
    notes = []
    if missing:
        notes.append(
            f"{counted(int(is_missing.sum()), 'cell')} ({quoted(described.pop(c) for c in missing)}) read as missing."
        )
    if described:
        notes.append(f"kept as numbers, since only some values have labels: {quoted(described.values())}.")
    return values.mask(is_missing), notes


def _code_text(code: float | str) -> str:
    return f"{code:.15g}" if isinstance(code, float) else str(code)
