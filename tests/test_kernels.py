"""The reader's compiled loops, against plain Python on random bytes."""

from pathlib import Path
from random import Random

import numpy as np
import pytest

from lexc.conllu.chunks import KERNELS, PADDING, Chunk, Text
from lexc.conllu.lines import fields_of
from lexc.errors import LexcError
from lexc.system import native

PIECES = [*"\t\t\t\t\n\n\r #_ab\0é語", "abcdefgh", "abcdefg", "\U0001f600", "x" * 70]


def random_text(random):
    return "".join(random.choices(PIECES, k=random.choice([1, 5, 60, 2000]))) + "\n"


def chunk_of(content, random):
    """What follows a text in memory is anything."""
    beyond = bytes(random.choices(b"\t\na\xff", k=PADDING))
    return Chunk(Text(np.frombuffer(content + beyond, np.uint8), len(content)), 1, 0)


def plain_columns(lines, count):
    rows = [[] if line[:1] == "#" and "\t" not in line else line.split("\t") for line in lines]
    padded = [(row + [""] * count)[:count] for row in rows]
    return [
        [field.rstrip("\r") or None for field in column] for column in zip(*padded, strict=True)
    ]


@pytest.mark.mostly_long
@pytest.mark.parametrize("rounds", [60, 3000])
def test_fields_are_those_that_splitting_gives(rounds):
    for random in map(Random, range(rounds)):
        text = random_text(random)
        groups = random.choices([1, 1, 2, 5], k=random.randint(1, 4))
        fields = fields_of(chunk_of(text.encode(), random), Path("f"), groups)
        lines = ["", *text.split("\n")[:-1]]
        rows = np.arange(len(lines))
        assert fields.lines(rows).to_list() == lines
        assert fields.widths.tolist() == [line.count("\t") + 1 for line in lines]
        columns = [column.texts(rows).to_list() for column in fields.columns()]
        assert columns == plain_columns(lines, sum(groups))


def test_more_distinct_values_than_expected():
    lines = ["\t".join(f"{row}.{column}" for column in range(9)) for row in range(3000)]
    fields = fields_of(chunk_of("\n".join(lines).encode(), Random(0)), Path("f"), [1] * 9)
    columns = [column.texts(np.arange(1, 3001)).to_list() for column in fields.columns()]
    assert columns == plain_columns(lines, 9)


@pytest.mark.mostly_long
@pytest.mark.parametrize("rounds", [200, 5000])
def test_only_utf8_is_read(rounds):
    outcomes = set()
    for random in map(Random, range(rounds)):
        content = bytearray(random_text(random)[-90:].encode())
        content[random.randrange(len(content))] = random.choice(b"a\x80\xc3\xed\xff")
        is_utf8 = content.decode(errors="replace").encode() == content
        outcomes.add(is_utf8)
        chunk = chunk_of(bytes(content), random)
        if is_utf8:
            fields_of(chunk, Path("f"), [1])
        else:
            with pytest.raises(LexcError, match="is not UTF-8"):
                fields_of(chunk, Path("f"), [1])
    assert outcomes == {True, False}


def test_a_kernel_refuses_an_array_of_another_type():
    with pytest.raises(TypeError, match="takes"):
        KERNELS.run("count_byte", np.zeros(99, np.int32), 1, 0)


@pytest.mark.long
def test_damaged_machine_code_is_compiled_again():
    from lexc.conllu import kernels

    source = Path("kernels.py")
    source.write_text("")
    compilations = []
    for damage in (b"", b"", b"damage"):
        for kept in Path("__pycache__").glob("*.zip"):
            content = kept.read_bytes()
            kept.write_bytes(content[:200] + damage + content[200 + len(damage) :])
        loaded = native.Kernels(source, lambda: compilations.append(1) or kernels)
        assert loaded.run("count_byte", Text.of(b"a\tb\t").padded, 4, ord("\t")) == 2
    assert len(compilations) == 2
