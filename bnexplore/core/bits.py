"""Bit operations for kernels."""

import math
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bnexplore.core.jit import inner

BLOCK_WORDS = 8
TILE = 4
LANES = 64
MOST_TALLIED = 0xFFFF
_CACHE_LINE = 64
_FEW_ROWS = 1024
_WORD = ir.IntType(64)
_BLOCK = ir.VectorType(_WORD, BLOCK_WORDS)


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
def count_shared(typing_context: Any, first: Any, second: Any, third: Any) -> Any:
    """The number of bits set in all of three bitsets of `words_for` words.

    Written on whole blocks, since the loop that the compiler would vectorise spends a short bitset's time on set-up.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, second, third = _arrays(context, builder, signature, args)
        (totals,) = _count_blocks(builder, [first.data, second.data], [third.data], (_WORD(0), first.nitems))
        return _on_block(builder, "vector.reduce.add", _WORD, totals)

    return types.int64(first, second, third), generate


@intrinsic
def count_tile(typing_context: Any, first: Any, second: Any, bitsets: Any, picks: Any, stretch: Any) -> Any:
    """The bits that `first` AND `second` shares with each of `bitsets[picks[:TILE]]`, as 16-bit fields of one word.

    Only the words of `stretch`, a start and an end, are read. They are whole blocks of at most `MOST_TALLIED` bits.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, second, bitsets, picks = _arrays(context, builder, signature, args[:4])
        rows = [builder.load(builder.gep(picks.data, [_WORD(member)])) for member in range(TILE)]
        others = [builder.gep(bitsets.data, [builder.mul(row, first.nitems)]) for row in rows]
        totals = _count_blocks(builder, [first.data, second.data], others, cgutils.unpack_tuple(builder, args[4]))
        fields = [builder.shl(total, _BLOCK([16 * member] * BLOCK_WORDS)) for member, total in enumerate(totals)]
        return _on_block(builder, "vector.reduce.add", _WORD, reduce(builder.or_, fields))

    return types.int64(first, second, bitsets, picks, stretch), generate


@intrinsic
def tally(typing_context: Any, tallies: Any, row: Any, word: Any) -> Any:
    """Add each bit of `word` to its own one of the `LANES` 16-bit counters in `tallies[row]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        (tallies,) = _arrays(context, builder, signature, args[:1])
        counters = ir.VectorType(ir.IntType(16), LANES)
        address = builder.gep(builder.bitcast(tallies.data, counters.as_pointer()), [args[1]])
        bits = builder.zext(builder.bitcast(args[2], ir.VectorType(ir.IntType(1), LANES)), counters)
        builder.store(builder.add(builder.load(address, align=2), bits), address, align=2)

    return types.void(tallies, types.uint64, word), generate


def _arrays(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    return [context.make_array(kind)(context, builder, arg) for kind, arg in zip(signature.args, args, strict=False)]


def _count_blocks(builder: Any, masks: list[Any], others: list[Any], stretch: Any) -> list[Any]:
    """For each of `others`, a block of the bits that it shares with all `masks`, summed word by word."""
    totals = [cgutils.alloca_once_value(builder, _BLOCK(None)) for _ in others]
    with cgutils.for_range_slice(builder, *stretch, _WORD(BLOCK_WORDS)) as (word, _):

        def load(bitset: Any) -> Any:
            return builder.load(builder.bitcast(builder.gep(bitset, [word]), _BLOCK.as_pointer()), align=8)

        mask = reduce(builder.and_, map(load, masks))
        for total, other in zip(totals, others, strict=True):
            shared = _on_block(builder, "ctpop", _BLOCK, builder.and_(mask, load(other)))
            builder.store(builder.add(builder.load(total), shared), total)
    return [builder.load(total) for total in totals]


def _on_block(builder: Any, name: str, result: Any, block: Any) -> Any:
    signature = ir.FunctionType(result, [_BLOCK])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v8i64"), [block])


def words_for(n_bits: int) -> int:
    return -(-n_bits // (64 * BLOCK_WORDS)) * BLOCK_WORDS


def empty_aligned(shape: tuple[int, ...], dtype: Any, n_rows: int) -> Any:
    """An array that starts on a cache line, which halves a vector loop's loads, if the table is long enough to gain."""
    if n_rows <= _FEW_ROWS:
        return np.empty(shape, dtype)
    memory = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % _CACHE_LINE)
