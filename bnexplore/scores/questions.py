"""What a kernel may ask of a score. It calls `answer(state, task, child, parents, others, results, threshold)`:

- `ADDITIONS` returns the family's score, and sets `results[x]` to its score with x added, for x in `others`. Where that
  would gain no more than `threshold`, an estimate will do. A table score gives one only for a `HOPELESS` parent, and it
  is then an upper bound.
- `REMOVAL` returns its score without the one parent in `others`, or NaN if it has no shortcut to that. Unless
  `threshold` is −∞, an estimate will do.
- `JOINT` returns the joint score of `parents`, if the score is `equivalent`.
- `TESTS` sets `results[x]` to the p-value of x and the child given `parents`. Below `threshold`, any will do. For a
  table score, `tables.independence` answers it in its own terms.
"""

from numba import types

ADDITIONS, REMOVAL, JOINT, TESTS = range(4)
ARGUMENTS = (types.int64, types.int64, types.int64[::1], types.int64[::1], types.float64[::1], types.float64)
HOPELESS = -50.0  # as a gain
