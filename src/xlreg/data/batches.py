"""Many numbers or dates as text at once.

The rules are those of `numbers` and `dates`, which read one text of each shape. What they find
there is then applied to the digits of all the others. Any text that is left is read on its own.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from xlreg.arrays import Indices, Mask, Vector
from xlreg.data.cells import Sort
from xlreg.data.dates import date_parts, digits_of, serials_of
from xlreg.data.numbers import Readings, number_readings, unit_of
from xlreg.data.shapes import Shape, shapes_of
from xlreg.data.texts import Texts

_FEWEST = 16  # texts of a shape: fewer are quicker one by one
_EXACT_DIGITS = 15
_EXPONENT = re.compile(r"[eE][-+]?\d")


@dataclass(frozen=True)
class Batch:
    """Rows of one sort, and their values under either convention, with NaN for none."""

    rows: Indices
    sort: Sort
    first: Vector
    second: Vector
    unit: str = ""


def batches_of(rows: Indices, texts: Texts, na: Sequence[str], epoch: int) -> Iterator[Batch]:
    """The numbers and dates among the texts of these rows, but none that `na` may list."""
    for shape in shapes_of(texts, _FEWEST):
        shape = _unlisted(replace(shape, positions=rows[shape.positions]), na)
        for part in _by_first_digit(shape):
            readings = number_readings(part.text)
            if batch := _numbers(part, readings) if readings else _dates(part, epoch):
                yield batch


def _only(shape: Shape, chosen: Mask) -> Shape:
    if chosen.all():
        return shape
    return Shape(shape.text, shape.positions[chosen], shape.digits.compress(chosen, axis=1))


def _unlisted(shape: Shape, na: Sequence[str]) -> Shape:
    for digits in map(digits_of, na):
        if len(digits) == len(shape.digits):
            shape = _only(shape, (shape.digits != [[int(each)] for each in digits]).any(axis=0))
    return shape


def _by_first_digit(shape: Shape) -> list[Shape]:
    """The one digit that has a say in how a number is read: 0,125 has no thousands."""
    with_zero = replace(shape, text=shape.text.replace("1", "0", 1))
    if not (number_readings(shape.text) or number_readings(with_zero.text)):
        return [shape]
    is_zero = shape.digits[0] == 0
    parts = (_only(shape, ~is_zero), _only(with_zero, is_zero))
    return [part for part in parts if len(part.positions)]


def _whole_numbers(digits: NDArray[np.uint8]) -> Indices:
    numbers = np.zeros(digits.shape[1], np.int64)
    for digit in digits:
        numbers *= 10
        numbers += digit
    return numbers


def _numbers(shape: Shape, readings: Readings) -> Batch | None:
    """A shape's own value shows its sign, and where the decimal mark falls among its digits."""
    if _EXPONENT.search(shape.text) or 0 in readings:
        return None
    digits = digits_of(shape.text)
    found: dict[float | None, Vector] = {None: np.broadcast_to(np.nan, len(shape.positions))}
    for value in filter(None, set(readings)):
        places = round(math.log10(int(digits) / abs(value)))
        if places < 0 or float(f"{digits}e-{places}") != abs(value):
            return None
        found[value] = np.copysign(_decimals(shape.digits, places), value)
    first, second = (found[value] for value in readings)
    return Batch(shape.positions, Sort.NUMBER, first, second, unit_of(shape.text))


def _decimals(digits: NDArray[np.uint8], places: int) -> Vector:
    """What `float` gives for these digits, with so many of them after the decimal mark."""
    if len(digits) <= _EXACT_DIGITS:  # both sides are exact, so it is rounded once (Clinger 1990)
        return _whole_numbers(digits) / float(10**places)
    texts = np.ascontiguousarray(digits.T + ord("0")).view(f"S{len(digits)}").ravel()
    return np.strings.add(texts, f"e-{places}".encode()).astype(float)


def _dates(shape: Shape, epoch: int) -> Batch | None:
    parts = date_parts(shape.text)
    if parts is None:
        return None
    numbers, start = {}, 0
    for name, part in parts.items():
        if (count := len(digits_of(part))) > _EXACT_DIGITS:
            return None
        if count:
            numbers[name] = _whole_numbers(shape.digits[start : start + count])
        start += count
    first, second = (
        np.where(exists, serial, np.nan) for serial, exists in serials_of(parts, numbers, epoch)
    )
    is_date = ~(np.isnan(first) & np.isnan(second))
    return Batch(shape.positions[is_date], Sort.DATE, first[is_date], second[is_date])
