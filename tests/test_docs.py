"""The manual's examples run, and its links lead somewhere.

A page's `python` blocks run as one program in an empty folder. A block that cannot run here is
marked `py`, and its page gives the reason in `NOT_RUN`.
"""

import ast
import re
import runpy
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

NEEDS_TORCH = {"models.md"}
NOT_RUN = {"answers.md": "they name paid APIs, an Ollama server and models of several GB"}


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def program(page, language):
    """The page's blocks, each on its own lines, so that a traceback points into the page."""
    source = ""
    for token in tokens(page):
        if token.type == "fence" and token.info.strip() == language:
            source += "\n" * (token.map[0] + 1 - source.count("\n")) + token.content
    return source


def links(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    return [link for child in inline if (link := child.attrGet("href") or child.attrGet("src"))]


def anchors(page):
    """The fragments that GitHub gives to the page's headings."""
    parsed = tokens(page)
    titles = [parsed[at + 1] for at, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-") for title in titles}


def each(pages):
    return pytest.mark.parametrize("page", list(pages), ids=lambda page: page.name)


@each(page for page in PAGES if program(page, "python"))
def test_the_examples_run(page, tmp_path, monkeypatch):
    if page.name in NEEDS_TORCH and not find_spec("sentence_transformers"):
        pytest.skip("the sentence-transformers extra is not installed")
    script, folder = tmp_path / f"{page.name}.py", tmp_path / "empty"
    script.write_text(program(page, "python"), encoding="utf-8")
    folder.mkdir()
    monkeypatch.chdir(folder)
    runpy.run_path(str(script), run_name="__main__")


@each(page for page in PAGES if program(page, "py"))
def test_examples_that_cannot_run_parse_and_import(page):
    assert page.name in NOT_RUN, "mark the block `python`, or say in NOT_RUN why it cannot run"
    statements = ast.parse(program(page, "py")).body
    imports = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
    exec(compile(ast.Module(imports, []), page.name, "exec"), {})
    pytest.skip(f"the `py` blocks of {page.name} were not run: {NOT_RUN[page.name]}")


@each(PAGES)
def test_relative_links_resolve(page):
    def resolves(link):
        url = urlsplit(link)
        if url.scheme:
            return True
        target = page.parent / unquote(url.path) if url.path else page
        return target.exists() and (not url.fragment or unquote(url.fragment) in anchors(target))

    assert [link for link in links(page) if not resolves(link)] == []
