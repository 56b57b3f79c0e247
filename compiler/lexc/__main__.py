"""`python -m lexc`."""

from lexc.cli import main

main()
