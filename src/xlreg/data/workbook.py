"""Workbooks: .xlsx, .xlsm, .xlsb, .xls and .ods."""

import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from xlreg.data.binary import closed_up, sheet_paths, stated_cells
from xlreg.data.opendocument import filled_rows, hidden_rows, survey
from xlreg.data.package import linked_parts, named_ranges, sheet_parts
from xlreg.data.sheets import Sheet
from xlreg.data.strips import (
    PLAIN_TYPES,
    Place,
    Strip,
    cell_array,
    check_cells,
    check_size,
)
from xlreg.errors import InputError, quoted
from xlreg.limits import MAX_TITLE_ROWS

_ROOMY = 3_000_000  # cells that calamine, which allocates a sheet's whole extent, holds with ease
_FilledRow = tuple[int, list[tuple[int, object]]]  # its number, and its cells with their columns
_CHUNK_CELLS = 20_000
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


class Workbook:
    """An open workbook."""

    def __init__(self, data: bytes, name: str) -> None:
        self._data, self._name = data, name
        self.hidden: list[str] = []
        with _reading(self._data, self._name):
            archive = ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
            self._archive = archive
            self._parts = sheet_parts(archive) if archive else {}
            self._ods = survey(archive, name) if archive else None
            if self._ods and self._ods.is_awkward:
                self.visible = self._ods.names
            else:
                self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
                self.visible, self.hidden = _worksheets(self._book)

    def named_ranges(self) -> dict[str, str]:
        """The references of its Excel tables and defined names."""
        with _reading(self._data, self._name):
            return named_ranges(self._archive) if self._archive else {}

    def sheet(self, name: str) -> Sheet:
        """One sheet's cells."""
        what = f"the sheet {quoted(name)} of {self._name}"
        part = self._parts.get(name)
        with _reading(self._data, self._name):
            check_cells(part.fewest_cells() if part else 0, what)
            rows, columns = part.extent() if part else (0, 0)
            if self._archive and self._ods and self._ods.is_awkward:
                strips = _sparse_strips(filled_rows(self._archive, name, what), name, what)
            elif part and rows * columns > max(_ROOMY, part.size / 4):  # mostly empty
                strips = _sparse_strips(self._streamed_rows(name), name, what)
            else:
                check_size(rows, columns, what)
                strips = self._far_binary(name, what) or _dense_strips(self._book, name, what)
            return Sheet(
                strips,
                [strip.place.line or 0 for strip in strips],
                name,
                part.hidden_rows if part else self._hidden_rows(name),
                unsaved=(lambda column: part.unsaved.get(column, ())) if part else None,
            )

    def _hidden_rows(self, name: str) -> Callable[[], Sequence[int]]:
        """What finds an .ods sheet's hidden rows, without keeping its cells in memory. Those of
        .xls and .xlsb sheets are not known."""
        if self._ods and self._ods.has_hidden_rows:
            return partial(_hidden_in_ods, self._data, self._name, name)
        return tuple

    def _far_binary(self, name: str, what: str) -> list[Strip] | None:
        """The strips of an .xlsb sheet that is mostly empty. None for any other."""
        archive = self._archive
        if not archive or not (targets := linked_parts(archive, "xl/workbook.bin")):
            return None
        path = sheet_paths(archive, targets)[name]
        cells = stated_cells(archive, path)
        if cells <= max(_ROOMY, archive.getinfo(path).file_size / 4):
            check_cells(cells, what)
            return None
        data, rows, columns = closed_up(archive, path, what)
        strips = _dense_strips(CalamineWorkbook.from_filelike(io.BytesIO(data)), name, what)
        numbers = np.array([0, *rows], np.intp)[strips[0].place.numbers if strips else []]
        return [
            replace(each, place=Place(numbers, columns[(each.place.line or 1) - 1], sheet=name))
            for each in strips
        ]

    def _streamed_rows(self, name: str) -> Iterator[_FilledRow]:
        """The rows of an .xlsx sheet that hold anything. Slow, but it takes little memory."""
        import openpyxl

        with warnings.catch_warnings(action="ignore"):  # about features that it would not save
            book = openpyxl.load_workbook(io.BytesIO(self._data), read_only=True, data_only=True)
            sheet: Any = book[name]
            sheet.reset_dimensions()
            for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
                if row.count(None) < len(row):
                    yield number, [each for each in enumerate(row, 1) if each[1] is not None]


