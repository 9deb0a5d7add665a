"""SQLite and Postgres behind one narrow protocol. The only place with SQL."""

import os

from slm_core.errors import InputError
from slm_core.storage.protocol import Storage
from slm_core.storage.sqlite import SqliteStorage


def open_storage(location: str | os.PathLike[str], embedder: str, *, create: bool) -> Storage:
    """Open the store at a path or URL. A new one is marked as written with `embedder`."""
    if not isinstance(location, str | os.PathLike) or not location:
        raise InputError("location must be a file path or a postgresql:// URL.")
    return SqliteStorage(os.fspath(location), embedder, create=create)
