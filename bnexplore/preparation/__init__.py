"""From a table to a data set. It follows `search`, because gaps are filled from a learned network."""
