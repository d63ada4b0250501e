"""The two source papers run again, and simulations from a known network."""
