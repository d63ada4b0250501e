"""Whether two tables give a measurement in the same unit: by what they state, and by the values themselves.

Only a stated unit is converted. Values can't tell another unit from other patients, so they only raise the question.
"""

import re

import numpy as np

from bnexplore.core.arrays import Floats

_PREFIXES = {"k": 1e3, "": 1.0, "d": 0.1, "c": 0.01, "m": 1e-3, "µ": 1e-6, "n": 1e-9, "p": 1e-12}
_VOLUMES = {"L": 1.0, "dL": 0.1, "mL": 1e-3}
# The quantity that each unit measures, and its size.
_UNITS = {
    **{name: ("time", days) for name, days in {"minutes": 1 / 1440, "hours": 1 / 24, "days": 1, "weeks": 7}.items()},
    **{"months": ("time", 365.25 / 12), "years": ("time", 365.25)},
    **{"kg": ("mass", 1e3), "g": ("mass", 1), "mg": ("mass", 1e-3), "lb": ("mass", 453.59237)},
    **{"m": ("length", 1), "cm": ("length", 0.01), "mm": ("length", 1e-3), "inches": ("length", 0.0254)},
    **{"mmHg": ("pressure", 1), "kPa": ("pressure", 7.50062)},
    **{
        f"{prefix}{amount}/{volume}": (amount, _PREFIXES[prefix] / litres)
        for prefix in ("", "m", "µ", "n", "p")
        for amount in ("g", "mol")
        for volume, litres in _VOLUMES.items()
    },
}
_SHORT = {"min": "minutes", "hr": "hours", "hrs": "hours", "wk": "weeks", "wks": "weeks", "mo": "months"}
_SHORT |= {"yr": "years", "yrs": "years", "lbs": "lb", "inch": "inches"}
_SHORT |= {unit[:-1]: unit for unit, (quantity, _) in _UNITS.items() if quantity == "time"}
_AMBIGUOUS_IN_A_NAME = {"m", "g", "mg", "min", "day", "week", "month", "year", "hour", "minute"}  # as in "birth_year"
_GRAMS_A_MOLE = {
    r"creat(inine)?": 113.12,
    r"gluc(ose)?": 180.16,
    r"chol(esterol)?|[hl]dl": 386.65,
    r"trig(lycerides?)?": 885.7,
    r"bili(rubin)?": 584.66,
    r"calcium": 40.08,
    r"lactate": 90.08,
}
_APART, _FAIRLY_APART = 0.95, 0.9  # the chance that one table's patient has the higher value
_MANY_TIMES, _TWICE = 5, 2


def _spelling(text: str) -> str:
    return re.sub(r"[\W_]", "", re.sub("[μµ]|mc|micro", "u", text.casefold()))


_BY_SPELLING = {_spelling(unit): unit for unit in _UNITS} | _SHORT


def standard(unit: str) -> str:
    """One spelling for µmol/L, umol/l and umol_L."""
    return _BY_SPELLING.get(_spelling(unit), unit)


def stem_and_unit(header: str) -> tuple[str, str]:
    """Of "Creatinine (mg/dL)" or "followup_days". The unit is empty if the header ends in none."""
    for gap in re.finditer(r"(?<=[^\W_])([\s_.,(\[]+)(in[\s_])?", header):
        spelt, bracketed = _spelling(header[gap.end() :]), not set("([").isdisjoint(gap[1])
        if spelt in _BY_SPELLING and (bracketed or spelt not in _AMBIGUOUS_IN_A_NAME):
            return header[: gap.start()], _BY_SPELLING[spelt]
    return header, ""


def conversion(unit: str, into: str, name: str) -> float | None:
    """The factor between two units, if it is known. That between a mass and an amount needs the substance's `name`."""
    if unit not in _UNITS or into not in _UNITS:
        return None
    (quantity, size), (wanted, wanted_size) = _UNITS[unit], _UNITS[into]
    if quantity == wanted:
        return size / wanted_size
    words = re.findall(r"[a-z]+", name.casefold())
    masses = [mass for pattern, mass in _GRAMS_A_MOLE.items() if any(re.fullmatch(pattern, word) for word in words)]
    if {quantity, wanted} != {"g", "mol"} or len(masses) != 1:
        return None
    return size / wanted_size * (masses[0] if quantity == "mol" else 1 / masses[0])


def look_unlike(first: Floats, second: Floats, follow_up: bool = False) -> bool:
    """Whether the values hardly overlap, or are several times as large throughout. Neither has missing values.

    Studies follow their patients for different times, so only the second test applies to a `follow_up` time.
    """
    positive = [values[values > 0] for values in (first, second)]
    ratio = 1.0
    if all(len(it) and values.min() >= 0 for it, values in zip(positive, (first, second), strict=True)):
        ratios = np.divide(*(np.quantile(it, [0.25, 0.5, 0.75]) for it in positive))
        ratio = max(ratios.min(), 1 / ratios.max())
    if follow_up or ratio >= _MANY_TIMES:
        return ratio >= _MANY_TIMES
    higher = share_higher(first, second)
    return bool(max(higher, 1 - higher) >= (_FAIRLY_APART if ratio >= _TWICE else _APART))


def share_higher(first: Floats, second: Floats) -> float:
    """Of the pairs of one value from each, those in which the second is higher. A tie counts ½."""
    ascending = np.sort(first)
    return float((ascending.searchsorted(second) + ascending.searchsorted(second, "right")).mean() / (2 * len(first)))
