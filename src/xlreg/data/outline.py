"""Subtotals with no word for it, as a PivotTable's compact form has them: each above its group."""

import math
from collections.abc import Sequence

import numpy as np

from xlreg.arrays import Vector
from xlreg.data.subtotals import TOLERANCE

_DEEPEST = 3  # levels of subtotals
_MOST_ROWS = 20_000
_CERTAIN = 1e-4


def group_heads(used: Sequence[Vector], end: int, has_total: bool) -> list[int]:
    """The subtotals, if all the rows before `end` fall into groups that add up to their first."""
    if not 5 <= end <= _MOST_ROWS:
        return []
    for lead in used:
        if not lead.item(0) >= lead.item(1) > 0:
            continue
        for depth in range(_DEEPEST, 0, -1):
            groups = _groups(lead, 0, end, depth)
            if len(groups) > 1 and _chance(used, groups) < (0.1 if has_total else _CERTAIN):
                return [head for head, _, _ in groups]
    return []


def _groups(values: Vector, start: int, end: int, depth: int) -> list[tuple[int, int, int]]:
    """Each subtotal's row, the end of its group, and how many levels of that each add up to it."""
    found: list[tuple[int, int, int]] = []
    while start < end:
        wanted, total, stop = depth * values.item(start), 0.0, start + 1
        while stop < end and (total < wanted * (1 - TOLERANCE) or not values.item(stop) > 0):
            total += size if (size := values.item(stop)) == size else 0.0
            stop += 1
        if stop == start + 1 or not math.isclose(total, wanted, rel_tol=TOLERANCE):
            return []
        inner = _groups(values, start + 1, stop, depth - 1) if depth > 1 else []
        if depth > 1 and not inner:
            return []
        found += [(start, stop, depth), *inner]
        start = stop
    return found


def _chance(used: Sequence[Vector], groups: Sequence[tuple[int, int, int]]) -> float:
    """Roughly how often small counts would add up so. 1 if a column is no sum, nor an average."""
    chance = 1.0
    for values in used:
        for head, stop, depth in groups:
            whole, parts = values.item(head), np.nan_to_num(values[head + 1 : stop])
            if math.isclose(sum(parts.tolist()), depth * whole, rel_tol=TOLERANCE):
                if np.count_nonzero(parts) > depth and np.ptp(parts):
                    chance *= 1 / max(abs(whole), 1) if whole.is_integer() else 0.01
            elif whole < parts.min() or whole > parts.max():
                return 1.0
    return chance
