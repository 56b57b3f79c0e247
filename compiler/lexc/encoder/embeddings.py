"""A word's contextual embedding, from a Hugging Face encoder."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from lexc.arrays import Rows
from lexc.errors import LexcError
from lexc.system.cache import code_digest, identity_of, open_store
from lexc.system.shell import installed_version
from lexc.system.workers import OnProgress

Vectors = NDArray[np.float32]
Words = tuple[str, ...]
# A sentence's words, and the id of one of them.
Token = tuple[Words, int]
# A sentence's number, and the piece at which a stretch of it starts.
Window = tuple[int, int]
Inputs = dict[str, list[int]]

DEFAULT_MODEL = "bert-base-uncased"
DEFAULT_LAYER = 7
_MAX_WINDOW = 512
_PIECES_IN_A_BATCH = 2048
_SENTENCES_AT_ONCE = 512


class Encoder:
    """Embeds words in their sentences. `layer` counts from zero, so 7 is `hidden_states[8]`.

    Without one, a vector is the mean of the upper third of the layers, less the last.
    """

    def __init__(self, model: str, layer: int | None = None) -> None:
        self.model = model
        self.layer = layer

    @classmethod
    def named(cls, name: str | None, root: Path) -> "Encoder | None":
        """Return the encoder of `--embeddings`: a folder, as seen from `root`, or else a name."""
        if not name:
            return None
        folder = root / Path(name).expanduser()
        return cls(str(folder.resolve()) if folder.is_dir() else name)

    @property
    def identity(self) -> str:
        """A name for all that the vectors depend on."""
        folder = Path(self.model)
        code = code_digest("encoder/embeddings.py", imports=False)
        name = f"{self.model} {self.layer} {code}"
        return identity_of(name, folder.iterdir() if folder.is_dir() else ())

    def vectors(self, tokens: pl.DataFrame, on_progress: OnProgress | None = None) -> Vectors:
        """Embed tokens that have an `id` and their sentence's `forms`."""
        return self.embed(_listed(tokens), on_progress)[0]

    def with_vectors(
        self, tokens: pl.DataFrame, on_progress: OnProgress | None = None
    ) -> pl.DataFrame:
        """Add `vector` and `context` to tokens that have an `id` and their sentence's `forms`."""
        vectors, contexts = self.embed(_listed(tokens), on_progress)
        return tokens.with_columns(vector=pl.Series(vectors), context=pl.Series(contexts))

    def embed(
        self, tokens: Sequence[Token], on_progress: OnProgress | None = None
    ) -> tuple[Vectors, Vectors]:
        """Return the mean of each word's pieces, and the mean of all pieces of its sentence.

        The cache keeps whole sentences, so that one is read once for whatever asks about it.
        """
        places: dict[Words, list[int]] = defaultdict(list)
        for place, (words, _) in enumerate(tokens):
            places[words].append(place)
        keys = {words: xxh3_128_digest(repr(words).encode()) for words in places}
        rows = np.array([word_id - 1 for _, word_id in tokens], np.intp)
        vectors = contexts = np.empty((0, 0), np.float32)
        with open_store("embeddings", self.identity) as store:
            unread = [words for words, key in keys.items() if not store.has(key)]
            unread.sort(key=lambda words: sum(map(len, words)))
            for start in range(0, len(unread), _SENTENCES_AT_ONCE):
                found = self._run(unread[start : start + _SENTENCES_AT_ONCE])
                store.add((keys[words], read.tobytes()) for words, read in found.items())
                if on_progress:
                    on_progress(min(1, (start + _SENTENCES_AT_ONCE) / len(unread)))
            for words, wanted in places.items():
                read = np.frombuffer(store.get(keys[words]), np.float16).reshape(len(words) + 1, -1)
                if not len(vectors):
                    vectors, contexts = np.empty((2, len(tokens), read.shape[1]), np.float32)
                vectors[wanted] = read[rows[wanted]]
                contexts[wanted] = read[-1]
        return vectors, contexts

    def _layers(self, count: int) -> range:
        """Which of a model's `count` layers are read."""
        if self.layer is not None:
            return range(self.layer, self.layer + 1)
        first = max(0, 2 * count // 3 - 1)
        return range(first, max(first + 1, count - 1))

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        for library in ("torch", "transformers"):
            installed_version(library)
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        safely = {"trust_remote_code": False}
        try:
            config = transformers.AutoConfig.from_pretrained(self.model, **safely)
            layers = self._layers(config.num_hidden_layers)
            if config.is_encoder_decoder or not 0 <= layers[-1] < config.num_hidden_layers:
                raise LexcError(
                    f"`{self.model}` is no encoder with a layer {layers[-1]}",
                    f"`--layer` counts from 0 to {config.num_hidden_layers - 1}",
                )
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.model, **safely)
            model = transformers.AutoModel.from_pretrained(self.model, config=config, **safely)
        except (OSError, ValueError, AttributeError, ImportError) as error:
            raise LexcError(
                f"cannot load the model `{self.model}`: {str(error).partition(chr(10))[0]}",
                "name an encoder on Hugging Face, or a folder that holds one",
            ) from None
        # Later layers only cost time. One stays, as some models normalise what their last gives.
        lists = (part for part in model.modules() if isinstance(part, torch.nn.ModuleList))
        stacks = [stack for stack in lists if len(stack) == config.num_hidden_layers]
        if len(stacks) == 1 and not hasattr(config, "num_hidden_groups"):
            del stacks[0][layers[-1] + 2 :]
        device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        return tokenizer, model.float().eval().to(device)

    def _run(self, sentences: Sequence[Words]) -> dict[Words, NDArray[np.float16]]:
        """Return a row for each word of each sentence, and a last one for the whole.

        A long sentence is cut into overlapping windows, and a word is read well inside one.
        """
        tokenizer, model = self._loaded
        # Some models keep two positions for themselves, and some say -1 for no limit.
        positions = getattr(model.config, "max_position_embeddings", -1)
        size = min(_MAX_WINDOW, positions - 2) if positions > 0 else _MAX_WINDOW
        bare = tokenizer(
            [" ".join(words) for words in sentences],
            add_special_tokens=False,
            return_offsets_mapping=True,
        )
        framed = tokenizer("a", return_special_tokens_mask=True)
        marks = framed.pop("special_tokens_mask")
        before = marks.index(0)
        after = len(marks) - marks[::-1].index(0)
        size -= sum(marks)
        windows: dict[Window, tuple[Rows, Rows, Rows]] = {}
        for number, words in enumerate(sentences):
            ends = np.array([end for _, end in bare["offset_mapping"][number]])
            bounds = ends.searchsorted(np.cumsum([0, *(len(word) + 1 for word in words)]))
            firsts = bounds[:-1]
            # A word of signs that the model ignores has no piece, so the next one stands in.
            lasts = np.maximum(bounds[1:], firsts + 1)
            starts = (firsts - size // 4) // (size // 2) * (size // 2)
            starts = starts.clip(0, max(0, len(ends) - size))
            for start in np.unique(starts).tolist():
                rows = np.flatnonzero(starts == start)
                shift = before - start
                windows[number, start] = rows, firsts[rows] + shift, lasts[rows] + shift

        def inputs(number: int, start: int) -> Inputs:
            return {
                name: [*frame[:before], *bare[name][number][start : start + size], *frame[after:]]
                for name, frame in framed.items()
            }

        read: dict[Words, NDArray[np.float16]] = {}
        for window, states in self._states({window: inputs(*window) for window in windows}):
            words = sentences[window[0]]
            if words not in read:
                read[words] = np.empty((len(words) + 1, states.shape[1]), np.float16)
            rows, firsts, lasts = windows[window]
            pieces = np.arange(len(states))
            is_own = (pieces >= firsts[:, None].clip(max=pieces[-1])) & (pieces < lasts[:, None])
            read[words][rows] = is_own @ states / is_own.sum(1, keepdims=True)
            if not window[1]:
                read[words][-1] = states.mean(0)
        return read

    def _states(self, rows: dict[Window, Inputs]) -> Iterator[tuple[Window, Vectors]]:
        """A batch has windows of one width, since padding changes what some models give."""
        import torch

        model = self._loaded[1]
        layers = self._layers(model.config.num_hidden_layers)
        by_width: dict[int, list[Window]] = {}
        for window, row in rows.items():
            by_width.setdefault(len(row["input_ids"]), []).append(window)
        for width, waiting in by_width.items():
            count = max(1, _PIECES_IN_A_BATCH // width)
            for start in range(0, len(waiting), count):
                batch = waiting[start : start + count]
                inputs = {}
                for name in rows[batch[0]]:
                    ids = [rows[window][name] for window in batch]
                    inputs[name] = torch.tensor(ids, device=model.device)
                with torch.inference_mode(), _quick_products():
                    states = model(**inputs, output_hidden_states=True).hidden_states
                mean = torch.stack([states[layer + 1][:, :width] for layer in layers]).mean(0)
                yield from zip(batch, mean.cpu().numpy(), strict=True)


@contextmanager
def _quick_products() -> Iterator[None]:
    """Let PyTorch choose its fastest way to multiply. The cache keeps fewer digits anyway."""
    import torch

    precision = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(precision)


def _listed(tokens: pl.DataFrame) -> list[Token]:
    return list(zip(map(tuple, tokens["forms"].to_list()), tokens["id"], strict=True))
