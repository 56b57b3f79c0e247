"""Word a message for the page, whose user has controls and no command line."""

import re

# An option, and what the page has in its place.
_CONTROLS = {
    "--skip-invalid": "“Leave out invalid sentences”",
    "--scheme": "“Its labels”, under “If the corpus is not plain UD”,",
    "--parser": "“Parser”",
    "--where": "“Only the sentences where”",
    "--by": "“Keep counts by”",
    "--filter": "“Filter”",
    "--categories": "“Categories”",
}
_OPTION = re.compile(r"`?(?<![\w-])(--[a-z][a-z-]*)(?:[ =][^`\n]*`|`)?")
_BUILD = re.compile(r"`?lexc build -o .*")
_OF_A_TERMINAL = re.compile(
    r"(?<![\w-])(--[a-z]|-o\b|lexc (?!serve)[a-z]+ \S*[/.-])|`lexc (?!serve)"
)


def page_text(text: str) -> str:
    named = _OPTION.sub(lambda found: _CONTROLS.get(found[1], found[0]), text)
    return _BUILD.sub("press “Build…”", named)


def page_hints(hints: tuple[str, ...]) -> tuple[str, ...]:
    """Leave out the advice that only a command can follow, unless there is no other."""
    worded = tuple(map(page_text, hints))
    of_page = tuple(hint for hint in worded if not _OF_A_TERMINAL.search(hint))
    return of_page or tuple(f"in a terminal: {hint}" for hint in worded)
