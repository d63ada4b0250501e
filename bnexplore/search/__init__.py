"""Structure search: one algorithm a file, listed in `algorithms.py`."""
