"""The methods text. Each sentence is written from a result, and so from what was really run."""

import platform
from collections.abc import Collection, Iterator, Sequence
from importlib.metadata import version
from itertools import chain

import numpy as np

from bnexplore.analysis.bootstrap import MAJORITY, Bootstrap
from bnexplore.analysis.comparison import Comparison, with_bins
from bnexplore.analysis.permutation_null import PermutationNull
from bnexplore.analysis.sizes.terms import Patients
from bnexplore.analysis.survival import GroupedSurvival
from bnexplore.analysis.sweeps.choices import CHOICES, NO_BINS, Value
from bnexplore.analysis.sweeps.grid import Grid
from bnexplore.analysis.sweeps.ranking import ChoiceRanking
from bnexplore.analysis.sweeps.sweep import Sweep
from bnexplore.core.wording import counted, listed, quoted
from bnexplore.data.binning import BINNINGS
from bnexplore.data.cautions import by_reason, repeating_patients
from bnexplore.data.dataset import Dataset
from bnexplore.data.screening import BY_CHOICE
from bnexplore.data.sheet import Sheet
from bnexplore.data.values import N_IMPUTATIONS
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.posterior.result import Posterior
from bnexplore.posterior.settings import METHODS
from bnexplore.preparation.selection import CHANCE
from bnexplore.report.disclosure import Disclosure
from bnexplore.report.references import cite
from bnexplore.scores.catalogue import SCORES
from bnexplore.scores.settings import ScoreSettings
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.search.network import Network
from bnexplore.search.settings import SearchSettings

_MOST_NAMED = 12
BOTH_KINDS = (True, False)  # of score: with bins, and without
_KINDS = {True: "for scores with bins", False: "for scores without bins"}
_DRAWS = {
    True: "random draws from a Bayesian network fitted to the data",
    False: "other patients' values, drawn at random under a network of regressions",
}
_BINS = {"quantile": "counts as nearly equal as tied values allowed"}
_SCORE_NAMES = {"gaussian": "Gaussian BIC", "regression": "regression BIC"}
_SCHEMES = {"bootstrap": "bootstrap resample", "half": "random half-sample"}
_DISTANCES = {
    "class": "between equivalence classes",
    "dag": "between directed graphs, a reversed arc counting once",
    "skeleton": "between skeletons, ignoring direction",
}
_PRIORS = {"dag": "a uniform prior over networks", "order": "a uniform prior over orders of the variables"}


def causal_caveat(data: Dataset) -> str:
    link = "Apart from the effect of the randomised exposure, a link" if data.randomised else "A link"
    return (
        f"{link} is a statistical dependence, given the other variables analysed. It is not proof of a cause: an arrow "
        "can be read causally only if no common cause is unmeasured and the selection of patients made no dependence."
    )


def for_readers(reasons: str) -> str:
    """The reasons for leaving columns out, without the words of the dashboard."""
    return reasons.replace(BY_CHOICE.heading.lower(), "by the investigators' choice")


def on_data(data: Dataset, sheet: Sheet, rule: Disclosure, kinds: Sequence[bool] = BOTH_KINDS) -> str:
    """`kinds` says whether the scores that ran have bins, or none, or both."""
    kinds = [True] if data.unbinned.refusal else kinds
    steps = (
        _endpoint(data, kinds),
        _recoding(data, sheet),
        _missing(data, kinds),
        _bins(data, kinds),
        _selection(data),
    )
    return " ".join(chain(_rows_and_columns(data, rule), *steps))


def on_judged_data(data: Dataset, sheet: Sheet, rule: Disclosure) -> str:
    """As the verdicts took them: without bins or selection."""
    filled = counted(data.account.cells_filled, "missing value was", "missing values were")
    imputed = [f"The {filled} imputed from the other variables."] * bool(data.imputation)
    return " ".join(chain(_rows_and_columns(data, rule), _endpoint(data, ()), _recoding(data, sheet), imputed))


def unit_of(data: Dataset) -> str:
    return "row" if data.source and repeating_patients(data.source) else "patient"


