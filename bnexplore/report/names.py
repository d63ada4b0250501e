"""Users' names, in file formats that can't hold every character."""

from collections.abc import Callable, Iterable


def distinct(texts: Iterable[str], spell: Callable[[str], str], fold: Callable[[str], str] = str) -> dict[str, str]:
    """Each text as `spell` gives it, numbered where two would be alike. One that needs no change keeps its name."""
    originals, spelt, taken = list(texts), {}, set()
    for text in sorted(originals, key=lambda text: spell(text) != text):
        name, number = spell(text), 1
        while fold(name) in taken:
            number += 1
            name = f"{'x' * spell(text).isdecimal()}{spell(text)}_{number}"
        spelt[text] = name
        taken.add(fold(name))
    return {text: spelt[text] for text in originals}


def one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split()) or "_"
