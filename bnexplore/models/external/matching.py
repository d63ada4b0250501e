"""One column of the second table in the first table's terms: its levels, its unit and its missing values.

Whatever is changed gets a sentence. A column that may hold something else is not compared until the user pairs it.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.wording import counted, listed, quoted
from bnexplore.data.cells import Cells
from bnexplore.data.codes import GAP, MAX_LEVELS, level_sizes
from bnexplore.data.column import Column
from bnexplore.data.sheet import Edit, as_text
from bnexplore.models.external.levels import folded, is_numeral, pair_levels, ranges_holding
from bnexplore.models.external.sources import Counterpart, unit_of
from bnexplore.models.external.units import conversion, look_unlike

_MOST_WORDS = 0.2  # of a measurement's cells
_MOST_UNSEEN, _MOST_UNSEEN_OUTCOMES = 0.5, 0.05  # of the patients
_MOST_CODES, _MOST_IN_A_RANGE = 10, 0.95
_SURELY_SEEN = 5  # patients expected at a level, for its absence to count
_MIRRORED, _FAR = 0.1, 0.35  # between two tables' shares of a level
_USUAL_CODE = re.compile(r"-[1789]|-?(7{2,}|8{2,}|9{2,}[78]?)(\.9+)?")

Remedy = Literal["column", "levels", "factor"]


class Match(NamedTuple):
    first: Column
    source: str | None  # its column in the second table
    second: Column | None  # None if it is not compared, which the last of the `notes` explains
    notes: tuple[str, ...] = ()
    remedy: Remedy | None = None  # what the user could give, to have it compared
    levels: tuple[tuple[str, str | None], ...] = ()  # the second table's, each with the level that it is read as
    offered: tuple[str, ...] = ()  # the levels that they may be read as
    converted: bool = False
    codes: tuple[str, ...] = ()  # for “not known”, that only the second table uses


class Wishes(NamedTuple):
    """What the user has said about the variable."""

    edit: Edit
    levels: Mapping[str, str]
    factor: float | None
    role: Literal["outcome", "time"] | None


def match_column(first: Column, found: Counterpart | None, wishes: Wishes) -> Match:
    if wishes.levels and first.levels is None:
        raise InputError(f"“{first.label}” is a measurement, so it has no levels to pair. Give it a factor instead.")
    if wishes.factor and first.levels is not None:
        raise InputError(f"“{first.label}” is categorical, so it takes no factor. Pair its levels instead.")
    if found is None:
        return Match(first, None, None, remedy="column")
    match = Match(first, found.name, None, codes=found.own_codes)
    if found.cells.n_known:
        match = (_measured if first.levels is None else _levelled)(match, found, wishes)
    if match.remedy:
        return match
    n_rows, known = len(found.cells.values), int((~match.second.missing).sum()) if match.second else 0
    if not known or (2 * known < n_rows and not (wishes.role or first.asked_for)):
        return _refused(match, f"{n_rows - known:,} of the second table's {n_rows:,} rows lack it.", None)
    return match


def _noted(match: Match, text: str) -> Match:
    return match._replace(notes=(*match.notes, f"{quoted([match.first.label])} {text}"))


def _refused(match: Match, why: str, remedy: Remedy | None) -> Match:
    return _noted(match, f"is not compared: {why}")._replace(second=None, remedy=remedy)


def _measured(match: Match, found: Counterpart, wishes: Wishes) -> Match:
    first, cells, values = match.first, found.cells, found.cells.values
    if cells.levels is not None:
        numbers = pd.to_numeric(pd.Series(cells.levels), errors="coerce").to_numpy(np.float64, na_value=np.nan)
        values = np.append(np.where(np.isfinite(numbers), numbers, np.nan), np.nan).take(cells.values)
        if len(texts := cells.values[np.isnan(values) & ~cells.missing]):
            words = quoted(cells.levels[np.unique(texts)], 3)
            if len(texts) > _MOST_WORDS * cells.n_known:
                return _refused(match, f"it is a measurement, but the second table has {words}.", "column")
            match = _noted(match, f"has {words} in the second table, read as “not known” ({_patients(len(texts))}).")
    ours = first.cells[~first.missing]
    unit, factor = unit_of(first.name, first.label, first.unit), wishes.factor
    if factor is None:
        factor = conversion(found.unit, unit, f"{first.name} {first.label}")
    if factor is None and unit and found.unit and folded(unit) != folded(found.unit):
        return _refused(match, f"it is in {unit} in the first table, and in {found.unit} in the second.", "factor")
    if codes := _stray_codes(ours / (factor or 1), values[~np.isnan(values)], wishes.edit):
        values = np.where(np.isin(values, codes), np.nan, values)
        match = match._replace(codes=(*match.codes, *map(as_text, codes)))
    if factor and factor != 1:
        how = "as you asked" if wishes.factor else f"from {found.unit} to {unit}"
        values, match = values * factor, _noted(match, f"is multiplied by {factor:.4g} in the second table, {how}.")
    theirs = values[~np.isnan(values)]
    if not len(theirs):
        return match
    if wishes.role == "time" and (theirs < 0).any():
        return _refused(
            match, f"it is negative in {counted(int((theirs < 0).sum()), 'row')} of the second table.", None
        )
    if look_unlike(ours, theirs, wishes.role == "time"):
        medians = f"its median is {_number(np.median(ours))} in the first table and {_number(np.median(theirs))}"
        if wishes.factor is None:
            why = f"{medians} in the second. That is another unit, or very different patients."
            return _refused(match, why, "factor")
        match = _noted(match, f"is compared as you asked, though {medians} in the second.")
    return match._replace(second=replace(first, cells=values + 0.0), converted=factor not in (None, 1))


def _stray_codes(first: Floats, second: Floats, edit: Edit) -> list[float]:
    """Usual codes far beyond both tables' other values. The second table alone may be too small to show that."""
    codes = []
    for end in sorted({float(second.min()), float(second.max())}) if len(second) else ():
        rest = second[second != end]
        if len(rest) and _USUAL_CODE.fullmatch(as_text(end)) and as_text(end) not in edit.real_values:
            low, high = min(first.min(), rest.min()), max(first.max(), rest.max())
            if end < 0 <= low or max(low - end, end - high) > high - low:
                codes.append(end)
    return codes


