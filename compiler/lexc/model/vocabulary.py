"""The attributes, tags and relations that a pack declares."""

from collections.abc import Iterable

from lexc.model.names import Names, Sets, Value
from lexc.model.packs import Pack
from lexc.model.patterns import ANY_SUBTYPE, DEPREL, DERIVED, Attribute
from lexc.model.rules import Labels
from lexc.model.source import Code, Span, Syntax

_CLOSED_COLUMNS = ("upos", "xpos", "deprel")
_SCHEME_COLUMNS = ("upos", "deprel")
_KEYED_COLUMNS = {"feature": "feats", "misc": "misc"}
DECLARABLE = (*_CLOSED_COLUMNS, *_KEYED_COLUMNS, "column")


class Vocabulary:
    def __init__(self, names: Names, sets: Sets) -> None:
        self._names = names
        self._attributes = {
            name: Attribute(column=name) for name in ("form", "lemma", *_CLOSED_COLUMNS)
        } | {"lower": Attribute(column="form", lowered=True)}
        self._values: dict[Attribute, set[str]] = {
            self._attributes[name]: set() for name in _CLOSED_COLUMNS
        }
        self._declarers: dict[str, Pack] = {}
        for statement in names.loaded.of_kind("declare"):
            if name := statement.syntax.find("ATTRIBUTE"):
                self._declarers.setdefault(name.text, statement.pack)
            attribute = self._declare(statement.syntax)
            if attribute and (members := statement.syntax.find("members")):
                declared = self._values.setdefault(attribute, set())
                declared.update(value.text for value in sets.values(members))
        self._derived = self._derived_attributes()
        tags, relations = (self._values[self._attributes[name]] for name in _SCHEME_COLUMNS)
        self.declared = Labels(tags=frozenset(tags), relations=frozenset(relations))
        self.input = self._input(sets)
        tags |= self.input.tags
        relations |= self.input.relations

    def _input(self, sets: Sets) -> Labels:
        found: dict[str, set[str]] = {name: set() for name in _SCHEME_COLUMNS}
        for column, members in (s.syntax for s in self._names.loaded.of_kind("input")):
            if self._names.require(Code.BAD_DECLARATION, "column", column.text, column.span, found):
                found[column.text].update(value.text for value in sets.values(members))
        return Labels(tags=frozenset(found["upos"]), relations=frozenset(found["deprel"]))

    def _derived_attributes(self) -> dict[str, Attribute]:
        found = {}
        for statement in self._names.loaded.of_kind("attribute"):
            name = statement.syntax[0]
            declarer = self._declarers.get(name.text, statement.pack)
            if name.text in self._attributes and declarer == statement.pack:
                message = f"`{name.text}` is already an attribute of the corpus"
                hint = "choose another name; a `rewrite` changes what the corpus says"
                self._names.findings.add(Code.BAD_DECLARATION, name.span, message, hint)
            found[name.text] = Attribute(column=DERIVED, key=name.text)
        return found

    def _means_derived(self, name: str, span: Span) -> bool:
        """A pack that declares a name means its own, while imported rules keep theirs."""
        if name not in self._attributes:
            return True
        statements = self._names.loaded.statements
        pack = next((s.pack for s in statements if s.syntax.span.source is span.source), None)
        return pack not in (None, self._declarers.get(name))

    @property
    def labels(self) -> dict[str, set[str]]:
        """Every attribute's name, with any values that are declared for it."""
        declared = {
            name: self._values.get(attribute, set()) for name, attribute in self._attributes.items()
        }
        return {name: set[str]() for name in self._derived} | declared

    def attribute(self, name: str, span: Span) -> Attribute:
        if name in self._derived and self._means_derived(name, span):
            return self._derived[name]
        advice = f"for a new one: `declare feature {name}`, or `misc` or `column` for `feature`"
        known = self._attributes | self._derived
        self._names.require(Code.UNKNOWN_ATTRIBUTE, "attribute", name, span, known, advice)
        return self._attributes.get(name, Attribute(column="", key=name))

    def checked(self, attribute: Attribute, values: Iterable[Value]) -> frozenset[str]:
        """Return the values, reporting those that the attribute cannot have."""
        values = list(values)
        known = self._values.get(attribute)
        if known is not None:
            unknown = [value for value in values if value.text not in known]
            if unknown and attribute == DEPREL:
                known = known | {name.partition(":")[0] + ANY_SUBTYPE for name in known}
            for value in unknown:
                self._require(attribute, value, known)
        return frozenset(value.text for value in values)

    def _require(self, attribute: Attribute, value: Value, known: set[str]) -> None:
        name = attribute.key or attribute.column
        if attribute.key:
            declaration = f"feature {name}" if attribute.column == "feats" else f"misc {name}"
        else:
            declaration = name if name in _CLOSED_COLUMNS else f"column {name.upper()}"
        advice = f"if your corpus has it: `declare {declaration} = {{{value.text}}}`"
        if not known and name != "xpos":
            advice = "`import ud/scheme` declares the tags and relations of Universal Dependencies"
        code = Code.UNKNOWN_RELATION if attribute == DEPREL else Code.UNKNOWN_VALUE
        what = "relation" if attribute == DEPREL else f"{name} value"
        self._names.require(code, what, value.text, value.span, known, advice)

    def _declare(self, syntax: Syntax) -> Attribute | None:
        kind = syntax[0].text
        name = syntax.find("ATTRIBUTE")
        if kind in _CLOSED_COLUMNS and not name:
            return self._attributes[kind]
        if name and (kind in _KEYED_COLUMNS or kind == "column"):
            attribute = (
                Attribute(column=name.text.lower())
                if kind == "column"
                else Attribute(column=_KEYED_COLUMNS[kind], key=name.text)
            )
            if self._attributes.setdefault(name.text, attribute) == attribute:
                return attribute
            message = f"`{name.text}` is already another kind of attribute"
            self._names.findings.add(Code.BAD_DECLARATION, name.span, message)
            return None
        self._names.findings.add(
            Code.BAD_DECLARATION,
            syntax[0].span,
            f"cannot declare `{kind}` this way",
            "write `declare upos`, `xpos` or `deprel = {...}`",
            "or `declare feature`, `misc` or `column`, then its name and, if you like, `= {...}`",
        )
        return None
