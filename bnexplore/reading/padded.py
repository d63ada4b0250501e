"""Digits with leading zeros: codes in which the zeros count, such as 0421, or measurements padded to one width."""

import numpy as np
import pyarrow.compute as pc

from bnexplore.core.arrays import Floats
from bnexplore.core.wording import words_of
from bnexplore.reading.texts import Distinct, as_numpy, matches

LEADING_ZERO = r"0\d.*"
_CODE_WORDS = {"code", "icd", "dx", "diag", "diagnosis", "drg", "cpt", "procedure", "zip", "zipcode", "postcode", "plz"}
_FEW_CODES = 12


def is_named_as_code(name: str) -> bool:
    return not _CODE_WORDS.isdisjoint(words_of(name))


def are_scattered(values: Floats) -> bool:
    """A measurement takes neighbouring values, or round ones."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < 2 or (distinct % 1).any() or not (distinct % 5).any():
        return False
    return bool(np.median(np.diff(distinct)) >= 3)


def are_codes(name: str, column: Distinct) -> bool:
    """Of a column that could be read as numbers."""
    if not matches(column.texts, LEADING_ZERO).any():
        return False
    texts = pc.unique(column.texts.filter(column.is_value))
    if not matches(texts, r"\d+(?:\.\d+)?").all():
        return False
    values = as_numpy(texts.cast("float64"))
    widths = as_numpy(pc.utf8_length(pc.replace_substring_regex(texts, r"\..*", "")))
    width = widths[matches(texts, LEADING_ZERO)].max()
    collide = len(np.unique(values)) < len(values)
    if is_named_as_code(name):
        return collide or width >= 3
    if width < 3:
        return False
    are_repeated = 4 * len(texts) <= column.n_cells(column.is_value)
    if collide and are_repeated and len(texts) <= _FEW_CODES and values.max() > _FEW_CODES and (values % 5).any():
        return True
    return are_scattered(values) and (are_repeated or widths.min() < width)
