"""Read a chunk of CoNLL-U into a token table."""

from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from lexc.arrays import NO_ROW, Rows, marked, ranges
from lexc.conllu.chunks import Chunk
from lexc.conllu.lines import Lines
from lexc.conllu.tokens import FUSED, NO_SPACE, SPACING, Column, ShardFacts, Tokens
from lexc.conllu.validation import Validation, head_rows

# The signs beside which a blank means nothing. In MISC, so is the `=` that ends a key.
_PADDED = {"feats": "[=|,]", "deprel": ":", "deps": "[:|]", "misc": r"\|"}


def read_chunk(
    chunk: Chunk, path: Path, names: tuple[str, ...], required: Collection[str]
) -> tuple[Tokens, ShardFacts]:
    """Return the valid sentences. In those, every word has the `required` columns."""
    lines = Lines(chunk, path, names)
    by_line = {name: _cleaned(name, lines.columns[name]) for name in names if name != "id"}
    head_id = lines.numbers("head") if "head" in names else np.full(len(lines), NO_ROW)
    validation = Validation(lines, by_line, head_id, required)
    words = validation.valid_words()

    columns = {name: column.take(words) for name, column in by_line.items() if name != "head"}
    filled = [name for name, c in columns.items() if c.has_any()]
    columns["lemma"], without_lemma = _lemmas(columns)
    columns |= {name: column.take(words) for name, column in _writing(lines, by_line)}
    head = head_rows(lines.word_id[words], head_id[words])
    tokens = Tokens.assemble(_sentences(lines, words), head, lines.number(words), columns)
    faults = tuple(validation.faults)
    return tokens, ShardFacts(
        len(tokens.sentences),
        len(tokens),
        without_lemma,
        tuple(filled),
        faults,
        validation.is_complete,
    )


def _cleaned(name: str, column: Column) -> Column:
    values = column.values
    # Most values are ASCII without a blank, and need nothing.
    odd = (_is_beyond_ascii(values) | values.str.contains("[ \r\v\f]")).arg_true()
    if len(odd):
        written = values[odd]
        tidy = _tidied(name, written)
        if not written.equals(tidy):
            values = values.clone().scatter(odd, tidy)
    if name == "form":
        return Column(column.codes, values.fill_null("_"))
    if name == "deprel":
        # The format itself names the root's relation; several parsers write it in capitals.
        values = values.set(values == "ROOT", "root")
    return Column(column.codes, values.set(values.eq_missing("_") | values.eq_missing(""), None))


def _is_beyond_ascii(values: pl.Series) -> pl.Series:
    return values.str.len_bytes() != values.str.len_chars()


def _tidied(name: str, values: pl.Series) -> pl.Series:
    if len(beyond_ascii := _is_beyond_ascii(values).arg_true()):
        values = values.clone().scatter(beyond_ascii, values[beyond_ascii].str.normalize("NFC"))
    if name not in ("form", "lemma"):
        values = values.str.strip_chars()
    if name in _PADDED and values.str.contains(r"\s[=|,:]|[=|,:]\s").any():
        values = values.str.replace_all(rf"\s*({_PADDED[name]})\s*", "$1")
        if name == "misc" and values.str.contains(r"\s=|=\s").any():
            values = values.str.replace_all(r"((?:^|\|)[^=|]*?)\s*=\s*", "$1=")
    return values


def _lemmas(columns: dict[str, Column]) -> tuple[Column, int]:
    """Let the lower-cased form stand in for a missing lemma, and count how often it does."""
    form = columns["form"]
    lemma = columns.get("lemma") or Column.empty(len(form.codes))
    missing = np.flatnonzero(lemma.where(lemma.values.is_null()))
    needed, position = np.unique(form.codes[missing], return_inverse=True)
    stand_ins = form.values.gather(needed).str.to_lowercase()
    codes = lemma.codes.copy()
    codes[missing] = len(lemma.values) + position
    underscores = int((stand_ins == "_").to_numpy()[position].sum())
    return Column(codes, pl.concat([lemma.values, stand_ins])), len(missing) - underscores


def _writing(lines: Lines, by_line: dict[str, Column]) -> Iterator[tuple[str, Column]]:
    misc = by_line.get("misc") or Column.empty(len(lines))
    glued = misc.where(misc.values.str.contains(NO_SPACE, literal=True))
    # The words of a token such as "don't" are written together if they add up to it.
    bounds = lines.columns["id"].texts(lines.ranges).str.extract_groups(r"(\d+)-(\d+)")
    first, last = (
        part.cast(pl.Int64, strict=False).fill_null(0) for part in bounds.struct.unnest()
    )
    sizes = np.clip((last - first + 1).to_numpy(), 0, np.minimum(len(lines) - 1 - lines.ranges, 20))
    token, parts = ranges(lines.ranges + 1, sizes)
    length = by_line["form"].values.str.len_bytes().to_numpy()[by_line["form"].codes]
    adds_up = np.bincount(token, length[parts], len(sizes)) == length[lines.ranges]
    glued[parts] = adds_up[token]
    glued[lines.ranges + sizes] = glued[lines.ranges]
    yield SPACING, Column(glued.astype(np.intp), pl.Series([" ", ""]))
    if len(fused := lines.ranges[~adds_up & (sizes > 1)]):
        codes = np.zeros(len(lines), dtype=np.intp)
        codes[parts[(~adds_up & (sizes > 1))[token]]] = 1
        codes[fused + 1] = 2 + np.arange(len(fused))
        yield FUSED, Column(codes, pl.concat([pl.Series([None, ""]), by_line["form"].texts(fused)]))


def _sentences(lines: Lines, words: Rows) -> pl.DataFrame:
    starts = np.flatnonzero(lines.word_id[words] == 1)
    blocks = lines.block[words[starts]]
    rows, sent_ids = lines.comment_values("sent_id", separator="[= ]")
    named = np.full(len(lines.block_starts), len(sent_ids))
    named[lines.block[rows]] = np.arange(len(rows))
    # An invalid sentence passes the start of its document on to the next.
    opening = blocks.searchsorted(lines.block[lines.comments_on("newdoc", r"(?:[\s=]|_id)")[0]])
    return pl.DataFrame(
        {
            "opens_document": marked(opening, len(blocks) + 1)[:-1],
            "line": lines.number(lines.block_starts[blocks]),
            "length": np.diff(starts, append=len(words)),
            "sent_id": sent_ids.extend_constant(None, 1).gather(named[blocks]),
        }
    )
