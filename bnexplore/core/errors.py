"""The one exception that bad input raises."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The input can't be used. The message names the cause and the remedy."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest known one or else the first few."""
    names = list(known)
    by_folded = {candidate.casefold(): candidate for candidate in names}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    if nearest:
        return InputError(f"There is no {kind} named “{name}”. Did you mean “{by_folded[nearest[0]]}”?")
    listed = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
    return InputError(f"There is no {kind} named “{name}”. Choose from: {listed}.")


def check_names(names: Iterable[str], known: Iterable[str]) -> None:
    """Refuse the first name that isn't a known variable."""
    known = dict.fromkeys(known)
    for name in names:
        if name not in known:
            raise unknown_name("variable", name, known)
