"""How much memory an entry of the cache holds. Long containers are judged from a sample."""

import gc
import sys
import types
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

_SAMPLE = 16  # a longer list is measured from about this many of its items
_LONG_DICT = 256  # more than any object has attributes
_SMALL = frozenset((bool, type(None), type))
_SHARED = (type, types.ModuleType, types.CodeType, types.BuiltinFunctionType)


def spaced(items: Sequence[Any]) -> Sequence[Any]:
    """A few evenly spaced items of a long list."""
    return items[:: len(items) // _SAMPLE]


def size_of(items: Sequence[Any], seen: set[int]) -> int:
    """About how many bytes these objects keep alive, apart from those whose ids were `seen`."""
    total = 0
    while items:
        plain, further = [], []
        for item in items:
            kind = type(item)
            if kind in _SMALL or (identity := id(item)) in seen:
                continue
            seen.add(identity)
            if kind is np.ndarray:
                total += item.__sizeof__()
                further.append(item.base)
                if item.dtype.kind == "O" and item.base is None and item.size:
                    sample: Sequence[Any] = item.flat[:: item.size // _SAMPLE + 1].tolist()
                    total += size_of(sample, seen) * item.size // len(sample)
            elif kind is types.FunctionType:  # its closure, but not its module
                further.append(item.__closure__)
            elif (kind is list or kind is tuple) and len(item) > 4 * _SAMPLE:
                sample = spaced(item)
                total += item.__sizeof__() + size_of(sample, seen) * len(item) // len(sample)
            elif kind is dict and len(item) > _LONG_DICT:  # the texts among an area's numbers
                sample = list(chain.from_iterable(islice(reversed(item.items()), _SAMPLE)))
                total += item.__sizeof__() + size_of(sample, seen) * len(item) // _SAMPLE
            elif not isinstance(item, _SHARED):
                plain.append(item)
        total += sum(map(sys.getsizeof, plain))
        items = further + gc.get_referents(*plain)
    return total
