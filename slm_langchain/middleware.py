"""Long-term memory for `create_agent`."""

import asyncio
import uuid
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterable
from typing import Annotated, Any, NotRequired, TypedDict

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr
from langchain_core.tools import BaseTool
from langgraph.runtime import Runtime
from langgraph.types import Command

from slm_core import RELEVANT
from slm_core.chat import SEARCH_TOOL, Exchange, Location, Source, UserId
from slm_langchain.identity import scope_of_run
from slm_langchain.messages import last_reply, text_of, unanswered, with_block
from slm_langchain.tools import tools_on

_UNFINISHED_RUNS = 1_024
_GAVE_UP = "Model call failed after "  # ModelRetryMiddleware puts this in the model's mouth


class Run(TypedDict):
    """What a checkpoint keeps of a run: ids, and no text."""

    id: str
    waiting: list[str | None]
    """The user's messages that had no reply when the run began."""
    earlier: list[str | None]
    """Those of them that an earlier run was given."""
    replies: list[str | None]
    """The messages that this run's model calls gave."""
    surely_new: NotRequired[bool]
    """The run before it ended without words, so it is no retry of that one."""
    wordless: NotRequired[bool]


class MemoryState(AgentState[Any]):
    slm_run: NotRequired[Annotated[Run, PrivateStateAttr]]


class SLMMiddleware(AgentMiddleware[MemoryState, Any, Any]):
    """Recalls once for each user turn, and records what the user and the model say.

    Without `scope`, each run's context or config gives a `user_id`. `tools=True` also hands the
    model `memory_tools`.
    """

    state_schema = MemoryState

    def __init__(
        self,
        memory: Location,
        *,
        scope: UserId | None = None,
        max_tokens: int = 1_000,
        min_score: float = RELEVANT,
        tools: bool = False,
    ) -> None:
        self._source = Source(memory, scope)
        if self._source.scope:
            self._source.chat_scope()
        self.max_tokens, self.min_score = max_tokens, min_score
        self._offers_tools = tools
        # Recalled text waits here, out of the state. A run that fails never collects its own.
        self._exchanges: OrderedDict[tuple[str, str], tuple[Exchange, str]] = OrderedDict()

    @property
    def tools(self) -> list[BaseTool]:  # type: ignore[override]
        return tools_on(self._source) if self._offers_tools else []

    def confirm(
        self, query: str, ids: str | Iterable[str], *, user_id: UserId | None = None
    ) -> None:
        """Say that these memories answered the query."""
        scope = self._source.chat_scope([] if user_id is None else [user_id])
        self._source.open(scope).confirm(query, ids)

    def before_agent(self, state: MemoryState, runtime: Runtime[Any]) -> dict[str, Any]:
        # Only ids are noted here: PIIMiddleware has yet to redact the text.
        waiting = [message.id for message in unanswered(state["messages"])]
        previous = _run_of(state)
        run = Run(
            id=uuid.uuid4().hex,
            waiting=waiting,
            earlier=[id for id in waiting[:-1] if id in previous["waiting"]],
            replies=[],
            surely_new=previous.get("wordless", False),
        )
        return {"slm_run": run}

    async def abefore_agent(self, state: MemoryState, runtime: Runtime[Any]) -> dict[str, Any]:
        return self.before_agent(state, runtime)

    def wrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], ModelResponse[Any]],
    ) -> ExtendedModelResponse[Any]:
        return _noted(request, handler(self._informed(request)))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ExtendedModelResponse[Any]:
        return _noted(request, await handler(await asyncio.to_thread(self._informed, request)))

    def after_agent(self, state: MemoryState, runtime: Runtime[Any]) -> dict[str, Any] | None:
        run, messages = _run_of(state), state["messages"]
        scope = scope_of_run(self._source, runtime.context)
        begun = self._exchanges.pop((scope, run["id"]), None)
        places = [at for at, message in enumerate(messages) if message.id in run["replies"]]
        if not places:
            return None
        exchange = begun[0] if begun else self._exchange(scope, runtime, messages[: places[0]])
        replies = [text_of(messages[at]) for at in places]
        searches = (text_of(tool) for tool in messages[places[0] :] if tool.name == SEARCH_TOOL)
        exchange.answer(replies, searches)
        return None if any(map(str.strip, replies)) else {"slm_run": run | {"wordless": True}}

    async def aafter_agent(
        self, state: MemoryState, runtime: Runtime[Any]
    ) -> dict[str, Any] | None:
        return await asyncio.to_thread(self.after_agent, state, runtime)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_exchanges": OrderedDict()}

    def _informed(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        """The request with what is recalled. A run's first one also stores the user's turn."""
        run, messages = _run_of(request.state), request.state["messages"]
        scope = scope_of_run(self._source, request.runtime.context)
        said: list[str] = []
        if begun := self._exchanges.get((scope, run["id"])):
            exchange, query = begun
        else:
            said = [text_of(new) for new in unanswered(messages) if new.id not in run["earlier"]]
            # A run that another process began has stored its turn already, but needs a query.
            opening = (text_of(message) for message in messages if message.id in run["waiting"])
            query = "\n".join(reversed(said or list(opening)))
            exchange = self._exchange(scope, request.runtime, messages)
        try:
            prompt = map(text_of, request.messages)
            block = exchange.recall(
                query, prompt, max_tokens=self.max_tokens, min_score=self.min_score
            )
        finally:
            exchange.hear(said, run=run["id"], surely_new=run.get("surely_new", False))
        self._exchanges[scope, run["id"]] = exchange, query
        if len(self._exchanges) > _UNFINISHED_RUNS:
            self._exchanges.popitem(last=False)
        return request.override(messages=with_block(request.messages, block)) if block else request

    def _exchange(self, scope: str, runtime: Runtime[Any], history: list[Any]) -> Exchange:
        thread = runtime.execution_info and runtime.execution_info.thread_id
        session = None if thread is None else str(thread) or None
        return Exchange(self._source.open(scope), session, last_reply(history))


def _run_of(state: Any) -> Run:
    """A new thread has no entry, nor has a run begun before the agent had this middleware."""
    run: Run = state.get("slm_run") or Run(id=uuid.uuid4().hex, waiting=[], earlier=[], replies=[])
    return run


def _noted(request: ModelRequest[Any], response: ModelResponse[Any]) -> ExtendedModelResponse[Any]:
    run = _run_of(request.state)
    written = [
        message.id
        for message in response.result
        if message.type == "ai" and not text_of(message).startswith(_GAVE_UP)
    ]
    update = {"slm_run": run | {"replies": run["replies"] + written}}
    return ExtendedModelResponse(response, Command(update=update))
