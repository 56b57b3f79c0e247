"""The command line: arguments and progress, over `lexc.api`."""

from lexc.cli.app import main

__all__ = ["main"]
