"""The prepared table that every analysis takes: each variable as level numbers, with no gaps."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bnexplore.arrays import Codes, Ints
from bnexplore.display import results_html
from bnexplore.errors import unknown_name

if TYPE_CHECKING:
    from bnexplore.data.selection import Selection
    from bnexplore.data.settings import DataSettings
    from bnexplore.data.table import Table

MAX_LEVELS = 100


@dataclass(frozen=True)
class Variable:
    name: str
    label: str
    levels: tuple[str, ...]
    ordered: bool = False
    cuts: tuple[float, ...] = ()  # of a binned measurement: level i ends at cuts[i], inclusive


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """`codes` is [variable, row]. Rows are in an order derived from their values, not in the file's."""

    columns: tuple[Variable, ...]
    codes: Codes
    outcome: str | None = None
    source: "Table | None" = None
    settings: "DataSettings | None" = None
    selection: "Selection | None" = None

    @cached_property
    def variables(self) -> list[str]:
        """The names kept, in the table's order."""
        return [column.name for column in self.columns]

    @property
    def labels(self) -> dict[str, str]:
        """The display name of each variable."""
        return {column.name: column.label for column in self.columns}

    @property
    def known_names(self) -> Sequence[str]:
        """The names that knowledge may use: those that were left out too."""
        return self.source.names if self.source else self.variables

    @property
    def n_rows(self) -> int:
        return self.codes.shape[1]

    @cached_property
    def arity(self) -> Ints:
        return np.array([len(column.levels) for column in self.columns], dtype=np.int64)

    @cached_property
    def digest(self) -> str:
        """Equal for data sets that give equal results."""
        digest = hashlib.sha256(repr((self.columns, self.outcome, list(self.known_names))).encode())
        digest.update(np.ascontiguousarray(self.codes).data)
        return digest.hexdigest()

    @property
    def frame(self) -> pd.DataFrame:
        """The table as categories."""
        return pd.DataFrame(
            {
                column.name: pd.Categorical.from_codes(codes, pd.Index(column.levels), ordered=column.ordered)
                for column, codes in zip(self.columns, self.codes, strict=True)
            }
        )

    def position(self, name: str) -> int:
        if name not in self.variables:
            raise unknown_name("variable", name, self.variables)
        return self.variables.index(name)

    def keep(self, names: Iterable[str]) -> "Dataset":
        """Only these variables."""
        places = sorted(map(self.position, names))
        columns = tuple(self.columns[place] for place in places)
        outcome = self.outcome if any(column.name == self.outcome for column in columns) else None
        return replace(self, columns=columns, codes=self.codes[places], outcome=outcome)

    def resample(self, rows: Ints, rng: np.random.Generator) -> "Dataset":
        """These rows, with the full table's levels."""
        return replace(self, codes=self.codes.take(rows, axis=1))

    def __repr__(self) -> str:
        return f"Dataset: {self.n_rows:,} rows, {len(self.columns)} variables"

    def _repr_html_(self) -> str:
        rows = [(column.name, column.label, " | ".join(column.levels)) for column in self.columns]
        return results_html(self, pd.DataFrame(rows, columns=["variable", "label", "levels"]))
