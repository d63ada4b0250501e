"""From a study to its report: a few pages for a co-author, which need only the verdicts and the exposure's effect."""

from contextlib import suppress
from functools import partial
from importlib.metadata import version

from bnexplore.analysis.verdicts.prose import method_in_brief
from bnexplore.core.errors import InputError
from bnexplore.report import cohort_parts, data_parts, link_parts, methods, result_parts
from bnexplore.report.content import Block, Bullets, Part, Report
from bnexplore.report.disclosure import disclosure_of
from bnexplore.report.effect_part import effect
from bnexplore.report.references import cite, references_in
from bnexplore.report.supplement import ONE_VARIABLE, Analysis, attempt, build_supplement
from bnexplore.study.export_settings import ReportSettings
from bnexplore.study.study import Study

_MOST_CURVES = 2
_PATIENTS = Analysis("The count of patients", cohort_parts.patients)
_BASELINE = Analysis("The table of baseline characteristics", cohort_parts.baseline)
_EFFECT = Analysis("The exposure's effect", effect)
_VERDICTS = Analysis("The assessment of links", link_parts.verdicts)
_SINGLE = Analysis("The single network", result_parts.single_network)
_FROM_VERDICTS = (
    Analysis("The network", link_parts.network),
    Analysis("The table of sizes", link_parts.sizes),
    Analysis("The figure of survival curves", partial(link_parts.curves, most=_MOST_CURVES)),
    Analysis("The check on the second part of the split", link_parts.second_part),
)


def build_report(study: Study) -> Report:
    """Raises `InputError` only if the table can't be prepared, or the algorithm and the score don't go together."""
    linkable = len(study.data.columns) > 1
    if objection := study.search.objection:
        raise InputError(objection)
    patients, baseline, exposure = (attempt(it, study) for it in (_PATIENTS, _BASELINE, _EFFECT))
    verdicts = attempt(_VERDICTS, study) if linkable else Part([ONE_VARIABLE])
    shown = [attempt(it, study) for it in _FROM_VERDICTS] if verdicts.method else []
    if linkable and not verdicts.method:  # The first paragraph of the methods describes it.
        shown = [attempt(_SINGLE, study)._replace(method="")]
    parts = [patients, baseline, exposure, verdicts, *shown]
    blocks = [block for part in parts for block in part.blocks]
    paragraphs = [manuscript_paragraph(study), verdicts.method, exposure.method, *(part.method for part in shown)]
    paragraphs = [*filter(None, paragraphs)]
    limits = [*(limit for part in parts for limit in part.limits), *data_parts.cautions(study)]
    limits += [methods.causal_caveat(study.data)] * linkable + [disclosure_of(study).statement]
    sections: dict[str, list[Block]] = {
        "Results": sorted(blocks, key=lambda block: not isinstance(block, str)),
        "Methods": list(paragraphs),
        "Limits": [Bullets([*dict.fromkeys(limits)])],
    }
    if references := references_in(*paragraphs):
        sections["References"] = [Bullets(references)]
    supplement = build_supplement(study) if study.group(ReportSettings).supplement else None
    return Report(study, study.title, sections, paragraphs, supplement)


def manuscript_paragraph(study: Study) -> str:
    """The first of the methods, which can stand alone."""
    data, knowledge, rule = study.data, study.knowledge, disclosure_of(study)
    if len(data.columns) < 2:
        return rule.without_rare_outcomes(methods.on_data(data, study.sheet, rule), study)
    prepared, judged = _how_judged(study)
    learned = f"Links were learned as Bayesian networks with bnexplore {version('bnexplore')}."
    known = methods.on_knowledge(knowledge, study.binned) * knowledge.constrains
    return " ".join(filter(None, [rule.without_rare_outcomes(prepared, study), learned, known, judged]))


def _how_judged(study: Study) -> tuple[str, str]:
    """On the data and on the links: by the verdicts, or where the table allows none, by the single network."""
    data, rule = study.data, disclosure_of(study)
    with suppress(InputError):
        evidence = study.assessment.evidence
        return methods.on_judged_data(cohort_parts.cohort_of(study), study.sheet, rule), method_in_brief(evidence, cite)
    with suppress(InputError):
        search = f"{methods.on_search(study.network, data)} {methods.on_models([study.search.score], data)}"
        return methods.on_data(data, study.sheet, rule, [study.search.binned]), search.strip()
    return methods.on_data(data, study.sheet, rule), ""
