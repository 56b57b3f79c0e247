"""`lexc lsp`: the answers of an `Editor`, in the terms of the Language Server Protocol."""

import asyncio
import logging
import os
import sys
from pathlib import Path
from urllib.parse import quote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from lexc import __version__
from lexc.editor.buffers import Cursor, Extent
from lexc.editor.editor import Editor, Problem
from lexc.system.process import keep_pauses_short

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
    """Holds the editor, and translates its files and places to and from the protocol's."""

    def __init__(self) -> None:
        # Whole texts, as pygls would apply a change to lines that it breaks at U+2028 too.
        super().__init__("lexc", __version__, types.TextDocumentSyncKind.Full)
        self.editor = Editor()
        self._waiting: asyncio.TimerHandle | None = None
        self._shown: set[Path] = set()
        # A file keeps the address that the client gave it, which may lead through a link.
        self._uris: dict[Path, str] = {}

    def folders(self) -> list[Path]:
        uris = [folder.uri for folder in self.workspace.folders.values()]
        paths = list(map(to_fs_path, uris)) or [self.workspace.root_path]
        return [Path(path) for path in paths if path]

    def path(self, uri: str) -> Path:
        """Return the file at an address. A text that was never saved is in the first folder."""
        folder = next(iter(self.folders()), Path())
        written = to_fs_path(uri) or folder / f".{quote(uri, safe='')[:200]}"
        path = Path(written).resolve()
        self._uris[path] = uri
        return path

    def uri(self, path: Path) -> str:
        return self._uris.get(path) or path.as_uri()

    def cursor(self, uri: str, position: types.Position) -> tuple[Path, Cursor]:
        codec = self.workspace.position_codec
        path = self.path(uri)
        line = self.editor.line(path, position.line)
        within = types.Position(0, min(position.character, codec.client_num_units(line)))
        column = codec.position_from_client_units([line], within).character
        return path, Cursor(position.line, column)

    def range(self, extent: Extent) -> types.Range:
        start = self._position(extent.file, extent.start)
        return types.Range(start, self._position(extent.file, extent.end))

    def location(self, extent: Extent) -> types.Location:
        return types.Location(self.uri(extent.file), self.range(extent))

    def _position(self, file: Path, cursor: Cursor) -> types.Position:
        before = self.editor.line(file, cursor.line)[: cursor.column] if cursor.column else ""
        return types.Position(cursor.line, self.workspace.position_codec.client_num_units(before))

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
        versions = {text.uri: text.version for text in self.workspace.text_documents.values()}
        for file in sorted(self._shown | found.keys()):
            uri = self.uri(file)
            diagnostics = [self._diagnostic(problem) for problem in found.get(file, ())]
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri, diagnostics, versions.get(uri))
            )
        self._shown = {file for file in found if found[file]}

    def _diagnostic(self, problem: Problem) -> types.Diagnostic:
        others = [self.location(problem.other_place)] if problem.other_place else []
        return types.Diagnostic(
            self.range(problem.extent),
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
    server.editor.set_folders(server.folders())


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
    server.editor.edit(server.path(params.text_document.uri), params.text_document.text)
    server.editor.refresh()
    server.check_soon()


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _change(params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.editor.edit(server.path(uri), server.workspace.get_text_document(uri).source)
    server.check_soon()


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _close(params: types.DidCloseTextDocumentParams) -> None:
    server.editor.close(server.path(params.text_document.uri))
    server.check_soon()


@server.feature(
    types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=list("[=|@.^/"))
)
def _complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    place = server.cursor(params.text_document.uri, params.position)
    extent, suggestions = server.editor.completions(*place)
    typed = server.range(extent)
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
    place = server.cursor(params.text_document.uri, params.position)
    return list(map(server.location, server.editor.definitions(*place)))


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def _refer(params: types.ReferenceParams) -> list[types.Location]:
    place = server.cursor(params.text_document.uri, params.position)
    found = server.editor.references(*place, with_definitions=params.context.include_declaration)
    return list(map(server.location, found))


@server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    found = server.editor.hover(*server.cursor(params.text_document.uri, params.position))
    if found is None:
        return None
    abilities = server.client_capabilities.text_document
    formats = abilities.hover.content_format if abilities and abilities.hover else None
    if types.MarkupKind.Markdown in (formats or ()):
        content = types.MarkupContent(types.MarkupKind.Markdown, found.as_markdown())
    else:
        content = types.MarkupContent(types.MarkupKind.PlainText, found.as_plain_text())
    return types.Hover(content, server.range(found.extent))


def serve() -> None:
    """Answer on standard input and output until the editor leaves."""
    # Whatever a library prints would corrupt the protocol, so that goes to standard error.
    protocol = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    keep_pauses_short()
    server.start_io(sys.stdin.buffer, protocol)
