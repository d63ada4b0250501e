"""A small made-up cohort. It comes from arithmetic, since the version 1 study file depends on every cell."""

import numpy as np
import pandas as pd

QUICK = {"resamples": 8, "ranking": {"resamples": 5}, "sensitivity": {"choices": ["bins", "score"]}}


def cohort(n=240):
    row = np.arange(n)
    age = 40 + row * 37 % 41
    bmi = (180 + 4 * (age - 40) + row * 53 % 47) / 10
    stage = np.array(["I", "II", "III", "IV"])[(age - 40 + row * 7 % 13) // 14]
    died = np.where((stage >= "III") ^ (row % 9 == 0), "yes", "no")
    frame = pd.DataFrame({"age": age, "bmi": bmi, "stage": stage, "died": died})
    return frame.assign(bmi=frame["bmi"].mask(row % 30 == 7))


def followed_cohort():
    """With a follow-up time that 6 patients lack, and a status in which 3 have a competing event."""
    frame, row = cohort(), np.arange(240)
    days = np.where(frame["died"] == "yes", 5 + row * 29 % 400, 200 + row * 31 % 500)
    status = frame["died"].mask(row % 80 == 1, "transplant")
    return frame.assign(died=status, days=pd.Series(days).mask(row % 40 == 3))


def trial(n=400):
    """The drug halves the odds of death, which rise with age."""
    rng = np.random.default_rng(1)
    age, arm = rng.normal(60, 10, n).round(), rng.choice(["drug", "placebo"], n)
    died = rng.logistic(size=n) < (age - 66) / 10 - 0.7 * (arm == "drug")
    site = rng.choice(["north", "south", "west"], n)
    return pd.DataFrame({"age": age, "arm": arm, "site": site, "died": np.where(died, "yes", "no")})


def prose_of(report):
    """Every sentence of a report, with its captions."""
    blocks = [block for blocks in report.sections.values() for block in blocks]
    texts = [text for it in blocks for text in ([it] if isinstance(it, str) else getattr(it, "items", ()))]
    return " ".join([*texts, report.captions_text])


def table_of(report, start):
    return next(it.table for it in report.tables if it.title.startswith(start))
