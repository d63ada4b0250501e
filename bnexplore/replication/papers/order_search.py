"""The order-search paper's experiment, and which of its conclusions hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bnexplore.core.arrays import Floats
from bnexplore.replication.papers.order_runs import PUBLISHED_COUNTS, Trial, exact_distance, order_tables, run_trials
from bnexplore.replication.papers.replication import Conclusion, Replication, ReplicationSettings, judge, series
from bnexplore.replication.simulation.answers import by_pair_type
from bnexplore.replication.simulation.generator import alarm
from bnexplore.replication.simulation.methods import BASELINES, NAMES, ORDER_SAMPLERS
from bnexplore.replication.simulation.settings import CLOSE, SPARSE
from bnexplore.replication.simulation.weightings import HintRecord, hint_on_random_choices, pooled_hint

TITLE = "A Better Mechanistic Understanding of Big Data through an Order Search Using Causal Bayesian Networks"
_CLEARLY = 0.9  # One mean distance beats another if it is below this share of it.
_NOTES = (
    "The paper's cases are unpublished, so ours are drawn afresh and the numbers match in kind only. Partition MCMC "
    "stands in for BiDAG. Our samplers add moves to the paper's, and so differ less from each other.",
    f"A method counts as better if its mean is at least {1 - _CLEARLY:.0%} better, and a weighting if it wins by more "
    "than two standard errors over fresh samples.",
)


@dataclass(frozen=True, eq=False, repr=False)
class OrderStudy(Replication):
    trials: Sequence[Trial]


def run_order_study(settings: ReplicationSettings) -> OrderStudy:
    trials = run_trials(settings)
    conclusions = (
        *_on_the_exact_answer(trials),
        _on_hidden_causes(trials, settings),
        *_on_the_methods(trials),
        *_on_the_chains(trials),
    )
    key = f"Numbers in a row are for {' / '.join(trial.name for trial in trials)}, or for the first two."
    return OrderStudy("order-search study", TITLE, settings, order_tables(trials), conclusions, key, _NOTES, trials)


def _clearly_positive(values: Floats) -> bool:
    return bool(values.mean() > 2 * values.std(ddof=1) / np.sqrt(len(values)))


def _on_the_exact_answer(trials: Sequence[Trial]) -> Iterator[Conclusion]:
    counts = {trial.subset: list(trial.truth.counts.values()) for trial in trials}
    yield judge(
        "The two sets of nine variables hold the stated numbers of causal and confounded pairs.",
        (counts[subset] == published for subset, published in PUBLISHED_COUNTS.items()),
        "; ".join(f"{subset}: {', '.join(map(str, found))}" for subset, found in counts.items())
        + ", from the network.",
    )
    gains = [(trial.fresh.samples["dag"] - trial.fresh.samples["order"]).to_numpy() for trial in trials]
    yield judge(
        "Favouring simpler networks (the order weight) brings the answer nearer the truth.",
        map(_clearly_positive, gains),
        f"Over {len(gains[0])} fresh samples each, it shortens the structure distance by "
        f"{series((gain.mean() for gain in gains), '.1f')} on average; a negative number is a loss.",
    )
    mean = {(trial.subset, trial.cases): trial.fresh.samples["dag"].mean() for trial in trials}
    yield judge(
        "Variables close together (Close 9) are the harder to learn from 50 cases, and those far apart (Sparse 9) "
        "from 1,000.",
        (mean[CLOSE, 50] > mean[SPARSE, 50], mean[SPARSE, 1000] > mean[CLOSE, 1000]),
        f"Mean structure distance over fresh samples: {series(mean.values(), '.1f')}.",
    )


def _on_hidden_causes(trials: Sequence[Trial], settings: ReplicationSettings) -> Conclusion:
    own = pooled_hint(trial.fresh for trial in trials)
    record = HintRecord(own, hint_on_random_choices(alarm(), settings.samples, settings.seed))
    return judge(
        "Disagreement between the two starting assumptions (weightings) is a sign of a hidden common cause.",
        (_CLEARLY * hint.when_marked > hint.otherwise for hint in record),
        record.sentence,
    )


def _distance(trial: Trial, methods: Sequence[str]) -> float:
    runs = trial.experiments["order"].final_runs
    return runs.loc[runs["method"].isin(methods), "structure_truth"].mean()


def _right_on_confounded(trial: Trial, methods: Sequence[str]) -> float:
    """The mean probability of the true relation, over the confounded pairs. Incorrect beliefs are left out."""
    experiment, counts = trial.experiments["order"], trial.truth.counts
    shares = np.mean(
        [
            by_pair_type(trial.truth, outcome.ancestors)
            for run, outcome in experiment.outcomes.items()
            if run.method in methods and run.budget in (0, experiment.settings.steps) and "incorrect" not in run.beliefs
        ],
        axis=0,
    )
    return float(np.average([shares[2, 2], shares[0, 3]], weights=[counts["Confounded"], counts["Both"]]))


def _on_the_methods(trials: Sequence[Trial]) -> Iterator[Conclusion]:
    small = [trial for trial in trials if trial.cases == 50]
    ours = np.array([_distance(trial, ("random",)) for trial in small])
    theirs = {name: np.array([_distance(trial, (name,)) for trial in small]) for name in BASELINES}
    yield judge(
        "From 50 cases, the paper's method (order search) comes nearer the truth than three others (BiDAG, K2 and PC).",
        np.concatenate([ours < _CLEARLY * other for other in theirs.values()]),
        f"Structure distance without beliefs {series(ours, '.1f')}; "
        + "; ".join(f"{NAMES[name]} {series(other, '.1f')}" for name, other in theirs.items())
        + ".",
    )
    without, right, wrong = (
        np.array([exact_distance(trial, "order", beliefs) for trial in small])
        for beliefs in ("", "strong_correct", "strong_incorrect")
    )
    yield judge(
        "From 50 cases, correct beliefs about order bring the answer nearer the truth.",
        right < _CLEARLY * without,
        f"Exact structure distance {series(right, '.1f')} with strong correct beliefs, {series(without, '.1f')} with "
        f"none and {series(wrong, '.1f')} with strong incorrect ones.",
    )
    ours = np.array([_right_on_confounded(trial, ORDER_SAMPLERS) for trial in trials])
    theirs = {
        name: np.array([_right_on_confounded(trial, (name,)) for trial in trials]) for name in ("partition", "k2")
    }
    yield judge(
        "Order search is better than BiDAG and K2 at pairs with a hidden common cause (confounded pairs).",
        np.concatenate([_CLEARLY * ours > other for other in theirs.values()]),
        f"Probability of the true relation {series(ours, '.0%')}, with no or correct beliefs; "
        + "; ".join(f"{NAMES[name]} {series(other, '.0%')}" for name, other in theirs.items())
        + ".",
    )


def _sampling_error(trial: Trial, method: str) -> float:
    errors = []
    for experiment in trial.experiments.values():
        runs = experiment.runs
        errors += runs.loc[
            (runs["method"] == method) & (runs["budget"] < experiment.settings.steps), "structure_target"
        ].tolist()
    return float(np.mean(errors))


def _on_the_chains(trials: Sequence[Trial]) -> Iterator[Conclusion]:
    small = [trial for trial in trials if trial.cases == 50]
    guided, plain = (np.array([_sampling_error(trial, method) for trial in small]) for method in ("preprior", "prior"))
    yield judge(
        "From 50 cases, sampling settles sooner if beliefs guide it (PrePrior) than if they only weigh it (Prior).",
        guided < _CLEARLY * plain,
        f"Distance to their own target on the two shorter budgets: {series(guided, '.1f')} against "
        f"{series(plain, '.1f')}. Both have our added moves, so this doesn't test the paper's own code.",
    )
    runs = [run for trial in trials for run in trial.full_runs]
    yield judge(
        "On 1,000 cases, independent runs of order search disagree: it fails to converge.",
        (not run.converged for run in runs),
        f"At their defaults {sum(run.converged for run in runs)} of {len(runs)} runs of our samplers converge, "
        f"in at most {max(run.steps for run in runs):,} steps, with every arc within "
        f"{max(run.error for run in runs):.3f} of exact.",
    )
