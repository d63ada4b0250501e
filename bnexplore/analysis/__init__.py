"""Analyses built from many searches."""
