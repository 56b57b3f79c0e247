"""Survey a corpus, and write a pack for it: a starter, or one in place of a bundled pack."""

import os
import re
import shutil
import tempfile
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import chain, count
from pathlib import Path

import polars as pl

from lexc.authoring.audit import audit_pack
from lexc.authoring.query import Search, corpus_labels, declaration, each_shard
from lexc.authoring.test_run import as_test, test_files
from lexc.authoring.word_lists import Row, Translator, word_lists
from lexc.conllu.shard_tasks import ShardPlace
from lexc.conllu.tokens import ALL_COLUMNS, Tokens
from lexc.corpus.corpus import Corpus
from lexc.errors import LexcError, UnsettledWarning, choices_for
from lexc.match.label_schemes import UD, UD_LABELS, bundled_rules, check_labels
from lexc.match.matcher import Matcher
from lexc.match.queries import count_matches, find_matches, merged_counts, ud_questions
from lexc.match.solver import Solver
from lexc.model.compiler import compile_pack, compiled
from lexc.model.packs import Pack, bundled_pack, bundled_packs, table_file
from lexc.model.parser import literal, parse
from lexc.model.patterns import ANY_SUBTYPE, META
from lexc.model.rule_set import RuleSet
from lexc.model.source import Findings, Source, Syntax
from lexc.system.outputs import check_outside_versions
from lexc.system.text import read_text
from lexc.valency.analysis import Analysis

_FOR_INIT = "init: "
_TESTS = 6
_SHORTEST_TEST = 4
_WIDTH = 100
_CORPUS_LABELS = "corpus-labels.rules"


@dataclass(frozen=True)
class Survey:
    """Each table has `key`, `count`, `after` (how many follow the verb), `example`, `sent_id`.

    `metadata` has a key and one of its values under `key`, and a `count` of sentences.
    """

    verbs: int
    tables: dict[str, pl.DataFrame]
    metadata: pl.DataFrame


def take_survey(corpus: Corpus, *, for_init: bool = False) -> Survey:
    questions = {
        name.removeprefix(_FOR_INIT): question
        for name, question in ud_questions("survey.tsv").items()
        if ": " not in name or (for_init and name.startswith(_FOR_INIT))
    }
    pack = bundled_pack(UD) if for_init else UD_LABELS
    rules = compile_pack(pack, list(questions.values())).or_raise()
    ud = bundled_rules(UD)

    def work(solver: Solver, place: ShardPlace) -> list[pl.DataFrame]:
        check_labels(ud, ud.declared, solver.tokens, place.path)
        return [count_matches(q, find_matches(q, solver), solver) for q in rules.queries]

    counts = map(merged_counts, zip(*each_shard(rules, corpus, work), strict=True))
    tables = dict(zip(questions, counts, strict=True))
    metadata = pl.DataFrame() if for_init else _metadata_counts(corpus)
    return Survey(int(tables.pop("verbs")["count"].sum()), tables, metadata)


def _metadata_counts(corpus: Corpus) -> pl.DataFrame:
    keys = [META + key for key in corpus.metadata().keys if key != "sent_id"]

    def work(tokens: Tokens, _: ShardPlace) -> pl.DataFrame:
        values = tokens.sentences.select(keys).unpivot().drop_nulls()
        return values.group_by(pl.all()).agg(count=pl.len().cast(pl.Int64))

    return (
        pl.concat(corpus.shards(also=keys).map(work))
        .group_by("variable", "value")
        .sum()
        .sort(pl.col("variable").cast(pl.Enum(keys)), -pl.col("count"), "value")
        # One file with one document is not worth saying.
        .filter(
            ~pl.col("variable").is_in(["meta.file", "meta.doc"]) | (pl.len().over("variable") > 1)
        )
        .select(key=pl.concat_list("variable", "value"), count="count", after=pl.lit(0, pl.Int64))
    )


