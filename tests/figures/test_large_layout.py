"""A large graph is laid out in another process, which leaves the dashboard's tabs free."""

from itertools import combinations

import psutil
import pytest

from bnexplore.core.tasks import watching
from bnexplore.figures.network.layout import lay_out


def chain(n, reach):
    labels = {f"v{i:04}": "v" for i in range(n)}
    names = list(labels)
    return labels, [(a, b, True) for step in reach for a, b in zip(names, names[step:], strict=False)]


def test_every_link_has_a_route_and_no_boxes_overlap():
    labels, links = chain(150, (1, 2, 3))
    layout = lay_out(labels, links, 1.5, False)
    assert len(layout.routes) == 2 * len(links)
    for a, b in combinations(layout.boxes.values(), 2):
        apart = a.centre - b.centre
        assert abs(apart.real) >= a.size.real or abs(apart.imag) >= a.size.imag


def test_it_can_be_stopped():
    before, running = set(psutil.Process().children()), []

    def stop(*_):
        running.extend(set(psutil.Process().children()) - before)
        raise KeyboardInterrupt

    with watching(stop), pytest.raises(KeyboardInterrupt):
        lay_out(*chain(1000, (1, 100, 300)), 1.5, False)
    assert running
    assert not any(child.is_running() for child in running)
