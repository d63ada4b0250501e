"""What a study file knows of its table: enough to recognise it, and none of its cells.

Saved studies depend on every step of the digest, which docs/study-file.md defines. So it shares no code with the
analysis, and must never change.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from bnexplore.core.settings import Settings
from bnexplore.core.wording import counted, quoted

Words = NDArray[np.uint64]

_GAP = np.uint64(2**64 - 1)
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


class Fingerprint(Settings):
    digest: str = Field(pattern="^[0-9a-f]{64}$")
    rows: int = Field(ge=0)
    columns: dict[str, str]  # name -> how its cells are stored


def fingerprint(frame: pd.DataFrame) -> Fingerprint:
    bare = pd.DataFrame(frame, copy=False)  # Each column of the frame itself would get a deep copy of `attrs`.
    bare.attrs = {}
    columns = sorted(((str(name), series) for name, series in bare.items()), key=lambda pair: pair[0])
    rows = np.zeros(len(frame), np.uint64)
    for _, series in columns:
        rows = _mixed(rows + _words(series))
    header = json.dumps([name for name, _ in columns], separators=(",", ":")).encode()
    digest = hashlib.sha256(header + np.sort(rows).astype("<u8").tobytes()).hexdigest()
    return Fingerprint(digest=digest, rows=len(frame), columns={name: _storage(series) for name, series in columns})


def difference(saved: Fingerprint, found: Fingerprint) -> str:
    """How the table in hand differs from the one that a study was saved with, if it does."""
    if saved.digest != found.digest:
        how = "; ".join(_changes(saved, found)) or "it has the same columns and number of rows, but some values differ"
        return f"This is not the table that the study was saved with: {how}. Results may differ."
    if retyped := [name for name, storage in saved.columns.items() if found.columns.get(name) != storage]:
        return (
            f"The values are those that the study was saved with, but this table stores {quoted(retyped, 3)} another "
            f"way (“{retyped[0]}” as {found.columns.get(retyped[0])}, not {saved.columns[retyped[0]]}). "
            "Results may differ."
        )
    return ""


def _changes(saved: Fingerprint, found: Fingerprint) -> Iterator[str]:
    if found.rows != saved.rows:
        yield f"it has {counted(found.rows, 'row')}, not {saved.rows:,}"
    for verb, having, lacking in (("lacks", saved, found), ("adds", found, saved)):
        if names := [name for name in having.columns if name not in lacking.columns]:
            yield f"it {verb} {quoted(names, 3)}"


def _storage(series: pd.Series) -> str:
    """The same values can be analysed differently: numbers are binned, and only some categories have an order."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return "ordered categories" if series.cat.ordered else "categories"
    return "numbers" if series.dtype.kind in "iufm" else "dates" if series.dtype.kind == "M" else "text"


def _words(series: pd.Series) -> Words:
    """Each cell as 64 bits."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return np.append(_words(series.cat.categories.to_series()), _GAP)[series.cat.codes.to_numpy()]
    if series.dtype.kind == "M":
        series = series.dt.tz_localize(None).dt.as_unit("ms") - np.datetime64(0, "ms")
    if series.dtype.kind == "m":
        series = series.dt.total_seconds().round()
    if series.dtype.kind in "iuf":
        return _number_words(series.to_numpy(np.float64, na_value=np.nan))
    texts = series if isinstance(series.dtype, pd.StringDtype) else series.astype(object).map(str, na_action="ignore")
    codes, distinct = texts.factorize()
    return np.append(_text_words(distinct.astype(str).tolist()), _GAP)[codes]


def _number_words(numbers: ArrayLike) -> Words:
    """Formats keep different numbers of digits, and the fewest are those of single precision."""
    values = np.asarray(numbers, np.float64)
    with np.errstate(over="ignore"):
        rounded = np.where((values == np.floor(values)) & (np.abs(values) < 1e15), values, values.astype(np.float32))
    return np.where(np.isnan(values), _GAP, (rounded + 0.0).view(np.uint64))


def _text_words(texts: list[str]) -> Words:
    texts = [unicodedata.normalize("NFC", text).strip() for text in texts]
    texts = [text.lower() if text.lower() in ("true", "false") else text for text in texts]
    numbers = np.array([float(text) if _NUMBER.fullmatch(text) else np.nan for text in texts])
    hashed = b"".join(hashlib.sha256(text.encode(errors="replace")).digest()[:8] for text in texts)
    is_text = np.isnan(numbers) & np.array(list(map(bool, texts)), np.bool_)
    return np.where(is_text, np.frombuffer(hashed, "<u8"), _number_words(numbers))


def _mixed(words: Words) -> Words:
    """One step of SplitMix64."""
    words = words + np.uint64(0x9E3779B97F4A7C15)
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))
