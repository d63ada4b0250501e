"""The patients of a report: how many had the outcome, and the table of baseline characteristics."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from bnexplore.analysis.baseline import DIFFERENCE, Characteristic, characteristic, groups_of, quartiles_text
from bnexplore.analysis.sizes.terms import Patients
from bnexplore.core.arrays import Bools
from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted, listed
from bnexplore.data.codes import level_sizes
from bnexplore.data.column import CENSORED, COMPETING, FollowUp
from bnexplore.data.dataset import Dataset
from bnexplore.data.names import means_no_event
from bnexplore.report import methods
from bnexplore.report.content import Numbers, Part
from bnexplore.report.disclosure import MOST_LEVELS, WITHHELD, Disclosure, disclosure_of
from bnexplore.study.settings import DEFAULTS
from bnexplore.study.study import Study

_MOST_ROWS, _MOST_GROUPS = 40, 4


def cohort_of(study: Study) -> Dataset:
    """Every variable, in all the rows that the verdicts are about: they impute, whatever the missing-value rule."""
    return study.changed({"missing": DEFAULTS["missing"]}).binned


def patients(study: Study) -> Part:
    data, rule = cohort_of(study), disclosure_of(study)
    size = f"We analysed {counted(data.n_rows, methods.unit_of(data))} and {counted(len(data.columns), 'variable')}."
    return Part([f"{size} {rule.without_rare_outcomes(on_outcome(data, rule), study)}".strip()])


def on_outcome(data: Dataset, rule: Disclosure) -> str:
    if data.outcome is None:
        return ""
    target, label = Patients(data).target(data.outcome, data.outcome), data.labels[data.outcome]
    known = ~np.isnan(target.values)
    n_known, events = int(known.sum()), target.events(known)
    recorded = f"the {n_known:,} with it recorded" if n_known < data.n_rows else f"{n_known:,}"
    if events is None:
        found = characteristic(data, data.outcome, [np.ones(data.n_rows, np.bool_)])
        cells = [f"{row[1]}: {row[2]}" if found.levels else str(row[2]) for row in _rows(found, rule)]
        return f"The {'counts' if found.levels else 'median (quartiles)'} of {label}: {'; '.join(cells)}."
    if rule.is_small(events, n_known - events):
        return f"Fewer than {rule.fewest} had the rarer result of {label}, so its counts and sizes are withheld."
    share = f"{events:,} of {recorded} ({events / n_known:.1%})"
    if data.follow_up is None:
        return f"{label} was “{target.event}” in {share}."
    return f"The event ({target.text}) occurred in {share}{_on_follow_up(data.follow_up, rule)}."


def _on_follow_up(follow_up: FollowUp, rule: Disclosure) -> str:
    sizes, text = level_sizes(follow_up.status, 3).tolist(), ""
    if sizes[COMPETING] and rule.is_small(sizes[COMPETING], sizes[CENSORED]):
        text = "; the others were censored or had a competing event"
    elif sizes[COMPETING]:
        text = f", and {sizes[COMPETING]:,} had a competing event"
    if rule.allows_quartiles(len(follow_up.time)):
        time = f"{follow_up.endpoint.time_label}, in {follow_up.endpoint.unit}".removesuffix(", in ")
        text += f". The median (quartiles) time to the end of follow-up ({time}) was {quartiles_text(follow_up.time)}"
    return text


def baseline(study: Study) -> Part:
    """By exposure, or else by outcome."""
    data, rule = cohort_of(study), disclosure_of(study)
    by, everyone = data.exposure or data.outcome, np.ones(data.n_rows, np.bool_)
    groups = {} if by is None else groups_of(data, by)
    sizes = [int(members.sum()) for members in groups.values()]
    if rule.is_small(*sizes) or not 2 <= len(groups) <= _MOST_GROUPS:
        groups = {}
    prefix = f"{data.labels[by]}: " if by else ""
    everyone = np.any([*groups.values()], axis=0) if groups else everyone
    columns = {"All": everyone} | {name.removeprefix(prefix): it for name, it in groups.items()}
    later = _after_exposure(study) if data.exposure else set()
    names = [name for name in data.variables if name not in {data.outcome, by if groups else None, *later}]
    if not names:
        return Part([])
    rows = {name: list(_rows(characteristic(data, name, [*columns.values()]), rule)) for name in names}
    small = [name for name in names if any(WITHHELD in row for row in rows[name])]
    for name in rule.giving_away(small, data) & rows.keys():
        rows[name] = [[data.labels[name], "", *[WITHHELD] * len(columns), rows[name][0][-2], np.nan]]
    headers = [f"{name} (n={members.sum():,})" for name, members in columns.items()]

    def table(shown: Sequence[str]) -> pd.DataFrame:
        cells = [row for name in shown for row in rows[name]]
        whole = pd.DataFrame(cells, columns=["Variable", "Level", *headers, "Missing", DIFFERENCE])
        return whole.drop(columns=[DIFFERENCE] * (not groups) + ["Missing"] * (not whole["Missing"].any()))

    shown = _that_fit(study, {name: len(it) for name, it in rows.items()})
    caption = "Median (quartiles), or number (%) of those with the variable recorded."
    caption += " The standardised difference is the largest between any two groups." * (len(groups) > 2)
    caption += f" Patients with no {prefix.removesuffix(': ')} recorded are left out." * (not everyone.all())
    if later:
        named = listed((data.labels[name] for name in sorted(later)), most=8)
        caption += f" Left out, as following or restating the exposure: {named}."
    if len(shown) < len(names):
        caption += f" Shown are {len(shown)} of {len(names):,} variables; the ZIP file has them all."
    title = "Baseline characteristics" + (f", by {data.labels[by]}" if by and groups else "")
    return Part([Numbers(title, table(names), caption, table(shown), grouped=True)])


def _after_exposure(study: Study) -> set[str]:
    with suppress(InputError):
        question = study.effect.question
        return {*question.later, *question.restating} - {question.outcome, question.exposure}
    return set()


def _that_fit(study: Study, lengths: dict[str, int]) -> list[str]:
    """In the table's order. The outcome's links have the first claim on the room."""
    ranked: list[str] = []
    with suppress(InputError):
        links = study.assessment.links
        pairs = sorted(zip(links["a"], links["b"], strict=True), key=lambda pair: study.outcome not in pair)
        ranked = [name for pair in pairs for name in pair if name in lengths]
    room, kept = _MOST_ROWS, set()
    for name in dict.fromkeys([*ranked, *lengths]):
        if lengths[name] <= room:
            room -= lengths[name]
            kept.add(name)
    return [name for name in lengths if name in kept]


def _rows(found: Characteristic, rule: Disclosure) -> Iterator[list[object]]:
    """The first group is everyone. Levels with small counts are pooled, and of two levels one is enough."""
    label, n_groups = found.column.label, len(found.known) - 1
    if not found.levels:
        name, _, *cells, missing, difference = found.row()
        allowed = [rule.allows_quartiles(len(values)) for values in found.known]
        cells = [cell if ok else WITHHELD for cell, ok in zip(cells, allowed, strict=True)]
        yield [name, "", *cells, missing, difference if all(allowed) else np.nan]
        return
    codes, counts = np.array([*found.levels]), found.counts
    if len(codes) > MOST_LEVELS:
        yield [label, f"{len(codes):,} levels", *[""] * (1 + n_groups), found.missing, np.nan]
        return
    pooled = rule.pooled(counts[:, 1:] if n_groups else counts) | rule.pooled(counts[:, 0])
    only_totals = bool(pooled.all())
    pooled = rule.pooled(counts[:, 0]) if only_totals else pooled
    if pooled.all():
        yield [label, "", *[WITHHELD] * (1 + n_groups), found.missing, np.nan]
        return
    apart = codes[~pooled].tolist()
    if len(apart) == 2 and not pooled.any():
        apart = [min(reversed(apart), key=lambda code: means_no_event(found.levels[code]))]
    rows = [found.row([code]) for code in apart]
    if pooled.any():
        rows.append(found.row(codes[pooled].tolist(), _pooled_name(found, pooled, rule)))
    for row in rows:
        yield [*row[:3], *[WITHHELD] * n_groups, found.missing, np.nan] if only_totals else row


def _pooled_name(found: Characteristic, pooled: Bools, rule: Disclosure) -> str:
    nameable = pooled & rule.nameable(found.counts[:, 0])
    names = [name for name, it in zip(found.levels.values(), nameable, strict=True) if it]
    return listed([*names, *["other"] * (len(names) < int(pooled.sum()))], "or") if names else "Other"
