"""How well an exposure's effect is estimated in made-up studies, and how fast.

    python -m benchmarks.effects [accuracy] [null] [unknown-order] [speed] [--runs N] [--first SEED]

Each study draws its own coefficients. It has strong and weak confounders, causes of the exposure alone and of the
outcome alone, and noise, all with a hidden common cause; and a mediator and a collider. The true effect is the estimate
from 200,000 such patients, adjusted for every earlier variable.
"""

import argparse
import time
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

import bnexplore as bx
from benchmarks.cohorts import OUTCOME, TIME, cohort
from benchmarks.timing import duration, print_header, print_row
from bnexplore.analysis.sizes.size import Size
from bnexplore.data.dataset import Dataset
from bnexplore.data.values import COX, LINEAR, MULTINOMIAL
from bnexplore.models.effects.effect import Effect
from bnexplore.models.effects.question import with_answer
from bnexplore.scores.regression.fitter import fit_model

KINDS = {"measured": LINEAR, "yes/no": MULTINOMIAL, "censored": COX}
STRONG, WEAK = (0.4, 0.7), (0.1, 0.2)
# What each earlier variable does to the exposure, and to the outcome.
PARTS = [(STRONG, STRONG)] * 2 + [(STRONG, WEAK), (WEAK, STRONG), (WEAK, WEAK), (STRONG, None), (None, STRONG)]
PARTS += [(None, WEAK)] + [(None, None)] * 7
EARLIER = [f"z{number}" for number in range(len(PARTS))]
TIERS = bx.Knowledge(tiers=[EARLIER, ["exposed"], ["mediator"], [OUTCOME], ["collider"]])
METHODS = ("bnexplore", "Crude", "Stepwise", "Every earlier variable", "Everything")
_PLANS = 10


def study(kind: str, n_rows: int, plan_number: int, seed: int, effective: bool, gaps: bool = False) -> pd.DataFrame:
    plan, rng = np.random.default_rng(plan_number), np.random.default_rng([plan_number, seed, n_rows])
    z = 0.45 * rng.normal(size=n_rows) + 0.9 * rng.normal(size=(len(PARTS), n_rows))
    binary = plan.random(len(PARTS)) < 0.35
    z[binary] = 2.0 * (z[binary] > 0.3)
    on_x, on_y = (
        np.array([plan.choice([1, 1, -1]) * plan.uniform(*it or (0, 0)) for it in side])
        for side in zip(*PARTS, strict=True)
    )
    centred = z - 0.76 * binary[:, None]
    exposed = 1.0 * (rng.random(n_rows) < expit(on_x @ centred - 0.3))
    mediator = effective * 0.7 * exposed + 0.3 * centred[0] + rng.normal(size=n_rows)
    push = on_y @ centred + effective * 0.3 * exposed + 0.4 * mediator
    frame = pd.DataFrame(z.T, columns=EARLIER).assign(exposed=exposed, mediator=mediator)
    if kind == "censored":
        event, lost = 4 * rng.weibull(1.3, n_rows) * np.exp(-push / 1.3), rng.exponential(6, n_rows).clip(0, 4)
        frame[TIME], frame[OUTCOME] = np.minimum(event, lost), 1.0 * (event < lost)
    else:
        frame[OUTCOME] = (
            push + rng.normal(size=n_rows) if kind == "measured" else 1.0 * (push + rng.logistic(size=n_rows) > 1)
        )
    standard = (frame[OUTCOME] - frame[OUTCOME].mean()) / frame[OUTCOME].std()
    frame["collider"] = 0.7 * exposed + 0.6 * standard + rng.normal(size=n_rows)
    for name in EARLIER[1:5] if gaps else ():  # About a fifth of each, and more among the exposed and the ill.
        frame[name] = frame[name].mask(rng.random(n_rows) < expit(-1.7 + 0.5 * exposed + 0.4 * standard))
    return frame


@cache
def true_effect(kind: str, plan_number: int, effective: bool) -> float:
    if not effective:
        return 0.0
    frame = study(kind, 200_000, plan_number, 10**6, effective)
    times = frame[TIME].to_numpy() if kind == "censored" else None
    design = frame[[*EARLIER, "exposed"]].to_numpy().T
    return float(fit_model(KINDS[kind], frame[OUTCOME].to_numpy(), design, times, 1e-6).coefficients[-1])


