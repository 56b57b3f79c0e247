"""Pair the clauses of a parallel corpus."""