def _levelled(match: Match, found: Counterpart, wishes: Wishes) -> Match:
    first, levels = match.first, match.first.levels or ()
    places, texts = as_texts(found.cells)
    measured = found.cells.levels is None and len(texts) > _MOST_CODES and not wishes.levels
    groups = ranges_holding(found.cells.values, levels) if measured else None
    # In another unit, nearly all would fall in one range.
    if groups is not None and np.bincount(groups[groups >= 0]).max() < _MOST_IN_A_RANGE * found.cells.n_known:
        places, texts = groups, list(levels)
        match = _noted(match, f"is a measurement in the second table, and is cut into {quoted(levels, 5)}.")
    counts = dict(zip(texts, np.bincount(places + 1, minlength=len(texts) + 1)[1:].tolist(), strict=True))
    seen, total = [text for text in texts if counts[text]], found.cells.n_known
    if len(seen) > 2 * MAX_LEVELS:
        why = f"it has {len(levels)} levels in the first table, and {len(seen):,} different values in the second."
        return _refused(match, why, "column")
    sizes = dict(zip(levels, level_sizes(first.cells, len(levels)).tolist(), strict=True))
    # A level that no patient had tells the model nothing. An outcome's is still known not to be the event.
    offered = tuple(level for level in levels if sizes[level] or wishes.role)
    known = {level: level for level in offered}
    known |= {text: group for group, members in wishes.edit.merge if group in known for text in members}
    for text, level in wishes.levels.items():
        if text not in counts:
            raise unknown_name(f"level of “{found.name}” in the second table", text, seen)
        if level and level not in known:
            raise unknown_name(f"level of “{first.label}”", level, known)
    pairs = pair_levels(seen, known) | {text: known.get(level, "") for text, level in wishes.levels.items()}
    match = match._replace(levels=tuple((text, pairs.get(text) or None) for text in seen), offered=offered)
    codes = [text for text in seen if text not in pairs and _is_code_beside(text, levels)]
    match = match._replace(codes=(*match.codes, *codes))
    unseen, total = [text for text in seen if text not in (*pairs, *codes)], total - sum(map(counts.__getitem__, codes))
    n_unseen, shared = sum(counts[text] for text in unseen), set(pairs.values())
    expected = {level: size * total / sum(sizes.values()) for level, size in sizes.items() if level not in shared}
    # Codes 1 and 2 against 0 and 1 share a number, but not its meaning.
    shifted = any(map(is_numeral, unseen)) and max(expected.values(), default=0) >= _SURELY_SEEN
    if shifted or n_unseen > total * (_MOST_UNSEEN_OUTCOMES if wishes.role else _MOST_UNSEEN):
        ours = quoted((level for level in levels if sizes[level]), 5)
        return _refused(match, f"it has {ours} in the first table, and {quoted(seen, 5)} in the second.", "levels")
    if respelt := [text for text in seen if pairs.get(text) and known.get(text) != pairs[text]]:
        readings = listed((f"{quoted([text])} as {quoted([pairs[text]])}" for text in respelt), most=4)
        match = _noted(match, f"is coded differently in the second table, which is read with {readings}.")
    if unseen:
        text = f"has {quoted(unseen, 4)} only in the second table, read as “not known” ({_patients(n_unseen)})."
        match = _noted(match, text)
    numbers = [levels.index(pairs[text]) if pairs.get(text) else GAP for text in texts]
    second = replace(first, cells=np.array([*numbers, GAP], np.uint8).take(places))
    return (match if wishes.levels else _asked_if_reversed(match, second, seen))._replace(second=second)


