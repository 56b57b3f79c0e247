"""Render templates into a report's folder."""

import hashlib
import re
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import jinja2
import polars as pl
from jinja2 import (
    BytecodeCache,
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
from jinja2.bccache import Bucket
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape

from lexc.errors import LexcError
from lexc.report.examples import sentence_html
from lexc.report.lexer import RULE_SYNTAX, highlighted
from lexc.system.cache import code_digest
from lexc.system.cached_results import keep, recall, source_of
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


class Deferred:
    """A value for templates that is worked out when one first uses it, and else costs nothing."""

    def __init__(self, make: Callable[[], object]) -> None:
        self.value = cache(make)


class _Context(Context):
    def resolve_or_missing(self, key: str) -> object:
        found = super().resolve_or_missing(key)
        return found.value() if isinstance(found, Deferred) else found


class _CompiledTemplates(BytecodeCache):
    """Compiling the bundled templates takes longer than rendering them."""

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(recall(self._source(bucket)) or b"")

    def dump_bytecode(self, bucket: Bucket) -> None:
        keep(self._source(bucket), bucket.bytecode_to_string())

    def _source(self, bucket: Bucket) -> str:
        """Jinja itself checks that the template's text and Python's version are the same."""
        return source_of(code_digest("report/pages.py"), jinja2.__version__, bucket.key)


def put(path: Path, content: bytes) -> None:
    """Write a file, but never through a link that came with someone else's lexicon."""
    path.unlink(missing_ok=True)
    write_file(path, content)


class Pages:
    """Renders templates. One in `overrides` replaces the bundled one, which is `lexc/NAME`."""

    def __init__(self, overrides: Path | None = None) -> None:
        bundled = PackageLoader("lexc.report")
        loaders = [bundled, PrefixLoader({"lexc": bundled})]
        self.user_templates: dict[str, bytes] = {}
        if overrides:
            of_user = FileSystemLoader(overrides, encoding="utf-8-sig")
            names = (name for name in of_user.list_templates() if (overrides / name).is_file())
            self.user_templates = {name: (overrides / name).read_bytes() for name in names}
            if self.user_templates:
                loaders.insert(0, of_user)
        # A lexicon's own templates may come from a stranger.
        kind = ImmutableSandboxedEnvironment if self.user_templates else Environment
        self._environment = kind(
            loader=ChoiceLoader(loaders),
            autoescape=select_autoescape(["html"]),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            bytecode_cache=None if self.user_templates else _CompiledTemplates(),
        )
        self._environment.context_class = _Context
        self.share(
            rule_syntax=RULE_SYNTAX,
            # The scripts are plain JavaScript, and no templates.
            script=lambda name: bundled.get_source(self._environment, f"{name}.js")[0],
        )
        self._environment.filters.update(
            slug=slug,
            with_code=with_code,
            highlighted=highlighted,
            percent=percent,
            number="{:,}".format,
            sentence=lambda phrases: Markup(
                pl.DataFrame([{"phrases": phrases}]).select(sentence_html()).item()
            ),
        )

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
