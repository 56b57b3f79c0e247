"""The workbench's server, without a browser."""

import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from threading import Event
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from helpers import clause, counts, sentence, write
from lexc import api
from lexc.lexicon.version import open_version
from lexc.match.solver import Solver
from lexc.system.workers import CancelledWorkError
from lexc.workbench.unsaved_texts import merge
from lexc.workbench.workspace import Workspace
from workbench_helpers import CORPUS, FILE, RULES, Served, project

SECRET = "set secret = {hunter2}\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Beside the project lie files that are not its own."""
    write("outside/secret.rules", SECRET)
    write("outside/secret.csv", "word\nhunter2\n")
    Path("project").mkdir()
    monkeypatch.chdir("project")
    project()
    yield (own := Served())
    own.stop()


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def finished(served):
    while served.jobs.latest.state == "running":
        time.sleep(0.02)
    return served.jobs.latest


@pytest.mark.long
def test_the_command_prints_its_address_and_ends_on_ctrl_c():
    command = [sys.executable, "-m", "lexc", "serve", "--port", "0", "--no-open"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            address = process.stdout.readline()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}\n", address)
            with urlopen(address.strip(), timeout=30) as page:
                assert b"main.js" in page.read()
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert process.returncode == 130


def test_the_command_says_what_is_wrong(served, lexc):
    assert "nowhere is not a lexicon" in lexc("serve", "nowhere", "--no-open", code=2).err
    assert "`--port 0`" in lexc("serve", "--port", served.port, "--no-open", code=2).err


def test_every_request_needs_the_token_and_this_host_and_origin(served):
    own, script = f"127.0.0.1:{served.port}", f"/{served.token}/static/main.js"

    def status(path, method="GET", **headers):
        return served.request(method, path, "{}" if method == "POST" else None, **headers).status

    assert status(f"/?token={served.token}") == status(script, Origin=f"http://{own}") == 200
    assert status(script, Host=f"localhost:{served.port}") == 200
    for path in ("/", "/?token=", "/?token=%C3%A9", "/static/main.js", f"/{served.token[:-1]}/x"):
        assert status(path) == 403
    assert status("/start/choices", "POST") == 403
    for host in ("example.org", f"example.org:{served.port}", "127.0.0.1:1", f"{own}.example.org"):
        assert status(script, Host=host) == 403
    for origin in ("null", "http://example.org", "http://127.0.0.1:1", f"https://{own}"):
        assert status(f"/{served.token}/start/choices", "POST", Origin=origin) == 403
    assert status(f"/{served.token}/rules/save") == 405


def test_the_page_may_load_only_its_own_scripts(served):
    response = served.request("GET", f"/?token={served.token}")
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self'; style-src 'self'" in policy
    assert "unsafe" not in policy and "frame-ancestors 'none'" in policy
    assert response.headers["Referrer-Policy"] == "no-referrer"
    assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert response.headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert response.headers["Cache-Control"] == "no-store"
    for path in re.findall(r'(?:src|href)="(?!data:)(.*?)"', response.content.decode()):
        assert served.request("GET", path).status == 200
    for path in ("static/../app.py", "static/%2e%2e/app.py", "ace/css/../mode-text.js"):
        assert served.request("GET", f"/{served.token}/{path}").status == 404


