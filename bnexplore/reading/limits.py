"""The stated limits on a file. Each is checked before the memory that it guards is taken."""

from bnexplore.core.errors import InputError

MEGABYTE = 2**20
MAX_BYTES = 500 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_SHEET_CELLS = 10_000_000  # a workbook's cells pass through Python objects, one by one
SPARE_ROWS = 100  # for a title, the header and footnotes

_REMEDY = "Save only the rows and columns that you need."


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES // MEGABYTE:,} MB. {_REMEDY}")


def check_unpacked_size(n_bytes: int) -> None:
    if n_bytes > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to {n_bytes // MEGABYTE:,} MB, and the limit is {MAX_UNPACKED_BYTES // MEGABYTE:,} MB. "
            + _REMEDY
        )


def check_shape(n_rows: int, n_columns: int, spare_rows: int = 0) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(f"The file has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. {_REMEDY}")
    if n_rows - spare_rows > MAX_ROWS:
        raise InputError(f"The file has more than the limit of {MAX_ROWS:,} rows. {_REMEDY}")
    if (n_rows - spare_rows) * n_columns > MAX_CELLS:
        raise InputError(
            f"The file has {n_rows:,} rows of {n_columns:,} columns, and the limit is {MAX_CELLS:,} cells. {_REMEDY}"
        )


def sheet_fits(n_rows: int, n_columns: int) -> bool:
    return n_rows * n_columns <= MAX_SHEET_CELLS and n_columns <= MAX_COLUMNS


def check_sheet_shape(name: str, n_rows: int, n_columns: int) -> None:
    if not sheet_fits(n_rows, n_columns):
        raise InputError(
            f"The sheet “{name}” reaches row {n_rows:,} and column {n_columns:,}, and the limits for a sheet are "
            f"{MAX_SHEET_CELLS:,} cells and {MAX_COLUMNS:,} columns. Delete any stray cells far below or beside the "
            "table, or save a large table as CSV."
        )