def _is_code_beside(text: str, levels: tuple[str, ...]) -> bool:
    """−1 may be a coding of “no”, and 9 the next step of a scale."""
    if text == "9":
        return all(float(level) < 7 for level in levels if is_numeral(level))
    return text != "-1" and bool(_USUAL_CODE.fullmatch(text))


def as_texts(cells: Cells) -> tuple[Ints, list[str]]:
    """Each cell's place among the distinct texts, or −1."""
    if cells.levels is not None:
        return cells.values.astype(np.int64), cells.levels.tolist()
    places, numbers = pd.factorize(cells.values, sort=True)
    return places, [*map(as_text, numbers.tolist())]


def _asked_if_reversed(match: Match, second: Column, texts: list[str]) -> Match:
    """Two numbers may be the same codes with their meanings swapped, which only their shares can hint at."""
    if not len(second.levels or ()) == len(texts) == 2 or not all(map(is_numeral, texts)) or second.missing.all():
        return match
    ours, theirs = (float(it.cells[~it.missing].mean()) for it in (match.first, second))
    if abs(ours - theirs) < _FAR or abs(ours + theirs - 1) > _MIRRORED:
        return match
    shares = f"in {ours:.0%} of the first table's patients and {theirs:.0%} of the second's"
    return _noted(match, f"is “{(second.levels or ())[1]}” {shares}. Check that its codes mean the same in both.")


def _patients(number: int) -> str:
    return counted(number, "patient")


def _number(value: float) -> str:
    return (f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}").replace("-", "−")


def described(column: Column | None) -> str:
    """A measurement's median and quartiles, or the shares of the first levels."""
    if column is None or column.missing.all():
        return ""
    if column.levels is None:
        low, middle, high = map(_number, np.nanquantile(column.cells, [0.25, 0.5, 0.75]).tolist())
        return f"{middle} ({low} to {high}) {column.unit}".rstrip()
    sizes = level_sizes(column.cells, len(column.levels))
    shares = [f"{level}: {size / sizes.sum():.0%}" for level, size in zip(column.levels, sizes, strict=True) if size]
    return ", ".join(shares[:5]) + ", …" * (len(shares) > 5)
