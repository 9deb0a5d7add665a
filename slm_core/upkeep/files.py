"""Writes exports, backups and reports: whole or not at all, and for their owner's eyes only."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, TypeAlias, cast

from slm_core.errors import InputError, StorageError

FilePath: TypeAlias = str | os.PathLike[str]

_SQLITE_HEADER = b"SQLite format 3\0"
_SQLITE_SIDE_FILES = ("-wal", "-shm", "-journal")


def local_path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"Expected a file's path, not {path!r:.80}.")
    if re.match(r"[\w+]{2,}://", str(path)):
        raise InputError("Expected a file's path, not a URL.")  # which may hold a password
    return Path(path).expanduser()


@contextmanager
def text_file(file: FilePath | TextIO) -> Iterator[TextIO]:
    """The caller's own stream, or one that replaces the file at a path."""
    if hasattr(file, "write"):
        yield cast(TextIO, file)
        return
    with (
        replacing(file, database=False) as draft,
        draft.open("x", encoding="utf-8", newline="\n") as stream,
    ):
        yield stream


@contextmanager
def replacing(path: FilePath, *, database: bool) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` if the block ends well.

    A database is replaced only if `database` is set, and never while it is in use.
    """
    target = Path(os.path.realpath(local_path(path)))
    try:
        _check_replaceable(target, database)
        with tempfile.TemporaryDirectory(prefix=".slm-memory-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            yield draft
            draft.chmod(0o600)
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            _check_replaceable(target, database)
            draft.replace(target)
    except OSError as error:
        raise StorageError(f"Cannot write {target}: {error.strerror}.") from error


def _check_replaceable(target: Path, database: bool) -> None:
    # This comes before any reading: closing a file drops the locks that SQLite holds on it.
    if target.name.endswith(_SQLITE_SIDE_FILES) or Path(f"{target}-wal").exists():
        raise InputError(f"{target} belongs to a store that is in use. Choose another path.")
    if not target.exists():
        return
    if not target.is_file():
        raise InputError(f"{target} is not a regular file. Choose another path.")
    with target.open("rb") as file:
        if not database and file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER:
            raise InputError(f"{target} is a database. Choose another path.")
