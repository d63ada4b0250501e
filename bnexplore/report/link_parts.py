"""The links of a report: the verdicts in words, the network, the sizes, the survival curves and a split's results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from bnexplore.analysis.association import associate
from bnexplore.analysis.sizes.size import Size
from bnexplore.analysis.survival import GroupedSurvival
from bnexplore.analysis.verdicts.assessment import Assessment
from bnexplore.analysis.verdicts.prose import method_in_detail
from bnexplore.core.wording import counted, listed
from bnexplore.data.codes import level_sizes
from bnexplore.data.column import EVENT
from bnexplore.figures.network.figure import Key, NetworkFigure
from bnexplore.figures.results.external import links_table
from bnexplore.figures.results.findings import findings_figure, findings_table
from bnexplore.figures.results.sizes import OutcomeRow, forest_chart, outcome_rows, outcome_table
from bnexplore.figures.results.survival import survival_chart
from bnexplore.models.external.result import RULE
from bnexplore.models.external.settings import NO_PAIRINGS, SplitSettings
from bnexplore.report import methods
from bnexplore.report.cohort_parts import cohort_of
from bnexplore.report.content import Block, Numbers, Part, Picture
from bnexplore.report.data_parts import shown_levels
from bnexplore.report.disclosure import WITHHELD, Disclosure, disclosure_of
from bnexplore.report.references import cite
from bnexplore.study.study import Study

_MOST_IN_WORDS, _MOST_SIZES, _MOST_LINKS = 5, 12, 12
_ASPECT = 1.8
_GIVEN = Key("Direction from prior knowledge or the study's design", head="knowledge")


def verdicts(study: Study) -> Part:
    result, rule = study.assessment, disclosure_of(study)
    data, links = cohort_of(study), result.links
    n_robust, n_sensitive = (int((links["verdict"] == it).sum()) for it in ("robust", "sensitive"))
    tally = (
        f"Among all {counted(result.evidence.n_pairs, 'pair')} of variables that could be linked, "
        f"{counted(n_robust, 'link was', 'links were') if n_robust else 'no link was'} robust and "
        f"{n_sensitive or 'none'} sensitive."
    )
    limits = list(result.notes)
    if data.imputation:
        filled = counted(data.account.cells_filled, "value was", "values were")
        limits.append(
            f"{filled} missing and imputed. That assumes that being missing depends only on what was recorded."
        )
    method = method_in_detail(result.evidence, bool(study.knowledge.required), cite)
    return Part([" ".join([*_on_outcome(result, rule), tally])], method, limits)


def _on_outcome(result: Assessment, rule: Disclosure) -> Iterator[str]:
    if (outcome := result.data.outcome) is None:
        return
    labels = result.data.labels
    robust, sensitive = (_neighbours(result, verdict) for verdict in ("robust", "sensitive"))
    if not robust:
        yield f"{labels[outcome]} had no robust link."
    else:
        later = {it for it in robust if result.knowledge.puts_first(outcome, it)}
        named = listed((labels[it] + " (which came later)" * (it in later) for it in robust), most=12)
        yield f"{labels[outcome]} was robustly linked to {named}."
        sizes = [result.size(outcome, name) for name in robust if name != result.data.exposure]
        own = [it for it in sizes if it.target.column.name == outcome and it.sign and rule.allows(it)][:_MOST_IN_WORDS]
        if own:
            each = (f"{it.with_interval(it.leading)} for {it.predictor.column.label} {it.leading.text}" for it in own)
            adjusted = "adjusted " * all(it.adjusted_for for it in own)
            yield f"The {adjusted}{own[0].title} (95% interval) was {'; '.join(each)}."
    if sensitive:
        its = "link to {} was" if len(sensitive) == 1 else "links to {} were"
        named = listed((labels[it] for it in sensitive), most=8)
        yield f"Its {its.format(named)} sensitive: short of robust, but with some support."


def _neighbours(result: Assessment, verdict: str) -> list[str]:
    links, outcome = result.links[result.links["verdict"] == verdict], result.data.outcome
    return [b if a == outcome else a for a, b in zip(links["a"], links["b"], strict=True) if outcome in (a, b)]


def verdict_table(result: Assessment, rule: Disclosure) -> pd.DataFrame:
    table = findings_table(result)
    hidden = [not rule.allows(result.size(a, b)) for a, b in zip(result.links["a"], result.links["b"], strict=True)]
    table.loc[hidden, ["Size", "Size of"]] = WITHHELD
    return table


def verdict_figure(result: Assessment, rule: Disclosure) -> NetworkFigure:
    """A link whose size is withheld keeps only its sign."""
    figure = findings_figure(result)
    each = ((edge, result.size(edge.a, edge.b)) for edge in figure.panels[0].edges)
    edges = [edge if rule.allows(size) else edge._replace(label=size.sign * bool(edge.label)) for edge, size in each]
    keys = [*figure.keys, *[_GIVEN] * any(edge.head == _GIVEN.head for edge in edges)]
    return replace(
        figure, panels=[replace(figure.panels[0], edges=edges)], keys=keys, table=lambda: verdict_table(result, rule)
    )


def network(study: Study) -> Part:
    """Without the variables that have no link."""
    result, rule = study.assessment, disclosure_of(study)
    supported = result.links["verdict"] != "unsupported"
    if not supported.any():
        return Part([])
    figure = verdict_figure(result, rule)
    nodes = {name: node for name, node in figure.nodes.items() if node.role != "muted"}
    alone = len(figure.nodes) - len(nodes)
    about = f"{counted(alone, 'other variable has', 'other variables have')} no such link."
    table = verdict_table(result, rule)[supported]
    figure = replace(figure, title="Robust and sensitive links", nodes=nodes, table=table.copy, aspect=_ASPECT)
    blocks: list[Block] = [Picture(figure, about * bool(alone))]
    if result.data.outcome is None:
        caption = "With 95% intervals, adjusted for the response's other direct links." + _first(_MOST_LINKS, table)
        brief = table[["Variable A", "Variable B", "Verdict", "Size", "Size of"]].head(_MOST_LINKS)
        blocks.append(Numbers("Sizes of the links", table, caption, brief))
    return Part(blocks)


def _first(most: int, table: pd.DataFrame) -> str:
    return f" The first {most} of {len(table):,}; the ZIP file has them all." * (len(table) > most)


def sizes(study: Study) -> Part:
    """Of the outcome's predictors, the best supported first."""
    result, rule = study.assessment, disclosure_of(study)
    every = [list(rows) for _, rows in groupby(outcome_rows(result), lambda row: row.size)]
    allowed = [[row for row in rows if rule.allows(row.size, row.place)] for rows in every]
    names = [rows[0].size.predictor.column.name for rows in every]
    hidden = rule.giving_away(
        [it for it, *rows in zip(names, every, allowed, strict=True) if rows[0] != rows[1]], result.data
    )
    allowed = [[] if name in hidden else rows for name, rows in zip(names, allowed, strict=True)]
    if not any(allowed):
        return Part([])
    tables = [_size_table(result, rows, kept) for rows, kept in zip(every, allowed, strict=True)]
    n_shown = max(int(np.searchsorted(np.cumsum([*map(len, every)]), _MOST_SIZES, "right")), 1)
    size, drawn = every[0][0].size, [row for rows in allowed[:n_shown] for row in rows]
    adjusted = {term.column.label: None for rows in every[:n_shown] for term in rows[0].size.regression.covariates}
    caption = f"{size.title[0].upper()}{size.title[1:]}, with 95% intervals, among the patients with both recorded."
    if adjusted:
        caption += f" The adjustments, which the ZIP file lists, draw on {listed(adjusted, most=10)}."
    if result.data.randomised:
        caption += " The randomised exposure is not adjusted."
    elif result.data.exposure:
        caption += " The exposure's row is its direct link, which differs from its total effect."
    if n_shown < len(every):
        caption += f" These are the {n_shown} best supported of {len(every):,} predictors; the ZIP file has them all."
    brief = pd.concat(tables[:n_shown], ignore_index=True).drop(columns="Adjusted for")
    whole = pd.concat(tables, ignore_index=True)
    blocks: list[Block] = [Numbers("Sizes of the outcome's links", whole, caption, brief, grouped=True)]
    if drawn:
        blocks.append(Picture(replace(forest_chart(result, drawn), table=brief.copy), ""))
    return Part(blocks, limits=list(_size_limits([rows[0].size for rows in allowed[:n_shown] if rows])))


