"""The probability of every arc, order and network: exact sums, samplers and their diagnostics."""
