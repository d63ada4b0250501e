"""A data set as the numbers that the scores without bins work on, and what such a score is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnexplore.core.arrays import Ints
from bnexplore.core.errors import InputError
from bnexplore.data.column import Column
from bnexplore.data.values import Values, embedding_of

MAX_NUMBERS = 500_000_000


class Basis(NamedTuple):
    """Variables are in tie-breaking order: those with the fewest ties first, then by name."""

    vectors: NDArray[np.float32]  # [vector, row]: all ones, then each variable's embedding
    first: Ints  # [variable], and one more: where its vectors begin
    width: Ints  # how many of them a linear model uses
    kind: Ints
    column: Ints  # its place in the data set


@dataclass(frozen=True)
class ModelScore:
    """A score without bins. `prepare(values, basis)` is computed once for a data set, and `new_state` for each thread.

    `answer` takes the tasks of `bnexplore.scores.questions`.
    """

    label: str
    description: str
    prepare: Callable[[Values, Basis], Any]
    new_state: Callable[[Any], tuple[Any, ...]]
    answer: Callable[..., float]
    equivalent: bool
    cost: Callable[[int], float]  # of a family on so many rows, in the time that a table score takes for one row
    enumerable: int  # how many parent sets of each variable can all be scored in a few seconds
    uses_ess: bool = False
    binned: bool = False


def basis_of(values: Values, tie_seed: int | None = None) -> Basis:
    vectors = 1 + sum(max(len(column.levels or ()) - 1, 1) for column in values.columns)
    if vectors * len(values.columns[0].cells) > MAX_NUMBERS:
        raise InputError(
            f"Without bins, this table would take over {MAX_NUMBERS:,} numbers: one for each row and each measurement "
            "or level. Use a score with bins, or merge levels."
        )
    embeddings = [embedding_of(column) for column in values.columns]
    keys = [(it.concentration, *_by_name(column)) for it, column in zip(embeddings, values.columns, strict=True)]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    if tie_seed is not None:
        order = np.random.default_rng(tie_seed).permutation(order).tolist()
    ordered = [embeddings[place] for place in order]
    first = np.cumsum([1, *(len(it.vectors) for it in ordered)])
    matrix = None
    for start, place in zip(first.tolist(), order, strict=False):
        picked = values.picked(values.columns[place], embeddings[place].vectors)
        matrix = np.empty((first[-1], picked.shape[1]), np.float32) if matrix is None else matrix
        matrix[start : start + len(picked)] = picked
    assert matrix is not None
    matrix[0] = 1
    return Basis(matrix, first, *np.array([[it.width for it in ordered], [it.kind for it in ordered], order]))


def _by_name(column: Column) -> tuple[str, str]:
    return column.name.casefold(), column.name
