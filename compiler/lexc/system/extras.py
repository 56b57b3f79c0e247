"""Libraries that lexc needs only for some of its work."""

import sys
from importlib import metadata
from pathlib import Path

from lexc.errors import LexcError
from lexc.system.shell import shell_command


def install_hint(*arguments: str) -> str:
    """Word a command of the Python that runs lexc, which need not be the one on the path."""
    return f"install it: {shell_command(Path(sys.executable), *arguments)}"


def installed_version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        raise LexcError(
            f"{library} is not installed", install_hint("-m", "pip", "install", library)
        ) from None
