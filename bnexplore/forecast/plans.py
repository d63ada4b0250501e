"""Work that is several long computations in a row. A rehearsal lists them, so that one estimate covers all."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter

from bnexplore.analysis.bootstrap import BootstrapSettings
from bnexplore.compute import Job, Rehearsal
from bnexplore.errors import InputError
from bnexplore.posterior.settings import PosteriorSettings
from bnexplore.report import assembly, result_parts
from bnexplore.report.study import Study, with_other_methods
from bnexplore.report.study_settings import StabilityView

Plan = Callable[[Study], object]  # asks for results, and reads none

VERDICTS: Plan = attrgetter("assessment")


def resampling(methods: Sequence[BootstrapSettings]) -> Plan:
    """An algorithm that uses no score counts once."""
    distinct = {method.label: method for method in reversed(methods)}.values()
    return lambda study: [(study.resampled(method), study.floor(method)) for method in distinct]


def posteriors(each: Sequence[PosteriorSettings]) -> Plan:
    return lambda study: [study.posterior(settings) for settings in each if not settings.objection]


def whole_report(study: Study) -> None:
    own, view = study.group(BootstrapSettings), study.group(StabilityView)
    plans: dict[Plan, Plan] = {
        result_parts.single_network: attrgetter("network"),
        result_parts.comparison: attrgetter("comparison"),
        result_parts.findings: VERDICTS,
        result_parts.consensus: resampling([own]),
        result_parts.resampled_methods: resampling(with_other_methods(own, view.algorithms, view.scores)),
        result_parts.posterior: attrgetter("posteriors"),
        result_parts.sweep: attrgetter("sweep"),
        result_parts.grid: attrgetter("grid"),
        result_parts.ranking: attrgetter("ranking"),
    }
    for part in assembly.parts_of(study):
        if part in plans:
            plans[part](study)


def jobs_ahead(plan: Plan, study: Study) -> list[Job]:
    rehearsal = Rehearsal(study.computations)
    with suppress(InputError):  # The page will come to the same refusal, and show it.
        plan(replace(study, computations=rehearsal))
    return rehearsal.jobs
