"""The settings of the filters that decide which entries a lexicon accepts."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from lexc.model.patterns import Frozen

Probability = Annotated[float, Field(ge=0, le=1, description="a number from 0 to 1")]
Level = Annotated[float, Field(gt=0, lt=1, description="a number between 0 and 1")]
Count = Annotated[int, Field(ge=1, le=10**9, description="a whole number, 1 or more")]


class _Filter(Frozen):
    name: str

    def __str__(self) -> str:
        """The filter as a rule file writes it."""
        settings = ", ".join(f"{key}={value:g}" for key, value in self if key != "name")
        return f"{self.name}({settings})" if settings else self.name


class NoFilter(_Filter):
    name: Literal["none"] = "none"


class PlausibleFilter(_Filter):
    name: Literal["plausible"] = "plausible"
    support: Probability = 0.01
    error: Level = 0.003
    min_share: Probability = 0.003
    min_certainty: Probability = 0.35
    once: Probability = 0
    ellipsis: Probability = 0


class FrequencyFilter(_Filter):
    name: Literal["frequency"] = "frequency"
    min_share: Probability = 0.02
    min_count: Count = 1


class BinomialFilter(_Filter):
    name: Literal["binomial"] = "binomial"
    error: Level = 0.003
    alpha: Level = 0.05


class LikelihoodFilter(_Filter):
    name: Literal["likelihood"] = "likelihood"
    alpha: Level = 0.05


class DiathesisFilter(_Filter):
    name: Literal["diathesis"] = "diathesis"
    high: Probability = 0.2
    low: Probability = 0.002
    min_count: Count = 1


class HandDownFilter(_Filter):
    name: Literal["handdown"] = "handdown"
    min_count: Count = 3
    min_share: Probability = 0


class JointDiathesisFilter(_Filter):
    name: Literal["joint_diathesis"] = "joint_diathesis"
    high: Probability = 0.003
    low: Probability = 0.0001


class JointFrequencyFilter(_Filter):
    name: Literal["joint_frequency"] = "joint_frequency"
    min_share: Probability = 0.0005


Filter = (
    NoFilter
    | PlausibleFilter
    | FrequencyFilter
    | BinomialFilter
    | LikelihoodFilter
    | DiathesisFilter
    | HandDownFilter
    | JointDiathesisFilter
    | JointFrequencyFilter
)
FILTERS: dict[str, type[Filter]] = {kind().name: kind for kind in get_args(Filter)}
