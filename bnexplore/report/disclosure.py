"""The small-count rule. A report leaves the hospital, so each count, size and quoted value in it is cleared here.

A count of 1 to 4 patients is withheld (primary suppression), and so are enough of its neighbours that it doesn't follow
from a total (complementary suppression). An odds ratio and its interval would give away the four cells behind them, so
a size is withheld whenever one of its cells is.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from bnexplore.analysis.sizes.size import Size
from bnexplore.core.arrays import Bools, Ints
from bnexplore.core.wording import quoted
from bnexplore.data.cautions import Caution
from bnexplore.data.codes import level_sizes
from bnexplore.data.dataset import Dataset
from bnexplore.data.table import Table
from bnexplore.study.export_settings import FEWEST_PATIENTS, ReportSettings
from bnexplore.study.study import Study

WITHHELD = "[withheld]"
MOST_LEVELS = 12  # More may be the names of patients who have several rows each.
_VALUE = r"“[^”]*”|[-−]?\d(?:[\d,.]*\d)?%?"


@dataclass(frozen=True)
class Disclosure:
    fewest: int = FEWEST_PATIENTS  # 1 withholds nothing

    @property
    def applies(self) -> bool:
        return self.fewest > 1

    @property
    def statement(self) -> str:
        if not self.applies:
            return "Small counts are shown, so this report may identify a patient. Check it before it is shared."
        return (
            f"Counts of 1 to {self.fewest - 1} patients are withheld or pooled, as is any count or size from which one "
            "would follow. Numbers of missing values are given."
        )

    def is_small(self, *counts: float) -> bool:
        """Whether any is."""
        return any(0 < count < self.fewest for count in counts)

    def count(self, count: int) -> str:
        return f"fewer than {self.fewest}" if self.is_small(count) else f"{count:,}"

    def allows_quartiles(self, n_values: int) -> bool:
        """Of a handful of values, the median and quartiles are most of them."""
        return not self.applies or not 0 < n_values < 2 * self.fewest

    def allows_levels(self, n_levels: int) -> bool:
        return not self.applies or n_levels <= MOST_LEVELS

    def nameable(self, sizes: Ints) -> Bools:
        """The levels whose names may be given. A rare one may be a note on a single patient."""
        return ((sizes >= self.fewest) | (not self.applies)) & self.allows_levels(len(sizes))

    def safe_cuts(self, sizes: Ints) -> Bools:
        """An automatic cut point is some patient's value, which at the end of the range can single them out."""
        below = sizes.cumsum()[:-1]
        return (np.minimum(below, sizes.sum() - below) >= self.fewest) | (not self.applies)

    def pooled(self, counts: Ints) -> Bools:
        """Of [level] or [level, group], the levels to withhold: those with a small count, and then the rarest others.

        Their sum in each group, which follows from its total, is not small unless they are all the levels. They always
        include those of the levels' totals, so two tables of one variable can't be subtracted to give a small total.
        """
        counts = counts.reshape(len(counts), -1)
        totals = counts.sum(axis=1)
        hidden = self.pooled(totals) if counts.shape[1] > 1 else np.zeros(len(counts), np.bool_)
        hidden |= ((counts > 0) & (counts < self.fewest)).any(axis=1)
        for level in totals.argsort(kind="stable"):
            hidden[level] |= totals[level] > 0 and self.is_small(*counts[hidden].sum(axis=0))
        return hidden

    def hidden_levels(self, size: Size) -> set[float] | None:
        """The predictor's levels whose patients and events are withheld, or None if the whole size is."""
        term, target, rows = size.predictor, size.target, size.regression.rows
        members = [rows & (term.recorded == level) for level in term.levels] or [rows]
        events = np.array([target.events(it) or 0 for it in members])
        hidden = self.pooled(np.column_stack([events, np.array([it.sum() for it in members]) - events]))
        named = len(term.levels), len(target.column.levels or ()) * (target.event is not None)
        if hidden.all() or not (self.allows_levels(max(named)) and self.allows_quartiles(size.n_patients)):
            return None
        return {level for level, it in zip(term.levels, hidden, strict=False) if it}

    def allows(self, size: Size, place: int | None = None) -> bool:
        """One of its contrasts, by default the leading one."""
        hidden, contrast = self.hidden_levels(size), size.leading if place is None else size.contrasts[place]
        return hidden is not None and hidden.isdisjoint((contrast.value, contrast.base))

    def giving_away(self, withheld: Collection[str], data: Dataset) -> set[str]:
        """Where one variable is derived from others, such as their sum, a withheld one would follow from the rest."""
        related = (caution.about for caution in data.cautions if len(caution.about) > 1)
        return {next(it for it in names if it not in withheld) for names in related if len({*names} & {*withheld}) == 1}

    def caution(self, caution: Caution, table: Table) -> str:
        """One about a column may quote any cell or count of it, so it keeps no number and no quotation but names."""
        if not (self.applies and caution.about):
            return caution.text
        names = {name for it in table.entries for name in (quoted([it.label]), quoted([it.name]), f"({it.name})")}
        kept = "|".join(map(re.escape, sorted(names | {"“not known”"}, key=len, reverse=True)))
        return re.sub(f"({kept})|{_VALUE}", lambda found: found[1] or WITHHELD, caution.without_values or caution.text)

    def without_rare_outcomes(self, text: str, study: Study) -> str:
        """For text that quotes the levels of the outcome, and of no other variable."""
        if study.outcome is None or not (levels := (status := study.table.column(study.outcome)).levels):
            return text
        for level, allowed in zip(levels, self.nameable(level_sizes(status.cells, len(levels))), strict=True):
            text = text if allowed else text.replace(quoted([level]), WITHHELD).replace(f"“{level}”", WITHHELD)
        return text


def disclosure_of(study: Study) -> Disclosure:
    return Disclosure(1 if study.group(ReportSettings).small_counts else FEWEST_PATIENTS)
