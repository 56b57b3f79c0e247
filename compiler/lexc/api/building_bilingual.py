"""Put two languages into a recipe, and build from it."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from lexc.api.aligning import Parallel
from lexc.api.building import DOCUMENTS, Build, build_recipe, check_first_build
from lexc.api.inputs import Corpora, Reading, as_paths
from lexc.errors import LexcError
from lexc.lexicon.draft import locked
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.version import lexicon_folder
from lexc.model.filter_reader import parse_filter
from lexc.model.packs import find_pack


def build_parallel(
    inputs: Parallel,
    output: str | Path,
    reading: Reading,
    filter: str | None,
    message: str | None,
    report: bool,
) -> Build:
    folder = lexicon_folder(Path(output).expanduser())
    with locked(folder):
        recipe = Recipe(folder)
        if not recipe.path.exists():
            check_first_build(folder, has_inputs=True)
        elif not recipe.is_bilingual:
            raise LexcError(f"{folder} is a lexicon of one language", "name another with `-o`")
        source, target = (
            {
                "rules": recipe.name_of(find_pack(rules)),
                "corpora": list(map(recipe.relative, as_paths(corpora, folder / DOCUMENTS))),
                "parser": own.parser and recipe.name_of_parser(own.parser),
                "scheme": own.scheme and recipe.name_of_scheme(own.scheme),
            }
            for rules, corpora, own in zip(
                inputs.rules, inputs.corpora, inputs.readings(reading), strict=True
            )
        )
        stated = inputs.correspondences
        recipe.set_sides(
            source | {"encoding": reading.encoding, "skip_invalid": reading.skip_invalid},
            target
            | {
                "dictionary": recipe.relative(inputs.dictionary),
                "correspondences": stated and recipe.name_of(find_pack(stated)),
                "pair_by": inputs.pair_by,
            },
        )
        recipe.update(filter=filter and str(parse_filter(filter, "--filter")))
        return build_recipe(recipe, message, report, reading)


def build_bilingual(
    rules: Sequence[str | Path],
    corpora: Sequence[Corpora],
    dictionary: str | Path,
    output: str | Path,
    *,
    filter: str | None = None,
    message: str | None = None,
    report: bool = True,
    **options: Any,
) -> Build:
    """`rules` and `corpora` have two members each. The `options` are those of `align`."""
    own = {
        field.name: options.pop(field.name) for field in fields(Parallel) if field.name in options
    }
    inputs = Parallel(rules, corpora, dictionary, **own)
    return build_parallel(inputs, output, Reading(**options), filter, message, report)
