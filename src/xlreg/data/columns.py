"""A strip of cells as a variable: numbers, dates or a category."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

import numpy as np

from xlreg.arrays import Indices, Mask, Vector
from xlreg.data.cells import NUMERIC, Sort, text_of
from xlreg.data.conventions import (
    DATES,
    DECIMAL,
    Problem,
    bare_numbers,
    likely_mark,
    odd_units,
    settle,
)
from xlreg.data.dates import MONTH_WITH_POINT, as_year_first, date_text, may_be_year_first
from xlreg.data.distinct import NO_ROWS, Distinct, distinct_cells, without_listed
from xlreg.data.strips import Strip
from xlreg.data.texts import Texts
from xlreg.errors import BAD_VALUE, ERROR_VALUES, InputError, counted, quoted
from xlreg.names import fold

Kind = Literal["number", "boolean", "date", "category", "empty"]
_KIND_NOTES = {
    "date": "{} holds dates, which count as their serial numbers, in days.",
    "boolean": "In {}, TRUE is 1 and FALSE is 0.",
}
_WHOLE_WITH_ZEROS = re.compile(r"(-?\d+)[.,]00?")
_NO_NUMBER = "which is no number to fit. Correct it, or clear the cell."
_AMONG_NUMBERS = (
    'among numbers. Correct it, or list it in the option "na" if it means missing. If the column '
    "holds labels, put it in cat() in a model text."
)
_YEAR_FIRST = (
    "which may start with the year. If so, write years with four digits. If not, set the option "
    '"dates" to "dmy" or "mdy".'
)
_YEARS_APART = 20 * 365  # a bare number further than this from every date is not one of them


@dataclass(frozen=True)
class Column:
    """One variable, with a value for each row of its table."""

    name: str
    kind: Kind
    values: Vector  # NaN where missing or faulty; a category's are positions in `levels`
    levels: tuple[str, ...]
    fault_rows: Indices  # cells that must stop a fit which uses their row
    fault: Callable[[int], InputError]  # the error for one such row
    notes: tuple[str, ...]  # conversions made
    address: Callable[[int], str]
    conventions: dict[str, str] = field(default_factory=dict)  # how its text was read, by option
    epoch: int = 0  # the day from which its dates count: see `dates`


@dataclass(frozen=True)
class Reading:
    """How to read a column's cells."""

    na: tuple[str, ...] = ()
    decimal: str | None = None
    dates: str | None = None
    holds: str | None = None  # "number" or "category", when the cells have no say in it
    habit: Callable[[], str] = str  # what the rest of the table suggests: see `likely_mark`


def read_column(name: str, strip: Strip, reading: Reading) -> Column:
    """Interpret the cells. Nothing is refused here: a bad cell matters only if its row is used."""
    as_category = "category" in (reading.holds, strip.holds)
    bare = None
    if not isinstance(strip.cells, Texts):
        values = strip.floats
        if values is not None and not np.isinf(values := np.ascontiguousarray(values)).any():
            values = without_listed(values, reading.na)
            return _numbered(name, strip, values) if as_category else _plain(name, strip, values)
    elif not as_category and not MONTH_WITH_POINT.match(lines := strip.cells.joined()):
        bare = bare_numbers(lines, reading.decimal, reading.habit)
    if bare and not bare.words:
        column = _plain(name, strip, without_listed(bare.values, reading.na))
    else:
        cells = distinct_cells(strip, bare, reading.na, as_category)
        if as_category or (reading.holds is None and _is_mostly_words(cells)):
            return _category(name, strip, cells, reading, as_category)
        column = _numeric(name, strip, cells, reading)
    return _with_mark(column, bare.mark) if bare else column


def _plain(name: str, strip: Strip, values: Vector) -> Column:
    """The usual column, of nothing but numbers and gaps."""
    kind: Kind = "date" if strip.holds == "date" else "number"
    if not len(values) or (math.isnan(values[0]) and np.isnan(values).all()):
        kind = "empty"
    elif strip.holds == "boolean":
        kind = "boolean"
    notes = (_KIND_NOTES[kind].format(quoted(name)),) if kind in _KIND_NOTES else ()
    fault = _fault_maker(name, strip)
    return Column(
        name, kind, values, (), NO_ROWS, fault, notes, strip.place.address, {}, strip.epoch or 0
    )


