"""Compile a pack: load it, check it, and freeze it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lexc.errors import LexcError, Warn
from lexc.model.description_reader import read_mistakes, read_priors, read_text_rules, read_wording
from lexc.model.frame_reader import FrameReader, read_filter
from lexc.model.frames import HEADS, VERB, VERB_POSITION
from lexc.model.names import Names, Sets
from lexc.model.packs import Loaded, Pack, Statement, load
from lexc.model.parser import parse
from lexc.model.pattern_reader import Definitions, overload
from lexc.model.patterns import DERIVED
from lexc.model.query_reader import QueryReader, Question
from lexc.model.replacements import check_replacements
from lexc.model.rule_set import Definition, RuleSet
from lexc.model.rules import SURFACE, HeadwordLink, SlotRule, Table
from lexc.model.source import Code, Diagnostic, Findings, RuleError, Source, Span, Syntax
from lexc.model.stored_packs import PackInputs, StoredPack, recall_pack, store_pack
from lexc.model.text_reader import read_feature, read_table_statement
from lexc.model.tree_rule_reader import TreeRuleReader
from lexc.model.vocabulary import Vocabulary


class NamedPatterns:
    """Gathers each named pattern from its statement and the branches that `+=` adds to it."""

    def __init__(self, names: Names) -> None:
        statements = names.loaded.of_kind("pattern")
        plain = [s for s in statements if not s.syntax.find("extends")]
        self.additions = [
            s for s in statements if s.syntax.find("extends") and not _is_replaced(s, statements)
        ]
        self.defined = names.definitions(plain)
        # A pattern with other parameters is no replacement: imported rules keep their own.
        for statement in plain:
            name, count = _signature(statement)
            if count != len(_parameters(self.defined[name])):
                self.defined.setdefault(overload(name, count), statement)
        self.whole = {name: statement.syntax for name, statement in self.defined.items()}
        for addition in self.additions:
            self._extend(names, addition)

    @property
    def parameter_counts(self) -> dict[str, int]:
        return {name: len(_parameters(statement)) for name, statement in self.defined.items()}

    def _extend(self, names: Names, addition: Statement) -> None:
        written = addition.syntax[0]
        parameters = _parameters(addition)
        name = overload(written.text, len(parameters))
        name = name if name in self.defined else written.text
        hint = "`+=` adds a branch to a pattern that exists"
        if not names.require(Code.UNKNOWN_PATTERN, "pattern", name, written.span, self.whole, hint):
            return
        base = self.whole[name]
        if parameters != _parameters(self.defined[name]):
            names.findings.add(
                Code.WRONG_WIDTH,
                addition.syntax[1].span,
                f"a branch of `{written.text}` needs the same nodes as the pattern",
                f"write `{written.text}{base[1].span.text}`",
                other_place=base[1].span,
            )
            return
        span = addition.syntax[-1].span
        either = Syntax("either", span, (*_branches(base[-1]), *_branches(addition.syntax[-1])))
        block = Syntax("block", span, (either,))
        self.whole[name] = replace(base, children=(*base.children[:-1], block))


def _is_replaced(addition: Statement, statements: list[Statement]) -> bool:
    """A pattern that replaces an imported one also replaces the branches that came with it."""
    namesakes = [s for s in statements if s.is_definition and _signature(s) == _signature(addition)]
    return (
        len(namesakes) > 1
        and namesakes[0].pack != addition.pack
        and statements.index(namesakes[0]) < statements.index(addition)
    )


def _signature(statement: Statement) -> tuple[str, int]:
    return statement.syntax[0].text, len(_parameters(statement))


def _parameters(statement: Statement) -> list[str]:
    return [parameter.text for parameter in statement.syntax[1]]


def _branches(block: Syntax) -> list[Syntax]:
    return list(block[0]) if [clause.kind for clause in block] == ["either"] else [block]


@dataclass(frozen=True)
class Compiled:
    """`rules` are those for verbs, or None if any diagnostic is an error."""

    rules: RuleSet | None
    diagnostics: list[Diagnostic]

    def or_raise(self) -> RuleSet:
        if self.rules is None:
            raise RuleError(self.diagnostics)
        return self.rules


def compiled(pack: Pack, warn: Warn, *, needs_predicate: bool = True) -> RuleSet:
    """Compile a pack, raising its errors and passing on its warnings."""
    outcome = compile_pack(pack)
    rules = outcome.or_raise()
    if needs_predicate and not (rules.whole or rules).predicates:
        job = "pairs slots" if rules.correspondences else "converts labels"
        option = "correspondences" if rules.correspondences else "scheme"
        raise LexcError(
            f"`{pack.name}` only {job}: no rule says which words are predicates",
            f"name it with `--{option}`, beside a pack of frames",
        )
    for diagnostic in outcome.diagnostics:
        warn(diagnostic)
    return rules


def _compiled_once(pack: Pack) -> Compiled:
    """Compile a pack of saved files, or fetch it from the cache."""
    stored = recall_pack(pack)
    if stored:
        return Compiled(stored.rules, stored.warnings)
    findings = Findings()
    loaded = load(pack, findings)
    inputs = PackInputs.of(loaded)
    outcome = compile_loaded(pack, loaded, findings)
    if outcome.rules:
        store_pack(pack, StoredPack(inputs, outcome.rules, outcome.diagnostics))
    return outcome


def compile_pack(
    pack: Pack, questions: Sequence[Question] = (), declarations: str = ""
) -> Compiled:
    """Compile a pack and any queries, which may use the labels of further `declarations`."""
    if not (pack.texts or questions or declarations):
        return _compiled_once(pack)
    findings = Findings()
    loaded = load(pack, findings)
    if declarations:
        further = parse(Source("the corpus's labels", declarations), findings).statements
        loaded.statements += [Statement(syntax, pack.path, pack) for syntax in further]
    return compile_loaded(pack, loaded, findings, questions)


def compile_loaded(
    pack: Pack, loaded: Loaded, findings: Findings, questions: Sequence[Question] = ()
) -> Compiled:
    """Compile a pack's statements. This adds to the `loaded` sources and to the `findings`."""
    check_replacements(loaded, findings)
    names = Names(loaded, findings)
    sets = Sets(names)
    vocabulary = Vocabulary(names, sets)
    named = NamedPatterns(names)
    definitions = Definitions(names, sets, vocabulary, named.parameter_counts, _renamed(names))
    for name, statement in names.defined("table_statement").items():
        definitions.tables[name] = read_table_statement(statement.syntax, definitions)
    rules = _rule_set(pack, definitions, named, questions)
    may_have_none = questions or loaded.of_kind("input", "correspond")
    if not (rules.predicates or may_have_none or loaded.import_failed or loaded.unparsed_words):
        message = "no rule says which words are predicates"
        hint = "add `import ud`, or a `predicate` rule"
        findings.add(Code.NO_PREDICATE, Span(loaded.sources[0], 0, 0), message, hint)
    if findings.error_count:
        return Compiled(None, findings.in_file_order())
    _warn_unused(sets.defined, sets.used, pack, findings)
    attributes = {DERIVED + s.syntax[0].text: s for s in loaded.of_kind("attribute")[::-1]}
    _warn_unused(named.defined | attributes, set(rules.patterns), pack, findings)
    return Compiled(rules.only([VERB]), findings.in_file_order())


