"""Files packed as a ZIP, which a Word file is too."""

from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo


def packed(files: Mapping[str, bytes]) -> bytes:
    """Entries carry no date, so the same files give the same bytes."""
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, file in files.items():
            entry = ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, file, ZIP_DEFLATED)
    return content.getvalue()
