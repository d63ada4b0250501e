"""The noise floor on a page. It costs several bootstraps, so a page can draw its network first and come back."""

from collections.abc import Hashable

import streamlit as st

from bnexplore.analysis.bootstrap import Bootstrap, BootstrapSettings, run_bootstrap
from bnexplore.analysis.noise_floor import NoiseFloor, before_redundancy, noise_floor
from bnexplore.data.dataset import Dataset
from bnexplore.data.settings import DataSettings
from bnexplore.ui.state import Workspace


def resampled(work: Workspace, settings: BootstrapSettings) -> Bootstrap:
    remember = work.computations.get if settings.reprepare else work.computations.learned
    return remember(run_bootstrap, work.data, settings, work.knowledge)


def measure_floor(work: Workspace, settings: BootstrapSettings) -> NoiseFloor:
    floor = work.computations.get(noise_floor, _at_any_redundancy(work), settings, work.knowledge)
    _measured().add(_key(work, settings))
    return floor


def floor_if_measured(work: Workspace, settings: BootstrapSettings) -> NoiseFloor | None:
    return measure_floor(work, settings) if _key(work, settings) in _measured() else None


def _at_any_redundancy(work: Workspace) -> Dataset:
    return work.computations.dataset(before_redundancy(work.settings(DataSettings)))


def _key(work: Workspace, settings: BootstrapSettings) -> Hashable:
    return hash((_at_any_redundancy(work).digest, settings, work.knowledge))


def _measured() -> set[Hashable]:
    return st.session_state.setdefault("noise.measured", set())
