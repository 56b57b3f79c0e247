"""A word's contextual embedding, from a Hugging Face encoder."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from lexc.errors import LexcError
from lexc.system.cache import code_digest, identity_of, open_store
from lexc.system.shell import installed_version
from lexc.system.workers import OnProgress

Vectors = NDArray[np.float32]
# A sentence's words, and the id of one of them.
Token = tuple[tuple[str, ...], int]
# A sentence's number, and the piece at which a stretch of it starts.
Window = tuple[int, int]
Inputs = dict[str, list[int]]

DEFAULT_MODEL = "bert-base-uncased"
DEFAULT_LAYER = 7
_MAX_WINDOW = 512
_PIECES_IN_A_BATCH = 2048
_SENTENCES_AT_ONCE = 512


class Encoder:
    """Embeds words in their sentences. `layer` counts from zero, so 7 is `hidden_states[8]`."""

    def __init__(self, model: str, layer: int) -> None:
        self.model = model
        self.layer = layer

    def with_vectors(
        self, tokens: pl.DataFrame, on_progress: OnProgress | None = None
    ) -> pl.DataFrame:
        """Add `vector` and `context` to tokens that have an `id` and their sentence's `forms`."""
        wanted = list(zip(map(tuple, tokens["forms"].to_list()), tokens["id"], strict=True))
        vectors, contexts = self.embed(wanted, on_progress)
        return tokens.with_columns(vector=pl.Series(vectors), context=pl.Series(contexts))

    def embed(
        self, tokens: Sequence[Token], on_progress: OnProgress | None = None
    ) -> tuple[Vectors, Vectors]:
        """Return the mean of each word's pieces, and the mean of all pieces of its sentence."""
        folder = Path(self.model)
        code = code_digest("encoder/embeddings.py", imports=False)
        name = f"{self.model} {self.layer} {code}"
        identity = identity_of(name, folder.iterdir() if folder.is_dir() else ())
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
            del stacks[0][self.layer + 2 :]
        device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        return tokenizer, model.float().eval().to(device)

    def _run(
        self, sentences: Sequence[tuple[tuple[str, ...], list[int]]]
    ) -> Iterator[tuple[Token, Vectors]]:
        """A long sentence is cut into overlapping windows, and a word is read well inside one."""
        tokenizer, model = self._loaded
        # Some models keep two positions for themselves, and some say -1 for no limit.
        positions = getattr(model.config, "max_position_embeddings", -1)
        size = min(_MAX_WINDOW, positions - 2) if positions > 0 else _MAX_WINDOW
        bare = tokenizer(
            [" ".join(words) for words, _ in sentences],
            add_special_tokens=False,
            return_offsets_mapping=True,
        )
        framed = tokenizer("a", return_special_tokens_mask=True)
        marks = framed.pop("special_tokens_mask")
        before = marks.index(0)
        after = len(marks) - marks[::-1].index(0)
        size -= sum(marks)
        windows: dict[Window, list[tuple[Token, slice]]] = {}
        for number, (words, word_ids) in enumerate(sentences):
            ends = np.array([end for _, end in bare["offset_mapping"][number]])
            bounds = ends.searchsorted(np.cumsum([0, *(len(word) + 1 for word in words)]))
            for word_id in word_ids:
                first, last = bounds[word_id - 1 : word_id + 1].tolist()
                start = (first - size // 4) // (size // 2) * (size // 2)
                start = max(0, min(start, len(ends) - size))
                # A word of signs that the model ignores has no piece, so the next one stands in.
                pieces = slice(before + first - start, before + max(last, first + 1) - start)
                windows.setdefault((number, start), []).append(((words, word_id), pieces))

        def inputs(number: int, start: int) -> Inputs:
            return {
                name: [*frame[:before], *bare[name][number][start : start + size], *frame[after:]]
                for name, frame in framed.items()
            }

        for window, states in self._states({window: inputs(*window) for window in windows}):
            for token, pieces in windows[window]:
                of_word = states[pieces] if len(states[pieces]) else states
                yield token, np.stack([of_word.mean(0), states.mean(0)])

    def _states(self, rows: dict[Window, Inputs]) -> Iterator[tuple[Window, Vectors]]:
        """A batch has windows of one width, since padding changes what some models give."""
        import torch

        model = self._loaded[1]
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
                with torch.inference_mode():
                    states = model(**inputs, output_hidden_states=True).hidden_states
                yield from zip(batch, states[self.layer + 1][:, :width].cpu().numpy(), strict=True)
