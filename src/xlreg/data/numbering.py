"""A row that numbers the columns, as official tables have under their headings."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from xlreg.data.cells import Sort, is_blank, is_word, meaning, text_of
from xlreg.data.evidence import CERTAIN, POSSIBLE, last_digit
from xlreg.data.layout import Top
from xlreg.data.strips import Strip
from xlreg.errors import InputError
from xlreg.options import Options

# A spreadsheet turns a typed (1) into -1. A derived column may be marked 4=2+3.
_NUMBER = re.compile(r"(?P<mark>[(\[]?)-?(?P<number>[1-9]\d{0,2})[)\].]?(?P<formula> ?=.+)?")
_SAMPLE_ROWS = 60
_OUTLIER = 1e-3  # any one value may be odd, so it takes three odd ones to be certain
_POSSIBLE_IF_WIDE = 1e-3  # data often start 1, 2, but seldom 1, 2, 3


def numbers_columns(top: Top, position: int, options: Options) -> bool:
    """Whether a row is 1, 2, 3 or (1), (2), (3), and does not belong with the data below it."""
    marks: list[tuple[Strip, re.Match[str]]] = []
    for strip in top.strips if position + 2 < top.length else ():
        cell = strip.cell(position)
        if type(cell) is float and abs(cell) > 0 and not cell.is_integer():
            return False
        if match := _NUMBER.fullmatch(text := text_of(cell)):
            marks.append((strip, match))
            if len(marks) == 2 and not _are_in_step(marks):
                return False
        elif text and not (len(text) == 1 and text.isalpha()):  # labels may be under A and B
            return False
    if len(marks) < 2 or not _are_in_step(marks):
        return False
    rows = range(position + 1, min(position + _SAMPLE_ROWS, top.length))
    if any(_counts_on(strip, position) for strip, _ in marks):
        return False
    chances = [_chance(strip, match, position, rows) for strip, match in marks]
    if not all(chances) or math.prod(max(each, _OUTLIER) for each in chances) < CERTAIN:
        return True
    if math.prod(chances) < (_POSSIBLE_IF_WIDE if marks[2:] else POSSIBLE) and not options.headers:
        strip, match = marks[0]
        raise InputError(
            f"The {strip.place.noun} that has {match[0]} in {strip.place.address(position)} may "
            "only number the headings. If so, delete it. If it is data, set the option "
            '"headers" to TRUE.'
        )
    return False


def _are_in_step(marks: Sequence[tuple[Strip, re.Match[str]]]) -> bool:
    """Whether they count 1, 2, 3, or are picked from a table on a sheet that is so numbered."""
    numbers = [int(match["number"]) for _, match in marks]
    if len({match[0].startswith("-") for _, match in marks}) > 1:
        return False
    if numbers == list(range(1, len(marks) + 1)):
        return True
    lines = [strip.place.line for strip, _ in marks]
    offsets = {line - number if line else -1 for line, number in zip(lines, numbers, strict=True)}
    return len(offsets) == 1 and offsets.pop() >= 0


def _counts_on(strip: Strip, position: int) -> bool:
    """Whether a column goes on in equal steps from this row, as 1, 2, 3, 4 or 1, 3, 5, 7 do."""
    values = _values([strip.cell(position + below) for below in range(4)])
    steps = {after - before for before, after in pairwise(values)}
    return len(values) > 2 and len(steps) == 1 and steps.pop() * values[0] > 0


def _chance(strip: Strip, match: re.Match[str], position: int, rows: range) -> float:
    """Roughly how often a column like this one would start with that number. 0 for a cell of
    another form than those below it."""
    cells = [cell for row in rows if not is_blank(cell := strip.cell(row))]
    if len(cells) < 2:
        return 1.0
    if all(map(is_word, cells)) or is_word(strip.cell(position)):
        return float(all(map(is_word, cells)) and is_word(strip.cell(position)))
    if match["mark"] and not any(str(cell).lstrip().startswith("(") for cell in cells):
        return 0.0
    number, values = _values([strip.cell(position)])[0], _values(cells)
    if len(values) < 2 or number in values or _continues(number, values[:5]):
        return 1.0
    # The density by the nearest neighbours, times the step of the last digit.
    distances = sorted(abs(each - number) for each in values)[:3]
    step = min(last_digit(np.array(values)), 1) or 1
    step /= len(values) if number < 0 <= min(values) else 1
    return min(1.0, step * len(distances) / (2 * len(values) * distances[-1]))


def _values(cells: Sequence[object]) -> list[float]:
    return [each.either for sort, each in map(meaning, cells) if sort in (Sort.NUMBER, Sort.DATE)]


def _continues(number: float, values: Sequence[float]) -> bool:
    """Whether a series could have come from a number, by steps or by factors like its own."""
    first, spread = values[0], max(values) - min(values)
    if list(values) == sorted(values) and 0 < number < first:
        return first - number <= spread or first / number <= values[-1] / first
    return abs(first - number) <= spread / 4
