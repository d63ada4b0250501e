"""Multiple imputation of missing values."""
