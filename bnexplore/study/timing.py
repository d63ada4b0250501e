"""A new file's study with the guesses filled in, and the tiers that say when each variable was known.

Those tiers are always five, and name every column: fixed from the start, baseline, treatment, the outcome with its
time, and afterwards. So they are ordinary `Knowledge`, and a saved study needs nothing else.
"""

from contextlib import suppress

from bnexplore.core.errors import InputError
from bnexplore.data.roles import Timing, likely_exposure, likely_outcome, likely_timing
from bnexplore.data.sheet import EMPTY_SHEET
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Knowledge
from bnexplore.study.settings import DEFAULTS, TABLE_BOUND
from bnexplore.study.study import Study

Tiers = tuple[tuple[str, ...], ...]


def guessed(study: Study) -> Study:
    """Its table with nothing said about it but the guesses."""
    study = study.changed({name: DEFAULTS[name] for name in TABLE_BOUND}, EMPTY_SHEET, NO_KNOWLEDGE)
    study = study.changed(study.for_outcome(likely_outcome(study.table)))
    exposure, randomised = likely_exposure(study.table, study.outcome)
    study = study.changed({"exposure": exposure, "randomised": randomised})
    return study.changed(knowledge=Knowledge(tiers=tiers_of(guessed_timing(study), study)))


def guessed_timing(study: Study) -> Timing:
    return study.cache.once((likely_timing, *_design(study)), likely_timing, study.table, *_design(study))


def _design(study: Study) -> tuple[str | None, str | None, str | None]:
    return study.outcome, study.settings["time"], study.settings["exposure"] if study.settings["randomised"] else None


def tiers_of(timing: Timing, study: Study) -> Tiers:
    """None at all if every column would be in the same one."""
    own = tuple(filter(None, _design(study)[:2]))
    fixed, treatment, afterwards = (tuple(name for name in group if name not in own) for group in timing[:3])
    ending = own if timing.outcome_is_later or study.settings["time"] else ()
    placed = {*fixed, *treatment, *ending, *afterwards}
    baseline = tuple(name for name in study.table.names if name not in placed)
    return (fixed, baseline, treatment, ending, afterwards) if placed else ()


def timing_of(study: Study) -> Timing | None:
    """None if the tiers are of another form."""
    if not (tiers := study.knowledge.tiers):
        return Timing()
    if len(tiers) != 5:
        return None
    timing = Timing(tiers[0], tiers[2], tiers[4], bool(tiers[3]))
    return timing if [*map(set, tiers_of(timing, study))] == [*map(set, tiers)] else None


def with_timing_kept(before: Study, study: Study) -> Study:
    """After a change of outcome, time or exposure. Guesses are made anew, and what the user corrected stays."""
    if study.card or _design(before) == _design(study) or (timing := timing_of(before)) is None:
        return study
    old, new = guessed_timing(before), guessed_timing(study)
    if not before.knowledge.tiers and tiers_of(old, before):  # The user wants none.
        return study
    moved = {name for mine, guess in zip(timing[:3], old[:3], strict=True) for name in set(mine) ^ set(guess)}
    fixed, treatment, afterwards = (
        (*(name for name in guess if name not in moved), *(name for name in mine if name in moved))
        for mine, guess in zip(timing[:3], new[:3], strict=True)
    )
    corrected = before.outcome == study.outcome and timing.outcome_is_later != old.outcome_is_later
    timing = Timing(fixed, treatment, afterwards, (timing if corrected else new).outcome_is_later)
    with suppress(InputError):  # A required arc may contradict the new tiers.
        return study.changed(knowledge=study.knowledge.replace(tiers=tiers_of(timing, study)))
    return study


def has_written_edits(study: Study) -> bool:
    """Whether the user has done more than choose from a few lists."""
    if study.sheet.variables or study.knowledge.paired:
        return True
    tiers = study.knowledge.tiers
    return bool(tiers) and tiers != (study.card.tiers if study.card else tiers_of(guessed_timing(study), study))
