"""How sure a rule must be before it takes a row for anything but data.

Each rule estimates how often ordinary data would look as the row does. The estimates are rough, so
the bounds are strict, and stricter for leaving a row out than for asking about it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xlreg.arrays import Vector

CERTAIN = 1e-7  # a row that is rarer than this among data is left out
POSSIBLE = 1e-5  # and one that is rarer than this is refused until the user decides
FEWEST_SUMMED = 5  # fewer small numbers too often add up to the next
TOLERANCE = 1e-9  # well above the rounding of a sum, and well below a coincidence
PRINTED = 0.002  # published figures are rounded and revised, so their totals are a little off


@dataclass(frozen=True)
class Suspects:
    """Rows that seem to summarize others. Unless that is certain, the user decides."""

    rows: Sequence[int] = ()
    is_certain: bool = False

    def __bool__(self) -> bool:
        return bool(self.rows)


NO_SUSPECTS = Suspects()


def last_digit(values: Vector) -> float:
    """The largest step of which all the numbers are multiples, such as 0.1 or 500."""
    largest = max(float(np.abs(values).max()), 1e-200)
    unit = 10.0 ** (math.floor(math.log10(largest)) - 11)
    return unit * int(np.gcd.reduce(np.round(values / unit).astype(np.int64)))
