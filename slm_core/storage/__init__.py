"""SQLite and Postgres behind one narrow protocol. The only place with SQL."""

import os
import re

from slm_core.errors import InputError, needs_extra
from slm_core.storage.protocol import Storage

_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
# Taken for a path, one of these would make a new store with a password in its name.
_MISTAKEN = re.compile(
    r"(?<!^[a-z])://|^\W*postgres[\w+]*:|(?:^|\s)(?:dbname|password)\s?=", re.IGNORECASE
)
_LONGEST_LOCATION = 32_768


def open_storage(location: str | os.PathLike[str], embedder: str, *, create: bool) -> Storage:
    """Open the store at a path or URL. A new one is marked as written with `embedder`."""
    text = os.fsdecode(location) if isinstance(location, str | os.PathLike) else ""
    if not text or len(text) > _LONGEST_LOCATION or "\0" in text or not _is_encodable(text):
        raise InputError("location must be a file path or a postgresql:// URL.")
    if scheme := _POSTGRES.match(text):
        with needs_extra("postgres"):
            from slm_core.storage.postgres.store import PostgresStorage

        return PostgresStorage(f"postgresql://{text[scheme.end() :]}", embedder, create=create)
    if _MISTAKEN.search(text):
        raise InputError(
            "location looks like a database's address, but only a plain file path or a string "
            "that starts with postgresql:// is understood."
        )
    from slm_core.storage.sqlite.store import SqliteStorage

    return SqliteStorage(text, embedder, create=create)


def _is_encodable(text: str) -> bool:
    try:
        os.fsencode(text)
    except UnicodeError:
        return False
    return True
