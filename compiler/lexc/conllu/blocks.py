"""A corpus file's sentences as they are written, to be copied out with all their comments."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl

from lexc.conllu.chunks import STANDARD_COLUMNS, declared_columns, read_chunks
from lexc.conllu.tokens import ANNOTATION, Tokens
from lexc.errors import LexcError
from lexc.system.cache import stamp

_IS_COMMENT = pl.col("text").str.contains(r"^\s*#")
_DECLARES = pl.col("text").str.contains(r"^\s*#\s*global\.columns\s*=")


def line_chunks(path: Path) -> Iterator[pl.DataFrame]:
    text = pl.col("text").str.strip_chars("\r\ufeff")
    is_blank = text.str.strip_chars() == ""
    number = pl.col("number").cast(pl.Int64)
    for chunk in read_chunks(path):
        texts = pl.Series([chunk.read().decode()]).str.split("\n").explode()
        start = pl.when(is_blank).then(number + 1).forward_fill().fill_null(chunk.first_line)
        lines = pl.DataFrame({"text": texts}).with_row_index("number", chunk.first_line)
        yield lines.with_columns(text, number, line=start).filter(~is_blank)


def read_lines(path: Path) -> pl.DataFrame:
    """Return each line's `text`, its `number`, and the `line` at which its sentence starts."""
    return pl.concat(line_chunks(path))


def as_text(lines: pl.DataFrame) -> str:
    ends = pl.when(pl.col("line").is_last_distinct()).then(pl.lit("\n\n")).otherwise(pl.lit("\n"))
    return str(lines.select((pl.col("text") + ends).str.join()).item())


def with_comment(block: pl.Expr, comment: pl.Expr) -> pl.Expr:
    """Put a comment after a sentence's own."""
    comments = r"\A(?:\s*#.*\n)*"
    return block.str.extract(comments, 0) + "# " + comment + "\n" + block.str.replace(comments, "")


def columns_of(path: Path) -> tuple[str, ...]:
    return declared_columns(next(read_chunks(path)), path, ())


def cells_of(tokens: Tokens, written: Iterable[str]) -> pl.DataFrame:
    """Return each word's `file` and line `number`, with its tree and the `written` columns."""
    texts = {name: tokens.column(name) for name in ("deprel", *written) if name != "head"}
    return pl.DataFrame(
        {
            "file": tokens.sentences["file"].gather(tokens.sentence),
            "number": tokens.line.astype("int64"),
            "id": tokens.word_id,
            "head": tokens.head_id,
            **{name: column.values.gather(column.codes) for name, column in texts.items()},
        }
    )


def sentence_lines(sentence: Tokens, path: Path) -> str:
    """Return one sentence of a file with the ten standard columns, and without its comments."""
    start = sentence.sentences["line"][0]
    lines = next(filter(len, (chunk.filter(line=start) for chunk in line_chunks(path))))
    edited = _edited(lines, cells_of(sentence, ANNOTATION), columns_of(path), STANDARD_COLUMNS)
    return as_text(edited.filter(~_IS_COMMENT))


def edited_lines(
    paths: Sequence[Path], shards: Iterator[pl.DataFrame], written: Iterable[str]
) -> Iterator[pl.DataFrame]:
    """Yield the files' lines as those of one file, with new cells in the `written` columns.

    `shards` has the cells of the words, in order. A sentence that they lack is left out.
    """
    marks = [stamp(path) for path in paths]
    # Reading comes first, because it has the better messages for a faulty file.
    waiting = next(shards)
    declared = [columns_of(path) for path in paths]
    added = [name for name in STANDARD_COLUMNS if name in written]
    names = tuple(dict.fromkeys(name for columns in (*declared, added) for name in columns))
    is_first = True
    for file, (path, columns) in enumerate(zip(paths, declared, strict=True)):
        for lines in filter(len, line_chunks(path)):
            is_due = (pl.col("file") == file) & (pl.col("number") <= lines["number"][-1])
            while waiting.tail(1).select(is_due.all()).item():
                if (shard := next(shards, None)) is None:
                    break
                waiting = pl.concat([waiting, shard], how="diagonal_relaxed")
            due, waiting = waiting.filter(is_due), waiting.filter(~is_due)
            if stamp(path) != marks[file]:
                raise LexcError(f"{path} changed while it was being read", "run the command again")
            lines = _edited(lines, due, columns, names)
            if not (is_first and columns == names):
                lines = lines.filter(~_DECLARES)
            if is_first and names != STANDARD_COLUMNS and not len(lines.filter(_DECLARES)):
                header = pl.lit(f"# global.columns = {' '.join(names).upper()}")
                lines = pl.concat([lines.head(1).with_columns(text=header), lines])
            is_first &= lines.is_empty()
            yield lines


def _edited(
    lines: pl.DataFrame, words: pl.DataFrame, columns: tuple[str, ...], names: tuple[str, ...]
) -> pl.DataFrame:
    """Put the words' cells into lines with these `columns`, and give them the columns `names`."""
    old, is_word = pl.col("cells").list, pl.col("file").is_not_null()

    def cell(name: str) -> pl.Expr:
        kept = old.get(columns.index(name), null_on_oob=True) if name in columns else pl.lit("_")
        if name not in words:
            return kept
        new = pl.col(name).cast(pl.String).fill_null("_")
        return pl.when(is_word & (new != kept.str.normalize("NFC"))).then(new).otherwise(kept)

    further = pl.when(old.len() > len(columns)).then(old.slice(len(columns)).list.join("\t"))
    text = pl.concat_str(*map(cell, names), further, separator="\t", ignore_nulls=True)
    return (
        lines.join(words, on="number", how="left", maintain_order="left")
        .filter(is_word.any().over("line") | _IS_COMMENT.all().over("line"))
        .with_columns(cells=pl.col("text").str.split("\t"))
        .select(
            "number",
            "line",
            is_word=is_word,
            text=pl.when(_IS_COMMENT & ~is_word).then("text").otherwise(text),
        )
    )
