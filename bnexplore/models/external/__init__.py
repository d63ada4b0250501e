"""External validation: a table's robust links and predictions, tried on other patients."""
