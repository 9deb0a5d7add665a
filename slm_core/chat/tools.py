"""The tools that let a model remember, search and forget, within a Memory that it cannot choose."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from slm_core import checks
from slm_core.answering.context import select
from slm_core.chat.block import delimited
from slm_core.errors import InputError
from slm_core.memory import Memory
from slm_core.settings import RELEVANT

SEARCH_TOOL = "search_memory"

_FOUND = 10
_FOUND_TOKENS = 2_000
_MIN_SCORE = RELEVANT / 2  # the model asked, and can judge a doubtful hit for itself
_RESULT = re.compile(r"^id=([!-~]{1,256}) \[[\d-]+\] [^:\n]*: (.*)$", re.MULTILINE)


class Tool(NamedTuple):
    """A tool of one argument, for a framework to wrap."""

    name: str
    description: str
    argument: str
    type: Any
    argument_description: str
    action: Callable[[Memory, Any], str]

    def run(self, memory: Memory, value: Any) -> str:
        """The result for the model, which is also told of its own mistakes."""
        try:
            return self.action(memory, value)
        except InputError as error:
            return f"Error: {error}"


def search_results(tool_outputs: Iterable[str]) -> dict[str, str]:
    """The memories that the search tool quoted in these outputs, by id."""
    lines = (line for output in tool_outputs for line in _RESULT.findall(output))
    return {_unquoted(id): text for id, text in lines}


def _remember(memory: Memory, text: str) -> str:
    return f"Remembered as id={memory.add(text)}"


def _search(memory: Memory, query: str) -> str:
    found = select(query, memory.recall(query, _FOUND, min_score=_MIN_SCORE), _FOUND_TOKENS)
    lines = "\n".join(f"id={_quoted(hit.id)} {line}" for hit, line in found)
    return delimited(lines) if lines else "Nothing relevant is remembered."


def _forget(memory: Memory, ids: list[str]) -> str:
    if count := memory.forget(map(_unquoted, checks.names(ids, "id")), echoes=True):
        return f"Memories forgotten: {count}."
    return "No memory has any of these ids. Use search_memory to find them."


def _quoted(id: str) -> str:
    """An id may be any text, so what could break a line or close a tag is percent-encoded."""
    return quote(id, safe=":/@#", errors="surrogatepass")


def _unquoted(id: str) -> str:
    try:
        return unquote(id, errors="surrogatepass")
    except UnicodeError:
        return id


TOOLS = (
    Tool(
        "remember",
        "Save a fact about the user for future conversations.",
        "text",
        str,
        "One fact, in a sentence that makes sense on its own.",
        _remember,
    ),
    Tool(
        SEARCH_TOOL,
        "Search what was said and saved in earlier conversations. Gives dated memories with ids.",
        "query",
        str,
        "A question or some keywords.",
        _search,
    ),
    Tool(
        "forget_memory",
        "Delete memories for good, when the user asks for it. Find them with search_memory first.",
        "ids",
        list[str],
        "The id of every memory to delete.",
        _forget,
    ),
)