def _rule_set(
    pack: Pack, definitions: Definitions, named: NamedPatterns, questions: Sequence[Question]
) -> RuleSet:
    names = definitions.names
    trees = TreeRuleReader(definitions)
    rewrites = trees.rewrites()
    predicates = trees.predicates()
    claims = trees.claims()
    types = trees.types()
    labels = trees.labels()
    slots = [rule for rule in claims if isinstance(rule, SlotRule)]
    slot_types = {rule.default_type for rule in slots} | {rule.type for rule in types}
    sequences = FrameReader(names, definitions.sets, slot_types)
    frames = sequences.frames()
    language = names.single("language")
    features = names.defined("feature").values()
    return RuleSet(
        pack=pack,
        name=pack.name,
        language=language[0].text if language else None,
        declared=definitions.vocabulary.declared,
        input=definitions.vocabulary.input,
        order=_order(definitions, slots, VERB),
        orders={other: _order(definitions, slots, other) for other in HEADS if other != VERB},
        rewrites=rewrites,
        predicates=predicates,
        claims=claims,
        types=types,
        resolutions=trees.resolutions(),
        labels=labels,
        senses=trees.senses(sequences),
        cues=trees.cues(),
        construction_rules=trees.construction_rules(),
        features=tuple(read_feature(s.syntax, definitions, trees.slots) for s in features),
        queries=tuple(filter(None, map(QueryReader(definitions, trees.slots).read, questions))),
        vector=_known(names, "label", names.single("vector"), {rule.label for rule in labels}),
        repairs=sequences.repairs(),
        constraints=sequences.constraints(),
        frames=frames,
        alternations=sequences.alternations(frames),
        filter=read_filter(names.single("filter"), names),
        pair=tuple(word.text for word in names.single("pair") or ()),
        correspondences=sequences.correspondences(),
        links=_links(names, definitions.sets, definitions.tables),
        mistakes=read_mistakes(names, definitions.sets),
        priors=read_priors(names, definitions.sets),
        text=read_text_rules(names),
        wording=read_wording(names, definitions.sets),
        tables=definitions.tables,
        # These come last, as they depend on what the rules have used.
        patterns=trees.patterns(named.whole),
        definitions=_definitions(names, definitions.sets, named),
        sources=tuple(dict.fromkeys(names.loaded.sources)),
    )


def _renamed(names: Names) -> dict[str, tuple[str, str | None]]:
    slots = {statement.syntax[0].text for statement in names.loaded.of_kind("slot")}
    renamed = {}
    for name, statement in names.defined("rename").items():
        old, new, *usual_type = statement.syntax
        # An imported statement may name a slot that this pack has no rule for.
        if statement.pack == names.loaded.statements[0].pack:
            names.require(Code.UNKNOWN_SLOT, "slot", name, old.span, slots)
        renamed[name] = new.text, usual_type[0].text if usual_type else None
    return renamed


