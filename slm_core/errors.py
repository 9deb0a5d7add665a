"""Everything slm-memory raises.

SLMError
├── InputError              an argument is wrong; nothing was written
│   ├── LimitError          it is past a documented limit
│   └── NotFoundError       no memory has that id
├── StorageError            the file or server cannot be used
├── ModelError              an encoder, reranker or language model failed or does not fit
└── MissingExtraError       an optional dependency is not installed
"""

from collections.abc import Iterator
from contextlib import contextmanager


class SLMError(Exception):
    """The root of every error that slm-memory raises."""


class InputError(SLMError, ValueError):
    """An argument is wrong. Nothing was written."""


class LimitError(InputError):
    """An argument is past a documented limit."""


class NotFoundError(InputError):
    """No memory has the given id."""


class StorageError(SLMError):
    """The file or server cannot be read or written."""


class ModelError(SLMError):
    """A model failed, cannot be loaded, or is not the one the store was written with."""


class MissingExtraError(SLMError, ImportError):
    """An optional dependency is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap imports of optional dependencies, so that a failure names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{error.name} is not installed. It comes with the extra slm-memory[{extra}]."
        ) from error
