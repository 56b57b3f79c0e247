"""Give a corpus back as it is, with lexc's findings in the column MISC."""

from collections.abc import Iterator

import polars as pl

from lexc.conllu.blocks import as_text, cells_of, edited_lines
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import ANNOTATION, Tokens
from lexc.corpus.corpus import Corpus

# A word, by the name of its file, the line on which its sentence starts, and its id.
WORD = ("file", "start", "id")


def words_of(corpus: Corpus) -> pl.DataFrame:
    """Return each `WORD`, with its `misc`, the `number` of its line and the `place` of its file."""
    # A parser's own labels would be no valid UD.
    is_parsed = bool(corpus.reading.get("parser"))
    shards = corpus.shards(also=ANNOTATION if is_parsed else {"misc"}, needs_trees=False)
    written = {"misc", *(shards.written if is_parsed else ())}

    def cells(tokens: Tokens, _: ShardPlace) -> pl.DataFrame:
        start = tokens.sentences["line"].gather(tokens.sentence).alias("start")
        return cells_of(tokens, written).select("number", "id", *written, start, place="file")

    words = pl.concat(shards.map(cells))
    return words.with_columns(file=pl.Series(shards.names).gather(words["place"]))


def with_items(
    corpus: Corpus, words: pl.DataFrame, items: pl.DataFrame, earlier: str
) -> Iterator[str]:
    """Yield the corpus's text. `items` has a `key` and a `value` for some of its `words`.

    What an `earlier` run wrote is found by that regular expression, and is taken out.
    """
    items = items.drop_nulls().cast(words[list(WORD)].schema)
    items = items.unique([*WORD, "key"], keep="first", maintain_order=True)
    value = pl.col("value").str.replace_all(r"[|\t\r\n]", "/")
    new = items.group_by(WORD).agg(new=pl.format("{}={}", "key", value), keys="key")
    cells = words.join(new, WORD, "left", maintain_order="left")
    kept = pl.col("misc").str.replace_all(rf"(^|\|)({earlier})", "").str.strip_chars("|")
    cells = cells.with_columns(kept.replace("", None))
    # A word has each key once.
    present = cells["misc"].drop_nulls().unique().str.extract_all(r"[^|=]+=").explode()
    for key in {*items["key"]} & {*present.drop_nulls().str.strip_suffix("=")}:
        others = pl.col("misc").str.replace_all(rf"(^|\|){key}=[^|]*", "").str.strip_chars("|")
        without = pl.when(pl.col("keys").list.contains(key)).then(others.replace("", None))
        cells = cells.with_columns(misc=without.otherwise("misc"))
    misc = pl.concat_str("misc", pl.col("new").list.join("|"), separator="|", ignore_nulls=True)
    written = [name for name in words.columns if name in (*ANNOTATION, "head")]
    cells = cells.with_columns(misc=misc.replace("", None))
    edited = cells.select("number", *written, file="place")
    paths = corpus.shards(needs_trees=False).paths
    return map(as_text, edited_lines(paths, iter([edited]), written))
