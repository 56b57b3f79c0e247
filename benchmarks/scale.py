"""Time and memory at 10 and 100 million words, and for many small files.

    python benchmarks/scale.py FOLDER TREEBANK.conllu.gz...

FOLDER needs 25 GB. In each copy of the treebanks, every lemma that they have once or twice is a new
word and every sentence is new, so the vocabulary grows with the corpus.
"""

import re
import shutil
import sys
from collections import Counter
from pathlib import Path

from speed import LEXC, TASK, run
from xopen import xopen

MARK = b"\0"
SMALL_FILES = 10_000


def template(treebanks: list[str]) -> tuple[bytes, int]:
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


def main(name: str, *treebanks: str) -> None:
    folder, (text, words) = Path(name), template(list(treebanks))
    cache, lexicon, other = folder / "cache", folder / "lexicon", folder / "other"
    folder.mkdir(parents=True, exist_ok=True)

    def measure(title: str, *arguments: object) -> None:
        seconds, peak = run([*LEXC, *arguments], Path("/dev/null"), cache)
        print(f"{title:36} {seconds:6.1f} s  {peak:5} MB", flush=True)

    for millions in (10, 100):
        corpus = folder / f"{millions}.conllu"
        if not corpus.exists():
            with corpus.open("wb") as file:
                copies = range(round(millions * 1e6 / words))
                file.writelines(text.replace(MARK, b"x%d" % copy) for copy in copies)
        for made in (cache, lexicon, other):
            shutil.rmtree(made, ignore_errors=True)
        measure(
            f"{millions}M build, empty cache", "build", TASK, corpus, "-o", other, "--no-report"
        )
        shutil.rmtree(other)
        measure(f"{millions}M build, warm", "build", TASK, corpus, "-o", other, "--no-report")
        measure(f"{millions}M build en", "build", "en", corpus, "-o", lexicon, "--no-report")
        measure(f"{millions}M diff of the two", "diff", other, lexicon)
        measure(f"{millions}M match en", "match", "en", corpus, "--format", "jsonl")
        measure(f"{millions}M features en", "features", "en", corpus)

    sentences = (folder / "10.conllu").read_bytes().split(b"\n\n")[:-1]
    (small := folder / "small").mkdir(exist_ok=True)
    for number in range(SMALL_FILES):
        first, end = (n * len(sentences) // SMALL_FILES for n in (number, number + 1))
        (small / f"{number:05}.conllu").write_bytes(b"\n\n".join([*sentences[first:end], b""]))
    (added := small / "05000a.conllu").unlink(missing_ok=True)
    shutil.rmtree(cache)
    for title in ("empty cache", "warm", "one added"):
        if title == "one added":
            added.write_bytes(sentences[0] + b"\n\n")
        shutil.rmtree(other)
        measure(f"10M in 10,000 files, {title}", "build", TASK, small, "-o", other, "--no-report")


if __name__ == "__main__":
    main(*sys.argv[1:])
