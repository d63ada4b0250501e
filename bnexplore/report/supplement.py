"""The supplement, which is made on request: the account of the data, and what each choice of method would have given.

An analysis that can't be done gets a sentence, and no word in the methods.
"""

from collections.abc import Callable
from typing import NamedTuple

from bnexplore.analysis.verdicts.plan import plan_work
from bnexplore.core.errors import InputError
from bnexplore.graphs.distance import DistanceSettings
from bnexplore.report import data_parts, link_parts, methods, result_parts
from bnexplore.report.content import Block, Bullets, Part, Report
from bnexplore.report.disclosure import disclosure_of
from bnexplore.report.references import references_in
from bnexplore.study.study import Study

MOST_VARIABLES = 100

ONE_VARIABLE = "There is only one variable, so there is nothing to link."
_UNCOUNTED = (
    "The methods count the settings that this report tried. Any that were tried before these were chosen are not "
    "counted: say so if the choice followed the results."
)

_SECTIONS = ("Findings", "Data account", "Cut points", "Networks", "Stability", "Posterior", "Sensitivity")


def _nothing_to_link(study: Study) -> str:
    return ONE_VARIABLE * (len(study.data.columns) < 2)


def _too_wide(study: Study) -> str:
    wide = f"It is left out of a report of more than {MOST_VARIABLES} variables. Try its page in the dashboard."
    return _nothing_to_link(study) or wide * (len(study.data.columns) > MOST_VARIABLES)


def _too_large(study: Study) -> str:
    """By the measure that cuts down the verdicts' work, which depends on the table's size and not on the clock."""
    large = "It would take long on a table of this size. Try its page in the dashboard."
    plan = plan_work(study.data, study.verdict_settings.evidence)
    return _too_wide(study) or large * (plan.reduced or plan.sampled)


class Analysis(NamedTuple):
    name: str
    make: Callable[[Study], Part]
    section: str = ""
    obstacle: Callable[[Study], str] = lambda study: ""


# In the order of the methods text, whose paragraphs these lists are.
_PARAGRAPHS = (
    (
        Analysis("The data account", data_parts.account, "Data account"),
        Analysis("The table of cut points", data_parts.cut_points, "Cut points"),
        Analysis("The single network", result_parts.single_network, "Networks", _nothing_to_link),
        Analysis("The comparison of methods", result_parts.comparison, "Networks", _too_wide),
        Analysis("The effect of knowledge", result_parts.knowledge, "Networks", _nothing_to_link),
    ),
    (
        Analysis("The assessment of links", result_parts.findings, "Findings", _nothing_to_link),
        Analysis("The figure of survival curves", link_parts.curves, "Findings", _nothing_to_link),
    ),
    (
        Analysis("Resampling", result_parts.consensus, "Stability", _too_wide),
        Analysis("Resampling with other methods", result_parts.resampled_methods, "Stability", _too_large),
        Analysis("The posterior", result_parts.posterior, "Posterior", _too_wide),
    ),
    (
        Analysis("The sweep of one choice", result_parts.sweep, "Sensitivity", _too_large),
        Analysis("The grid of all choices", result_parts.grid, "Sensitivity", _too_large),
        Analysis("The ranking of choices", result_parts.ranking, "Sensitivity", _too_large),
    ),
)


def build_supplement(study: Study) -> Report:
    data = study.data
    sections: dict[str, list[Block]] = {title: [] for title in _SECTIONS}
    paragraphs, has_distances = [], False
    limits: list[str] = []
    scores: set[str] = set()
    for analyses in _PARAGRAPHS:
        parts = [attempt(analysis, study) for analysis in analyses]
        for analysis, part in zip(analyses, parts, strict=True):
            sections[analysis.section] += [it for it in part.blocks if it not in sections[analysis.section]]
            limits += part.limits
            has_distances |= part.has_distances
            scores.update(part.scores)
        paragraphs.append(" ".join(part.method for part in parts if part.method))
    paragraphs[0] += " " + methods.on_models(scores, data)
    if has_distances:
        paragraphs[-1] += " " + methods.on_distance(study.group(DistanceSettings).kind, data, study.knowledge)
    paragraphs = [*filter(None, map(str.strip, paragraphs)), methods.on_software()]
    references = references_in(*paragraphs)
    limits += [methods.causal_caveat(data), _UNCOUNTED, disclosure_of(study).statement]
    sections["Limits"] = [Bullets([*dict.fromkeys(limits)])]
    sections["Methods in full"] = list(paragraphs)
    sections["References"] = [Bullets(references)] if references else []
    filled = {title: blocks for title, blocks in sections.items() if blocks}
    return Report(study, f"{study.title}: supplement", filled, paragraphs, series="S")


def too_large_for(study: Study) -> list[str]:
    """The analyses that the supplement leaves out for the table's size."""
    obstacles = {it.name: it.obstacle(study) for analyses in _PARAGRAPHS for it in analyses}
    return [name.lower() for name, obstacle in obstacles.items() if obstacle not in ("", ONE_VARIABLE)]


def attempt(analysis: Analysis, study: Study) -> Part:
    try:
        if not (reason := analysis.obstacle(study)):
            return analysis.make(study)
    except InputError as error:
        reason = str(error)
    if reason == ONE_VARIABLE:
        return Part([reason])
    return Part([f"{analysis.name} was not computed. {reason}"], limits=[f"{analysis.name} was not computed."])
