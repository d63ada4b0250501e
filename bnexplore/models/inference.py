"""Exact inference: P(variable | findings) ∝ the product of all tables, summed over the other unknown variables.

The sums run on a bucket tree, which has one cluster a variable and takes one pass up and one down. A variable with a
finding has one level left and drops out of the graph, so the more is known, the cheaper the query. Kask, Dechter,
Larrosa and Dechter (2005), "Unifying tree decompositions for reasoning in graphical models", Artif. Intell. 166.
"""

from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Codes, Floats, Ints
from bnexplore.core.errors import InputError
from bnexplore.core.jit import inner, kernel
from bnexplore.data.codes import GAP
from bnexplore.models.fit import Tables

MAX_CLUSTER_CELLS = 4_000_000


class Tree(NamedTuple):
    """A variable's cluster is [separator ..., the variable], and its message is [separator ...]."""

    size: Ints  # each variable's levels, or 1 if it has a finding
    order: Ints  # of elimination
    separator: Bools  # [variable, other]: its neighbours when it was eliminated
    above: Ints  # the cluster that gets its message, or −1
    home: Ints  # the cluster that holds its table
    starts: Ints  # of the clusters, end to end


class Scratch(NamedTuple):
    beliefs: Floats
    messages: Floats  # each at the start of its cluster's place
    returned: Floats  # one message on the way down
    places: Ints  # for each cell of one cluster, a place in a table or a message
    strides: Ints


def infer(tables: Tables, findings: Codes, wanted: Ints) -> Floats:
    """`findings` is [case, variable], with `GAP` for unknown. Returns [case, the levels of `wanted` end to end].

    A case whose findings are impossible gets NaN.
    """
    answers = np.full((len(findings), tables.arity[wanted].sum()), np.nan)
    # Cases with the same unknowns share a tree.
    cases = np.lexsort(findings.T == GAP) if len(findings) > 1 else np.arange(len(findings))
    if not _infer(tables, np.ascontiguousarray(findings), cases, wanted, answers, MAX_CLUSTER_CELLS):
        raise InputError(
            "This network is too densely linked for exact answers. Keep fewer predictors, allow fewer parents, "
            "use fewer bins, or enter more findings."
        )
    return answers


@kernel
def _infer(tables: Tables, findings: Codes, cases: Ints, wanted: Ints, answers: Floats, limit: int) -> bool:
    n, done = len(tables.arity), 0
    while done < len(cases):
        first = findings[cases[done]]
        rows = np.empty((4, n), np.int64)
        tree = Tree(rows[0], rows[1], np.zeros((n, n), np.bool_), rows[2], rows[3], np.zeros(n + 1, np.int64))
        for variable in range(n):
            tree.size[variable] = tables.arity[variable] if first[variable] == GAP else 1
        _moralise(tables.dag, tree)
        if not _eliminate(tree, np.empty(n), limit):
            return False
        _connect(tables.dag, tree)
        cells = tree.starts[n]
        scratch = Scratch(
            np.empty(cells), np.empty(cells), np.empty(cells), np.empty(cells, np.int64), np.empty(n, np.int64)
        )
        while done < len(cases) and _same_unknowns(first, findings[cases[done]]):
            case = findings[cases[done]]
            if _load(tables, case, tree, scratch) and _collect(tree, scratch):
                _distribute(tree, scratch)
                _read_off(tables.arity, case, wanted, tree, scratch.beliefs, answers[cases[done]])
            done += 1
    return True


@inner
def _same_unknowns(first: Codes, second: Codes) -> bool:
    same = True
    for variable in range(len(first)):
        same &= (first[variable] == GAP) == (second[variable] == GAP)
    return same


@inner
def _moralise(dag: Bools, tree: Tree) -> None:
    """Link every two unknown members of a family."""
    n = len(dag)
    for child in range(n):
        for a in range(n):
            if tree.size[a] > 1 and dag[a, child]:
                for b in range(n):
                    if b != a and tree.size[b] > 1 and (b == child or dag[b, child]):
                        tree.separator[a, b] = tree.separator[b, a] = True


@inner
def _cluster_cells(tree: Tree, variable: int) -> float:
    cells = float(tree.size[variable])
    for other in range(len(tree.size)):
        if tree.separator[variable, other]:
            cells *= tree.size[other]
    return cells


@inner
def _eliminate(tree: Tree, cells: Floats, limit: int) -> bool:
    """Smallest cluster first. False as soon as the clusters outgrow the limit."""
    n, total = len(cells), 0.0
    for variable in range(n):
        cells[variable] = _cluster_cells(tree, variable)
    for step in range(n):
        smallest = 0
        for variable in range(n):
            if cells[variable] < cells[smallest]:
                smallest = variable
        total += cells[smallest]
        if total > limit:
            return False
        tree.order[step], cells[smallest] = smallest, np.inf
        for a in range(n):
            if tree.separator[smallest, a]:
                for b in range(n):
                    tree.separator[a, b] |= tree.separator[smallest, b]
                tree.separator[a, a] = tree.separator[a, smallest] = False
                cells[a] = _cluster_cells(tree, a)
    return True


