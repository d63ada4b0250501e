"""From a table to a data set. It follows `search`, because missing values are imputed from a learned network."""
