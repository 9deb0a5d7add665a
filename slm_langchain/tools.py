"""Tools that let the model remember, search and forget."""

from typing import Any

from langchain.tools import ToolRuntime
from langchain_core.tools import BaseTool, StructuredTool
from pydantic import ConfigDict, Field, create_model

from slm_core.chat import TOOLS, Location, Source, Tool, UserId
from slm_langchain.identity import scope_of_run


def memory_tools(memory: Location, *, scope: UserId | None = None) -> list[BaseTool]:
    """`remember`, `search_memory` and `forget_memory`, for `scope` or else each run's user_id."""
    return tools_on(Source(memory, scope))


def tools_on(source: Source) -> list[BaseTool]:
    return [_bound(tool, source) for tool in TOOLS]


def _bound(tool: Tool, source: Source) -> BaseTool:
    # An agent injects `runtime`. Typed as optional, it would be shown to the model.
    def run(runtime: ToolRuntime[Any, Any] = None, **arguments: Any) -> str:  # type: ignore[assignment]
        scope = scope_of_run(source, runtime and runtime.context)
        return tool.run(source.open(scope), arguments[tool.argument])

    fields: dict[str, Any] = {
        tool.argument: (tool.type, Field(description=tool.argument_description)),
        "runtime": (ToolRuntime[Any, Any], None),
    }
    schema = create_model(tool.name, __config__=ConfigDict(arbitrary_types_allowed=True), **fields)
    return StructuredTool(
        name=tool.name, description=tool.description, args_schema=schema, func=run
    )
