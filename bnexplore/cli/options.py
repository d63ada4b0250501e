"""Command-line options that are derived from the declarations of the settings."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args

import typer
from pydantic.fields import FieldInfo

from bnexplore.api.clusters import cluster
from bnexplore.settings import OneOf, Settings, annotation_of

Command = Callable[..., None]
SchedulerOption = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Run resamples, sweeps and chains on this Dask cluster, which gets the table."
    ),
]


def use_scheduler(context: typer.Context, address: str | None) -> None:
    """Use the cluster, if one is named, until the command ends."""
    if address is not None:
        context.with_resource(cluster(address))


def with_options(**panels: type[Settings]) -> Callable[[Command], Command]:
    """Give a command an option for each setting of these groups. They arrive in `**options`, None unless given."""

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters.values()
        parameters = {parameter.name: parameter for parameter in own if parameter.kind != parameter.VAR_KEYWORD}
        for panel, group in panels.items():
            for name, field in group.model_fields.items():
                if name not in parameters and (option := _option(field, panel)):
                    keyword = inspect.Parameter.KEYWORD_ONLY
                    parameters[name] = inspect.Parameter(name, keyword, default=None, annotation=option)
        command.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
        command.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
        return command

    return decorate


def given(group: type[Settings], options: dict[str, Any]) -> dict[str, Any]:
    """The group's settings that the user gave."""
    return {name: value for name, value in options.items() if name in group.model_fields and value is not None}


def _option(field: FieldInfo, panel: str) -> Any:
    """None for a setting that isn't made of words or numbers."""
    kinds = [field.annotation, *get_args(field.annotation)]
    kinds += [get_args(kind)[0] for kind in kinds if hasattr(kind, "__metadata__")]
    kind = next((kind for kind in (str, bool, int, float) if kind in kinds), None)
    if kind is None:
        return None
    if isinstance(field.default, tuple):
        return Annotated[list[str] | None, typer.Option(help=f"{field.description} Repeat it.", rich_help_panel=panel)]
    choices = annotation_of(field, OneOf)
    help_ = f"{field.description or ''} One of: {', '.join(choices.options)}." if choices else field.description
    shown = field.default is not None and str(field.default)
    return Annotated[kind | None, typer.Option(help=help_, show_default=shown, rich_help_panel=panel)]
