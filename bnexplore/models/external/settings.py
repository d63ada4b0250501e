"""What the user says about a second table: how to split one off, and how its columns answer to the first's."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from bnexplore.core.settings import Settings
from bnexplore.data.sheet import Texts, as_text

PURPOSE = "A comparison with a second table"
_Text = Annotated[str, BeforeValidator(as_text)]


class SplitSettings(Settings):
    split: str | None = Field(
        None, title="Split by", description="A column such as site or year, which divides the table into two parts."
    )
    held_out: Texts = Field(
        (), title="Second part", description="The values of that column whose patients make the second part."
    )
    held_out_from: float | None = Field(
        None, title="Or from", description="The second part is the patients with this number or year, or a higher one."
    )


class Pairings(Settings):
    """Each is by the first table's column name."""

    columns: tuple[tuple[str, str], ...] = ()  # the second table's name for it
    levels: tuple[tuple[str, tuple[tuple[_Text, _Text], ...]], ...] = ()  # the second's level, and the first's
    factors: tuple[tuple[str, Annotated[float, Field(gt=0)]], ...] = ()  # that the second's values are multiplied by

    @field_validator("columns", "levels", "factors", mode="before")
    @classmethod
    def _pairs(cls, value: Any) -> Any:
        if not isinstance(value, Mapping):
            return value
        return [(name, tuple(it.items()) if isinstance(it, Mapping) else it) for name, it in value.items()]

    def with_entry(self, field: str, name: str, value: Any) -> "Pairings":
        """None removes it."""
        entries = {**dict(getattr(self, field)), name: value}
        return self.replace(**{field: {key: it for key, it in entries.items() if it is not None}})


NO_PAIRINGS = Pairings()
