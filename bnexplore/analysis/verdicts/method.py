"""The rule as a methods paragraph, written from the constants that it runs on."""

from bnexplore.analysis.sweeps.choices import CHOICES
from bnexplore.analysis.verdicts.evidence import Evidence
from bnexplore.analysis.verdicts.local_posterior import NEIGHBOURHOOD, POSTERIOR, WHOLE
from bnexplore.analysis.verdicts.multiple_testing import pairs_searched, predictors_tried
from bnexplore.analysis.verdicts.plan import RESAMPLED_METHODS
from bnexplore.analysis.verdicts.rule import RULE
from bnexplore.core.wording import counted, listed
from bnexplore.scores.tables.formulas import SCORES


def method_in_brief(evidence: Evidence, on_settings: str, on_resamples: str) -> str:
    """The rule for links in two sentences. The other arguments are citations."""
    grid = evidence.networks.grid
    passed_over = ", unless an unselected predictor explained it" * bool(evidence.networks.data.selection)
    return (
        f"A link was called robust if it appeared under more than {RULE.settings:.0%} of "
        f"{counted(int(grid.ran.sum()), 'combination')} of analysis choices{on_settings} and in more than "
        f"{RULE.resamples:.0%} of {evidence.plan.resamples:,} bootstrap resamples{on_resamples}, had a posterior "
        f"probability above {RULE.probability:.0%}, and had p < {RULE.p_value:g} after correction for multiple "
        f"testing{passed_over}. Other links with a mean support above {RULE.sensitive_support:.0%} and "
        f"p < {RULE.sensitive_p_value:g} were called sensitive."
    )


def method_paragraph(evidence: Evidence, has_required: bool) -> str:
    data, grid = evidence.networks.data, evidence.networks.grid
    varied = listed(CHOICES[name].phrase for name in grid.axes)
    scores = listed(dict.fromkeys(SCORES[score].label for _, score in RESAMPLED_METHODS))
    among = "all variables" if len(data.columns) <= WHOLE else f"the link and its {NEIGHBOURHOOD - 2} nearest variables"
    selected = ", counting those that selected both variables" * ("redundancy" in grid.axes or bool(data.selection))
    outcome = f", and for the outcome also Bonferroni over {counted(predictors_tried(data), 'predictor')}"
    passed_over = (
        " A link that met the rule was called sensitive instead if its posterior probability was at most "
        f"{RULE.rechecked_probability:.0%} among {NEIGHBOURHOOD} variables or fewer that included the unselected "
        "predictors most associated with both of its ends."
    ) * bool(data.selection and data.raw)
    return (
        f"A link was called robust if it was found under more than {RULE.settings:.0%} of "
        f"{counted(int(grid.ran.sum()), 'setting')} (varying {varied}{selected}), "
        f"was found in more than {RULE.resamples:.0%} of {evidence.plan.resamples:,} bootstrap resamples "
        f"(scored in turn by {scores}), "
        f"had a posterior probability above {RULE.probability:.0%} "
        f"({SCORES[POSTERIOR.score].label} score, summed exactly over the networks of {among}), "
        f"and had p < {RULE.p_value:g} in a G test of independence "
        f"(Benjamini–Hochberg over {counted(pairs_searched(data), 'pair')}{outcome * bool(data.outcome)}). "
        f"Other links were called sensitive if the mean of the three shares was above {RULE.sensitive_support:.0%} and "
        f"p < {RULE.sensitive_p_value:g}, and otherwise unsupported. "
        f"A robust link's direction was called robust if each of the three gave it more than {RULE.direction:.0%} of "
        f"the link's share, and a robust or sensitive link's was otherwise called sensitive if each gave it more "
        f"than {RULE.sensitive_direction:.0%}.{passed_over}"
    ) + " Required arcs fixed a direction, but did not count as evidence for a link." * has_required