class _Facts:
    """What the templates can ask of the survey. A section is the name of one of its queries."""

    def __init__(self, survey: Survey) -> None:
        self._tables = survey.tables
        self.verbs = survey.verbs

    def _rows(self, section: str, key: str | None) -> pl.DataFrame:
        """The rows whose first field is `key`. A relation ending in `:*` has any subtype."""
        if key is None:
            return self._tables[section]
        first = pl.col("key").list.first()
        if key.endswith(ANY_SUBTYPE):
            first = first.str.split(":").list.first()
        return self._tables[section].filter(first == key.removesuffix(ANY_SUBTYPE))

    def count(self, section: str, key: str | None = None) -> int:
        return int(self._rows(section, key)["count"].sum())

    def share_after(self, section: str, key: str | None = None) -> float:
        """Of the matches, those whose second node follows their first."""
        return int(self._rows(section, key)["after"].sum()) / max(1, self.count(section, key))

    def counts(self, section: str, key: str | None = None) -> dict[str, int]:
        """By the first field, or by the second where `key` gives the first; commonest first."""
        rows = self._rows(section, key).group_by(value=pl.col("key").list.get(int(key is not None)))
        counted = rows.agg(pl.sum("count")).drop_nulls()
        return dict(counted.sort("count", "value", descending=[True, False]).rows())

    def example(self, section: str, key: str | None = None) -> str:
        words = self._rows(section, key)["example"][0].split()
        return f"{self.count(section, key):,}, as in {' '.join(words)}"


def write_starter(
    language: str, corpus: Corpus, output: str | Path | None, from_scratch: bool, like: str | None
) -> list[Path]:
    """Write a pack. What the survey cannot settle is a warning, and a comment at its top."""
    if not re.fullmatch(r"\w[\w-]*", language):
        raise LexcError(f"`{language}` is no language code", "write as in `lexc init fr CORPUS`")
    folder = Path(output or language).expanduser()
    check_outside_versions(folder)
    if folder.is_file() or any(folder.glob("*.rules")) or (folder / "tests.conllu").exists():
        message = f"{folder} is in the way, and would be overwritten"
        raise LexcError(message, "name another with `-o`")
    related = _related_pack(like, from_scratch)
    survey = take_survey(corpus, for_init=True)
    if not survey.verbs:
        raise LexcError("the corpus has no word with the tag `VERB`")
    facts = _Facts(survey)
    is_bundled = bool(related) or (language in bundled_packs() and not from_scratch)
    if related:
        texts = _translated(related, language, corpus)
    else:
        template = "extension.jinja" if is_bundled else "starter.jinja"
        texts = {"frames.rules": rendered(template, language=language, corpus=facts)}
    texts["labels.rules"] = labels_file(corpus_labels(corpus))
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in texts.items():
            Path(scratch, name).write_text(text, encoding="utf-8")
        texts["tests.conllu"] = _tests_file(compiled(Pack(Path(scratch)), corpus.warn), corpus)
        audit = audit_pack(Pack(Path(scratch)), corpus, ())
    paragraphs = rendered(
        "unsettled.jinja", corpus=facts, is_bundled=is_bundled, **asdict(audit)
    ).split("\n\n")
    unsettled = [" ".join(text.split()) for text in paragraphs if text.strip()]
    notes = (_comment(f"To settle: {text}") + "\n\n" for text in unsettled)
    texts["frames.rules"] = "".join(notes) + texts["frames.rules"]
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    for text in unsettled:
        corpus.warn(UnsettledWarning(text))
    return [folder / name for name in texts]


def _related_pack(name: str | None, from_scratch: bool) -> Pack | None:
    if name is None:
        return None
    if from_scratch:
        raise LexcError("`--like` starts from a pack, and `--from-scratch` from none", "give one")
    if name not in bundled_packs():
        raise LexcError(f"no bundled pack is called `{name}`", *choices_for(name, bundled_packs()))
    return bundled_pack(name)


def _translated(related: Pack, language: str, corpus: Corpus) -> dict[str, str]:
    """Return the files of a pack that imports the related one, and has word lists of its own."""
    question = ud_questions("survey.tsv")["like: company"]
    rules = compile_pack(UD_LABELS, [question]).or_raise()
    company = merged_counts(Search(rules, question.by, corpus).shard_counts())
    lists = list(word_lists(related))
    translations = list(map(Translator(company, lists).translate, lists))
    return {
        "frames.rules": rendered("like.jinja", language=language, pack=related.name),
        "words.rules": rendered("words.jinja", pack=related.name, lists=translations),
    }


def rendered(template: str, **values: object) -> str:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        extensions=["jinja2.ext.do"],
    )
    environment.filters |= {"literal": literal, "members": _members, "comment": _comment}
    environment.filters |= {"rows": _rows, "lines": _lines}
    return environment.from_string(read_text(bundled_pack(UD).path / template)).render(values)


