"""Bit operations for kernels."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bnexplore.arrays import Words
from bnexplore.jit import inner

BLOCK_WORDS = 8
_SHORT_WORDS = 16


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    """The number of set bits of a 64-bit integer, as one processor instruction."""
    return types.int64(word), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(typing_context: Any, word: Any) -> Any:
    """The position of the lowest set bit of a 64-bit integer."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(word), generate


@inner
def scramble(number: int) -> int:
    """A well-spread 64-bit hash (the SplitMix64 finaliser). Sums of these identify sets."""
    word = np.uint64(number) + np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(word ^ (word >> np.uint64(31)))  # type: ignore[return-value]


@intrinsic
def count_shared(typing_context: Any, first: Any, second: Any) -> Any:
    """The number of bits set in both of two bitsets from `empty_bitsets`.

    Written on whole blocks, since the loop that the compiler would vectorise spends a short bitset's time on set-up.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = ir.IntType(64)
        block = ir.VectorType(word, BLOCK_WORDS)
        arrays = [
            context.make_array(kind)(context, builder, arg) for kind, arg in zip(signature.args, args, strict=True)
        ]
        starts = [builder.bitcast(array.data, block.as_pointer()) for array in arrays]
        count_bits, add_lanes = (
            cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [block]), f"llvm.{name}.v8i64")
            for name, result in (("ctpop", block), ("vector.reduce.add", word))
        )
        totals = cgutils.alloca_once_value(builder, block(None))
        with cgutils.for_range(builder, builder.udiv(arrays[0].nitems, word(BLOCK_WORDS))) as loop:
            shared = builder.and_(*(builder.load(builder.gep(start, [loop.index]), align=8) for start in starts))
            builder.store(builder.add(builder.load(totals), builder.call(count_bits, [shared])), totals)
        return builder.call(add_lanes, [builder.load(totals)])

    return types.int64(first, second), generate


def words_for(n_bits: int) -> int:
    return -(-n_bits // (64 * BLOCK_WORDS)) * BLOCK_WORDS


def empty_bitsets(*shape: int) -> Words:
    """The last axis is a number from `words_for`. Long bitsets start on a cache line, which halves their loads."""
    if shape[-1] <= _SHORT_WORDS:
        return np.empty(shape, np.uint64)
    memory = np.empty(math.prod(shape) + BLOCK_WORDS, np.uint64)
    start = -memory.ctypes.data // 8 % BLOCK_WORDS
    return memory[start : start - BLOCK_WORDS].reshape(shape)
