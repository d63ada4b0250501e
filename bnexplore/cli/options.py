"""Command-line options that are derived from the declarations of the settings."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from bnexplore.core.settings import OneOf, Settings
from bnexplore.core.wording import listed

Command = Callable[..., None]
_METAVARS = {str: "NAME", bool: "", int: "N", float: "X"}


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
    marks = [*field.metadata, *(mark for kind in kinds for mark in getattr(kind, "__metadata__", ()))]
    kinds += [get_args(kind)[0] for kind in kinds if hasattr(kind, "__metadata__")]
    choices = [name for mark in marks if isinstance(mark, OneOf) for name in mark.options]
    if get_origin(field.annotation) is Literal:
        choices = list(get_args(field.annotation))
    kind = next((kind for kind in _METAVARS if kind in (*kinds, *map(type, choices))), None)
    if kind is None:
        return None
    repeated = isinstance(field.default, tuple)
    help_ = field.description or ""
    if choices:
        help_ += f" One of {listed((f'“{it}”' if it in ('.', ',') else str(it) for it in choices), 'or')}."
    if repeated:
        help_ += " Give it once for each."
    elif field.default is not None:
        help_ += f" Default: {_shown(field.default)}."
    option = typer.Option(help=help_, metavar=_METAVARS[kind], show_default=False, rich_help_panel=panel)
    return Annotated[list[str] | None, option] if repeated else Annotated[kind | None, option]


def _shown(default: object) -> str:
    return ("on" if default else "off") if isinstance(default, bool) else str(default).removesuffix(".0")
