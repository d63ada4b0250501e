"""`bnexplore validate`"""

import json
import re
from collections import defaultdict
from typing import Annotated, Any

import pandas as pd
import typer

from bnexplore.api import external
from bnexplore.cli.console import errors, output
from bnexplore.cli.options import given, with_options
from bnexplore.cli.progress import showing_progress
from bnexplore.cli.sources import DataOption, RowsOption, SourceArgument, VariablesOption, load_study
from bnexplore.core.errors import InputError
from bnexplore.data.settings import DataSettings
from bnexplore.figures.results.external import links_table
from bnexplore.models.external.result import ExternalValidation
from bnexplore.models.external.settings import SplitSettings
from bnexplore.reading import ReadSettings, read_table

_REMEDIES = {"column": "--column {}=OTHER", "levels": "--level {}=THEIRS=OURS", "factor": "--factor {}=NUMBER"}


def _pairing(metavar: str, help_: str) -> Any:
    return typer.Option(metavar=metavar, help=f"{help_} Give it once for each.", rich_help_panel="Pairing")


@with_options(Splitting=SplitSettings, Preparing=DataSettings, Reading=ReadSettings)
def validate(
    source: SourceArgument,
    second: Annotated[
        str | None, typer.Argument(metavar="[SECOND]", help="The second table, unless you split.")
    ] = None,
    table: DataOption = None,
    variables: VariablesOption = None,
    rows: RowsOption = None,
    second_sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The second table's sheet.")] = None,
    column: Annotated[list[str] | None, _pairing("NAME=OTHER", "A variable's column in the second table.")] = None,
    level: Annotated[list[str] | None, _pairing("NAME=THEIRS=OURS", "How to read a level of the second table.")] = None,
    factor: Annotated[list[str] | None, _pairing("NAME=X", "What to multiply the second table's values by.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The seed of the verdicts' resamples.")] = None,
    as_json: Annotated[bool, typer.Option("--json", metavar="", help="Print the result as JSON.")] = False,
    **options: Any,
) -> None:
    """Example: bnexplore validate cohort.xlsx other.xlsx --outcome died. Or, with one: --split site --held-out Leeds"""
    if second is None and second_sheet is not None:
        raise InputError("--second-sheet names a sheet of the second table. Give that table's file too.")
    levels: dict[str, dict[str, str]] = defaultdict(dict)
    for name, theirs, ours in _parts(level, "--level", 3):
        levels[name][theirs] = ours
    pairings: dict[str, Any] = {"levels": levels}
    pairings |= {"columns": dict(_parts(column, "--column", 2)), "factors": dict(_parts(factor, "--factor", 2))}
    split = given(SplitSettings, options)
    with showing_progress():
        others = {name: options[name] for name in options.keys() - split.keys()}
        study = load_study(source, table, variables, others | {"seed": seed, "rows": rows or None})
        if split and "split" not in split:
            split["split"] = study.settings["split"]
        other = None if second is None else read_table(second, sheet=second_sheet)
        result = external.validate(study, other, **pairings, **split)
    for note in other.attrs["notes"] if other is not None else ():
        errors.print(f"The second table: {note}")
    for note in result.notes:
        errors.print(note)
    if remedies := [_REMEDIES[it.remedy].format(name) for name, it in result.tables.matches.items() if it.remedy]:
        errors.print(f"To have them compared, add: {' '.join(remedies[:6])}")
    if as_json:
        print(json.dumps(_as_json(result), indent=2))
        return
    output.print("\n".join([result.summary, *result.sentences, ""]))
    for of, for_, measure, first, then, verdict, *_ in links_table(result).itertuples(index=False):
        output.print(f"{verdict}: {of}, for {for_}. {measure} {first}" + f", then {then}" * bool(then))


def _parts(texts: list[str] | None, option: str, number: int) -> list[Any]:
    """A sign that is part of a level, as in <=20, divides nothing."""
    found = [re.split("(?<![<>])=", text, maxsplit=number - 1) for text in texts or ()]
    for parts in found:
        if len(parts) < number:
            raise InputError(f"{option} takes {number} parts with = between them, and “{'='.join(parts)}” has fewer.")
    return found


def _records(table: pd.DataFrame) -> Any:
    return json.loads(table.to_json(orient="records", double_precision=15))


def _as_json(result: ExternalValidation) -> dict[str, Any]:
    found = result.predictions
    return {
        "n_rows": [result.data.n_rows, result.tables.n_rows],
        "links": _records(result.links),
        "predictions": found
        and {
            "event": found.event_label,
            "horizon": found.observed.horizon,
            "scores": _records(found.scores),
            "calibration": _records(found.calibration),
        },
        "columns": _records(result.columns),
        "notes": result.notes,
    }
