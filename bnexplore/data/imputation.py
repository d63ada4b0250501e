"""Which cells of a data set were imputed, and where to get other imputations of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from bnexplore.core.arrays import Bools, Codes, Ints


class OtherImputations(Protocol):
    """Other plausible values for the gaps of a table."""

    @property
    def digest(self) -> str: ...

    def draw(self, rng: np.random.Generator) -> Codes:
        """One value for each missing value. Safe to call from several threads."""


@dataclass(frozen=True, eq=False)
class Imputation:
    mask: Bools  # [variable, row]
    others: OtherImputations | None = None
    slots: Ints | None = None  # for each missing value of `mask`, in order, its place in a draw of `others`

    @cached_property
    def _cells(self) -> Ints:
        return np.flatnonzero(self.mask)

    def redraw(self, codes: Codes, rng: np.random.Generator) -> Codes:
        if self.others is None:
            return codes
        refilled = codes.copy()
        refilled.reshape(-1)[self._cells] = self.others.draw(rng)[self.slots]
        return refilled

    def keep(self, places: list[int]) -> "Imputation | None":
        mask = self.mask[places]
        if not mask.any():
            return None
        return Imputation(mask, self.others, None if self.slots is None else np.concatenate(self._slots_of(places)))

    def reordered(self, orders: list[Ints]) -> "Imputation":
        """With each variable's rows in its own order."""
        mask = np.stack([missing[order] for missing, order in zip(self.mask, orders, strict=True)])
        if self.slots is None:
            return Imputation(mask)
        slots = self._slots_of(list(range(len(mask))))
        moved = [slots[i][self.mask[i].cumsum()[order[mask[i]]] - 1] for i, order in enumerate(orders)]
        return replace(self, mask=mask, slots=np.concatenate(moved))

    def _slots_of(self, places: list[int]) -> list[Ints]:
        assert self.slots is not None
        ends = np.concatenate([[0], np.count_nonzero(self.mask, axis=1).cumsum()])
        return [self.slots[ends[place] : ends[place + 1]] for place in places]
