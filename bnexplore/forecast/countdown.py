"""The time left: the estimates of the stages to come, and for the running one more and more its own pace."""

import math
import time
from collections.abc import Callable, Hashable

from bnexplore.wording import counted

Stages = dict[str, float]  # seconds, in order, by the unit in which the stage reports progress

_UP_TO_A_BUDGET = "steps"  # A sampler stops once its chains agree, so its pace gives only the longest wait.
_SECONDS_TO_SHOW_A_PACE = 1.0


class Countdown:
    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self.waiting: dict[Hashable, Stages] = {}  # by job
        self._clock = clock
        self.begin({})

    def begin(self, stages: Stages) -> None:
        """A job starts, or with no stages it has ended."""
        self._stages = dict(stages)
        self._since = self._unit_since = self._reported = self._clock()
        self._unit, self._share, self._first_share = "", 0.0, 0.0

    def advance(self, done: int, total: int, unit: str) -> None:
        share = done / max(total, 1)
        if unit != self._unit or share < self._share:
            self._unit, self._unit_since, self._first_share = unit, self._clock(), share
        while unit in self._stages and (first := next(iter(self._stages))) != unit:
            del self._stages[first]
            self._since = self._reported
        self._share, self._reported = share, self._clock()

    @property
    def seconds(self) -> float:
        """Of the running job and those that wait."""
        (unit, expected), *later = [*self._stages.items()] or [("", 0.0)]
        running, at_this_pace = max(expected - (self._clock() - self._since), 0), self._left_at_this_pace()
        if at_this_pace is not None and self._unit == _UP_TO_A_BUDGET:
            running = min(running, at_this_pace) or at_this_pace
        elif at_this_pace is not None and self._unit == unit:
            trust = math.sqrt(self._share)
            running = trust * at_this_pace + (1 - trust) * expected * (1 - self._share)
        elif at_this_pace is not None:  # a part of the stage, or work that has no estimate
            running = max(running, at_this_pace)
        return running + sum(seconds for _, seconds in later) + sum(sum(it.values()) for it in self.waiting.values())

    @property
    def is_upper_bound(self) -> bool:
        return self._unit == _UP_TO_A_BUDGET and self._clock() - self._since >= self._stages.get(self._unit, 0)

    def _left_at_this_pace(self) -> float | None:
        seconds, gained = self._clock() - self._unit_since, self._share - self._first_share
        return seconds * (1 - self._share) / gained if gained > 0 and seconds >= _SECONDS_TO_SHOW_A_PACE else None


def in_words(seconds: float) -> str:
    """No more precise than an estimate can be."""
    if seconds < 55:
        return f"{5 * max(round(seconds / 5), 1)} seconds"
    minutes = round(seconds / 60)
    if minutes < 90:
        return counted(minutes if minutes < 10 else 5 * round(minutes / 5), "minute")
    return counted(round(seconds / 3600), "hour")
