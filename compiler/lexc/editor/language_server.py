"""The requests and notifications that the server answers."""

import asyncio
import logging
import os
import re
import sys
from pathlib import Path
from urllib.parse import quote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from lexc import __version__
from lexc.editor.buffers import Cursor, Extent
from lexc.editor.editor import Editor, Problem
from lexc.editor.hover import Hover
from lexc.system.process import keep_pauses_short


def as_markdown(hover: Hover) -> str:
    parts = [f"**{_escaped(hover.title)}**", _escaped(hover.note)]
    if hover.code:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", hover.code))])
        parts.append(f"{fence}lexc-rules\n{hover.code}\n{fence}")
    return "\n\n".join(filter(None, [*parts, *map(_escaped, _usage(hover))]))


def as_plain_text(hover: Hover) -> str:
    return "\n\n".join(filter(None, [hover.title, hover.note, hover.code, *_usage(hover)]))


def _usage(hover: Hover) -> list[str]:
    if (usage := hover.usage) is None:
        return []
    hits = f"{usage.hits:,} hit{'s' * (usage.hits != 1)} in {usage.lexicon.name}@v{usage.version}"
    sentence = "".join(_phrase(text, slot) for text, slot in usage.example).strip()
    return [hits + ", before this rule was changed" * usage.has_changed, sentence, usage.entry]


def _phrase(text: str, slot: str | None) -> str:
    words = text.rstrip()
    return f"[{slot} {words}]{text[len(words) :]}" if slot else text


def _escaped(text: str) -> str:
    """Neovim shows the backslashes, so only what could be markup gets one."""
    inline = r"[\\`*<>~$|]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(:]|&(?=#?\w+;)|^[#+=-]"
    text = re.sub(inline, r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", text)


class Documents:
    def __init__(self, editor: Editor, codec: PositionCodec, folder: Path) -> None:
        self._editor = editor
        self._codec = codec
        self._folder = folder
        # A file keeps the address that the client gave it, which may lead through a link.
        self._uris: dict[Path, str] = {}

    def path(self, uri: str) -> Path:
        """A text that was never saved counts as a file in the first folder."""
        written = to_fs_path(uri) or self._folder / f".{quote(uri, safe='')[:200]}"
        self._uris[path := Path(written).resolve()] = uri
        return path

    def uri(self, path: Path) -> str:
        return self._uris.get(path) or path.as_uri()

    def cursor(self, uri: str, position: types.Position) -> tuple[Path, Cursor]:
        line = self._editor.line(path := self.path(uri), position.line)
        within = types.Position(0, min(position.character, self._codec.client_num_units(line)))
        column = self._codec.position_from_client_units([line], within).character
        return path, Cursor(position.line, column)

    def range(self, extent: Extent) -> types.Range:
        return types.Range(
            *(self._position(extent.file, own) for own in (extent.start, extent.end))
        )

    def location(self, extent: Extent) -> types.Location:
        return types.Location(self.uri(extent.file), self.range(extent))

    def _position(self, file: Path, cursor: Cursor) -> types.Position:
        before = self._editor.line(file, cursor.line)[: cursor.column] if cursor.column else ""
        return types.Position(cursor.line, self._codec.client_num_units(before))


# Keystrokes that arrive within this time are checked together.
_PAUSE_SECONDS = 0.02
_WATCHED = "**/*.{rules,toml,csv,tsv,xlsx}"
_Kind = types.CompletionItemKind
_KINDS = {
    **dict.fromkeys(("pattern", "function", "filter"), _Kind.Function),
    **dict.fromkeys(("relation", "tag", "value"), _Kind.EnumMember),
    **dict.fromkeys(("attribute", "setting"), _Kind.Property),
    "keyword": _Kind.Keyword,
    "set": _Kind.Enum,
    "slot": _Kind.Field,
    "type": _Kind.Class,
    "node": _Kind.Variable,
    "pack": _Kind.Module,
}


class RuleServer(LanguageServer):
    documents: Documents

    def __init__(self) -> None:
        # Whole texts, as pygls would apply a change to lines that it breaks at U+2028 too.
        super().__init__("lexc", __version__, types.TextDocumentSyncKind.Full)
        self.editor = Editor()
        self._waiting: asyncio.TimerHandle | None = None
        self._shown: set[Path] = set()

    def folders(self) -> list[Path]:
        uris = [folder.uri for folder in self.workspace.folders.values()]
        paths = list(map(to_fs_path, uris)) or [self.workspace.root_path]
        return [Path(path) for path in paths if path]

    def check_soon(self) -> None:
        if self._waiting:
            self._waiting.cancel()
        self._waiting = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._check)

    def _check(self) -> None:
        try:
            found = self.editor.problems()
        except Exception as error:
            logging.getLogger(__name__).exception("checking failed")
            message = f"lexc could not check the rules: {error}"
            self.window_log_message(types.LogMessageParams(types.MessageType.Error, message))
            return
        versions = {own.uri: own.version for own in self.workspace.text_documents.values()}
        for file in sorted(self._shown | found.keys()):
            uri, own = self.documents.uri(file), list(map(self._diagnostic, found.get(file, ())))
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri, own, versions.get(uri))
            )
        self._shown = {file for file in found if found[file]}

    def _diagnostic(self, problem: Problem) -> types.Diagnostic:
        others = [self.documents.location(problem.other_place)] if problem.other_place else []
        return types.Diagnostic(
            self.documents.range(problem.extent),
            "\n".join([problem.message, *(f"help: {hint}" for hint in problem.hints)]),
            severity=types.DiagnosticSeverity[problem.severity.capitalize()],
            code=problem.code,
            source="lexc",
            related_information=[
                types.DiagnosticRelatedInformation(other, "the other is here") for other in others
            ],
        )


