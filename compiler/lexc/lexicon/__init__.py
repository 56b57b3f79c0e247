"""Lexicons on disk: recipes, versions and the sentences that they cite."""
