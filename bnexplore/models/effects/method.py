"""How an effect was estimated, as a paragraph for a paper."""

from bnexplore.analysis.sizes.terms import HAZARD_RATIO, MEAN_DIFFERENCE, ODDS_RATIO
from bnexplore.core.wording import counted, listed
from bnexplore.data.values import ORDINAL
from bnexplore.models.effects.checks import ODDS_APART
from bnexplore.models.effects.networks import DRAWS, MOST_IN_POSTERIOR, RESAMPLES
from bnexplore.models.effects.prose import Found, events_compete, labels_of
from bnexplore.models.effects.roles import (
    FOLLOWS,
)
from bnexplore.models.effects.selection import CURVED, FOR_EXPOSURE, FOR_OUTCOME

_MODELS = {MEAN_DIFFERENCE: "linear", ODDS_RATIO: "logistic", HAZARD_RATIO: "Cox"}


def method_paragraph(found: Found) -> str:
    size, data, (exposure, outcome) = found.size, found.question.data, labels_of(found)
    model = "proportional-odds" if size.target.kind == ORDINAL else _MODELS[found.measure]
    adjusted = listed(data.labels[name] for name in size.adjusted_for)
    curved = listed(term.column.label for term in size.regression.covariates if term.knots)
    near = min(MOST_IN_POSTERIOR, len(found.adjustment.networks.variables))
    selected = not (found.imposed or found.randomised)
    sentences = [
        f"The total effect of {exposure}{', which was randomised,' * found.randomised} on {outcome} was estimated by "
        f"{'cause-specific ' * events_compete(found)}{model} regression in {counted(size.n_patients, 'patient')}, "
        + (f"adjusted for {adjusted}." if adjusted else "without adjustment."),
        "The adjustment set was specified by the investigators." * found.imposed,
        "Covariates were chosen by double selection (Belloni, Chernozhukov and Hansen, 2014): by forward selection for "
        f"the outcome (p < {FOR_OUTCOME:g}) and for the exposure (p < {FOR_EXPOSURE:g}), with stricter limits in a "
        "wide table, among the variables that did not follow the exposure." * selected,
        f"A variable of unknown timing was taken to follow it if it did in over {FOLLOWS:.0%} of the networks, the two "
        "were associated, and the networks agreed on the order around the exposure."
        * (selected and bool(found.question.unplaced)),
        f"To allow for the selection, variances were raised by {size.regression.widening - 1:.0%}."
        * (size.regression.widening >= 1.005),
        f"Restricted cubic splines were used for {curved} (p < {CURVED:g} against a straight line)." * bool(curved),
        f"Missing covariates were imputed {size.regression.n_imputations} times, and the fits pooled by Rubin's rules."
        * (size.regression.n_imputations > 1),
        "The risk of the highest level came from a logistic model of its own." * (size.target.kind == ORDINAL),
        f"{'Means' if found.measure == MEAN_DIFFERENCE else 'Risks'} were standardised over the patients, with "
        "intervals by the delta method." * (found.risks is not None),
        f"The estimate was repeated under the adjustment set of each of {RESAMPLES} networks from bootstrap resamples "
        f"and {DRAWS} drawn from the posterior over the {near} closest variables: the parents of the exposure and of "
        "the variables on its causal paths.",
        f"Patients whose propensity odds were over {ODDS_APART} times above or below the overall odds were counted as "
        "lacking overlap." * bool(adjusted and size.predictor.levels),
    ]
    return " ".join(filter(None, sentences))
