"""What a second core adds to 100 resamples of ALARM at 10,000 rows, and what the noise floor costs.

Run on an idle machine: python benchmarks/resampling.py
"""

import sys

from reading import best_seconds

import bnexplore as bx
from bnexplore.analysis.bootstrap import BootstrapSettings, run_bootstrap
from bnexplore.analysis.noise_floor import noise_floor
from bnexplore.analysis.resampling import Resampler, learn_resample
from bnexplore.analysis.simulation.generator import alarm
from bnexplore.data.examples import cards
from bnexplore.graphs.knowledge import NO_KNOWLEDGE
from bnexplore.tasks import WORKERS

LEAST_GAIN = 1.7


def gain_from_cores() -> float:
    data, settings = bx.prepare(alarm().sample(10_000, 0)), BootstrapSettings(algorithm="hc")
    resampler = Resampler(data, settings, NO_KNOWLEDGE)
    one = best_seconds(lambda: [learn_resample(resampler, index) for index in range(settings.resamples)])
    every = best_seconds(lambda: run_bootstrap(data, settings))
    print(f"ALARM: {one:.2f} s on one core, {every:.2f} s on {WORKERS}: {one / every:.2f}×")
    return one / every


def cost_of_floor(name: str) -> None:
    data, settings = bx.prepare(bx.example(name), cards()[name].outcome), BootstrapSettings()
    bootstrap, floor = (
        best_seconds(lambda: run_bootstrap(data, settings)),
        best_seconds(lambda: noise_floor(data, settings)),
    )
    print(f"{name}: bootstrap {bootstrap:.2f} s, noise floor {floor:.2f} s: {floor / bootstrap:.1f} bootstraps")


if __name__ == "__main__":
    for example in cards():
        cost_of_floor(example)
    sys.exit(gain_from_cores() < LEAST_GAIN)
