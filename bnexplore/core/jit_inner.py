"""Compiles a function that only kernels call no further than LLVM's intermediate code.

Numba would optimise it and make machine code of it, and do so again for each caller up to the kernel, which alone is
ever run. That takes over half of the compile time. This leans on Numba's internals, so its version has an upper bound.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class InnerDispatcher(CPUDispatcher):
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
