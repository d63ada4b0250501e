"""The one reader behind the upload page, the library and the command line."""

import os
from pathlib import Path
from typing import IO, Any

import pandas as pd

from bnexplore.core.errors import InputError
from bnexplore.reading import limits
from bnexplore.reading.formats import format_of
from bnexplore.reading.raw import RawTable
from bnexplore.reading.settings import ReadSettings

Source = str | os.PathLike[str] | IO[bytes] | bytes


def read_table(source: Source, *, catalog: Source | None = None, **settings: Any) -> pd.DataFrame:
    """Read delimited text, Excel, ODS, SPSS, Stata, SAS, Parquet or ARFF, from a path, a binary file or bytes.

    Numbers come out numeric, dates as datetimes, labelled values as categories and the rest as text, missing as NA.
    `frame.attrs["labels"]` has the variable labels, and `frame.attrs["notes"]` a sentence on each rule applied.
    `frame.attrs["footnotes"]` has the text of the rows above and below the table, such as "999 = not recorded".

    `settings` are those of `ReadSettings`, and are worked out from the file unless given: `sheet` (a name, or a number
    from 1), `header_row` (from 1; 0 for no names), `encoding`, `decimal` ("." or ",") and `date_order` ("dmy" or
    "mdy"). `catalog` is the .sas7bcat file with a SAS table's value labels.

    >>> read_table(b"Study 7\\nage;crp\\n61;1,5\\n48;<0,5\\n55;12\\n")["crp"].tolist()
    [1.5, 0.25, 12.0]
    """
    from bnexplore.reading.columns import typed_frame

    chosen = ReadSettings(**settings)
    return typed_frame(raw_table(bytes_of(source), chosen, None if catalog is None else bytes_of(catalog)), chosen)


def raw_table(data: bytes, settings: ReadSettings, catalog: bytes | None) -> RawTable:
    """Each format's library is imported only when a file needs it."""
    kind = format_of(data)
    if kind == "text":
        from bnexplore.reading.delimited import read_delimited

        return read_delimited(data, settings)
    if kind == "workbook":
        from bnexplore.reading.workbook import read_workbook

        return read_workbook(data, settings)
    if kind == "parquet":
        from bnexplore.reading.parquet import read_parquet

        return read_parquet(data)
    if kind == "arff":
        from bnexplore.reading.arff import read_arff

        return read_arff(data, settings)
    from bnexplore.reading.labelled import read_labelled

    return read_labelled(data, kind, settings, catalog)


def bytes_of(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        try:
            limits.check_size(path.stat().st_size)
            with path.open("rb") as file:
                return bytes_of(file)
        except OSError as error:
            raise InputError(f"“{path}” can't be opened: {error.strerror}. Check the path.") from None
    data: object = source
    if not isinstance(source, bytes) and hasattr(source, "read"):
        if source.seekable():
            source.seek(0)
        data = source.read(limits.MAX_BYTES + 1)
    if not isinstance(data, bytes):
        raise InputError(f"Expected a path, bytes or a file opened with “rb”, not {type(source).__name__}.")
    limits.check_size(len(data))
    return data
