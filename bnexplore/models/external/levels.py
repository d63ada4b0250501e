"""Which of the first table's levels each of the second's stands for."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from bnexplore.core.arrays import Floats, Ints

_SYNONYMS = (
    {"yes": "yes y true 1 present positive pos", "no": "no n false 0 absent negative neg"},
    {"male": "male m man men", "female": "female f woman women"},
    {numeral: f"{numeral} {number}" for number, numeral in enumerate(("i", "ii", "iii", "iv", "v"), 1)},
)
_RANGE = re.compile(r"(?P<sign>[<>]=?)?(?P<first>\d+(\.\d+)?)((-|to)(?P<last>\d+(\.\d+)?)|(?P<plus>\+))?[^\d<>]*")
_MEANINGS = [{word: meaning for meaning, words in it.items() for word in words.split()} for it in _SYNONYMS]


def folded(text: str) -> str:
    """Without case, spaces and the punctuation that carries no meaning. "ER-" and "ER+" stay apart."""
    text = re.sub(r"(?<=[^\W\d])[-.](?=[^\W\d])", "", text.casefold().replace("≤", "<=").replace("≥", ">="))
    return re.sub(r"[\s_]", "", text.replace("–", "-"))


def is_numeral(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(\.\d+)?", text))


def pair_levels(found: Sequence[str], known: Mapping[str, str]) -> dict[str, str]:
    """`known` gives the level of each text that the first table had, before and after merging."""
    spellings = {text: folded(text) for text in (*found, *known)}
    pairs = _sharing(spellings, found, known) | {text: known[text] for text in found if text in known}
    for meanings in _MEANINGS:
        if all(text in meanings for text in spellings if is_numeral(text)):  # 1 is "yes" beside 0, but not beside 2.
            keys = {text: meanings[spelt] for text, spelt in spellings.items() if spelt in meanings}
            if len({keys[text] for text in known if text in keys}) > 1:
                pairs = _sharing(keys, found, known) | pairs
    return pairs


def _sharing(keys: Mapping[str, str], found: Sequence[str], known: Mapping[str, str]) -> dict[str, str]:
    """Each text whose key is that of just one level."""
    levels = defaultdict(set)
    for text in known.keys() & keys.keys():
        levels[keys[text]].add(known[text])
    return {text: min(levels[keys[text]]) for text in found if text in keys and len(levels[keys[text]]) == 1}


def ranges_holding(values: Floats, levels: Sequence[str]) -> Ints | None:
    """The level of each number, or −1, if the levels are ranges such as "≤ 20" and "20–50" that leave no doubt."""
    claims = np.zeros((len(levels), len(values)), np.int8)
    for claim, level in zip(claims, levels, strict=True):
        if not (found := _RANGE.fullmatch(folded(level))) or bool(found["sign"]) == bool(
            found["last"] or found["plus"]
        ):
            return None
        bound = float(found["first"])
        if found["last"]:
            claim[:] = (bound <= values) & (values <= float(found["last"]))
        else:  # An end that a sign gives to one range is not the next one's.
            signs = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
            claim[:] = 2 * signs[found["sign"] or ">="](values, bound)
    strongest = claims.max(axis=0)
    if (((claims == strongest).sum(axis=0) != 1) & ~np.isnan(values)).any():
        return None
    return np.where(strongest > 0, claims.argmax(axis=0), -1)