def rivals(found: Effect) -> Iterator[Size]:
    """On the same imputations. Stepwise is backward elimination of the earlier variables at p = 0.05."""
    patients, size = found.question.patients, found.size
    terms = [patients.term(name) for name in EARLIER]
    yield from (size, size.crude)
    kept = list(terms)
    while kept:
        _, fit, covariance = size.given(kept).regression.fits[0]
        z = np.abs(fit.coefficients / np.sqrt(covariance.diagonal()))[-len(kept) - 1 : -1]
        if z.min() > 1.96:
            break
        kept.pop(z.argmin())
    yield from map(size.given, (kept, terms, [*terms, patients.term("mediator"), patients.term("collider")]))


def estimated(data: Dataset, order: str) -> Effect:
    """The order in time is given as "tiers", is "unknown", or is "asked": every question gets its true answer."""
    known = TIERS if order == "tiers" else bx.Knowledge()
    while (found := bx.effect(data, knowledge=known)) and order == "asked" and found.doubts:
        name = found.doubts[0].name
        known = with_answer(known, *((name, "exposed") if name in EARLIER else ("exposed", name)))
    return found


def errors(kind: str, n_rows: int, gaps: bool, effective: bool, order: str, seeds: range) -> np.ndarray:
    """[run, method, (error, half the interval's width)]"""
    rows = []
    for seed in seeds:
        plan_number = seeds.start + seed % _PLANS
        frame = study(kind, n_rows, plan_number, seed, effective, gaps)
        data = bx.prepare(frame, OUTCOME, time=TIME if kind == "censored" else None, exposure="exposed")
        found, truth = estimated(data, order), true_effect(kind, plan_number, effective)
        rows.append([(it.estimates.values[0] - truth, it.estimates.reach[0]) for it in rivals(found)])
    return np.array(rows)


def report(cases: list[tuple[int, bool]], effective: bool, order: str, seeds: range) -> None:
    print("\nRoot mean squared error, and the share of 95% intervals that hold the truth")
    print_header("Outcome", "Rows", "Gaps", *METHODS)
    every = []
    for kind in KINDS:
        for n_rows, gaps in cases:
            every.append(found := errors(kind, n_rows, gaps, effective, order, seeds))
            print_row(kind, f"{n_rows:,}", "yes" if gaps else "no", *_cells(found))
    print_row("All", "", "", *_cells(np.concatenate(every)))


def _cells(found: np.ndarray) -> list[str]:
    error, covered = np.sqrt((found[..., 0] ** 2).mean(axis=0)), (np.abs(found[..., 0]) < found[..., 1]).mean(axis=0)
    return [f"{one:.3f}, {other:.1%}" for one, other in zip(error, covered, strict=True)]


def speed() -> None:
    print_header("Table", "Estimate", "With every adjustment set")
    inputs = [
        (name, bx.study(name).data, at) for name, at in (("gbsg", 0), ("heart", 1), ("pima", 5), ("breast_cancer", 0))
    ]
    for kind, width, n_rows in (("informative-gaps", 40, 5000), ("censoring", 25, 100_000), ("plain", 300, 500)):
        frame, dag = cohort(kind, width, n_rows, 7)
        data = bx.prepare(frame, OUTCOME, time=TIME if kind == "censoring" else None, keep=width)
        inputs.append(
            (f"{n_rows:,} × {width}, {kind}", data, data.position(next(a for a, b in dag.arcs if b == OUTCOME)))
        )
    for number, (name, data, place) in enumerate([inputs[0], *inputs]):
        started, found = time.process_time(), bx.effect(data, data.variables[place])
        first = bool(found.summary) * time.process_time() - started
        whole = bool(found.sentences) * time.process_time() - started
        if number:
            print_row(name, duration(first), duration(whole))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["accuracy", "null", "unknown-order", "speed"])
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--first", type=int, default=5000)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.runs)
    for part in options.parts:
        if part == "accuracy":
            report([(300, False), (300, True), (1000, False)], True, "tiers", seeds)
        elif part == "null":
            report([(300, False), (300, True)], False, "tiers", seeds)
        elif part == "unknown-order":
            for order in ("unknown", "asked"):
                report([(300, False)], True, order, seeds[:30])
        else:
            speed()


if __name__ == "__main__":
    main()
