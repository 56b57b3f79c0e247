"""A text is not counted twice unremarked, and sentences that merely recur all count."""

import pytest

from helpers import clause, pack, write
from lexc import api
from lexc.errors import LexcError, LexcWarning

RULES = "slot obj { v -[obj]-> arg }"


def text(numbers, prefix="s"):
    """Sentences of five words, which have a `sent_id` unless there is no prefix."""
    return "".join(
        (f"# sent_id = {prefix}{n}\n" if prefix else "")
        + clause("give", f"nsubj=who{n}", "obj", "obl:to")
        for n in numbers
    )


def clauses(*texts, **reading):
    files = [write(f"{name}.conllu", content) for name, content in zip("abc", texts, strict=False)]
    return len(api.match(pack(RULES), files, **reading))


@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        ([*range(40)] * 2, "40 of its 40"),
        ([*range(40)] * 3, "40 of its 40"),
        (sorted([*range(40)] * 2), "40 of its 40"),
        ([*range(40), *range(39, -1, -1)], "40 of its 40"),
        ([*range(40), *range(10, 16)], "6 of its 40"),
        ([1, 2, 1, 2], "2 of its 2"),
    ],
    ids=["twice", "thrice", "each twice", "backwards", "a passage", "short"],
)
def test_a_file_with_its_text_twice_under_the_same_ids_is_refused(numbers, message):
    with pytest.raises(LexcError, match=f"a.conllu has {message} sentences twice"):
        clauses(text(numbers))
    with pytest.raises(LexcError, match=f"b.conllu has {message} sentences twice"):
        clauses(text(range(100, 110)), text(numbers))


@pytest.mark.parametrize("command", [("build", "ud"), ("survey",), ("features", "en")])
def test_every_command_refuses_it_from_the_cache_too(command, lexc):
    corpus = write("a.conllu", text(range(10)) * 2)
    for _ in range(2):
        assert "twice" in lexc(*command, corpus, code=2).err


@pytest.mark.parametrize("prefixes", [("s", "t"), ("", "")])
def test_a_passage_that_is_repeated_under_other_ids_is_remarked(prefixes):
    with pytest.warns(LexcWarning, match="a.conllu: whole passages stand twice"):
        clauses("".join(text(range(20), prefix) for prefix in prefixes))


def test_files_that_are_mostly_the_same_are_refused():
    with pytest.raises(LexcError, match=r"70 of the 100 .* of a.conllu are also in b.conllu"):
        clauses(text(range(100)), text(range(30, 130), "t"))


@pytest.mark.parametrize(("size", "shared"), [(10, 7), (100, 20), (5, 3)])
def test_a_smaller_overlap_is_remarked_with_its_size(size, shared):
    later = range(size - shared, 2 * size - shared)
    with pytest.warns(LexcWarning, match=f"{shared} of the {size} .* count twice$"):
        clauses(text(range(size)), text(later, "t"))


@pytest.mark.filterwarnings("error")
def test_a_subcorpus_may_choose_one_of_two_copies():
    first, second = (f"# newdoc\n# meta::by = {name}\n{text(range(20))}" for name in "xy")
    assert clauses(first + second, where="meta.by = x") == 20
    assert clauses(first, second, where="meta.by = y") == 20


@pytest.mark.filterwarnings("error")
def test_formulas_and_ids_that_start_afresh_all_count():
    letters = (
        text([n]).replace(f"= s{n}", "= 1") + text([1000 + n % 3]).replace("= s100", "= 2.")
        for n in range(60)
    )
    assert clauses("".join(letters)) == 120