def _links(names: Names, sets: Sets, tables: dict[str, Table]) -> tuple[HeadwordLink, ...]:
    links = []
    for name, statement in names.defined("link_statement").items():
        body = statement.syntax[1]
        if body.kind != "NAME":
            rows = tuple(tuple(value.text for value in row) for row in sets.body(statement))
        elif names.require(Code.UNKNOWN_NAME, "table", body.text, body.span, tables):
            rows = tables[body.text].rows
        else:
            continue
        if any(len(row) != 2 for row in rows):
            message = "a link joins two headwords, so each row needs two values"
            hint = f'write `link {name} = {{(a, b)}}`, or `= table "file.csv" (one, other)`'
            names.findings.add(Code.WRONG_WIDTH, body.span, message, hint)
            continue
        pairs = sorted({(one, other) for one, other in rows if one != other})
        links.append(HeadwordLink(name=name, pairs=tuple(pairs)))
    return tuple(links)


def _definitions(names: Names, sets: Sets, named: NamedPatterns) -> tuple[Definition, ...]:
    """Return the definitions as written, with the rows of their files; so it reads unused sets."""
    sets.check_all()
    found = []
    statements = [*sets.defined.values(), *sets.additions, *named.defined.values()]
    statements += [*named.additions, *names.loaded.of_kind("attribute")]
    # Only features can use the other tables, and a lexicon does not depend on those.
    kinds = ("attribute", "predicate", "slot", "type", "label", "dependent", "fixed")
    rules = names.loaded.of_kind(*kinds)
    looked_up = {name for statement in rules for name in _looked_up(statement.syntax)}
    tables = names.defined("table_statement")
    statements += [statement for name, statement in tables.items() if name in looked_up]
    for syntax in (statement.syntax for statement in statements):
        rows = sets.table_rows.get(syntax.span, [])
        text = "\n".join([syntax.span.text, *(f"# {', '.join(row)}" for row in rows)])
        kind = syntax.kind.removesuffix("_statement")
        found.append(Definition(kind, syntax[0].text, syntax.span, text))
    for category in HEADS:
        if order := names.single("order", category):
            found.append(Definition("order", category, order.span, order.span.text))
    for name, statement in names.defined("rename").items():
        found.append(Definition("rename", name, statement.syntax.span, statement.syntax.span.text))
    return tuple(found)


def _looked_up(syntax: Syntax) -> Iterator[str]:
    if syntax.kind == "lookup":
        yield syntax[0].text
    for part in syntax:
        if part.kind != "block":
            yield from _looked_up(part)


def _known(names: Names, what: str, syntax: Syntax | None, known: set[str]) -> tuple[str, ...]:
    """Return the names that a statement lists, which must be known and differ."""
    code = Code.UNKNOWN_SLOT if what == "slot" else Code.UNKNOWN_NAME
    places: dict[str, Span] = {}
    for word in syntax or ():
        name = SURFACE if word.kind == "GAP" else word.text
        if name in places:
            names.defined_twice(f"the place of `{name}`", word.span, places[name])
        elif word.kind == "GAP" or names.require(code, what, name, word.span, known):
            places[name] = word.span
    return tuple(places)


def _order(definitions: Definitions, rules: list[SlotRule], category: str) -> tuple[str, ...]:
    """Return the order of a frame's slots; `SURFACE` stands for all that it does not name.

    Whatever the category, the predicate's place is `VERB_POSITION`.
    """
    names = definitions.names
    syntax = names.single("order", category)
    words = [word.text for word in syntax or ()]
    if syntax is None or words == ["surface"]:
        return (SURFACE,)
    statement = names.statement(syntax)
    heads = dict.fromkeys(map(HEADS.__getitem__, statement.categories), VERB_POSITION)
    known = {*(rule.slot for rule in rules), *definitions.renamed, *heads}
    # An imported order may name slots that `except` has left out.
    if statement.pack != names.loaded.statements[0].pack:
        known.update(words)
    named = () if words == ["declared"] else _known(names, "slot", syntax, known)
    named = tuple(dict.fromkeys(heads.get(word) or definitions.slot(word) for word in named))
    if SURFACE in named:
        return named
    verb = () if VERB_POSITION in named else (VERB_POSITION,)
    slots = (rule.slot for rule in rules if category in rule.categories)
    return tuple(dict.fromkeys((*verb, *named, *slots)))


def _warn_unused(
    defined: dict[str, Statement], used: set[str], pack: Pack, findings: Findings
) -> None:
    for name, statement in defined.items():
        if name not in used and statement.pack == pack:
            message = f"no rule uses {statement.syntax.kind} `{statement.syntax[0].text}`"
            findings.add(Code.UNUSED, statement.syntax[0].span, message, "use it or remove it")
