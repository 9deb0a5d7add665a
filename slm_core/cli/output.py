"""Printing. Stored text is shown as text: it cannot drive the terminal or fail to encode."""

from __future__ import annotations

import dataclasses
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from slm_core.records import Record
    from slm_core.upkeep.walking import Progress

# Control characters but for tab and newline, overrides of the text's direction, and surrogates.
_ACTIVE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_DERIVED_FIELDS = ("superseded_by", "passage", "text", "known", "ids")
_BAR_DELAY_SECONDS = 0.5
AS_JSON = "slm_memory.as_json"


def inert(text: str) -> str:
    return _ACTIVE.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def show(result: object, lines: str | Iterable[str]) -> None:
    """Print the result as JSON if that was asked for, and else the lines."""
    if click.get_current_context().meta[AS_JSON]:
        click.echo(json.dumps(result, default=_jsonable, indent=2))
        return
    encoding = sys.stdout.encoding or "utf-8"
    for line in [lines] if isinstance(lines, str) else lines:
        # Indented, a text's later lines cannot pass for entries of their own.
        text = inert(line.replace("\r\n", "\n")).replace("\n", "\n    ")
        click.echo(text.encode(encoding, "backslashreplace").decode(encoding))


def remark(message: str) -> None:
    click.echo(inert(message), err=True)


def counted(count: int, one: str = "memory", many: str = "memories") -> str:
    return f"{count:,} {one if count == 1 else many}"


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def described(record: Record, text: str | None = None) -> str:
    """A line about the memory, and its text below."""
    marks = [record.speaker, record.state != "active" and record.state]
    marks.append(record.superseded_by and f"superseded by {record.superseded_by}")
    about = [record.id, f"{record.local_at:%Y-%m-%d %H:%M}", *filter(None, marks)]
    return f"{'  '.join(map(str, about))}\n{record.text if text is None else text}"


@contextmanager
def progress_bars(unit: str = " memories") -> Iterator[Progress | None]:
    """A bar for each step that takes a while, if a terminal is there to show it."""
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    bars: dict[str, tqdm[Any]] = {}

    def close() -> None:
        while bars:
            bars.popitem()[1].close()

    def progress(step: str, done: int, total: int) -> None:
        if step not in bars:
            close()
            bars[step] = tqdm(desc=step, unit=unit, leave=False, delay=_BAR_DELAY_SECONDS)
        bars[step].total = total or None
        bars[step].update(done - bars[step].n)

    try:
        yield progress
    finally:
        close()


def _jsonable(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        names += [name for name in _DERIVED_FIELDS if hasattr(value, name)]
        return {name: getattr(value, name) for name in names}
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    return dict(value) if isinstance(value, Mapping) else value.tolist()
