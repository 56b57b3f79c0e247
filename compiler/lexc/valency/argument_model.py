"""The weights that turn evidence into probabilities. benchmarks/arguments.py fits them."""

from pathlib import Path

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from lexc.errors import LexcError
from lexc.system.text import read_text

BUNDLED_MODEL = Path(__file__).with_suffix(".json")


class ModelTerm(BaseModel):
    """`centre` stands in for the term's mean in a corpus that is too small to have its own.

    `high` and `low` say in words that it is above or below that mean, for the terms that no cue
    describes.
    """

    weight: FiniteFloat = 0
    centre: FiniteFloat = 0
    high: str | None = None
    low: str | None = None


class ArgumentModel(BaseModel):
    """`share` is that of arguments among the obliques of the training `treebanks`."""

    treebanks: list[str]
    bias: FiniteFloat
    share: float = Field(gt=0, lt=1)
    terms: dict[str, ModelTerm]


def read_model(path: Path = BUNDLED_MODEL) -> ArgumentModel:
    try:
        return ArgumentModel.model_validate_json(read_text(path))
    except ValidationError:
        raise LexcError(
            f"{path} is not an argument model", "benchmarks/arguments.py writes one"
        ) from None
