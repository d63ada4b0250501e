"""Small pieces of English that sentences share."""

from collections.abc import Iterable


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """Such as "1 link" and "1,200 links"."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def listed(items: Iterable[str], conjunction: str = "and", most: int | None = None) -> str:
    """Such as "a, b and c", or with `most=2`, "a, b and 5 more"."""
    names = list(items)
    if most is not None and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} more"]
    return "".join(names) if len(names) < 2 else f"{', '.join(names[:-1])} {conjunction} {names[-1]}"


def percent(probability: float) -> str:
    """Never 0% or 100%, which no table of patients can show."""
    text = f"{probability:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text)