def _rows_and_columns(data: Dataset, rule: Disclosure) -> Iterator[str]:
    assert data.source is not None
    table = data.source
    some = f"{data.n_rows:,} of " * (data.n_rows < table.n_rows)
    outcome = f", with {data.labels[data.outcome]} as the outcome{_events(data, rule)}" if data.outcome else ""
    size = f"{some}{counted(table.n_rows, unit_of(data))} and {counted(len(table.columns), 'variable')}"
    if table.conditions and rule.is_small(table.n_excluded):
        yield f"We included the rows in which {table.conditions}, which excluded fewer than {rule.fewest}."
    elif table.conditions:
        every = table.n_rows + table.n_excluded
        yield (
            f"Of the table's {counted(every, 'row')}, we included the {table.n_rows:,} in which {table.conditions}, "
            f"and excluded {table.n_excluded:,}."
        )
    yield f"We analysed {size}{outcome}."
    if groups := by_reason(table):
        reasons = (
            f"{listed((it.label for it in entries), most=_MOST_NAMED)} ({why})" for why, entries in groups.items()
        )
        count = counted(sum(map(len, groups.values())), "further column")
        yield f"We left out {count}: {for_readers('; '.join(reasons))}."


def _events(data: Dataset, rule: Disclosure) -> str:
    target = Patients(data).target(data.outcome or "", data.outcome or "")
    known = ~np.isnan(target.values)
    events = target.events(known)
    return "" if events is None or rule.is_small(events, known.sum() - events) else f" ({counted(events, 'event')})"


def _endpoint(data: Dataset, kinds: Sequence[bool]) -> Iterator[str]:
    if data.follow_up is None:
        return
    endpoint, risk = data.follow_up.endpoint, data.follow_up.risk
    unit = f", in {endpoint.unit}" * bool(endpoint.unit)
    yield (
        f"The outcome was the time to the event “{endpoint.event}” (from {endpoint.time_label}{unit}), and no link "
        "could lead from it."
    )
    if endpoint.competing:
        yield f"Follow-up that ended in {quoted(endpoint.competing, _MOST_NAMED, 'or')} counted as a competing event."
    if unfollowed := _n_unfollowed(data):
        yield f"{counted(unfollowed, unit_of(data))} without a follow-up time or status {_was(unfollowed)} excluded."
    if False in kinds:
        hazard = "cause-specific hazard" if endpoint.competing else "hazard"
        yield f"Scores without bins modelled its {hazard} as proportional{cite('cox')}, over all follow-up."
    if True in kinds:
        drawn = ", which for patients censored earlier was drawn at random from the others' follow-up"
        yield (
            f"Scores with bins used whether the event had occurred {endpoint.by_horizon}"
            + drawn * bool(((risk > 0) & (risk < 1)).any())
            + "."
        )


def _n_unfollowed(data: Dataset) -> int:
    return sum(int(column.missing.sum()) for column in data.source.columns if column.follow_up) if data.source else 0


def _was(count: int) -> str:
    return "was" if count == 1 else "were"


def _recoding(data: Dataset, sheet: Sheet) -> Iterator[str]:
    assert data.source is not None
    used = [entry for entry in data.source.entries if entry.used]
    for done, names in (
        ("Codes for “not known” were read as missing", [it.label for it in used if it.missing_codes]),
        ("Levels were merged", [it.label for it in used if sheet.of(it.name).merge]),
    ):
        if names:
            yield f"{done} in {listed(names, most=_MOST_NAMED)}."


def _missing(data: Dataset, kinds: Sequence[bool]) -> Iterator[str]:
    assert data.source is not None and data.settings is not None
    rule, account, unfollowed = data.settings.missing, data.account, _n_unfollowed(data)
    followed = ~data.source.column(data.outcome).missing if data.outcome and unfollowed else slice(None)
    empty = sum(int(column.missing[followed].sum()) for column in data.source.columns)
    values = counted(empty, "missing value was", "missing values were")
    if not empty:
        yield f"No {'other ' * bool(unfollowed)}value was missing."
    elif rule == "complete":
        dropped = account.rows_read - account.rows_excluded - account.rows_used - unfollowed
        yield f"{counted(dropped, unit_of(data))} with a missing value {_was(dropped)} excluded."
    elif rule == "level":
        yield f"The {values} analysed as a level of {'its' if empty == 1 else 'their'} own."
    else:
        outcome = f", including {account.outcome_filled:,} in the outcome" * bool(account.outcome_filled)
        draws = ", and by ".join(_DRAWS[kind] + f" {_KINDS[kind]}" * (len(kinds) > 1) for kind in kinds)
        how = f"{draws} (seed {data.settings.fill_seed})"
        if rule == "median":
            how = "the variable's median or, for a category, its mode"
        yield f"The {values} imputed by {how}{outcome}."


