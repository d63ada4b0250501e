"""The example tables. Each is a CSV file and a TOML data card in this folder; deleting both removes it."""

import tomllib
from functools import cache
from pathlib import Path

import pandas as pd

from bnexplore.core.errors import unknown_name
from bnexplore.core.settings import Settings

_FOLDER = Path(__file__).parent


class ColumnCard(Settings):
    label: str
    unit: str = ""
    levels: dict[str, str] | None = None  # as written in the file -> clinical name, in display order
    ordered: bool = False
    zero_is_missing: bool = False
    family: str | None = None  # the property that several columns summarise


class DataCard(Settings):
    title: str
    rank: int  # the first is the one that the dashboard opens on
    summary: str
    credit: str
    licence: str
    caution: str = ""
    outcome: str
    time: str | None = None
    tiers: tuple[tuple[str, ...], ...]
    columns: dict[str, ColumnCard]


@cache
def cards() -> dict[str, DataCard]:
    found = {path.stem: DataCard(**tomllib.loads(path.read_text("utf-8"))) for path in _FOLDER.glob("*.toml")}
    return dict(sorted(found.items(), key=lambda item: item[1].rank))


def card(name: str) -> DataCard:
    if name not in cards():
        raise unknown_name("example", name, cards())
    return cards()[name]


def example(name: str) -> pd.DataFrame:
    """An example table: "heart", "breast_cancer", "pima" or "gbsg". `attrs` holds clinical names and units."""
    columns = card(name).columns
    frame = pd.read_csv(_FOLDER / f"{name}.csv", dtype={key: str for key, column in columns.items() if column.levels})
    for key, column in columns.items():
        if column.levels:
            frame[key] = pd.Categorical(frame[key].map(column.levels), [*column.levels.values()], column.ordered)
        if column.zero_is_missing:
            frame[key] = frame[key].mask(frame[key] == 0)
    frame.attrs["labels"] = {key: column.label for key, column in columns.items()}
    frame.attrs["units"] = {key: column.unit for key, column in columns.items() if column.unit}
    return frame
