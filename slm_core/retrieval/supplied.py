"""Search among the vectors that callers supplied with their memories."""

import numpy as np

from slm_core.errors import InputError
from slm_core.index.scope import ScopeIndex
from slm_core.records import Floats, Ints, Mask
from slm_core.storage.codec import decode
from slm_core.storage.protocol import Mark, Reader


def nearest_rows(
    index: ScopeIndex, reader: Reader, allowed: Mask, vector: Floats, count: int
) -> tuple[Ints, list[float]]:
    """The allowed rows whose supplied vectors are nearest, and their cosines."""
    catalog = index.catalog
    rows = np.flatnonzero(allowed & (catalog.marks & Mark.VECTOR.value > 0))
    for collection, code in catalog.collections.of_value.items():
        if (catalog.collections.of_row[rows] == code).any():
            size = reader.supplied_size(decode(collection))
            if size != len(vector):
                raise InputError(
                    f"The vector has {len(vector)} dimensions, "
                    f"but those of {decode(collection)!r} have {size}."
                )
    keys: list[int] = catalog.keys[rows].tolist()
    cosines = reader.nearest_supplied(vector.tobytes(), count, keys) if keys and count else {}
    row_of_key = dict(zip(keys, rows.tolist(), strict=True))
    return np.array([row_of_key[key] for key in cosines], np.intp), list(cosines.values())
