"""Tools that let the model remember, search and forget."""

from typing import Any

from llama_index.core.tools import FunctionTool, ToolMetadata
from pydantic import Field, create_model

from slm_core.chat import TOOLS, Location, Source, Tool, UserId


def memory_tools(memory: Location, *, scope: UserId | None = None) -> list[FunctionTool]:
    """`remember`, `search_memory` and `forget_memory`, for one user."""
    source = Source(memory, scope)
    source.chat_scope()
    return [_bound(tool, source) for tool in TOOLS]


def _bound(tool: Tool, source: Source) -> FunctionTool:
    field: dict[str, Any] = {
        tool.argument: (tool.type, Field(description=tool.argument_description))
    }

    def run(*unnamed: Any, **named: Any) -> str:
        return tool.run(source.open(), unnamed[0] if unnamed else named.get(tool.argument))

    schema = create_model(tool.name, **field)
    return FunctionTool(run, ToolMetadata(tool.description, tool.name, schema))
