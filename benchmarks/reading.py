"""Reading 1,000,000 × 40, as a multiple of the time of a bare `pandas.read_csv` on the same bytes.

Wide tables of 1,000 rows follow, where each column's fixed cost counts.

Run: python -m benchmarks.reading [ROWS]
"""

import io
import sys
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.timing import best_seconds, processor_time
from bnexplore.api.tables import prepare
from bnexplore.reading import read_table


def cohort(n_rows: int) -> pd.DataFrame:
    """An identifier, 20 measurements with 2% gaps, 9 counts and 10 categories."""
    random = np.random.default_rng(0)
    columns: dict[str, object] = {"id": np.arange(n_rows)}
    for place in range(20):
        values = random.normal(50, 15, n_rows).round(1 + place % 4)
        columns[f"lab{place}"] = np.where(random.random(n_rows) < 0.02, np.nan, values)
    for place in range(9):
        columns[f"count{place}"] = random.poisson(1 + 10 * place, n_rows)
    for place in range(10):
        levels = pd.array(["no", "yes", "mild", "severe"])
        columns[f"sign{place}"] = levels.take(random.integers(0, 2 + place % 3, n_rows))
    return pd.DataFrame(columns)


def wide(n_columns: int) -> pd.DataFrame:
    """The cohort's columns over and over, each time for other patients."""
    parts = np.array_split(cohort(1000 * (n_columns // 39 + 1)).drop(columns="id").to_numpy(), n_columns // 39 + 1)
    return pd.DataFrame(np.hstack(parts)[:, :n_columns]).add_prefix("v")


def bare_read(data: bytes, options: dict[str, Any]) -> object:
    return pd.read_csv(io.BytesIO(data), **options)


def main(n_rows: int) -> None:
    file = io.BytesIO()
    pyarrow.csv.write_csv(pa.table(cohort(n_rows)), file, pyarrow.csv.WriteOptions(quoting_style="none"))
    clean = file.getvalue()
    european = clean.replace(b",", b";").replace(b".", b",").replace(b"\n", b"\r\n")
    files: dict[str, tuple[bytes, dict[str, Any]]] = {
        "clean": (clean, {}),
        "semicolons, decimal commas, CRLF": (european, {"sep": ";", "decimal": ","}),
        "title above, footnote below": (
            b"Study 7\n" + clean + b"\nFrom the registry\n",
            {"skiprows": 1, "nrows": n_rows},
        ),
    }
    for name, (data, options) in files.items():
        bare, ours = best_seconds(partial(bare_read, data, options)), best_seconds(partial(read_table, data))
        print(f"{name:34} pandas {bare:5.2f} s   read_table {ours:5.2f} s   ratio {ours / bare:.2f}")
    for n_columns in (100, 1000):
        data = wide(n_columns).to_csv(index=False).encode()
        runs = partial(bare_read, data, {}), partial(read_table, data), partial(prepare, read_table(data))
        bare, reading, preparing = (processor_time(run, 4)[0] for run in runs)
        times = f"pandas {bare:.3f} s   read_table {reading:.3f} s   prepare {preparing:.3f} s"
        print(f"{n_columns:,} columns   {times}   ratios {reading / bare:.1f} and {preparing / bare:.1f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
