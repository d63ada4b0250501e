"""Which kind of file some bytes are. The content decides, since exports often carry the wrong extension."""

import re
from typing import Literal

from bnexplore.core.errors import InputError

Format = Literal["text", "workbook", "sav", "por", "dta", "sas7bdat", "xport", "parquet", "arff"]


SAVE_AS = "Save the table as CSV, Excel, ODS, SPSS, Stata, SAS or Parquet."
PASSWORD = "The file is protected by a password. Open it, save a copy without the password, and use that."

_SAS = rb"\x00{12}\xc2\xea\x81%b\xb3\x14\x11\xcf"
_SIGNATURES: dict[Format, bytes] = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "sav": rb"\$FL[23]@",
    "por": rb".{0,200}SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas7bdat": _SAS % rb"\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "parquet": rb"PAR1[\x00-\x08\x15]",
}
_ARFF = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)  # Long comments may come first.
_ENCRYPTED = rb".{8}ENCRYPTEDSAV|PARE\x00|PARE.*[\x00-\x08]"
_OTHER_FILES = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|.{128}DICM": "an image",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a compressed archive or an R data file",
    rb"SQLite format|.{4}Standard (Jet|ACE) DB": "a database",
    rb"\{\\rtf": "a text document",
    _SAS % rb"\x63": "a SAS catalog of labels, which goes with a .sas7bdat file",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "a web page or XML",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"': "JSON",
}


def format_of(data: bytes) -> Format:
    if not data:
        raise InputError("The file is empty. Save or export it again.")
    start = data[:512]
    for name, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return name
    if _ARFF.match(data):
        return "arff"
    if re.match(_ENCRYPTED, start, re.DOTALL):
        raise InputError(PASSWORD)
    for signature, kind in _OTHER_FILES.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"The file is {kind}, not a table. {SAVE_AS}")
    return "text"


def damaged(kind: str) -> InputError:
    """The libraries' own messages are left out: they mean nothing to the reader, and may quote the data."""
    return InputError(f"The {kind} is cut off or damaged. Copy, download or export it again.")
