"""Tell a parser's trees from a treebank's, by the comment that a parser leaves in its file."""

import re
from collections.abc import Sequence
from pathlib import Path

from xopen import xopen

# UDPipe writes `generator`, and the parsers of some corpora write `parser`.
_SIGN = re.compile(rb"(?m)^#\s*(generator|parser|udpipe_model)\s*=")
_START_BYTES = 4096
_FILES_SEEN = 50


def generator_comment(parser: str) -> str:
    return f"# generator = lexc, with {parser}\n"


def with_opening(text: str, comment: str) -> str:
    """Add a comment after the first sentence's others, as some must stand first in a file."""
    return re.sub(r"(?m)^(?=[^#\s\ufeff])", lambda _: comment, text, count=1) if comment else text


def is_mostly_parsed(files: Sequence[Path]) -> bool:
    """Go by the sizes of the files, or of the largest few."""
    sizes = {file: file.stat().st_size for file in files}
    largest = sorted(sizes, key=lambda file: (-sizes[file], file.name))[:_FILES_SEEN]
    return sum(sizes[file] * (1 if _is_parsed(file) else -1) for file in largest) > 0


def _is_parsed(file: Path) -> bool:
    with xopen(file, "rb", threads=0) as content:
        return bool(_SIGN.search(content.read(_START_BYTES)))
