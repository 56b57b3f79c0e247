import textwrap
from pathlib import Path

import pytest

from lexc.conllu import chunks
from lexc.corpus.prose import MAX_PASSAGE, paragraphs, sentences_by_line
from lexc.errors import LexcError

PARAGRAPHS = [
    "Chapter One",
    "The well-known café on the quay had closed, and Mr. Holt walked home through the rain. "
    "He met nobody. At the door he looked for his key, found that he had left it on the table, "
    "and sat down on the step to think about what a sensible man would do next.",
    "“Is that you?” called a neighbour.",
]
WRAPPED = [textwrap.fill(paragraph, 60) for paragraph in PARAGRAPHS]


def read(content, encoding="utf-8", how=paragraphs):
    Path("text.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [text for _, text in how(Path("text.txt"), encoding)]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(PARAGRAPHS),
        "\n\n \n".join(PARAGRAPHS) + "\n\n",
        "\n\n".join(WRAPPED),
        "\n".join(WRAPPED),
        "\n\n".join(textwrap.fill(paragraph, 11) for paragraph in PARAGRAPHS),
        "\n\n".join(WRAPPED).replace("\n", "\r\n"),
        "\n\n".join(WRAPPED).replace("\n", "\r"),
        "\t" + "\n".join(PARAGRAPHS).replace(" ", " \u00a0").replace("nobody", "no\u00adbody"),
        "\n".join(PARAGRAPHS).replace("é", "e\u0301").encode("utf-8-sig"),
        "\n".join(PARAGRAPHS).encode("utf-16"),
        ("\ufeff" + "\n".join(PARAGRAPHS)).encode("utf-16-be"),
    ],
    ids=range(11),
)
def test_text_as_really_saved_gives_the_same_paragraphs(content):
    assert read(content) == PARAGRAPHS


def test_an_old_encoding_is_named_never_guessed():
    content = "\n".join(PARAGRAPHS).encode("cp1252")
    with pytest.raises(LexcError, match=r"(?s)text.txt:2: .*--encoding"):
        read(content)
    assert read(content, "windows-1252") == PARAGRAPHS
    assert read("他走了。".encode("gbk"), "gb2312") == ["他走了。"]


def test_wrapped_chinese_gains_no_spaces():
    assert read("他昨天在市\n场买了一条\n鱼。\n") == ["他昨天在市场买了一条鱼。"]


@pytest.mark.parametrize("sentence", ["He met nobody at all. ", "他没有遇到任何人。"])
def test_one_huge_line_is_cut_between_sentences(sentence, monkeypatch):
    whole = read(sentence * 70_000)
    assert max(map(len, whole)) <= MAX_PASSAGE
    assert [passage.replace(sentence.strip(), "").strip() for passage in whole] == [""] * len(whole)
    assert sum(passage.count(sentence.strip()) for passage in whole) == 70_000
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 100_003)
    assert read(sentence * 70_000) == whole


def test_a_line_can_be_a_sentence_but_not_a_book():
    assert read("One. Two\n\nthree\n", how=sentences_by_line) == ["One. Two", "three"]
    with pytest.raises(LexcError, match="too long for a sentence"):
        read("word " * MAX_PASSAGE, how=sentences_by_line)
