"""The prepared table that every analysis takes: each variable as level numbers and as its own values, none missing."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Bools, Codes, Ints
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.wording import counted
from bnexplore.data.account import Account, account_of
from bnexplore.data.binning import encode
from bnexplore.data.cautions import (
    Caution,
    left_out,
    outcome_cautions,
    read_as_codes,
    read_as_missing,
    size_cautions,
    table_cautions,
)
from bnexplore.data.codes import GAP
from bnexplore.data.column import Column, FollowUp, Variable
from bnexplore.data.imputation import Imputation
from bnexplore.data.selection import Selection
from bnexplore.data.settings import DataSettings
from bnexplore.data.table import Table
from bnexplore.data.values import Values
from bnexplore.graphs.knowledge import Knowledge, with_design


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """`codes` is [variable, row]. Rows are in an order derived from their values, not in the file's."""

    columns: tuple[Variable, ...]
    codes: Codes
    outcome: str | None = None
    source: Table | None = None
    settings: DataSettings | None = None  # that make this from `source`; None once it has been changed
    selection: Selection | None = None
    imputation: Imputation | None = None
    taken: Ints | None = None  # the rows of `source` that these are, unless they are all of them
    values: Values | None = None  # None if the codes are all there is

    @cached_property
    def variables(self) -> list[str]:
        """The names kept, in the table's order."""
        return [column.name for column in self.columns]

    @property
    def labels(self) -> dict[str, str]:
        """The display name of each variable."""
        return {column.name: column.label for column in self.columns}

    @property
    def all_labels(self) -> dict[str, str]:
        """Of the predictors that selection passed over too."""
        return {column.name: column.label for column in self.source.columns} if self.source else self.labels

    @property
    def known_names(self) -> Sequence[str]:
        """The names that knowledge may use: those that were left out too."""
        return self.source.names if self.source else self.variables

    @property
    def raw(self) -> Table | None:
        """The table to prepare anew from. After `keep`, `resample` or `shuffled` there is none: it would undo them."""
        return self.source if self.settings else None

    def origin(self, purpose: str) -> tuple[Table, DataSettings]:
        """What to prepare anew from, for a `purpose` that can't do without."""
        if self.source is None or self.settings is None:
            raise InputError(
                f"{purpose} starts from the raw values, and this data set was changed after it was prepared. "
                "Make the change in the DataFrame, and pass the result of `prepare`."
            )
        return self.source, self.settings

    @property
    def n_rows(self) -> int:
        return self.codes.shape[1]

    @cached_property
    def arity(self) -> Ints:
        return np.array([len(column.levels) for column in self.columns], dtype=np.int64)

    @cached_property
    def unbinned(self) -> Values:
        """What a score without bins sees."""
        pairs = zip(self.columns, self.codes, strict=True)
        return self.values or Values(
            tuple(Column(it.name, it.label, codes, "", it.levels, it.ordered) for it, codes in pairs)
        )

    @cached_property
    def follow_up(self) -> FollowUp | None:
        """Of a time-to-event outcome."""
        if self.values is None or self.outcome is None:
            return None
        column = self.values.columns[self.position(self.outcome)]
        rows = self.values.picked_rows(column.name, None) if column.follow_up else None
        return column.follow_up if rows is None or column.follow_up is None else column.follow_up.take(rows)

    def constrained(self, knowledge: Knowledge) -> Knowledge:
        """With what the study's design rules out: nothing follows from a time to event, or leads to randomisation."""
        return with_design(knowledge, self.follow_up and self.outcome, self.exposure if self.randomised else None)

    @cached_property
    def exposure(self) -> str | None:
        return next((it.name for it in self.values.columns if it.exposure), None) if self.values else None

    @cached_property
    def randomised(self) -> bool:
        return bool(self.values and any(it.exposure == "randomised" for it in self.values.columns))

    @property
    def filled(self) -> Bools:
        """[variable, row]: whether the cell was empty, and has been filled."""
        return self.imputation.mask if self.imputation else np.zeros(self.codes.shape, np.bool_)

    @property
    def observed(self) -> Codes:
        """`codes`, with `GAP` in each cell that was filled."""
        return self.codes | self.imputation.mask * np.uint8(GAP) if self.imputation else self.codes

    @cached_property
    def account(self) -> Account:
        """Rows read, rows used, cells filled, and how the outcome's rate moved."""
        return account_of(self.columns, self.codes, self.filled, self.outcome, self.source, self.follow_up)

    @cached_property
    def cautions(self) -> tuple[Caution, ...]:
        """Those of the table, and those that depend on the outcome and the settings."""
        if self.source is None:
            return ()
        found = (*table_cautions(self.source), *size_cautions(self.n_rows, len(self.columns)))
        if self.outcome is None:
            return found
        place = self.position(self.outcome)
        return (*found, *outcome_cautions(self.source, self.columns[place], self.observed[place]))

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on how the file was read, what was left out and why, and what deserves a second look."""
        if self.source is None:
            return ()
        decided = (*read_as_missing(self.source), *read_as_codes(self.source), *left_out(self.source))
        cautions = (f"{caution.text} {caution.remedy}".rstrip() for caution in self.cautions)
        return (*self.source.remarks, *decided, *self.survival_notes, *cautions)

    @property
    def survival_notes(self) -> tuple[str, ...]:
        if not (self.follow_up and self.source and self.outcome):
            return ()
        (endpoint, _, _, risk), notes = self.follow_up, []
        if unknown := int(self.source.column(self.outcome).missing.sum()):
            notes.append(f"Left out for a missing follow-up time or status: {counted(unknown, 'row')}.")
        drawn = int(np.count_nonzero((risk > 0) & (risk < 1)))
        notes.append(
            f"Scores with bins see whether the event had occurred {endpoint.by_horizon}."
            + f" For {counted(drawn, 'patient')} censored earlier, that is drawn from the others' follow-up."
            * bool(drawn)
        )
        return tuple(notes)

    @cached_property
    def content_digest(self) -> str:
        """Equal for data sets that give equal results, short of going back to `source` or `settings`."""
        digest = hashlib.sha256(repr((self.columns, self.outcome, self.unbinned_digest)).encode())
        digest.update(np.ascontiguousarray(self.codes).data)
        if self.imputation:
            digest.update(np.packbits(self.imputation.mask).data)
            if self.imputation.others and self.imputation.slots is not None:
                digest.update(self.imputation.others.digest.encode())
                digest.update(self.imputation.slots.data)
        return digest.hexdigest()

    @cached_property
    def unbinned_digest(self) -> str:
        """`content_digest`, for scores without bins."""
        return hashlib.sha256(repr((self.unbinned.digest, self.outcome, list(self.known_names))).encode()).hexdigest()

    def digest_for(self, binned: bool) -> str:
        return self.content_digest if binned else self.unbinned_digest

    @cached_property
    def digest(self) -> str:
        """Covers everything: the content, and the table and settings that it was prepared from."""
        origin = (self.content_digest, self.source and self.source.digest, self.settings)
        return hashlib.sha256(repr(origin).encode()).hexdigest()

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
        places = sorted(set(map(self.position, names)))
        if not places:
            raise InputError("No variable would be left. Name at least one to keep.")
        columns = tuple(self.columns[place] for place in places)
        outcome = self.outcome if any(column.name == self.outcome for column in columns) else None
        imputation = self.imputation.keep(places) if self.imputation else None
        selection = self.selection if outcome else None
        values = self.values and self.values.keep(places)
        return Dataset(
            columns, self.codes[places], outcome, self.source, None, selection, imputation, self.taken, values
        )

    def resample(self, rows: Ints, rng: np.random.Generator) -> "Dataset":
        """These rows, with the full table's levels. Values that a model imputed get another plausible imputation."""
        taken = rows if self.taken is None else self.taken[rows]
        codes = (self.imputation.redraw(self.codes, rng) if self.imputation else self.codes).take(rows, axis=1)
        imputation = self.imputation and Imputation(self.imputation.mask.take(rows, axis=1))
        if self.follow_up and self.outcome:
            codes[self.position(self.outcome)] = (rng.random(self.n_rows) < self.follow_up.risk).take(rows)
        values = self.values and self.values.resample(rows, rng)
        return replace(self, codes=codes, imputation=imputation, taken=taken, settings=None, values=values)

    def shuffled(self, rng: np.random.Generator) -> "Dataset":
        """Each variable in a random order of its own, missing values and all, so that nothing is linked."""
        by_name = {
            name: rng.permutation(self.n_rows) for name in sorted(self.variables, key=lambda n: (n.casefold(), n))
        }
        orders = [by_name[name] for name in self.variables]
        codes = np.stack([codes[order] for codes, order in zip(self.codes, orders, strict=True)])
        imputation = self.imputation.reordered(orders) if self.imputation else None
        values = self.values and self.values.shuffled(by_name)
        return replace(self, codes=codes, imputation=imputation, settings=None, selection=None, values=values)

    def encode(self, table: Table) -> Codes:
        """Other rows, such as held-out ones, under these cut points and levels: [variable, row], `GAP` if missing."""
        return np.stack([encode(table.column(variable.name), variable) for variable in self.columns])

    def __repr__(self) -> str:
        return f"Dataset: {self.n_rows:,} rows, {len(self.columns)} variables"

    def _repr_html_(self) -> str:
        rows = [(column.name, column.label, " | ".join(column.levels)) for column in self.columns]
        notes = (self.account.summary, *self.notes)
        return results_html(self, pd.DataFrame(rows, columns=["variable", "label", "levels"]), notes)
