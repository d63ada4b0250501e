"""Simulations on a known network, and the two published studies."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bnexplore.core.errors import InputError, unknown_name
from bnexplore.replication.papers import STUDIES
from bnexplore.replication.papers.replication import Replication, ReplicationSettings
from bnexplore.replication.simulation.experiment import Experiment, run_experiment
from bnexplore.replication.simulation.generator import MAX_MEGABYTES, alarm, open_bif
from bnexplore.replication.simulation.settings import CLOSE, SUBSETS, SimulationSettings
from bnexplore.replication.simulation.truth import truth_of


def simulate(recorded: str | Iterable[str] = CLOSE, bif: str | Path | None = None, **settings: Any) -> Experiment:
    """Draw cases from a known network, hide all but the `recorded` variables, and measure what each method learns.

    The network is ALARM unless `bif` is the path of another. `recorded` lists names, or is "Close 9" or "Sparse 9".
    `settings` are those of `SimulationSettings`: `cases`, `seed`, `weighting`, `steps` and `repeats`.
    """
    if isinstance(recorded, str):
        if recorded not in SUBSETS:
            raise unknown_name("set of variables", recorded, SUBSETS)
        recorded = SUBSETS[recorded]
    generator = alarm() if bif is None else open_bif(_start_of(Path(bif)))
    return run_experiment(truth_of(generator, recorded), SimulationSettings(**settings))


def reproduce(study: str, **settings: Any) -> Replication:
    """Run the "sensitivity" or the "order-search" study again. `settings` are those of `ReplicationSettings`."""
    if study not in STUDIES:
        raise unknown_name("study", study, STUDIES)
    return STUDIES[study].run(ReplicationSettings(**settings))


def _start_of(path: Path) -> bytes:
    """Enough to tell that a file is too large."""
    try:
        with path.open("rb") as file:
            return file.read((MAX_MEGABYTES << 20) + 1)
    except OSError as error:
        raise InputError(f"Can't read “{path}”: {error.strerror}. Check the path.") from None
