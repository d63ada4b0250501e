"""The two tables that are compared: a second file in the first's terms, or the two parts of a split."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Ints
from bnexplore.core.errors import InputError, check_names
from bnexplore.core.tasks import report
from bnexplore.core.wording import counted, listed, quoted
from bnexplore.data.cautions import check_one_row_a_patient
from bnexplore.data.codes import GAP, recode
from bnexplore.data.column import CENSORED, COMPETING, EVENT, Column, FollowUp, named
from bnexplore.data.dataset import Dataset
from bnexplore.data.row_order import order_by_value
from bnexplore.data.table import table_from_frame
from bnexplore.models.external.eligibility import eligible_rows
from bnexplore.models.external.matching import Match, Wishes, described, match_column
from bnexplore.models.external.overlap import all_shared, shared_patients
from bnexplore.models.external.settings import PURPOSE, Pairings
from bnexplore.models.external.sources import Counterpart, as_recorded, of_frame, of_part
from bnexplore.models.external.split import Parts
from bnexplore.models.external.units import share_higher

_FEWEST_TIMES, _PLAINLY = 20, 0.65


@dataclass(frozen=True, eq=False)
class TwoTables:
    first: Dataset
    matches: Mapping[str, Match]  # for each of the first's columns, and its follow-up time
    columns: Mapping[str, Column]  # of the second table: those that are compared, as the first's are made
    n_rows: int
    remarks: tuple[str, ...]  # on the rows

    @property
    def unmatched(self) -> str:
        """A sentence on the variables that the user could pair, if there are any."""
        labels = [it.first.label for it in self.matches.values() if it.remedy]
        return f"Not compared: {quoted(labels, 5)}." * bool(labels)

    @property
    def summary(self) -> str:
        compared, total = sum(it.second is not None for it in self.matches.values()), len(self.matches)
        return f"The second table has {compared:,} of the first's {counted(total, 'variable')} in a form to compare."

    @property
    def notes(self) -> tuple[str, ...]:
        """What is not compared comes first."""
        absent = [it.first for it in self.matches.values() if it.source is None]
        lacking = f"Not compared, for want of a column of that name in the second table: {named(absent)}."
        refused = (note for it in self.matches.values() if not it.second for note in it.notes)
        return (*[lacking] * bool(absent), *refused, *self.remarks, *self.changes)

    @property
    def changes(self) -> tuple[str, ...]:
        """How the variables that are compared were read."""
        compared, coded = [it for it in self.matches.values() if it.second], defaultdict(list)
        renamed = [
            f"{quoted([it.source])} as {quoted([it.first.name])}" for it in compared if it.source != it.first.name
        ]
        for it in compared:
            if it.codes:
                coded[listed(it.codes)].append(it.first.label)
        return (
            *(note for it in compared for note in it.notes),
            *(f"Read as “not known” in the second table: {codes} in {quoted(own, 8)}." for codes, own in coded.items()),
            *[f"The second table's columns are read with {listed(renamed, most=6)}."] * bool(renamed),
        )

    @cached_property
    def overview(self) -> pd.DataFrame:
        rows = [
            (name, it.source, it.second is not None, described(it.first), described(it.second), " ".join(it.notes))
            for name, it in self.matches.items()
        ]
        return pd.DataFrame(rows, columns=["variable", "column", "compared", "first", "second", "note"])


def with_file(data: Dataset, frame: pd.DataFrame, pairings: Pairings) -> TwoTables:
    table = data.origin(PURPOSE)[0]
    check_names(dict(pairings.columns), table.names)
    found, own = of_frame(frame, table, dict(pairings.columns))
    eligible, remarks = eligible_rows(table, found, pairings, len(frame))
    if not eligible.all():
        own = table_from_frame(frame[eligible])
        found = {
            name: it._replace(cells=replace(it.cells, values=it.cells.values[eligible])) for name, it in found.items()
        }
    try:
        check_one_row_a_patient(own)
    except InputError as error:
        raise InputError(f"In the second table, {error}") from None
    matches = _matches(data, found, pairings)
    # Values that were converted no longer equal those that they may have been made from.
    compared = [(it.first, it.second) for it in matches.values() if it.second]
    outcomes = [data.outcome or "", data.follow_up.endpoint.time if data.follow_up else ""]
    pairs = [(_by_role(first), _by_role(second)) for first, second in compared if not matches[first.name].converted]
    shared = shared_patients(pairs, outcomes) if pairs else np.zeros(own.n_rows, np.bool_)
    if shared.all():
        raise all_shared(own.n_rows)
    remark = (
        f"Left out of the second table: {counted(int(shared.sum()), 'patient')} with just the values of a patient in "
        "the first, and so taken for the same person."
    )
    return _two_tables(data, matches, np.flatnonzero(~shared), remarks + [remark] * bool(shared.any()))


def with_split(parts: Parts, pairings: Pairings) -> TwoTables:
    first, rest, remarks = parts
    if pairings.columns:
        raise InputError("The two parts of a split have the same columns, so there are none to pair.")
    return _two_tables(first, _matches(first, of_part(rest), pairings), np.arange(rest.n_rows), remarks)


def _matches(data: Dataset, found: Mapping[str, Counterpart], pairings: Pairings) -> dict[str, Match]:
    table, levels, factors = data.origin(PURPOSE)[0], dict(pairings.levels), dict(pairings.factors)
    check_names([*levels, *factors], table.names)
    time, matches = data.follow_up.endpoint.time if data.follow_up else None, {}
    for done, column in enumerate(columns := as_recorded(table.columns)):
        report(done, len(columns), "columns")
        name = column.name
        wishes = Wishes(
            table.sheet.of(name),
            dict(levels.get(name, ())),
            factors.get(name),
            "outcome" if name == data.outcome else "time" if name == time else None,
        )
        matches[name] = match_column(column, found.get(name), wishes)
    return matches


def _by_role(status: Column) -> Column:
    """A time to event's status as `CENSORED`, `EVENT` or `COMPETING`. Any other column stays as it is."""
    if status.follow_up is None:
        return status
    endpoint = status.follow_up.endpoint
    roles = dict.fromkeys(endpoint.competing, COMPETING) | {endpoint.event: EVENT}
    return replace(
        status, cells=recode(status.cells, np.array([roles.get(it, CENSORED) for it in status.levels or ()]))
    )


