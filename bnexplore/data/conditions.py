"""Conditions that a row must meet to be analysed, such as an age of at least 18: their form, and how they are typed."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.wording import quoted

RELATIONS = {
    ">=": "is at least",
    ">": "is above",
    "<=": "is at most",
    "<": "is below",
    "=": "is",
    "!=": "is not",
}
AMONG_VALUES = ("=", "!=")
_SPELLINGS = {"≥": ">=", "≤": "<=", "==": "=", "≠": "!=", "<>": "!="}
_RELATION = "|".join(sorted(RELATIONS | _SPELLINGS, key=len, reverse=True))
_EXAMPLES = "Write each condition by itself, as in “age >= 18”, “sex = F” or “stage = III; IV”."


class Condition(NamedTuple):
    relation: str
    values: tuple[str, ...]

    def describe(self, label: str) -> str:
        """Such as "Age is at least 18"."""
        values = quoted(self.values, conjunction="or") if self.relation in AMONG_VALUES else self.values[0]
        return f"{label} {RELATIONS[self.relation]} {values}"


def as_condition(given: Any) -> Condition:
    """From text such as ">= 18", or from a relation and its values."""
    if isinstance(given, str) and (typed := re.fullmatch(rf"\s*({_RELATION})(.*)", given, re.DOTALL)):
        texts = (re.sub(r"""^(["'“])(.*)["'”]$""", r"\2", value.strip()) for value in typed[2].split(";"))
        given = _SPELLINGS.get(typed[1], typed[1]), list(filter(None, texts))
    match given:
        case (str(relation), [*values]) if (
            relation in RELATIONS
            and all(isinstance(value, str) for value in values)
            and (len(values) == 1 or (values and relation in AMONG_VALUES))
        ):
            return Condition(relation, tuple(values))
    raise InputError(f"{quoted([given])} is no condition on rows. {_EXAMPLES}")


def named_condition(text: object, names: Iterable[str]) -> tuple[str, Condition]:
    """From "age >= 18". A column's name may itself hold such a sign, so the longest that fits is taken."""
    text, names = str(text).strip(), list(names)
    signs = [found.start() for found in re.finditer(_RELATION, text)]
    for place in reversed(signs):
        if (name := text[:place].strip()) in names:
            return name, as_condition(text[place:])
    if signs and signs[0]:
        raise unknown_name("column", text[: signs[0]].strip(), names)
    raise InputError(f"{quoted([text])} is no condition on rows. {_EXAMPLES}")
