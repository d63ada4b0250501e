"""Mode-jumping proposals, which lead straight to one of the *modes*: DAGs that the chains visited earlier.

A proposal x′ from density g replaces x with probability min(1, π(x′) g(x) / (π(x) g(x′))), the Metropolis–Hastings rule
for the target π. So the stored modes change how fast a chain mixes, and not what it converges to.
"""

import math

import numpy as np

from bnexplore.core.arrays import Ints
from bnexplore.core.jit import inner
from bnexplore.posterior.families import Families, draw_family, log_add, log_weight
from bnexplore.posterior.mcmc.dag_moves import (
    clear_marks,
    incoming,
    link_children,
    mark_descendants,
    sort_dag,
    toggle_links,
)
from bnexplore.posterior.mcmc.order_moves import (
    ORDER,
    PARENTS,
    TIES,
    MoveScratch,
    copy_state,
    locate,
    log_sorting_probability,
    order_score,
    redraw_dag,
)
from bnexplore.posterior.random_numbers import below, uniform


@inner
def jump_mode(families: Families, state: Ints, modes: Ints, scratch: MoveScratch, dag_beta: float) -> None:
    """Propose the order that sorting a random mode gives. `state` holds an order and a DAG that fits it."""
    here = _log_importance(families, state, modes, scratch, dag_beta)
    if here < np.inf:
        trial = scratch.trial
        copy_state(modes[below(scratch.stream, len(modes))], trial)
        link_children(families, trial, scratch)
        sort_dag(families, trial, scratch, False)
        redraw_dag(families, trial, scratch.stream)
        if uniform(scratch.stream) < math.exp(_log_importance(families, trial, modes, scratch, dag_beta) - here):
            copy_state(trial, state)


@inner
def _log_importance(families: Families, state: Ints, modes: Ints, scratch: MoveScratch, dag_beta: float) -> float:
    """The target's density over the proposal's."""
    locate(state, scratch)
    proposed = -np.inf
    for mode in range(len(modes)):
        proposed = log_add(proposed, log_sorting_probability(families, modes[mode], scratch))
    return order_score(families, state) + dag_beta * log_sorting_probability(families, state, scratch) - proposed


@inner
def jump_regional_mode(families: Families, state: Ints, modes: Ints, scratch: MoveScratch) -> None:
    """Change the mode of one part of a large network, and leave the rest. The target is that of `change_dag`.

    The part is a region in which two modes differ. If the DAG fits the order that the first gives the region, the
    region's parents are redrawn to fit that of the second.
    """
    old = modes[below(scratch.stream, len(modes))]
    new = modes[below(scratch.stream, len(modes))]
    listed, inside, allowed = scratch.trial[0], scratch.trial[1], scratch.trial[2]
    region = listed[: _find_region(families, old, new, listed, inside, scratch.stream)]
    if len(region) < 3:
        return
    for child in region:
        toggle_links(families, scratch.children, child, incoming(state, child))
    delta = -_weigh_region(families, old[ORDER], inside, allowed, scratch)
    for child in region:
        if incoming(state, child) & ~allowed[child]:
            delta = -np.inf
    if delta > -np.inf:
        delta += _weigh_region(families, new[ORDER], inside, allowed, scratch)
    accepted = uniform(scratch.stream) < math.exp(delta)
    for child in region:
        if accepted:
            state[PARENTS, child], state[TIES, child] = draw_family(families, child, allowed[child], 0, scratch.stream)
        toggle_links(families, scratch.children, child, incoming(state, child))


@inner
def _find_region(families: Families, old: Ints, new: Ints, listed: Ints, inside: Ints, stream: Ints) -> int:
    """List and flag a connected set of variables whose parents differ, from a random start. Returns their number."""
    start = below(stream, len(listed))
    if incoming(old, start) == incoming(new, start):
        return 0
    for variable in range(len(listed)):
        inside[variable] = variable == start
    listed[0], size, done, wide = start, 1, 0, uniform(stream) < 0.5
    while done < size:
        member, done = listed[done], done + 1
        own = _joining(old, new, member, wide)
        for other in range(len(listed)):
            if incoming(old, other) != incoming(new, other) and not inside[other]:
                theirs = _joining(old, new, other, wide)
                if own & families.bit[member, other] or theirs & families.bit[other, member]:
                    listed[size], inside[other], size = other, 1, size + 1
    return size


@inner
def _joining(old: Ints, new: Ints, child: int, wide: bool) -> int:
    """The arcs that hold a region together: those of either DAG, or only those that differ."""
    return incoming(old, child) | incoming(new, child) if wide else incoming(old, child) ^ incoming(new, child)


@inner
def _weigh_region(families: Families, order: Ints, inside: Ints, allowed: Ints, scratch: MoveScratch) -> float:
    """The log weight of all the ways to give the orphaned region parents so that no path runs against its order."""
    clear_marks(scratch)
    total = 0.0
    for place in range(len(order) - 1, -1, -1):
        child = order[place]
        if inside[child]:
            allowed[child] = mark_descendants(families, scratch, child)
            total += log_weight(families, child, allowed[child])
    return total
