"""Parquet files, and columns that a file has typed itself."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from bnexplore.core.wording import quoted
from bnexplore.reading import limits
from bnexplore.reading.formats import damaged
from bnexplore.reading.raw import RawColumn, RawTable, Text


def read_parquet(data: bytes) -> RawTable:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        limits.check_unpacked_size(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        _check_text_size(data, file)
        table = file.read()
    except (pa.ArrowException, OSError, UnicodeError):
        raise damaged("Parquet file") from None
    columns, unreadable = [], []
    for name, cells in zip(table.column_names, table.columns, strict=True):
        if name.startswith("__index_level_"):  # pandas' row numbers
            continue
        try:
            columns.append(RawColumn(name, stored_column(cells)))
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            unreadable.append(name)
    notes = [f"Skipped, since their cells are not single values: {quoted(unreadable)}."] if unreadable else []
    return RawTable(columns, notes)


def _check_text_size(data: bytes, file: pyarrow.parquet.ParquetFile) -> None:
    """Parquet stores a repeated text once, so its stated size says little about the size in memory."""
    paths = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
    encoded = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=paths).read(paths)
    chunks = [chunk for cells in encoded.columns if pa.types.is_dictionary(cells.type) for chunk in cells.chunks]
    sizes = (pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in chunks)
    limits.check_unpacked_size(sum(sizes))


def stored_column(cells: pa.ChunkedArray) -> Text | pd.Series:
    """Numbers, dates and categories keep their type. The rest goes through the rules for text."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        categories = cells.to_pandas().cat.remove_unused_categories()
        return categories.cat.rename_categories(categories.cat.categories.astype(str))
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        local = pc.local_timestamp(cells) if pa.types.is_timestamp(kind) else cells
        return local.cast(pa.timestamp("us"), safe=False).to_pandas()
    if pa.types.is_duration(kind):
        return cells.to_pandas().dt.total_seconds()
    if pa.types.is_float32(kind) or pa.types.is_decimal(kind):
        cells = cells.cast(pa.string()).cast(pa.float64())  # 25.1 as typed, and not 25.100000381
    if pa.types.is_floating(cells.type):
        values = cells.cast(pa.float64()).to_numpy()
        return pd.Series(np.where(np.isfinite(values), values, np.nan), copy=False)
    if pa.types.is_integer(kind):
        try:
            return cells.cast(pa.float64()).to_pandas()
        except pa.ArrowInvalid:  # identifiers too long for a float
            return Text(cells.cast(pa.string()))
    texts = cells.cast(pa.string())
    return Text(pc.utf8_upper(texts) if pa.types.is_boolean(kind) else texts)
