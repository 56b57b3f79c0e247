"""Find the invalid sentences of a chunk, and say what is wrong with each."""

from collections.abc import Callable, Collection, Mapping

import numpy as np

from lexc.arrays import NO_ROW, Mask, Rows, first_of_each, run_starts
from lexc.conllu.lines import Lines
from lexc.conllu.tokens import MAX_SENTENCE_WORDS, Column, Fault, words_in_cycles

_NEEDED_FOR = {"head": "parsed", "deprel": "parsed", "upos": "tagged"}


class Validation:
    """Checks the lines of a chunk. Only the first fault of a sentence is reported.

    `columns` has an entry for every line. `head` is a line's HEAD, or `NO_ROW` if no number.
    """

    def __init__(
        self, lines: Lines, columns: Mapping[str, Column], head: Rows, required: Collection[str]
    ) -> None:
        self._lines = lines
        self._columns = columns
        self._head = head
        self._words = np.flatnonzero(lines.is_word)
        self._invalid = np.zeros(len(lines.block_starts), dtype=bool)
        self.faults: list[Fault] = []
        self._check_lines()
        self._check_numbering()
        self.is_complete = all(name in columns for name in _NEEDED_FOR)
        for name in sorted(_NEEDED_FOR.keys() & columns.keys()):
            if len(empty := np.flatnonzero(self._empty(name) & lines.is_word)):
                self.is_complete = False
                if name in required:
                    self._report_empty(name, empty)
        self._check_heads()
        self.faults.sort(key=lambda fault: fault.line)

    def valid_words(self) -> Rows:
        if not self.faults:
            return self._words
        return self._words[~self._invalid[self._lines.block[self._words]]]

    def _report(self, rows: Rows, describe: Callable[[int], tuple[str, str]]) -> None:
        rows = rows[~self._invalid[self._lines.block[rows]]]
        rows = rows[first_of_each(self._lines.block[rows], by=(rows,))]
        self._invalid[self._lines.block[rows]] = True
        for row, line in zip(rows.tolist(), self._lines.number(rows).tolist(), strict=True):
            self.faults.append(Fault(line, *describe(row)))

    def _check_lines(self) -> None:
        lines = self._lines
        short = self._words[lines.widths[self._words] < len(lines.names)]
        words_before = np.cumsum(lines.is_word)
        block_start = lines.block_starts[lines.block[lines.comments]] - 1
        late_comments = lines.comments[words_before[lines.comments] > words_before[block_start]]
        self._report(np.concatenate((lines.strays, short, late_comments)), self._describe_line)

    def _describe_line(self, row: int) -> tuple[str, str]:
        lines = self._lines
        text = lines.text(row)
        fields, wanted = text.split("\t"), len(lines.names)
        if text.lstrip().startswith("#"):
            return "a comment follows a word", "put a blank line before each sentence's comments"
        if len(fields) == 1 and len(text.split()) >= wanted and text.split()[0].isdecimal():
            return "the columns are parted by spaces", "CoNLL-U parts them with tabs"
        if lines.is_word[row]:
            return (
                f"the line has {len(fields)} columns, not {wanted}",
                "write `_` in an empty column",
            )
        if len(fields) >= wanted and not text.startswith('"#'):
            word_id = fields[lines.names.index("id")]
            return f"ID `{_shortened(word_id)}` is not a word's number", ""
        if text.startswith('"#'):
            return "a spreadsheet has put this comment in quotes", "save the file without quoting"
        if row - 1 in lines.comments:
            return "the line is neither a word nor a comment", "a comment has to stay on one line"
        return (
            f"`{_shortened(text)}` is not a CoNLL-U line",
            "raw text has to be parsed: add `--parser spacy:en_core_web_sm` or `stanza:hu`",
        )

    def _check_numbering(self) -> None:
        words, written = self._words, self._lines.word_id
        position = np.arange(len(words))
        first = np.maximum.accumulate(np.where(run_starts(self._lines.block[words]), position, 0))
        expected = np.zeros(len(self._lines), dtype=np.intp)
        expected[words] = position - first + 1

        def describe(row: int) -> tuple[str, str]:
            hint = "put a blank line before each sentence" if written[row] == 1 else ""
            return f"word {written[row]} stands where word {expected[row]} should", hint

        self._report(words[written[words] != expected[words]], describe)
        self._report(
            words[written[words] > MAX_SENTENCE_WORDS],
            lambda _: (f"the sentence has more than {MAX_SENTENCE_WORDS:,} words", ""),
        )

    def _empty(self, name: str) -> Mask:
        column = self._columns[name]
        return column.where(column.values.is_null())

    def _report_empty(self, name: str, empty: Rows) -> None:
        if len(empty) == len(self._words):
            fault = f"no word has a {name.upper()}", f"the rules need a {_NEEDED_FOR[name]} corpus"
        else:
            fault = f"the word has no {name.upper()}", ""
        self._report(empty, lambda _: fault)

    def _check_heads(self) -> None:
        lines, head = self._lines, self._head
        if "head" not in lines.names:
            return
        unread = self._words[head[self._words] == NO_ROW]
        if len(unread):
            written = self._columns["head"].texts(np.arange(len(lines)))
            self._report(
                unread[~self._empty("head")[unread]],
                lambda row: (f"HEAD `{_shortened(written[row])}` is not a word's number", ""),
            )
        length = np.bincount(lines.block[self._words], minlength=len(self._invalid))
        self._report(
            self._words[head[self._words] > length[lines.block[self._words]]],
            lambda row: (
                f"HEAD {head[row]} is outside this sentence of {length[lines.block[row]]} words",
                "",
            ),
        )
        words = self.valid_words()
        cyclic = words_in_cycles(head_rows(lines.word_id[words], head[words]), MAX_SENTENCE_WORDS)
        self._report(
            words[cyclic],
            lambda row: (f"word {lines.word_id[row]} is in a cycle: its heads lead back to it", ""),
        )


def head_rows(word_id: Rows, head_id: Rows) -> Rows:
    """Turn HEAD numbers into rows, for words that make up whole sentences."""
    return np.where(head_id > 0, np.arange(len(word_id)) - word_id + head_id, NO_ROW)


def _shortened(text: str) -> str:
    return text if len(text) <= 30 else text[:29] + "…"
