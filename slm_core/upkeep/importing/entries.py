"""What every reader yields, and the names that other programs give to a memory's fields."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from slm_core.errors import InputError

# In order of preference, and spelled as `plain` leaves them.
TEXT = ("text", "content", "memory", "message", "pagecontent", "body", "note", "fact")
OWNER = (
    *("scope", "userid", "user", "username", "ownerid", "owner"),
    *("customerid", "accountid", "tenantid"),
)
SESSION = ("session", "sessionid", "conversationid", "threadid", "chatid", "runid")
TIME = ("at", "timestamp", "createdat", "created", "createtime", "datetime", "date", "time")
SPEAKER = ("speaker", "actorid", "role", "author", "sender")
ID = ("id", "memoryid", "messageid")


class Entry(NamedTuple):
    place: str
    """Where the file has it, for messages: "line 12"."""
    fields: dict[str, Any]
    chat: int = 0
    """Which of the file's conversations it belongs to."""


@lru_cache(maxsize=1_024)
def plain(name: str) -> str:
    """The same for "User ID", "user_id" and "userId"."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


@contextmanager
def naming(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from error
