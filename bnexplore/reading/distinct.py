"""A text column as its distinct values, so that each rule runs once a value and not once a row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bnexplore.core.arrays import Bools, Ints
from bnexplore.core.wording import counted, quoted
from bnexplore.reading.gaps import GAP_WORDS, GAPS
from bnexplore.reading.raw import Text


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
    def is_gap(self) -> Bools:
        return among(self.lowered, GAPS) & ~among(self.texts, ["Na", "Nat", "Nan"])  # sodium, and two names

    @cached_property
    def is_value(self) -> Bools:
        """What would have to be a number or a date for the column to be one."""
        return ~self.is_gap & ~among(self.lowered, GAP_WORDS)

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

    def gap_counts(self, which: Bools) -> dict[str, int]:
        """How many cells each marker of a gap filled."""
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
