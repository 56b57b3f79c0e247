"""`lexc lsp` as a program, through pygls's client. One server answers most tests."""

import asyncio
import sys
import unicodedata
from contextlib import contextmanager
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from helpers import sentence, write
from lexc import api

PATIENCE = 15
START = "import ud/scheme\npredicate verb { v [upos=VERB] }\n"
# A library that prints in the middle of a request must not reach the client.
NOISY = """
from lexc import api
from lexc.__main__ import run
hover = api.Editor.hover
noise = "Content-Length: 3\\r\\n\\r\\nabc"
api.Editor.hover = lambda *given: print(noise, flush=True) or hover(*given)
run()
"""


class Session:
    def __init__(self, loop):
        self.loop, self.client = loop, LanguageClient("tests", "1")
        self.shown, self.opened, self.version, self.watched = {}, set(), 0, []
        self.client.report_server_error = lambda error, _: self.faults.append(error)
        self.faults = []

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def show(params):
            self.shown[params.uri] = params

        @self.client.feature(types.CLIENT_REGISTER_CAPABILITY)
        def register(params):
            self.watched += params.registrations

    def ask(self, method, params):
        async def asked():
            return await asyncio.wait_for(getattr(self.client, f"{method}_async")(params), PATIENCE)

        return self.loop.run_until_complete(asked())

    def until(self, holds):
        async def waited():
            while not holds():
                await asyncio.sleep(0.005)

        self.loop.run_until_complete(asyncio.wait_for(waited(), PATIENCE))

    def type(self, uri, text):
        """Return the diagnostics of this very text."""
        self.version += 1
        if uri in self.opened:
            document = types.VersionedTextDocumentIdentifier(self.version, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(
                types.DidChangeTextDocumentParams(document, [change])
            )
        else:
            self.opened.add(uri)
            item = types.TextDocumentItem(uri, "lexc-rules", self.version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.until(lambda: uri in self.shown and self.shown[uri].version == self.version)
        return list(self.shown[uri].diagnostics)

    def close(self, uri):
        self.opened.remove(uri)
        document = types.TextDocumentIdentifier(uri)
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    def at(self, request, uri, line, character, **rest):
        params = getattr(types, f"{request.capitalize().removesuffix('s')}Params")(
            text_document=types.TextDocumentIdentifier(uri),
            position=types.Position(line, character),
            **rest,
        )
        return self.ask(f"text_document_{request}", params)


@contextmanager
def started(command, root=None, **capabilities):
    loop = asyncio.new_event_loop()
    session = Session(loop)
    loop.run_until_complete(session.client.start_io(sys.executable, *command))
    try:
        abilities = types.ClientCapabilities(**capabilities)
        session.ask("initialize", types.InitializeParams(abilities, root_uri=root))
        session.client.initialized(types.InitializedParams())
        yield session
    finally:
        session.ask("shutdown", None)
        session.client.exit(None)
        loop.run_until_complete(asyncio.wait_for(session.client.stop(), PATIENCE))
        loop.close()
    assert (session.client._server.returncode, session.faults) == (0, [])


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("my 规则 ő#%20;")


@pytest.fixture(scope="module")
def server(root):
    hover = types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown])
    files = types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True)
    with started(
        ["-m", "lexc", "lsp"],
        root.as_uri(),
        text_document=types.TextDocumentClientCapabilities(hover=hover),
        workspace=types.WorkspaceClientCapabilities(did_change_watched_files=files),
    ) as session:
        yield session


@pytest.fixture
def session(server, root, monkeypatch):
    (folder := root / f"a ű 𠮷 {server.version}").mkdir()
    monkeypatch.chdir(folder)
    yield server
    for opened in list(server.opened):
        server.close(opened)


def uri(name):
    return Path(name).resolve().as_uri()


def spot(found):
    return found.range.start.line, found.range.start.character, found.range.end.character


def units(text):
    return len(text.encode("utf-16-le")) // 2


@pytest.mark.long
def test_errors_come_and_go_as_one_types(session):
    text = START + "label a { v - }\nset b = {x y}\nlabel c { v -[nsbj]-> n }"
    found = session.type(uri("a.rules"), text)
    assert [(own.code, own.range.start.line) for own in found] == [
        ("E101", 2),
        ("E101", 3),
        ("E202", 4),
    ]
    assert "did you mean `nsubj`" in found[2].message
    (unused,) = session.type(uri("a.rules"), START + "set b = {x}")
    assert unused.severity == types.DiagnosticSeverity.Warning
    (twice,) = session.type(uri("a.rules"), START + "set b = {x}\nset b = {y}")
    assert spot(twice.related_information[0].location) == (2, 4, 5)
    assert session.type(uri("a.rules"), START) == []


