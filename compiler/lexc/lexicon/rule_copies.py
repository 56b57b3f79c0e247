"""The copy of its rule files that a version keeps."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from lexc.errors import LexcError
from lexc.lexicon.manifest import RuleRecord
from lexc.lexicon.version import RULE_FILES, version_numbers
from lexc.model.packs import Pack, bundled_pack, find_pack
from lexc.model.source import Source
from lexc.system.shell import shell_command


def copy_names(packs: Sequence[Pack], sources: Sequence[Source]) -> dict[Source, str]:
    """A user's files lie as they do beside their pack, so the copy names no other folder."""
    roots = [Path(os.path.abspath(pack.path)).parent for pack in packs if not pack.bundled]  # noqa: PTH100
    bundled = [source for source in sources if _is_bundled(source)]
    names: dict[Source, str] = {}
    for source in (source for source in sources if source not in bundled):
        path = Path(os.path.abspath(source.name))  # noqa: PTH100
        root = next((root for root in roots if path.is_relative_to(root)), path.parent.parent)
        name = path.relative_to(root).as_posix()
        while name in names.values():
            name = f"other-{name}"
        names[source] = name
    taken = {PurePosixPath(name).parts[0] for name in names.values()}
    return names | {s: "bundled-" * (s.name.split("/")[0] in taken) + s.name for s in bundled}


def as_copied(
    records: Sequence[RuleRecord], packs: Sequence[Pack], sources: Sequence[Source]
) -> list[RuleRecord]:
    """Return rules' records with the names that their files have in the copy."""
    names = {source.name: name for source, name in copy_names(packs, sources).items()}
    return [rule.model_copy(update={"file": names.get(rule.file, rule.file)}) for rule in records]


def _is_bundled(source: Source) -> bool:
    file = bundled_pack(source.name).path
    is_label = not (Path(source.name).is_absolute() or source.name.startswith(".."))
    return is_label and file.is_file() and file.read_text("utf-8") == source.text


def pack_of_recipe(rules: str, lexicon: Path) -> Pack:
    """If the rules did not come along with the lexicon, point to its copy of them."""
    try:
        return find_pack(rules, lexicon)
    except LexcError:
        wanted = Path(os.path.normpath(lexicon / rules))
        copies = [lexicon / f"v{n}" / RULE_FILES for n in reversed(version_numbers(lexicon))]
        # Format 1 keeps a single file in a folder.
        places = (
            (c, found) for c in copies for found in (c / wanted.name, *c.glob(f"*/{wanted.name}"))
        )
        if wanted.exists() or not (stored := next((p for p in places if p[1].exists()), None)):
            raise
    copy, pack = stored
    folder = f"./{lexicon.resolve().name}-rules"
    copied_pack = f"{folder}/{pack.relative_to(copy).as_posix()}"
    raise LexcError(
        f"the rules of {lexicon} are missing from {wanted}, but it has a stored copy of them",
        f"copy the folder {copy} to {folder}",
        f"and build with it: {shell_command('lexc', 'build', copied_pack, '-o', lexicon)}",
    )