def _size_table(result: Assessment, rows: Sequence[OutcomeRow], shown: Sequence[OutcomeRow]) -> pd.DataFrame:
    """Of one predictor. What is withheld becomes one row, which names no level."""
    size, table = rows[0].size, outcome_table(result, rows)
    allowed = [row in shown for row in rows]
    kept = table[[any(allowed)] * (len(table) - len(rows)) + allowed].copy()
    for column in {"Patients", "Events"} & set(table):
        kept[column] = [f"{int(count):,}" for count in kept[column]]
    if all(allowed):
        return kept
    rest = dict.fromkeys(table, WITHHELD) | {"Predictor": size.predictor.column.label, "Adjusted for": ""}
    rest |= {"Level or amount": "Other levels" * any(allowed), "Verdict": rows[0].verdict.capitalize() * kept.empty}
    return pd.DataFrame([*kept.to_dict("records"), rest])


def _size_limits(shown: Sequence[Size]) -> Iterator[str]:
    yield (
        "The predictors were picked out by the same data that size them, so the sizes of the strongest may be too "
        "large, and their intervals don't allow for that."
    )
    if curved := [it.predictor.column.label for it in shown if it.spline and not it.predictor.knots]:
        yield f"For {listed(curved)} the link is curved, so its size is an average over the range."
    if separated := [it.predictor.column.label for it in shown if it.regression.prior]:
        yield (
            f"For {listed(separated)}, the patients of some level or range all had the same result, so the data set no "
            "limit to the ratio. The one shown is pulled towards 1."
        )


