"""An HNSW index for each large scope, built when a recall first needs it.

Small scopes have none to maintain, a bulk import does not wait for one, and no scope's vectors
are in another's graph. Until the index is ready, the same query scans the scope.
"""

import hashlib
import logging
import threading

from slm_core.errors import StorageError
from slm_core.storage import sql
from slm_core.storage.codec import encode
from slm_core.storage.postgres.server import Connection, Server
from slm_core.storage.protocol import Head

SMALLEST_INDEXED = 10_000
_WIDEST_HALFVEC = 4_000  # the most that HNSW takes; wider vectors are indexed by their signs
FIND = """
    SELECT relname::text, indisvalid FROM pg_class JOIN pg_index ON indexrelid = pg_class.oid
    WHERE indrelid = 'passages'::regclass AND starts_with(relname, $1)
"""

_log = logging.getLogger("slm_core")


def prefix(scope: str) -> str:
    return f"hnsw_{hashlib.blake2b(encode(scope), digest_size=16).hexdigest()}_"


def covered(dimensions: int) -> str:
    """The index's condition beside the scope. A rebuild may change the size of the vectors."""
    return f"length(vector) = {dimensions}"


def distance(dimensions: int) -> str:
    """The SQL that the index can order by, with a parameter for the query."""
    expression, _ = _indexed(dimensions)
    if dimensions > _WIDEST_HALFVEC:
        return f"{expression} <~> binary_quantize(?::halfvec)"
    return f"{expression} <=> ?::halfvec"


def _indexed(dimensions: int) -> tuple[str, str]:
    if dimensions > _WIDEST_HALFVEC:
        return f"binary_quantize(embedding)::bit({dimensions})", "bit_hamming_ops"
    return f"embedding::halfvec({dimensions})", "halfvec_cosine_ops"


class Indexer:
    def __init__(self, server: Server, search_path: str) -> None:
        self._server = server
        self._search_path = search_path
        self._seen: set[tuple[str, int]] = set()

    def want(self, scope: str, head: Head) -> None:
        """Have the scope's index built in the background, if it needs one and has none."""
        if head.passages >= SMALLEST_INDEXED and (scope, head.epoch) not in self._seen:
            self._seen.add((scope, head.epoch))
            arguments = scope, head.dimensions
            threading.Thread(target=self.tend, args=arguments, daemon=True).start()

    def tend(self, scope: str, dimensions: int | None) -> None:
        """Leave the scope with the index for these dimensions, or with none."""
        try:
            with self._server.session() as session:
                session.execute("SELECT set_config('search_path', $1, false)", [self._search_path])
                # A build may take as long as it needs, but a caller waits for a drop.
                session.execute("SET statement_timeout = 0")
                session.execute(
                    f"SET lock_timeout = {0 if dimensions else sql.WAIT_SECONDS * 1_000}"
                )
                mine = "SELECT pg_try_advisory_lock(hashtextextended(current_schema || $1, 0))"
                if session.execute(mine, [prefix(scope)]).fetchone() == (True,):
                    _tend(session, scope, dimensions)
        except StorageError as error:
            _log.warning("A scope's HNSW index could not be built or dropped: %s", error)


def _tend(session: Connection, scope: str, dimensions: int | None) -> None:
    wanted = f"{prefix(scope)}{dimensions}"
    for name, valid in session.execute(FIND, [prefix(scope)]).fetchall():
        if name != wanted or not valid:  # a build that was interrupted leaves an invalid one
            session.execute(f"DROP INDEX CONCURRENTLY {name}")
    if dimensions:
        expression, operators = _indexed(dimensions)
        session.execute(
            f"CREATE INDEX CONCURRENTLY IF NOT EXISTS {wanted} ON passages "
            f"USING hnsw (({expression}) {operators}) "
            f"WHERE scope = decode('{encode(scope).hex()}', 'hex') AND {covered(dimensions)}"
        )
        still = "SELECT 1 FROM scopes WHERE scope = $1 AND dimensions = $2"
        if not session.execute(still, [encode(scope), dimensions]).fetchone():
            _tend(session, scope, None)  # it was erased or rebuilt during the build
