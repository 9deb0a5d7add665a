"""Creates the schema, or brings it up to date, however many workers try at once."""

import psycopg

from slm_core.errors import StorageError
from slm_core.storage.postgres.address import Address
from slm_core.storage.postgres.server import Connection
from slm_core.storage.schema import FORMAT_VERSION, MIGRATIONS, check_format

_LOCK = int.from_bytes(b"SLMm")  # one for the database, because its schemas share the extension
_OLDEST_PGVECTOR = (0, 8)  # the first with iterative index scans

# What Postgres adds to each of the shared migrations.
_ADDITIONS = (
    """
    CREATE TABLE slm_format (version INTEGER NOT NULL PRIMARY KEY);
    ALTER TABLE memories ADD embedding vector;
    ALTER TABLE passages ADD embedding halfvec NOT NULL;
    ALTER TABLE claims REPLICA IDENTITY FULL;
    -- Signs and vectors do not compress, and are read faster from the row itself.
    ALTER TABLE tokens SET (toast_tuple_target = 8160);
    ALTER TABLE passages SET (toast_tuple_target = 8160);
    """,
)


def migrate(connection: Connection, address: Address, embedder: str, *, create: bool) -> str:
    """Returns the search path that finds the store's tables and pgvector's types."""
    version = _version(connection, address)
    if version == FORMAT_VERSION:
        return _search_path(connection, address)
    if not version and not create:
        raise StorageError(f"There is no store in the schema {address.schema} of {address}.")
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        connection.execute("SELECT pg_advisory_xact_lock($1)", [_LOCK])
        version = _version(connection, address)  # someone else may have got here first
        path = _search_path(connection, address)
        # Even with IF NOT EXISTS, creating one needs a right that its users often lack.
        exists = "SELECT 1 FROM pg_namespace WHERE nspname = $1"
        if not connection.execute(exists, [address.schema]).fetchone():
            connection.execute(f'CREATE SCHEMA "{address.schema}"')
        connection.execute("SELECT set_config('search_path', $1, true)", [path])
        for shared, own in zip(MIGRATIONS[version:], _ADDITIONS[version:], strict=True):
            connection.execute(shared.format(bytes="BYTEA", narrow="") + own)
        if not version:
            connection.execute("INSERT INTO embedders VALUES ($1)", [embedder])
        connection.execute(
            "INSERT INTO slm_format VALUES ($1) ON CONFLICT DO NOTHING", [FORMAT_VERSION]
        )
    return path


def _version(connection: Connection, address: Address) -> int:
    exists = "SELECT 1 FROM pg_tables WHERE schemaname = $1 AND tablename = 'slm_format'"
    if not connection.execute(exists, [address.schema]).fetchone():
        return 0
    ((version,),) = connection.execute(f'SELECT max(version) FROM "{address.schema}".slm_format')
    check_format(version, f"The store in {address}")
    return int(version)


def _search_path(connection: Connection, address: Address) -> str:
    installed = (
        "SELECT extnamespace::regnamespace::text, extversion FROM pg_extension "
        "WHERE extname = 'vector'"
    )
    if not connection.execute(installed).fetchone():
        try:
            connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
        except psycopg.Error as error:
            raise StorageError(
                f"{address} lacks the extension vector (pgvector). Install it on the server, and "
                f"run CREATE EXTENSION vector as a superuser. Cause: {error.diag.message_primary}"
            ) from error
    ((schema, version),) = connection.execute(installed)
    if tuple(map(int, version.split(".")[:2])) < _OLDEST_PGVECTOR:
        raise StorageError(
            f"{address} has pgvector {version}, and 0.8 or later is needed. Install that, and "
            "run ALTER EXTENSION vector UPDATE."
        )
    return f'"{address.schema}", {schema}'
