"""A strip of cells as a variable: numbers, dates or a category."""

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal

import numpy as np

from xlreg.arrays import Indices, Vector
from xlreg.data.cells import NUMERIC, Sort, text_of
from xlreg.data.conventions import (
    DATES,
    DECIMAL,
    Convention,
    bare_numbers,
    likely_mark,
    odd_units,
    settle,
)
from xlreg.data.dates import MONTH_WITH_POINT, date_text, may_be_year_first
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
_DIGIT_LINES = re.compile(r"(?:(?:-?[0-9]{1,15}(?:[.,][0-9]{1,15})?)?\n)*+")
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
        values = strip.compacted().floats
        if values is not None and not np.isinf(values := np.ascontiguousarray(values)).any():
            values = without_listed(values, reading.na)
            return _numbered(name, strip, values) if as_category else _plain(name, strip, values)
        if not as_category and (column := _of_digit_texts(name, strip, reading)):
            return column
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
    fault = _fault_maker(name, strip, lambda row: "")
    return Column(
        name, kind, values, (), NO_ROWS, fault, notes, strip.place.address, {}, strip.epoch or 0
    )


def _of_digit_texts(name: str, strip: Strip, reading: Reading) -> Column | None:
    """A quick way for cells that all hold bare numbers as text, as exports leave them."""
    first = strip.cell(0)
    if (
        strip.holds
        or reading.na
        or (type(first) is str and not _DIGIT_LINES.fullmatch(f"{first}\n"))
    ):
        return None
    cells = strip.objects()
    if not {str, type(None)}.issuperset(map(type, cells)):
        return None
    lines = "".join([f"{cell}\n" if cell else "\n" for cell in cells])
    is_bare = _DIGIT_LINES.fullmatch(lines) and lines.count("\n") == len(cells)
    if not is_bare or MONTH_WITH_POINT.match(lines.lstrip()):
        return None
    bare = bare_numbers(lines, reading.decimal, lambda: "doubt")  # no guess at an unclear mark
    if bare is None or not len(rows := np.flatnonzero(~np.isnan(bare.values))):
        return None
    notes = () if strip.is_text else (_stored_as_text(name, strip, rows),)
    return _with_mark(replace(_plain(name, strip, bare.values), notes=notes), bare.mark)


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
    words, numeric = cells.of(Sort.WORD), cells.of(*NUMERIC)
    plain = cells.numbers[~np.isnan(cells.numbers)]
    if len(cells.rows(words)) <= len(plain) + len(cells.rows(numeric)):
        return False
    return len(words) > len(set(plain.tolist())) + len(numeric)


def _numeric(name: str, strip: Strip, cells: Distinct, reading: Reading) -> Column:
    by_code = np.full(len(cells.cells) + 1, np.nan)
    notes: list[str] = []
    conventions: dict[str, str] = {}
    for code in cells.of(Sort.WORD):
        cells.problems[code] = (
            'among numbers. Correct it, or list it in the option "na" if it means missing. If the '
            "column holds labels, put it in cat() in a model text."
        )
    for code in cells.of(Sort.BOOLEAN):
        by_code[code] = cells.readings[code].first
    for convention, sort, given in (
        (DECIMAL, Sort.NUMBER, reading.decimal),
        (DATES, Sort.DATE, reading.dates),
    ):
        codes = cells.of(sort)
        if sort is Sort.NUMBER and given is None:
            texts = [(cells.cells[code], cells.readings[code]) for code in codes]
            given = likely_mark(texts, cells.numbers, reading.habit)
        if choice := _fill(by_code, cells, codes, convention, given):
            conventions[convention.option] = choice
            notes += [convention.note(name, choice)] if choice != "point" else []
    codes = cells.of(Sort.DATE)
    if reading.dates is None and may_be_year_first([str(cells.cells[code]) for code in codes]):
        cells.problems.update(dict.fromkeys(codes, _YEAR_FIRST))
    codes = [code for code in cells.of(Sort.NUMBER) if isinstance(cells.cells[code], str)]
    odd = odd_units([cells.cells[code] for code in codes], by_code[codes].tolist())
    cells.problems.update({codes[position]: text for position, text in odd.items()})
    by_code[list(cells.problems)] = np.nan
    values = np.where(cells.codes < 0, cells.numbers, by_code[cells.codes])
    values = without_listed(values, reading.na)
    kind, strays = _numeric_kind(strip, cells, values)
    values[strays] = np.nan
    notes += _conversion_notes(name, strip, cells, kind)
    stray = "among dates" if kind == "date" else "a date among numbers"

    def problem(row: int) -> str:
        return cells.problems.get(int(cells.codes[row]), f"{stray}. Type it again.")

    fault_rows = cells.rows(list(cells.problems), strays)
    fault = _fault_maker(name, strip, problem)
    address, epoch = strip.place.address, strip.epoch or 0
    return Column(
        name, kind, values, (), fault_rows, fault, tuple(notes), address, conventions, epoch
    )


