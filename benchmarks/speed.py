"""Time `lexc build` beside a one-off script on the same task, as whole processes.

    python benchmarks/speed.py TREEBANK.conllu.gz... [--words 10000000] [--runs 3]
        [--parts frames en candidates lookups versions] [--released CHECKOUT]

The treebanks are repeated until they have that many words. The script is baseline.py, or another
`--baseline` that takes a CoNLL-U file and prints lemma, frame and count for the task of
frames.rules. lexc must give the same counts, and so must the `--peers` of peers.py, which run once.

The edit is a new `adjunct` rule. It is built into a new lexicon, and also as the next version of
one, which compares the two. `lookups` are on the treebanks that have `ewt` in their names, or else
on all. `versions` are of the treebanks as they are, with `en` and the report: the next after the
edit, and the next after one verdict. `--released` names a checkout of another commit, which then
does the same beside this one.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from xopen import xopen

REPOSITORY = Path(__file__).resolve().parent.parent
TASK = REPOSITORY / "benchmarks/frames.rules"
QUERY = "v [lemma=give] -[iobj]-> n"
EDIT = 'adjunct "company" { v -[obl]-> arg -[case]-> [lemma=with] }\n'
VERDICT = ("give", "NP V NP")
LEXC = [sys.executable, "-m", "lexc"]
SCRIPT = "the script"
Counts = Counter[tuple[str, str]]


def write_corpus(treebanks: list[Path], words: int, target: Path) -> int:
    texts = []
    for treebank in treebanks:
        with xopen(treebank, "rb") as file:
            texts.append(file.read())
    once = sum(len(re.findall(rb"(?m)^\d+\t", text)) for text in texts)
    repeats = -(-words // once)
    with target.open("wb") as file:
        for copy in range(repeats):
            # lexc refuses a file that has its sentences again under the same ids.
            file.writelines(
                text.replace(b"# sent_id = ", b"# sent_id = %d-" % copy) for text in texts
            )
    return once * repeats


def without_deps(corpus: Path) -> Path:
    copy = corpus.with_name("without-deps.conllu")
    # It cannot read empty nodes either.
    text = re.sub(rb"(?m)^\d+\.\d+\t.*\n", b"", corpus.read_bytes())
    copy.write_bytes(re.sub(rb"(?m)\t[^\t\n]*(\t[^\t\n]*)$", rb"\t_\1", text))
    return copy


def run(
    command: list[object],
    output: Path,
    cache: Path,
    watch: bool = True,
    package: Path | None = None,
) -> tuple[float, int]:
    """Return the seconds, and with `watch` the peak memory of all its processes together in MB."""
    # An installed package has its bytecode, whatever the settings of this machine.
    environment = os.environ | {"LEXC_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": ""}
    environment.setdefault("PYTHONPYCACHEPREFIX", str(cache.with_name("bytecode")))
    environment |= {"PYTHONPATH": str(package)} if package else {}
    start, peak = time.perf_counter(), 0
    with output.open("wb") as file:
        process = subprocess.Popen(list(map(str, command)), stdout=file, env=environment)
        while watch and process.poll() is None:
            with suppress(psutil.Error):
                family = [root := psutil.Process(process.pid), *root.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
    if process.wait():
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, peak >> 20


def baseline_counts(output: Path) -> Counts:
    rows = (line.split("\t") for line in output.read_text(encoding="utf-8").split("\n") if line)
    return Counter({(lemma, frame): int(count) for lemma, frame, count in rows})


def lexc_counts(lexicon: Path) -> Counts:
    """The entries, with frames spelled as the baseline spells them."""
    exported = subprocess.check_output([*LEXC, "export", lexicon, "--format", "jsonl", "--all"])
    counts = Counts()
    for entry in map(json.loads, exported.splitlines()):
        slots = [re.sub(r"\((.*)\)", r":\1", slot) for slot in entry["slots"] if slot != "V"]
        counts[entry["lemma"], " ".join(sorted(slots)) or "-"] += entry["count"]
    return counts


class Bench:
    """One checkout's runs on a corpus, in a `folder` of their own."""

    def __init__(
        self, checkout: Path, folder: Path, corpus: Path, treebank: Path, treebanks: list[Path]
    ) -> None:
        self._treebanks = treebanks
        self.times: dict[str, list[float]] = defaultdict(list)
        self.watched: dict[str, tuple[float, int]] = {}
        self.is_watching = False
        self.expected = Counts()
        self._checkout, self._corpus, self._treebank = checkout, corpus, treebank
        self._package, self._cache, self._rules = (
            folder / n for n in ("site", "cache", "my.rules")
        )
        self._folder, self.printed = folder, folder / "printed"
        shutil.copytree(checkout / "compiler/lexc", self._package / "lexc")
        for part in ("grammar", "rules"):
            shutil.copytree(checkout / part, self._package / "lexc" / part)

    def measure(self, name: str | None, command: list[object]) -> None:
        seconds, peak = run(command, self.printed, self._cache, self.is_watching, self._package)
        if name and self.is_watching:
            self.watched[name] = seconds, peak
        elif name:
            self.times[name].append(seconds)

    def median(self, name: str) -> float:
        """Watching memory takes processor time, so that first round counts only if it is alone."""
        return statistics.median(self.times[name] or self.watched[name][:1])

    def _build(self, name: str | None, rules: object, *, is_next: bool = False) -> Path:
        lexicon = self._folder / "lexicon"
        if not is_next:
            shutil.rmtree(lexicon, ignore_errors=True)
        self.measure(name, [*LEXC, "build", rules, self._corpus, "-o", lexicon, "--no-report"])
        return lexicon

    def _forget(self, *parts: str) -> None:
        for part in parts:
            shutil.rmtree(self._cache / part, ignore_errors=True)

    def _edit(self, name: str, text: str) -> None:
        """The lexicon and the cache are as a build with this text has left them."""
        shutil.copytree(self._cache / "matches", before := self._folder / "before")
        self._rules.write_text(EDIT + text, encoding="utf-8")
        self._build(f"{name}, after an edit, as version 2", self._rules, is_next=True)
        self._forget("matches")
        before.rename(self._cache / "matches")
        self._build(f"{name}, after an edit", self._rules)

    def _read_corpus(self) -> None:
        self.measure(None, [*LEXC, "query", "v [upos=VERB] -[iobj]-> n", self._corpus])
        self._forget("matches")

    def frames(self) -> None:
        text = (self._checkout / "benchmarks/frames.rules").read_text(encoding="utf-8")
        self._rules.write_text(text, encoding="utf-8")
        self._forget("tokens", "matches", "stamps")
        for name in ("frames, empty cache", "frames, same rules"):
            if lexc_counts(self._build(name, self._rules)) != self.expected:
                sys.exit(f"{name}: the counts differ from the script's")
        self._build("frames, up to date", self._rules, is_next=True)
        self._edit("frames", text)
        self.measure("query, cached", [*LEXC, "query", QUERY, self._corpus])

    def en(self) -> None:
        self._read_corpus()
        self._rules.write_text(text := "import en\n", encoding="utf-8")
        self._build("en, corpus cached", self._rules)
        self._edit("en", text)

    def candidates(self) -> None:
        shutil.copytree(self._checkout / "rules/en", pack := self._folder / "english")
        rules = r"(?ms)^slot [^\n{]* candidate\b.*?^}[^\n]*"
        for file in pack.rglob("*.rules"):
            file.write_text(re.sub(rules, "", file.read_text(encoding="utf-8")), encoding="utf-8")
        for name, own in (("en", "en"), ("en without candidates", pack)):
            self._forget("tokens", "matches", "stamps")
            self._build(f"{name}, empty cache", own)
        self._forget("matches")
        self._build("en without candidates, corpus cached", pack)
        shutil.rmtree(pack)

    def lookups(self) -> None:
        lexicon = self._folder / "small"
        self.measure(None, [*LEXC, "build", "en", self._treebank, "-o", lexicon, "--no-report"])
        for _ in range(5):
            self.measure("query, one treebank", [*LEXC, "query", QUERY, self._treebank])
            self.measure("show, one treebank", [*LEXC, "show", lexicon, "give"])

    def versions(self) -> None:
        lexicon = self._folder / "edited"
        shutil.rmtree(lexicon, ignore_errors=True)
        # An earlier round has made these very versions.
        self._forget("matches", "fillers", "results", "rules")
        build = [*LEXC, "build", self._rules, *self._treebanks, "-o", lexicon]
        self._rules.write_text("import en\n", encoding="utf-8")
        self.measure(None, build)
        self._rules.write_text(EDIT + "import en\n", encoding="utf-8")
        self.measure("with its report, after an edit", build)
        self.measure(None, [*LEXC, "reject", lexicon, *VERDICT])
        self.measure("with its report, after a verdict", build)
        if not (lexicon / "v3").is_dir():
            sys.exit("the edit and the verdict did not each give a version")


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (Bench.frames, Bench.en, Bench.candidates, Bench.lookups, Bench.versions)
}


