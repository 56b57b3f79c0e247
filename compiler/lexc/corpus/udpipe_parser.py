"""Parse with UDPipe, whose model is one file."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

from lexc.conllu.tokens import NO_SPACE
from lexc.corpus.text_parser import Mode, Parser, words_and_spaces
from lexc.errors import LexcError
from lexc.system.cache import identity_of
from lexc.system.shell import installed_version, shell_command

UDPIPE_SUFFIX = ".udpipe"
# The models that UDPipe's makers trained on UD 2.5.
_PUBLISHED = re.compile(r"[a-z_]+-[a-z_]+-ud-2\.5-191206\.udpipe")
_SOURCE = "https://lindat.mff.cuni.cz/repository/xmlui/bitstream/handle/11234/1-3131"
_INPUTS = {Mode.PROSE: "tokenizer", Mode.SENTENCE: "tokenizer=presegmented", Mode.WORDS: "conllu"}
# lexc names sentences itself, and has already made all spaces single.
_UNWANTED = re.compile(r"(?m)^# (?!text =).*\n")
_SPACES = re.compile(r"(?m)\t[^\t\n]*Spaces(After|Before|InToken)=[^\t\n]*$")


class UDPipeParser(Parser):
    @classmethod
    def find(cls, model: str, root: Path) -> Self:
        """A model does not say what its language is."""
        file = root / Path(model).expanduser()
        hints = ["name a model's file, as in `udpipe:models/czech.udpipe`"]
        if _PUBLISHED.fullmatch(file.name):
            hints = [f"fetch it: {shell_command('curl', '-fLO', f'{_SOURCE}/{file.name}')}"]
        version = installed_version("ufal.udpipe", *([] if file.is_file() else hints))
        if not file.is_file():
            raise LexcError(f"UDPipe has no model `{model}` here", *hints)
        return cls(str(file.resolve()), "", identity_of(f"udpipe {version}", [file]), frozenset())

    def parse(self, passages: Sequence[str], mode: Mode) -> list[list[str]]:
        from ufal.udpipe import Pipeline, ProcessingError

        model = _load(self.model, self.identity)
        pipeline = Pipeline(model, _INPUTS[mode], Pipeline.DEFAULT, Pipeline.DEFAULT, "conllu")
        parses = []
        for passage in passages:
            error = ProcessingError()
            text = pipeline.process(_as_conllu(passage) if mode is Mode.WORDS else passage, error)
            if error.occurred():
                raise LexcError(f"UDPipe cannot parse with {self.model}: {error.message}")
            plain = _SPACES.sub("\t_", _UNWANTED.sub("", text))
            parses.append(list(filter(None, plain.strip().split("\n\n"))))
        return parses


def _as_conllu(passage: str) -> str:
    words = enumerate(zip(*words_and_spaces(passage), strict=True), 1)
    empty = "\t_" * 7
    lines = (f"{n}\t{form}{empty}\t{'_' if spaced else NO_SPACE}\n" for n, (form, spaced) in words)
    return "".join(lines) + "\n"


@cache
def _load(file: str, _identity: str) -> Any:
    from ufal.udpipe import Model

    model = Model.load(file)
    if model is None:
        raise LexcError(f"{file} is no model of UDPipe 1")
    return model
