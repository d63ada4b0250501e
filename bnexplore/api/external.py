"""Trying a table's findings on other patients."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from bnexplore.analysis.verdicts.plan import EvidenceSettings
from bnexplore.core.errors import InputError
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge, as_knowledge
from bnexplore.models.external.result import ExternalValidation
from bnexplore.models.external.settings import Pairings, SplitSettings
from bnexplore.reading import read_table
from bnexplore.study.second import SecondTable
from bnexplore.study.study import Study, study_of


def validate(
    data: Dataset | pd.DataFrame | Study,
    other: pd.DataFrame | str | os.PathLike[str] | None = None,
    *,
    knowledge: Knowledge | None = None,
    event: Any = None,
    columns: Mapping[str, str] | None = None,
    levels: Mapping[str, Mapping[Any, Any]] | None = None,
    factors: Mapping[str, float] | None = None,
    **settings: Any,
) -> ExternalValidation:
    """Which robust links replicate in `other`, a DataFrame or a file, and how well the model predicts there.

    Without `other`, the column `split` divides the table: the patients with the values `held_out`, or with a number or
    year from `held_out_from` on, are the second table. A study brings its own split and knowledge. The other
    `settings` are `assess`'s `resamples` and `seed`.

    The result's `notes` say how the second table was read. A variable that can't be matched is not compared until you
    pair it, by the first table's name: `columns={"sex": "gender"}`, `levels={"sex": {1: "Male", 2: "Female"}}`, or
    `factors={"days": 365.25}` to multiply the second table's values. A factor of 1 says that the units are the same.
    """
    given = {name: settings.pop(name) for name in SplitSettings.model_fields if name in settings}
    if given and other is not None:
        raise InputError("Give either a second table or a column to split the first by, not both.")
    study = data if isinstance(data, Study) else study_of(data)
    if isinstance(data, pd.DataFrame):
        study = replace(study, frame=data)
    if knowledge is not None:
        study = study.changed(knowledge=as_knowledge(knowledge))
    second: SecondTable | SplitSettings = SplitSettings(**given) if given else study.group(SplitSettings)
    if other is not None:
        second = SecondTable(read_table(other) if isinstance(other, str | os.PathLike) else other)
    pairings = Pairings(columns=columns or (), levels=levels or (), factors=factors or ())
    return study.validated(second, pairings, EvidenceSettings(**{"seed": study.search.seed} | settings), event)