def _bins(data: Dataset, kinds: Sequence[bool]) -> Iterator[str]:
    assert data.source is not None and data.settings is not None
    measured = [column for column in data.source.columns if column.levels is None]
    if measured and False in kinds:
        yield "Scores without bins took each measurement as the normal scores of its ranks."
    if True not in kinds and not data.selection:
        return
    purpose = listed(["scores with bins"] * (True in kinds) + ["selection"] * bool(data.selection))
    if given := [column.label for column in measured if column.cuts]:
        yield f"For {purpose}, cut points were specified for {listed(given, most=_MOST_NAMED)}."
    if len(measured) > len(given):
        yield (
            f"{'Other' if given else f'For {purpose},'} measurements were cut into up to {data.settings.bins} bins of "
            f"{_BINS.get(data.settings.binning) or BINNINGS[data.settings.binning].label.lower()}."
        )


def _selection(data: Dataset) -> Iterator[str]:
    if data.selection is None or data.settings is None:
        return
    ranking, picks, labels = data.selection.ranking, data.selection.picks, data.all_labels
    pinned = listed((labels[name] for name in ranking.names[: ranking.pinned]), most=_MOST_NAMED)
    start = f"Of {counted(len(ranking.names), 'predictor')}, "
    if len(picks) == ranking.pinned:
        yield f"{start}only those specified in advance were kept: {pinned}."
        return
    target = f"the event {data.follow_up.endpoint.by_horizon}" if data.follow_up else "the outcome"
    shortlist = f" from a shortlist of {ranking.shortlist}" * (len(data.selection.shortlisted) < len(ranking.names))
    yield (
        f"{start}{len(picks)} {'was' if len(picks) == 1 else 'were'} selected{shortlist} by mutual information with "
        f"{target}, penalised for correlation with those already selected (λ = {data.settings.redundancy:g})"
        + f", taking first those associated with it at p < {CHANCE:g}" * data.settings.linked_first
        + f"; the selection was made to include {pinned}" * bool(pinned)
        + "."
    )


def on_knowledge(knowledge: Knowledge, data: Dataset) -> str:
    """Only that which bears on the variables analysed. Beliefs belong to the posterior."""
    labels, parts = data.labels, []
    tiers = [names for tier in knowledge.tiers if (names := [labels[name] for name in tier if name in labels])]
    if len(tiers) > 1:
        ordered = "; then ".join(listed(tier, most=_MOST_NAMED) for tier in tiers)
        parts.append(f"No arc could point from a later to an earlier of {len(tiers)} time tiers: {ordered}.")
    for kind, arcs in (("required", knowledge.required), ("forbidden", knowledge.forbidden)):
        if named := [f"{labels[a]} → {labels[b]}" for a, b in arcs if a in labels and b in labels]:
            parts.append(f"{counted(len(named), 'arc was', 'arcs were')} {kind}: {listed(named, most=_MOST_NAMED)}.")
    return " ".join(parts) or f"No {'other ' * bool(data.follow_up)}prior knowledge constrained the arcs."


def on_search(network: Network, data: Dataset) -> str:
    settings, optimises = network.settings, ALGORITHMS[network.settings.algorithm].uses_score
    score = f" with {_score(settings)} and" if optimises else ", with no score and" if settings.binned else " and"
    limit = counted(settings.parent_limit(len(data.columns)), "parent")
    ties = f"at random (seed {settings.seed})" if settings.ties == "random" else "by an order derived from the data"
    proof = "is proven to be" if network.optimal else "is not proven to be"
    return (
        f"A {'discrete ' * settings.binned}Bayesian network of {counted(len(network.variables), 'variable')} was "
        f"learned by {_algorithm(network, data)}{score} at most {limit} a variable. Ties were broken {ties}."
        + f" The network {proof} the best-scoring one within these limits."
        * optimises
    )


def _algorithm(network: Network, data: Dataset) -> str:
    settings = network.settings
    name = "exact" if settings.algorithm == "best" and network.optimal else settings.algorithm
    first = listed((data.labels[it] for it in settings.order if it in data.labels), most=_MOST_NAMED)
    order = f"that began with {first}" if first else "that followed the tie-breaking"
    orders = cite("order search" if settings.binned else "reinsertion")
    tests = "G² tests" if settings.binned else f"the likelihood-ratio tests of {_score(settings)}"
    restarts = f"restarted {'up to ' * (settings.score == 'regression')}{settings.restarts} times a variable"
    texts = {
        "best": f"local search over orders{orders}, {restarts},",
        "exact": f"exact dynamic programming{cite(name)}",
        "hc": "hill climbing",
        "tabu": f"tabu search{cite(name)}, of length {settings.tabu_length} and patience {settings.patience},",
        "ges": f"greedy equivalence search{cite(name)}",
        "pc": f"the PC-stable algorithm{cite(name)}, using {tests} at α = {settings.alpha:g}",
        "k2": f"the K2 algorithm{cite(name)}, along an order {order}"
        + " within the knowledge given" * bool(network.knowledge.tiers or network.knowledge.forbidden)
        + ",",
    }
    return texts.get(name, ALGORITHMS[name].label)


