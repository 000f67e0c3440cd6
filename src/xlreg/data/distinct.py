"""A column's cells by distinct value, so that each is interpreted only once."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import count
from typing import Any

import numpy as np

from xlreg.arrays import Indices, Vector
from xlreg.data.cells import NUMERIC, Sort, meaning, text_of
from xlreg.data.conventions import BareNumbers
from xlreg.data.dates import are_fiscal_years, months_with_point
from xlreg.data.numbers import Readings, read_number
from xlreg.data.strips import Strip
from xlreg.names import fold

NO_ROWS: Indices = np.empty(0, np.intp)


@dataclass(frozen=True)
class Distinct:
    """A column's plain numbers, and every other cell as a code for its distinct value."""

    numbers: Vector
    codes: Indices  # -1 beside a plain number or a gap
    cells: list[Any]  # this and the rest are by code
    sorts: list[Sort]
    readings: list[Readings]
    problems: dict[int, str]  # the end of a message; the column's reader adds to them

    def of(self, *sorts: Sort) -> list[int]:
        """The codes of these sorts of cell."""
        return [code for code, sort in enumerate(self.sorts) if sort in sorts]

    def rows(self, codes: list[int], further: Indices = NO_ROWS) -> Indices:
        """The rows that hold these codes, together with any `further` rows."""
        if not codes:
            return further
        chosen = np.zeros(len(self.cells) + 1, bool)
        chosen[codes] = True
        rows = chosen[self.codes]
        rows[further] = True
        return np.flatnonzero(rows)


def distinct_cells(
    strip: Strip, bare: BareNumbers | None, na: Sequence[str], as_category: bool
) -> Distinct:
    """Sort a strip's cells. `bare` is its numbers, where they have been read already."""
    objects = strip.objects()
    numbers, rows = _plain_numbers(objects, bare, as_category)
    codes = np.full(len(objects), -1, np.intp)
    chosen = objects if len(rows) == len(objects) else [objects[row] for row in rows.tolist()]
    cells, codes[rows] = _factorised(chosen)
    epoch = strip.epoch or 0
    meanings = [meaning(cell, epoch) for cell in cells]
    sorts = [sort for sort, _ in meanings]
    if listed := {fold(text) for text in na}:
        for code, cell in enumerate(cells):
            if fold(text_of(cell)) in listed:
                sorts[code] = Sort.MISSING
    problem = "which is no number to fit. Correct it, or clear the cell."
    problems = {code: problem for code, sort in enumerate(sorts) if sort is Sort.ERROR}
    readings = [each for _, each in meanings]
    filled = [code for code, sort in enumerate(sorts) if sort in (*NUMERIC, Sort.WORD)]
    texts = [cells[code] for code in filled]
    if set(map(type, texts)) == {str} and np.isnan(numbers).all():  # some dates show only together
        if are_fiscal_years(texts):
            sorts = [Sort.WORD if sort is Sort.DATE else sort for sort in sorts]
        for code, month in zip(filled, months_with_point(texts, epoch) or (), strict=False):
            sorts[code], readings[code] = Sort.DATE, month
    return Distinct(without_listed(numbers, na), codes, cells, sorts, readings, problems)


def _plain_numbers(
    objects: list[Any], bare: BareNumbers | None, as_category: bool
) -> tuple[Vector, Indices]:
    """The cells that are simply numbers, and the rows of the rest."""
    if bare:
        numbers, rows = bare.values, np.array(sorted(bare.words), np.intp)
    elif as_category or {float, int}.isdisjoint(map(type, objects)):
        return np.full(len(objects), np.nan), np.arange(len(objects))
    else:
        plain = (cell if type(cell) is float or _is_short_int(cell) else np.inf for cell in objects)
        numbers = np.fromiter(plain, float, len(objects))
        rows = np.flatnonzero(np.isinf(numbers))
    numbers[rows] = np.nan
    return numbers, rows


def _factorised(cells: list[Any]) -> tuple[list[Any], Indices]:
    """The distinct cells in order of appearance, and each cell's position among them."""
    types = set(map(type, cells)) - {str, type(None)}
    is_own_key = len(types) <= 1 and types <= {float, int, bool, date, datetime}
    keys = cells if is_own_key else list(map(_key, cells))
    positions: dict[object, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(positions.__getitem__, keys), np.intp, len(keys))
    return list(positions if is_own_key else dict(zip(keys, cells, strict=True)).values()), codes


def without_listed(values: Vector, na: Sequence[str]) -> Vector:
    """The values, with NaN for those that the option `na` lists."""
    listed = [number for text in na if (number := read_number(text)) is not None]
    return np.where(np.isin(values, listed), np.nan, values) if listed else values


def _is_short_int(cell: object) -> bool:
    return type(cell) is int and cell.bit_length() < 1000


def _key(cell: object) -> object:
    """What tells cells apart: TRUE from 1, and even those that cannot be hashed."""
    if isinstance(cell, float | str):
        return cell if cell == cell else None
    hashable = isinstance(cell, Hashable) and not isinstance(cell, tuple)
    return type(cell), cell if hashable and type(cell).__name__ != "NAType" else repr(cell)
