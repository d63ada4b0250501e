"""Small pieces of English that sentences share."""

import re
from collections.abc import Iterable

_LONGEST = 80


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """Such as "1 link" and "1,200 links"."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def listed(items: Iterable[str], conjunction: str = "and", most: int | None = None) -> str:
    """Such as "a, b and c", or with `most=2`, "a, b and 5 more"."""
    names = list(items)
    if most is not None and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return "".join(names) if len(names) < 2 else f"{', '.join(names[:-1])} {conjunction} {names[-1]}"


def quoted(texts: Iterable[object], most: int | None = None, conjunction: str = "and") -> str:
    """`listed`, for users' names and cells: each in quotation marks, and cut short if it is very long."""
    shown = (text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…" for text in map(str, texts))
    return listed((f"“{text}”" for text in shown), conjunction, most)


def words_of(name: str) -> list[str]:
    """The words of a header, however it is written: `PatientID`, `patient_id`, "Patient ID"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def percent(probability: float) -> str:
    """Never 0% or 100%, which no table of patients can show."""
    text = f"{probability:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text)


def p_value_text(p: float) -> str:
    """As a journal prints it."""
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"
