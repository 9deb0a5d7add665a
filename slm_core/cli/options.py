"""What every subcommand takes, and the `Memory` that it opens from that."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import click

from slm_core.cli.output import AS_JSON, remark

if TYPE_CHECKING:
    from slm_core.memory import Memory

Reach: TypeAlias = Literal[
    "collection", "own scopes", "scope", "named scope", "scope or store", "store"
]

_SCOPE_HELP = {
    "collection": "Whose memories.  [default: default]",
    "scope": "Whose memories.  [default: default]",
    "own scopes": "Put every row in this scope.  [default: its user's]",
    "named scope": "Whose memories.",
    "scope or store": "Only this scope.  [default: every scope]",
}
_SCOPES_IN_HINT = 5


def json_object(value: str) -> dict[str, Any]:
    try:
        parsed = json.loads(value)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise click.BadParameter(f'{value!r:.80} is not a JSON object like {{"topic": "food"}}.')
    return parsed


where_option = click.option(
    "--where",
    type=json_object,
    metavar="JSON",
    help='A filter on metadata, such as \'{"topic": "food"}\'.',
)
now_option = click.option("--now", metavar="TIME", help="Take this ISO 8601 time for the present.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")


def command(
    name: str, reach: Reach, *, create: bool = False
) -> Callable[[Callable[..., None]], click.Command]:
    """Makes a subcommand of a function whose first argument is the open `Memory`."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def run(
            store: str,
            embedder: str | None,
            timezone: str,
            as_json: bool,
            scope: str | None = None,
            collection: str | None = None,
            ollama: str | None = None,
            openai: str | None = None,
            **options: Any,
        ) -> None:
            from slm_core.cli.opening import named_llm, open_memory

            click.get_current_context().meta[AS_JSON] = as_json
            llm = named_llm(ollama, openai)
            with open_memory(store, embedder, timezone, llm, create=create) as whole:
                memory = whole if scope is None else whole.scoped(scope)
                memory = memory if collection is None else memory.in_collection(collection)
                function(memory, **options)

        made = click.command(name)(run)
        made.params = [click.Argument(["store"]), *made.params, *_shared_options(reach)]
        return made

    return decorate


def hint_if_unknown(memory: Memory) -> None:
    """An empty result often means a forgotten or mistyped --scope."""
    if (scopes := memory.scopes()) and memory.scope not in scopes:
        some = ", ".join(map(repr, scopes[:_SCOPES_IN_HINT]))
        more = ", ..." if len(scopes) > _SCOPES_IN_HINT else ""
        remark(f"The scope {memory.scope!r} is empty. Choose one with --scope: {some}{more}")


def _shared_options(reach: Reach) -> list[click.Option]:
    scope = click.Option(
        ["--scope", "-s"],
        metavar="NAME",
        required=reach == "named scope",
        help=_SCOPE_HELP.get(reach),
    )
    collection = click.Option(
        ["--collection"], metavar="NAME", help="A part of the scope.  [default: conversation]"
    )
    return [
        *([scope] if reach != "store" else []),
        *([collection] if reach in ("collection", "own scopes") else []),
        click.Option(
            ["--embedder"],
            metavar="MODEL",
            envvar="SLM_MEMORY_EMBEDDER",
            help="The store's sentence-transformers model, if it is not on the default.",
        ),
        click.Option(
            ["--timezone"],
            metavar="ZONE",
            default="UTC",
            envvar="SLM_MEMORY_TIMEZONE",
            help="For times without an offset, such as Europe/Lisbon.  [default: UTC]",
        ),
        click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON."),
    ]
