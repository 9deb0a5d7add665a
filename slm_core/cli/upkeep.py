"""Commands that look after a store."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from slm_core.cli.options import command, now_option
from slm_core.cli.output import counted, progress_bars, show, tally

if TYPE_CHECKING:
    from slm_core import Memory

_LARGEST_SCOPES = 10


@command("stats", "scope or store")
def stats(memory: Memory) -> None:
    """Count what a store or a scope holds."""
    held = memory.stats()
    largest = sorted(held.scopes.items(), key=lambda scope: -scope[1])[:_LARGEST_SCOPES]
    others = len(held.scopes) - len(largest)
    table = {
        "memories": f"{held.memories:,}",
        "scopes": tally(dict(largest)) + (f" and {others:,} more" if others else ""),
        "collections": tally(held.collections),
        "states": tally(held.states),
        "superseded": f"{held.superseded:,}",
        "expired": f"{held.expired:,}",
        "from": held.oldest and f"{held.oldest:%Y-%m-%d} to {held.newest:%Y-%m-%d}",
        "embedder": held.embedder,
        "store size": _megabytes(held.bytes),
    }
    show(held, (f"{label:<12} {value}" for label, value in table.items() if value))


@command("maintain", "scope or store")
@now_option
def maintain(memory: Memory, now: str | None) -> None:
    """Refresh lifecycle states, and remove what has expired."""
    scopes = [memory.scope] if memory.scope_is_named else memory.scopes()
    done = {}
    with progress_bars(" scopes") as progress:
        for scope in scopes:
            done[scope] = memory.scoped(scope).maintain(now)
            if progress:
                progress("Maintaining", len(done), len(scopes))
    show(
        done,
        (f"{name}: {tally(left.states)}; {left.expired:,} expired" for name, left in done.items()),
    )


@command("check", "store")
@click.option("--quick", is_flag=True, help="Do not analyse and encode the texts again.")
def check(memory: Memory, quick: bool) -> None:
    """Look for damage, and exit with 1 if there is any."""
    with progress_bars() as progress:
        problems = memory.check(quick=quick, progress=progress)
    show({"ok": not problems, "problems": problems}, problems or "No problems found.")
    if problems:
        click.get_current_context().exit(1)


@command("rebuild", "store")
@click.option("--to", metavar="MODEL", help="Move to this sentence-transformers model, or default.")
def rebuild(memory: Memory, to: str | None) -> None:
    """Derive the indexes again, or move to another embedder."""
    from slm_core.cli.opening import named_model

    with progress_bars() as progress:
        count = memory.rebuild(None if to is None else named_model(to), progress=progress)
    show({"rebuilt": count}, f"Rebuilt {counted(count)}.")


@command("compact", "store")
def compact(memory: Memory) -> None:
    """Give unused space back to the disk."""
    saved = memory.compact()
    show({"saved_bytes": saved}, f"Saved {_megabytes(saved)}.")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


COMMANDS = (stats, maintain, check, rebuild, compact)
