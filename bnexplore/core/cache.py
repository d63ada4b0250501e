"""The cache of results. Each study has one, and all of them share one allowance of memory.

A result is in use while a page asks for it, and is then never dropped, whatever its size. The others are spare: they
make it quick to return to earlier settings.
"""

import threading
import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar, TypeVarTuple
from weakref import WeakSet

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
Footprint = dict[int, int]  # bytes by the id of what holds them, so that a block that results share counts once

SHARED_BYTES = 64 << 20
ABSENT = object()

_caches: "WeakSet[Cache]" = WeakSet()
_lock = threading.Lock()


@dataclass(eq=False)
class _Entry:
    result: Any
    seconds: float  # that it took
    round: int  # in which it was last asked for
    footprint: Footprint = field(default_factory=dict)


class Cache:
    """Safe to share between threads: a race only repeats work.

    With `measure`, it drops spare results by their size in `end_round`, and may keep `own_bytes` of them before it
    draws on the shared allowance. With `capacity`, it keeps so many results, the most recently used.
    """

    def __init__(
        self, measure: Callable[[Any], Footprint] | None = None, own_bytes: int = 0, capacity: int | None = None
    ) -> None:
        self._measure, self._own_bytes, self._capacity = measure, own_bytes, capacity
        self._entries: dict[Hashable, _Entry] = {}
        self._round = self._drawn = 0
        if measure:
            with _lock:
                _caches.add(self)

    def get(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """`function(*arguments)`, remembered. The arguments are hashable."""
        return self.once((function, *arguments), function, *arguments)

    def once(self, key: Hashable, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """`function(*arguments)`, remembered under a `key` that stands for all that the result depends on."""
        if (result := self.recall(key)) is ABSENT:
            result = self.compute(key, lambda: function(*arguments))
        return result

    def compute(self, key: Hashable, work: Callable[[], Result]) -> Result:
        started, result = time.perf_counter(), work()
        self.remember(key, result, started)
        return result

    def __contains__(self, key: Hashable) -> bool:
        return self.recall(key) is not ABSENT

    def recall(self, key: Hashable) -> Any:
        """The result, or `ABSENT`."""
        with _lock:
            if (entry := self._entries.pop(key, None)) is None:
                return ABSENT
            self._entries[key], entry.round = entry, self._round
            return entry.result

    def remember(self, key: Hashable, result: Any, started: float) -> None:
        """`started` is when work on it began, by `time.perf_counter`."""
        with _lock:
            self._entries[key] = _Entry(result, time.perf_counter() - started, self._round)
            if self._capacity is not None and len(self._entries) > self._capacity:
                del self._entries[next(iter(self._entries))]

    def end_round(self) -> None:
        """Call after each run of a page. Results are measured only now, since they grow as their parts are read."""
        with _lock:
            used = [entry for entry in self._entries.values() if entry.round == self._round]
            self._round += 1
        for entry in used:
            entry.footprint = self._measure(entry.result) if self._measure else {}
        with _lock:
            self._count_spare()
            while sum(cache._drawn for cache in _caches) > SHARED_BYTES:
                max(_caches, key=lambda cache: cache._drawn)._drop_one()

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


NO_CACHE = Cache(capacity=0)
