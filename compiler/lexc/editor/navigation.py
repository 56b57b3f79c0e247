"""From a name to its definitions and its uses, across imports."""

from pathlib import Path

from lexc.editor.mentions import Mention, definitions, mentions_in
from lexc.editor.project import OpenPack, Project, file_of
from lexc.model.diagnostics import Span
from lexc.model.packs import Pack, Statement, importable


def targets(pack: OpenPack, mention: Mention) -> list[Span | Path]:
    folder = file_of(mention.span.source).parent
    match mention.kind:
        case "file":
            return [file.resolve() for file in [folder / mention.name] if file.is_file()]
        case "import":
            return [file.resolve() for file in _imported_files(pack, mention, folder)]
        case "rule":
            return [statement.syntax[0].span for statement in _left_out(pack, mention)]
    return [found.span for found in definitions(pack, mention)]


def _imported_files(pack: OpenPack, mention: Mention, folder: Path) -> list[Path]:
    is_path = mention.statement[0].kind == "STRING"
    path = folder / mention.name if is_path else importable().get(mention.name)
    return Pack(path.resolve(), texts=pack.pack.texts).files if path else []


def _left_out(pack: OpenPack, mention: Mention) -> list[Statement]:
    return [found for found in pack.loaded.left_out if mention.name in found.rule_names({})]


def references(project: Project, pack: OpenPack, wanted: Mention) -> list[Mention]:
    """Return its mentions in this pack, and in every other where it means the same."""
    own = definitions(pack, wanted)
    packs = [pack]
    for file in dict.fromkeys(file_of(found.span.source) for found in own):
        packs += project.packs_with(file)
    found: dict[tuple[Path, int], Mention] = {}
    for other in dict.fromkeys(packs):
        if other is pack or _places(own) & _places(definitions(other, wanted)):
            for file, source in other.sources.items():
                found |= {
                    (file, m.span.start): m for m in mentions_in(source) if m.is_about(wanted)
                }
    return [found[place] for place in sorted(found)]


def _places(mentions: list[Mention]) -> set[tuple[Path, int]]:
    return {(file_of(mention.span.source), mention.span.start) for mention in mentions}