def _score(settings: ScoreSettings) -> str:
    score = SCORES[settings.score]
    size = f", an equivalent sample size of {settings.ess:g}" * score.uses_ess
    return f"the {_score_name(settings.score)} score{cite(settings.score)}{size}"


def _score_name(name: str) -> str:
    return _SCORE_NAMES.get(name, SCORES[name].label)


def _method(settings: SearchSettings) -> str:
    return ALGORITHMS[settings.algorithm].label + f" with {_score_name(settings.score)}" * settings.uses_score


def on_models(scores: Collection[str], data: Dataset) -> str:
    """What each of these scores that has no bins assumes."""
    sentences = []
    if "gaussian" in scores:
        sentences.append(
            f"The Gaussian BIC{cite('gaussian')} treats normal scores and contrasts of categories as jointly normal"
            + ", with the time to event as its martingale residual" * bool(data.follow_up)
            + "."
        )
    if "regression" in scores:
        sentences.append(
            f"The regression BIC{cite('bic')} gives each variable a linear, logistic, proportional-odds or multinomial "
            "regression on its parents, with curves and interactions where they raise the score."
        )
        if data.follow_up:
            sentences.append(
                f"The time to event had a proportional-hazards model{cite('cox')} with Efron's handling of ties, and "
                f"its penalty counted events{cite('events in bic')}."
            )
    return " ".join(sentences)


def on_curves(curves: Sequence[GroupedSurvival]) -> str:
    if not curves:
        return ""
    competes = any(it.competes for it in curves)
    kind = (
        f"cumulative incidence curves{cite('incidence')}" if competes else f"Kaplan–Meier curves{cite('kaplan-meier')}"
    )
    return (
        f"Time to the event is shown by unadjusted {kind}, with groups compared by {'cause-specific ' * competes}"
        f"log-rank tests. Proportional hazards were tested on the Schoenfeld residuals{cite('proportionality')}."
    )


def on_comparison(comparison: Comparison) -> str:
    if len(networks := [network.settings for network in comparison.networks]) < 2:
        return ""
    algorithms = dict.fromkeys(it.algorithm for it in networks)
    scores = dict.fromkeys(it.score for it in networks if it.uses_score)
    size = f"; equivalent sample size {networks[0].ess:g}" * any(SCORES[name].uses_ess for name in scores)
    searches = ", ".join(ALGORITHMS[name].label for name in algorithms)
    return (
        f"Networks from {len(networks)} combinations of algorithm ({searches}) and score "
        f"({', '.join(map(_score_name, scores))}{size}) were compared."
    )


def on_distance(kind: str, data: Dataset, knowledge: Knowledge) -> str:
    constrained = knowledge.constrains and kind == "class"
    return (
        f"Networks were compared by the structural Hamming distance, SHD{cite('shd')}: the number of pairs of "
        f"variables that are connected differently, counted {_DISTANCES[kind]}"
        f"{' with the knowledge applied' * constrained}{', on the variables that both have' * bool(data.outcome)}."
    )


def on_resampling(run: Bootstrap, floor: PermutationNull) -> str:
    data, settings = run.data, run.settings
    assert data.source is not None
    binned, missing = data.source.has_automatic_bins and settings.binned, bool(data.source.n_missing)
    reimputed = bool(data.imputation and data.imputation.others)
    steps = {"the handling of missing values": missing, "binning": binned, "selection": bool(data.selection)}
    if settings.reprepare:
        redone = f", {listed(name for name, done in steps.items() if done) or 'preparation'} being redone in each"
    else:
        imputed = bool(data.imputation) and not reimputed
        kept = {"filled values": imputed, "cut points": binned, "selected variables": bool(data.selection)}
        fixed = listed(name for name, applies in kept.items() if applies)
        fresh = "drawn afresh in each" if settings.binned else f"taken in each from one of {N_IMPUTATIONS} imputations"
        redone = f"; missing values were {fresh}" * reimputed
        redone += f"; the {fixed} stayed those of the whole table" * bool(fixed)
    return (
        f"The search was repeated on {counted(settings.resamples, _SCHEMES[settings.scheme])}{cite('resampling')} with "
        f"seed {settings.seed}{redone}. The consensus network kept links found in over {MAJORITY:.0%} of resamples and "
        f"above a noise floor of {floor.frequency:.0%}, the highest frequency that a link reached in the most extreme "
        f"of {floor.copies} copies of the table with every column shuffled."
        + " A link level with the floor was kept if its variables were more strongly associated than any two in those "
        "copies." * bool(floor.frequency > MAJORITY and (run.frequency == floor.frequency).any())
    )


