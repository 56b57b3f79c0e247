"""Render templates into a report's folder."""

import hashlib
import re
from functools import lru_cache
from pathlib import Path

import polars as pl
from jinja2 import (
    ChoiceLoader,
    Environment,
    FileSystemLoader,
    PackageLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateError,
    TemplateSyntaxError,
    select_autoescape,
)
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape

from lexc.errors import LexcError
from lexc.report.rule_syntax import RULE_SYNTAX
from lexc.report.sentences import sentence_html
from lexc.system.text import write_file


@lru_cache(maxsize=1 << 16)
def slug(text: str) -> str:
    """Name a page or an anchor after any text, safely on every file system."""
    readable = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:30]
    return f"{readable or 'x'}-{hashlib.sha256(text.encode()).hexdigest()[:10]}"


def percent(share: float) -> str:
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.995 <= share < 1 else f"{share:.0%}"


def with_code(text: str) -> Markup:
    """Set what stands between backquotes as code."""
    return Markup(re.sub("`(.*?)`", r"<code>\1</code>", str(escape(text))))


def _highlighted(text: str) -> Markup:
    from lexc.report.lexer import highlighted

    return highlighted(text)


def put(path: Path, content: bytes) -> None:
    """Never write through a link that came with someone else's lexicon."""
    path.unlink(missing_ok=True)
    write_file(path, content)


class Pages:
    """A template in `overrides` replaces the bundled one, which it can extend as `lexc/NAME`."""

    def __init__(self, overrides: Path | None = None) -> None:
        bundled = PackageLoader("lexc.report")
        own = FileSystemLoader([overrides] if overrides else [], encoding="utf-8-sig")
        self.own_templates = {
            name: (overrides / name).read_bytes()
            for name in own.list_templates()
            if overrides and (overrides / name).is_file()
        }
        # A lexicon's own templates may come from a stranger.
        kind = ImmutableSandboxedEnvironment if self.own_templates else Environment
        self._environment = kind(
            loader=ChoiceLoader(
                [*[own] * bool(self.own_templates), bundled, PrefixLoader({"lexc": bundled})]
            ),
            autoescape=select_autoescape(["html"]),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.share(
            rule_syntax=RULE_SYNTAX,
            # The scripts are plain JavaScript, and no templates.
            script=lambda name: bundled.get_source(self._environment, f"{name}.js")[0],
        )
        self._environment.filters.update(
            slug=slug,
            with_code=with_code,
            highlighted=_highlighted,
            percent=percent,
            number="{:,}".format,
            sentence=lambda phrases: Markup(
                pl.DataFrame([{"phrases": phrases}]).select(sentence_html()).item()
            ),
        )

    def is_replaced(self, template: str) -> bool:
        return template in self.own_templates

    def mentions(self, text: str) -> bool:
        """Whether one of the user's templates has this text."""
        return any(text.encode() in source for source in self.own_templates.values())

    def share(self, **values: object) -> None:
        """Give these values to every page."""
        self._environment.globals.update(values)

    def render(self, template: str, **values: object) -> str:
        try:
            return self._environment.get_template(template).render(values)
        except TemplateSyntaxError as error:
            raise LexcError(f"{error.filename}:{error.lineno}: {error.message}") from None
        except (TemplateError, UnicodeDecodeError) as error:
            raise LexcError(f"template {template}: {error}") from None

    def write(self, path: Path, template: str, **values: object) -> None:
        put(path, self.render(template, **values).encode())
