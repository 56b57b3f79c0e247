"""The options of every function and command that reads a corpus.

An `Option` makes one a flag of those commands. `Corpus` says what it does.
"""

from collections.abc import Mapping
from typing import Annotated, Any

from typing_extensions import TypedDict

from lexc.errors import Warn
from lexc.system.workers import OnProgress, Workers


class Option:
    """`settings` are those of `typer.Option`."""

    def __init__(self, help: str, *flags: str, **settings: str | int) -> None:
        self.flags = flags
        self.settings = {"help": help, **settings}


class Remembered(TypedDict, total=False):
    """These change what is read, so a lexicon's recipe keeps them."""

    scheme: Annotated[
        str | None,
        Option("The corpus's labels: clearnlp, stanford-zh, sud, ud1, ud, or a path of rewrites."),
    ]
    parser: Annotated[str | None, Option("Parse with spacy:MODEL, stanza:LANGUAGE or udpipe:FILE.")]
    treebank: Annotated[
        str | None, Option("A treebank whose lemmas mend the parser's.", metavar="FILE")
    ]
    one_per_line: Annotated[
        bool | None, Option("Whether each line of text is one sentence.", "--one-per-line/--prose")
    ]
    encoding: Annotated[
        str | None, Option("Of text or tables in neither UTF-8 nor UTF-16, as windows-1252.")
    ]
    skip_invalid: Annotated[bool | None, Option("Leave out invalid sentences, and list them.")]
    where: Annotated[
        str | None, Option('Read only these sentences, as "meta.genre = news".', metavar="TEST")
    ]
    metadata: Annotated[
        str | None, Option("A table with a row for each `file` or `doc`.", metavar="FILE")
    ]
    answers: Annotated[
        str | None, Option("A table of `verb`, `marker` and `answer`.", metavar="FILE")
    ]
    evidence: Annotated[
        str | None, Option("What `lexc evidence` saved of a larger corpus.", metavar="FILE")
    ]
    argument_model: Annotated[
        str | None, Option("Other weights for deciding candidates.", metavar="FILE")
    ]
    embeddings: Annotated[
        str | None, Option("An encoder, by its Hugging Face name or folder.", metavar="MODEL")
    ]


class Reading(Remembered, total=False):
    """`pool` stands for `workers` and `scheduler`, where several corpora share them."""

    workers: Annotated[int | None, Option("How many cores to use.", min=1, max=256)]
    scheduler: Annotated[str | None, Option("Run on this Dask cluster.", metavar="ADDRESS")]
    pool: Workers
    on_progress: OnProgress | None
    on_warning: Warn


def remembered(options: Mapping[str, object]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in Remembered.__annotations__}
