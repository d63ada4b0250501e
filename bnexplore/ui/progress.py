"""Shows long work advance."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from bnexplore.core.tasks import watching
from bnexplore.warm_up import NOTICE, compile_the_rest, is_compiling

_QUIET_SECONDS = 0.5
_UPDATE_SECONDS = 0.1


@contextmanager
def showing_progress() -> Iterator[None]:
    place = st.container(key="progress").empty()
    started = updated = time.perf_counter()

    def show(done: int, total: int, unit: str) -> None:
        nonlocal updated
        now = time.perf_counter()
        if is_compiling(unit):
            compile_the_rest()
            place.info(NOTICE, icon="spinner")
        elif now - updated > _UPDATE_SECONDS:
            updated = now
            if now - started < _QUIET_SECONDS or done >= total:
                place.empty()
            else:
                place.progress(done / max(total, 1), f"{done:,} of {total:,} {unit}")

    try:
        with watching(show):
            yield
    finally:
        place.empty()
