"""Run a function over every shard of a corpus, in parallel and in flat memory."""

import json
import time
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import polars as pl
from xxhash import xxh3_128_hexdigest

from lexc.conllu.blocks import cells_of, edited_lines
from lexc.conllu.copies import check_distinct, fingerprints
from lexc.conllu.shard_plan import CorpusFile, ShardPlan, Step
from lexc.conllu.shard_tasks import (
    Conversion,
    Result,
    Selection,
    ShardPlace,
    ShardSettings,
    Task,
    Unread,
)
from lexc.conllu.token_cache import StoredShard, TokenCache
from lexc.conllu.tokens import SPACING, Tokens
from lexc.errors import LexcError, Warn
from lexc.model.patterns import META
from lexc.system.cache import cache_path, prune
from lexc.system.text import replace_file
from lexc.system.workers import OnProgress, Shipped, Workers, stop_if_cancelled

_REQUIRED_IF_READ = frozenset({"upos", "head", "deprel"})


class Shards:
    """Files, to be read for the `columns` that rules need, and `also` for some that are only shown.

    `names` stand for the paths in messages. Unless the text `may_repeat`, copies are looked for.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        columns: Collection[str] = (),
        *,
        also: Collection[str] = (),
        names: Sequence[str] = (),
        conversion: Conversion | None = None,
        selection: Selection | None = None,
        needs_trees: bool = True,
        may_repeat: bool = True,
        skip_invalid: bool = False,
        workers: Workers | None = None,
        on_progress: OnProgress | None = None,
        warn: Warn = lambda _: None,
    ) -> None:
        self.paths = paths
        self.names = list(names or map(str, paths))
        self.conversion = conversion
        self.selection = selection
        self.written = conversion.writes if conversion else frozenset()
        self._may_hold_copies = not may_repeat
        self._needed = {name for name in columns if not name.startswith(META)}
        loaded = frozenset({*columns, *also})
        required = (loaded | (conversion.reads if conversion else set())) & _REQUIRED_IF_READ
        if not needs_trees:
            required -= {"head", "deprel"}
        self._settings = ShardSettings(
            loaded | {"lemma"}, required, conversion, skip_invalid, selection
        )
        self._workers = workers or Workers()
        self._on_progress = on_progress
        self._warn = warn
        self.files: list[CorpusFile] = []
        self.stored: list[StoredShard] = []
        self.places: list[ShardPlace] = []
        self._held: list[tuple[Tokens, ShardPlace]] = []
        self.is_whole = True

    def hold(self, most_words: int, sampled_words: int) -> None:
        """Keep the words in memory. If there are too many, be just a sample from their start."""
        held = []
        sizes = [0]
        for tokens, place in self.map(lambda *shard: shard):
            held.append((tokens, place))
            sizes.append(sizes[-1] + len(tokens))
            if sizes[-1] > most_words:
                self.is_whole = False
                held = held[: bisect_left(sizes, sampled_words)]
                break
        self._held = held

    def count(self) -> int:
        """Return the number of shards. Any that the cache lacks are read."""
        if not (self._held or self.stored):
            deque(self.map(lambda *_: True, lambda _: True), maxlen=0)
        return len(self._held or self.stored)

    def map(
        self,
        work: Callable[[Tokens, ShardPlace], Result],
        recall: Callable[[ShardPlace], Result | None] | None = None,
        on_progress: OnProgress | None = None,
    ) -> Iterator[Result]:
        """Yield each shard's result, in corpus order. `recall` may know one without the work."""
        for tokens, place in self._held:
            stop_if_cancelled()
            known = recall(place) if recall else None
            yield work(tokens, place) if known is None else known
        if self._held:
            return
        conversion = self.conversion.digest if self.conversion else ""
        cache = TokenCache(self._settings.required, conversion)
        plan = ShardPlan(self.paths, self.names, cache, self._settings.required)
        began = time.time()
        self.files = plan.files
        self.stored = []
        self.places = []
        advance = on_progress or self._on_progress
        pending: deque[tuple[int, float, Future[tuple[StoredShard, Result]]]] = deque()

        def collect(leave: int) -> Iterator[Result]:
            while len(pending) > leave:
                file, done, future = pending.popleft()
                stored, result = future.result()
                self.stored.append(stored)
                for number, facts in enumerate(stored.facts, file):
                    self.files[number].facts.append(facts)
                if advance:
                    advance(done)
                yield result

        shipped = Shipped(work)
        has_grown = False
        executor = None
        width: Callable[[], int] | None = None
        with ExitStack() as running:
            for step in plan:
                stop_if_cancelled()
                place = self._place(step, cache)
                future = self._recalled(step.source, place, recall) if recall else None
                if future is None:
                    if executor is None:
                        executor, width = running.enter_context(self._workers.for_shards())
                    task = Task(shipped, place, step.piece, step.source, self._settings, cache)
                    future = executor.submit(task)
                    has_grown |= bool(recall) or isinstance(step.source, Unread)
                pending.append((step.file, step.done, future))
                yield from collect(leave=width() + 1 if width else 1)
            yield from collect(leave=0)
        for file in self.files:
            if not file.sentences:
                raise LexcError(f"{file.path}: the file has no valid sentence", *file.skipped()[:1])
        if self._may_hold_copies:
            self._look_for_copies()
            self._may_hold_copies = False
        self._warn_of_gaps()
        if has_grown:
            prune(began)

    def _look_for_copies(self) -> None:
        """A corpus that passes is remembered, with the doubts that it drew."""
        corpus = [self.names, [place.identity for place in self.places]]
        path = cache_path("tokens", xxh3_128_hexdigest(json.dumps(corpus).encode()), ".json")
        try:
            doubts = json.loads(path.read_bytes())
        except (OSError, ValueError):
            doubts = []
            check_distinct(pl.concat(self._fingerprints()), self.names, doubts.append)
            with suppress(OSError):
                replace_file(path, json.dumps(doubts).encode())
        for doubt in doubts:
            self._warn(doubt)

    def _fingerprints(self) -> Iterator[pl.DataFrame]:
        """Only the sentences that count: a subcorpus may well choose one of two copies."""
        if self.selection:
            numbers = range(len(self.stored))
            yield from self.revisit(numbers, (), lambda tokens, _: fingerprints(tokens.sentences))
            return
        for stored, place in zip(self.stored, self.places, strict=True):
            sizes = [facts.sentences for facts in stored.facts]
            file = np.arange(place.file, place.file + len(sizes), dtype=np.int32).repeat(sizes)
            yield fingerprints(stored.load_sentences().with_columns(file=file))

    def lines(self) -> Iterator[pl.DataFrame]:
        """Yield the corpus's lines as they are written, but for what its conversion changes."""
        # The work may be sent to a cluster, and must not take `self` with it.
        written = self.written
        shards = self.map(lambda tokens, _: cells_of(tokens, written))
        return edited_lines(self.paths, shards, written)

    def _place(self, step: Step, cache: TokenCache) -> ShardPlace:
        piece = step.piece
        first, *further = (file.path for file in self.files[step.file : step.file + piece.files])
        identity = cache.identity(piece)
        if self.selection:
            identity += f" {self.selection.digest} {step.file} {piece.first_line}"
        number = len(self.places)
        place = ShardPlace(number, step.file, first, tuple(further), identity, piece.first_line)
        self.places.append(place)
        return place

    def _recalled(
        self,
        source: StoredShard | Unread,
        place: ShardPlace,
        recall: Callable[[ShardPlace], Result | None],
    ) -> Future[tuple[StoredShard, Result]] | None:
        if isinstance(source, Unread):
            return None
        if not self._settings.skip_invalid and any(facts.faults for facts in source.facts):
            return None
        result = recall(place)
        if result is None:
            return None
        future: Future[tuple[StoredShard, Result]] = Future()
        future.set_result((source, result))
        return future

    def revisit(
        self, numbers: Iterable[int], columns: Iterable[str], work: Callable[[Tokens, int], Result]
    ) -> Iterator[Result]:
        """After `map`, read some shards again, with other columns."""
        names = frozenset(columns)

        def again(number: int) -> Result:
            if self._held:
                return work(self._held[number][0], number)
            stored = self.stored[number]
            sizes = [facts.sentences for facts in stored.facts]
            tokens = self._settings.placed(stored.load(names), self.places[number].file, sizes)
            return work(tokens, number)

        return self._workers.in_threads(again, numbers)

    def _warn_of_gaps(self) -> None:
        """What the files lack, beside what would have stopped the reading."""
        lacking: dict[str, list[Path]] = {}
        # An empty MISC is ordinary, and the shared grammar reads it for the few that have more.
        wanted = (
            self._needed - self.written - {*_REQUIRED_IF_READ, "form", "lemma", "misc", SPACING}
        )
        for file in self.files:
            for name in sorted(wanted.difference(*(part.filled_columns for part in file.facts))):
                problem = f"the rules read {name.upper()}, but no word has any"
                lacking.setdefault(problem, []).append(file.path)
            without_lemma = sum(facts.words_without_lemma for facts in file.facts)
            if without_lemma > file.words / 100 and self._needed and "lemma" not in self.written:
                problem = "lemmas are missing, so lower-cased forms stand in for them"
                lacking.setdefault(problem, []).append(file.path)
        for problem, (first, *others) in lacking.items():
            self._warn(f"{first}{f' and {len(others)} more' if others else ''}: {problem}")
        if skipped := [fault for file in self.files for fault in file.skipped()]:
            count = f"{len(skipped):,} invalid sentence{'s' if skipped[1:] else ''}"
            self._warn("\n  ".join([f"skipped {count}:", *skipped]))