@inner
def _connect(dag: Bools, tree: Tree) -> None:
    """A message or a table goes to the cluster of its first variable to be eliminated, which holds all the others."""
    n = len(dag)
    for variable in range(n):
        tree.starts[variable + 1] = tree.starts[variable] + int(_cluster_cells(tree, variable))
        tree.above[variable], tree.home[variable] = -1, variable
        for step in range(n - 1, -1, -1):
            other = tree.order[step]
            if tree.separator[variable, other]:
                tree.above[variable] = other
            if tree.size[other] > 1 and (other == variable or dag[other, variable]):
                tree.home[variable] = other


@inner
def _spread(tree: Tree, cluster: int, origin: int, scratch: Scratch) -> None:
    """Fill `scratch.places` with each cell's place in an array that starts at `origin` and has `scratch.strides`."""
    n, places, filled = len(tree.size), scratch.places, 1
    places[0] = origin
    for place in range(n, -1, -1):
        if place == n or tree.separator[cluster, place]:
            member = cluster if place == n else place
            for cell in range(filled, filled * tree.size[member]):
                places[cell] = places[cell - filled] + scratch.strides[member]
            filled *= tree.size[member]


@inner
def _spread_message(tree: Tree, sender: int, origin: int, scratch: Scratch) -> None:
    stride = 1
    for other in range(len(tree.size) - 1, -1, -1):
        scratch.strides[other] = stride if tree.separator[sender, other] else 0
        stride *= tree.size[other] if tree.separator[sender, other] else 1
    _spread(tree, tree.above[sender], origin, scratch)


@inner
def _absorb(tree: Tree, cluster: int, factor: Floats, scratch: Scratch) -> bool:
    """Multiply the cluster by `factor[scratch.places]`, and rescale it lest it underflow. False if nothing is left."""
    start, end, total = tree.starts[cluster], tree.starts[cluster + 1], 0.0
    for cell in range(start, end):
        scratch.beliefs[cell] *= factor[scratch.places[cell - start]]
        total += scratch.beliefs[cell]
    for cell in range(start, end):
        scratch.beliefs[cell] /= total
    return total > 0


@inner
def _load(tables: Tables, case: Codes, tree: Tree, scratch: Scratch) -> bool:
    """Multiply each table, cut down to the findings, into its home."""
    n = len(case)
    for cell in range(len(scratch.beliefs)):
        scratch.beliefs[cell] = 1.0
    for child in range(n):
        origin, stride = tables.starts[child], 1
        for other in range(n):
            scratch.strides[other] = 0
        for place in range(n, -1, -1):
            if place == n or tables.dag[place, child]:
                member = child if place == n else place
                scratch.strides[member] = stride
                origin += 0 if case[member] == GAP else stride * case[member]
                stride *= tables.arity[member]
        _spread(tree, tree.home[child], origin, scratch)
        if not _absorb(tree, tree.home[child], tables.cells, scratch):
            return False
    return True


@inner
def _collect(tree: Tree, scratch: Scratch) -> bool:
    for sender in tree.order:
        if tree.above[sender] >= 0:
            start, size = tree.starts[sender], tree.size[sender]
            for cell in range((tree.starts[sender + 1] - start) // size):
                scratch.messages[start + cell] = 0.0
                for level in range(size):
                    scratch.messages[start + cell] += scratch.beliefs[start + cell * size + level]
            _spread_message(tree, sender, start, scratch)
            if not _absorb(tree, tree.above[sender], scratch.messages, scratch):
                return False
    return True


@inner
def _distribute(tree: Tree, scratch: Scratch) -> None:
    """Replace the message that each cluster sent by what the cluster above now believes of the same variables."""
    for step in range(len(tree.order) - 1, -1, -1):
        cluster = tree.order[step]
        above, start, size = tree.above[cluster], tree.starts[cluster], tree.size[cluster]
        if above >= 0:
            cells = (tree.starts[cluster + 1] - start) // size
            for cell in range(cells):
                scratch.returned[cell] = 0.0
            _spread_message(tree, cluster, 0, scratch)
            for cell in range(tree.starts[above + 1] - tree.starts[above]):
                scratch.returned[scratch.places[cell]] += scratch.beliefs[tree.starts[above] + cell]
            for cell in range(cells):
                sent = scratch.messages[start + cell]
                if sent > 0:
                    for own in range(start + cell * size, start + (cell + 1) * size):
                        scratch.beliefs[own] = scratch.beliefs[own] / sent * scratch.returned[cell]


@inner
def _read_off(arity: Ints, case: Codes, wanted: Ints, tree: Tree, beliefs: Floats, answer: Floats) -> None:
    first = 0
    for variable in wanted:
        start, total = tree.starts[variable], 0.0
        for level in range(arity[variable]):
            answer[first + level] = 0.0
        for cell in range(tree.starts[variable + 1] - start):
            level = cell % arity[variable] if case[variable] == GAP else np.int64(case[variable])  # type: ignore[assignment]
            answer[first + level] += beliefs[start + cell]
            total += beliefs[start + cell]
        for level in range(arity[variable]):
            answer[first + level] /= total
        first += arity[variable]
