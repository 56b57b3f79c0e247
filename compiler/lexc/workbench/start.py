"""The state of the project, and the way from a corpus to a first build."""

from typing import Any

from lexc import api
from lexc.corpus.options import Reading
from lexc.errors import LexcError
from lexc.workbench.calls import Job, Jobs, failure_of
from lexc.workbench.workspace import Workspace


def state(workspace: Workspace, jobs: Jobs, lexicon: str) -> dict[str, Any]:
    """The page asks for this every second, and so learns of what others have changed."""
    found = {"root": workspace.root, "first": workspace.first, "job": jobs.latest}
    try:
        return found | {"desk": workspace.desk(lexicon).state() if lexicon else None}
    except (LexcError, OSError) as error:
        return found | {"failure": failure_of(error)}


def choices(workspace: Workspace) -> dict[str, Any]:
    found = {"corpora": workspace.corpus_files(), "parsers": workspace.parsers()}
    return {"lexicons": workspace.lexicons(), **found, **api.packs()}


def first_build(
    workspace: Workspace,
    jobs: Jobs,
    name: str,
    language: str,
    corpora: list[str],
    scheme: str = "",
    skip_invalid: bool = False,
    parser: str = "",
) -> Job:
    given: Reading = {"scheme": scheme or None, "skip_invalid": skip_invalid or None}
    given["parser"] = parser or None
    return jobs.start(
        name, lambda running: workspace.start_lexicon(name, language, corpora, given | running)
    )


def stop_build(jobs: Jobs) -> None:
    jobs.cancel()


CALLS = (state, choices, first_build, stop_build)
