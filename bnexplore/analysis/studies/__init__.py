"""The two published studies that bnexplore builds on, run again."""

from collections.abc import Callable
from typing import NamedTuple

from bnexplore.analysis.studies.order_search import run_order_study
from bnexplore.analysis.studies.sensitivity import run_sensitivity_study
from bnexplore.analysis.studies.study import Study, StudySettings


class Paper(NamedTuple):
    label: str
    run: Callable[[StudySettings], Study]


STUDIES = {
    "sensitivity": Paper("Sensitivity study", run_sensitivity_study),
    "order-search": Paper("Order-search study", run_order_study),
}
