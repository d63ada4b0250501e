"""A verdict on every link and on its direction, from regressions, resamples and the choices that would lose it."""
