"""Other packages' searches, under BIC (PC: G² at 0.05), with at most 4 parents where they have such a limit.

Each runs in a process of its own, so that it can be given up on. Importing and loading the table are not timed,
except for "pyagrum+loading", which runs only when it is named.
"""

import multiprocessing
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from benchmarks.timing import best_time
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Arc

Search = tuple[Callable[[], Any], Callable[[Any], list[Arc]]]  # the timed call, and how to read its result


class Timed(NamedTuple):
    seconds: float
    arcs: list[Arc]  # an undirected link is listed both ways


def _pyagrum(codes: pd.DataFrame, method: str) -> Search:
    return _pyagrum_on(codes.map("l{}".format), method)


def _pyagrum_on(texts: pd.DataFrame, method: str) -> Search:
    import pyagrum

    learner = pyagrum.BNLearner(texts)
    learner.useScoreBIC().useNoPrior().setMaxIndegree(4)
    if method == "pc":
        learner.usePC().useG2Test().setPCAlpha(0.05)
    elif method == "tabu":
        learner.useLocalSearchWithTabuList(15, 15)
    else:
        learner.useGreedyHillClimbing()
    return learner.learnDAG, lambda dag: [(learner.nameFromId(a), learner.nameFromId(b)) for a, b in dag.arcs()]


def _pyagrum_with_loading(codes: pd.DataFrame, method: str) -> Search:
    texts = codes.map("l{}".format)
    return lambda: _pyagrum_on(texts, method)[0](), _pyagrum_on(texts, method)[1]


def _andrey(codes: pd.DataFrame, method: str) -> Search:
    import andrey

    def read(result: Any) -> list[Arc]:
        edges = result.structure.oriented_edges()
        return [(a, b) for a, b, _ in edges] + [(b, a) for a, b, kind in edges if kind != "directed"]

    own = {"tabu": {"tabu_length": 15}, "ges": {"max_parents": 4}, "boss": {"seed": 0}}.get(method, {})
    options = {"indep_test": "gsq", "max_depth": 4} if method == "pc" else {"score_func": "local_score_BIC_categorical"}
    return partial(getattr(andrey, method), codes, **options, **own), read


def _pgmpy(codes: pd.DataFrame, method: str) -> Search:
    from pgmpy import causal_discovery, config

    config.set_show_progress(False)
    searches = {
        "hc": partial(causal_discovery.HillClimbSearch, "bic-d", tabu_length=0, max_indegree=4),
        "tabu": partial(causal_discovery.HillClimbSearch, "bic-d", tabu_length=15, max_indegree=4),
        "ges": partial(causal_discovery.GES, "bic-d"),
        "pc": partial(causal_discovery.PC, "stable", "g_sq", significance_level=0.05, max_cond_vars=4),
    }
    frame = codes.astype("category")
    return lambda: searches[method](return_type="dag").fit(frame), lambda fit: list(fit.causal_graph_.edges())


_PYTHON_PEERS = {"pyagrum": _pyagrum, "pyagrum+loading": _pyagrum_with_loading, "andrey": _andrey, "pgmpy": _pgmpy}
METHODS = {
    "pyagrum": ("hc", "tabu", "pc"),
    "pyagrum+loading": ("hc", "tabu", "pc"),
    "bnlearn": ("hc", "tabu", "pc", "bootstrap"),
    "andrey": ("hc", "tabu", "ges", "pc", "boss"),
    "pgmpy": ("hc", "tabu", "ges", "pc"),
}


def installed_peers() -> list[str]:
    rscript = shutil.which("Rscript")
    has_bnlearn = rscript and subprocess.run([rscript, "-e", "library(bnlearn)"], capture_output=True).returncode == 0
    return [peer for peer in METHODS if (has_bnlearn if peer == "bnlearn" else find_spec(peer))]


def time_peer(peer: str, method: str, data: Dataset, limit: float) -> Timed | str:
    """The peer's best time and its arcs, or why there are none."""
    codes = pd.DataFrame(data.codes.T, columns=data.variables).astype("int64")
    codes = codes.loc[:, codes.nunique() > 1]  # Some peers refuse a constant, which has no links anyway.
    try:
        if peer == "bnlearn":
            return time_bnlearn(codes, method, limit)
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(_import, (peer,))
            return pool.apply_async(_time_python_peer, (peer, method, codes)).get(limit)
    except (multiprocessing.TimeoutError, subprocess.TimeoutExpired):
        return f"over {limit:g} s"
    except Exception as error:
        return f"failed ({type(error).__name__})"


def _import(peer: str) -> None:
    __import__(peer.partition("+")[0])


def _time_python_peer(peer: str, method: str, codes: pd.DataFrame) -> Timed:
    warnings.simplefilter("ignore")
    run, read = _PYTHON_PEERS[peer](codes, method)
    seconds, result = best_time(run)
    return Timed(seconds, read(result))


def time_bnlearn(codes: pd.DataFrame, method: str, limit: float) -> Timed:
    """Columns of floats are measurements, and all others have levels."""
    with tempfile.TemporaryDirectory() as folder:
        codes.to_csv(path := Path(folder, "codes.csv"), index=False)
        command = ["Rscript", str(Path(__file__).with_name("peers.R")), str(path), method]
        seconds, *lines = subprocess.run(
            command, capture_output=True, check=True, text=True, timeout=limit
        ).stdout.splitlines()
    return Timed(float(seconds), [(a, b) for a, b in (line.split("\t") for line in lines)])
