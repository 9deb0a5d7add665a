"""Says what a failure of SQLite or of the file system means for the store."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import apsw

from slm_core.errors import StorageError

FOREIGN = "is not an slm-memory file"
DAMAGED = "is damaged or cut short. Restore it from a backup"
READ_ONLY = "is read-only for this user, or its folder is"
BUSY = "is held by another long write. Try again when that has ended"
_FULL = "cannot grow, because the disk is full or a size limit was reached"

_BY_CLASS = {
    apsw.NotADBError: FOREIGN,
    apsw.CorruptError: DAMAGED,
    apsw.ConstraintError: DAMAGED,  # keys come from the store's own counter
    apsw.ReadOnlyError: READ_ONLY,
    apsw.BusyError: BUSY,
    apsw.FullError: _FULL,
    apsw.CantOpenError: "cannot be opened. Check that it is a file that this user may use",
}
_BY_CODE = {
    apsw.SQLITE_IOERR_SHMSIZE: _FULL,
    apsw.SQLITE_IOERR_WRITE: "cannot be written. The disk may be full, over its quota or failing",
}
_BY_ERRNO = {errno.ENOSPC: _FULL, errno.EROFS: READ_ONLY, errno.EEXIST: "already exists"}


def failure(path: Path, cause: str) -> StorageError:
    return StorageError(f"{path} {cause}.")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except apsw.Error as error:
        cause = _BY_CLASS.get(type(error)) or _BY_CODE.get(getattr(error, "extendedresult", 0))
        raise failure(path, cause or f"cannot be used: {error}") from error
    except OSError as error:
        cause = _BY_ERRNO.get(error.errno or 0)
        raise failure(path, cause or f"cannot be used: {error.strerror or error}") from error
