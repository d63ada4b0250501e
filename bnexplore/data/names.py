"""What a column's name suggests. A name only supports what the values show, since any list misses the next file's."""

import re
from typing import Protocol

from bnexplore.core.wording import words_of

QUANTITY = re.compile(
    r"\b(n|num|number|count|total|times|visits?|admissions?|stay|los|age|hours?|days?|weeks?|months?|years?|yrs?|size"
    r"|score|scale|index|points?|pain|vas|nrs|apgar|grade|stage|class|level|severity|risk|dose|freq(uency)?|rate)\b"
)
DEATH = re.compile(r"\b(death|died|dead|deceased|mortality|dth|os|vital)\b")
CENSORING = re.compile(r"\bcens(or(ed|ing)?)?\b")
STATUS = re.compile(
    rf"{DEATH.pattern}(?<!\bos)(?<!\bvital)|{CENSORING.pattern}|\b(event|relapsed?|recur(rence)?|progression|endpoint)\b"
    r"|^([a-z]|fu|os|pfs|dfs|rfs|vital|survival|follow ?up)? ?stat(us)?$|^(outcome|delta|os|pfs|dfs|rfs)$"
)
_NO_EVENT = re.compile(
    r"(0|n|false|absent|neg|negative|normal|benign|alive|living|survived|healthy|control|censored)$|no(n|t|[\W_]|$)"
    r"|0[\W_]+[a-z]",
    re.I,
)


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def label(self) -> str: ...


def plain_names(column: Named) -> list[str]:
    """Its name and its label, each as lower-case words."""
    return [" ".join(words_of(name)) for name in dict.fromkeys((column.name, column.label))]


def is_named(column: Named, pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.search, plain_names(column)))


def means_no_event(level: str) -> bool:
    return bool(_NO_EVENT.match(level))
