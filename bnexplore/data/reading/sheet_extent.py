"""Checks on a zipped workbook before it is parsed."""

import io
from zipfile import ZipFile

from bnexplore.data.reading import limits


def check_archive(data: bytes) -> None:
    if data.startswith(b"PK"):
        limits.check_unpacked_size(sum(member.file_size for member in ZipFile(io.BytesIO(data)).infolist()))


def check_xlsx_sheet(data: bytes, name: str) -> None:
    pass
