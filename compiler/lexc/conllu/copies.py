"""Notice a text that a corpus has twice, which would double its counts."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from lexc.errors import LexcError, Warn
from lexc.system.cache import Stamps, stamp

# Fewer or shorter sentences than this recur by chance, or as formulas.
_ENOUGH_SENTENCES = _ENOUGH_WORDS = 5
_FORMULA_FILES = 20
# A reply may be mostly a quotation of a letter, but is seldom one of this many sentences.
_LONG_PASSAGE = 50
_NEARLY_ALL = 0.8
_MOST = 0.5
# Published treebanks repeat up to 3% of their sentences as whole passages, or across their files.
_NOTABLE = 0.05
_ADVICE = "name only one of them, or move the other away"
_FILE, _WORDS, _NAMED = pl.col("file"), pl.col("words_digest"), pl.col("named")
_IS_LONG = pl.col("is_long")


def without_copies(paths: Sequence[Path], warn: Warn) -> list[Path]:
    """Keep the first of files that have the same bytes."""
    sizes, stamps = [path.stat().st_size for path in paths], Stamps()
    files_of_size = Counter(sizes)
    kept: dict[object, Path] = {}
    copies = []
    for path, size in zip(paths, sizes, strict=True):
        content = stamps.digest(path, stamp(path)) if files_of_size[size] > 1 else size
        if (first := kept.setdefault(content, path)) is not path:
            copies.append(f"{path} is a copy of {first}")
    stamps.save()
    if copies:
        more = f", and so for {len(copies) - 1:,} more" if copies[1:] else ""
        warn(f"{copies[0]}; its text counts once{more}")
    return list(kept.values())


def fingerprints(sentences: pl.DataFrame) -> pl.DataFrame:
    """Reduce a shard's sentences to the few numbers that `check_distinct` needs.

    `named` is a digest of the words together with the `sent_id`, and null without one.
    """
    named = pl.when(pl.col("sent_id").is_not_null()).then(pl.col("sent_id").hash() ^ _WORDS)
    return sentences.select(_FILE, _WORDS, named=named, is_long=pl.col("length") >= _ENOUGH_WORDS)


def check_distinct(sentences: pl.DataFrame, names: Sequence[str], warn: Warn) -> None:
    """Refuse a corpus that plainly has a text twice, and doubt one that may."""
    _check_named_twice(sentences, names)
    if len(names) > 1:
        _check_twins(sentences, names)
        _check_overlaps(sentences, names, warn)
    _doubt_repeated_passages(sentences, names, warn)


def _check_named_twice(sentences: pl.DataFrame, names: Sequence[str]) -> None:
    """Within a file, the same words under the same `sent_id` are one sentence twice."""
    named = sentences.drop_nulls("named")
    if named["named"].n_unique() == len(named):
        return
    files = named.group_by(_FILE).agg(
        size=_NAMED.n_unique(), twice=_NAMED.filter(~_NAMED.is_first_distinct()).n_unique()
    )
    twice, size = pl.col("twice"), pl.col("size")
    is_much = (twice >= _ENOUGH_SENTENCES) & (twice >= _NOTABLE * size)
    is_all = (twice == size) & (size > 1)
    for file, distinct, repeated in files.filter(is_much | is_all).sort(_FILE).head(1).rows():
        raise LexcError(
            f"{names[file]} has {repeated:,} of its {distinct:,} sentences twice or more, "
            "with the same words and the same `sent_id`",
            "remove the second copy, or they would count twice",
        )


def _doubt_repeated_passages(sentences: pl.DataFrame, names: Sequence[str], warn: Warn) -> None:
    """Sentences recur one by one, but a passage that was pasted again keeps their order."""
    long = sentences.filter(_IS_LONG).select(_FILE, _WORDS)
    recurring = long.with_columns(before=_WORDS.shift()).filter(
        _WORDS.is_duplicated(), pl.col("before") != _WORDS
    )
    again = recurring.filter(~pl.struct(pl.all()).is_first_distinct())
    files = again.group_by(_FILE).agg(twice=_WORDS.n_unique())
    # The first sentence of a passage follows another one each time.
    files = files.filter(pl.col("twice") + 1 >= _ENOUGH_SENTENCES)
    sizes = long.join(files, "file", "semi").group_by(_FILE).agg(size=_WORDS.n_unique())
    notable = files.join(sizes, "file").filter(pl.col("twice") >= _NOTABLE * pl.col("size"))
    if len(notable):
        first = names[notable["file"].sort()[0]]
        more = f" and {len(notable) - 1:,} more" if len(notable) > 1 else ""
        warn(f"{first}{more}: whole passages stand twice in the file, and count twice")


def _check_twins(sentences: pl.DataFrame, names: Sequence[str]) -> None:
    # Two short files may well say the same, but then not under the same names.
    naming = pl.when(pl.len() < _ENOUGH_SENTENCES).then(_NAMED.sum())
    wholes = sentences.group_by(_FILE).agg(_WORDS.sum(), naming=naming).sort(_FILE)
    twins = wholes.group_by(_WORDS, "naming", maintain_order=True).agg(_FILE)
    twins = twins.filter(_FILE.list.len() > 1)
    if len(twins):
        first, second, *_ = twins["file"][0]
        raise LexcError(f"{names[first]} and {names[second]} have the same sentences", _ADVICE)


def _check_overlaps(sentences: pl.DataFrame, names: Sequence[str], warn: Warn) -> None:
    """Refuse a file that is made up of others, or two that are mostly alike. Warn of less."""
    pairs = _overlaps(sentences)
    shared, size, other_size = pl.col("shared"), pl.col("size"), pl.col("size_other")
    parts = pairs.filter(shared >= _NEARLY_ALL * size)
    is_covered = shared.sum().over("file_other") >= _NEARLY_ALL * other_size
    covering = parts.filter(is_covered)
    if len(covering):
        part, whole = covering.select("file", "file_other").row(0)
        raise LexcError(f"{names[whole]} has the sentences of {names[part]} again", _ADVICE)

    def described(pair: pl.DataFrame) -> str:
        row = pair.row(0, named=True)
        share = f"{row['shared']:,} of the {row['size']:,} longer sentences of {names[row['file']]}"
        return f"{share} are also in {names[row['file_other']]}"

    is_most = (shared > _MOST * pl.max_horizontal(size, other_size)) & (shared >= _LONG_PASSAGE)
    if len(alike := pairs.filter(is_most)):
        raise LexcError(f"{described(alike)}, and would count twice", _ADVICE)
    is_notable = (shared >= _ENOUGH_SENTENCES) & (shared >= _NOTABLE * size)
    notable = pairs.filter(is_notable | (shared > _MOST * size), size <= other_size)
    if len(notable):
        # Files of equal size are listed both ways round, and count once.
        others = notable.filter((size < other_size) | (pl.col("file_other") > _FILE)).height - 1
        more = f"; further such pairs of files: {others:,}" if others else ""
        warn(f"{described(notable)}, and count twice{more}")


def _overlaps(sentences: pl.DataFrame) -> pl.DataFrame:
    """Count the long sentences that each `file` has `shared` with an other, the most first."""
    long = sentences.filter(_IS_LONG).select(_FILE, _WORDS).unique()
    sized = long.with_columns(size=pl.len().over(_FILE)).filter(pl.col("size") >= _ENOUGH_SENTENCES)
    shared = sized.filter(pl.len().over(_WORDS).is_between(2, _FORMULA_FILES))
    return (
        shared.join(shared, on=_WORDS, suffix="_other")
        .filter(pl.col("file_other") != _FILE)
        .group_by("file", "size", "file_other", "size_other")
        .len("shared")
        .sort("shared", "file", "file_other", descending=[True, False, False])
    )
