"""Studies on data drawn from a known network."""
