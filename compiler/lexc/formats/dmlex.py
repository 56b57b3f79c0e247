"""Articles in DMLex 1.0, the OASIS standard for dictionaries. A pattern is a sense."""

import json
from collections import Counter
from typing import Any

from lexc.dictionary.articles import ArticlePattern, Quotation
from lexc.dictionary.edition import Edition
from lexc.model.frames import VERB_POSITION

TITLE = "DMLex"
ENDING = "json"
IS_TEXT = True
_DEFINITION_TYPES = {
    "gloss": "The meaning, in the lexicographer's words",
    "frequency": "The number of the pattern's clauses in the corpora",
    "frames": "The frames that the pattern covers, each with its number of clauses",
    "optionality": "The share of the pattern's clauses that have each optional slot",
    "fillers": "Words that typically fill each slot",
}
_SUBENTRY = {
    "type": "subentry",
    "description": "A headword, and itself with a particle or in a fixed expression",
    "scopeRestriction": "sameResource",
    "memberTypes": [
        {"role": "container", "type": "entry", "min": 1, "max": 1, "hint": "navigate"},
        {"role": "subentry", "type": "entry", "min": 1, "hint": "embed"},
    ],
}


def _filled(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _example(example: Quotation) -> dict[str, Any]:
    headwords = []
    collocates = []
    start = 0
    for phrase in example.phrases:
        span = {"startIndex": start, "endIndex": start + len(phrase["text"].rstrip(" "))}
        if phrase["type"] == VERB_POSITION:
            headwords.append(span)
        elif phrase["type"]:
            collocates.append(span | {"labels": [phrase["type"]]})
        start += len(phrase["text"])
    return _filled(
        text=example.text,
        sourceIdentity=example.file,
        sourceElaboration=example.sent_id,
        headwordMarkers=headwords,
        collocateMarkers=collocates,
    )


def _sense(pattern: ArticlePattern, identifier: str) -> dict[str, Any]:
    texts = _filled(
        gloss=pattern.gloss,
        frequency=str(pattern.count),
        frames=pattern.listed_frames,
        optionality=pattern.listed_shares,
        fillers=pattern.listed_fillers,
    )
    return _filled(
        id=identifier,
        indicator=str(pattern),
        definitions=[{"text": text, "definitionType": kind} for kind, text in texts.items()],
        examples=list(map(_example, pattern.examples)),
    )


def write_articles(edition: Edition) -> bytes:
    entries: list[dict[str, Any]] = []
    relations = []
    for number, article in enumerate(edition.articles, 1):
        sections = {None: [], **article.sections}
        names = [f"e{number}", *(f"e{number}-{part}" for part in range(1, len(sections)))]
        for name, (title, patterns) in zip(names, sections.items(), strict=True):
            senses = [_sense(pattern, f"{name}-s{n}") for n, pattern in enumerate(patterns, 1)]
            head = {"headword": title or article.lemma, "partsOfSpeech": [article.category]}
            entries.append(_filled(id=name, **head, senses=senses))
        if names[1:]:
            members = [{"ref": name, "role": "subentry"} for name in names[1:]]
            container = {"ref": names[0], "role": "container"}
            relations.append({"type": "subentry", "members": [container, *members]})
    _number_homographs(entries)
    examples = (example for pattern in edition.patterns for example in pattern.examples)
    types = {phrase["type"] for example in examples for phrase in example.phrases}
    # DMLex has no field for a resource's own licence.
    rights = _filled(licence=edition.licence, credit=edition.credit)
    terms = [f"{name}: {text}" for name, text in rights.items()]
    resource = _filled(
        title=edition.title,
        langCode=edition.language or "und",
        sourceIdentityTags=[
            {"tag": name, "description": "; ".join([f"A corpus of {words:,} words", *terms])}
            for name, words in edition.corpora.items()
        ],
        partOfSpeechTags=[{"tag": tag} for tag in sorted({a.category for a in edition.articles})],
        definitionTypeTags=[{"tag": t, "description": d} for t, d in _DEFINITION_TYPES.items()],
        labelTags=[
            {"tag": tag, "description": "A type of slot"}
            for tag in sorted(types - {None, VERB_POSITION})
        ],
        relationTypes=[_SUBENTRY],
        entries=entries,
        relations=relations,
    )
    return json.dumps(resource, ensure_ascii=False, indent=1).encode() + b"\n"


def _number_homographs(entries: list[dict[str, Any]]) -> None:
    """Number the entries that are spelled alike, as a sub-entry and a headword may be."""
    keys = [(entry["headword"], *entry["partsOfSpeech"]) for entry in entries]
    totals = Counter(keys)
    before = Counter[tuple[str, ...]]()
    for entry, key in zip(entries, keys, strict=True):
        if totals[key] > 1:
            before[key] += 1
            entry["homographNumber"] = str(before[key])
