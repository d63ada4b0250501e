"""Text columns: which cells are missing, and one spelling for each category.

A column is held as its `Distinct` values, so that each rule runs once a value and not once a row.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bnexplore.core.arrays import Bools, Ints
from bnexplore.core.wording import counted, listed, quoted
from bnexplore.reading.raw import TEXT, Text

_SPREADSHEET_ERRORS = (
    *("#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#wert!", "#spill!", "#calc!"),
    *("#getting_data", "#field!", "#blocked!", "#connect!", "#busy!", "#unknown!", "#python!"),
)

# In lower case. These mean missing in any column.
MISSING_MARKERS = ("", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", r"\n", "?", "??", ".", *_SPREADSHEET_ERRORS)
# A dash may also be a negative test.
DASHES = ("-", "--", "---", "–", "—", "−")
# Missing among numbers or dates, but answers in their own right among categories.
MISSING_WORDS = (
    *DASHES,
    *("missing", "unknown", "unk", "nk", "nd", "n.d.", "n/d", "k.a.", "refused", "don't know", "no answer"),
    *("not done", "not known", "not available", "not applicable", "not measured", "not recorded"),
    *("inf", "-inf", "infinity", "-infinity"),
)
_ALL_MISSING = frozenset(MISSING_MARKERS + MISSING_WORDS)
_ABBREVIATIONS = ({"y": "yes", "n": "no"}, {"m": "male", "f": "female"}, {"pos": "positive", "neg": "negative"})
_MOST_SPELLINGS = 100
_FULL_STOP = re.compile(r"(?<=[^\W\d])\.$")


def is_missing_word(text: str) -> bool:
    return text.strip().lower() in _ALL_MISSING


@dataclass(frozen=True)
class Distinct:
    texts: pa.Array  # without stray spaces, so two may be equal
    codes: Ints  # for each row, its place in `texts`
    stored: Bools  # held as a number by a workbook
    had_stray_spaces: bool
    cells: pa.ChunkedArray  # as typed

    @classmethod
    def of(cls, column: Text) -> "Distinct":
        cells = pc.fill_null(column.cells, "") if column.cells.null_count else column.cells
        encoded = cells.dictionary_encode().combine_chunks()
        typed = encoded.dictionary.cast(pa.string())
        texts = tidy(typed)
        stored = np.zeros(len(typed), bool) if column.stored_numbers is None else among(typed, column.stored_numbers)
        return cls(texts, encoded.indices.to_numpy(), stored, not texts.equals(typed), cells)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def lowered(self) -> pa.Array:
        return pc.utf8_lower(self.texts)

    @cached_property
    def is_missing(self) -> Bools:
        return among(self.lowered, MISSING_MARKERS) & ~among(self.texts, ["Na", "Nat", "Nan"])  # sodium, and two names

    @cached_property
    def is_value(self) -> Bools:
        """What would have to be a number or a date for the column to be one."""
        return ~self.is_missing & ~among(self.lowered, MISSING_WORDS)

    @cached_property
    def has_digits(self) -> bool:
        """Words alone are neither numbers nor dates, and the patterns for those are slow to compile."""
        return bool(as_numpy(pc.match_substring_regex(self.texts, "[0-9０-９]")).any())

    def n_cells(self, which: Bools) -> int:
        return int(self.counts[which].sum())

    def spellings(self, which: Bools) -> list[str]:
        return sorted(pc.unique(self.texts.filter(which)).to_pylist())

    def describe(self, which: Bools) -> str:
        return f"{counted(self.n_cells(which), 'cell')} ({quoted(self.spellings(which), 3)})"

    def missing_counts(self, which: Bools) -> dict[str, int]:
        """How many cells hold each marker of a missing value."""
        counts: dict[str, int] = {}
        which = which & ~among(self.texts, [""])
        if not which.any():
            return counts
        for text, count in zip(self.texts.filter(which).to_pylist(), self.counts[which].tolist(), strict=True):
            counts[text] = counts.get(text, 0) + count
        return counts


def tidy(texts: pa.Array) -> pa.Array:
    """One space between words and none around them, nothing invisible, and accents composed in one way."""
    if matches(texts, "(?:[!-~]+(?: [!-~]+)*)?").all():
        return texts
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(pc.replace_substring_regex(texts, "[\u200b\u200e\u200f\ufeff]", ""), "NFC")
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, r"[\s\p{Z}]+", " "))


def among(texts: pa.Array, choices: pa.Array | tuple[str, ...] | list[str]) -> Bools:
    return as_numpy(pc.is_in(texts, pa.array(choices, texts.type)))


def matches(texts: pa.Array, pattern: str) -> Bools:
    """Which texts match the pattern from end to end."""
    return as_numpy(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def as_numpy(values: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return values.to_numpy(zero_copy_only=False)


def missing_texts(column: Distinct) -> Bools:
    """A dash is an answer beside `+` or a lone tick mark, and otherwise missing."""
    is_dash = among(column.texts, DASHES)
    if not is_dash.any():
        return column.is_missing
    others = pc.unique(column.lowered.filter(~column.is_missing & ~is_dash))
    is_answer = len(others) == 1 or matches(others, r"\(?[+±].*|\d\+").any()
    return column.is_missing if is_answer else column.is_missing | is_dash


def unified_text(column: Distinct, is_missing: Bools) -> tuple[pd.Series, list[str]]:
    """Texts that differ only in letter case, or as `Y` does from `yes`, take their most common spelling."""
    texts, notes = column.texts, ["stray spaces were removed."] if column.had_stray_spaces else []
    meanings = _written_out(column)
    if pc.count_distinct(meanings).as_py() < pc.count_distinct(texts).as_py() and not _is_genotype(column):
        texts = _most_common_spellings(column, meanings, is_missing)
        changed = as_numpy(pc.not_equal(texts, column.texts)) & ~is_missing
        if changed.any():
            old, new = (side.filter(changed).to_pylist() for side in (column.texts, texts))
            pairs = (f"{quoted([a])} as {quoted([b])}" for a, b in sorted(set(zip(old, new, strict=True))))
            notes.append(f"{counted(column.n_cells(changed), 'cell')} respelt: {listed(pairs, most=3)}.")
    unchanged = not notes and not is_missing.any()
    cells = column.cells if unchanged else pc.if_else(is_missing, None, texts).cast(TEXT).take(column.codes)
    return pd.Series(cells, dtype="str"), notes


def _written_out(column: Distinct) -> pa.Array:
    """The texts in plain lower case, without a full stop.

    A column with both answers of a pair, and no other letter, loses its short forms.
    """
    if len(column.lowered) > _MOST_SPELLINGS:
        return column.lowered
    texts = [_FULL_STOP.sub("", normalize("NFKC", text)) for text in column.lowered.to_pylist()]
    letters = {text for text in column.lowered.filter(column.is_value).to_pylist() if len(text) == 1}
    for long_forms in _ABBREVIATIONS:
        written = [long_forms.get(text, text) for text in texts]
        if set(long_forms.values()) <= set(written) and letters <= set(long_forms):
            return pa.array(written, column.lowered.type)
    return pa.array(texts, column.lowered.type)


def _most_common_spellings(column: Distinct, meanings: pa.Array, is_missing: Bools) -> pa.Array:
    spellings = pd.DataFrame({"key": meanings.to_pandas(), "text": column.texts.to_pandas()})
    spellings["count"] = np.where(is_missing, 0, column.counts)
    spellings["count"] = spellings.groupby("text")["count"].transform("sum")
    # Among equally common spellings, "Yes" goes before "yes" and "YES".
    spellings["usual"] = as_numpy(pc.equal(pc.utf8_capitalize(column.texts), column.texts))
    ranked = spellings.sort_values(["count", "usual", "text"], ascending=False)
    return pa.array(ranked.groupby("key")["text"].transform("first").sort_index().to_numpy(object), column.texts.type)


def _is_genotype(column: Distinct) -> bool:
    """In AA, Aa and aa the case is the information."""
    texts = column.lowered.filter(column.is_value)
    if not matches(texts, "[a-z]/?[a-z]").all():
        return False
    return len({letter for text in texts.to_pylist() for letter in text} - {"/"}) == 1
