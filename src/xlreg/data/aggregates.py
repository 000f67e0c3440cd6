"""A first or last row that holds the sums of the others in rounded figures, with no word for it.

A large country may come near the sum of the rest too, so what counts is how seldom chance would
bring it that near.
"""

import math
from collections.abc import Sequence

import numpy as np

from xlreg.arrays import Vector
from xlreg.data.cells import Sort, is_word, meaning
from xlreg.data.labels import is_record
from xlreg.data.places import is_union
from xlreg.data.strips import Strip
from xlreg.data.table import Table

FEWEST_SUMMED = 5
PRINTED = 0.002  # published figures are rounded and revised, so their totals are a little off
_CERTAIN = 1e-7
_POSSIBLE = 1e-5
_NAMED = 0.01  # rows that have names are that much likelier to have an aggregate among them
_MOST_NAMED_ROWS = 5_000
_MOST_COLUMNS = 30  # of those that the model does not use
_NO_DIGITS = str.maketrans("", "", "0123456789")


def summing_row(
    table: Table, used: Sequence[Vector], texts: Sequence[Strip], end: int
) -> tuple[list[int], bool]:
    """The first row or the last before `end`, if it may be such a row, and whether it must be."""
    if end <= FEWEST_SUMMED:
        return [], False
    names = _names(texts) if end <= _MOST_NAMED_ROWS else None
    for row, near in ((0, range(1, 6)), (end - 1, range(end - 6, end - 1))):
        # Rates do not add up, so where rows have names the columns not used have a say too.
        columns = _towering(table, names, row, near) if names else []
        if not columns and not any(_towers(each, row, near) for each in used):
            continue
        label = names and _own_name(names, row, near[0])
        columns = [each for each in columns if not any(each is other for other in used)]
        chance = _chance([each[:end] for each in used], [each[:end] for each in columns], row)
        if label and chance < 1:
            chance *= _CERTAIN if is_union(label) else _NAMED
        if chance < _POSSIBLE and (label or not is_record(table.strips, row)):
            return [row], chance < _CERTAIN
    return [], False


def _names(texts: Sequence[Strip]) -> Strip | None:
    """The column that names the rows: it starts with different words."""
    for strip in texts[:4]:
        cells = [cell for cell in map(strip.cell, range(6)) if isinstance(cell, str)]
        if len(set(cells)) > FEWEST_SUMMED and any(map(str.isalpha, cells[1])):
            return strip
    return None


def _own_name(names: Strip, row: int, neighbour: int) -> str | None:
    """A row's name, unless it is one of a series such as 2020Q1 and 2020Q2."""
    label, other = str(names.cell(row)), str(names.cell(neighbour))
    is_serial = label.translate(_NO_DIGITS) == other.translate(_NO_DIGITS)
    return label if is_word(names.cell(row)) and not is_serial else None


def _towers(values: Vector, row: int, near: range) -> bool:
    """A quick look, which clears most data: a total is no less than a few of its parts."""
    whole: float = values.item(row)
    if values.item(near.start) > whole or values.item(near.start + 1) > whole:
        return False
    parts = values[near.start : near.stop].tolist()
    return 0 < 0.9 * sum([each for each in parts if each > 0]) < whole


def _towering(table: Table, names: Strip, row: int, near: range) -> list[Vector]:
    """The columns of numbers in which a row is above those near it. The others are not read."""
    found = []
    for index, strip in enumerate(table.strips[:_MOST_COLUMNS]):
        if (values := strip.floats) is not None:
            is_above = _towers(values, row, near)
        else:
            size = 0.0 if strip is names else _size(strip.cell(row))
            is_above = size > 0 and all(size > 1.1 * _size(strip.cell(at)) for at in near)
        if is_above and (column := table.column(index)).kind == "number":
            found.append(column.values)
    return found


def _size(cell: object) -> float:
    sort, (point, comma) = meaning(cell)
    return (point or comma or 0.0) if sort is Sort.NUMBER else 0.0


def _chance(used: Sequence[Vector], others: Sequence[Vector], row: int) -> float:
    """Roughly how often ordinary data would come as near to the sums. 1 if these are no sums."""
    sums: list[tuple[float, Vector]] = []  # how near each is, and each part's share of it
    against = 0
    for position, values in enumerate((*used, *others)):
        whole, parts = float(values[row]), np.delete(values, row)
        known = parts[~np.isnan(parts)]
        if math.isnan(whole) or not len(known):
            continue
        if (nearness := _nearness(whole, known)) is not None:
            sums.append((nearness, np.nan_to_num(parts) / whole))
        elif len(known) < len(parts) or known.min() <= whole <= known.max():
            continue  # a sum that lacks a part, or a rate, which is an average of the parts
        elif position < len(used) and not _is_sum(whole, known):
            return 1.0
        else:
            against += whole > known.max()
    if len(sums) <= against:
        return 1.0
    sums.sort(key=lambda each: -each[0])
    chance = sums[0][0]
    for position, (nearness, shares) in enumerate(sums[1:_MOST_COLUMNS], 1):
        # A column that is nearly in proportion to another adds up if that does, and tells little.
        apart = min(math.dist(shares, other) for _, other in sums[:position])
        chance *= nearness / max(apart, nearness)
    return chance


def _nearness(whole: float, parts: Vector) -> float | None:
    """The gap to the sum, or else the last digit, as a share. None if it is no sum of sizes."""
    if np.count_nonzero(parts) < FEWEST_SUMMED or parts.min() < 0 or not _is_sum(whole, parts):
        return None
    second, largest = np.sort(parts)[-2:].tolist()
    if abs(largest / whole - 0.5) < 0.04 and abs(second / whole - 0.25) < 0.02:
        return None  # in a series that doubles, each row is nearly the sum of those before it
    return max(abs(float(parts.sum()) - whole), _last_digit(whole, parts)) / whole


def _is_sum(whole: float, parts: Vector) -> bool:
    """Whether a number is the sum, give or take three standard deviations of the rounding."""
    if not 1e-200 < abs(whole) < 1e200 or np.abs(parts).max() > 1e3 * abs(whole):
        return False
    gap = abs(float(parts.sum()) - whole)
    if gap <= PRINTED * abs(whole):
        return True
    return gap < 0.05 * abs(whole) and gap < _last_digit(whole, parts) * math.sqrt(len(parts))


def _last_digit(whole: float, parts: Vector) -> float:
    """The largest step of which all the numbers are multiples, such as 0.1 or 500."""
    unit = 10.0 ** (math.floor(math.log10(abs(whole))) - 11)
    return unit * int(np.gcd.reduce(np.round(np.append(parts, whole) / unit).astype(np.int64)))
