"""The filled stores, which are made once and kept. A run works on copies."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import apsw

from benchmarks.speed.workload import SCOPE, Workload
from benchmarks.stores import CachedEncoder
from slm_core import Memory
from slm_core.storage.schema import DERIVED_TABLES

_LARGEST_ADDED = 100_000
_BATCH = 5_000
_RENAMED = "CAST({} || '/' || :lap AS BLOB)"
_NEW_VALUES = {
    "key": "key + :lap * :revision",  # no key is past the revision
    "id": _RENAMED.format("id"),
    "session": _RENAMED.format("session"),
}


def filled(work: Path, workload: Workload, size: int) -> Path:
    """One scope of `size` turns. Past 100,000 its filler is copied in SQL, which is quicker."""

    def add(path: Path) -> None:
        items = workload.items(size)
        with Memory(path, scope=SCOPE, embedder=CachedEncoder()) as memory:
            for start in range(0, size, _BATCH):
                memory.add_many(items[start : start + _BATCH])

    def copy(path: Path) -> None:
        shutil.copy(filled(work, workload, _LARGEST_ADDED), path)
        grow(path, size, spared=len(workload.chat.items))

    return _kept(work / f"{size}-turns.db", add if size <= _LARGEST_ADDED else copy)


def crowded(alone: Path, workload: Workload, scopes: int) -> Path:
    """The store `alone` with other scopes, of one turn each, so that there are `scopes` in all."""

    def add(path: Path) -> None:
        shutil.copy(alone, path)
        with Memory(path, embedder=CachedEncoder()) as memory:
            for number, turn in enumerate(workload.filler[: scopes - 1]):
                memory.scoped(f"other-{number}").add(**turn)

    return _kept(alone.with_stem(f"{alone.stem}-among-{scopes}-scopes"), add)


def grow(path: Path, size: int, *, spared: int) -> None:
    """Repeat all but the first `spared` turns of a file's one scope, until it holds `size`."""
    with closing(apsw.Connection(str(path))) as db:
        db.execute("PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000").fetchall()
        scope, revision = db.execute("SELECT scope, revision FROM scopes").get
        keys = db.execute("SELECT key FROM memories ORDER BY key").get
        missing, repeated = size - len(keys), keys[spared:]
        with db:
            for lap, done in zip(count(1), range(0, missing, len(repeated))):
                span = {"first": repeated[0], "last": repeated[: missing - done][-1]}
                for table in ("memories", *DERIVED_TABLES):
                    names = db.execute("SELECT name FROM pragma_table_info(?)", (table,)).get
                    values = ", ".join(_NEW_VALUES.get(name, name) for name in names)
                    db.execute(
                        f"INSERT INTO {table} SELECT {values} FROM {table} "
                        "WHERE scope = :scope AND key BETWEEN :first AND :last",
                        {"scope": scope, "lap": lap, "revision": revision} | span,
                    )
            db.execute(
                "DELETE FROM changes; UPDATE scopes SET "
                "revision = (SELECT max(key) FROM memories), "
                "passages = (SELECT count(*) FROM passages)"
            )
        db.pragma("journal_mode", "wal")


@contextmanager
def copy_of(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        copy = Path(shutil.copy(path, folder))
        os.sync()  # or the first durable add would pay for writing the copy
        yield copy


def _kept(path: Path, make: Callable[[Path], None]) -> Path:
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            make(unfinished := Path(folder, path.name))
            unfinished.rename(path)
    return path
