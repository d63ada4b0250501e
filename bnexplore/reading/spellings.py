"""Text columns, with one spelling for each category."""

import re
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bnexplore.core.arrays import Bools
from bnexplore.core.wording import counted, listed, quoted
from bnexplore.reading.distinct import Distinct, among, as_numpy, matches
from bnexplore.reading.gaps import DASHES
from bnexplore.reading.raw import TEXT

_ABBREVIATIONS = ({"y": "yes", "n": "no"}, {"m": "male", "f": "female"}, {"pos": "positive", "neg": "negative"})
_MOST_SPELLINGS = 100
_FULL_STOP = re.compile(r"(?<=[^\W\d])\.$")


def text_gaps(column: Distinct) -> Bools:
    """A dash is an answer beside `+` or a lone tick mark, and otherwise a gap."""
    is_dash = among(column.texts, DASHES)
    if not is_dash.any():
        return column.is_gap
    others = pc.unique(column.lowered.filter(~column.is_gap & ~is_dash))
    is_answer = len(others) == 1 or matches(others, r"\(?[+±].*|\d\+").any()
    return column.is_gap if is_answer else column.is_gap | is_dash


def unified_text(column: Distinct, is_gap: Bools) -> tuple[pd.Series, list[str]]:
    """Texts that differ only in letter case, or as `Y` does from `yes`, take their most common spelling."""
    texts, notes = column.texts, ["stray spaces were removed."] if column.had_stray_spaces else []
    meanings = _written_out(column)
    if pc.count_distinct(meanings).as_py() < pc.count_distinct(texts).as_py() and not _is_genotype(column):
        texts = _most_common_spellings(column, meanings, is_gap)
        changed = as_numpy(pc.not_equal(texts, column.texts)) & ~is_gap
        if changed.any():
            old, new = (side.filter(changed).to_pylist() for side in (column.texts, texts))
            pairs = (f"{quoted([a])} as {quoted([b])}" for a, b in sorted(set(zip(old, new, strict=True))))
            notes.append(f"{counted(column.n_cells(changed), 'cell')} respelt: {listed(pairs, most=3)}.")
    unchanged = not notes and not is_gap.any()
    cells = column.cells if unchanged else pc.if_else(is_gap, None, texts).cast(TEXT).take(column.codes)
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


def _most_common_spellings(column: Distinct, meanings: pa.Array, is_gap: Bools) -> pa.Array:
    spellings = pd.DataFrame({"key": meanings.to_pandas(), "text": column.texts.to_pandas()})
    spellings["count"] = np.where(is_gap, 0, column.counts)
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
