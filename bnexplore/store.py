"""Remembered results. Each browser tab has a `Store`, and all of them share one allowance of memory.

A result is in use while its tab's page asks for it, and is then never dropped, whatever its size. The others are spare:
they make it quick to return to earlier settings.
"""

import threading
import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakSet

Footprint = dict[int, int]  # bytes by the id of what holds them, so that a block that results share counts once

SHARED_BYTES = 64 << 20
ABSENT = object()

_stores: "WeakSet[Store]" = WeakSet()
_lock = threading.Lock()


@dataclass(eq=False)
class _Entry:
    result: Any
    seconds: float  # that it took
    round: int  # in which it was last asked for
    footprint: Footprint = field(default_factory=dict)


class Store:
    """It may keep `own_bytes` of spare results before it draws on the shared allowance."""

    def __init__(self, measure: Callable[[Any], Footprint], own_bytes: int = 0) -> None:
        self._measure, self._own_bytes, self._round = measure, own_bytes, 0
        self._entries: dict[Hashable, _Entry] = {}
        self._drawn = 0
        with _lock:
            _stores.add(self)

    def recall(self, key: Hashable) -> Any:
        """The result, or `ABSENT`."""
        with _lock:
            if (entry := self._entries.get(key)) is None:
                return ABSENT
            entry.round = self._round
            return entry.result

    def remember(self, key: Hashable, result: Any, started: float) -> None:
        """`started` is when work on it began, by `time.perf_counter`."""
        with _lock:
            self._entries[key] = _Entry(result, time.perf_counter() - started, self._round)

    def end_round(self) -> None:
        """Call after each run of a page. Results are measured only now, since they grow as their parts are read."""
        with _lock:
            used = [entry for entry in self._entries.values() if entry.round == self._round]
            self._round += 1
        for entry in used:
            entry.footprint = self._measure(entry.result)
        with _lock:
            self._count_spare()
            while sum(store._drawn for store in _stores) > SHARED_BYTES:
                max(_stores, key=lambda store: store._drawn)._drop_one()

    @property
    def bytes_used(self) -> int:
        with _lock:
            return _total(self._entries.values())

    def _in_use(self, entry: _Entry) -> bool:
        return entry.round >= self._round - 2  # A run that was cut short may not have come to it.

    def _count_spare(self) -> None:
        spare = _total(self._entries.values()) - _total(filter(self._in_use, self._entries.values()))
        self._drawn = max(spare - self._own_bytes, 0)

    def _drop_one(self) -> None:
        """The spare result that saves the least time for its size and age."""
        worth = {
            key: entry.seconds / ((1 + sum(entry.footprint.values())) * (self._round - entry.round))
            for key, entry in self._entries.items()
            if not self._in_use(entry)
        }
        if worth:
            del self._entries[min(worth, key=worth.__getitem__)]
        self._count_spare()


def _total(entries: Iterable[_Entry]) -> int:
    blocks: Footprint = {}
    for entry in entries:
        blocks |= entry.footprint
    return sum(blocks.values())
