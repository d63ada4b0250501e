"""Graphs, equivalence classes, knowledge and distances. Matrices are indexed [parent, child]."""
