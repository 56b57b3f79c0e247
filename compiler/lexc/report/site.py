"""Write a version's report."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
from markupsafe import Markup

from lexc.errors import LexcError
from lexc.lexicon.draft import check_no_links
from lexc.lexicon.examples import JOINT
from lexc.lexicon.good_examples import signs
from lexc.lexicon.version import Version
from lexc.model.frames import HEADS
from lexc.report.changes import Changes
from lexc.report.data_files import DATA_ENDING, DataFile, DataFolder, data_file
from lexc.report.headwords import headword_files, headword_rows
from lexc.report.lists import (
    construction_file,
    frame_files,
    frame_rows,
    rule_file,
    takers,
    with_fixed_words,
)
from lexc.report.pages import Pages, put, slug
from lexc.report.template_values import change_values, listed_values, verb_values
from lexc.studies.groups import MIN_CLAUSES, Groups
from lexc.system.cache import code_digest, identity_of
from lexc.system.cached_results import source_of
from lexc.system.outputs import MANIFEST, check_outside_versions, check_replaceable, note_written

TEMPLATE_FOLDER = "templates"
REPORT_FOLDER = "report"
_MARK = ".lexc-report"
_DATA_FOLDER = "data"
_VERB_FOLDER = "verbs"
_WRITTEN_FILES = {_DATA_FOLDER: f"*{DATA_ENDING}", _VERB_FOLDER: "*-" + "[0-9a-f]" * 10 + ".html"}
_TOP_FRAMES = 12
_TOP_WORDS = 40
_SLOTS_WITH_COLOURS = 30
# The style sheet has the classes `c0` and so on, for users' templates.
_NAMED_COLOURS = 7


def write_report(
    version: Version, find_changes: Callable[[], Changes | None], folder: Path | None = None
) -> Path:
    """Write the pages, and return the first.

    `find_changes` gives those since the version before. It runs while the headwords are written.
    """
    if folder is None:
        check_no_links(version.lexicon)
        folder = version.lexicon / REPORT_FOLDER
    version.check()
    pages = _pages_of(version)
    # A template of the verb's page is given one verb, so each needs a file.
    has_verb_pages = "verb.html" in pages.user_templates
    # Each build writes the lexicon's report anew. One that is elsewhere is the user's to edit.
    is_elsewhere = folder.resolve() != (version.lexicon / REPORT_FOLDER).resolve()
    if is_elsewhere and (folder / _MARK).exists():
        check_replaceable(folder, "report", _editable_files(folder))
    _prepare(folder)

    data = DataFolder(folder / _DATA_FOLDER)
    verbs = takers(version)
    frames = frame_rows(verbs)
    with ThreadPoolExecutor(1) as beside:
        writing_changes = beside.submit(_write_changes, find_changes, data)
        for file in _data_files(version, verbs, frames, data):
            data.write(file)
        changes = writing_changes.result()

    optional = {
        "constructions": version.constructions is not None,
        "groups": version.manifest.by is not None,
        "changes": changes is not None,
    }
    sections = ["index", "verbs", "frames", "rules", *(n for n, has in optional.items() if has)]
    pages.share(has_changes=changes is not None, sections=sections)
    pages.write(folder / "style.css", "style.css")
    anchors = {rule.title: slug(rule.title) for rule in version.rules}
    pages.write(
        folder / "report.js", "report.js", rule_anchors=anchors, has_verb_pages=has_verb_pages
    )
    if has_verb_pages:
        data.write(_write_verb_pages(version, pages, folder))
    data.finish()
    pages.write(folder / "verb.html", "lexc/verb.html", lemma=None)

    lists = listed_values(version)
    for name in optional:
        (folder / f"{name}.html").unlink(missing_ok=True)
    for name in sections[1:]:
        values = _comparison(pages, changes, version) if changes and name == "changes" else {}
        pages.write(folder / f"{name}.html", f"{name}.html", **lists | values)
    pages.write(folder / "index.html", "index.html", **lists, **_overview(version, frames))
    put(folder / _MARK, _stamp(version, pages, folder))
    if is_elsewhere:
        note_written(folder, "report", _editable_files(folder))
    return folder / "index.html"


def _editable_files(folder: Path) -> list[Path]:
    """The pages, style and script that writing a report would replace."""
    pages = ("index", "verbs", "verb", "frames", "rules", "constructions", "groups", "changes")
    names = ("style.css", "report.js", *(f"{page}.html" for page in pages))
    verb_pages = sorted((folder / _VERB_FOLDER).glob(_WRITTEN_FILES[_VERB_FOLDER]), key=str)
    return [file for file in (*(folder / name for name in names), *verb_pages) if file.is_file()]


def current_report(version: Version) -> Path | None:
    """Return the first page of the lexicon's report, if writing it again would change nothing."""
    check_no_links(version.lexicon)
    folder = version.lexicon / REPORT_FOLDER
    mark = folder / _MARK
    pages = Pages(version.lexicon / TEMPLATE_FOLDER)
    is_current = mark.is_file() and mark.read_bytes() == _stamp(version, pages, folder)
    return folder / "index.html" if is_current else None


