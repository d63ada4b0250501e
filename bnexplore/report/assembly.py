"""From a study to its report. An analysis that can't be done gets a sentence, and no word in the methods."""

from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import NamedTuple

from bnexplore.analysis.verdicts.plan import plan_work
from bnexplore.analysis.verdicts.prose import method_in_brief
from bnexplore.core.errors import InputError
from bnexplore.graphs.distance import DistanceSettings
from bnexplore.report import data_parts, methods, result_parts
from bnexplore.report.content import Block, Bullets, Part, Report
from bnexplore.report.references import cite, references_in
from bnexplore.study.study import Study

MOST_VARIABLES = 100

_ONE_VARIABLE = "There is only one variable, so there is nothing to link."
_UNCOUNTED = (
    "The methods count the settings that this report tried. Any that were tried before these were chosen are not "
    "counted: say so if the choice followed the results."
)

_SECTIONS = ("Findings", "Data account", "Cut points", "Networks", "Stability", "Posterior", "Sensitivity")
_NOT_CAUSAL = "A link is a dependence given the other variables analysed, and is not proof of a cause."


def _nothing_to_link(study: Study) -> str:
    return _ONE_VARIABLE * (len(study.data.columns) < 2)


def _too_wide(study: Study) -> str:
    wide = f"It is left out of a report of more than {MOST_VARIABLES} variables. Try its page in the dashboard."
    return _nothing_to_link(study) or wide * (len(study.data.columns) > MOST_VARIABLES)


def _too_large(study: Study) -> str:
    """By the measure that cuts down the verdicts' work, which depends on the table's size and not on the clock."""
    large = "It would take long on a table of this size. Try its page in the dashboard."
    plan = plan_work(study.data, study.verdict_settings.evidence)
    return _too_wide(study) or large * (plan.reduced or plan.sampled)


class _Analysis(NamedTuple):
    name: str
    section: str
    make: Callable[[Study], Part]
    obstacle: Callable[[Study], str] = lambda study: ""


# In the order of the methods text, whose paragraphs these lists are.
_PARAGRAPHS = (
    (
        _Analysis("The data account", "Data account", data_parts.account),
        _Analysis("The table of cut points", "Cut points", data_parts.cut_points),
        _Analysis("The single network", "Networks", result_parts.single_network, _nothing_to_link),
        _Analysis("The comparison of methods", "Networks", result_parts.comparison, _too_wide),
        _Analysis("The effect of knowledge", "Networks", result_parts.knowledge, _nothing_to_link),
    ),
    (
        _Analysis("The assessment of links", "Findings", result_parts.findings, _nothing_to_link),
        _Analysis("The figure of survival curves", "Findings", result_parts.curves),
    ),
    (
        _Analysis("Resampling", "Stability", result_parts.consensus, _too_wide),
        _Analysis("Resampling with other methods", "Stability", result_parts.resampled_methods, _too_large),
        _Analysis("The posterior", "Posterior", result_parts.posterior, _too_wide),
    ),
    (
        _Analysis("The sweep of one choice", "Sensitivity", result_parts.sweep, _too_large),
        _Analysis("The grid of all choices", "Sensitivity", result_parts.grid, _too_large),
        _Analysis("The ranking of choices", "Sensitivity", result_parts.ranking, _too_large),
    ),
)


def build_report(study: Study) -> Report:
    """Raises `InputError` only if the table can't be prepared, or the algorithm and the score don't go together."""
    data = study.data
    if objection := study.search.objection:
        raise InputError(objection)
    sections: dict[str, list[Block]] = {title: [] for title in _SECTIONS}
    paragraphs, limits, has_distances = [], [*study.notes], False
    scores: set[str] = set()
    for analyses in _PARAGRAPHS:
        parts = [_attempt(analysis, study) for analysis in analyses]
        for analysis, part in zip(analyses, parts, strict=True):
            sections[analysis.section] += [it for it in part.blocks if it not in sections[analysis.section]]
            limits += part.limits
            has_distances |= part.has_distances
            scores.update(part.scores)
        paragraphs.append(" ".join(part.method for part in parts if part.method))
    paragraphs[0] += " " + methods.on_models(scores, data)
    if has_distances:
        paragraphs[-1] += " " + methods.on_distance(study.group(DistanceSettings).kind, data, study.knowledge)
    paragraphs = [*filter(None, map(str.strip, paragraphs)), f"{methods.on_software()} {methods.CAUSAL_CAVEAT}"]
    paragraph = manuscript_paragraph(study)
    references = references_in(paragraph, *paragraphs)
    sections["Limits"] = [Bullets([*dict.fromkeys([*limits, methods.CAUSAL_CAVEAT, _UNCOUNTED])])]
    sections["Methods"], sections["Methods in full"] = [paragraph], list(paragraphs)
    sections["References"] = [Bullets(references)] if references else []
    return Report(study, study.title, {key: it for key, it in sections.items() if it}, paragraph, paragraphs)


def too_large_for(study: Study) -> list[str]:
    """The analyses that the report leaves out for the table's size."""
    obstacles = {it.name: it.obstacle(study) for analyses in _PARAGRAPHS for it in analyses}
    return [name.lower() for name, obstacle in obstacles.items() if obstacle not in ("", _ONE_VARIABLE)]


def _attempt(analysis: _Analysis, study: Study) -> Part:
    try:
        if not (reason := analysis.obstacle(study)):
            return analysis.make(study)
    except InputError as error:
        reason = str(error)
    if reason == _ONE_VARIABLE:
        return Part([reason])
    return Part([f"{analysis.name} was not computed. {reason}"], limits=[f"{analysis.name} was not computed."])


def manuscript_paragraph(study: Study) -> str:
    data, knowledge = study.data, study.knowledge
    if len(data.columns) < 2:
        return data_parts.discreet(methods.on_data(data, study.sheet), study)
    prepared, judged = _how_judged(study)
    learned = f"Links were learned as Bayesian networks with bnexplore {version('bnexplore')}."
    known = methods.on_knowledge(knowledge, data) * knowledge.constrains
    return " ".join(filter(None, [data_parts.discreet(prepared, study), learned, known, judged, _NOT_CAUSAL]))


def _how_judged(study: Study) -> tuple[str, str]:
    """On the data and on the links: by the verdicts, or where the table allows none, by the single network."""
    data = study.data
    with suppress(InputError):
        evidence = study.assessment.evidence
        rule = method_in_brief(evidence, cite("multiverse"), cite("resampling"))
        return methods.on_judged_data(evidence.data, study.sheet), rule
    with suppress(InputError):
        search = f"{methods.on_search(study.network, data)} {methods.on_models([study.search.score], data)}"
        return methods.on_data(data, study.sheet, [study.search.binned]), search.strip()
    return methods.on_data(data, study.sheet), ""
