"""lexc: a rule-based lexicon compiler. docs/python.md describes the functions."""

__version__ = "0.1.0"
