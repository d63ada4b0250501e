"""The two published studies that bnexplore builds on, run again."""

from collections.abc import Callable
from typing import NamedTuple

from bnexplore.replication.papers.order_search import run_order_study
from bnexplore.replication.papers.replication import Replication, ReplicationSettings
from bnexplore.replication.papers.sensitivity import run_sensitivity_study


class Paper(NamedTuple):
    label: str
    run: Callable[[ReplicationSettings], Replication]


STUDIES = {
    "sensitivity": Paper("Sensitivity study", run_sensitivity_study),
    "order-search": Paper("Order-search study", run_order_study),
}
