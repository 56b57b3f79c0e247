"""Build the next version, compare any two, and export one."""

from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, ConfigDict

from lexc import api, formats
from lexc.api.dictionaries import export_bytes
from lexc.lexicon.version import open_version
from lexc.workbench.calls import Download, Job, Jobs
from lexc.workbench.desk import Desk

_ENTRIES_SENT = 20_000


class ChangedSettings(BaseModel):
    """None leaves a setting as the recipe has it, and an empty text removes it."""

    model_config = ConfigDict(extra="forbid")

    filter: str | None = None
    where: str | None = None
    by: str | None = None
    categories: list[str] | None = None


def build(desk: Desk, jobs: Jobs, lexicon: str, message: str, settings: ChangedSettings) -> Job:
    given = settings.model_dump(exclude_none=True)
    return jobs.start(lexicon, lambda running: (lexicon, desk.build(message, given, running)))


def unbuilt(desk: Desk) -> list[str]:
    return list(desk.unbuilt())


def history(desk: Desk) -> list[dict[str, Any]]:
    """A damaged version has only its number."""
    shown = {"created", "message", "summary", "pack"}
    return [
        {"number": number, **(manifest.model_dump(include=shown) if manifest else {})}
        for number, manifest in open_version(desk.lexicon).history()
    ]


def compare(desk: Desk, before: int, after: int) -> dict[str, Any]:
    comparison = api.diff(f"{desk.lexicon}@v{before}", f"{desk.lexicon}@v{after}")
    changes = comparison.found.shown_changes
    return {
        "groups": [group.for_page() for group in comparison.groups],
        "idle": list(map(asdict, comparison.idle_rules)),
        "statuses": dict(changes["status"].value_counts().rows()),
        "entries": changes.head(_ENTRIES_SENT).to_dicts(),
    }


def downloads(desk: Desk) -> dict[str, str]:
    """Return the title of each format that a version can be exported in."""
    return {name: formats.load(name).TITLE for name in formats.NAMES}


def export(desk: Desk, version: int, format: str) -> Download:
    # The latest is exported with the verdicts that wait for a build.
    named = desk.lexicon if version == desk.latest.number else f"{desk.lexicon}@v{version}"
    content = export_bytes(named, format)
    name = f"{desk.lexicon.name}-v{version}.{formats.load(format).ENDING}"
    return Download(name, iter([content]))


CALLS = (build, unbuilt, history, compare, downloads, export)
