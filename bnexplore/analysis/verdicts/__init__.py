"""A verdict on every link and on its direction, from settings, resamples, the posterior and chance."""
