"""Markdown and plain text."""

import re
from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import Any, TextIO

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from slm_core.upkeep.importing.entries import Entry

_FRONT_MATTER = re.compile(r"---[ \t]*\n\w[\w -]*:.*?\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_LINE_END = re.compile(r"\r\n?|\n")
_ITEM_MARK = re.compile(r"\s*(?:[-*+]|\d+[.)])\s*")


def read_text(file: TextIO) -> Iterator[Entry]:
    """One memory a paragraph or, if no empty line divides the text, one a line."""
    runs = groupby(enumerate(_lines(file), 1), key=lambda numbered: bool(numbered[1]))
    paragraphs = [list(run) for filled, run in runs if filled]
    if len(paragraphs) == 1:
        paragraphs = [[numbered] for numbered in paragraphs[0]]
    for paragraph in paragraphs:
        text = "\n".join(line for _, line in paragraph).strip()
        yield Entry(f"line {paragraph[0][0]}", {"text": text})


def read_markdown(file: TextIO) -> Iterator[Entry]:
    """One memory a paragraph, list item, table or block of code, with the headings above it."""
    lines = _lines(file)
    if front_matter := _FRONT_MATTER.match("\n".join(lines)):
        yield Entry("line 1", {"text": front_matter.group().strip().strip("-").strip()})
        length = front_matter.group().strip().count("\n") + 1
        lines[:length] = [""] * length
    # Without the rule for link definitions, which would swallow their lines.
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
    headings: dict[str, str] = {}
    tree = SyntaxTreeNode(parser.parse("\n".join(lines)))
    blocks = [block for block in tree.children if block.type != "hr"]
    for block, following in zip_longest(blocks, blocks[1:]):
        if block.type == "heading":
            headings = {tag: title for tag, title in headings.items() if tag < block.tag}
            if following and (following.type != "heading" or following.tag > block.tag):
                headings[block.tag] = block.children[0].content
                continue
        # A heading with nothing under it is a memory itself, or it would be lost.
        yield from _block_entries(block, lines, " > ".join(headings.values()))


def _block_entries(block: SyntaxTreeNode, lines: list[str], section: str) -> Iterator[Entry]:
    is_list = block.type.endswith("_list")
    for part in block.children if is_list else [block]:
        start, end = part.map or (0, 0)
        text = "\n".join(lines[start:end])
        fields: dict[str, Any] = {"section": section or None}
        if text := (_ITEM_MARK.sub("", text, count=1) if is_list else text).strip():
            yield Entry(f"line {start + 1}", fields | {"text": text})


def _lines(file: TextIO) -> list[str]:
    return [line.rstrip() for line in _LINE_END.split(file.read())]