@contextmanager
def _reading(data: bytes, name: str) -> Iterator[None]:
    """Turn whatever a damaged file makes a library raise into one message."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is not an Exception
        if _ENCRYPTED in data:
            raise InputError(
                f"{name} is protected by a password. Save a copy without one."
            ) from None
        raise InputError(
            f"{name} is damaged, protected by a password, or not a workbook "
            f"({quoted(error)}). Open it in a spreadsheet, and save it again as .xlsx."
        ) from None


def _hidden_in_ods(data: bytes, file: str, sheet: str) -> list[int]:
    with _reading(data, file):
        return hidden_rows(ZipFile(io.BytesIO(data)), sheet)


def _worksheets(book: CalamineWorkbook) -> tuple[list[str], list[str]]:
    """The names of the visible worksheets, and of the hidden ones."""
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    return visible, [each.name for each in sheets if each.name not in visible]


def _dense_strips(book: CalamineWorkbook, name: str, what: str) -> list[Strip]:
    """Read some thousands of cells at a time, so that numbers never all exist as objects."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.end is None:
        return []
    rows = enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True), 1)
    filled = ((number, row) for number, row in rows if row.count(None) < len(row))
    numbers: list[int] = []
    chunks: list[list[NDArray[Any]]] = []
    size = MAX_TITLE_ROWS
    while chunk := list(islice(filled, size)):
        numbers += [number for number, _ in chunk]
        check_size(len(numbers), sheet.width, what)
        columns = zip(*(row for _, row in chunk), strict=True)
        chunks.append([cell_array(_with_error_texts(cells)) for cells in columns])
        size = max(_CHUNK_CELLS // sheet.width, MAX_TITLE_ROWS)
    row_numbers = np.array(numbers, np.intp)
    left = sheet.end[1] + 2 - len(chunks[0]) if chunks else 1
    return [
        _joined(pieces, Place(row_numbers, column, sheet=name))
        for column, pieces in enumerate(zip(*chunks, strict=True), left)
    ]


def _with_error_texts(cells: Sequence[object]) -> Sequence[object]:
    if CellError not in set(map(type, cells)):
        return cells
    return [cell.value if isinstance(cell, CellError) else cell for cell in cells]


def _joined(pieces: Sequence[NDArray[Any]], place: Place) -> Strip:
    """A column from its pieces. Headings alone do not keep it from being an array of floats."""
    first, *rest = pieces
    if first.dtype.kind == "f" or not rest or any(piece.dtype.kind != "f" for piece in rest):
        return Strip(np.concatenate(pieces), place)
    others = {at: cell for at, cell in enumerate(first) if type(cell) not in PLAIN_TYPES}
    top = [None if at in others else cell for at, cell in enumerate(first)]
    return Strip(np.concatenate([cell_array(top), *rest]), place, others)


def _sparse_strips(rows: Iterable[_FilledRow], name: str, what: str) -> list[Strip]:
    """Strips for only the rows and columns that hold anything."""
    numbers: list[int] = []
    columns: dict[int, list[object]] = {}
    for number, filled in rows:
        for column, cell in filled:
            cells = columns.setdefault(column, [])
            cells += [None] * (len(numbers) - len(cells)) + [cell]
        numbers.append(number)
        check_size(len(numbers), len(columns), what)
    row_numbers = np.array(numbers, np.intp)
    return [
        Strip(cell_array(cells), Place(row_numbers, column, sheet=name)).between(0, len(numbers))
        for column, cells in sorted(columns.items())
    ]
