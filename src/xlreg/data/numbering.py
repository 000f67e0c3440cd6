"""A row that numbers the columns, as official tables have under their headings."""

import math
import re
from collections.abc import Sequence

from xlreg.data.cells import Sort, is_blank, is_word, meaning, text_of
from xlreg.data.layout import Top
from xlreg.data.strips import Strip
from xlreg.errors import InputError
from xlreg.options import Options

# A spreadsheet turns a typed (1) into -1. A derived column may be marked 4=2+3.
_NUMBER = re.compile(r"(?P<mark>[(\[]?)-?(?P<number>[1-9]\d{0,2})[)\].]?(?P<formula> ?=.+)?")
_SAMPLE_ROWS = 60
_CERTAIN = 1e-8
_POSSIBLE = 1e-3
_PAIR = 0.01  # small examples so often start 1, 2 that two columns must be that much plainer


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
    chance = math.prod(_chance(strip, match, position, rows) for strip, match in marks)
    chance /= _PAIR if len(marks) == 2 else 1
    if _CERTAIN <= chance < _POSSIBLE and not options.headers:
        strip, match = marks[0]
        raise InputError(
            f"The {strip.place.noun} that has {match[0]} in {strip.place.address(position)} may "
            "only number the headings. If so, delete it. If it is data, set the option "
            '"headers" to TRUE.'
        )
    return chance < _CERTAIN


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


def _chance(strip: Strip, match: re.Match[str], position: int, rows: range) -> float:
    """Roughly how often a column like this one would start with that number."""
    cells = [cell for row in rows if not is_blank(cell := strip.cell(row))]
    if len(cells) < 2:
        return 1.0
    if all(map(is_word, cells)) or is_word(strip.cell(position)):
        return float(all(map(is_word, cells)) and is_word(strip.cell(position)))
    if match["mark"] and not any(str(cell).lstrip().startswith("(") for cell in cells):
        return _CERTAIN
    number, values = _values([strip.cell(position)])[0], _values(cells)
    if len(values) < 2 or number in values or _continues(number, values[:5]):
        return 1.0
    # The density by the nearest neighbours, times the step of the last digit.
    distances = sorted(abs(each - number) for each in values)[:3]
    step = next((each for each in (1, 0.1) if all(_is_multiple(v, each) for v in values)), 0.01)
    step /= len(values) if number < 0 <= min(values) else 1
    return min(1.0, step * len(distances) / (2 * len(values) * distances[-1]))


def _values(cells: Sequence[object]) -> list[float]:
    read = (each for sort, each in map(meaning, cells) if sort in (Sort.NUMBER, Sort.DATE))
    return [point or comma or 0.0 for point, comma in read]


def _is_multiple(value: float, step: float) -> bool:
    return abs(math.remainder(value, step)) < 1e-9


def _continues(number: float, values: Sequence[float]) -> bool:
    """Whether a series could have come from a number, by steps or by factors like its own."""
    first, spread = values[0], max(values) - min(values)
    if list(values) == sorted(values) and 0 < number < first:
        return first - number <= spread or first / number <= values[-1] / first
    return abs(first - number) <= spread / 4
