"""How kernels are compiled and cached. This leans on Numba's internals, so its version has an upper bound.

Kernels release the GIL and run on a thread pool. They never use Numba's `parallel=True`, which can abort the process
when two browser tabs compute at once.
"""

import linecache
import logging
import os
import pickle
import re
import sys
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from numba.core import serialize
from numba.core.caching import Cache
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.registry import CPUDispatcher
from platformdirs import user_cache_path

from bnexplore.core.errors import InputError
from bnexplore.core.files import write_files

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[2]
_CACHE = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("bnexplore")).absolute()
_IMPORT = re.compile(r"^from (bnexplore[\w.]*) import", re.MULTILINE)
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS = {**_OPTIONS, "nopython": True, "no_cpython_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    compiled = numba.njit(function, _nrt=True, **_OPTIONS)
    compiled._cache = _CodeCache(function)
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """Compile a function that only kernels call, and that allocates nothing.

    It has no Python wrapper and counts no references, which shortens both the compile and each call.
    """
    return cast(Function, _InnerDispatcher(function, dict(_INNER_OPTIONS)))


def inlined(function: Function) -> Function:
    """`inner`, for a short step of a hot loop, where passing its tuples of arrays would cost more than its work."""
    return cast(Function, _InnerDispatcher(function, _INNER_OPTIONS | {"forceinline": True}))


def summing(function: Function) -> Function:
    """`inner`, for a loop whose sums may be taken in any order, which vector instructions need."""
    return cast(Function, _InnerDispatcher(function, _INNER_OPTIONS | {"fastmath": {"reassoc", "contract", "nsz"}}))


def callback(function: Callable[..., Any], signature: Any) -> Any:
    """Compile a function that kernels call through its `.address`, so that one kernel serves many functions."""
    compiled = CFunc(function, (signature.args, signature.return_type), {}, {"error_model": "numpy", "_nrt": False})
    compiled._cache = _CodeCache(function)
    compiled.compile()
    return compiled


class _CodeCache(Cache):
    """One file for each signature, named after the source's content and opening with a checksum.

    Numba's own cache runs damaged code, raises if it can't write, depends on the source's path, misses a change to a
    callee in another file, and has an index in which two processes can mix up their entries.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._py_func, self._cache_path = function, _CACHE / _fingerprint(function.__module__)
        self._source = _digest(function.__module__, linecache.getlines(function.__code__.co_filename))

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = _digest(self._source, self._py_func.__code__.co_firstlineno, self._index_key(signature, codegen))
        return self._cache_path / f"{self._py_func.__name__.strip('<>')}-{key}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            content = self._path(signature, context.codegen()).read_bytes()
            if sha256(content[32:]).digest() != content[:32]:
                return None
            return CompileResult._rebuild(context, *pickle.loads(content[32:]))
        except (OSError, ImportError, AttributeError):  # The last two: a class in the signature has moved.
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # It holds addresses in this process.
            return
        content = serialize.dumps(result._reduce())
        try:
            write_files({self._path(signature, result.codegen): sha256(content).digest() + content}, make_folder=True)
        except InputError:
            _warn_once()


@cache
def _warn_once() -> None:
    logging.getLogger(__name__).warning(
        "The cache folder can't be written to, so the engine is compiled at every start. "
        "Free some space, or set NUMBA_CACHE_DIR to a folder of your own."
    )


@cache
def _fingerprint(module: str) -> str:
    """Of all the compiled source in reach of the module, and of what compiles it."""
    reached, waiting = set(), [module, __name__]
    while waiting:
        name = waiting.pop()
        if name not in reached:
            reached.add(name)
            waiting += _IMPORT.findall(_source(name))
    compiled = [text for text in map(_source, sorted(reached)) if "bnexplore.core.jit" in text or "numba" in text]
    return _digest(compiled, numba.config.BOUNDSCHECK, numba.__version__, sys.version)


def _digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]


@cache
def _source(module: str) -> str:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else ""


class _InnerDispatcher(CPUDispatcher):
    """Compiles no further than LLVM's intermediate code.

    Numba would optimise it and make machine code of it, and do so again for each caller up to the kernel, which alone
    is ever run. That takes over half of the compile time.
    """

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=_Compiler)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile a separate copy for each constant that is passed.
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)

    def __call__(self, *args: Any) -> Any:
        raise TypeError(f"{self.py_func.__name__} can only be called from a kernel")


class _Compiler(Compiler):
    def __init__(self, typing_context: Any, context: Any, library: Any, *others: Any) -> None:
        super().__init__(typing_context, context, _LinkedOnly(context.codegen(), "inner"), *others)


class _LinkedOnly(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        """Once finished, it is asked only to register an environment with machine code, of which there is none."""
        return SimpleNamespace(set_env=lambda name, environment: None) if self._finalized else self._codegen