server = RuleServer()


@server.feature(types.INITIALIZE)
def _initialize(_: types.InitializeParams) -> None:
    folders = server.folders()
    server.editor.set_folders(folders)
    first = next(iter(folders), Path.cwd())
    server.documents = Documents(server.editor, server.workspace.position_codec, first)


@server.feature(types.INITIALIZED)
def _watch_files(_: types.InitializedParams) -> None:
    workspace = server.client_capabilities.workspace
    ability = workspace.did_change_watched_files if workspace else None
    if ability and ability.dynamic_registration:
        files = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(_WATCHED)])
        watch = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, files)
        server.client_register_capability(types.RegistrationParams([watch]))


@server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _change_folders(_: types.DidChangeWorkspaceFoldersParams) -> None:
    server.editor.set_folders(server.folders())
    server.check_soon()


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _change_on_disk(_: types.DidSaveTextDocumentParams | types.DidChangeWatchedFilesParams) -> None:
    server.editor.refresh()
    server.check_soon()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _open(params: types.DidOpenTextDocumentParams) -> None:
    server.editor.edit(server.documents.path(params.text_document.uri), params.text_document.text)
    server.editor.refresh()
    server.check_soon()


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _change(params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.editor.edit(server.documents.path(uri), server.workspace.get_text_document(uri).source)
    server.check_soon()


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _close(params: types.DidCloseTextDocumentParams) -> None:
    server.editor.close(server.documents.path(params.text_document.uri))
    server.check_soon()


@server.feature(
    types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=list("[=|@.^/"))
)
def _complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    place = server.documents.cursor(params.text_document.uri, params.position)
    extent, suggestions = server.editor.completions(*place)
    typed = server.documents.range(extent)
    return [
        types.CompletionItem(
            found.text,
            kind=_KINDS.get(found.kind, _Kind.Reference),
            detail=f"{found.kind} {found.detail}".strip(),
            sort_text=f"{number:05}",
            text_edit=types.TextEdit(typed, found.text),
        )
        for number, found in enumerate(suggestions)
    ]


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def _define(params: types.DefinitionParams) -> list[types.Location]:
    place = server.documents.cursor(params.text_document.uri, params.position)
    return list(map(server.documents.location, server.editor.definitions(*place)))


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def _refer(params: types.ReferenceParams) -> list[types.Location]:
    place = server.documents.cursor(params.text_document.uri, params.position)
    found = server.editor.references(*place, with_definitions=params.context.include_declaration)
    return list(map(server.documents.location, found))


@server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    found = server.editor.hover(*server.documents.cursor(params.text_document.uri, params.position))
    if found is None:
        return None
    abilities = server.client_capabilities.text_document
    formats = abilities.hover.content_format if abilities and abilities.hover else None
    if types.MarkupKind.Markdown in (formats or ()):
        content = types.MarkupContent(types.MarkupKind.Markdown, as_markdown(found))
    else:
        content = types.MarkupContent(types.MarkupKind.PlainText, as_plain_text(found))
    return types.Hover(content, server.documents.range(found.extent))


def serve() -> None:
    """Answer on standard input and output until the editor leaves."""
    # Whatever a library prints would corrupt the protocol, so that goes to standard error.
    protocol = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    keep_pauses_short()
    server.start_io(sys.stdin.buffer, protocol)
