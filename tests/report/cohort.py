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