def _with_mark(column: Column, mark: str | None) -> Column:
    if mark is None:
        return column
    notes = (DECIMAL.note(column.name, mark),) if mark == "comma" else ()
    return replace(column, notes=notes + column.notes, conventions={"decimal": mark})


def _numbered(name: str, strip: Strip, values: Vector) -> Column:
    """A category whose labels are all plain numbers."""
    distinct, codes = np.unique(values, return_inverse=True)
    levels = tuple(_label(strip, each) for each in distinct.tolist() if not math.isnan(each))
    column = _plain(name, strip, np.where(np.isnan(values), np.nan, codes))
    return replace(column, kind="category" if levels else "empty", levels=levels, notes=())


def _is_mostly_words(cells: Distinct) -> bool:
    if not (words := cells.of(Sort.WORD)):
        return False
    plain, numeric = cells.numbers[~np.isnan(cells.numbers)], cells.rows(*NUMERIC)
    if cells.rows(Sort.WORD).sum() <= len(plain) + numeric.sum():
        return False
    n_texts = len(cells.texts_in(numeric & (cells.codes < 0)))
    return len(words) > len(set(plain.tolist())) + len(cells.of(*NUMERIC)) + n_texts


def _numeric(name: str, strip: Strip, cells: Distinct, reading: Reading) -> Column:
    readings, units = cells.row_readings(), cells.units()
    numbers, dates, booleans = map(cells.rows, (Sort.NUMBER, Sort.DATE, Sort.BOOLEAN))
    is_clear = numbers & (readings[0] == readings[1])
    values = np.where(is_clear, readings[0], cells.numbers)
    mark = reading.decimal
    if mark is None and units:
        mark = likely_mark(readings, units, values, reading.habit, cells.texts_in)
    np.copyto(values, readings[0], where=booleans)
    problems = [(cells.rows(Sort.ERROR), _NO_NUMBER), (cells.rows(Sort.WORD), _AMONG_NUMBERS)]
    notes: list[str] = []
    conventions: dict[str, str] = {}
    for convention, rows, given in ((DECIMAL, numbers, mark), (DATES, dates, reading.dates)):
        if not rows.any():
            continue
        settled, problem, choice = settle(readings, rows, convention, given, cells.texts_in)
        np.copyto(values, settled, where=rows)
        problems.append(problem)
        if choice:
            conventions[convention.option] = choice
            notes += [convention.note(name, choice)] if choice != "point" else []
    if reading.dates is None and _may_be_year_first(cells, dates):
        problems.append((dates, _YEAR_FIRST))
    problems += odd_units(units, values, cells.texts_in)
    faulty = _rows_of(problems)
    values[faulty] = np.nan
    values = without_listed(values, reading.na)
    kind, strays = _numeric_kind(strip, values, dates, booleans, faulty)
    values[strays], faulty[strays] = np.nan, True
    notes += [_KIND_NOTES[kind].format(quoted(name))] if kind == "date" else []
    notes += [_KIND_NOTES["boolean"].format(quoted(name))] if booleans.any() else []
    notes += [_stored_as_text(name, strip, units)] if units and not strip.is_text else []
    stray = "among dates" if kind == "date" else "a date among numbers"
    fault = _fault_maker(name, strip, problems, lambda: f"{stray}. Type it again.")
    return Column(
        name,
        kind,
        values,
        (),
        np.flatnonzero(faulty),
        fault,
        tuple(notes),
        strip.place.address,
        conventions,
        strip.epoch or 0,
    )


def _may_be_year_first(cells: Distinct, dates: Mask) -> bool:
    if not dates.any() or as_year_first(str(cells.strip.cell(int(dates.argmax())))) is None:
        return False  # the first nearly always tells
    return may_be_year_first(cells.texts_in(dates))


def _numeric_kind(
    strip: Strip, values: Vector, dates: Mask, booleans: Mask, faulty: Mask
) -> tuple[Kind, Indices]:
    """The kind, and the rows that do not belong: a spreadsheet turns a typed 1.5 into 1 May."""
    known = ~np.isnan(values)
    if strip.holds == "date":
        return "date", NO_ROWS
    if not known.any():
        return "date" if dates.any() else "number" if faulty.any() else "empty", NO_ROWS
    if not (dates := dates & known).any():
        is_boolean = np.count_nonzero(booleans) == np.count_nonzero(known)
        return "boolean" if is_boolean else "number", NO_ROWS
    bare, days = np.flatnonzero(known & ~dates), values[dates]
    if len(bare) >= len(days):
        return "number", np.flatnonzero(dates)
    low, high = days.min() - _YEARS_APART, days.max() + _YEARS_APART
    return "date", bare[(values[bare] < low) | (values[bare] > high)]


