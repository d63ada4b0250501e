"""The one paragraph for a manuscript's methods. The full account of each analysis is for a supplement."""

from importlib.metadata import version

from bnexplore.analysis.verdicts.prose import method_in_brief
from bnexplore.core.errors import InputError
from bnexplore.report import methods
from bnexplore.report.references import cite
from bnexplore.study.study import Study

_NOT_CAUSAL = "A link is a dependence given the other variables analysed, and is not proof of a cause."


def manuscript_paragraph(study: Study) -> str:
    data, knowledge = study.data, study.knowledge
    sentences = [methods.on_data(data, study.sheet)]
    if len(data.columns) > 1:
        program = f"bnexplore {version('bnexplore')}"
        sentences.append(f"Links between the variables were learned as discrete Bayesian networks with {program}.")
        if knowledge.constrains:
            sentences.append(methods.on_knowledge(knowledge, data))
        sentences += [_how_judged(study), _NOT_CAUSAL]
    return " ".join(filter(None, sentences))


def _how_judged(study: Study) -> str:
    """By the verdicts, or where the table allows none, by the single network."""
    try:
        return method_in_brief(study.assessment.evidence, cite("multiverse"), cite("resampling"))
    except InputError:
        pass
    try:
        return methods.on_search(study.network, study.data)
    except InputError:
        return ""
