"""Spares a short run the parts of NumPy that it never uses."""

import sys
from importlib.util import LazyLoader, find_spec, module_from_spec

import numpy as np

_UNUSED = ("ctypeslib", "f2py", "ma", "polynomial", "random", "testing")


def defer_unused_numpy() -> None:
    """Load these only if they are really used.

    scipy.special looks up every name in NumPy, which loads them all and doubles its import's time.
    """
    for name in _UNUSED:
        spec = None if f"numpy.{name}" in sys.modules else find_spec(f"numpy.{name}")
        if spec and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            module = sys.modules[spec.name] = module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(np, name, module)