def _comment(text: str) -> str:
    """A corpus's words stay inside the comment, whatever line breaks they hold."""
    return textwrap.fill(
        " ".join(text.split()),
        _WIDTH,
        initial_indent="# ",
        subsequent_indent="# ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def _members(values: Iterable[str]) -> str:
    return _wrapped("{" + ", ".join(map(literal, sorted(values))) + "}", _WIDTH - 25)


def _rows(rows: Iterable[Row]) -> str:
    """Write the members of a set or table, each with its comma."""
    cells = ([literal(cell) for cell in row] for row in rows)
    return " ".join(f"({', '.join(row)})," if row[1:] else f"{row[0]}," for row in cells)


def _lines(members: str) -> list[str]:
    return [line.strip() for line in _wrapped(members, _WIDTH - 2).splitlines()]


def _wrapped(statement: str, width: int = _WIDTH) -> str:
    """A line may end after a comma, and nowhere else: not in quotes either."""
    glued = re.sub(
        r'"(?:[^"\\]|\\.)*"|\([^"()]*\)|(?<!,) ',
        lambda found: found[0].replace(" ", "\0"),
        statement,
    )
    return textwrap.fill(
        glued, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    ).replace("\0", " ")


def labels_file(labels: dict[str, set[str]]) -> str:
    known = bundled_rules(UD).declared
    labels["upos"] -= known.tags
    labels["deprel"] -= known.relations
    statements = (declaration(n, values) for n, values in labels.items() if values or " " in n)
    head = "# The labels that this corpus has. Rules can name only these and UD's own."
    return "\n".join([head, "", "import ud/grammar/labels", "", *map(_wrapped, statements), ""])


def _tests_file(rules: RuleSet, corpus: Corpus) -> str:
    """A short sentence for each of the commonest frames of the first shard."""
    analysis = Analysis(rules, corpus, also=ALL_COLUMNS)
    matcher = Matcher(rules)

    def choose(tokens: Tokens, place: ShardPlace) -> list[Tokens]:
        clauses = matcher(tokens, place).clauses
        length = pl.Series(tokens.lengths).gather(clauses["sentence"])
        is_fragment = pl.col("length") < _SHORTEST_TEST
        chosen = (
            clauses.with_columns(length=length)
            .sort(is_fragment, pl.len().over("sentence"), "length", "sentence")
            .group_by("shape")
            .agg(pl.len(), pl.first("sentence"))
            .sort("len", "shape", descending=[True, False])["sentence"]
            .unique(maintain_order=True)
        )
        return [tokens.only(n) for n in chosen[:_TESTS]]

    head = "These sentences keep their corpus's licence. Correct what they expect, then the rules."
    sentences: list[Tokens] = next(filter(None, list(analysis.shards.map(choose))), [])
    return f"# {head}\n" + "".join(as_test(analysis, sentence)[0] for sentence in sentences)


def named_paths(source: Source) -> Iterator[Syntax]:
    """Yield the paths of what a rule file imports, and of its tables."""
    for statement in parse(source, Findings()).statements:
        if statement.kind == "import" and statement[0].kind == "STRING":
            yield statement[0]
        elif table := table_file(statement):
            yield table


def free_pack_folder(root: Path, lexicon: str) -> Path:
    names = chain([f"{lexicon}-rules"], (f"{lexicon}-rules-{number}" for number in count(2)))
    return next(path for path in map(root.joinpath, names) if not os.path.lexists(path))


def write_own_pack(bundled: Pack, corpus: Corpus, folder: Path, *, as_copy: bool) -> Pack:
    """Write a pack that gives the same clauses, and can name any label that the corpus has.

    It imports the bundled pack, and so gains what later releases add, unless it is `as_copy`.
    """
    labels = labels_file(corpus_labels(corpus))
    folder.mkdir()
    if as_copy:
        for file in _files_of(bundled):
            copy = folder / file.relative_to(bundled.path)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
    else:
        text = rendered("extension.jinja", language=bundled.name)
        (folder / "frames.rules").write_text(text, encoding="utf-8")
    (folder / _CORPUS_LABELS).write_text(labels, encoding="utf-8")
    return Pack(folder)


def _files_of(pack: Pack) -> Iterator[Path]:
    """What it imports by name stays bundled, even from its own subfolders."""
    yield from test_files(pack)
    waiting = pack.files
    while waiting:
        file = waiting.pop()
        yield file
        if file.suffix == ".rules":
            for written in named_paths(Source(file.name, read_text(file))):
                waiting += Pack(file.parent / written.text).files