def test_only_the_packs_files_can_be_read_and_written(served):
    outside = Path("../outside/secret.rules").resolve()
    Path("mine/link.rules").symlink_to(outside)
    Path("mine/dangling.rules").symlink_to(outside.with_name("new.rules"))
    stored = next(Path("lexicon/v1/rules").rglob("frames.rules")).as_posix()
    names = ["../outside/secret.rules", str(outside), "mine/../../outside/new.rules", stored]
    names += ["mine/link.rules", "mine/dangling.rules", "lexicon/lexicon.toml", "mine/x.py", "\0"]
    for name in names:
        assert "no file" in served.failure("rules/read", file=name)["message"]
        assert "no file" in served.failure("rules/save", file=name, text="", base=None)["message"]
    bundled = "bundled:ud/scheme.rules"
    text = served.call("rules/read", file=bundled)
    refusal = served.failure("rules/save", file=bundled, text=text, base=text)
    assert "cannot be changed" in refusal["message"]
    assert "no lexicon" in served.failure("rules/read", lexicon="..", file=FILE)["message"]
    assert "names no unsaved text" in served.failure("rules/drop", key="../lexicon")["message"]
    assert names_in("../outside") == ["secret.csv", "secret.rules"]
    assert outside.read_text() == SECRET


@pytest.mark.mostly_long(quick=2)
@pytest.mark.parametrize(
    "line",
    [
        'import "../../outside/secret.rules"',
        'import "../../outside"',
        'import "../linked"',
        'import "../with-a-link"',
        'set words = table "../../outside/secret.csv" (word)',
        'table words (word) = "OUTSIDE/secret.csv"',
        'link words = table "../linked/secret.csv" (word, other)',
        'set words = table "../.hidden/secret.csv" (word)',
    ],
)
def test_a_path_in_unsaved_text_is_not_followed_outside(served, line):
    Path("linked").symlink_to("../outside")
    write(".hidden/secret.csv", "word\nhunter2\n")
    Path("with-a-link").mkdir()
    Path("with-a-link/own.rules").symlink_to("../../outside/secret.rules")
    text = f"{line.replace('OUTSIDE', str(Path('../outside').resolve()))}\n{RULES}"
    ((problem,),) = (own["problems"] for own in served.results("rules/trial", unsaved={FILE: text}))
    assert "is outside the project" in problem["message"]
    assert problem["start"] == [0, line.index('"')]
    asked = {"unsaved": {FILE: text}, "file": FILE, "line": 0, "column": 5}
    for failure in (
        *(served.failure(f"rules/{name}", **asked) for name in ("hover", "completions")),
        served.failure("rules/save", file=FILE, text=text, base=RULES),
    ):
        assert "is outside the project" in failure["message"]


def test_what_the_saved_pack_imports_may_lie_outside(served):
    write(FILE, text := f'import "../../outside"\n{RULES}')
    first, *_ = served.results("rules/trial", unsaved={FILE: text + "\n"})
    assert first == {"problems": []}


def test_an_upload_is_a_new_treebank_in_the_project(served):
    def upload(name, text=CORPUS[1]):
        path = f"/{served.token}/upload?{urlencode({'name': name})}"
        return json.loads(served.request("PUT", path, text.encode()).content)

    assert upload("a.conllu") == upload("a.conllu") == {"result": "corpora/a.conllu"}
    assert "already has another" in upload("a.conllu", CORPUS[2])["failure"]["message"]
    for name in ("../a.conllu", "/a.conllu", ".a.conllu", ""):
        assert "cannot be the name of a file" in upload(name)["failure"]["message"]
    assert "not named like a treebank" in upload("a.py")["failure"]["message"]
    assert names_in("corpora") == ["a.conllu"]
    assert Path("corpora/a.conllu").read_text() == CORPUS[1]


def test_raw_text_is_offered_and_needs_an_installed_parser(served):
    write("story.txt", "Hon läser.")
    found = {own["name"]: own["is_text"] for own in served.call("start/choices")["corpora"]}
    assert found == {"corpus.conllu": False, "story.txt": True}
    for other, message in (
        ({}, "name no parser"),
        ({"parser": "spacy:../outside"}, "is not installed"),
        ({"corpora": ["story.txt", "corpus.conllu"]}, "beside a treebank"),
    ):
        usual = {"name": "new", "language": "ud", "corpora": ["story.txt"]}
        served.call("start/first_build", **usual | other)
        assert message in finished(served).failure.message


