"""Whether the verdicts find what ordinary regression finds in published cohorts. docs/calibration.md has the results.

python -m benchmarks.published      needs Rscript on PATH, with the packages survival and MASS, which hold the cohorts

The reference is R's Cox or logistic model on all predictors, with a likelihood-ratio test of each. A shuffled copy of
every predictor is then added to the table, and none should be linked to anything.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import bnexplore as bx

STRONG = 0.001


def measure(frame: pd.DataFrame, p_values: "pd.Series[float]", outcome: str, time: str | None) -> dict[str, object]:
    predictors, rng = list(p_values.index), np.random.default_rng(0)
    shuffled = {f"shuffled {it}": frame[it].array.take(rng.permutation(len(frame))) for it in predictors}
    strong, row = set(p_values.index[p_values < STRONG]), dict[str, object]()
    for name, table in (("robust", frame), ("robust beside shuffled", frame.assign(**shuffled))):
        data = bx.prepare(table, outcome, time=time)
        links = bx.assess(data, knowledge=bx.Knowledge(tiers=[[*predictors, *(set(table) & set(shuffled))], [outcome]]))
        robust = links.links.query("verdict == 'robust'")
        found = set(robust["a"][robust["b"] == outcome])
        row |= {name: len(strong & found), f"not {name}": ", ".join(sorted(strong - found))}
    false = robust[["a", "b"]].isin(list(shuffled)).any(axis=1)
    counts = {"shuffled": len(shuffled), "linked to outcome": len(found & set(shuffled)), "linked at all": false.sum()}
    return {"rows": len(frame), "strong": len(strong), **row, **counts}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        rows = {}
        for path in sorted(Path(folder).glob("*.tests")):
            frame, p_values = pd.read_csv(path.with_suffix(".csv")), pd.read_csv(path, index_col=0).iloc[:, -1]
            rows[path.stem] = measure(frame, p_values, "event", "time" if "time" in frame else None)
    table = pd.DataFrame(rows).T.infer_objects()
    print(table.to_string(), table.sum(numeric_only=True).to_string(), sep="\n\n")


if __name__ == "__main__":
    main()
