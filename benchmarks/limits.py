"""Each stated limit, at its value and just past it: `python -m benchmarks.limits [WORD ...]`. Needs Linux.

Every trial is a process of its own, which is killed if it passes a cap on memory or on processor time.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from itertools import combinations
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

import bnexplore as bx
from benchmarks.inputs import random_network
from benchmarks.timing import duration, print_header, print_row
from bnexplore.analysis.sweeps.grid import MOST_SETTINGS
from bnexplore.data import cautions
from bnexplore.data.codes import GAP, MAX_LEVELS
from bnexplore.figures.files import MOST_PIXELS, Drawing
from bnexplore.models.fit import MAX_TABLE_CELLS
from bnexplore.models.inference import MAX_CLUSTER_CELLS, infer
from bnexplore.posterior.exact import features as exact
from bnexplore.posterior.mcmc import sampling
from bnexplore.reading import limits
from bnexplore.replication.simulation import bif, generator
from bnexplore.study import file as study_file
from bnexplore.study.export_settings import WIDTHS

_CAP_BYTES, _CAP_SECONDS = 8 << 30, 300
_PAST_NOTES = limits.SPARE_ROWS + 1  # Fewer rows too many could be a title and footnotes, so the file is read.
Job = Callable[[], object]


class Limit(NamedTuple):
    name: str
    value: int
    job: Callable[[int, Path], Job]  # makes an input of this size, and returns the work on it
    small: int = 3  # a size to load the libraries and kernels with
    step: int = 1


def _csv(path: Path, n_rows: int, n_columns: int, digits: int = 1) -> Job:
    block = np.random.default_rng(0).integers(ord("1"), ord("4"), (min(n_rows, 999), n_columns, digits + 1), np.uint8)
    block[:, :, -1], block[:, -1, -1] = ord(","), ord("\n")
    with path.open("wb") as file:
        file.write(",".join(f"v{place}" for place in range(n_columns)).encode() + b"\n")
        for start in range(0, n_rows, len(block)):
            file.write(block[: n_rows - start].tobytes())
    return partial(bx.read_table, path)


def _csv_of_bytes(size: int, path: Path) -> Job:
    job = _csv(path, (size - 200) // 400, 40, digits=9)
    with path.open("ab") as file:
        file.write(b"\n" * (size - path.stat().st_size))
    return job


def _sheet(cells: int, path: Path) -> Job:
    """The rows' XML is written here, since a library would take minutes."""
    with xlsxwriter.Workbook(empty := path.with_suffix(".xlsx")) as book:
        book.add_worksheet()
    letters, values = list(map(xl_col_to_name, range(100))), np.random.default_rng(0).integers(9, size=(9, 100))
    header = "".join(f'<c r="{letter}1" t="inlineStr"><is><t>v{letter}</t></is></c>' for letter in letters)
    rows = ["".join(map('<c r="{}#"><v>{}</v></c>'.format, letters, row)) for row in values]
    with zipfile.ZipFile(empty) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            start, mark, end = source.read(name).partition(b"<sheetData/>")
            with target.open(name, "w") as member:
                member.write(start + f"<sheetData><row>{header}</row>".encode() * bool(mark))
                for row in range(2, cells // 100 + 1) if mark else ():
                    member.write(f"<row>{rows[row % 9]}</row>".replace("#", str(row)).encode())
                member.write(b"</sheetData>" * bool(mark) + end)
    return partial(bx.read_table, path)


def _parquet(megabytes: int, path: Path) -> Job:
    notes = pd.Categorical.from_codes(np.arange(megabytes * 1024) % 2, pd.Index(["a" * 1024, "b" * 1024]))
    pd.DataFrame({"note": notes}).to_parquet(path, store_schema=False)
    return partial(bx.read_table, path)


def _levels(n_columns: int, n_levels: int, n_rows: int) -> pd.DataFrame:
    codes = np.random.default_rng(0).integers(n_levels, size=(n_rows, n_columns))
    return pd.DataFrame(codes).add_prefix("v").astype("category")


def _prepare(n_columns: int, _: Path) -> Job:
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, n_columns))).add_prefix("v")
    return lambda: bx.prepare(frame).notes


