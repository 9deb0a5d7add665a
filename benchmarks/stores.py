"""Builds the stores that benchmarks search, without encoding any text twice."""

import hashlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import apsw
import numpy as np

from benchmarks.datasets import Store
from slm_core import Encoding, Memory, OnnxEncoder

CACHE = Path(os.environ.get("SLM_BENCHMARK_CACHE", ".cache"))


class CachedEncoder(OnnxEncoder):
    """The default encoder, with passages kept on disk between runs. Queries are always encoded."""

    def __init__(self) -> None:
        super().__init__()
        CACHE.mkdir(parents=True, exist_ok=True)
        self._cache = apsw.Connection(str(CACHE / f"{self.name}.db"))
        self._cache.set_busy_timeout(60_000)
        self._cache.execute(
            "PRAGMA journal_mode = WAL;"
            "CREATE TABLE IF NOT EXISTS encodings (digest PRIMARY KEY, vector, signs)"
        ).fetchall()

    def encode_passages(self, texts: Sequence[str]) -> list[Encoding]:
        known = {text: self._look_up(text) for text in texts}
        missing = [text for text, encoding in known.items() if encoding is None]
        fresh = dict(zip(missing, super().encode_passages(missing), strict=True))
        with self._cache:
            self._cache.executemany(
                "INSERT OR IGNORE INTO encodings VALUES (?, ?, ?)",
                [
                    (_digest(text), new.vector.tobytes(), new.signs.tobytes())
                    for text, new in fresh.items()
                ],
            )
        return [known[text] or fresh[text] for text in texts]

    def _look_up(self, text: str) -> Encoding | None:
        sql = "SELECT vector, signs FROM encodings WHERE digest = ?"
        if not (found := self._cache.execute(sql, (_digest(text),)).get):
            return None
        vector = np.frombuffer(found[0], np.float32)
        return Encoding(vector, np.frombuffer(found[1], np.uint64).reshape(-1, len(vector) // 64))


@contextmanager
def filled(store: Store, location: str | None = None, **options: Any) -> Iterator[Memory]:
    """A Memory that holds the store: in a new file, or for a while in a scope at `location`."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(
            location or Path(folder, "memory.db"),
            scope=f"benchmark/{store.name}",
            **{"embedder": CachedEncoder()} | options,
        ) as memory,
    ):
        try:
            memory.add_many(store.items)
            yield memory
        finally:
            if location:
                memory.erase()


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()
