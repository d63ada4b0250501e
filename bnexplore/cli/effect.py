"""`bnexplore effect`"""

import json
from typing import Annotated, Any

import pandas as pd
import typer

from bnexplore.cli.console import errors, output
from bnexplore.cli.options import with_options
from bnexplore.cli.progress import showing_progress
from bnexplore.cli.sources import DataOption, RowsOption, SourceArgument, VariablesOption, load_study
from bnexplore.core.errors import InputError
from bnexplore.data.settings import DesignSettings
from bnexplore.models.effects.effect import Effect
from bnexplore.models.effects.question import EffectSettings
from bnexplore.reading import ReadSettings

Names = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Impose this covariate. Give it once for each.")]


@with_options(Design=DesignSettings, Estimating=EffectSettings, Reading=ReadSettings)
def effect(
    source: SourceArgument,
    table: DataOption = None,
    variables: VariablesOption = None,
    rows: RowsOption = None,
    adjust_for: Names = None,
    as_json: Annotated[bool, typer.Option("--json", metavar="", help="Print the result as JSON.")] = False,
    **options: Any,
) -> None:
    """Example: bnexplore effect trial.dta --outcome died --exposure arm --randomised"""
    with showing_progress():
        study = load_study(source, table, variables, options | {"adjust_for": adjust_for, "rows": rows or None})
        if study.outcome is None or study.settings["exposure"] is None:
            raise InputError("An effect needs an outcome and an exposure. Name them with --outcome and --exposure.")
        found = study.effect
    if as_json:
        for warning in found.warnings:
            errors.print(warning)
        print(json.dumps(_as_json(found), indent=2))
        return
    output.print("\n".join([found.summary, "", *found.sentences, ""]))
    if len(found.size.pairs) > 1:
        output.print("\n".join(f"{it.text}: {found.size.with_interval(it)}" for it in found.size.contrasts) + "\n")
    for name, why in found.variables[["variable", "why"]].itertuples(index=False):
        output.print(f"{found.question.data.labels[name]}. {why}")


def _as_json(found: Effect) -> dict[str, Any]:
    risks = found.risks._asdict() if found.risks else {}
    standardised = pd.DataFrame([{"of": name, **it._asdict()} for name, it in risks.items() if it])
    tables = {"contrasts": found.contrasts, "risks": standardised, "by_adjustment": found.by_adjustment}
    return {
        "summary": found.summary,
        "measure": found.measure,
        "n_patients": found.size.n_patients,
        "n_events": found.size.n_events,
        "adjusted_for": found.adjusted_for,
        "e_value": found.e_value and found.e_value._asdict(),
        **{name: json.loads(it.to_json(orient="records", double_precision=15)) for name, it in tables.items()},
        "variables": found.variables.to_dict("records"),
    }