@pytest.mark.long
def test_a_first_build_takes_only_the_projects_corpora(served):
    write("../outside/c.conllu", *CORPUS)
    Path("link.conllu").symlink_to("../outside/c.conllu")
    assert [own["name"] for own in served.call("start/choices")["corpora"]] == ["corpus.conllu"]
    usual = {"name": "new", "language": "ud", "corpora": ["corpus.conllu"]}
    for other in ({"corpora": ["link.conllu"]}, {"name": "../../x"}, {"scheme": "../outside"}):
        served.call("start/first_build", **usual | other)
        assert finished(served).failure.status == 400
    served.call("start/first_build", **usual | {"language": "sv"})
    assert finished(served).lexicon == "lexicons/new"
    assert sum(counts("lexicons/new", all=True).values()) == 96
    assert Path("new-rules/frames.rules").exists()


def test_a_save_never_replaces_newer_work_and_keeps_line_ends(served):
    write(FILE, "\ufeff", newer := (RULES + "# newer\n").replace("\n", "\r\n"))
    assert served.failure("rules/save", file=FILE, text="# stale", base=RULES)["status"] == 409
    assert served.failure("rules/save", file=FILE, text="# stale", base=None)["status"] == 409
    base = served.call("rules/read", file=FILE)
    served.call("rules/save", file=FILE, text=base + "# 𠀀\n", base=base)
    assert Path(FILE).read_bytes() == f"\ufeff{newer}# 𠀀\r\n".encode()


def test_two_edits_are_joined_unless_they_clash():
    assert merge("a\nb\nc", "A\nb\nc", "a\nb\nc\nd").text == "A\nb\nc\nd"
    assert merge("a\nb", "A\nb", "A\nb").text == "A\nb"
    assert merge("a\nb", "a\nb\nc", "a\nb\nd").text == "a\nb\nd\nc"
    clash = merge("a\nb", "b", "A\nb")
    assert (clash.text, clash.theirs) == (None, ["- a", "+ A", "  b"])


def test_two_tabs_unsaved_texts_outlive_the_server(served):
    def keep(text, replaces=None):
        return served.call("rules/keep", file=FILE, text=text, base=RULES, replaces=replaces)

    shared = keep("both")
    keep("one", shared), keep("other", shared)
    kept = Workspace(Path()).desk("lexicon").unsaved.all()
    assert [own.text for own in kept] == ["other", "one"]


@pytest.mark.mostly_long
@pytest.mark.parametrize("name", api.packs()["packs"])
def test_a_pack_of_ones_own_has_the_bundled_ones_rules(name):
    write("corpus.conllu", clause("eat", "nsubj"))
    bundled = api.compile(name).whole
    for as_copy in (True, False):
        write(f"{as_copy}/lexicon.toml", f'rules = "{name}"\ncorpora = ["../corpus.conllu"]\n')
        desk = Workspace(Path()).desk(str(as_copy))
        assert desk.make_own_pack(as_copy=as_copy) == desk.files.pack.name == f"{as_copy}-rules"
        own = desk.typed.rules({}).whole
        assert list(map(own.digest_of, own.rules)) == list(map(bundled.digest_of, bundled.rules))
        assert desk.typed.problems({}) == []


@pytest.mark.long
def test_pages_and_downloads_have_the_matches_of_a_query(served):
    for number in range(2):
        write(f"more{number}.conllu", clause(f"verb{number}", "nsubj", times=30))
    api.build(corpora="*.conllu", output="lexicon", report=False)
    pattern, shown = "v -[nsubj]-> s", []
    for start in (0, 40, 80, 120, 160):
        pages = served.results("search/lines", unsaved={}, pattern=pattern, start=start, size=40)
        shown += [page["rows"] for page in pages if page["rows"] is not None][-1]
        assert (pages[-1]["total"], pages[-1]["is_whole"]) == (156, True)
    expected = api.query.polars(pattern, "*.conllu")
    assert [own["form"][own["nodes"]["s"] - 1] for own in shown] == expected["s.form"].to_list()

    given = {"lexicon": "lexicon", "unsaved": {}, "pattern": pattern, "format": "csv"}
    link = f"/{served.token}/search/table"
    for by, rows in (("", 156), ("v.lemma, order(s, v)", 8)):
        table = served.request("POST", link, json.dumps(given | {"by": by}))
        assert len(table.content.splitlines()) == rows + 1
        assert ",=SUM" not in table.content.decode() and "'=sum(1)" in table.content.decode()


