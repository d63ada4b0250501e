"""How kernels are compiled and cached.

Kernels release the GIL and run on a thread pool. They never use Numba's `parallel=True`, which can abort the process
when two browser tabs compute at once.
"""

import hashlib
import re
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from bnexplore.core.jit_inner import InnerDispatcher
from bnexplore.core.paths import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[2]
_CACHE = cache_folder()
_IMPORT = re.compile(r"^from (bnexplore[\w.]*) import", re.MULTILINE)
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS = {**_OPTIONS, "nopython": True, "no_cpython_wrapper": True, "_nrt": False}
_redirecting = threading.RLock()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    return cast(Function, _cached(numba.njit(cache=True, _nrt=True, **_OPTIONS), function))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call, and that allocates nothing.

    It has no Python wrapper and counts no references, which shortens both the compile and each call.
    """
    return cast(Function, InnerDispatcher(function, dict(_INNER_OPTIONS)))


def inlined(function: Function) -> Function:
    """`inner`, for a short step of a hot loop, where passing its tuples of arrays would cost more than its work."""
    return cast(Function, InnerDispatcher(function, _INNER_OPTIONS | {"forceinline": True}))


def callback(function: Callable[..., Any], signature: Any) -> Any:
    """Compile a function that kernels call through its `.address`, so that one kernel serves many functions."""
    return _cached(numba.cfunc(signature, cache=True, error_model="numpy", _nrt=False), function)


def _cached(compile_: Callable[..., Any], function: Callable[..., Any]) -> Any:
    # Numba misses a change to a callee in another file, so the folder is named after all the source in reach.
    with _redirecting:
        previous = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(_CACHE / _fingerprint(function.__module__))
        try:
            return compile_(function)
        finally:
            numba.config.CACHE_DIR = previous


@cache
def _fingerprint(module: str) -> str:
    reached, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in reached:
            reached.add(name)
            waiting += _IMPORT.findall(_source(name))
    compiled = [text for text in map(_source, sorted(reached)) if "bnexplore.core.jit" in text or "numba" in text]
    return hashlib.sha256(repr((compiled, numba.config.BOUNDSCHECK)).encode()).hexdigest()[:16]


@cache
def _source(module: str) -> str:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else ""
