"""What a score is: a formula over one family's counts.

The formula is called through its address, so the counting is compiled once and serves every score.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing import Signature
from numba.extending import intrinsic
from numba.np.arrayobj import np_cfarray

from bnexplore.core.arrays import Counts, Floats
from bnexplore.core.jit import callback


class Family(NamedTuple):
    """The sizes that a formula needs beside the counts."""

    configurations: float  # of the parents, seen or not
    levels: float  # of the child
    n_rows: float
    ess: float


_SIGNATURE = types.float64(types.uint32[:, ::1], types.NamedUniTuple(types.float64, 4, Family), types.float64[::1])


@dataclass(frozen=True)
class TableScore:
    """`formula(counts, family, lookup)` gets counts as [parent configuration, child level].

    Unseen configurations may be absent or all zero, and a table
    with no rows scores at least as high as any other. `lookup` is `tabulate(n_rows)`, for values worth precomputing.
    An `equivalent` score gives all DAGs of a class the same total. Its formula is also asked for the joint score of
    a set of variables: one row of counts, from which empty cells may be absent.
    """

    label: str
    description: str
    formula: Callable[[Counts, Family, Floats], float]
    equivalent: bool
    tabulate: Callable[[int], Floats] = lambda n_rows: np.empty(0)
    uses_ess: bool = False
    binned: bool = True

    @cached_property
    def compiled(self) -> Any:
        return callback(self.formula, _SIGNATURE)


@intrinsic
def call_formula(typing_context: Any, address: Any, counts: Any, family: Any, lookup: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function = ir.FunctionType(ir.DoubleType(), [argument.type for argument in args[1:]])
        return builder.call(builder.inttoptr(args[0], function.as_pointer()), args[1:])

    return types.float64(types.int64, *_SIGNATURE.args), generate


@intrinsic
def as_counts(typing_context: Any, table: Any, shape: Any) -> Any:
    """The front of a flat table as a matrix. `reshape` would check and copy strides on each of millions of calls."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = context.make_array(table)(context, builder, args[0]).data
        view = Signature(signature.return_type, (types.CPointer(table.dtype), shape), None)
        return np_cfarray(context, builder, view, (pointer, args[1]))

    return Signature(_SIGNATURE.args[0], (table, shape), None), generate
