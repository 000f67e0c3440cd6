"""Lines of a text file with too many or too few fields, whose values may have slipped."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache

import numpy as np

from xlreg.arrays import Indices
from xlreg.data.cells import NUMERIC, Sort, is_blank, is_word, meaning
from xlreg.data.layout import Top
from xlreg.data.sheets import Sheet
from xlreg.data.strips import Strip
from xlreg.data.table import Table
from xlreg.data.thousands import split_numbers
from xlreg.errors import InputError, counted

_SAMPLE_LINES = 300
_HABIT = 3  # uneven lines that show a writer to be careless of empty fields at the end
_EXCEL_BLOCK = 16  # Excel leaves them out in some blocks of this many lines, and not in others
_IF_LONG = (
    "Put quotation marks around any value that holds the separator, or add the missing heading."
)
_IF_SHORT = "It is not clear which is missing: add the separator of each empty field."


@dataclass(frozen=True)
class _Profile:
    """What a column holds in the complete lines."""

    sorts: Collection[Sort]
    words: Collection[str]
    low: float
    high: float

    @classmethod
    def of(cls, strip: Strip, rows: Indices) -> "_Profile":
        texts = [str(strip.cell(row)).strip() for row in rows.tolist()]
        read = list(map(_read, texts))
        sizes = [size for sort, size in read if sort in NUMERIC] or [0.0]
        low, high = min(sizes), max(sizes)
        return cls({sort for sort, _ in read}, set(texts), 2 * low - high, 2 * high - low)

    def fit(self, text: str, sort: Sort, size: float) -> int:
        """0 for a cell of another sort, 1 for an unusual one, and 2 for a usual one."""
        if sort not in self.sorts:
            return 0
        return 1 + (self.low <= size <= self.high if sort in NUMERIC else text in self.words)


def _read(text: str) -> tuple[Sort, float]:
    sort, readings = meaning(text)
    return sort, readings.either


def check_lines(sheet: Sheet, widths: Indices, table: Table, name: str) -> None:
    """Refuse lines whose values may have slipped: now if that is plain, else when they are used."""
    numbers = sheet.strips[0].place.numbers
    rows: Indices = np.searchsorted(numbers, table.row_numbers)
    heading = int(rows[0]) - table.lead_rows + table.heading_row
    top, expected = Top(sheet.strips, sheet.length), int(widths[heading])
    headings = top.row(heading)[:expected]
    named = max((at for at, cell in enumerate(headings, 1) if not is_blank(cell)), default=1)

    def error(row: int, remedy: str) -> InputError:
        return InputError(
            f"Line {numbers[row]:,} of {name} has {counted(widths[row], 'field')}, but line "
            f"{numbers[heading]:,} has {expected}. {remedy}"
        )

    if (widths[rows] > expected).any():
        numeric = set(top.numeric_columns(int(rows[0])))
        beyond = np.logical_or.reduce([strip.filled()[rows] for strip in sheet.strips[named:]])
        long = rows[beyond & (widths[rows] > expected)]
        for row in long.tolist():
            # When every line is long, the heading that is missing may be the first, as R has it.
            if len(long) == len(rows) or not _has_remark(top.row(row), named, numeric):
                raise error(row, _IF_LONG)
    uneven = np.flatnonzero((widths[rows] < named) | (widths[rows] > expected))
    split = {}
    if sheet.delimiter == ",":
        split = split_numbers(sheet.strips[:named], rows, rows[widths[rows] <= expected])
    if not len(uneven) and not split:
        return
    may_have_slipped = _slip_test(sheet, widths, rows, named, expected)
    slipped = [*filter(may_have_slipped, rows[uneven].tolist())]

    def check_rows(used: Indices) -> None:
        for row in np.intersect1d([*split], rows[used])[:1].astype(int).tolist():
            raise InputError(
                f"Line {numbers[row]:,} of {name} has {split[row]}, which may be one number or two "
                "fields. If it is one number, remove its comma. If not, write .0 after the first."
            )
        for row in np.intersect1d(slipped, rows[used])[:1].astype(int).tolist():
            raise error(row, _IF_SHORT if widths[row] < named else _IF_LONG)

    table.check_rows = check_rows
    for line in table.row_numbers[widths[rows] < named][:1]:
        table.notes += (
            f"Where a line has too few fields, the last are taken as empty: see line {line:,}.",
        )


def _slip_test(
    sheet: Sheet, widths: Indices, rows: Indices, named: int, expected: int
) -> Callable[[int], bool]:
    """A test of whether an uneven line's last value would suit another column than its own.

    If it suits both, the line is sound only where such lines are the file's habit.
    """
    complete = rows[(widths[rows] >= named) & (widths[rows] <= expected)]
    sample = complete[:: len(complete) // _SAMPLE_LINES + 1]
    profile = cache(lambda column: _Profile.of(sheet.strips[column], sample))
    n_uneven, may_end_empty = len(rows) - len(complete), "" in profile(named - 1).words
    is_habit = n_uneven >= (_EXCEL_BLOCK if may_end_empty else _HABIT)

    @cache
    def is_doubtful(text: str, column: int, others: range) -> bool:
        cell = (text, *_read(text))
        own = profile(column).fit(*cell)
        other = max((profile(each).fit(*cell) for each in others), default=0)
        if is_habit:  # among many lines, some value is bound to be unusual
            return other > own and (not own or n_uneven < _EXCEL_BLOCK)
        return other >= max(own, 1)

    def may_have_slipped(row: int) -> bool:
        width = int(widths[row])
        for column in reversed(range(width)):
            if not (text := str(sheet.strips[column].cell(row)).strip()):
                continue
            if width < named:
                return is_doubtful(text, column, range(column + 1, column + 1 + named - width))
            # A separator within a value may have pushed an empty last field off the end.
            before = range(max(column - width + expected, 0), column)
            return may_end_empty and column < named and is_doubtful(text, column, before)
        return False

    return may_have_slipped


def _has_remark(cells: list[object], named: int, numeric: Collection[int]) -> bool:
    """Whether a long line is sound, and only has words after its last column."""
    if not all(is_word(cell) or is_blank(cell) for cell in cells[named:]):
        return False
    last_is_number = named - 1 in numeric
    if any(is_word(cells[at]) for at in numeric if at < named):
        return False
    return last_is_number or (is_word(cells[named - 1]) and named - 2 in numeric)
