"""Give a new version its examples: those of the latest one, if it had the same to choose from."""

import json
from dataclasses import replace

from lexc.dataframes import as_parquet
from lexc.lexicon.draft import Draft
from lexc.lexicon.good_examples import signs
from lexc.lexicon.manifest import Manifest, file_digests
from lexc.lexicon.shortlist import best_examples, collect_examples
from lexc.lexicon.snapshot import Matches
from lexc.lexicon.store import Store
from lexc.lexicon.version import (
    CLAUSES,
    COMMON_WORDS,
    EXAMPLES,
    FORMS,
    DamagedError,
    latest_version,
)
from lexc.system.cache import code_digest
from lexc.system.cached_results import keep, recall, source_of
from lexc.system.process import release_memory
from lexc.system.workers import Workers


def write_examples(matches: Matches, draft: Draft, manifest: Manifest, workers: Workers) -> None:
    """Write the examples and the common words. The draft must have its clauses."""
    inputs = matches.inputs.model_dump(exclude={"filter"})
    clauses = file_digests(draft.folder, CLAUSES)
    code = code_digest("builds/build.py"), signs()
    source = source_of(EXAMPLES, code, inputs, clauses, manifest.marks)
    known = recall(source)
    if known and _copy_from_latest(draft, json.loads(known)):
        return
    _choose(matches, draft, manifest, workers)
    digests = file_digests(draft.folder, EXAMPLES) | file_digests(draft.folder, COMMON_WORDS)
    digests |= file_digests(draft.folder, FORMS)
    keep(source, json.dumps(digests).encode())


def _copy_from_latest(draft: Draft, digests: dict[str, str]) -> bool:
    """Return whether the latest version has these very files, and the store their sentences."""
    latest = latest_version(draft.lexicon)
    try:
        if not latest or not digests.items() <= latest.manifest.files.items():
            return False
    except DamagedError:
        return False
    if not latest.is_sound(EXAMPLES, COMMON_WORDS, FORMS):
        return False
    (draft.folder / EXAMPLES).mkdir()
    for name in digests:
        draft.write_files({name: (latest.folder / name).read_bytes()})
    return True


def _choose(matches: Matches, draft: Draft, manifest: Manifest, workers: Workers) -> None:
    clauses = matches.clauses
    chosen, files = best_examples(matches, manifest.decisions, workers)
    release_memory()
    draft.write_files({name: as_parquet(table) for name, table in files.items()})
    tally = replace(matches.tally, entry_examples=chosen)
    store = Store(draft.lexicon)
    for examples in collect_examples(tally, clauses, manifest.file_names, matches.groups):
        draft.add_examples(examples, matches.words(store.lacking(examples)))
