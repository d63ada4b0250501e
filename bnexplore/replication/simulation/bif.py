"""Reads the Bayesian Interchange Format.

pgmpy's reader takes seconds to import, reads a missing row as zeros, and allocates a table of any size that a file asks
for. This one gives the same tables for a sound file, and a sentence for any other.
"""

import math
import re
from collections.abc import Iterator

import numpy as np

from bnexplore.core.arrays import Floats
from bnexplore.core.errors import InputError
from bnexplore.data.codes import MAX_LEVELS
from bnexplore.graphs.knowledge import find_cycle

Levels = dict[str, tuple[str, ...]]
Family = tuple[tuple[str, ...], tuple[str, ...], Floats]  # levels, parents, [parent configuration, level]

MAX_CELLS = 2_000_000
_ROUNDING = 0.02  # by which a row may miss a total of 1
_LONGEST_QUOTE = 40
_COMMENT = re.compile(r'("[^"\n]*+")|//[^\n]*+|/\*.*?(?:\*/|\Z)', re.DOTALL)
_PROPERTY = re.compile(r'(?<=[{;])\s*+property\s(?:"[^"]*+"|[^;"}])*+;?')
_BLOCK = re.compile(r"\s*+(network|variable|probability)\b([^{}]*+)\{((?:[^{}]++|\{[^{}]*+\})*+)\}\s*+;?")
_TYPE = re.compile(r"\s*+type\s++discrete\s*+\[\s*+(\d{1,9})\s*+\]\s*+\{([^{}]*+)\}[\s;]*+")
_ROW = re.compile(r"\s*+(?:(table|default)\s|\((.*)\))([^()]*+)", re.DOTALL)


def read_families(text: str) -> dict[str, Family]:
    """Sorted by name."""
    blocks = list(_blocks(_PROPERTY.sub("", _COMMENT.sub(lambda found: found[1] or " ", text))))
    levels: Levels = {}
    for name, body in ((head.strip('"'), body) for kind, head, body in blocks if kind == "variable"):
        if name in levels:
            raise _fault(name, "is declared twice")
        levels[name] = _levels(name, body)
    if not levels:
        raise InputError("This file declares no variables. Choose a network in BIF, the Bayesian Interchange Format.")
    known = {name.casefold(): name for name in levels} | {name: name for name in levels}
    families: dict[str, Family] = {}
    cells = 0
    for head, body in ((head, body) for kind, head, body in blocks if kind == "probability"):
        name, *parents = _family_names(head, known)
        if name in families:
            raise _fault(name, "has two probability tables")
        cells += math.prod(len(levels[member]) for member in (name, *parents))
        if cells > MAX_CELLS:
            raise InputError(f"The network's tables hold over {MAX_CELLS:,} probabilities. Choose a smaller network.")
        families[name] = levels[name], tuple(parents), _table(name, parents, body, levels)
    if missing := sorted(levels.keys() - families.keys()):
        raise _fault(missing[0], "has no probability table")
    if cycle := find_cycle([(parent, name) for name, (_, given, _) in families.items() for parent in given]):
        raise InputError(f"The network's arrows form a cycle: {cycle}. Remove one of them from the file.")
    return dict(sorted(families.items()))


def _blocks(text: str) -> Iterator[tuple[str, str, str]]:
    place = 0
    while block := _BLOCK.match(text, place):
        yield block[1], block[2].strip(), block[3]
        place = block.end()
    if rest := text[place:].strip():
        raise InputError(
            f"This file can't be read as BIF from “{_excerpt(rest)}” on. "
            "Choose a whole network in the text form of BIF, with its variable and probability blocks."
        )


def _words(text: str) -> list[str]:
    """Commas separate names if there are any; otherwise spaces do."""
    pattern = r'"[^"]*+"|[^,"]++' if "," in text else r'"[^"]*+"|[^\s"]++'
    return [word.strip().strip('"') for word in re.findall(pattern, text) if word.strip()]


def _levels(name: str, body: str) -> tuple[str, ...]:
    if not (declared := _TYPE.fullmatch(body)):
        raise _fault(name, "needs a line such as “type discrete [ 2 ] { yes, no };”")
    levels = tuple(_words(declared[2]))
    if not 0 < len(set(levels)) == len(levels) == int(declared[1]):
        raise _fault(name, f"should list {declared[1]} different levels")
    if len(levels) > MAX_LEVELS:
        raise _fault(name, f"has more than {MAX_LEVELS} levels")
    return levels


def _family_names(head: str, known: dict[str, str]) -> list[str]:
    """The variable and then its parents. Old files have no bar between them."""
    names = []
    for part in head.removeprefix("(").removesuffix(")").split("|"):
        for word in [part.strip()] if part.strip().casefold() in known else _words(part):
            if not (name := known.get(word) or known.get(word.casefold())):
                raise _fault(word, "is named in a probability table but never declared")
            names.append(name)
    if not names or len(set(names)) < len(names):
        raise _fault(head, "should name a variable and each of its parents once")
    return names


def _table(name: str, parents: list[str], body: str, levels: Levels) -> Floats:
    places = [{level: place for place, level in enumerate(levels[parent])} for parent in parents]
    size = len(levels[name])
    table, default = np.full((math.prod(map(len, places)), size), np.nan), None
    for statement in filter(str.strip, body.split(";")):
        if not (row := _ROW.fullmatch(statement)):
            raise _fault(name, f"has a row that can't be read, “{_excerpt(statement)}”")
        if row[1] == "table":
            table[:] = _numbers(name, row[3], table.size).reshape(size, -1).T
        elif row[1] == "default":
            default = _numbers(name, row[3], size)
        else:
            table[_configuration(name, row[2], places)] = _numbers(name, row[3], size)
    if default is not None:
        table[np.isnan(table[:, 0])] = default
    if np.isnan(table[:, 0]).any():
        raise _fault(name, "lacks probabilities for some of its parents' levels")
    if not ((table >= 0).all() and (abs(table.sum(axis=1) - 1) <= _ROUNDING).all()):
        raise _fault(name, "has probabilities that are negative or don't add up to 1")
    return table


def _configuration(name: str, text: str, places: list[dict[str, int]]) -> int:
    words, configuration = [text.strip().strip('"')] if len(places) == 1 else _words(text), 0
    if len(words) != len(places) or not all(map(dict.__contains__, places, words)):
        raise _fault(name, f"has a row for “{_excerpt(text)}”, which are not levels of its parents")
    for word, place in zip(words, places, strict=True):
        configuration = configuration * len(place) + place[word]
    return configuration


def _numbers(name: str, text: str, count: int) -> Floats:
    try:
        return np.array(text.replace(",", " ").split(), np.float64).reshape(count)
    except ValueError:
        raise _fault(name, f"needs {count:,} numbers in place of “{_excerpt(text)}”") from None


def _excerpt(text: str) -> str:
    return " ".join(text.strip()[:_LONGEST_QUOTE].split())


def _fault(name: str, what: str) -> InputError:
    return InputError(f"In this network, “{_excerpt(name)}” {what}. Correct the file and open it again.")
