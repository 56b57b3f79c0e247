"""Imports, names and checks: from syntax trees to a frozen rule set."""
