"""Articles in DMLex 1.0, the OASIS standard for dictionaries.

DMLex has no field for a frame. So each pattern is a sense, which has the pattern as a label, and a
definition only if the lexicographer has given it a gloss.
"""

import json
from collections import Counter
from typing import Any

from lexc.dictionary.articles import Article, ArticlePattern, Quotation
from lexc.dictionary.edition import Edition
from lexc.model.frames import VERB_POSITION

TITLE = "DMLex"
ENDING = "json"
IS_TEXT = True
_LABEL_TYPES = {
    "pattern": "The slots that the word has in this use",
    "slot": "A type of slot",
    "usage": "How the corpora have this use",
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


def _labels(pattern: ArticlePattern) -> dict[str, str]:
    """Return a pattern's labels, each with its type."""
    usage = [f"frequency {pattern.count}", *pattern.remarks]
    return {str(pattern): "pattern"} | dict.fromkeys(usage, "usage")


def _sense(pattern: ArticlePattern, identifier: str) -> dict[str, Any]:
    return _filled(
        id=identifier,
        labels=list(_labels(pattern)),
        definitions=pattern.gloss and [{"text": pattern.gloss}],
        examples=list(map(_example, pattern.examples)),
    )


def _entries(article: Article, number: int) -> list[dict[str, Any]]:
    """Return the headword's entry, and then one for each sub-entry."""
    sections: dict[str | None, list[ArticlePattern]] = {None: []}
    for pattern in article.patterns:
        sections.setdefault(pattern.subentry, []).append(pattern)
    entries = []
    for part, (title, patterns) in enumerate(sections.items()):
        name = f"e{number}-{part}" if part else f"e{number}"
        senses = [_sense(pattern, f"{name}-s{n}") for n, pattern in enumerate(patterns, 1)]
        head = {"headword": title or article.lemma, "partsOfSpeech": [article.category]}
        entries.append(_filled(id=name, **head, senses=senses))
    return entries


def write_articles(edition: Edition) -> bytes:
    entries: list[dict[str, Any]] = []
    relations = []
    labels: dict[str, str] = {}
    for number, article in enumerate(edition.printed, 1):
        headword, *subentries = _entries(article, number)
        entries += [headword, *subentries]
        if subentries:
            members = [{"ref": entry["id"], "role": "subentry"} for entry in subentries]
            container = {"ref": headword["id"], "role": "container"}
            relations.append({"type": "subentry", "members": [container, *members]})
        for pattern in article.patterns:
            labels |= _labels(pattern)
            types = {phrase["type"] for example in pattern.examples for phrase in example.phrases}
            for slot_type in types - {None, VERB_POSITION}:
                labels.setdefault(slot_type, "slot")
    _number_homographs(entries)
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
        partOfSpeechTags=[{"tag": tag} for tag in sorted({a.category for a in edition.printed})],
        labelTypeTags=[{"tag": tag, "description": text} for tag, text in _LABEL_TYPES.items()],
        labelTags=[{"tag": tag, "typeTag": labels[tag]} for tag in sorted(labels)],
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