def _two_tables(data: Dataset, matches: Mapping[str, Match], rows: Ints, remarks: Sequence[str]) -> TwoTables:
    columns = {name: it.second for name, it in matches.items() if it.second}
    if data.follow_up and data.outcome:
        status, time = columns.pop(data.outcome, None), columns.pop(data.follow_up.endpoint.time, None)
        if status and time:
            columns[data.outcome] = _followed(data.origin(PURPOSE)[0].column(data.outcome), status, time)
            if _ends_early(data.follow_up) * _ends_early(columns[data.outcome].follow_up) < 0:
                hint = (
                    "Patients with the event leave follow-up before the censored ones in one table, and after them in "
                    f"the other. Check that the codes of “{status.label}” mean the same in both."
                )
                remarks = [*remarks, hint]
    kept = [column.take(rows) for column in columns.values()]
    order = order_by_value(kept, len(rows))
    return TwoTables(data, matches, {it.name: it.take(order) for it in kept}, len(rows), tuple(remarks))


def _ends_early(follow_up: FollowUp | None) -> int:
    """1 if events plainly come before censoring, −1 if plainly after it, and otherwise 0."""
    assert follow_up is not None
    events, censored = (follow_up.time[follow_up.status == role] for role in (EVENT, CENSORED))
    if min(len(events), len(censored)) < _FEWEST_TIMES:
        return 0
    later = share_higher(events, censored)
    return int(later > _PLAINLY) - int(later < 1 - _PLAINLY)


def _followed(outcome: Column, status: Column, time: Column) -> Column:
    """No score with bins sees it, so its cells need only say who had the event."""
    assert outcome.follow_up is not None
    roles = np.where(time.missing, GAP, _by_role(status).cells).astype(np.uint8)
    cells = np.where(roles == GAP, GAP, roles == EVENT).astype(np.uint8)
    follow_up = FollowUp(outcome.follow_up.endpoint, time.cells, roles, (roles == EVENT) * 1.0)
    return replace(outcome, cells=cells, follow_up=follow_up)
