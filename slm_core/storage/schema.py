"""The tables, as one migration for each format version. Every key starts with the scope."""

from slm_core.errors import StorageError

MIGRATIONS = (
    """
    CREATE TABLE embedders (name TEXT NOT NULL PRIMARY KEY);

    CREATE TABLE scopes (
        scope {bytes} NOT NULL PRIMARY KEY,
        epoch BIGINT NOT NULL,
        revision BIGINT NOT NULL,
        embedder TEXT NOT NULL,
        dimensions INTEGER NOT NULL,
        passages BIGINT NOT NULL
    ) {narrow};

    CREATE TABLE changes (
        scope {bytes} NOT NULL,
        revision BIGINT NOT NULL,
        key BIGINT NOT NULL,
        PRIMARY KEY (scope, revision)
    ) {narrow};

    CREATE TABLE memories (
        scope {bytes} NOT NULL,
        key BIGINT NOT NULL,
        id {bytes} NOT NULL,
        collection {bytes} NOT NULL,
        speaker {bytes},
        session {bytes},
        at BIGINT NOT NULL,
        expires BIGINT,
        state INTEGER NOT NULL,
        marks INTEGER NOT NULL,
        metadata TEXT NOT NULL,
        anchor {bytes} NOT NULL,
        details TEXT NOT NULL,
        text {bytes} NOT NULL,
        feedback {bytes} NOT NULL,
        vector {bytes},
        PRIMARY KEY (scope, key),
        UNIQUE (scope, collection, id)
    );
    CREATE INDEX memories_with_vectors ON memories (scope, collection) WHERE vector IS NOT NULL;

    CREATE TABLE passages (
        scope {bytes} NOT NULL,
        key BIGINT NOT NULL,
        number INTEGER NOT NULL,
        cues {bytes} NOT NULL,
        terms {bytes} NOT NULL,
        entities {bytes} NOT NULL,
        periods {bytes} NOT NULL,
        vector {bytes} NOT NULL,
        PRIMARY KEY (scope, key, number)
    );

    CREATE TABLE tokens (
        scope {bytes} NOT NULL,
        key BIGINT NOT NULL,
        number INTEGER NOT NULL,
        signs {bytes} NOT NULL,
        PRIMARY KEY (scope, key, number)
    );

    CREATE TABLE claims (
        scope {bytes} NOT NULL,
        slot BIGINT NOT NULL,
        key BIGINT NOT NULL,
        body TEXT NOT NULL
    );
    CREATE INDEX claims_by_slot ON claims (scope, slot);
    CREATE INDEX claims_by_key ON claims (scope, key);

    CREATE TABLE remarks (
        scope {bytes} NOT NULL,
        slot BIGINT NOT NULL,
        said BIGINT NOT NULL,
        key BIGINT NOT NULL,
        body TEXT NOT NULL,
        PRIMARY KEY (scope, slot, said, key)
    ) {narrow};
    CREATE INDEX remarks_by_key ON remarks (scope, key);
    """,
)

FORMAT_VERSION = len(MIGRATIONS)
DERIVED_TABLES = ("passages", "tokens", "claims", "remarks")
SCOPED_TABLES = ("memories", *DERIVED_TABLES, "changes", "scopes")


def check_format(version: int, store: str) -> None:
    if version > FORMAT_VERSION:
        raise StorageError(
            f"{store} has format {version}, which is newer than this slm-memory's "
            f"{FORMAT_VERSION}. Upgrade slm-memory to open it."
        )
