"""Input past a limit, or mangled at random, gets a message and never a traceback."""

import gzip
import os
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from helpers import REPOSITORY, clause, pack, sentence, write
from lexc import api
from lexc.errors import LexcError

MEMORY_CAP = 2 << 30
FUZZ_ROUNDS = int(os.environ.get("LEXC_FUZZ_ROUNDS", "40"))
WIDE = sentence("go/VERB/0/root" + " on/ADV/1/advmod" * 3000)
WORD = b"1\tgo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n"
# Rules, a piece that the corpus repeats to a gigabyte or is all of, and the message.
PAST_A_LIMIT = {
    "endless line": ("", b"x", "no blank line"),
    "endless sentence": ("", WORD, "no blank line"),
    "endless blank lines": ("", b"\n", "are empty"),
    "exploding pattern": ("slot s { v -> arg; v -> b; v -> c; v -> d }", WIDE, "partial matches"),
    "deep rule": ("slot s { v -> arg; " + "with { " * 3000 + "v" + " }" * 3001, WIDE, "too deeply"),
    "import cycle": ('import "test.rules"', WIDE, "leads back"),
    "huge set": ("set a = {0,1,2,3,4,5,6,7,8,9}\nset b = {(" + "@a," * 11 + "@a)}", WIDE, "rows"),
    "endless table": ('set a = table "zero.csv" (a)', WIDE, "MB of text"),
}


@pytest.mark.mostly_long
@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_under_a_memory_cap(name):
    rules, text, message = PAST_A_LIMIT[name]
    is_endless = isinstance(text, bytes)
    content = gzip.compress(text * (2**22 // len(text))) * 256 if is_endless else text.encode()
    Path("c.conllu").write_bytes(content)
    Path("zero.csv").symlink_to("/dev/zero")
    run = subprocess.run(
        [sys.executable, "-m", "lexc", "build", pack(rules), "c.conllu", "--workers", "2"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
        env=os.environ | {"POLARS_MAX_THREADS": "2"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (run.returncode, message in run.stderr) == (2, True), run.stderr[-2000:]


def mangled(text, random, signs):
    pieces = random.choice([text.split(b" "), text.split(b"\t"), text.split(b"\n")])
    for _ in range(random.choice([1, 1, 2, 6])):
        start = random.randrange(len(text) + 1)
        end = start + random.choice([0, 0, 1, 1, 3, 20])
        text = (
            text[:start]
            + random.choice([b"", random.choice(signs), random.choice(pieces)[:40]])
            + text[end:]
        )
    return text


RULE_SIGNS = [
    *b'{ } [ ] ( ) " / \\ ; , | = ! @ # . ... -> << => * + ? _ v arg not 0 -1 \xff \0'.split(),
    b"\n",
]
CORPUS_SIGNS = [
    *b"_ 0 -1 1-2 1-99 2.1 99999999999999999999 # | = : \xff \0 \xef\xbb\xbf".split(),
    b"\t",
    b"\n",
    b"\n\n",
    b"\r",
    b" ",
]
RULE_TEXTS = [
    "import ud/scheme\n" + text.replace("import ud/scheme", "")
    for page in ("rules", "features", "constructions", "bilingual")
    for text in (
        b.partition("```")[0]
        for b in (REPOSITORY / f"docs/{page}.md").read_text("utf-8").split("```rules\n")[1:]
    )
    if "import en" not in text and "import zh" not in text
] + [
    "import ud\n" + (REPOSITORY / "rules/zh/features.rules").read_text("utf-8"),
    (REPOSITORY / "rules/hu/frames.rules").read_text("utf-8"),
]


@pytest.mark.filterwarnings("ignore::lexc.errors.LexcWarning")
@pytest.mark.mostly_long
@pytest.mark.parametrize("rounds", [20, 5 * FUZZ_ROUNDS])
def test_mangled_rules_are_refused_or_run(rounds):
    corpus, outcomes = write("c.conllu", clause("go", "nsubj", "obj", "obl:to")), set()
    for seed in range(rounds):
        random = Random(seed)
        Path("f.rules").write_bytes(mangled(random.choice(RULE_TEXTS).encode(), random, RULE_SIGNS))
        try:
            api.features("f.rules", corpus, frames=True)
            outcomes.add("ran")
        except LexcError as error:
            outcomes.add("refused")
            assert str(error)
    assert outcomes == {"ran", "refused"}


@pytest.mark.filterwarnings("ignore::lexc.errors.LexcWarning")
@pytest.mark.mostly_long
@pytest.mark.parametrize("rounds", [8, FUZZ_ROUNDS])
def test_mangled_corpora_are_refused_or_read(rounds):
    clean = b"\n\n".join((REPOSITORY / "rules/ud/tests.conllu").read_bytes().split(b"\n\n")[:3])
    clean = clean.replace(b"\n2\t", b"\n2-3\tau" + b"\t_" * 8 + b"\n2\t", 1)
    rules, built = pack("slot s { v ->> arg }\nslot e { v => arg [Case] } marker arg.Gloss"), 0
    for seed in range(rounds):
        Path("f.conllu").write_bytes(mangled(clean, Random(seed), CORPUS_SIGNS))
        with suppress(LexcError):
            api.build(rules, "f.conllu", f"out{seed}", skip_invalid=True, report=seed % 4 == 0)
            api.parse("f.conllu", "again.conllu", scheme="ud", skip_invalid=True)
            built += 1
    assert rounds / 2 < built < rounds


def test_an_import_cycle_is_the_only_error_that_it_causes():
    write("b.rules", 'import "a.rules"')
    (found,) = api.check(write("a.rules", 'import "b.rules"'))
    assert "leads back" in found.message
