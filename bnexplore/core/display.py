"""How results show in Jupyter."""

from collections.abc import Iterable
from html import escape

import pandas as pd


def results_html(result: object, table: pd.DataFrame, notes: Iterable[str] = ()) -> str:
    """The result's one-line summary, its notes and its main table."""
    sentences = "".join(f"<p>{escape(sentence)}</p>" for sentence in (repr(result), *notes))
    return sentences + table.to_html(max_rows=40, float_format="{:.3f}".format)
