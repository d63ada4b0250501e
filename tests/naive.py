"""Slow, literal versions of what the engine computes."""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations, product

import numpy as np

import bnexplore as bx
from bnexplore.data.values import embedding_of


def is_acyclic(matrix):
    return not np.linalg.matrix_power(matrix.astype(float), len(matrix)).any()


@cache
def all_dags(n):
    """Every DAG on n nodes, as [dag, parent, child]."""
    pairs, dags = list(combinations(range(n), 2)), []
    for states in product(range(3), repeat=len(pairs)):
        matrix = np.zeros((n, n), bool)
        for (a, b), state in zip(pairs, states, strict=True):
            matrix[a, b], matrix[b, a] = state == 1, state == 2
        if is_acyclic(matrix):
            dags.append(matrix)
    return np.array(dags)


def class_key(dag):
    """The skeleton and the colliders, which define an equivalence class (Verma and Pearl, 1990)."""
    skeleton = dag | dag.T
    colliders = {
        (a, child, b)
        for child in range(len(dag))
        for a, b in combinations(np.flatnonzero(dag[:, child]).tolist(), 2)
        if not skeleton[a, b]
    }
    return skeleton.tobytes(), frozenset(colliders)


@cache
def all_classes(n):
    classes = defaultdict(list)
    for dag in all_dags(n):
        classes[class_key(dag)].append(dag)
    return dict(classes)


@cache
def log_regret(n, levels):
    if levels == 1 or n == 0:
        return 0.0
    binary = sum(
        math.exp(math.log(math.comb(n, h)) + h * math.log(h / n or 1) + (n - h) * math.log(1 - h / n or 1))
        for h in range(n + 1)
    )
    previous, current = 0.0, math.log(binary)
    for r in range(1, levels - 1):
        previous, current = current, np.logaddexp(current, math.log(n / r) + previous)
    return current


def family_score(data, child, parents, score="bic", ess=10.0):
    """`child` and `parents` are places in `data.variables`."""
    if score == "gaussian":
        return gaussian_score(data, child, parents)
    if score == "regression":  # The engine's own, a family at a time. tests/scores holds that to statsmodels.
        alone = bx.score(data.keep([data.variables[child]]), [], score=score)
        arcs = [(data.variables[parent], data.variables[child]) for parent in parents]
        return alone + bx.score(data, arcs, score=score) - bx.score(data, [], score=score)
    rows = [tuple(row) for row in data.codes[[*parents, child]].T.tolist()]
    cells, groups = Counter(rows), Counter(row[:-1] for row in rows)
    r, q = int(data.arity[child]), math.prod(int(data.arity[parent]) for parent in parents)
    if score in ("bdeu", "bds", "k2"):
        alpha = {"bdeu": ess / (q * r), "bds": ess / (len(groups) * r), "k2": 1}[score]
        within = sum(math.lgamma(alpha + n) - math.lgamma(alpha) for n in cells.values())
        return within - sum(math.lgamma(r * alpha + n) - math.lgamma(r * alpha) for n in groups.values())
    likelihood = sum(n * math.log(n / groups[cell[:-1]]) for cell, n in cells.items())
    if score == "fnml":
        return likelihood - sum(log_regret(n, r) for n in groups.values())
    if score == "qnml":
        return likelihood - log_regret(len(rows), q * r) + log_regret(len(rows), q)
    return likelihood - q * (r - 1) * {"bic": math.log(len(rows)) / 2, "aic": 1}[score]


def gaussian_score(data, child, parents):
    embeddings = [embedding_of(data.unbinned.columns[place]) for place in (child, *parents)]
    vectors, n, own = np.vstack([it.vectors[: it.width] for it in embeddings]), data.n_rows, embeddings[0].width
    rarity = [max(math.sqrt(n) / 2 / max(size, 1) - 1, 1e-4) for it in embeddings for size in it.support]
    covariance = np.atleast_2d(np.cov(vectors, bias=True)) + np.diag(rarity)
    determinants = [np.linalg.slogdet(it)[1] for it in (covariance, covariance[own:, own:])]
    return -n / 2 * (determinants[0] - determinants[1]) - own * (len(vectors) - own) * math.log(n) / 2


def dag_scorer(data, score="bic", ess=10.0):
    """A function from a [parent, child] matrix to its total."""
    local = cache(lambda child, parents: family_score(data, child, parents, score, ess))
    return lambda dag: sum(local(child, tuple(np.flatnonzero(dag[:, child]).tolist())) for child in range(len(dag)))


def obeys(dag, constraints):
    within_limit = dag.sum(axis=0).max() <= constraints.max_parents
    return within_limit and not (dag & ~constraints.allowed).any() and dag[constraints.required].all()


def single_changes(dag):
    """Every DAG one addition, deletion or reversal away."""
    for a, b in combinations(range(len(dag)), 2):
        for state in [(False, False), (True, False), (False, True)]:
            changed = dag.copy()
            changed[a, b], changed[b, a] = state
            if (changed != dag).any() and is_acyclic(changed):
                yield changed
