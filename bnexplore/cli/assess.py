"""`bnexplore assess`"""

from typing import Annotated, Any

import typer

from bnexplore.analysis.verdicts.plan import EvidenceSettings
from bnexplore.cli.console import output
from bnexplore.cli.options import with_options
from bnexplore.cli.progress import showing_progress
from bnexplore.cli.sources import DataOption, RowsOption, SourceArgument, VariablesOption, load_study
from bnexplore.data.settings import DesignSettings
from bnexplore.reading import ReadSettings


@with_options(Design=DesignSettings, Reading=ReadSettings)
def assess(
    source: SourceArgument,
    table: DataOption = None,
    variables: VariablesOption = None,
    rows: RowsOption = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help=EvidenceSettings.model_fields["seed"].description)
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", metavar="", help="Print every link as JSON.")] = False,
    **options: Any,
) -> None:
    """Example: bnexplore assess cohort.xlsx --outcome died --time followup_days"""
    with showing_progress():
        result = load_study(source, table, variables, options | {"seed": seed, "rows": rows or None}).assessment
    if as_json:
        print(result.links.to_json(orient="records", double_precision=15, indent=2))
        return
    output.print("\n".join([result.summary, *result.sentences, ""]))
    links = result.judgements.query("verdict != 'unsupported'")[["a", "b", "verdict"]].itertuples(index=False)
    for a, b, verdict in sorted(links, key=lambda link: result.data.outcome not in link[:2]):
        output.print(f"{verdict.capitalize()}. {result.size(a, b).summary}")
