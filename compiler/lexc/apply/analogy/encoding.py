"""A word's contextual embedding, from a Hugging Face encoder."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from lexc.corpus.key_store import open_store
from lexc.corpus.parsers import identity_of, installed_version
from lexc.corpus.reader import OnProgress
from lexc.errors import LexcError

Vectors = NDArray[np.float32]
# A sentence's words, and the id of one of them.
Token = tuple[tuple[str, ...], int]

DEFAULT_MODEL = "bert-base-uncased"
DEFAULT_LAYER = 7
_MAX_WINDOW = 512
_PIECES_IN_A_BATCH = 2048
_SENTENCES_AT_ONCE = 512


class Encoder:
    """`layer` counts from zero, so 7 is `hidden_states[8]`. Later layers are never loaded."""

    def __init__(self, model: str, layer: int) -> None:
        self.model, self.layer = model, layer

    def embed(
        self, tokens: Sequence[Token], on_progress: OnProgress | None = None
    ) -> tuple[Vectors, Vectors]:
        """Return the mean of each word's pieces, and the mean of all pieces of its sentence."""
        folder = Path(self.model)
        identity = identity_of(
            f"{self.model} {self.layer}", folder.iterdir() if folder.is_dir() else ()
        )
        keys = {token: xxh3_128_digest(repr(token).encode()) for token in tokens}
        with open_store("embeddings", identity) as store:
            wanted: dict[tuple[str, ...], list[int]] = {}
            for (words, word_id), key in keys.items():
                if not store.has(key):
                    wanted.setdefault(words, []).append(word_id)
            sentences = sorted(wanted.items(), key=lambda item: sum(map(len, item[0])))
            for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
                found = self._run(sentences[start : start + _SENTENCES_AT_ONCE])
                store.add((keys[token], vectors.tobytes()) for token, vectors in found)
                if on_progress:
                    on_progress(min(1, (start + _SENTENCES_AT_ONCE) / len(sentences)))
            stored = b"".join(store.get(keys[token]) for token in tokens)
        both = np.frombuffer(stored, np.float32).reshape(len(tokens), 2, -1 if tokens else 0)
        return both[:, 0], both[:, 1]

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
            if config.is_encoder_decoder or not 0 <= self.layer < config.num_hidden_layers:
                raise LexcError(
                    f"`{self.model}` is no encoder with a layer {self.layer}",
                    f"`--layer` counts from 0 to {config.num_hidden_layers - 1}",
                )
            config.num_hidden_layers = self.layer + 1
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.model, **safely)
            model = transformers.AutoModel.from_pretrained(self.model, config=config, **safely)
        except (OSError, ValueError, AttributeError, ImportError) as error:
            raise LexcError(
                f"cannot load the model `{self.model}`: {str(error).partition(chr(10))[0]}",
                "name an encoder on Hugging Face, or a folder that holds one",
            ) from None
        device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        return tokenizer, model.float().eval().to(device)

    def _run(
        self, sentences: Sequence[tuple[tuple[str, ...], list[int]]]
    ) -> Iterator[tuple[Token, Vectors]]:
        """A long sentence is cut into overlapping windows, and a word is read well inside one."""
        tokenizer, model = self._loaded
        # Some models keep two positions for themselves.
        size = min(_MAX_WINDOW, getattr(model.config, "max_position_embeddings", 1 << 20) - 2)
        bare = tokenizer(
            [" ".join(words) for words, _ in sentences],
            add_special_tokens=False,
            return_offsets_mapping=True,
        )
        framed = tokenizer("a", return_special_tokens_mask=True)
        marks, frame = framed["special_tokens_mask"], framed["input_ids"]
        before, after = frame[: marks.index(0)], frame[len(marks) - marks[::-1].index(0) :]
        size -= len(before) + len(after)
        windows: dict[tuple[int, int], list[tuple[Token, slice]]] = {}
        for number, (words, word_ids) in enumerate(sentences):
            ends = np.array([end for _, end in bare["offset_mapping"][number]])
            bounds = ends.searchsorted(np.cumsum([0, *(len(word) + 1 for word in words)]))
            for word_id in word_ids:
                first, last = bounds[word_id - 1 : word_id + 1].tolist()
                start = max(
                    0, min((first - size // 4) // (size // 2) * (size // 2), len(ends) - size)
                )
                # A word of signs that the model ignores has no piece, so the next one stands in.
                pieces = slice(
                    len(before) + first - start, len(before) + max(last, first + 1) - start
                )
                windows.setdefault((number, start), []).append(((words, word_id), pieces))
        rows = {w: [*before, *bare["input_ids"][w[0]][w[1] : w[1] + size], *after] for w in windows}
        for window, states in self._states(rows):
            for token, pieces in windows[window]:
                own = states[pieces] if len(states[pieces]) else states
                yield token, np.stack([own.mean(0), states.mean(0)])

    def _states(
        self, rows: dict[tuple[int, int], list[int]]
    ) -> Iterator[tuple[tuple[int, int], Vectors]]:
        import torch

        tokenizer, model = self._loaded
        waiting = sorted(rows, key=lambda window: -len(rows[window]))
        while waiting:
            width = len(rows[waiting[0]])
            count = max(1, _PIECES_IN_A_BATCH // width)
            batch, waiting = waiting[:count], waiting[count:]
            padding = [tokenizer.pad_token_id or 0] * width
            ids = torch.tensor([(rows[window] + padding)[:width] for window in batch])
            lengths = torch.tensor([len(rows[window]) for window in batch])
            mask = (torch.arange(width) < lengths[:, None]).long()
            with torch.inference_mode():
                output = model(input_ids=ids.to(model.device), attention_mask=mask.to(model.device))
            for window, states in zip(batch, output.last_hidden_state.cpu().numpy(), strict=True):
                yield window, states[: len(rows[window])]
