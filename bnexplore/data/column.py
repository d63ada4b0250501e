"""One column of a table as numbers, and its line on the variable sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bnexplore.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Column:
    """A measurement if `levels` is None. Otherwise `values` are level numbers. Gaps are NaN."""

    name: str
    label: str
    values: Floats
    unit: str = ""
    levels: tuple[str, ...] | None = None
    ordered: bool = True
    cuts: tuple[float, ...] = ()  # the user's, in place of automatic bins
    cuts_start_bins: bool = True
    always_keep: bool = False


class Reason(NamedTuple):
    """Why a column is left out."""

    heading: str  # shared by all columns left out on these grounds
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.heading} ({self.detail})" if self.detail else self.heading


@dataclass(frozen=True)
class Entry:
    """What was found in a column, whether or not it is used."""

    name: str
    label: str
    kind: str  # "numeric" or "categorical"
    n_gaps: int
    contents: str  # its range, or its first levels
    choices: tuple[str, ...] = ()  # its distinct values before any edit, if there are few enough to be levels
    reason: Reason | None = None
    n_patients: int | None = None  # if it identifies patients
    n_infinite: int = 0

    @property
    def used(self) -> bool:
        return self.reason is None


def frequency_ranks(sizes: Ints, names: Sequence[str]) -> Ints:
    """Each level's place, commonest first: a numbering that the order in which levels are listed can't change."""
    order = sorted(range(len(names)), key=lambda level: (-sizes[level], names[level].casefold(), names[level]))
    return np.argsort(order)


def spread_rows(n_rows: int, most: int) -> Ints:
    """At most so many rows. A table's rows are in the order of a hash, so evenly spaced ones are a fair sample."""
    return np.arange(min(most, n_rows)) * n_rows // min(most, n_rows)