def curves(study: Study, most: int | None = None) -> Part:
    """Of a time-to-event outcome: by the exposure, and then by each of its robust links."""
    if study.data.follow_up is None:
        return Part([])
    result, rule = study.assessment, disclosure_of(study)
    data, outcome = result.data, result.data.outcome or ""
    names = dict.fromkeys(filter(None, [data.exposure, *_neighbours(result, "robust")]))
    each = [survival for name in names if (survival := associate(data, name, outcome).survival)]
    blocks: list[Block] = []
    for survival in each:
        levels = _levels_drawn(survival, shown_levels(data, survival.predictor.name, rule)[1], rule)
        chart = survival_chart(survival, levels, rule.fewest)
        caption = rule.without_rare_outcomes(chart.caption, study)
        caption += " Groups with small counts are not drawn." * any(not levels[it] for it in survival.curves)
        if chart.marks:
            blocks.append(
                Picture(replace(chart, caption=caption), f"{survival.outcome} by {survival.predictor.label}.")
            )
    breached = listed(it.predictor.label for it in each if it.proportionality.is_breached)
    limit = f"The hazards are not proportional across the groups of {breached}, so a hazard ratio is only an average."
    return Part(blocks[:most], methods.on_curves(each) * bool(blocks), [limit] * bool(breached))


def _levels_drawn(survival: GroupedSurvival, names: list[str], rule: Disclosure) -> list[str]:
    """A curve's steps count its events."""
    had_event = survival.follow_up.status == EVENT
    counts = np.column_stack([level_sizes(survival.groups[rows], len(names)) for rows in (had_event, ~had_event)])
    return [name * (not hidden) for name, hidden in zip(names, rule.pooled(counts).tolist(), strict=True)]


def second_part(study: Study) -> Part:
    """Of a table that the study splits in two."""
    split, rule = study.group(SplitSettings), disclosure_of(study)
    if split.split is None:
        return Part([])
    found = study.validated(split, NO_PAIRINGS, study.verdict_settings.evidence)
    label = next(entry.label for entry in study.table.entries if entry.name == split.split)
    parts = found.data.n_rows, found.tables.n_rows
    if not all(map(rule.allows_quartiles, parts)):
        return Part([f"One part of the split by {label} has too few patients for its results to be given."])
    text = [f"The patients were also split by {label} into a first table of {parts[0]:,} and a second.", found.summary]
    if predictions := found.predictions:
        events = round(predictions.risk.value * len(predictions.risks))
        if not rule.is_small(events, len(predictions.risks) - events):
            text += [predictions.summary, *predictions.sentences]
    blocks: list[Block] = [" ".join(text)]
    if found.retests:
        table = links_table(found).drop(columns=["Patients, first", "Patients, second"])
        hidden = [
            not all(rule.allows(size, it.shown) for size in (it.first, it.second) if size) for it in found.retests
        ]
        table.loc[hidden, ["First table", "Second table"]] = WITHHELD
        sizes = [it.first for it, withheld in zip(found.retests, hidden, strict=True) if withheld]
        table.loc[hidden, "Size of"] = [it.target.column.label for it in sizes]
        table.loc[hidden, "For"] = [it.predictor.column.label for it in sizes]
        brief = table.drop(columns=["Reason", "Adjusted for"]).head(_MOST_LINKS)
        caption = "The first table's robust links, with 95% intervals." + _first(_MOST_LINKS, table)
        blocks.append(Numbers("The links in both parts of the split", table, caption, brief))
    return Part(blocks, f"For the split by {label}, the verdicts were made anew in the first table alone. {RULE}")
