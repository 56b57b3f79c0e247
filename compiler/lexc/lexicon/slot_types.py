"""The types of slot that a lexicon's frames may have."""

from contextlib import suppress

from lexc.errors import LexcError
from lexc.lexicon.recipe import Recipe
from lexc.lexicon.rule_copies import pack_of_recipe
from lexc.lexicon.version import Version
from lexc.model.compiler import compiled
from lexc.model.frames import Slot


def slot_types(version: Version) -> set[str]:
    """Those of its entries, and those that its rules give, which a small corpus may lack."""
    types = {Slot.parse(slot).type for slot in version.entries["slots"].explode().unique()}
    # A lexicon may have travelled without its rules.
    with suppress(LexcError):
        recipe = Recipe(version.lexicon)
        pack = pack_of_recipe(recipe.settings().rules, recipe.folder)
        types |= compiled(pack, lambda _: None).slot_types
    return types
