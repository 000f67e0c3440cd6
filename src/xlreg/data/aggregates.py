"""A first or last row that holds the sums of the others in rounded figures, with no word for it.

A large country may come near the sum of the rest too, so what counts is how seldom chance would
bring it that near.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from xlreg.arrays import Vector
from xlreg.data.cells import Sort, is_word, meaning
from xlreg.data.evidence import (
    CERTAIN,
    FEWEST_SUMMED,
    NO_SUSPECTS,
    POSSIBLE,
    PRINTED,
    Suspects,
    last_digit,
)
from xlreg.data.labels import is_record
from xlreg.data.strips import Strip
from xlreg.data.table import Table

_POSSIBLE_IF_NAMED = 1e-3  # lists of places or firms often have an aggregate, and measurements not
# These bound the time spent on columns that the model does not use.
_MOST_NAMED_ROWS = 5_000
_MOST_COLUMNS = 30


def summing_row(
    table: Table, used: Sequence[Vector], texts: Sequence[Strip], stated: bool
) -> Suspects:
    """The first row or the last, if it may be such a row.

    Rates do not add up, so where rows have names the columns not used have a say too. So they do
    once a total is `stated`, since every model must then leave out the same row.
    """
    end = table.n_rows
    if end <= FEWEST_SUMMED:
        return NO_SUSPECTS
    is_short = end <= _MOST_NAMED_ROWS
    names = next(filter(_names_rows, texts[:4]), None) if is_short else None
    for row, first in ((0, 1), (end - 1, end - 1 - FEWEST_SUMMED)):
        near = range(first, first + FEWEST_SUMMED)
        others = _towering(table, names, row, near) if names or (stated and is_short) else []
        if not others and not any(_towers(each.item, row, near) for each in used):
            continue
        others = [each for each in others if not any(each is other for other in used)]
        chances = _chances(used, others, row)
        is_named = names is not None and is_word(names.cell(row))
        if math.prod(chances) >= (_POSSIBLE_IF_NAMED if is_named else POSSIBLE):
            continue
        if not (is_like_data := is_record(table.strips, row)) or is_named:
            # One column is never proof: a share may be just half, or a loan be repaid in parts.
            chance = math.prod(max(each, POSSIBLE) for each in chances)
            return Suspects([row], chance < CERTAIN and not is_like_data)
    return NO_SUSPECTS


def _names_rows(strip: Strip) -> bool:
    """Whether a column starts with different words."""
    cells = [cell for cell in map(strip.cell, range(FEWEST_SUMMED + 1)) if isinstance(cell, str)]
    return len(set(cells)) > FEWEST_SUMMED and any(map(str.isalpha, cells[1]))


def _towers(size: Callable[[int], float], row: int, near: range) -> bool:
    """A quick look, which clears most data: a total is about a few of its parts, or more."""
    whole, parts = size(row), 0.0
    for at in near:
        if (part := size(at)) > 0 and not 0.9 * (parts := parts + part) < whole:
            return False
    return parts > 0


def _towering(table: Table, names: Strip | None, row: int, near: range) -> list[Vector]:
    """The columns of numbers in which a row is above those near it. The others are not read."""
    found = []
    for index, strip in enumerate(table.strips[:_MOST_COLUMNS]):
        size = partial(_size, strip) if (values := strip.floats) is None else values.item
        is_above = strip is not names and _towers(size, row, near)
        if is_above and (column := table.column(index)).kind == "number":
            found.append(column.values)
    return found


def _size(strip: Strip, row: int) -> float:
    sort, readings = meaning(strip.cell(row))
    return readings.either if sort is Sort.NUMBER else 0.0


def _chances(used: Sequence[Vector], others: Sequence[Vector], row: int) -> list[float]:
    """For each column that adds up, roughly how often ordinary data would come as near. None at
    all, if the other columns speak against a total."""
    sums: list[tuple[float, Vector]] = []  # how near each is, and each part's share of it
    against = 0
    for position, values in enumerate((*used, *others)):
        whole, parts = float(values[row]), np.delete(values, row)
        known = parts[~np.isnan(parts)]
        if math.isnan(whole) or not len(known):
            continue
        if nearness := _nearness(whole, known):
            if _are_sizes(whole, known):
                sums.append((nearness, np.nan_to_num(parts) / whole))
        elif len(known) < len(parts) or known.min() <= whole <= known.max():
            continue  # a sum that lacks a part, or a rate, which is an average of the parts
        elif position < len(used):
            return []
        else:
            against += whole > known.max()
    if len(sums) <= against:
        return []
    sums.sort(key=lambda each: -each[0])
    chances = [sums[0][0]]
    for position, (nearness, shares) in enumerate(sums[1:_MOST_COLUMNS], 1):
        # A column that is nearly in proportion to another adds up if that does, and tells little.
        apart = min(float(np.linalg.norm(shares - other)) for _, other in sums[:position])
        chances.append(nearness / max(apart, nearness))
    return chances


def _nearness(whole: float, parts: Vector) -> float | None:
    """The gap to the sum, or else the last digit, as a share. None if it is no sum."""
    if not 1e-200 < abs(whole) < 1e200 or np.abs(parts).max() > 1e3 * abs(whole):
        return None
    gap, step = abs(float(parts.sum()) - whole), last_digit(np.append(parts, whole))
    rounding = step * math.sqrt(len(parts))  # about three standard deviations of it
    return max(gap, step) / abs(whole) if gap <= max(PRINTED * abs(whole), rounding) else None


def _are_sizes(whole: float, parts: Vector) -> bool:
    """Whether a sum of these tells anything. In a series that halves or doubles, as a dilution
    does, the largest value is always nearly the sum of the rest."""
    if np.count_nonzero(parts) < FEWEST_SUMMED or parts.min() < 0:
        return False
    second, largest = np.sort(parts)[-2:].tolist()
    return not (abs(largest / whole - 0.5) < 0.04 and abs(second / whole - 0.25) < 0.02)