def test_a_search_knows_unsaved_sets_slots_and_metadata_and_sees_a_changed_corpus(served):
    def total(pattern, rules=RULES):
        given = {"unsaved": {FILE: rules}, "pattern": pattern, "start": 0, "size": 1}
        return served.call("search/lines", **given)["total"]

    assert total("v [lemma in rest]", RULES + "set rest = {sleep}\n") == 17
    assert total("filled(object, o)") == 62
    assert total("v [upos=VERB]; meta.genre = tale") == 1
    write("corpus.conllu", *CORPUS, clause("sleep", "nsubj"))
    assert total("v [lemma=sleep]") == 18


VARIED = [
    sentence("a/NOUN/2/nsubj/a/Case=Acc go/VERB/0/root in/ADP/4/case b/NOUN/2/obl"),
    sentence("go/VERB/0/root a/NOUN/1/nsubj/a/Case=Acc,Dat b/NOUN/1/obl"),
    sentence("go/VERB/0/root c/NOUN/1/nsubj") * 2,
]


@pytest.mark.parametrize(
    "pattern",
    [
        "v [lemma=go] -[nsubj]-> s; maybe { v -[obl]-> n; maybe { n -[case]-> p } }",
        "{ v [lemma=go] -[nsubj]-> s; either { v -[obl]-> n -[case]-> p } or { s << v } } # so",
    ],
)
@pytest.mark.long
def test_each_count_opens_its_own_matches(served, pattern):
    write("corpus.conllu", *VARIED)
    page = {"unsaved": {}, "start": 0, "size": 40}
    for by in ("p.lemma", "n.lemma", "s.Case", "order", "order(s, n)", "distance(v, n)"):
        rows = served.call("search/counts", pattern=pattern, by=by, **page)["rows"]
        assert rows
        for row in rows:
            only = {by: None if row[by] is None else str(row[by])}
            narrowed = served.call("search/narrowed_pattern", pattern=pattern, values=only)
            given = {"pattern": narrowed, "only": only, **page}
            assert served.call("search/lines", **given)["total"] == row["count"]
            assert served.call("search/counts", by=by, **given)["rows"] == [row]


def test_a_search_does_not_count_with_other_rules_than_those_typed(served):
    given = {"pattern": "v -[obj]-> o", "start": 0, "size": 1}
    failure = served.failure("search/lines", unsaved={FILE: RULES + "slot {"}, **given)
    assert failure["mistakes"][0]["file"].endswith("frames.rules")
    write(FILE, RULES + "slot {")
    assert served.failure("search/lines", unsaved={}, **given)["mistakes"]


def test_work_stops_when_its_page_no_longer_waits(served, monkeypatch):
    began, ended, solve = Event(), Event(), Solver.solve

    def endless(*given):
        began.set()
        try:
            for _ in range(2000):
                solve(*given)
                time.sleep(0.01)
        except CancelledWorkError:
            ended.set()
            raise

    monkeypatch.setattr(Solver, "solve", endless)
    given = {"lexicon": "lexicon", "unsaved": {}, "pattern": "a -> b", "start": 0, "size": 1}
    connection = served.connection()
    connection.request("POST", f"/{served.token}/search/lines", json.dumps(given))
    assert began.wait(20)
    assert served.call("start/state")["desk"]["version"] == 1
    connection.close()
    assert ended.wait(10)

    began.clear()
    write(FILE, RULES + "label new { v -> _ }\n")
    served.call("versions/build", message="", settings={})
    assert began.wait(20)
    assert "is being built" in served.failure("versions/build", message="", settings={})["message"]
    served.call("start/stop_build")
    assert (finished(served).state, open_version("lexicon").number) == ("cancelled", 1)


