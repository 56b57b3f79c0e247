"""Exit codes, and the wording of an error."""

from lexc.cli.console import complain
from lexc.errors import LexcError
from lexc.syntax.diagnostics import RuleError

FOUND_FAILURES = 1
USER_MISTAKE = 2


def report_error(error: LexcError | OSError) -> None:
    if isinstance(error, RuleError):
        complain(str(error))
    elif isinstance(error, OSError) and error.filename:
        complain(f"error: {error.filename}: {error.strerror}")
    else:
        complain(f"error: {error}")
