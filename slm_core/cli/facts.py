"""Commands that say what the memories add up to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from slm_core.cli.options import command, hint_if_unknown, now_option, where_option
from slm_core.cli.output import described, show

if TYPE_CHECKING:
    from slm_core import Memory
    from slm_core.consistency.conflicts import Conflict, Statement
    from slm_core.consistency.profiles import Profile


@command("ask", "collection")
@click.argument("question")
@where_option
@now_option
@click.option("--ollama", metavar="MODEL", help="Have this local model write the answer.")
@click.option("--openai", metavar="MODEL", help="Have this model write it; sends memories to it.")
def ask(memory: Memory, question: str, **options: Any) -> None:
    """Answer a question, and show the memories behind the answer."""
    answer = memory.ask(question, **options)
    sources = (described(hit, hit.passage) for hit in answer.sources)
    show(answer, [answer.text, "", *sources] if answer.known else answer.text)
    if not answer.known:
        hint_if_unknown(memory)


@command("conflicts", "scope")
def conflicts(memory: Memory) -> None:
    """List the statements that cannot all be true."""
    found = memory.conflicts()
    show(found, [line for each in found for line in _conflict_lines(each)] or "No conflicts.")
    if not found:
        hint_if_unknown(memory)


@command("profile", "scope")
@click.argument("entity", default="user")
def profile(memory: Memory, entity: str) -> None:
    """Show what holds, and what once held, of someone or something.

    ENTITY is a name or a phrase such as "my sister". Without it, this is about the user.
    """
    known = memory.profile(entity)
    show(known, list(_profile_lines(known)) or f"Nothing is known of {entity!r}.")
    if not known.facts:
        hint_if_unknown(memory)


def _conflict_lines(conflict: Conflict) -> Iterator[str]:
    yield f"{conflict.kind.capitalize()}:"
    yield from map(_dated, conflict.statements)


def _profile_lines(known: Profile) -> Iterator[str]:
    for title, statements in (("Now:", known.facts), ("Earlier:", known.history)):
        if statements:
            yield title
            yield from map(_dated, statements)


def _dated(statement: Statement) -> str:
    record = statement.record
    speaker = f"{record.speaker}: " if record.speaker else ""
    return f"  {record.local_at:%Y-%m-%d}  {speaker}{statement.text}  [{record.id}]"


COMMANDS = (ask, conflicts, profile)