def test_an_answer_or_a_mark_never_replaces_one_that_was_not_seen(served):
    pair = {"category": "verb", "verb": "sleep", "marker": "in"}
    served.call("teach/answer", pair=pair, seen=None, answer=True, examples=["=1+1"])
    stale = served.failure("teach/answer", pair=pair, seen=None, answer=False, examples=[])
    assert stale["message"] == "`sleep in` has meanwhile been called an argument"
    assert "sleep,in,argument,'=1+1" in Path("lexicon/answers.csv").read_text("utf-8")

    queue = served.call("review/queue", lemma="eat", undecided=False, limit=9)["entries"]
    (entry,) = (row["entry"] for row in queue if row["frame"] == "NP V NP")
    assert served.call("review/evidence", entry=entry)["examples"][0]["entry"] == entry
    assert served.call("review/sentences", entry=entry, start=0, size=9)["total"] > 0
    assert "not the id of an entry" in served.failure("review/evidence", entry="eat")["message"]
    mark = {"entry": entry, "part": "decision", "value": "reject"}
    change = served.call("review/mark", mark=mark, seen=None)
    assert served.call("review/verdicts") == change["after"]
    assert list(change["after"]) == [entry]
    assert (
        served.failure("review/mark", mark=mark | {"value": "accept"}, seen=None)["status"] == 409
    )
    assert served.call("versions/unbuilt") == ["answers", "verdicts"]
    api.decide("lexicon", "eat", "NP V NP", "accept")
    assert served.failure("review/undo", change=change)["status"] == 409
    assert [verdict.decision for verdict in api.verdicts("lexicon")] == ["accept"]


def test_answers_and_unsaved_texts_are_not_written_through_a_link(served):
    Path("lexicon/answers.csv").symlink_to("../../outside/answers.csv")
    Path("lexicon/.unsaved").symlink_to("../../outside")
    pair = {"category": "verb", "verb": "sleep", "marker": "in"}
    assert (
        "outside"
        in served.failure("teach/answer", pair=pair, seen=None, answer=True, examples=[])["message"]
    )
    assert (
        "link"
        in served.failure("rules/keep", file=FILE, text="", base=None, replaces=None)["message"]
    )
    assert names_in("../outside") == ["secret.csv", "secret.rules"]


@pytest.mark.long
def test_unsaved_tests_are_run_and_named(served):
    place = {"file": "corpus.conllu", "line": 1, "sent_id": "tea"}
    assert served.call("rules/add_test", unsaved={}, sentence=place)["file"] == "mine/tests.conllu"
    wrong = Path("mine/tests.conllu").read_text().replace("NP=tea", "NP=milk")
    *_, last = served.results("rules/trial", unsaved={"mine/tests.conllu": wrong})
    assert [(own["status"], own["place"]) for own in last["tests"]] == [
        ("failed", "mine/tests.conllu:1")
    ]


def test_a_broken_recipe_or_request_is_an_error_with_its_cause(served):
    assert (
        "size"
        in served.failure("search/lines", unsaved={}, pattern="v", start=0, size=0)["message"]
    )
    assert served.request("POST", f"/{served.token}/start/state", "{").status == 400
    recipe = Path("lexicon/lexicon.toml").read_text()
    write("lexicon/lexicon.toml", recipe, "filtre = 'all'\n")
    assert "unknown setting `filtre`" in served.call("start/state")["failure"]["message"]
    write("lexicon/lexicon.toml", recipe)
    assert "failure" not in served.call("start/state")
