"""Study files with generated settings, sheets and knowledge, and then with faults, through every analysis."""

import json
from contextlib import suppress
from functools import reduce
from operator import getitem

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.core.settings import OneOf, annotation_of
from bnexplore.graphs.knowledge import find_cycle
from bnexplore.report.assembly import build_report
from bnexplore.report.pdf import report_pdf
from bnexplore.study.file import study_bytes
from bnexplore.study.settings import DEFAULTS, PREFIXES
from tests.support import random_knowledge
from tests.test_generated import KINDS, are_shares

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::UserWarning")

# Settings that only buy precision with time stay small.
QUICK = {
    "resamples": 10,
    "restarts": 1,
    "patience": 5,
    "posterior.steps": 20_000,
    "posterior.chains": 2,
    "ranking.resamples": 5,
    "compare.algorithms": ["hc"],
    "stability.algorithms": [],
    "sensitivity.choices": ["bins", "score"],
}
ANALYSES = ("network", "comparison", "bootstrap", "posteriors", "sweep", "grid", "ranking", "assessment")
STRAYS = (
    None,
    True,
    0,
    1,
    2,
    -1,
    0.5,
    1e308,
    float("nan"),
    "",
    "v0",
    "v1",
    "yes",
    "<b>$\\",
    [],
    ["v1"],
    [["v0", "v1"]],
    {},
)


def table(rng):
    shared = rng.normal(size=rng.choice([25, 64, 130]))
    kinds = [4, 0, 6, 2, *rng.integers(len(KINDS), size=2)]
    frame = pd.DataFrame({f"v{i}": KINDS[kind](shared + rng.normal(size=len(shared))) for i, kind in enumerate(kinds)})
    return frame.mask(rng.random(frame.shape) < rng.choice([0, 0.1]))


def extremes(field):
    """The values of a setting that its declaration allows, and that lie at its edges."""
    if choices := annotation_of(field, OneOf):
        return list(choices.options)
    bounds = [getattr(entry, side) for entry in field.metadata for side in ("ge", "le") if hasattr(entry, side)]
    return [True, False] if field.annotation is bool else bounds


def generated_settings(rng):
    fields = {prefix + name: it for group, prefix in PREFIXES.items() for name, it in group.model_fields.items()}
    open_ = {name: values for name in DEFAULTS if name not in QUICK and (values := extremes(fields[name]))}
    return QUICK | {name: values[rng.integers(len(values))] for name, values in open_.items() if rng.random() < 0.3}


def generated_sheet(rng):
    edits = [
        ("v1", {"cuts": np.sort(rng.normal(scale=3, size=rng.choice([1, 3, 40]))).round(2).tolist()}),
        ("v2", {"merge": {"early": ["a", "b"]}, "label": "=<b>$x$"}),
        ("v3", {"kind": "categorical", "missing_codes": [0], "always_keep": True}),
        ("v4", {"use": bool(rng.integers(2))}),
    ]
    return {name: edit for name, edit in edits if rng.random() < 0.5}


def generated_study(seed, folder):
    rng = np.random.default_rng(seed)
    table(rng).to_csv(folder / "table.csv", index=False)
    known = random_knowledge(seed, ["v0", "v1", "v2", "v3"]) if seed % 2 else None
    for _ in range(20):
        with suppress(bx.InputError):  # Some draws contradict themselves.
            choices = {"variables": generated_sheet(rng), "knowledge": known, **generated_settings(rng)}
            return bx.study(folder / "table.csv", "v0" if seed % 3 else None, **choices)
    raise AssertionError("Every draw was refused.")


def analysed(study):
    """The results that weren't refused, by name."""
    results = {}
    for name in ANALYSES:
        with suppress(bx.InputError):
            results[name] = getattr(study, name)
            assert "nan" not in repr(results[name]).split()
    if network := results.get("network"):
        assert find_cycle(network.arcs) is None and np.isfinite(network.score)
        assert not set(study.knowledge.forbidden) & set(network.arcs)
    for posterior in results.get("posteriors", []):
        assert are_shares(posterior.arcs + posterior.arcs.T if posterior.converged else posterior.chain_arcs)
    assert "bootstrap" not in results or are_shares(results["bootstrap"].frequency)
    return results


@pytest.mark.parametrize("seed", range(12))
def test_a_saved_study_opens_as_it_was_and_every_analysis_runs(seed, tmp_path):
    study = generated_study(seed, tmp_path)
    opened = bx.open_study(bx.save_study(study, tmp_path / "study.json"))
    assert study_bytes(opened) == study_bytes(study) and not opened.notes
    if "network" in analysed(opened):
        assert opened.network.arcs == study.network.arcs
        assert seed % 6 or report_pdf(build_report(opened)).startswith(b"%PDF")
    else:
        with pytest.raises(bx.InputError):
            study.network  # noqa: B018


def places(part, path=()):
    for key, value in part.items() if isinstance(part, dict) else enumerate(part) if isinstance(part, list) else ():
        yield (*path, key)
        yield from places(value, (*path, key))


def mutated(content, rng):
    """With one entry replaced, repeated or deleted, or with one byte changed."""
    document = json.loads(content)
    paths = list(places(document))
    *path, key = paths[rng.integers(len(paths))]
    part, fault = reduce(getitem, path, document), rng.random()
    if fault < 0.1:
        place = rng.integers(len(content))
        return content[:place] + rng.bytes(1) + content[place + 1 :]
    if fault < 0.2:
        del part[key]
    elif fault < 0.4 and isinstance(part, list):
        part.append(part[key])
    else:
        part[key] = STRAYS[rng.integers(len(STRAYS))]
    return json.dumps(document).encode()


@pytest.mark.parametrize("seed", range(3))
def test_a_study_file_with_a_fault_is_refused_or_can_be_analysed(seed, tmp_path):
    rng, content, opened = np.random.default_rng(seed), study_bytes(generated_study(2 * seed + 1, tmp_path)), []
    for _ in range(60):
        (tmp_path / "study.json").write_bytes(mutated(content, rng))
        with suppress(bx.InputError):
            opened.append(bx.open_study(tmp_path / "study.json"))
    changed = [study for study in opened if study_bytes(study) != content]
    assert 0 < len(changed) < 40
    for study in changed[:5]:
        analysed(study)
