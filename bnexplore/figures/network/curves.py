"""Geometry on chains of cubic Bézier curves, whose points are complex numbers."""

Curve = tuple[complex, ...]


def point_at(curve: Curve, share: float) -> complex:
    """The point about `share` of the way along."""
    spans = [abs(curve[i + 3] - curve[i]) for i in range(0, len(curve) - 1, 3)]
    rest, segment = share * sum(spans), 0
    while segment < len(spans) - 1 and rest > spans[segment]:
        rest, segment = rest - spans[segment], segment + 1
    return _front(curve[3 * segment : 3 * segment + 4], rest / (spans[segment] or 1))[-1]


def shorten(curve: Curve, length: float) -> Curve:
    """The curve up to where it comes within `length` of its end, to leave room for an arrowhead."""
    end = curve[-1]
    while len(curve) > 4 and abs(curve[-4] - end) < length:
        curve = curve[:-3]
    low, high = 0.0, 1.0
    for _ in range(8):
        middle = (low + high) / 2
        low, high = (middle, high) if abs(_front(curve[-4:], middle)[-1] - end) > length else (low, middle)
    return curve[:-4] + _front(curve[-4:], high)


def _front(segment: Curve, t: float) -> Curve:
    """De Casteljau's construction."""
    p0, p1, p2, p3 = segment
    a, b, c = p0 + (p1 - p0) * t, p1 + (p2 - p1) * t, p2 + (p3 - p2) * t
    d, e = a + (b - a) * t, b + (c - b) * t
    return p0, a, d, d + (e - d) * t
