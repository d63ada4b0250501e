"""A jump between modes, guided by *landmarks*: DAGs that the same chain visited while it warmed up.

The proposal sorts a random landmark into an order. It is an independence proposal whose density is known, so the
landmarks change how fast the chain mixes and not what it converges to.
"""

import math

import numpy as np

from bnexplore.arrays import Ints
from bnexplore.jit import inner
from bnexplore.posterior.chance import below, uniform
from bnexplore.posterior.dag_moves import link_children, sort_dag
from bnexplore.posterior.families import Families, log_add
from bnexplore.posterior.order_moves import Scratch, copy_state, locate, log_sorting_chance, order_score, redraw_dag


@inner
def jump(families: Families, state: Ints, landmarks: Ints, scratch: Scratch, dag_power: float) -> None:
    """`state` holds an order and a DAG that fits it."""
    here = _log_importance(families, state, landmarks, scratch, dag_power)
    if here < np.inf:
        trial = scratch.trial
        copy_state(landmarks[below(scratch.stream, len(landmarks))], trial)
        link_children(families, trial, scratch)
        sort_dag(families, trial, scratch, False)
        redraw_dag(families, trial, scratch.stream)
        if uniform(scratch.stream) < math.exp(_log_importance(families, trial, landmarks, scratch, dag_power) - here):
            copy_state(trial, state)


@inner
def _log_importance(families: Families, state: Ints, landmarks: Ints, scratch: Scratch, dag_power: float) -> float:
    """The target's density over the proposal's."""
    locate(state, scratch)
    proposed = -np.inf
    for landmark in range(len(landmarks)):
        proposed = log_add(proposed, log_sorting_chance(families, landmarks[landmark], scratch))
    return order_score(families, state) + dag_power * log_sorting_chance(families, state, scratch) - proposed
