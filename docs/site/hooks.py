"""Make a site of the pages, which are written to be read on GitHub too."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files


def on_config(config: MkDocsConfig) -> None:
    """Take the navigation from the first page, which is the one table of contents."""
    contents = Path(config.docs_dir, "index.md").read_text("utf-8")
    config.nav = ["index.md"]
    for section in _within_site(contents).split("\n## ")[1:]:
        heading = section.partition("\n")[0]
        links = re.findall(r"\[(.+?)\]\((.+?)\)", section)
        pages = [{title[0].upper() + title[1:]: page} for title, page in links]
        config.nav.append({heading: pages})


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Add the pages that lie beside the benchmarks."""
    for page in Path(config.docs_dir).parent.glob("benchmarks/*.md"):
        files.append(File.generated(config, f"benchmarks/{page.name}", abs_src_path=str(page)))


def on_page_markdown(markdown: str, **_: object) -> str:
    """In a table, GitHub needs a backslash before a bar in code, and MkDocs would show it."""

    def in_row(row: re.Match[str]) -> str:
        return re.sub(r"`[^`]*`", lambda code: code[0].replace(r"\|", "|"), row[0])

    return re.sub(r"(?m)^\|.*", in_row, _within_site(markdown))


def _within_site(markdown: str) -> str:
    """On the site, the benchmarks' folder is inside the manual's."""
    return markdown.replace("](../benchmarks/", "](benchmarks/").replace("](../docs/", "](../")
