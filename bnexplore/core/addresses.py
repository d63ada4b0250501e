"""Calling compiled code through its address, so that a kernel needn't be compiled again for everything that it calls.

The callee keeps its arrays in one named tuple. That is *pinned* in a buffer, and the caller passes only the buffer.
The callee sees a reference to it: Numba would copy every field of a tuple at each call, which is slow to compile too.
"""

import weakref
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import typeof, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

from bnexplore.core.arrays import Floats
from bnexplore.core.jit import callback, kernel

_WORDS = 512
_compiled: dict[Callable[..., float], Any] = {}
_states: dict[int, tuple[Any, object]] = {}  # keeps the arrays for as long as the buffer that refers to them


class Bound(NamedTuple):
    address: int  # which holds in this process only
    pinned: Floats


def bind(function: Callable[..., float], state: tuple[Any, ...], arguments: tuple[Any, ...]) -> Bound:
    """For `function(state, *arguments)`, which reads `state` only by field names. `arguments` are Numba's types."""
    if function not in _compiled:
        _compiled[function] = callback(function, types.float64(_Reference(typeof(state)), *arguments))
    pinned = np.empty(_WORDS)
    _pin(state, pinned)
    _states[id(pinned)] = state, weakref.ref(pinned, partial(_states.pop, id(pinned)))
    return Bound(_compiled[function].address, pinned)


def state_of(pinned: Floats) -> Any:
    return _states[id(pinned)][0]


@intrinsic
def call(typing_context: Any, address: Any, pinned: Any, arguments: Any) -> Any:
    """Call a bound function with a tuple of arguments, which must be of just the types that it was bound with."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = [context.make_array(pinned)(context, builder, args[1]).data, *cgutils.unpack_tuple(builder, args[2])]
        function = ir.FunctionType(ir.DoubleType(), [value.type for value in values])
        return builder.call(builder.inttoptr(args[0], function.as_pointer()), values)

    return types.float64(types.int64, pinned, arguments), generate


class _Reference(types.Type):
    """To a pinned named tuple. A field is loaded where it is read, so a loop should hold its arrays in variables."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target.instance_class.__name__})")

    @property
    def key(self) -> Any:
        return self.target


register_model(_Reference)(models.OpaqueModel)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:
        field = reference.target[reference.target.fields.index(name)]
        return _Reference(field) if isinstance(field, types.BaseNamedTuple) else field


@lower_getattr_generic(_Reference)
def _load_field(context: Any, builder: Any, reference: _Reference, address: Any, name: str) -> Any:
    target, place = reference.target, reference.target.fields.index(name)
    field = cgutils.gep_inbounds(
        builder, builder.bitcast(address, context.get_data_type(target).as_pointer()), 0, place
    )
    if isinstance(target[place], types.BaseNamedTuple):
        return builder.bitcast(field, cgutils.voidptr_t)
    return builder.load(builder.bitcast(field, context.get_value_type(target[place]).as_pointer()))


@kernel
def _pin(state: tuple[Any, ...], pinned: Floats) -> None:
    _store(state, pinned)


@intrinsic
def _store(typing_context: Any, state: Any, pinned: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        stored = context.get_data_type(state)
        assert context.get_abi_sizeof(stored) <= 8 * _WORDS
        target = builder.bitcast(context.make_array(pinned)(context, builder, args[1]).data, stored.as_pointer())
        context.pack_value(builder, state, args[0], target)

    return types.void(state, pinned), generate
