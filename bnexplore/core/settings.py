"""The base of every group of settings.

A setting is declared once, as a field with its default, range, title and help. Widgets, command-line options and
cache keys are all derived from the field.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Protocol, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema, core_schema

from bnexplore.core.errors import InputError, unknown_name

Found = TypeVar("Found")


class Described(Protocol):
    @property
    def label(self) -> str: ...
    @property
    def description(self) -> str: ...


@dataclass(frozen=True)
class Option:
    """One of the named values of a setting."""

    label: str
    description: str


@dataclass(frozen=True, eq=False)
class OneOf:
    """Restricts a text field to the keys of a table: `Annotated[str, OneOf("score", SCORES)]`."""

    kind: str
    options: Mapping[str, Described]

    def check(self, name: str) -> str:
        if name.lower() not in self.options:
            raise unknown_name(self.kind, name, self.options)
        return name.lower()

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self.check, handler(source))


@dataclass(frozen=True)
class Slider:
    """Shows a number as a slider over its usual range, which may be narrower than the range allowed."""

    low: float
    high: float
    step: float = 1


class Settings(BaseModel):
    """A frozen, validated group of settings. A bad value raises `InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise _explain(type(self), error) from None

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some values changed."""
        return type(self)(**{**dict(self), **changes})


Seed = Annotated[
    int, Field(ge=0, le=2**32 - 1, title="Seed", description="The same seed gives the same random draws, and result.")
]


def annotation_of(field: FieldInfo, kind: type[Found]) -> Found | None:
    """The field's `OneOf`, `Slider` or bound, if it has one."""
    return next((entry for entry in field.metadata if isinstance(entry, kind)), None)


def _explain(settings: type[Settings], error: ValidationError) -> InputError:
    problem = error.errors()[0]
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        return cause
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return unknown_name("setting", name, settings.model_fields)
    if problem["type"] == "missing":
        return InputError(f"The setting “{name}” needs a value.")
    remedy = problem["msg"].replace("Input should", "It should")
    return InputError(f"The setting “{name}” can't be {problem['input']!r}. {remedy}.")