def _stamp(version: Version, pages: Pages, folder: Path) -> bytes:
    """Digest all that a report is made from, and its files as they now are."""
    files = list(folder.glob("[!.]*.*"))
    for name, pattern in _WRITTEN_FILES.items():
        files += (folder / name).glob(pattern)
    sources = (
        code_digest("builds/build.py", "report/templates/**/*.*"),
        version.lexicon.resolve().name,
        list(version.history(MANIFEST)),
        pages.user_templates,
    )
    return identity_of(repr(sources), files).encode()


def changes_alone(version: Version, changes: Changes) -> str:
    """The page of changes, with its style, script and data in it."""
    pages = _pages_of(version)
    data = Markup(b"".join(file.script for file in changes.files()).decode())
    values = _comparison(pages, changes, None)
    return pages.render("changes.html", **values, data=data, rule_anchors={}, has_verb_pages=False)


def shared_views() -> dict[str, str]:
    """Return the script and the style sheet with which any page can show sentences and diffs."""
    return {name: Pages().render(name) for name in ("components.js", "style.css")}


def _pages_of(version: Version) -> Pages:
    pages = Pages(version.lexicon / TEMPLATE_FOLDER)
    manifest = version.manifest
    slots = _common_slots(version.entries)
    pages.share(
        name=version.lexicon.resolve().name,
        version=version.number,
        manifest=manifest,
        noun=manifest.categories[0] if len(manifest.categories) == 1 else "word",
        slots=slots,
        colours={slot: rank % _NAMED_COLOURS for rank, slot in enumerate(slots)},
    )
    return pages


def _common_slots(entries: pl.DataFrame) -> list[str]:
    slots = entries.group_by("frame").agg(pl.first("slots"), pl.sum("count")).explode("slots")
    totals = slots.filter(~pl.col("slots").is_in([*HEADS.values(), JOINT])).group_by("slots")
    ranked = totals.agg(pl.sum("count")).sort("count", "slots", descending=[True, False])
    return ranked["slots"].head(_SLOTS_WITH_COLOURS).to_list()


def _data_files(
    version: Version,
    verbs: pl.DataFrame,
    frames: pl.DataFrame,
    folder: DataFolder,
) -> Iterator[DataFile]:
    """Yield the data files, apart from those that the folder keeps."""
    unjudged = source_of(code_digest("builds/build.py"), signs(), version.digest_without_verdicts)
    yield from headword_files(version, folder, unjudged)
    yield from frame_files(version, verbs, frames)
    if not folder.keeps("rules", unjudged):
        yield rule_file(version)._replace(source=unjudged)
    constructions = with_fixed_words(version)
    if constructions is not None:
        yield construction_file(constructions)
    if version.manifest.by:
        groups = Groups.of_version(version)
        sizes = groups.counts.group_by("group").agg(pl.sum("count")).sort(-pl.col("count"), "group")
        common = groups.counts.filter(pl.sum("count").over("lemma", "category") >= MIN_CLAUSES)
        yield data_file("groups", ranking=groups.ranking(), sizes=sizes, counts=common)


def _write_changes(find_changes: Callable[[], Changes | None], data: DataFolder) -> Changes | None:
    changes = find_changes()
    for file in changes.files() if changes else ():
        data.write(file)
    return changes


def _write_verb_pages(version: Version, pages: Pages, folder: Path) -> DataFile:
    """Write a page for each verb, and return the file that leads to them."""
    (folder / _VERB_FOLDER).mkdir(exist_ok=True)
    names = {}
    for values in verb_values(version):
        names[values["lemma"]] = name = slug(values["lemma"])
        pages.write(folder / _VERB_FOLDER / f"{name}.html", "verb.html", **values)
    anchors = {frame: slug(frame) for frame in version.entries["frame"].unique().sort()}
    return data_file("pages", pages=list(names.items()), anchors=list(anchors.items()))


def _comparison(pages: Pages, changes: Changes, report_of: Version | None) -> dict[str, object]:
    values: dict[str, object] = {"alone": report_of is None}
    values |= {"before": changes.names[0], "after": changes.names[1]}
    values["is_of_two_corpora"] = changes.ranking is not None
    if "changes.html" in pages.user_templates:
        values |= change_values(changes, report_of)
    return values


def _overview(version: Version, frames: pl.DataFrame) -> dict[str, object]:
    frames = frames.filter(pl.col("verbs") > 0)
    words = headword_rows(version.entries)
    by_category = {name: words.filter(category=name) for name in version.manifest.categories}
    return {
        "top_frames": frames.head(_TOP_FRAMES).to_dicts(),
        "frame_count": len(frames),
        "top_words": [
            (category, rows.head(_TOP_WORDS).to_dicts(), len(rows))
            for category, rows in by_category.items()
            if len(rows)
        ],
        "history": list(version.history(MANIFEST)),
    }


def _prepare(folder: Path) -> None:
    check_outside_versions(folder)
    if folder.is_dir() and any(folder.glob("[!.]*")) and not (folder / _MARK).exists():
        raise LexcError(
            f"{folder} holds files that are no lexc report",
            "move them, or write the report elsewhere: lexc report LEXICON -o FOLDER",
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()
    for name in _WRITTEN_FILES:
        if (folder / name).is_symlink():
            (folder / name).unlink()
    for file in (folder / _VERB_FOLDER).glob(_WRITTEN_FILES[_VERB_FOLDER]):
        file.unlink()
    (folder / _DATA_FOLDER).mkdir(exist_ok=True)
