"""Check and read a filter, from a rule file, a recipe or the command line."""

from pydantic import ValidationError

from lexc.model.diagnostics import Code, Findings, RuleError, Source
from lexc.model.filter_settings import (
    FILTERS,
    DiathesisFilter,
    Filter,
    FrequencyFilter,
    JointDiathesisFilter,
)
from lexc.model.names import Names
from lexc.model.packs import Loaded
from lexc.model.parser import parse
from lexc.model.syntax_tree import Syntax


def parse_filter(text: str, origin: str = "filter") -> Filter:
    """Read what follows `filter` in a rule file, such as `frequency(min_share=0.01)`."""
    findings = Findings()
    statements = parse(Source(origin, f"filter {text}"), findings).statements
    for extra in statements[1:]:
        findings.add(Code.BAD_FILTER, extra.span, "only one filter can stand here")
    found = read_filter(statements[0] if statements else None, Names(Loaded(), findings))
    if findings.error_count:
        raise RuleError(findings.in_file_order())
    return found


def read_filter(syntax: Syntax | None, names: Names) -> Filter:
    if syntax is None:
        return FrequencyFilter()
    name, *written = syntax
    if not names.require(Code.BAD_FILTER, "filter", name.text, name.span, FILTERS):
        return FrequencyFilter()
    kind = FILTERS[name.text]
    known = set(kind.model_fields) - {"name"}
    settings: dict[str, Syntax] = {}
    for key, value in written:
        if key.text in settings:
            names.defined_twice(f"`{key.text}`", value.span, settings[key.text].span)
        elif names.require(Code.BAD_FILTER, f"{name.text} setting", key.text, key.span, known):
            settings[key.text] = value
    try:
        found = kind.model_validate({key: value.text for key, value in settings.items()})
    except ValidationError as error:
        for setting in (str(problem["loc"][0]) for problem in error.errors()):
            hint = f"the default is `{setting}={kind.model_fields[setting].default}`"
            message = f"`{setting}` must be {kind.model_fields[setting].description}"
            names.findings.add(Code.BAD_FILTER, settings[setting].span, message, hint)
        return kind()
    if isinstance(found, DiathesisFilter | JointDiathesisFilter) and found.low > found.high:
        message = f"`low` ({found.low:g}) is above `high` ({found.high:g})"
        names.findings.add(Code.BAD_FILTER, name.span, message, "swap them")
    return found
