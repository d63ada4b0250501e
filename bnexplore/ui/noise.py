"""The noise floor on a page. It costs several bootstraps, so a page can draw its network first and come back."""

from collections.abc import Hashable

import streamlit as st

from bnexplore.analysis.permutation_null import PermutationNull, before_redundancy
from bnexplore.analysis.resampling import BootstrapSettings
from bnexplore.data.settings import DataSettings
from bnexplore.study.study import Study


def measure_floor(study: Study, settings: BootstrapSettings) -> PermutationNull:
    floor = study.floor(settings)
    _measured().add(_key(study, settings))
    return floor


def floor_if_measured(study: Study, settings: BootstrapSettings) -> PermutationNull | None:
    return study.floor(settings) if _key(study, settings) in _measured() else None


def _key(study: Study, settings: BootstrapSettings) -> Hashable:
    preparation = before_redundancy(study.group(DataSettings))
    return hash((study.table.digest, preparation, settings, study.knowledge))


def _measured() -> set[Hashable]:
    return st.session_state.setdefault("noise.measured", set())
