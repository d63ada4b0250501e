"""A variable of a prepared table."""

from dataclasses import dataclass

MAX_LEVELS = 100
GAP = 255  # the code of a cell that has no level


@dataclass(frozen=True)
class Variable:
    name: str
    label: str
    levels: tuple[str, ...]
    ordered: bool = False
    cuts: tuple[float, ...] = ()  # of a binned measurement: level i ends at cuts[i], inclusive
    gap_level: bool = False  # whether the last level stands for "missing"
