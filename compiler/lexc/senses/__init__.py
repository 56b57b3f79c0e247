"""Senses and their roles: how they are declared, and extended to all of a verb's clauses."""
