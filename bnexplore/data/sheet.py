"""The variable sheet: what the user has said about each column. Whatever is left unsaid is decided from the data."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from bnexplore.core.errors import InputError
from bnexplore.core.settings import OneOf, Option, Settings
from bnexplore.data.codes import MAX_LEVELS
from bnexplore.data.conditions import Condition, as_condition, named_condition

KINDS = {
    "numeric": Option("Numeric", "A measurement, cut into bins."),
    "categorical": Option("Categorical", "Each distinct value is a level."),
    "ordinal": Option("Ordered", "Each distinct value is a level, and their order counts."),
}


def as_text(value: object) -> str:
    """A cell as the sheet spells it, so that 999, 999.0 and "999" are one value."""
    return f"{value + 0.0:.15g}" if isinstance(value, float) else str(value).strip()


def split_list(text: str, numbers: bool = False) -> list[str]:
    """A list as it is typed in one cell: "25, 30", or with decimal commas "18,5; 25"."""
    if ";" not in text and (unclear := re.search(r"[\d.]+,\d+", text)):
        first, second = unclear[0].split(",")
        raise InputError(f"“{unclear[0]}” could be one number or two. Write {first}.{second} or {first}; {second}.")
    parts = re.split(";" if ";" in text else ",", text)
    if numbers:
        parts = [word for part in parts for word in part.split()]
    parts = [re.sub(r"^(-?\d+),(\d+)$", r"\1.\2", part.strip()) for part in parts if part.strip()]
    for part in parts if numbers else ():
        if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", part):
            raise InputError(f"“{part}” is not a number. Write cut points as in 25; 30.")
    return parts


def _several(values: Any) -> Any:
    return [values] if isinstance(values, str | int | float) else values


def _texts(values: Any) -> Any:
    values = _several(values)
    return tuple(dict.fromkeys(map(as_text, values))) if hasattr(values, "__iter__") else values


Rows = str | Sequence[str] | None  # conditions such as "age >= 18"
Texts = Annotated[tuple[str, ...], BeforeValidator(_texts)]


class Edit(Settings):
    """What the user has said about one column."""

    use: bool | None = Field(default=None, title="Use", description="Whether the variable is analysed.")
    label: str | None = Field(default=None, title="Display name", description="The name shown in figures and tables.")
    kind: Annotated[str, OneOf("kind of variable", KINDS)] | None = Field(
        default=None,
        title="Kind",
        description="A numeric variable is cut into bins. A categorical one keeps its values.",
    )
    missing_codes: Texts | None = Field(
        default=None,
        title="Missing codes",
        description="Values that mean “not known”, such as 999. They add to those that are found for you.",
    )  # An empty list, unlike None, says that the column has none.
    real_values: Texts = Field(
        default=(), title="Real values", description="Values that look like missing codes, and are not."
    )
    merge: tuple[tuple[Annotated[str, BeforeValidator(as_text)], Texts], ...] = Field(
        default=(), title="Merged levels", description="Levels that are analysed as one, under a new name."
    )
    cuts: Annotated[tuple[float, ...], BeforeValidator(_several)] = Field(
        default=(),
        max_length=MAX_LEVELS - 2,
        title="Cut points",
        description="Clinical thresholds in place of automatic bins, such as 25 and 30 for body mass index.",
    )
    cuts_start_bins: bool = Field(
        default=True,
        title="A value on a cut point goes up",
        description="On, a cut at 30 gives “< 30” and “≥ 30”. Off, it gives “≤ 30” and “> 30”.",
    )
    rows: tuple[Condition, ...] = Field(
        default=(),
        title="Rows to analyse",
        description="Conditions on this column that a row must meet, such as >= 18.",
    )
    always_keep: bool = Field(default=False, title="Always keep", description="Selection never drops this variable.")
    reference: Annotated[str, BeforeValidator(as_text)] | None = Field(
        default=None, title="Reference level", description="The level that sizes set the other levels against."
    )
    per: float | None = Field(
        default=None, gt=0, title="Size for each", description="The amount of a measurement that sizes are given for."
    )

    def may_be_code(self, value: str) -> bool:
        """Whether the data are left to decide that a value is a missing code. One that was merged is a level."""
        settled = (self.real_values, self.missing_codes or (), *(members for _, members in self.merge))
        return self.missing_codes != () and not any(value in values for values in settled)

    @field_validator("rows", mode="before")
    @classmethod
    def _conditions(cls, rows: Any) -> Any:
        rows = _several(rows)
        return tuple(dict.fromkeys(map(as_condition, rows))) if isinstance(rows, list | tuple) else rows

    @field_validator("merge", mode="before")
    @classmethod
    def _pairs(cls, merge: Any) -> Any:
        return tuple(merge.items()) if isinstance(merge, Mapping) else merge

    @field_validator("cuts")
    @classmethod
    def _ascending(cls, cuts: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(cuts)))


NO_EDIT = Edit()


class Sheet(Settings):
    """The edits by column name: `Sheet(variables={"bmi": {"cuts": [25, 30]}})`."""

    variables: tuple[tuple[str, Edit], ...] = ()

    @field_validator("variables", mode="before")
    @classmethod
    def _pairs(cls, variables: Any) -> Any:
        return [(str(name), edit) for name, edit in variables.items()] if isinstance(variables, Mapping) else variables

    @field_validator("variables")
    @classmethod
    def _canonical(cls, variables: tuple[tuple[str, Edit], ...]) -> tuple[tuple[str, Edit], ...]:
        """Sheets that say the same are equal, whatever order the edits were made in."""
        return tuple((name, edit) for name, edit in sorted(dict(variables).items()) if edit != NO_EDIT)

    def of(self, name: str) -> Edit:
        return next((edit for edited, edit in self.variables if edited == name), NO_EDIT)

    def edited(self, name: str, /, **changes: Any) -> "Sheet":
        """A copy with some of one column's entries changed."""
        try:
            return Sheet(variables=(*self.variables, (name, self.of(name).replace(**changes))))
        except InputError as error:
            raise InputError(f"“{name}”: {error}") from None

    def extended(self, name: str, /, **changes: Any) -> "Sheet":
        """As `edited`, but missing codes and real values join those already given, and leave the other list."""
        edit = self.of(name)
        for field, other in ("missing_codes", "real_values"), ("real_values", "missing_codes"):
            if added := _texts(changes.get(field, ())):
                rest = tuple(value for value in getattr(edit, other) or () if value not in added)
                joined = (*(getattr(edit, field) or ()), *added)
                edit = edit.replace(**{field: joined, other: rest or getattr(NO_EDIT, other)})
                del changes[field]
        return self.edited(name, **dict(edit) | changes)

    def with_rows(self, conditions: Rows, names: Iterable[object]) -> "Sheet":
        """With conditions such as "age >= 18" in place of its own, unless they are None."""
        if conditions is None:
            return self
        if not isinstance(conditions, str | list | tuple):
            raise InputError(f"`rows` takes conditions such as “age >= 18”, not a {type(conditions).__name__}.")
        sheet = Sheet(variables=tuple((name, edit.replace(rows=())) for name, edit in self.variables))
        for name, condition in (named_condition(text, map(str, names)) for text in _several(conditions)):
            sheet = sheet.edited(name, rows=(*sheet.of(name).rows, condition))
        return sheet


EMPTY_SHEET = Sheet()


def as_sheet(variables: Sheet | Mapping[str, Mapping[str, Any]]) -> Sheet:
    return variables if isinstance(variables, Sheet) else EMPTY_SHEET.replace(variables=variables)
