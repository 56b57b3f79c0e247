"""Time and memory at 10 and 100 million words, and for many small files.

    python benchmarks/scale.py FOLDER TREEBANK.conllu.gz... [--parts build en files]

FOLDER needs 25 GB. In each copy of the treebanks, every lemma that they have once or twice is a new
word and every sentence is new, so the vocabulary grows with the corpus. `build` is the task of
frames.rules, with its report, and a second version after an edit; `en` is the same with that pack,
and `commands` adds its other commands.
"""

import argparse
import os
import re
import shutil
from collections import Counter
from pathlib import Path

from speed import EDIT, LEXC, TASK, run
from xopen import xopen

MARK = b"\0"
SMALL_FILES = 10_000
PARTS = ["build", "en", "commands", "files"]


def template(treebanks: list[Path]) -> tuple[bytes, int]:
    texts = []
    for treebank in treebanks:
        with xopen(treebank, "rb") as file:
            texts.append(file.read())
    word = re.compile(rb"(?m)^(\d+)\t([^\t]*)\t([^\t]*)")
    lemmas = Counter(found[2] for found in word.findall(b"".join(texts)))

    def marked(found: re.Match[bytes]) -> bytes:
        rare = MARK * (lemmas[found[3]] <= 2)
        return b"\t".join(
            (found[1], found[2] + (rare or MARK * (found[1] == b"1")), found[3] + rare)
        )

    return word.sub(marked, b"".join(texts)), lemmas.total()


def megabytes(folder: Path) -> float:
    """As `du` counts them: a file that versions share counts once. The report is left out."""
    files = (path for path in folder.rglob("*") if "report" not in path.relative_to(folder).parts)
    return sum({(found := file.stat()).st_ino: found.st_size for file in files}.values()) / 1e6


class Bench:
    def __init__(self, folder: Path, treebanks: list[Path]) -> None:
        self._folder, (self._text, self._words) = folder, template(treebanks)
        self._cache, self._lexicon = folder / "cache", folder / "lexicon"
        folder.mkdir(parents=True, exist_ok=True)
        # The first run compiles the program.
        run(
            [*LEXC, "build", TASK, treebanks[0], "-o", self._afresh()],
            Path(os.devnull),
            self._cache,
        )

    def _corpus(self, millions: int) -> Path:
        if not (corpus := self._folder / f"{millions}.conllu").exists():
            with (draft := corpus.with_suffix(".draft")).open("wb") as file:
                copies = range(round(millions * 1e6 / self._words))
                file.writelines(self._text.replace(MARK, b"x%d" % copy) for copy in copies)
            draft.rename(corpus)
        return corpus

    def _afresh(self, *cached: str) -> Path:
        for made in (self._lexicon, *(self._cache / part for part in cached)):
            shutil.rmtree(made, ignore_errors=True)
        return self._lexicon

    def _measure(self, title: str, *arguments: object) -> None:
        seconds, peak = run([*LEXC, *arguments], Path(os.devnull), self._cache)
        print(f"{title:36} {seconds:6.1f} s  {peak:5} MB", flush=True)

    def _two_versions(self, title: str, text: str, corpus: Path, *cached: str) -> None:
        (rules := self._folder / "my.rules").write_text(text, encoding="utf-8")
        build = ["build", rules, corpus, "-o", self._afresh(*cached)]
        self._measure(f"{title}, with the report", *build)
        first = megabytes(self._lexicon)
        rules.write_text(EDIT + text, encoding="utf-8")
        self._measure(f"{title}, version 2", *build, "--no-report")
        added = megabytes(self._lexicon) - first
        print(f"  version 2 adds {added:.0f} MB to {first:.0f} MB: {added / first:.0%}", flush=True)

    def build(self, millions: int) -> None:
        text, corpus = TASK.read_text(encoding="utf-8"), self._corpus(millions)
        self._two_versions(f"{millions}M empty cache", text, corpus, "tokens", "matches", "stamps")

    def en(self, millions: int) -> None:
        corpus = self._corpus(millions)
        self._two_versions(f"{millions}M en", "import en\n", corpus, "tokens", "matches", "stamps")

    def commands(self, millions: int) -> None:
        corpus = self._corpus(millions)
        self.en(millions)
        self._measure(f"{millions}M diff", "diff", self._lexicon)
        self._measure(f"{millions}M match en", "match", "en", corpus, "--format", "jsonl")
        self._measure(f"{millions}M features en", "features", "en", corpus)

    def files(self, millions: int) -> None:
        sentences = self._corpus(millions).read_bytes().split(b"\n\n")[:-1]
        (small := self._folder / "small").mkdir(exist_ok=True)
        for number in range(SMALL_FILES):
            first, end = (n * len(sentences) // SMALL_FILES for n in (number, number + 1))
            (small / f"{number:05}.conllu").write_bytes(b"\n\n".join([*sentences[first:end], b""]))
        (added := small / "05000a.conllu").unlink(missing_ok=True)
        self._afresh("tokens", "matches", "stamps")
        for title in ("empty cache", "warm", "one added"):
            if title == "one added":
                added.write_bytes(sentences[0] + b"\n\n")
            build = ["build", TASK, small, "-o", self._afresh(), "--no-report"]
            self._measure(f"{millions}M in 10,000 files, {title}", *build)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("treebanks", type=Path, nargs="+")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--millions", nargs="+", type=int, default=[10, 100])
    arguments = parser.parse_args()
    bench, sizes = Bench(arguments.folder, arguments.treebanks), arguments.millions
    for part in arguments.parts:
        for millions in sizes[:1] if part in ("commands", "files") else sizes:
            getattr(bench, part)(millions)


if __name__ == "__main__":
    main()
