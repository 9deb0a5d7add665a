"""Commands that add, find and remove memories."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from slm_core.cli.options import (
    command,
    hint_if_unknown,
    json_object,
    now_option,
    where_option,
    yes_option,
)
from slm_core.cli.output import counted, described, remark, show
from slm_core.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from slm_core import Hit, Memory


@command("add", "collection", create=True)
@click.argument("text")
@click.option("--id", help="Replaces the memory that has this id.")
@click.option("--speaker", help="Who said it: user, assistant or a name.")
@click.option("--session", help="The conversation that it is part of.")
@click.option("--at", metavar="TIME", help="When it was said, in ISO 8601.  [default: now]")
@click.option(
    "--metadata", type=json_object, metavar="JSON", help="A JSON object to filter by later."
)
@click.option("--importance", type=float, help="From 0 to 1.")
@click.option("--expires-at", metavar="TIME", help="When to forget it.")
def add(memory: Memory, text: str, **fields: Any) -> None:
    """Store a text and print its id.

    A TEXT of - is read from standard input. The store is created if need be.
    """
    try:
        text = sys.stdin.buffer.read().decode("utf-8-sig").rstrip("\r\n") if text == "-" else text
    except UnicodeError as error:
        raise InputError("Standard input is not UTF-8 text.") from error
    id = memory.add(text, **fields)
    show({"id": id}, id)


@command("recall", "collection")
@click.argument("query")
@click.option("-k", type=int, default=10, show_default=True, help="How many memories.")
@where_option
@now_option
@click.option("--as-of", metavar="TIME", help="Recall what was known at this time.")
@click.option("--min-score", type=float, default=0.0, help="Leave out lower scores (0 to 1).")
@click.option("--explain", is_flag=True, help="Say why each memory stands where it does.")
def recall(memory: Memory, query: str, explain: bool, **options: Any) -> None:
    """Find the memories that bear on a query."""
    hits = memory.recall(query, **options)
    show(hits, (line for hit in hits for line in _hit_lines(hit, explain)))
    if not hits:
        hint_if_unknown(memory)


def _hit_lines(hit: Hit, explain: bool) -> Iterator[str]:
    before, after = "..." * (hit.span[0] > 0), "..." * (hit.span[1] < len(hit.text))
    yield f"{hit.score:.2f}  {described(hit, f'{before}{hit.passage}{after}')}"
    if explain:
        why = hit.explanation
        yield f"      {why.query_type} query, via {why.via}"
        for title, figures, form in (
            ("ranks", why.channels, "d"),
            ("signals", why.signals, ".2f"),
            ("adjustments", why.adjustments, "+.2f"),
        ):
            if parts := [f"{name} {value:{form}}" for name, value in figures.items() if value]:
                yield f"      {title}: {', '.join(parts)}"


@command("list", "collection")
@where_option
@click.option("--limit", type=int, default=100, show_default=True, help="How many memories.")
@click.option("--offset", type=int, default=0, help="How many to pass over.")
@click.option("--newest-first", is_flag=True, help="Start from the end.")
def list_(memory: Memory, **options: Any) -> None:
    """List memories in the order they were said."""
    records = memory.list(**options)
    show(records, map(described, records))
    if not records:
        hint_if_unknown(memory)
    elif (left := memory.count(where=options["where"]) - options["offset"] - len(records)) > 0:
        remark(f"{left:,} more. Go on with --offset {options['offset'] + len(records)}.")


@command("forget", "collection")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@where_option
@yes_option
def forget(memory: Memory, ids: tuple[str, ...], where: dict[str, Any] | None, yes: bool) -> None:
    """Remove memories, by id or by filter."""
    if bool(ids) == (where is not None):
        raise click.UsageError("Give either ids or --where.")
    if where is not None:
        if where and not yes:
            _confirm(f"Forget {counted(memory.count(where=where))} of {memory.scope!r}?")
        count = memory.forget_where(where)
    else:
        count = memory.forget(ids)
    show({"forgotten": count}, f"Forgot {counted(count)}.")
    if (missing := len(set(ids)) - count) > 0:
        raise NotFoundError(f"{counted(missing, 'id is', 'ids are')} not in {memory.scope!r}.")


@command("erase", "named scope")
@yes_option
def erase(memory: Memory, yes: bool) -> None:
    """Remove a whole scope, with all of its collections."""
    held = memory.stats()
    count = held.memories + held.expired
    if not count:
        hint_if_unknown(memory)
    if not yes:
        _confirm(f"Erase {memory.scope!r} and its {counted(count)}? This cannot be undone.")
    memory.erase()
    show({"scope": memory.scope, "erased": count}, f"Erased {counted(count)}.")


def _confirm(question: str) -> None:
    click.confirm(question, abort=True, err=True)


COMMANDS = (add, recall, list_, forget, erase)
