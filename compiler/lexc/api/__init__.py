"""lexc's public functions; docs/python.md describes them.

Each is imported on first use, so that checking rules loads no dataframe library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexc.api.aligning import align as align
    from lexc.api.annotating import annotate as annotate
    from lexc.api.applying import rerank as rerank
    from lexc.api.applying import weight as weight
    from lexc.api.auditing import audit as audit
    from lexc.api.building import Build as Build
    from lexc.api.building import build as build
    from lexc.api.building_bilingual import build_bilingual as build_bilingual
    from lexc.api.checking import check as check
    from lexc.api.classifying import classify as classify
    from lexc.api.concordance import sentences as sentences
    from lexc.api.constructing import constructions as constructions
    from lexc.api.constructing import judge as judge
    from lexc.api.diffing import diff as diff
    from lexc.api.evaluating import compare_filters as compare_filters
    from lexc.api.evaluating import evaluate as evaluate
    from lexc.api.evaluating import evaluate_rules as evaluate_rules
    from lexc.api.explaining import add_test as add_test
    from lexc.api.explaining import explain as explain
    from lexc.api.featuring import features as features
    from lexc.api.inducing import induce as induce
    from lexc.api.lexicons import alternations as alternations
    from lexc.api.lexicons import decide as decide
    from lexc.api.lexicons import entries as entries
    from lexc.api.lexicons import examples as examples
    from lexc.api.lexicons import export as export
    from lexc.api.lexicons import frames as frames
    from lexc.api.lexicons import report as report
    from lexc.api.matching import match as match
    from lexc.api.parsing import parse as parse
    from lexc.api.prototyping import prototypes as prototypes
    from lexc.api.querying import query as query
    from lexc.api.querying import survey as survey
    from lexc.api.starting import init as init
    from lexc.api.testing import run_tests as run_tests

_MODULES = {
    "building": ("Build", "build"),
    "building_bilingual": ("build_bilingual",),
    "classifying": ("classify",),
    "featuring": ("features",),
    "annotating": ("annotate",),
    "prototyping": ("prototypes",),
    "aligning": ("align",),
    "applying": ("rerank", "weight"),
    "checking": ("check",),
    "auditing": ("audit",),
    "explaining": ("add_test", "explain"),
    "querying": ("query", "survey"),
    "starting": ("init",),
    "constructing": ("constructions", "judge"),
    "diffing": ("diff",),
    "concordance": ("sentences",),
    "evaluating": ("compare_filters", "evaluate", "evaluate_rules"),
    "inducing": ("induce",),
    "parsing": ("parse",),
    "testing": ("run_tests",),
    "lexicons": ("alternations", "decide", "entries", "examples", "export", "frames", "report"),
    "matching": ("match",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(name for names in _MODULES.values() for name in names)
