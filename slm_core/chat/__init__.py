"""What an adapter for any framework needs. It imports no framework."""

from slm_core.answering.tokens import most_tokens
from slm_core.chat.documents import (
    confirm,
    documents_of,
    embed_documents,
    embed_query,
    provenance,
    searched_collections,
)
from slm_core.chat.exchange import Exchange
from slm_core.chat.source import RESERVED_SCOPES, Location, Source, UserId
from slm_core.chat.tools import SEARCH_TOOL, TOOLS, Tool
from slm_core.records import ASSISTANT, USER
from slm_core.settings import MAX_K, MAX_TEXT

__all__ = [
    "ASSISTANT",
    "MAX_K",
    "MAX_TEXT",
    "RESERVED_SCOPES",
    "SEARCH_TOOL",
    "TOOLS",
    "USER",
    "Exchange",
    "Location",
    "Source",
    "Tool",
    "UserId",
    "confirm",
    "documents_of",
    "embed_documents",
    "embed_query",
    "most_tokens",
    "provenance",
    "searched_collections",
]
