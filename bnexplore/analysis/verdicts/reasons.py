"""Why a pair is not robust.

- `EXPLAINED`: the two go together, but not given some named variables; or a network without the link fits as well.
- `NO_ASSOCIATION`: they don't go together, and the 95% interval rules out more than a small association.
- `CHOICE`: whether a network has the link turns on one choice.
- `TOO_FEW`: none of these can be shown.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bnexplore.analysis.sizes.links import LinkSizes
from bnexplore.analysis.sweeps.choices import Value
from bnexplore.analysis.sweeps.grid import Grid
from bnexplore.analysis.verdicts.evidence import Evidence
from bnexplore.analysis.verdicts.regressions import PairTests
from bnexplore.analysis.verdicts.rule import RULE
from bnexplore.core.wording import listed
from bnexplore.data.column import EVENT
from bnexplore.data.dataset import Dataset
from bnexplore.data.values import COX, MULTINOMIAL, embedding_of
from bnexplore.scores.regression.fitter import fit_model

EXPLAINED, NO_ASSOCIATION, CHOICE, TOO_FEW = REASONS = ("explained", "no association", "choice", "too few patients")
SAMPLE = "sample"  # what a sensitive link depends on, if not on a choice
ASSOCIATED, GONE = 0.01, 0.05  # p-values, below and above
_SELDOM = 0.35  # of the resamples
_AS_GOOD = 3.0  # a difference in score
_DECISIVE = 0.5  # the range of a link's share of settings over one choice's values
_SMALL_BETWEEN_LEVELS, _SMALL_FOR_A_DEVIATION, _SMALL_CORRELATION = 2.0, 1.5, 0.2
_Z_95 = 1.959963984540054


class Explanation(NamedTuple):
    reason: str | None = None
    depends_on: str | None = None
    explained_by: str | None = None
    explained_by_label: str | None = None
    by_rival: bool = False  # A network without the link fits as well, though no adjustment removes the association.
    interval: str | None = None  # of the unadjusted association, in words


def explain_pair(link: Any, evidence: Evidence, tests: PairTests) -> Explanation:
    """`link` is a row of the evidence, with its verdict."""
    if link.verdict == "robust":
        return Explanation()
    data, choice = evidence.data, deciding_choice(evidence.grid, link.a, link.b) if link.n_found else None
    depends_on = (choice or SAMPLE) if link.verdict == "sensitive" else None
    crude, x, y = tests.crude(data.position(link.a), data.position(link.b))
    by_rival = bool(link.verdict == "sensitive" and link.gain < min(_AS_GOOD, link.gain_in_network - 1) and link.rivals)
    if places := link.rivals if by_rival else tests.explaining(x, y, GONE) if crude < ASSOCIATED else ():
        named = sorted((data.columns[place] for place in places), key=lambda it: it.name)
        names, labels = ", ".join(it.name for it in named), listed(it.label for it in named)
        return Explanation(EXPLAINED, depends_on, names, labels, by_rival)
    interval, small = _crude_interval(data, x, y)
    if small and link.verdict == "unsupported" and crude >= GONE and link.raw_p_value >= ASSOCIATED:
        return Explanation(NO_ASSOCIATION, depends_on, interval=interval)
    if not choice and link.p_value < min(RULE.needed(link.support), RULE.first_p_value):  # More patients won't help.
        return Explanation(CHOICE, "score", interval=interval)
    return Explanation(CHOICE if choice else TOO_FEW, choice or depends_on, interval=interval)


def reconciled_with_sizes(table: pd.DataFrame, sizes: LinkSizes, outcome: str | None) -> pd.DataFrame:
    """The outcome's links, with no verdict or reason that an ordinary regression plainly contradicts.

    A link that most resamples miss, and whose size is within chance, rests on an interaction in a few patients.
    """
    table = table.copy()
    own: list[Any] = list(table[((table["a"] == outcome) | (table["b"] == outcome)) & ~table["planned"]].itertuples())
    for link in own:
        denied = link.reason in (EXPLAINED, NO_ASSOCIATION) and not link.by_rival
        if denied and sizes.of(link.a, link.b).is_clear:
            table.loc[link.Index, ["reason", "explained_by", "explained_by_label"]] = [TOO_FEW, None, None]
        elif link.verdict == "robust" and link.resamples < _SELDOM:
            size = sizes.of(link.a, link.b)
            if size.sign and not (size.is_clear or size.spline or size.regression.prior):
                table.loc[link.Index, ["verdict", "reason", "depends_on"]] = ["sensitive", CHOICE, "score"]
    return table


def counts_by_value(grid: Grid, a: str, b: str) -> dict[str, dict[Value, tuple[int, int]]]:
    """[choice][value]: how many of the settings with that value link the pair, and how many there are."""
    connections, counts = grid.networks.between(a, b), {}
    for places, (name, values) in zip(grid.places, grid.axes.items(), strict=True):
        found, tried = (np.bincount(places[it], minlength=len(values)).tolist() for it in (connections > 0, grid.ran))
        counts[name] = {value: (found[i], tried[i]) for i, value in enumerate(values) if tried[i]}
    return counts


def shares_by_value(grid: Grid, a: str, b: str) -> dict[str, dict[Value, float]]:
    counts = counts_by_value(grid, a, b).items()
    return {name: {value: found / tried for value, (found, tried) in each.items()} for name, each in counts}


def deciding_choice(grid: Grid, a: str, b: str) -> str | None:
    ranges = {name: round(max(it.values()) - min(it.values()), 9) for name, it in shares_by_value(grid, a, b).items()}
    widest = max(ranges, key=ranges.__getitem__)
    return widest if ranges[widest] >= _DECISIVE else None


def _crude_interval(data: Dataset, x: int, y: int) -> tuple[str | None, bool]:
    """The 95% interval of the association where both were observed, and whether all of it is small."""
    values, seen = data.unbinned, ~(data.filled[x] | data.filled[y]) if data.imputation else slice(None)

    def as_response(place: int) -> tuple[bool, bool, bool, str]:
        column = values.columns[place]
        return bool(column.follow_up), len(column.levels or ()) == 2, column.name == data.outcome, column.name

    predictor, response = (values.columns[place] for place in sorted((x, y), key=as_response))
    first, second = (
        values.picked(it, embedding_of(it).vectors[: embedding_of(it).width])[:, seen] for it in (predictor, response)
    )
    if first.shape[1] < 10 or not (np.ptp(first, axis=1).any() and np.ptp(second, axis=1).any()):
        return None, False
    if len(first) > 1 or len(response.levels or ()) != 2:
        return _correlation_interval(first.astype(np.float64), second.astype(np.float64))
    numbers = values.picked(predictor, predictor.cells)[seen].astype(np.float64)
    two_levels = len(np.unique(numbers)) == 2 and predictor.levels is not None
    design = (numbers > numbers.min()) if two_levels else (numbers - numbers.mean()) / numbers.std()
    if response.follow_up and data.follow_up:
        fit, measure = (
            fit_model(COX, data.follow_up.status[seen] == EVENT, design[None], data.follow_up.time[seen]),
            "hazard ratio",
        )
    else:
        fit = fit_model(MULTINOMIAL, values.picked(response, response.cells)[seen], design[None])
        measure = f"odds ratio for {response.label} “{(response.levels or ())[1]}”"
    slope, reach = fit.coefficients[-1], _Z_95 * math.sqrt(fit.covariance[-1, -1])
    if not abs(slope) + reach < math.log(1000):
        return None, False
    step = f"for each standard deviation of {predictor.label}"
    if two_levels and predictor.levels:
        higher, lower = (predictor.levels[int(it)] for it in (numbers.max(), numbers.min()))
        step = f"for {predictor.label} “{higher}” against “{lower}”"
    low, high = (float(f"{math.exp(slope + it):.3g}") for it in (-reach, reach))
    small = abs(slope) + reach < math.log(_SMALL_BETWEEN_LEVELS if two_levels else _SMALL_FOR_A_DEVIATION)
    return f"{'a' if measure[0] == 'h' else 'an'} {measure} of {low:g} to {high:g} {step}", small


def _correlation_interval(first: Any, second: Any) -> tuple[str, bool]:
    """By Fisher's z. With unordered levels it is of the largest canonical correlation, which errs on the high side."""
    bases = []
    for vectors in (first, second):
        _, sizes, directions = np.linalg.svd(vectors - vectors.mean(axis=1, keepdims=True), full_matrices=False)
        bases.append(directions[sizes > 1e-6 * sizes[0]])
    strongest = min(float(np.linalg.norm(bases[0] @ bases[1].T, 2)), 1 - 1e-9)
    bound = math.ceil(100 * math.tanh(math.atanh(strongest) + _Z_95 / math.sqrt(first.shape[1] - 3))) / 100
    return f"a correlation of up to {bound:.2f}", bound <= _SMALL_CORRELATION