def _stored_as_text(name: str, strip: Strip, units: Mapping[str, Mask]) -> str:
    rows = np.flatnonzero(np.logical_or.reduce(list(units.values())))
    return (
        f"{quoted(name)} has {counted(len(rows), 'number')} stored as text, first in "
        f"{strip.place.address(int(rows[0]))}. Such text is read as a number."
    )


def _category(
    name: str, strip: Strip, cells: Distinct, reading: Reading, as_category: bool
) -> Column:
    labelled = cells.of(Sort.WORD, *NUMERIC) if as_category else cells.of(Sort.WORD)
    problems = [(cells.rows(Sort.ERROR), _NO_NUMBER)]
    if reading.na and cells.of(Sort.WORD):
        labelled += cells.of(Sort.MAYBE_MISSING)
    elif cells.of(Sort.WORD):
        problems += [
            (
                cells.codes == code,
                f'which may be a label or mean missing. Set the option "na" to '
                f'{quoted(cells.cells[code])} if it means missing, or to "n/a" if it is a label.',
            )
            for code in cells.of(Sort.MAYBE_MISSING)
        ]
    labels = {code: _label(strip, cells.cells[code]) for code in sorted(labelled)}
    keys = {code: _level_key(label) for code, label in labels.items()}
    spellings: dict[str, str] = {}
    for code in sorted(labels, key=lambda code: fold(labels[code]) != keys[code]):
        spellings.setdefault(keys[code], labels[code])
    order = sorted(spellings)
    if not cells.of(Sort.WORD):
        sizes = {key: cells.readings[code].either for code, key in keys.items()}
        order.sort(key=sizes.__getitem__)
    positions = {key: position for position, key in enumerate(order)}
    by_code = np.full(len(cells.cells) + 1, np.nan)
    by_code[list(keys)] = [positions[key] for key in keys.values()]
    merged = (
        f"In {quoted(name)}, {quoted(label)} counts as {quoted(level)}."
        for code, label in labels.items()
        if label != (level := spellings[keys[code]]) and fold(label) != fold(level)
    )
    faulty = _rows_of(problems)
    if not as_category:
        faulty |= cells.rows(*NUMERIC) | ~np.isnan(cells.numbers)

    def among_words() -> str:
        word = int(cells.rows(Sort.WORD).argmax())
        return (
            f"but {quoted(strip.cell(word))} in {strip.place.address(word)}. If the column holds "
            "labels, put it in cat() in a model text. If it holds numbers, correct the words or "
            'list them in the option "na".'
        )

    return Column(
        name,
        "category" if order else "empty",
        by_code[cells.codes],
        tuple(spellings[key] for key in order),
        np.flatnonzero(faulty),
        _fault_maker(name, strip, problems, among_words),
        tuple(islice(merged, 3)),
        strip.place.address,
    )


def _level_key(label: str) -> str:
    """Case, spaces, full-width letters and a full stop after a word do not make a new level."""
    key = fold(unicodedata.normalize("NFKC", label))
    return key[:-1] if key.endswith(".") and key[-2:-1].isalpha() else key


def _label(strip: Strip, cell: object) -> str:
    if isinstance(cell, float):
        if strip.holds == "date":
            return date_text(cell, strip.epoch or 0)
        return text_of(bool(cell) if strip.holds == "boolean" else cell)
    label = text_of(cell)
    if label.lower() in ("true", "false"):
        return label.upper()
    whole = _WHOLE_WITH_ZEROS.fullmatch(label)
    return whole[1] if whole else label


def _rows_of(problems: Sequence[Problem]) -> Mask:
    return np.asarray(np.logical_or.reduce([rows for rows, _ in problems]))


def _fault_maker(
    name: str, strip: Strip, problems: Sequence[Problem] = (), otherwise: Callable[[], str] = str
) -> Callable[[int], InputError]:
    """Of several problems in one row, the last is named."""

    def fault(row: int) -> InputError:
        text = text_of(strip.cell(int(row)))
        problem = next((each for rows, each in reversed(problems) if rows[row]), "") or otherwise()
        return InputError(
            f"{quoted(name)} has {quoted(text, 30)} in {strip.place.address(row)}, {problem}",
            text if text in ERROR_VALUES else BAD_VALUE,
        )

    return fault
