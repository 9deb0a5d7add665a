"""Commands that read or write a file."""

from __future__ import annotations

import io
import sys
from typing import TYPE_CHECKING, Any

import click

from slm_core.cli.options import command, hint_if_unknown
from slm_core.cli.output import counted, progress_bars, show

if TYPE_CHECKING:
    from slm_core import Imported, Memory

_STREAM = "-"
_SCOPES_NAMED = 3


def _encoding(ctx: click.Context, param: click.Parameter, name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError as error:
        raise click.BadParameter(f"{name!r} is not an encoding.") from error
    return name


@command("import", "own scopes", create=True)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option(
    "--format",
    type=click.Choice(["json", "jsonl", "csv", "markdown", "text"]),
    help="If the file's ending does not say.",
)
@click.option("--encoding", default="utf-8-sig", callback=_encoding, help="If it is not UTF-8.")
@click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024.")
@click.option("--replace", is_flag=True, help="Overwrite memories that have the same id.")
@click.option("--pool", is_flag=True, help="Put several users' rows in one scope.")
def import_(memory: Memory, file: str, **options: Any) -> None:
    """Add an export, or a JSON, CSV, Markdown or text file.

    Without --scope, rows that name their user go to that user's scope. All of the file is added or
    none of it, and nothing twice. A FILE of - is standard input.
    """
    with progress_bars() as progress:
        source = (
            io.TextIOWrapper(sys.stdin.buffer, options["encoding"]) if file == _STREAM else file
        )
        imported = memory.import_file(source, progress=progress, **options)
    show(imported, _summary(imported))


def _summary(imported: Imported) -> str:
    scopes = imported.scopes
    where = (
        ", ".join(map(repr, scopes)) if len(scopes) <= _SCOPES_NAMED else f"{len(scopes):,} scopes"
    )
    others = {
        "Replaced": imported.replaced,
        "Already there": imported.present,
        "Messages without words": imported.skipped,
    }
    rest = "".join(f" {label}: {count:,}." for label, count in others.items() if count)
    return f"Added {counted(imported.added)} to {where}.{rest}"


@command("export", "scope or store")
@click.argument("file", default=_STREAM)
def export(memory: Memory, file: str) -> None:
    """Write memories as JSON Lines, with nothing lost.

    Without a FILE they go to standard output.
    """
    with progress_bars() as progress:
        count = memory.export(sys.stdout if file == _STREAM else file, progress=progress)
    sys.stdout.flush()
    if file != _STREAM:
        show({"exported": count, "file": file}, f"Exported {counted(count)} to {file}.")
    if not count:
        hint_if_unknown(memory)


@command("backup", "store")
@click.argument("file")
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def backup(memory: Memory, file: str, overwrite: bool) -> None:
    """Copy a store to a SQLite file, even while it is in use."""
    memory.backup(file, overwrite=overwrite)
    show({"file": file}, f"Backed up to {file}.")


@command("report", "scope")
@click.argument("file", default="report.html")
def report(memory: Memory, file: str) -> None:
    """Write an HTML page that shows what a scope remembers.

    FILE is report.html unless you name another.
    """
    with progress_bars() as progress:
        count = memory.report(sys.stdout if file == _STREAM else file, progress=progress)
    if file != _STREAM:
        show({"memories": count, "file": file}, f"Wrote {file}, with {counted(count)}.")
    if not count:
        hint_if_unknown(memory)


COMMANDS = (report, export, import_, backup)
