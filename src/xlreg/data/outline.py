"""Subtotals with no word for it, as a PivotTable's compact form has them: each above its group."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from xlreg.arrays import Vector
from xlreg.data.evidence import NO_SUSPECTS, POSSIBLE, TOLERANCE, Suspects, last_digit

DEEPEST = 3  # levels of subtotals
_FEWEST_ROWS = 5  # two subtotals, one of them of two rows
_MOST_ROWS = 20_000  # the search goes row by row

_Group = tuple[int, int, int]  # a subtotal's row, its group's end, and the levels in that group


def group_heads(used: Sequence[Vector], end: int, has_labels: bool) -> Suspects:
    """The subtotals, if all the rows before `end` fall into groups that add up to their first.

    Doses and prices may add up so too. Only a grand total that counts each group once is proof.
    """
    if not _FEWEST_ROWS <= end <= _MOST_ROWS:
        return NO_SUSPECTS
    leads = [each for each in used if 0 < each.item(0) >= each.item(1) >= 0]
    # A group of zeros passes for the tail of the one before, so the fullest column leads.
    for lead in sorted(leads, key=np.count_nonzero, reverse=True):
        first = lead[:12].tolist()
        if first == sorted(first) or set(first) <= {first[0], 0}:
            continue  # years that repeat, or a dummy, would pair off to the end
        # The last row may be a grand total whose label is outside the range.
        for stop, depth in product((end, end - 1), range(DEEPEST, 0, -1)):
            groups = _groups(lead, 0, stop, depth)
            if len(groups) < 2 or (chance := _chance(used, groups)) is None:
                continue
            rows = [*(head for head, _, _ in groups), *range(stop, end)]
            if stop < len(lead):
                total = sum(lead.item(head) for head, _, levels in groups if levels == depth)
                has_total = math.isclose(total, lead.item(stop), rel_tol=TOLERANCE)
                if has_total and (stop == end or chance < POSSIBLE):
                    return Suspects(rows, is_certain=stop == end)
            elif has_labels and chance < POSSIBLE:
                return Suspects(rows)
    return NO_SUSPECTS


def _groups(values: Vector, start: int, end: int, depth: int) -> list[_Group]:
    """The groups that these rows fall into, or none. Each level of a group adds up to its head."""
    found: list[_Group] = []
    while start < end:
        wanted, total, stop = depth * values.item(start), 0.0, start + 1
        while stop < end and (total < wanted * (1 - TOLERANCE) or not values.item(stop) > 0):
            total += 0.0 if math.isnan(size := values.item(stop)) else size
            stop += 1
        if stop == start + 1 or not math.isclose(total, wanted, rel_tol=TOLERANCE):
            return []
        inner = _groups(values, start + 1, stop, depth - 1) if depth > 1 else []
        if depth > 1 and not inner:
            return []
        found += [(start, stop, depth), *inner]
        start = stop
    return found


def _chance(used: Sequence[Vector], groups: Sequence[_Group]) -> float | None:
    """Roughly how often round numbers would add up so. None if a figure is no sum, nor a mean."""
    chances: dict[float, float] = {}  # by the sum, as one that a design repeats counts once
    for values in map(np.nan_to_num, used):
        step = last_digit(values)
        for head, stop, depth in groups:
            whole, parts = values.item(head), values[head + 1 : stop].tolist()
            if math.isclose(sum(parts), depth * whole, rel_tol=TOLERANCE):
                if whole and len(parts) - parts.count(0) > depth and len(set(parts)) > 1:
                    chances[whole] = min(step / abs(whole), 1)
            elif whole and not min(parts) <= whole <= max(parts):
                return None
    return math.prod(chances.values())