def _fill(
    by_code: Vector, cells: Distinct, codes: list[int], convention: Convention, given: str | None
) -> str | None:
    values, problems, choice = settle([cells.readings[code] for code in codes], convention, given)
    by_code[codes] = values
    cells.problems.update({codes[position]: text for position, text in problems.items()})
    return choice


def _numeric_kind(strip: Strip, cells: Distinct, values: Vector) -> tuple[Kind, Indices]:
    """The kind, and the rows that do not belong: a spreadsheet turns a typed 1.5 into 1 May."""
    known = ~np.isnan(values)
    if strip.holds == "date":
        return "date", NO_ROWS
    if not known.any():
        return "date" if cells.of(Sort.DATE) else "number" if cells.problems else "empty", NO_ROWS
    dates = cells.rows(cells.of(Sort.DATE))
    dates = dates[known[dates]]
    if not len(dates):
        booleans = cells.rows(cells.of(Sort.BOOLEAN))
        return "boolean" if len(booleans) == known.sum() else "number", NO_ROWS
    known[dates] = False
    bare = np.flatnonzero(known)
    if len(bare) >= len(dates):
        return "number", dates
    low, high = values[dates].min() - _YEARS_APART, values[dates].max() + _YEARS_APART
    return "date", bare[(values[bare] < low) | (values[bare] > high)]


def _conversion_notes(name: str, strip: Strip, cells: Distinct, kind: Kind) -> list[str]:
    notes = [_KIND_NOTES[kind].format(quoted(name))] if kind == "date" else []
    if cells.of(Sort.BOOLEAN):
        notes.append(_KIND_NOTES["boolean"].format(quoted(name)))
    texts = [code for code in cells.of(Sort.NUMBER) if isinstance(cells.cells[code], str)]
    if texts and not strip.is_text:
        notes.append(_stored_as_text(name, strip, cells.rows(texts)))
    return notes


def _stored_as_text(name: str, strip: Strip, rows: Indices) -> str:
    return (
        f"{quoted(name)} has {counted(len(rows), 'number')} stored as text, first in "
        f"{strip.place.address(int(rows[0]))}. Such text is read as a number."
    )


def _category(
    name: str, strip: Strip, cells: Distinct, reading: Reading, as_category: bool
) -> Column:
    labelled = cells.of(Sort.WORD, *NUMERIC) if as_category else cells.of(Sort.WORD)
    if reading.na and cells.of(Sort.WORD):
        labelled += cells.of(Sort.MAYBE_MISSING)
    elif cells.of(Sort.WORD):
        for code in cells.of(Sort.MAYBE_MISSING):
            cells.problems[code] = (
                f'which may be a label or mean missing. Set the option "na" to '
                f'{quoted(cells.cells[code])} if it means missing, or to "n/a" if it is a label.'
            )
    labels = {code: _label(strip, cells.cells[code]) for code in sorted(labelled)}
    keys = {code: _level_key(label) for code, label in labels.items()}
    spellings: dict[str, str] = {}
    for code in sorted(labels, key=lambda code: fold(labels[code]) != keys[code]):
        spellings.setdefault(keys[code], labels[code])
    order = sorted(spellings)
    if not cells.of(Sort.WORD):
        sizes = {
            key: cells.readings[code].first or cells.readings[code].second
            for code, key in keys.items()
        }
        order.sort(key=lambda key: sizes[key] or 0.0)
    positions = {key: position for position, key in enumerate(order)}
    by_code = np.full(len(cells.cells) + 1, np.nan)
    by_code[list(keys)] = [positions[key] for key in keys.values()]
    merged = (
        f"In {quoted(name)}, {quoted(label)} counts as {quoted(level)}."
        for code, label in labels.items()
        if label != (level := spellings[keys[code]]) and fold(label) != fold(level)
    )
    strays = NO_ROWS
    if not as_category:
        strays = cells.rows(cells.of(*NUMERIC), np.flatnonzero(~np.isnan(cells.numbers)))

    def problem(row: int) -> str:
        word = int(cells.rows(cells.of(Sort.WORD))[0]) if len(strays) else 0
        return cells.problems.get(int(cells.codes[row])) or (
            f"but {quoted(strip.cell(word))} in {strip.place.address(word)}. If the column holds "
            "labels, put it in cat() in a model text. If it holds numbers, correct the words or "
            'list them in the option "na".'
        )

    fault_rows = cells.rows(list(cells.problems), strays)
    return Column(
        name,
        "category" if order else "empty",
        by_code[cells.codes],
        tuple(spellings[key] for key in order),
        fault_rows,
        _fault_maker(name, strip, problem),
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


def _fault_maker(
    name: str, strip: Strip, problem: Callable[[int], str]
) -> Callable[[int], InputError]:
    def fault(row: int) -> InputError:
        text = text_of(strip.cell(int(row)))
        return InputError(
            f"{quoted(name)} has {quoted(text, 30)} in {strip.place.address(row)}, {problem(row)}",
            text if text in ERROR_VALUES else BAD_VALUE,
        )

    return fault
