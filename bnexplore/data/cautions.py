"""What to tell the user about a table: what was left out, what needs a second look, and when nothing can be learned."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from bnexplore.core.arrays import Codes
from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, listed
from bnexplore.data.codes import level_sizes
from bnexplore.data.column import EVENT, TIME_OF_OUTCOME, Column, Entry, Variable, named
from bnexplore.data.derived import Derivation, find_derivations
from bnexplore.data.doubts import IS_MISSING, IS_TIME, Doubt
from bnexplore.data.leaks import FOLLOW_UP
from bnexplore.data.screening import lacks_values
from bnexplore.data.sheet import as_text
from bnexplore.data.table import Table

MAX_VARIABLES = 2000
_FEWEST_PATIENTS = 20
_STRAY_REPEATS = 0.02  # of the rows
_ROWS_A_VARIABLE = 10
_FEWEST_EVENTS = 10
_MANY_LEVELS = 12


class Caution(NamedTuple):
    about: tuple[str, ...]  # names of columns; none if it concerns the whole table
    text: str
    remedy: str = ""  # of a doubt: how code settles it
    without_values: str = ""  # for a report, if the text quotes what may be one patient's value


def by_reason(table: Table) -> dict[str, list[Entry]]:
    """The columns that are left out, under each reason as it reads within a sentence."""
    groups = defaultdict(list)
    for entry in table.entries:
        if entry.reason and entry.reason != TIME_OF_OUTCOME:
            groups[entry.reason.heading[0].lower() + entry.reason.heading[1:]].append(entry)
    return dict(sorted(groups.items()))


def left_out(table: Table) -> list[str]:
    """One sentence for each reason."""
    sentences = []
    for why, entries in by_reason(table).items():
        detail = entries[0].reason.detail if len(entries) == 1 and entries[0].reason else ""
        sentences.append(f"Left out, {why}: {named(entries)}" + f"; {detail}" * bool(detail) + ".")
    return sentences


def read_as_missing(table: Table) -> list[str]:
    """One sentence for each set of codes that was found rather than given."""
    by_codes = defaultdict(list)
    for entry in table.entries:
        if entry.codes_found and (entry.used or lacks_values(entry.reason)):
            by_codes[listed(entry.codes_found)].append(entry)
    return [
        f"Read as “not known”, being a usual code and unlike the other values: {codes} in {named(entries)}."
        for codes, entries in by_codes.items()
    ]


def read_as_codes(table: Table) -> list[str]:
    coded = [entry for entry in table.entries if entry.used and entry.read_as_codes]
    return [f"Read as codes with no order, as the name suggests: {named(coded)}."] if coded else []


def objection(table: Table) -> str | None:
    """Why no network can be learned from this table, if none can."""
    whole = table.whole or table
    patients = repeating_patients(whole)
    if patients and patients.n_patients is not None and patients.n_patients < _FEWEST_PATIENTS:
        filled = 1 - sum(entry.n_missing for entry in whole.entries) / (whole.n_rows * len(whole.entries))
        return (
            f"No network can be learned from this table. Its {whole.n_rows:,} rows are repeated rows of only "
            f"{patients.n_patients} records (“{patients.label}”), which is too few for learning"
            + (f", and {1 - filled:.0%} of its cells are empty. " if filled < 0.5 else ". ")
            + "A network needs one row a patient, and at least 50 patients or so."
        )
    if not table.columns:
        return " ".join(["No column can be analysed.", *left_out(table), "Check the file, or the variable sheet."])
    if len(table.columns) > MAX_VARIABLES:
        return (
            f"The table has {len(table.columns):,} usable columns, and the limit is {MAX_VARIABLES:,}. "
            "Keep those that bear on your question."
        )
    return None


def check_one_row_a_patient(table: Table | None) -> None:
    """For whatever says how sure a result is: a patient's further rows would pass for further patients."""
    table = table and (table.whole or table)
    patients = repeating_patients(table) if table else None
    if table and patients and patients.n_patients:
        rows = table.n_rows - patients.n_missing
        if rows - patients.n_patients > _STRAY_REPEATS * rows:
            raise InputError(
                f"“{patients.label}” shows several rows a patient: {rows:,} rows for {patients.n_patients:,} patients. "
                "Counted as separate patients, they would make chance links look sure and predictions too good. Keep "
                "one row for each, such as the first visit. If the rows are different patients, delete that column."
            )


def open_doubts(table: Table) -> list[tuple[Entry, Doubt]]:
    return [(entry, doubt) for entry in table.entries if entry.reason != TIME_OF_OUTCOME for doubt in entry.doubts]


def follow_up_times(table: Table | None) -> list[Column]:
    """The columns in use that may be one, until the user says."""
    doubted = {entry.name for entry, doubt in open_doubts(table) if doubt.topic == IS_TIME} if table else ()
    return [it for it in table.columns if it.name in doubted] if table else []


def table_cautions(table: Table) -> tuple[Caution, ...]:
    """What deserves a second look whatever the settings, such as a column that repeats another."""
    whole = table.whole or table
    return whole.derived.once(_look_over, _look_over, whole)


