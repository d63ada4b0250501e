"""What the user can say about a file when the reader can't tell, or tells wrongly."""

from typing import Annotated, ClassVar

from pydantic import Field

from bnexplore.core.settings import OneOf, Option, Settings

DECIMAL_MARKS = {
    ".": Option("Point", "1.234 is a little over one, and 1,234 is over a thousand."),
    ",": Option("Comma", "1,234 is a little over one, and 1.234 is over a thousand."),
}
DATE_ORDERS = {
    "dmy": Option("Day first", "01/02/2024 is 1 February."),
    "mdy": Option("Month first", "01/02/2024 is 2 January."),
}
# Offered in the preview. The library takes any codec that Python knows.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}


class ReadSettings(Settings):
    """Whatever is None is worked out from the file."""

    revised: ClassVar[bool] = True

    sheet: str | int | None = Field(
        default=None, title="Sheet", description="The sheet of the workbook that holds the table."
    )
    header_row: int | None = Field(
        default=None,
        ge=0,
        title="Header row",
        description="The row that holds the column names, counted from 1. Rows above it are skipped. 0 means no names.",
    )
    encoding: str | None = Field(
        default=None, title="Encoding", description="Change this if accents or non-Latin letters look wrong."
    )
    decimal: Annotated[str, OneOf("decimal mark", DECIMAL_MARKS)] | None = Field(
        default=None, title="Decimal mark", description="Settles numbers such as 1,234 that can be read in two ways."
    )
    date_order: Annotated[str, OneOf("date order", DATE_ORDERS)] | None = Field(
        default=None, title="Date order", description="Settles dates such as 01/02/2024 that can be read in two ways."
    )


class FirstReading(ReadSettings):
    """Reads a file as version 0.1.0 did, only to tell whether it is the one that a study of that version was made from.

    So a rule that changes which rows, names or values a file gives must apply only if `revised`.
    """

    revised: ClassVar[bool] = False
