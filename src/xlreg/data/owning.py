"""Private copies of the caller's arrays, so that a later change cannot alter a result."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CACHED_NUMBERS = 65_536  # that a core keeps in its own cache


def owned(array: NDArray[Any]) -> NDArray[Any]:
    """A read-only array that nobody can change: columns are read later, when first needed."""
    if _is_locked(array):
        return array
    copy = array.copy(order="K")
    copy.setflags(write=False)
    return copy


def owned_if_finite(array: NDArray[Any]) -> NDArray[Any] | None:
    """`owned`, or None if a number is not finite. A long array is fetched from memory only once."""
    if array.size <= _CACHED_NUMBERS or not array.flags.forc or _is_locked(array):
        copy = owned(array)
        return copy if is_finite(copy) else None
    copy = np.empty_like(array)
    source, target = array.ravel("K"), copy.ravel("K")
    for start in range(0, len(source), _CACHED_NUMBERS):
        piece = target[start : start + _CACHED_NUMBERS]
        piece[:] = source[start : start + _CACHED_NUMBERS]
        if not is_finite(piece):
            return None
    copy.setflags(write=False)
    return copy


def is_finite(array: NDArray[Any]) -> bool:
    """One pass with no copy: a sum of squares is finite only if every number is."""
    if array.ndim == 1 or array.flags.forc:
        flat = array if array.ndim == 1 else array.ravel("K")
        return math.isfinite(np.vdot(flat, flat))
    return bool(np.isfinite(array).all())


def _is_locked(array: NDArray[Any]) -> bool:
    owner = array if array.base is None else array.base
    return isinstance(owner, np.ndarray) and not owner.flags.writeable and owner.flags.owndata
