"""The missing codes that a file declares in words, as in "999 = not recorded"."""

import re
from collections.abc import Iterable

_NUMBER = r"(?<![\w.])-?\d+(?:\.\d+)?(?![\w%]|\.\d)"
_NUMBERS = rf"({_NUMBER}(?:\s*(?:/|&|,|and|or)\s*{_NUMBER}){{0,5}})"
_UNKNOWN = (
    r"\b(?:missing|unknown|refused|n/a|no (?:data|answer|response)|do(?:n.?t| not) know"
    r"|not (?:known|recorded|measured|done|available|applicable|asked|assessed|tested|reported|stated))\b"
)
# A bare "12 missing" or "Missing: 12" is a count.
_CODE_FIRST = re.compile(rf"{_NUMBERS}\s*(?:[=:–]|- |means?|indicates?|denotes?|stands? for)\s*(?:data )?{_UNKNOWN}")
_CODE_LAST = re.compile(rf"{_UNKNOWN}[a-z ]{{0,20}}?(?:=|coded(?: as)?|(?:entered|recorded|shown) as)\s*{_NUMBERS}")


def declared_codes(texts: Iterable[object]) -> frozenset[float]:
    found: set[float] = set()
    for text in texts:
        plain = re.sub('["“”]', "", str(text).casefold().replace("−", "-"))
        for numbers in _CODE_FIRST.findall(plain) or _CODE_LAST.findall(plain):
            found.update(map(float, re.findall(_NUMBER, numbers)))
    return frozenset(found)
