"""Values such as 999, −9 and NASK that stand for "not known".

A code is a property of the file. So each column first gives its `Suspect` values, with what to believe of them in three
cases: on the column's own evidence, if other columns plainly use that code, and if the file declares it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats
from bnexplore.data.cells import GLANCE, Cells, words_among
from bnexplore.data.doubts import Credence
from bnexplore.data.names import Named, is_named
from bnexplore.data.sheet import as_text
from bnexplore.reading.texts import DASHES, MISSING_WORDS


class Credences(NamedTuple):
    alone: Credence
    shared: Credence
    declared: Credence


NO, UNLIKELY, LIKELY, SURE = Credence
_PLAIN = Credences(SURE, SURE, SURE)
_PROBABLE = Credences(LIKELY, SURE, SURE)
_APART = Credences(UNLIKELY, SURE, SURE)
_NEEDS_SUPPORT = Credences(NO, LIKELY, SURE)
_POSSIBLE = Credences(NO, UNLIKELY, SURE)

_HIGH = frozenset({77, 88, 97, 98, 99, 99.9, 99.99, 777, 888, 997, 998, 999, 999.9, 999.99, 7777, 8888, 9997, 9998})
_HIGH |= {9999, 77777, 88888, 99999, 999999}
_LOW = frozenset({-1, -7, -8, -9, -77, -88, -98, -99, -99.9, -777, -888, -999, -999.9, -9999, -99999})
USUAL_CODES = frozenset(map(as_text, {*_LOW, *_HIGH, 0, 7, 8, 9}))
_AMONG_WORDS = [as_text(code) for code in (-9, -99, -999, -9999, 99, 999, 9999)]
_NULL_FLAVOURS = ("UNK", "NASK", "ASKU", "NAVU")  # of HL7, which REDCap exports. Its others may be words too.
_MISSING_WORDS = sorted({*MISSING_WORDS, *map(str.lower, _NULL_FLAVOURS), "ni", "nav", "msk", "inv"} - {*DASHES})
_NON_ANSWER = re.compile(r"((refused|declined|do(n.?t| not) know|not sure|no answer|not asked)( ?/ ?| or )?)+", re.I)
_NEVER_ZERO = re.compile(
    r"\b(chol(esterol)?|totchol|[hl]dl|glucose|bmi|body mass|height|weight|sodium|potassium|albumin|creatinine"
    r"|ha?emoglobin|ha?ematocrit|temp(erature)?|skin ?(fold|thickness)|waist)\b"
)
_SELDOM_ZERO = re.compile(r"\b([sd]?bp|(sys|dias?|mean|t?rest) ?bps?|pressure|systolic|diastolic|pulse|heart rate)\b")
_MAY_BE_ZERO = re.compile(
    r"\b(change|diff(erence)?|delta|loss|gain|dose|intake|urine|urinary|infusion|support|score)\b"
)
_COUNTED = re.compile(r"\b(pain|vas|nrs|apgar|score|n|num|number|count|days|nights|hours|times|visits|stay|los)\b")
_FEWEST_OTHERS = 20  # Fewer values don't show where a column's range ends.
_TOP_GRADE = 4
_FEW_ANSWERS = 12
_HEAP = 5
_SEVERAL_COLUMNS = 3
_HEAPED = "Far more patients have it than any value near it"


class Suspect(NamedTuple):
    codes: tuple[str, ...]
    credences: Credences
    evidence: str = ""


class FileCodes(NamedTuple):
    declared: frozenset[float] = frozenset()  # by a footnote or a label
    shared: frozenset[str] = frozenset()  # plain from the values

    def weigh(self, suspect: Suspect) -> tuple[Credence, str]:
        """With the evidence, as a sentence."""
        codes, credences, evidence = suspect
        if set(map(as_text, self.declared)) >= set(codes):
            return credences.declared, f"{evidence}, and the file's notes give it as a code."
        # Where 9 is "don't know", so is 99, and 7 is "refused".
        akin = credences.alone > NO and not set(map(_family, codes)).isdisjoint(map(_family, self.shared))
        if akin or not self.shared.isdisjoint(codes):
            return credences.shared, f"{evidence}, and other columns use such a code."
        return credences.alone, f"{evidence}."


def shared_codes(columns: Iterable[Sequence[Suspect]]) -> frozenset[str]:
    """Those that are plain in one column, probable in two, or stand apart in several."""
    weights = {SURE: _SEVERAL_COLUMNS, LIKELY: _SEVERAL_COLUMNS / 2, UNLIKELY: 1, NO: 0}
    totals: Counter[str] = Counter()
    for suspects in columns:
        for codes, credences, _ in suspects:
            if credences.shared == SURE:
                totals.update(dict.fromkeys(codes, 2 * weights[credences.alone]))
    return frozenset(code for code, total in totals.items() if total >= 2 * _SEVERAL_COLUMNS)


def _family(code: str) -> str:
    return "negative" if code.startswith("-") else "positive" if code.isdecimal() and code != "0" else code


def suspect_words(cells: Cells) -> list[Suspect]:
    """Of text or categories."""
    if (levels := cells.levels) is None:
        return []
    found = []
    if cells.origin == "text" and len(words := levels[levels.str.lower().isin(_MISSING_WORDS)]):
        if len(words_among(levels)) == len(words) < len(levels):
            return [Suspect(tuple(words.tolist()), _PLAIN)]
        found += [Suspect((word,), _PLAIN) for word in words.tolist() if word in _NULL_FLAVOURS]
    if not 2 < len(levels) <= _FEW_ANSWERS:
        return found
    texts = levels.tolist()
    if refusals := tuple(filter(_NON_ANSWER.fullmatch, texts)):
        found += [Suspect(refusals, _PROBABLE, "It is no answer to the question")] * (len(texts) - len(refusals) > 1)
    if cells.origin == "text" and (codes := tuple(text for text in texts if text in _AMONG_WORDS)):
        credences = _PLAIN if len(words_among(levels)) == len(texts) - len(codes) > 1 else _NEEDS_SUPPORT
        found.append(Suspect(codes, credences, "It is a usual code for that"))
    return found


def suspect_numbers(cells: Cells, column: Named, declared: frozenset[float]) -> list[Suspect]:
    if cells.levels is not None or cells.origin != "number" or not cells.n_known:
        return []
    found = []
    if plain := _plain_codes(cells):
        found.append(Suspect(tuple(map(as_text, plain)), _PLAIN))
        cells = replace(cells, values=cells.values[~np.isin(cells.values, plain)])
    for side, usual in (-1, _LOW), (1, _HIGH):
        codes = usual | {code for code in declared if not 0 <= code <= 9}
        if cells.bounds[side > 0] in codes and (ends := list(_at_an_end(cells.known(), codes, side))):
            found += ends
            gone = [float(code) for suspect in ends for code in suspect.codes]
            cells = replace(cells, values=cells.values[~np.isin(cells.values, gone)])
    return [*found, *_after_a_scale(cells, column), *_heaps_within(cells), *_lone_zero(cells, column)]


def _plain_codes(cells: Cells) -> list[float]:
    """Those that no honest value could be taken for."""
    if cells.bounds[0] not in _LOW and cells.bounds[1] not in _HIGH:
        return []
    values = cells.known()
    low, high = _outermost(values, _LOW, -1), _outermost(values, _HIGH, 1)
    # An honest value may itself be such a number, as 88 is among ages, so the innermost are given up in turn.
    for n_low, n_high in sorted(np.ndindex(len(low) + 1, len(high) + 1), key=sum, reverse=True)[:-1]:
        rest = values[~np.isin(values, low[:n_low] + high[:n_high])]
        if len(rest) < _FEWEST_OTHERS or rest.min() == rest.max():
            continue
        ends = [codes[:n] for codes, n in ((low, n_low), (high, n_high)) if n]
        if all(_is_plain(codes[-1], int(np.isin(values, codes).sum()), rest) for codes in ends):
            return sorted(low[:n_low] + high[:n_high])
    return []


def _outermost(values: Floats, codes: frozenset[float], side: int) -> list[float]:
    """The run of codes at one end of the range, from the outside in."""
    found: list[float] = []
    while len(values) and len(found) < 4 and (end := float(values.max() if side > 0 else values.min())) in codes:
        found.append(end)
        values = values[values != end]
    return found


def _is_plain(code: float, count: int, rest: Floats) -> bool:
    """The more often it stands beyond an empty stretch, the shorter that stretch need be."""
    low, high = rest.min(), rest.max()
    if code == -1:  # Not in a scale of −1, 0 and 1, nor in a difference.
        return count > 1 and low > 0.2 * (high - low) + 1
    if code < 0 <= low:  # The only negative value.
        return count > 1 or low - code > 0.2 * (high - low)
    stretch = (low - code if code < 0 else code - high) / (high - low)
    return abs(code) > 1.5 * max(-low, high) and stretch > (3 if count == 1 else 1 if count < _HEAP else 0.5)


def _at_an_end(values: Floats, codes: frozenset[float], side: int) -> Iterator[Suspect]:
    """The innermost code of the run that is suspect, together with those beyond it."""
    run = _outermost(values, codes, side)
    for n in range(len(run), 0, -1):
        rest = values[side * values < side * run[n - 1]]
        if len(rest) and (verdict := _beside_the_rest(run[n - 1], len(values) - len(rest), rest)):
            yield Suspect(tuple(map(as_text, sorted(run[:n]))), *verdict)
            return


def _beside_the_rest(code: float, count: int, rest: Floats) -> tuple[Credences, str] | None:
    low, high = float(rest.min()), float(rest.max())
    if code < 0 <= low:
        on_a_scale = code == -1 and high <= 1
        return _POSSIBLE if on_a_scale else _NEEDS_SUPPORT if code == -1 else _PROBABLE, "No other value is negative"
    gap = max(low - code, code - high)
    could_be_real = abs(code) < 100 and abs(code) < 1.5 * max(-low, high)  # as an age of 99 could
    if could_be_real and (gap < 2 or gap < 0.1 * (high - low)):
        return None
    distinct, counts = np.unique(rest, return_counts=True)
    if count >= _HEAP and count > 3 * counts[np.abs(distinct - code).argsort()[:_HEAP]].mean():
        return Credences(UNLIKELY, LIKELY, SURE) if could_be_real else _PROBABLE, _HEAPED
    if gap > (high - low) * (0.5 if count > 1 else 2):
        return Credences(UNLIKELY, UNLIKELY, LIKELY) if could_be_real else _APART, "It lies far from the other values"
    credences = Credences(NO, UNLIKELY, UNLIKELY) if could_be_real else _NEEDS_SUPPORT if count > 2 else _POSSIBLE
    return credences, "It lies beyond the other values, but could be real"


def _after_a_scale(cells: Cells, column: Named) -> Iterator[Suspect]:
    """7, 8 or 9 after a short scale with no step left out, as in 1 = yes, 2 = no, 7 = refused, 9 = not known."""
    low, high = cells.bounds
    if low not in (0, 1) or high not in (7, 8, 9):
        return
    first = cells.known(GLANCE)
    if (first % 1).any() or np.isin([6, high - 1, 7], first).all() or ((values := cells.known()) % 1).any():
        return
    counts = np.bincount(values.astype(np.intp), minlength=11)
    top = int(low + counts[int(low) :].argmin() - 1)
    codes = (top + 1 + np.flatnonzero(counts[top + 1 :])).tolist()
    n_coded = int(counts[top + 1 :].sum())
    if not codes or codes[0] < 7 or top == low or (codes != [9] and 2 * n_coded > len(values)):
        return
    # A count thins out before it stops, and a scale just ends.
    ends = top - low == 1 or counts[top] >= min(2 * _HEAP, max(_HEAP, len(values) / 20))
    usual = 9 in codes and (top - low == 1 or n_coded >= _HEAP) and len(values) - n_coded >= _FEWEST_OTHERS
    if top - low > 1 and is_named(column, _COUNTED):
        credences = Credences(UNLIKELY if ends and usual else NO, UNLIKELY, LIKELY)
    elif usual and top <= _TOP_GRADE and (ends or codes == [9]):
        credences = _PLAIN
    elif not ends:
        credences = _POSSIBLE
    elif top <= _TOP_GRADE + 1:
        credences = _PROBABLE if 9 in codes and n_coded > 1 else _APART
    else:
        credences = Credences(UNLIKELY, LIKELY, SURE)
    yield Suspect(tuple(map(str, codes)), credences, f"The other values run from {low:.0f} to {top}")


def _heaps_within(cells: Cells) -> Iterator[Suspect]:
    """999 among triglycerides, some of which are higher."""
    for code in 999, 9999:
        count = np.count_nonzero(cells.values == code) if cells.bounds[0] < code < cells.bounds[1] else 0
        if count >= _HEAP and 2 * count > np.count_nonzero(np.abs(cells.values - code) <= 5):
            yield Suspect((str(code),), _NEEDS_SUPPORT, _HEAPED)


def _lone_zero(cells: Cells, column: Named) -> Iterator[Suspect]:
    """A zero far below a measurement. Only the name can tell a cholesterol that wasn't measured from no dose."""
    if cells.bounds[0] != 0:
        return
    for values in map(cells.known, (GLANCE, None)):
        rest = values[values > 0]
        if (rest == 1).any() or (rest < 0.01 * cells.bounds[1]).any():
            return
    distinct = np.unique(rest)
    if len(rest) < _FEWEST_OTHERS or len(distinct) < 2 * _HEAP or distinct[0] < 3 * np.median(np.diff(distinct)):
        return
    lowest, middle = np.quantile(rest, [0.05, 0.5])
    if lowest < 0.3 * middle or is_named(column, _MAY_BE_ZERO):
        return
    credence = SURE if is_named(column, _NEVER_ZERO) else LIKELY if is_named(column, _SELDOM_ZERO) else UNLIKELY
    alone = NO if credence == UNLIKELY and distinct[0] < 0.25 * middle else credence
    yield Suspect(("0",), Credences(alone, credence, SURE), "The other values start well above it")
