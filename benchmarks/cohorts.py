"""Made-up clinical cohorts whose true network is known.

Each has measurements, yes/no and graded variables, and last an outcome with four to six risk factors. In a `plain` one
effects are straight lines, U shapes, thresholds and a few interactions. Each other kind adds one awkward feature.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from bnexplore.core.arrays import Floats
from bnexplore.graphs.dag import Dag, dag_from_arcs

KINDS = (
    "plain",
    "saturation",
    "noisy-or",
    "heavy-tails",
    "zero-inflated",
    "near-copies",
    "informative-gaps",
    "censoring",
)
OUTCOME, TIME = "outcome", "followup_years"


def cohort(kind: str, n_variables: int, n_rows: int, seed: int) -> tuple[pd.DataFrame, Dag]:
    """The network depends on the kind, the width and the seed. Only `censoring` has the column `TIME`."""
    plan = np.random.default_rng([KINDS.index(kind), n_variables, seed])
    rng = np.random.default_rng([KINDS.index(kind), n_variables, seed, n_rows])
    names = [*(f"x{number}" for number in plan.permutation(n_variables - 1)), OUTCOME]
    signals: dict[str, Floats] = {}
    columns: dict[str, Floats] = {}
    measured, arcs = list[str](), list[tuple[str, str]]()
    for place, name in enumerate(names):
        form = "yes/no" if name == OUTCOME else plan.choice(["measured", "yes/no", "graded"], p=[0.5, 0.35, 0.15])
        wanted = plan.integers(4, 7) if name == OUTCOME else plan.binomial(4, 0.38)
        parents = [names[it] for it in plan.permutation(place)[:wanted]]
        if kind == "near-copies" and form == "measured" and measured and plan.random() < 0.3:
            parents = [str(plan.choice(measured))]
            value = recorded = signals[parents[0]] + 0.3 * rng.normal(size=n_rows)
        elif kind == "noisy-or" and form == "yes/no":
            spared = np.prod([1 - plan.uniform(0.15, 0.5) * (signals[it] > 0.3) for it in parents], axis=0)
            value = recorded = (rng.random(n_rows) > 0.9 * spared).astype(np.float64)
        else:
            push = np.zeros(n_rows) + sum(_effect(kind, signals[it], it in measured, plan) for it in parents)
            if len(parents) > 1 and plan.random() < 0.2:
                push += plan.uniform(0.2, 0.4) * signals[parents[0]] * signals[parents[-1]]
            if kind == "censoring" and name == OUTCOME:
                event, lost = 4 * rng.weibull(1.4, n_rows) * np.exp(-push), rng.exponential(5, n_rows).clip(0, 4)
                columns[TIME], value = np.minimum(event, lost).round(2), (event < lost).astype(np.float64)
                recorded = value
            else:
                value, recorded = _respond(kind, str(form), push, plan, rng)
        signals[name], columns[name] = _standard(value), recorded
        measured += [name] * (form == "measured")
        arcs += [(parent, name) for parent in parents]
    frame = pd.DataFrame(columns)
    if kind == "informative-gaps":  # Tests are left undone in the well, and several at a time.
        skipped = rng.random(n_rows) < expit(-0.8 - 1.2 * frame[OUTCOME] - 0.6 * signals[names[0]])
        for name in plan.permutation(names[1:-1])[: n_variables // 3]:
            frame[name] = frame[name].mask(skipped & (rng.random(n_rows) < 0.8))
    return frame.sort_index(axis=1), dag_from_arcs(arcs, sorted(names))


def _effect(kind: str, x: Floats, measured: bool, plan: np.random.Generator) -> Floats:
    shape = plan.random()
    if measured and kind == "saturation" and shape < 0.6:
        x = np.tanh(2 * (x - plan.uniform(-0.7, 0.7)))
    elif measured and shape > 0.9:
        x = np.minimum((x - plan.uniform(-0.4, 0.4)) ** 2, 9)
    elif measured and shape > 0.8:
        x = np.maximum(x - plan.uniform(-0.5, 0.8), 0)
    return plan.choice([-1, 1]) * plan.uniform(0.2, 0.6) * _standard(x)


def _respond(
    kind: str, form: str, push: Floats, plan: np.random.Generator, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The value that acts on the variable's children, and the one that is written down."""
    if form != "measured":
        shares = (
            [plan.uniform(0.5, 0.85)]
            if form == "yes/no"
            else np.add(np.sort(plan.uniform(0.02, 0.2, 3)), [0.2, 0.45, 0.7])
        )
        latent = 1.6 * push + rng.logistic(size=len(push))
        level = np.searchsorted(np.quantile(latent, shares), latent).astype(np.float64)
        return level, level
    if kind == "zero-inflated" and plan.random() < 0.6:
        present = rng.random(len(push)) < expit(plan.uniform(-0.7, 0.7) + push)
        count = 1.0 * present * rng.poisson(np.exp(1.5 + push / 2 + 0.4 * rng.normal(size=len(push))))
        return np.log1p(count), count
    value = push + (rng.standard_t(3, len(push)) / 1.4 if kind == "heavy-tails" else rng.normal(size=len(push)))
    skew = plan.choice([0, 0.3, 0.8])
    return value, (30 * np.exp(skew * _standard(value).clip(-6, 6)) if skew else 100 + 15 * _standard(value)).round(1)


def _standard(values: Floats) -> Floats:
    return (values - values.mean()) / (values.std() or 1)
