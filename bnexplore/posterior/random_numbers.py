"""Random numbers inside kernels. Each chain owns its stream, one counter, so threads change no result."""

import numpy as np

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.bits import scramble
from bnexplore.core.jit import inner


def new_stream(*seed: int) -> Ints:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).view(np.int64)


@inner
def uniform(stream: Ints) -> float:
    """From [0, 1), by SplitMix64."""
    stream[0] = np.uint64(stream[0]) + np.uint64(0x9E3779B97F4A7C15)
    return (scramble(stream[0]) & (2**53 - 1)) * 2.0**-53


@inner
def below(stream: Ints, limit: int) -> int:
    return int(uniform(stream) * limit)


@inner
def choose(stream: Ints, weights: Floats, count: int) -> int:
    """One of the first `count` places, in proportion to its weight."""
    total = 0.0
    for place in range(count):
        total += weights[place]
    rest, chosen = uniform(stream) * total, 0
    for place in range(count):
        if weights[place] > 0:
            chosen = place
            rest -= weights[place]
            if rest < 0:
                break
    return chosen