def _look_over(table: Table) -> tuple[Caution, ...]:
    found = []
    if patients := repeating_patients(table):
        text = (
            f"“{patients.label}” shows several rows a patient: {table.n_rows:,} rows for {patients.n_patients:,} "
            "patients. Each row counts as a patient, so links will look surer than they are. Keep one row for each."
        )
        vague = f"“{patients.label}” shows several rows a patient, so links will look surer than they are."
        found.append(Caution((patients.name,), text, without_values=vague))
    if len(table.columns) <= MAX_VARIABLES:
        found += map(_derivation_caution, find_derivations(table.columns))
    for entry in table.entries:
        if entry.used and entry.n_infinite:
            text = f"“{entry.label}” is infinite in {entry.n_infinite:,} of its cells, which count as gaps."
            found.append(Caution((entry.name,), text))
    for entry, doubt in open_doubts(table):
        text = f"{doubt.asked_of(named([entry]))} {doubt.evidence} Taken for now as: {doubt.guess.label.lower()}."
        vague = f"A value of {named([entry])} may mean “not known”. It was taken as {doubt.guess.label.lower()}."
        found.append(Caution((entry.name,), text, doubt.remedy(entry.name), vague * (doubt.topic == IS_MISSING)))
    for column in table.columns:
        found += [Caution((column.name,), text) for text in _column_cautions(column)]
    return tuple(found)


def size_cautions(n_rows: int, n_variables: int) -> Iterator[Caution]:
    if n_rows < max(50, _ROWS_A_VARIABLE * n_variables):
        text = (
            f"{n_rows:,} rows are too few for {n_variables:,} variables: only the strongest links can "
            f"show, and some will be chance. Aim for {_ROWS_A_VARIABLE} rows a variable, and 50 at the least."
        )
        yield Caution((), text)


def outcome_cautions(table: Table, outcome: Variable, observed: Codes) -> Iterator[Caution]:
    sizes = level_sizes(observed, len(outcome.levels))
    vague = f"“{outcome.label}” has too few events to find what it is linked to."
    if follow_up := table.column(outcome.name).follow_up:
        if (events := int((follow_up.status == EVENT).sum())) < _FEWEST_EVENTS:
            text = (
                f"“{outcome.label}” has only {counted(events, 'event')}. That is too few to find what it is linked to."
            )
            yield Caution((outcome.name,), text, without_values=vague)
    elif (others := sizes.sum() - sizes.max()) < _FEWEST_EVENTS:
        text = (
            f"“{outcome.label}” is “{outcome.levels[sizes.argmax()]}” in all but {others} of the rows where it is "
            "known. That is too few to find what it is linked to."
        )
        yield Caution((outcome.name,), text, without_values=vague)


def repeating_patients(table: Table) -> Entry | None:
    """The column that tells patients apart best, if even that one repeats."""
    identifiers = [entry for entry in table.entries if entry.n_patients]
    best = max(identifiers, key=lambda entry: (entry.n_patients, entry.name), default=None)
    return best if best and best.n_patients != table.n_rows - best.n_missing else None


def _derivation_caution(derivation: Derivation) -> Caution:
    kind, column, sources = derivation
    texts = {
        "copy": f"{named([*sources, column])} mirror each other: each is a duplicate of the other. Keep one.",
        "grouping": f"{named([column])} is derived from {named(sources)}, so their link is no finding. Keep one.",
        "formula": f"{named([column])} can be derived from {named(sources, 12)}, so links among them are no finding. "
        "Leave out the computed one, or its parts.",
    }
    return Caution((column.name, *(source.name for source in sources)), texts[kind])


def _column_cautions(column: Column) -> Iterator[str]:
    seen = column.cells[~column.missing]
    low, high = seen.min(), seen.max()
    if low == high:
        yield f"“{column.label}” is the same in every row, so it can't be linked to anything."
    elif column.levels and len(column.levels) > _MANY_LEVELS and len(seen) < 100 * len(column.levels):
        yield f"“{column.label}” has {len(column.levels)} levels, too many for its links to show. Merge some of them."
    elif outside := [as_text(cut) for cut in column.cuts if not low <= cut <= high]:
        yield f"“{column.label}” has no values beyond the cut point {outside[0]}, so a bin is empty. Remove it."


class Suggestion(NamedTuple):
    action: str  # the same for every column that needs the same
    remark: str  # as is this, with {} for the columns
    column: Column | Entry
    changes: dict[str, Any]  # to its `Edit`


def reversals(table: Table) -> Iterator[Suggestion]:
    """Of what was decided for the user with no question asked."""
    for entry in table.entries:
        asked = {doubt.topic for doubt in entry.doubts}
        if entry.codes_found and (entry.used or lacks_values(entry.reason)) and IS_MISSING not in asked:
            codes = listed(entry.codes_found)
            remark = f"In {{}}, {codes} is read as “not known”: it is a usual code for that, and unlike the rest."
            yield Suggestion(f"Keep {codes} as a value", remark, entry, {"real_values": entry.codes_found})
        if entry.reason == FOLLOW_UP and IS_TIME not in asked:
            remark = f"Left out as a follow-up time: {{}}. {FOLLOW_UP.detail.capitalize()}."
            yield Suggestion("Use it anyway", remark, entry, {"use": True})
