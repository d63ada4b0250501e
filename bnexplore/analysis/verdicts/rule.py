"""The rule that turns evidence into verdicts. benchmarks/calibration.py chose its cuts, and judges them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

SAMPLE = "sample"  # what a sensitive link depends on, if not on a choice
VERDICTS = ("robust", "sensitive", "unsupported")
MEASURES = ["settings", "resamples", "probability"]
FORWARD, BACKWARD = ([f"{measure}_{way}" for measure in MEASURES] for way in ("forward", "backward"))


class Rule(NamedTuple):
    """A share must be above its cut, and a p-value below."""

    settings: float = 0.5
    resamples: float = 0.6
    probability: float = 0.5
    p_value: float = 0.01
    sensitive_support: float = 0.25
    sensitive_p_value: float = 0.05
    direction: float = 0.9
    sensitive_direction: float = 0.5
    rechecked_probability: float = 0.75  # beside the predictors that selection passed over


RULE = Rule()


def link_verdicts(evidence: pd.DataFrame, rule: Rule = RULE) -> np.ndarray:
    shares, p_value = evidence[MEASURES].to_numpy(), evidence["p_value"].to_numpy()
    robust = (shares > (rule.settings, rule.resamples, rule.probability)).all(axis=1) & (p_value < rule.p_value)
    sensitive = (shares.mean(axis=1) > rule.sensitive_support) & (p_value < rule.sensitive_p_value)
    return np.select([robust, sensitive], VERDICTS[:2], VERDICTS[2])


def direction_verdicts(evidence: pd.DataFrame, verdicts: np.ndarray, rule: Rule = RULE) -> np.ndarray:
    """On a → b. A direction is never surer than its link."""
    shares = evidence[FORWARD].to_numpy()
    robust = (verdicts == "robust") & (shares > rule.direction).all(axis=1)
    sensitive = (verdicts != "unsupported") & (shares > rule.sensitive_direction).all(axis=1)
    known = evidence["one_way"].to_numpy() | robust & (evidence["unaided_forward"].to_numpy() <= rule.direction)
    return np.select([known, robust, sensitive], ["knowledge", *VERDICTS[:2]], VERDICTS[2])