def on_paired(runs: Sequence[Bootstrap]) -> str:
    others = listed(_method(run.settings) for run in runs[1:])
    return f"The same resamples were also analysed by {others}." * bool(others)


def on_posterior(results: Sequence[Posterior]) -> str:
    first, sentences = results[0], []
    variables, limit = set(first.variables), counted(first.settings.parent_limit(len(first.variables)), "parent")
    sentences.append(f"Posterior probabilities of links used {_score(first.settings)} and at most {limit} a variable.")
    if beliefs := sum(variables.issuperset(pair) for pair, _ in first.knowledge.beliefs):
        effect = "ignored by the sampler" if first.method == "random" else "multiplied into the prior"
        sentences.append(f"{counted(beliefs, 'belief about order was', 'beliefs about order were')} {effect}.")
    return " ".join([*sentences, *map(_weighting, results)])


def _weighting(result: Posterior) -> str:
    settings, diagnostics = result.settings, result.diagnostics
    start = f"Under {_PRIORS[settings.weighting]} they were"
    if diagnostics is None:
        return f"{start} summed exactly{cite(f'sum over {settings.weighting}')}."
    work = cite("partition sampler" if result.method == "partition" else "order sampler")
    pruned = f", at most {result.pruning.most} candidate parents a variable" if result.pruning else ""
    sampled = (
        f"{start} sampled by Markov chain Monte Carlo{work}, with the {METHODS[result.method].label}, "
        f"{counted(settings.chains, 'chain')}, {diagnostics.steps:,} steps in all{pruned} and seed {settings.seed}"
    )
    if diagnostics.doubt:
        return f"{sampled}. The chains did not converge, so these probabilities are not reported."
    return f"{sampled}. The chains converged, with every arc's sampling error within {diagnostics.tolerance:g}."


def on_sweep(sweep: Sweep) -> str:
    values = [value for value, ran in zip(sweep.values, sweep.grid.ran, strict=True) if ran]
    binned, unbinned = (_method(with_bins(sweep.grid.settings, kind, sweep.data)) for kind in BOTH_KINDS)
    return (
        f"The network was relearned at {counted(len(values), 'value')} of {sweep.choice.phrase} "
        f"({_values(sweep.choice.name, values)})"
        + f", by {binned} for each number and by {unbinned} for none" * (NO_BINS in values)
        + "."
    )


def _values(choice: str, values: Sequence[Value]) -> str:
    return ", ".join(map(_score_name if choice == "score" else CHOICES[choice].text, values))


def on_grid(grid: Grid) -> str:
    if not grid.axes:
        return ""
    axes = (f"{CHOICES[name].phrase} ({_values(name, it)})" for name, it in grid.axes.items())
    ran, refused = int(grid.ran.sum()), int((~grid.ran).sum())
    return (
        f"A multiverse analysis{cite('multiverse')} tried {counted(ran, 'setting')}, combining {listed(axes)}"
        + f"; {counted(refused, 'further combination')} could not be run" * bool(refused)
        + "."
    )


def on_ranking(ranking: ChoiceRanking) -> str:
    settings, choices = ranking.settings, {name for name, _ in ranking.changes}
    return (
        f"To rank {counted(len(choices), 'choice')} by their effect on the network, each was changed alone "
        f"({counted(len(ranking.changes), 'setting')} in all) on the same "
        f"{counted(settings.resamples, _SCHEMES[settings.scheme])} (seed {settings.seed}), each prepared from its raw "
        "values."
    )


def on_software() -> str:
    libraries = listed(f"{name} {version(name)}" for name in ("NumPy", "Numba", "pandas", "SciPy"))
    return (
        f"The analysis used bnexplore {version('bnexplore')} on Python {platform.python_version()}, with {libraries}."
    )