@pytest.mark.parametrize(
    ("mark", "end", "form"), [("", "\n", "NFC"), ("\ufeff", "\r\n", "NFD"), ("", "\r", "NFD")]
)
def test_positions(session, mark, end, form):
    def written(text):
        return unicodedata.normalize(form, text)

    name = written("𠮷é한")
    before = mark + written('label a "把😀ệ\u2028" { v [lemma=@')
    defining = written("set é = {𠮷}; set ")
    write("p/words.rules", mark, defining, name, " = {@é}", end)
    rest = f"{name}, form=@{name}x] }}{end}" + START.replace("\n", end)
    (found,) = session.type(file := uri("p/a.rules"), before + rest)
    wrong = units(f"{before}{name}, form=")
    assert spot(found) == (0, wrong, wrong + units(f"@{name}x"))
    (place,) = session.at("definition", file, 0, units(before) + 2)
    assert place.uri == uri("p/words.rules")
    assert spot(place) == (0, units(defining), units(defining + name))
    assert spot(session.at("hover", file, 0, units(before))) == (
        0,
        units(before),
        units(before + name),
    )
    items = session.at("completion", file, 0, units(before) + 2)
    assert [item.label for item in items] == ["@é", "@𠮷é한"]
    assert spot(items[0].text_edit) == (0, units(before) - 1, units(before) + 2)
    assert session.at("definition", file, 1, units("import u"))[0].uri.endswith("ud/scheme.rules")


def test_an_unsaved_import_is_seen_until_it_is_closed(session):
    write("base/a.rules", START)
    mine, base = uri("mine/a.rules"), uri("base/a.rules")
    assert len(session.type(mine, 'import "../base"\nlabel a { v [lemma in new] }')) == 1
    session.type(base, START + "set new = {x}")
    session.until(lambda: not session.shown[mine].diagnostics)
    found = session.at("references", base, 2, 5, context=types.ReferenceContext(True))
    assert [(own.uri, *spot(own)) for own in found] == [(base, 2, 4, 7), (mine, 1, 22, 25)]
    session.close(base)
    session.until(lambda: session.shown[mine].diagnostics and not session.shown[base].diagnostics)


def test_a_change_on_disk_is_seen(session):
    file = uri("a.rules")
    assert session.type(file, "label a { v [upos=VERB] }")
    session.until(lambda: session.watched)
    event = types.FileEvent(uri(write("b.rules", START)), types.FileChangeType.Created)
    session.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    session.until(lambda: not session.shown[file].diagnostics)


def test_a_text_without_a_file(session):
    write("../neighbour.rules", "broken {")
    assert [own.code for own in session.type("untitled:Untitled-1", START + "vector x")] == ["E207"]
    Path("../neighbour.rules").unlink()


def test_hover_gives_hits_and_an_example_as_text(session):
    text = START + "slot subject as NP { v -[nsubj]-> arg }"
    write("p/a.rules", text)
    write("c.conllu", sentence("<b>*/NOUN/2/nsubj ran/VERB/0/root/run ![a](b)/X/2/dep"))
    api.build("p", "c.conllu", "lexicons/mine", report=False, workers=1)
    session.type(file := uri("p/a.rules"), text)
    assert session.at("hover", file, 2, 6).contents.value.split("\n\n") == [
        "**slot subject**",
        "1 hit in mine@v1",
        r"[NP \<b\>\*] [V ran] ![a]\(b)",
        "run: NP V",
    ]
    write("lexicons/mine/v1/manifest.json", "{")
    assert "damaged" in session.at("hover", file, 2, 6).contents.value


def test_broken_files_leave_the_server_running(session):
    write("lexicons/x/lexicon.toml", "rules = [")
    Path("bad.rules").write_bytes(b"\xff\xfe")
    (found,) = session.type(file := uri("a.rules"), START)
    assert "bad.rules:1: the file is not UTF-8" in found.message
    assert session.at("hover", file, 99, 99) is None
    assert not session.at("definition", uri("missing.rules"), 0, 0)
    Path("bad.rules").unlink()
    for text in (
        "\0",
        "label a " + "{ with " * 2000,
        'import "a\0b"',
        'table t (a, b) = "\0.csv"',
        'set a = {"\ud800" b}',
    ):
        assert session.type(file, text)
    assert session.type(file, START) == []


@pytest.mark.long
def test_a_client_that_counts_bytes_and_a_library_that_prints():
    general = types.GeneralClientCapabilities(position_encodings=["utf-8"])
    with started(["-c", NOISY, "lsp", "--stdio"], general=general) as session:
        (found,) = session.type(file := uri("a.rules"), START + "set 把𠮷 = {x}")
        assert spot(found) == (2, 4, 11)
        assert session.at("hover", file, 2, 7).contents.value == "set 把𠮷: 1 member\n\n{x}"
