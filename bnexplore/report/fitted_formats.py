"""A fitted network as BIF 0.15 and XMLBIF 0.3 (Cozman's interchange formats).

They are written here because pgmpy takes seconds to import, and a download should not wait for it.
"""

import re
import unicodedata
from itertools import product
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bnexplore.core.arrays import Floats
from bnexplore.models.fit import FittedNetwork
from bnexplore.report.names import distinct, one_line

_NETWORK = "bnexplore"
_SIGNS = {"<=": " le ", ">=": " ge ", "≤": " le ", "≥": " ge ", "<": " lt ", ">": " gt ", "+": " plus ", "%": " pct "}
_SIGNS |= {"ß": "ss", "µ": "u", "μ": "u"}
_KEYWORDS = {"network", "variable", "probability", "property", "type", "discrete", "default", "table"}


def bif_text(fitted: FittedNetwork) -> str:
    """BIF's names are single ASCII words, so each variable's properties hold the real ones, percent-encoded."""
    names = distinct(fitted.variables, _word, str.lower)
    levels = {column.name: distinct(column.levels, _level_word).values() for column in fitted.columns}
    lines = [f"network {_NETWORK} {{", "}"]
    for column in fitted.columns:
        real = {"name": column.name, "label": column.label}
        real |= {f"level_{number}": level for number, level in enumerate(column.levels, 1)}
        lines += [
            f"variable {names[column.name]} {{",
            f"  type discrete [ {len(column.levels)} ] {{ {', '.join(levels[column.name])} }};",
            *(f'  property {key} = "{_percent_encoded(text)}";' for key, text in real.items()),
            "}",
        ]
    for name in fitted.variables:
        parents = [parent.name for parent in fitted.parents(name)]
        given = f" | {', '.join(names[parent] for parent in parents)}" if parents else ""
        lines.append(f"probability ( {names[name]}{given} ) {{")
        for states, row in zip(product(*map(levels.__getitem__, parents)), fitted.probabilities(name), strict=True):
            heading = f"({', '.join(states)})" if parents else "table"
            lines.append(f"  {heading} {_numbers(row, ', ')};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def xmlbif_text(fitted: FittedNetwork) -> str:
    """Names and levels stay as they are. Save the text as UTF-8."""
    names = distinct(fitted.variables, one_line)
    root = Element("BIF", VERSION="0.3")
    network = SubElement(root, "NETWORK")
    SubElement(network, "NAME").text = _NETWORK
    for column in fitted.columns:
        variable = SubElement(network, "VARIABLE", TYPE="nature")
        SubElement(variable, "NAME").text = names[column.name]
        for level in distinct(column.levels, one_line).values():
            SubElement(variable, "OUTCOME").text = level
        SubElement(variable, "PROPERTY").text = f"label = {_percent_encoded(column.label)}"
    for name in fitted.variables:
        definition = SubElement(network, "DEFINITION")
        SubElement(definition, "FOR").text = names[name]
        for parent in fitted.parents(name):
            SubElement(definition, "GIVEN").text = names[parent.name]
        SubElement(definition, "TABLE").text = _numbers(fitted.probabilities(name).ravel(), " ")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _numbers(values: Floats, separator: str) -> str:
    return separator.join(map(repr, values.tolist()))


def _level_word(text: str) -> str:
    return text if re.fullmatch(r"0|[1-9][0-9]{0,8}", text) else _word(text)


def _word(text: str) -> str:
    text = re.sub(r"(?<!\w)[-−](?=\.?\d|$)|(?<=\w)[-−]$", " minus ", text)
    text = re.sub(r"(?<=\d)\.(?=\d)", "p", text)
    for sign, word in _SIGNS.items():
        text = text.replace(sign, word)
    letters = (letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    text = "".join(f"u{ord(letter):04x}" if letter.isalnum() and not letter.isascii() else letter for letter in letters)
    word = "_".join(re.findall(r"\w+", text, re.ASCII))
    word = re.sub(r"(table|default)(?=[eE\d])", r"\1_", word)  # pgmpy would read a keyword and a number.
    return word + "_" * (word.lower() in _KEYWORDS) if word[:1].isalpha() else f"x{word}"


def _percent_encoded(text: str) -> str:
    """Readers split a property at "=" or ";", and some open the file in the locale's encoding."""
    return quote(text, safe=" <>()[]+,:")
