"""Reads a postgresql:// URL. Nothing said about one may quote it, since it holds a password."""

import re
from dataclasses import dataclass, field
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from slm_core.errors import InputError

_DEFAULT_SCHEMA = "slm_memory"
_DEFAULTS = {
    "fallback_application_name": "slm-memory",
    "connect_timeout": 10,
    # Without these, a call to a host that has vanished waits for hours.
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
}
_MALFORMED = (
    "The URL is not of the form postgresql://user:password@host:port/database?option=value with "
    "options that libpq knows. Percent-encode any @ / % & or space inside a part."
)


@dataclass(frozen=True)
class Address:
    schema: str
    parameters: dict[str, Any] = field(repr=False)

    def __str__(self) -> str:
        host, database = self.parameters.get("host"), self.parameters.get("dbname")
        port = f":{self.parameters['port']}" if "port" in self.parameters else ""
        return f"Postgres at {host or 'the default host'}{port}/{database or ''}"


def parse(url: str) -> Address:
    login, at, rest = url.removeprefix("postgresql://").rpartition("@")
    if "@" in login or "/" in login:  # libpq would take part of the password for the host
        raise InputError(_MALFORMED)
    place, _, query = rest.partition("?")
    options = query.split("&") if query else []
    schemas = [option.removeprefix("schema=") for option in options if option.startswith("schema=")]
    others = "&".join(option for option in options if not option.startswith("schema="))
    schema = schemas[-1] if schemas else _DEFAULT_SCHEMA
    if not re.fullmatch(r"[a-z_][a-z0-9_]{0,62}", schema):
        raise InputError("schema must be up to 63 lower-case letters, digits and underscores.")
    try:
        given = conninfo_to_dict(f"postgresql://{login}{at}{place}?{others}")
    except (psycopg.Error, UnicodeError):
        given = None
    # Raised out here, so that libpq's message is not even its context. A port that is no number
    # is usually the password of a URL without a host.
    if given is None or not re.fullmatch(r"[\d,]*", str(given.get("port", ""))):
        raise InputError(_MALFORMED)
    return Address(schema, _DEFAULTS | given | {"client_encoding": "utf8"})
