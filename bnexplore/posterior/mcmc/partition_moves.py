"""Markov chain moves on layers (Kuipers and Moffa, 2017, "Partition MCMC for inference on acyclic digraphs").

A DAG has exactly one layering in which each variable's parents are in earlier layers and, past the first layer, one
at least is in the layer just before. So summing over layerings counts each DAG once.
"""

import math

import numpy as np

from bnexplore.core.arrays import Ints
from bnexplore.core.jit import inner, kernel
from bnexplore.posterior.families import Families, draw_family, log_weight
from bnexplore.posterior.mcmc.dag_moves import link_children, sort_dag
from bnexplore.posterior.mcmc.order_moves import ORDER, PARENTS, TIES, MoveScratch, mask_before, redraw_dag
from bnexplore.posterior.random_numbers import below, uniform

LAYER = ORDER  # Here this row of a state holds each variable's layer.


@kernel
def start_layers(families: Families, states: Ints, scratch: MoveScratch) -> None:
    """Replace each order by the layers of a DAG drawn given it."""
    for replica in range(len(states)):
        redraw_dag(families, states[replica], scratch.stream)
        link_children(families, states[replica], scratch)
        sort_dag(families, states[replica], scratch, True)


@inner
def layering_score(families: Families, state: Ints) -> float:
    layers, total, touching = state[LAYER], 0.0, 1.0
    for child in range(len(layers)):
        weight = log_weight(families, child, mask_before(families, child, layers, layers[child]))
        if weight == -np.inf:
            return weight
        total += weight
        if layers[child]:
            older = log_weight(families, child, mask_before(families, child, layers, layers[child] - 1))
            touching *= max(1 - math.exp(older - weight), 0.0)
            if touching < 1e-250:
                total, touching = total + math.log(touching), 1.0
    return total + math.log(touching)


@inner
def draw_layered_dag(families: Families, state: Ints, stream: Ints) -> None:
    layers = state[LAYER]
    for child in range(len(layers)):
        allowed = mask_before(families, child, layers, layers[child])
        needed = allowed & ~mask_before(families, child, layers, layers[child] - 1)
        state[PARENTS, child], state[TIES, child] = draw_family(families, child, allowed, needed, stream)


@inner
def change_layers(layers: Ints, scratch: MoveScratch) -> float:
    """Move a variable, swap two, or split or join layers. Returns the Hastings correction."""
    stream, n, n_layers = scratch.stream, len(layers), 0
    for variable in range(n):
        n_layers = max(n_layers, layers[variable] + 1)
        layers[variable] = 2 * layers[variable] + 1  # Even numbers are now the gaps between layers.
    kind, a, b, correction = uniform(stream), below(stream, n), below(stream, n), 0.0
    if kind < 0.5:
        _move_one(layers, a, n_layers, stream)
    elif kind < 0.7:
        layers[a], layers[b] = layers[b], layers[a]
    elif kind < 0.85:
        correction = _split(layers, 2 * below(stream, n_layers) + 1, stream)
    elif n_layers > 1:
        correction = _join(layers, 2 * below(stream, n_layers - 1) + 1)
    _close_gaps(layers, scratch.counts)
    return correction


@inner
def _move_one(layers: Ints, moved: int, n_layers: int, stream: Ints) -> None:
    """To any layer of the others or any gap between them, all equally likely."""
    own = layers[moved]
    alone = _size(layers, own) == 1
    place = below(stream, 2 * (n_layers - alone) + 1)
    layers[moved] = place + 2 if alone and place >= own else place


@inner
def _split(layers: Ints, layer: int, stream: Ints) -> float:
    size = _size(layers, layer)
    for variable in range(len(layers)):
        if layers[variable] == layer and uniform(stream) < 0.5:
            layers[variable] += 1
    return size * math.log(2)


@inner
def _join(layers: Ints, layer: int) -> float:
    for variable in range(len(layers)):
        if layers[variable] == layer + 2:
            layers[variable] = layer
    return -_size(layers, layer) * math.log(2)


@inner
def _size(layers: Ints, layer: int) -> int:
    size = 0
    for own in layers:
        size += own == layer
    return size


@inner
def _close_gaps(layers: Ints, renumbered: Ints) -> None:
    for layer in range(len(renumbered)):
        renumbered[layer] = 0
    for layer in layers:
        renumbered[layer] = 1
    used = 0
    for layer in range(len(renumbered)):
        renumbered[layer], used = used, used + renumbered[layer]
    for variable in range(len(layers)):
        layers[variable] = renumbered[layers[variable]]
