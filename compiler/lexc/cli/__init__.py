"""The command line: arguments and progress, over `lexc.api`."""
