"""Python's rows of cells as columns: arrays of floats, as far as the cells are numbers."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlreg.arrays import Matrix, Vector
from xlreg.data.strips import LONGEST_EXACT, NUMBER_TYPES, object_array

_CHUNK_ROWS = 2_048  # few enough that their cells stay in the processor's cache
_FEW = 100  # cells in a column of a chunk that are no numbers


@dataclass(frozen=True)
class Packed:
    """The `cells` and `others` of each strip, and the array that they are part of, if any."""

    columns: Sequence[tuple[NDArray[Any], Mapping[int, object]]]
    grid: NDArray[Any] | None = None


def packed_rows(rows: Sequence[Any], width: int) -> Packed:
    """Rows of one width. A column that starts with many cells other than numbers keeps objects.

    To ask every cell for its type takes as long as the fit. So after a chunk of nearly all
    numbers, a column's cells are just converted, and their types looked at only in doubt.
    """
    grid = np.zeros((len(rows), width), order="F")
    others: list[dict[int, object]] = [{} for _ in range(width)]
    objects: dict[int, list[Any]] = {}
    odd: dict[int, list[int]] = {}  # by column, the chunk's cells that are no numbers
    for start, parts in _chunks(rows, width):
        block = grid[start : start + _CHUNK_ROWS]
        trusted = [at for at in odd if len(odd[at]) <= _FEW]
        odd = {
            at: found for at in trusted if (found := _on_trust(parts[at], block[:, at])) is not None
        }
        for at in _doubtful_columns(block) if odd else ():
            odd.pop(at, None)
        for at, part in enumerate(parts):
            if at in objects:
                objects[at] += part
                continue
            if at not in odd:
                odd[at] = _by_type(part, block[:, at])
            others[at].update({start + row: part[row] for row in odd[at] if part[row] is not None})
            if not start and len(others[at]) > _FEW:
                objects[at] = part
                del odd[at]
    columns = [
        (object_array(objects[at]), {}) if at in objects else (grid[:, at], others[at])
        for at in range(width)
    ]
    return Packed(columns, None if objects else grid)


def _chunks(rows: Sequence[Any], width: int) -> Iterator[tuple[int, list[list[Any]]]]:
    """The first row of each chunk, and its cells by column."""
    remaining = iter(rows)
    for start in range(0, len(rows), _CHUNK_ROWS):
        cells: list[Any] = []
        for row in islice(remaining, _CHUNK_ROWS):
            cells.extend(row)
        yield start, [cells[at::width] for at in range(width)]


def _by_type(cells: list[Any], values: Vector) -> list[int]:
    """Write the plain numbers into `values`, and give the positions of the other cells."""
    odd = []
    if not NUMBER_TYPES.issuperset(map(type, cells)):
        odd = [at for at, cell in enumerate(cells) if type(cell) not in NUMBER_TYPES]
    if not _convert(cells, odd, values) or (np.abs(values) >= LONGEST_EXACT).any():
        odd += [at for at, n in enumerate(cells) if type(n) is int and abs(n) >= LONGEST_EXACT]
        _convert(cells, odd, values)
    return odd


def _on_trust(cells: list[Any], values: Vector) -> list[int] | None:
    """As `_by_type`, but whatever converts counts as a number. None if much does not."""
    odd: list[int] = []
    if _convert(cells, odd, values):
        return odd
    remaining = iter(cells)
    with np.errstate(all="ignore"):
        while length_hint(remaining) and len(odd) <= _FEW:
            try:
                sum(remaining, 0.0)  # the quickest search for a cell that is no number
            except (TypeError, ValueError, OverflowError):
                odd.append(len(cells) - length_hint(remaining) - 1)
    is_few = len(odd) <= _FEW and NUMBER_TYPES.isdisjoint(type(cells[at]) for at in odd)
    return odd if is_few and _convert(cells, odd, values) else None


def _convert(cells: list[Any], odd: list[int], values: Vector) -> bool:
    """Write the cells into `values`, with NaN for the `odd` ones, if all the rest convert."""
    if odd:
        cells = cells.copy()
        for at in odd:
            cells[at] = np.nan
    try:
        values[:] = np.frombuffer(struct.Struct(f"{len(cells)}d").pack(*cells))
    except (struct.error, OverflowError):
        return False
    return True


def _doubtful_columns(block: Matrix) -> list[int]:
    """Those whose floats may have been TRUE, FALSE, or whole numbers too long to tell apart."""
    sizes = np.abs(block)
    doubtful = (sizes == 0) | (sizes == 1) | (sizes >= LONGEST_EXACT)
    return np.flatnonzero(doubtful.any(axis=0)).tolist()