def print_results(own: Bench, released: Bench | None) -> None:
    for name, (_, peak) in own.watched.items():
        seconds = own.median(name)
        line = f"{name:38} {seconds:6.2f} s {peak:5} MB"
        if SCRIPT in own.watched:
            line += f"  {seconds / own.median(SCRIPT):5.2f} × script"
        if released and name in released.watched:
            line += f"  {seconds / released.median(name):5.2f} × released"
        print(line)
    for state in ("empty cache", "corpus cached"):
        both = f"en, {state}", f"en without candidates, {state}"
        if own.watched.keys() >= {*both}:
            print(f"{state}: candidates add {own.median(both[0]) / own.median(both[1]) - 1:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("treebanks", type=Path, nargs="+")
    parser.add_argument("--baseline", type=Path, default=TASK.with_name("baseline.py"))
    parser.add_argument("--words", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--released", type=Path, metavar="CHECKOUT")
    parser.add_argument("--peers", nargs="*", default=[], metavar="NAME[=PYTHON]")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        corpus, treebank = Path(scratch, "corpus.conllu"), Path(scratch, "treebank.conllu")
        words = write_corpus(arguments.treebanks, arguments.words, corpus)
        ewt = [path for path in arguments.treebanks if "ewt" in path.name]
        few_words = write_corpus(ewt or arguments.treebanks, 1, treebank)
        own = Bench(REPOSITORY, Path(scratch, "own"), corpus, treebank, arguments.treebanks)
        released = arguments.released and Bench(
            arguments.released, Path(scratch, "released"), corpus, treebank, arguments.treebanks
        )
        benches = [own, released] if released else [own]
        for is_watching in [True] + [False] * arguments.runs:
            for bench in benches:
                bench.is_watching = is_watching
            if arguments.parts != ["lookups"]:
                own.measure(SCRIPT, [sys.executable, arguments.baseline, corpus])
                for bench in benches:
                    bench.expected = baseline_counts(own.printed)
            for part in arguments.parts:
                for bench in [own] if part == "candidates" else benches:
                    PARTS[part](bench)
        own.is_watching = True
        for peer in arguments.peers:
            name, _, python = peer.partition("=")
            read = without_deps(corpus) if name == "treesearch" else corpus
            own.measure(name, [python or sys.executable, TASK.with_name("peers.py"), name, read])
            if baseline_counts(own.printed) != own.expected:
                sys.exit(f"{name}: the counts differ from the script's")
    print(f"{words:,} words; one treebank has {few_words:,}")
    if "frames" in arguments.parts:
        print(f"the counts of {len(own.expected):,} entries agree")
    print_results(own, released)


if __name__ == "__main__":
    main()
