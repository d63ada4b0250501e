"""Monte Carlo estimates: the probability of a feature is the share of the drawn DAGs that have it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.bits import lowest_bit
from bnexplore.core.jit import inner, kernel

_FEWEST_DRAWS = 5  # An order or DAG drawn less often has a share too small to estimate.


@dataclass(frozen=True, eq=False)
class DagDraws:
    members: Ints  # of `Families`
    orders: Ints  # [draw, place]: an order that the DAG fits
    parents: Ints  # [draw, child]: a mask of bits

    def matrices(self, parents: Ints) -> Bools:
        """[dag, parent, child] for rows like those of `self.parents`."""
        n, width = self.members.shape
        dags = np.zeros((len(parents), n, n), np.bool_)
        dag, child, bit = np.nonzero(parents[:, :, None] >> np.arange(width) & 1)
        dags[dag, self.members[child, bit], child] = True
        return dags

    @property
    def ancestors(self) -> Floats:
        return self._shares(self._relatives[0]).T

    @property
    def blankets(self) -> Floats:
        return self._shares(self._relatives[1])

    def blanket_distribution(self, variable: int) -> tuple[Bools, Floats]:
        """[blanket, variable] and each blanket's probability."""
        blankets, counts = count_rows(self._relatives[1][:, variable])
        return self._unpacked(blankets), counts / len(self.orders)

    @property
    def positions(self) -> Floats:
        """[variable, place]."""
        n = len(self.members)
        return np.bincount((self.orders * n + np.arange(n)).ravel(), minlength=n * n).reshape(n, n) / len(self.orders)

    def top_orders(self, count: int) -> tuple[Ints, Floats]:
        return self._commonest(self.orders, count)

    def top_dags(self, count: int) -> tuple[Bools, Floats]:
        parents, shares = self._commonest(self.parents, count)
        return self.matrices(parents), shares

    def _commonest(self, rows: Ints, count: int) -> tuple[Ints, Floats]:
        distinct, counts = count_rows(rows)
        count = min(count, int((counts >= _FEWEST_DRAWS).sum()))
        return distinct[:count], counts[:count] / len(rows)

    @cached_property
    def _relatives(self) -> tuple[Ints, Ints]:
        """Ancestors and Markov blankets, as [draw, variable, word] bitsets."""
        ancestors, blankets = np.zeros((2, *self.orders.shape, -(-len(self.members) // 64)), np.int64)
        self._fill_relatives(ancestors, blankets)
        return ancestors, blankets

    def _fill_relatives(self, ancestors: Ints, blankets: Ints) -> None:
        _find_relatives(self.members, self.orders, self.parents, ancestors, blankets)

    def _unpacked(self, bitsets: Ints) -> Bools:
        bits = np.unpackbits(np.ascontiguousarray(bitsets).view(np.uint8), -1, len(self.members), bitorder="little")
        return bits.view(np.bool_)

    def _shares(self, bitsets: Ints) -> Floats:
        return np.array([self._unpacked(bitsets[:, variable]).mean(axis=0) for variable in range(len(self.members))])


class SlotDraws(DagDraws):
    """Here a row of `parents` is [slot, child] flattened, with the child itself in an empty slot."""

    def matrices(self, parents: Ints) -> Bools:
        n = len(self.members)
        dags = np.zeros((len(parents), n, n), np.bool_)
        dags[np.arange(len(parents))[:, None], parents, np.arange(parents.shape[1]) % n] = True
        return dags & ~np.eye(n, dtype=np.bool_)

    def _fill_relatives(self, ancestors: Ints, blankets: Ints) -> None:
        child = np.arange(len(self.members))[:, None]
        for draw, row in enumerate(self.parents):
            slots, one = row.reshape(-1, len(child)).T.astype(np.int64, order="C"), slice(draw, draw + 1)
            taken = (slots != child) @ (1 << np.arange(slots.shape[1]))
            _find_relatives(slots, self.orders[one], taken[None], ancestors[one], blankets[one])


def count_rows(rows: Ints) -> tuple[Ints, Ints]:
    """The distinct rows, commonest first, and how often each occurs."""
    whole = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    distinct, counts = zip(*Counter(whole.tolist()).most_common(), strict=True)
    return np.frombuffer(b"".join(distinct), rows.dtype).reshape(len(counts), -1), np.array(counts)


@kernel
def _find_relatives(members: Ints, orders: Ints, parents: Ints, ancestors: Ints, blankets: Ints) -> None:
    for draw in range(len(orders)):
        for child in orders[draw]:
            rest = parents[draw, child]
            while rest:
                parent = members[child, lowest_bit(rest)]
                rest &= rest - 1
                for word in range(ancestors.shape[2]):
                    ancestors[draw, child, word] |= ancestors[draw, parent, word]
                ancestors[draw, child, parent >> 6] |= 1 << (parent & 63)
                _join(blankets[draw], parent, child)
                others = rest
                while others:
                    _join(blankets[draw], parent, members[child, lowest_bit(others)])
                    others &= others - 1


@inner
def _join(blankets: Ints, a: int, b: int) -> None:
    blankets[a, b >> 6] |= 1 << (b & 63)
    blankets[b, a >> 6] |= 1 << (a & 63)