def _prepare_file(cells: int, path: Path) -> Job:
    _csv(path, cells // 100, 100)
    return lambda: bx.prepare(bx.read_table(path), "v0").notes


def _learn_levels(n_levels: int, _: Path) -> Job:
    frame = _levels(12, n_levels, 10_000)
    return lambda: bx.learn(bx.prepare(frame))


def _posterior(n_variables: int, _: Path, **settings: Any) -> Job:
    data = bx.prepare(random_network(n_variables, 3, 3).sample(1000, 0))
    return partial(bx.posterior, data, **settings)


def _grid(size: int, _: Path) -> Job:
    data = bx.prepare(bx.example("pima"), missing="median")
    return partial(bx.grid, data, {"ess": np.linspace(1, 50, size).tolist()}, algorithm="hc", score="bdeu")


def _fit(cells: int, _: Path) -> Job:
    frame = _levels(3, 100, 10_000).assign(v3=_levels(1, 2, 10_000)["v0"])
    parents = ["v1", "v2", "v3"][: 1 + (cells >= MAX_TABLE_CELLS) + (cells > MAX_TABLE_CELLS)]
    return partial(bx.fit, bx.prepare(frame), [(parent, "v0") for parent in parents])


def _query(cells: int, _: Path) -> Job:
    """Four causes, and a finding below each pair of them, so that one cluster has to hold all four."""
    sizes = {"a": max(cells // 82_000, 2), "b": 100, "c": 100, "d": 8}
    arcs = [(parent, first + second) for first, second in combinations(sizes, 2) for parent in (first, second)]
    sizes |= {child: 2 for _, child in arcs}
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.integers(size, size=10_000) for name, size in sizes.items()}).astype("category")
    fitted = bx.fit(bx.prepare(frame), arcs)
    findings = np.array([[GAP if len(name) == 1 else 0 for name in fitted.variables]], np.uint8)
    return partial(infer, fitted.tables, findings, np.array([fitted.position("a")]))


def _picture(pixels: int, _: Path) -> Job:
    page = WIDTHS["slide"].page
    height = int(pixels / page.width / (600 / 72) ** 2)
    size = f'width="{page.width}pt" height="{height}pt"'
    drawing = Drawing("Blank", f'<svg xmlns="http://www.w3.org/2000/svg" {size}><circle r="99"/></svg>', page)
    return partial(drawing.file, "tiff", 600)


def _study(size: int, path: Path) -> Job:
    bx.save_study(bx.study("heart"), path)
    path.write_bytes(path.read_bytes().ljust(size))
    return partial(bx.open_study, path)


def _bif(n_variables: int, n_levels: int = 2, n_parents: int = 1, size: int = 0) -> Job:
    names, levels = [f"v{place}" for place in range(n_variables)], ", ".join(f"l{i}" for i in range(n_levels))
    row = ", ".join([f"{1 / n_levels}"] * n_levels)
    text = "".join(f"variable {name} {{ type discrete [ {n_levels} ] {{ {levels} }}; }}\n" for name in names)
    for place, name in enumerate(names):
        parents = ", ".join(names[max(place - n_parents, 0) : place])
        text += f"probability ( {name} {'|' * bool(parents)} {parents} ) {{ default {row}; }}\n"
    return lambda: generator.open_bif(text.encode().ljust(size)).sample(1000, 0)


LIMITS = (
    Limit("Bytes of a file", limits.MAX_BYTES, _csv_of_bytes, small=9000),
    Limit("Megabytes unpacked, Parquet", limits.MAX_UNPACKED_BYTES // limits.MEGABYTE, _parquet),
    Limit("Rows, of 10 columns", limits.MAX_ROWS, lambda size, path: _csv(path, size, 10), step=_PAST_NOTES),
    Limit("Columns, of 1,000 rows", limits.MAX_COLUMNS, lambda size, path: _csv(path, 1000, size)),
    Limit(
        "Cells, in 100 columns",
        limits.MAX_CELLS,
        lambda size, path: _csv(path, size // 100, 100),
        900,
        100 * _PAST_NOTES,
    ),
    Limit("Cells, read and then prepared", limits.MAX_CELLS, _prepare_file, 9000, 100 * _PAST_NOTES),
    Limit("Cells of an Excel sheet", limits.MAX_SHEET_CELLS, _sheet, 900, 100),
    Limit("Columns in use, of 1,000 rows", cautions.MAX_VARIABLES, _prepare),
    Limit("Levels, of 12 variables and 10,000 rows", MAX_LEVELS, _learn_levels),
    *(
        Limit(f"Variables of the exact posterior, `{name}`", most, partial(_posterior, method="exact", weighting=name))
        for name, most in exact.MAX_VARIABLES.items()
    ),
    Limit("Variables of a sampler, for 10⁶ steps", sampling.MAX_VARIABLES, partial(_posterior, steps=10**6), 45),
    Limit("Settings of a grid, with `hc` on `pima`", MOST_SETTINGS, _grid),
    Limit("Cells of a probability table", MAX_TABLE_CELLS, _fit),
    Limit("Cells of a query", MAX_CLUSTER_CELLS, _query, step=100_000),
    Limit("Pixels of a TIFF file", MOST_PIXELS, _picture, 10**6, 10**5),
    Limit("Bytes of a study file", study_file.MAX_BYTES, _study),
    Limit("Bytes of a BIF file", generator.MAX_MEGABYTES << 20, lambda size, _: _bif(9, size=size)),
    Limit("Variables of a BIF file", generator.MAX_NODES, lambda size, _: _bif(size)),
    Limit("Probabilities of a BIF file", bif.MAX_CELLS, lambda size, _: _bif(size // 10_000, 100), 30_000, 20_000),
)


def _megabytes(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def _trial(limit: Limit, size: int, answer: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (_CAP_BYTES, _CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (_CAP_SECONDS, _CAP_SECONDS))
    with tempfile.TemporaryDirectory() as folder:
        limit.job(limit.small, Path(folder, "small"))()
        job = limit.job(size, Path(folder, "input"))
        Path("/proc/self/clear_refs").write_text("5")  # Starts the peak afresh.
        before, started, refused = _megabytes("VmRSS"), time.process_time(), False
        try:
            job()
        except bx.InputError:
            refused = True
        answer.send((refused, f"{duration(time.process_time() - started)}, {_megabytes('VmHWM') - before:,.0f} MB"))


def measure(limit: Limit, past: bool) -> tuple[bool, str]:
    """Whether the limit held, and at what cost."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    arguments = limit, limit.value + past * limit.step, sender
    process = multiprocessing.get_context("fork").Process(target=_trial, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        return False, "FAILED, or passed a cap"
    refused, cost = receiver.recv()
    return refused == past, cost + ("" if refused == past else " REFUSED" if refused else " ACCEPTED")


def main(*words: str) -> None:
    print_header("Limit", "Value", "At the limit", "Refusal just past it")
    held = True
    for limit in (it for it in LIMITS if not words or any(word in it.name for word in words)):
        trials = [measure(limit, past) for past in (False, True)]
        print_row(limit.name, f"{limit.value:,}", *(cost for _, cost in trials))
        held &= all(as_stated for as_stated, _ in trials)
    sys.exit(not held)


if __name__ == "__main__":
    main(*sys.argv[1:])
