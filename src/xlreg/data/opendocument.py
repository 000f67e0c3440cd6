"""An .ods file's size, and the sheets that calamine cannot read: with error values, or with cells
far apart. The XML may run to gigabytes, so it is never held whole."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from xml.etree import ElementTree
from zipfile import ZipFile

from xlreg.data.package import row_pieces
from xlreg.data.strips import check_size
from xlreg.errors import InputError
from xlreg.limits import MAX_COLUMNS, MAX_ODS_CELLS, MAX_ROWS

_CONTENT = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_PARAGRAPH = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}p"
_SHEET, _ROW = f"{_TABLE}table", f"{_TABLE}table-row"
_VALUE = b"office:value-type="
_ROW_END = b"</table:table-row>"
_SHEET_END = b"</table:table>"
_SHEET_NAME = re.compile(rb'<table:table [^>]*?table:name=("[^"]*")')
_REPEATED_ROW = re.compile(
    rb'rows-repeated="(\d+)"[^>]*?(?:/>|>(.*?)</table:table-row>)', re.DOTALL
)
_REPEATED_VALUE = re.compile(rb'columns-repeated="(\d+)"[^>]*value-type=')
_COLUMN_GAP = re.compile(rb'columns-repeated="(\d{2,})"[^>]*/><table:table-cell [^>]*value-type')
_MANY_ROWS, _MANY_COLUMNS, _MANY_CELLS = 1_000, 100, 3_000_000  # empty ones, that is
_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")


@dataclass
class Survey:
    """What one pass over the XML shows."""

    names: list[str] = field(default_factory=list)  # of the sheets
    is_awkward: bool = False  # whether calamine would misread it, or run out of memory
    has_hidden_rows: bool = False


def survey(archive: ZipFile, what: str) -> Survey | None:
    """Refuse an .ods file that is past a limit. None for any other kind of archive."""
    if _CONTENT not in archive.namelist():
        return None
    with archive.open(_CONTENT) as stream:
        start = stream.read(1 << 20)
    share = len(start) / (archive.getinfo(_CONTENT).file_size or 1)
    _check_cells(int(0.8 * start.count(_VALUE) / (share or 1)), what)
    found = Survey()
    n_cells = n_rows = n_skipped = gap = 0
    for piece in row_pieces(archive, _CONTENT, _ROW_END):
        found.is_awkward |= b'value-type="error"' in piece
        gap = max([gap, *map(int, _COLUMN_GAP.findall(piece))])
        found.has_hidden_rows |= b"table:visibility=" in piece
        found.names += map(_unescaped, _SHEET_NAME.findall(piece))
        for is_next_sheet, part in enumerate(piece.split(_SHEET_END)):
            if is_next_sheet:
                n_rows = n_skipped = 0
            filled = part[: part.rfind(_VALUE) + 1]  # up to its last value
            n_rows += part.count(_ROW_END)
            n_cells += _count_values(part)
            skipped_before = n_skipped
            for row in _REPEATED_ROW.finditer(part):
                further, values = int(row[1]) - 1, _count_values(row[2] or b"")
                n_cells += further * values
                n_rows += further if values else 0
                n_skipped += 0 if values else further
                skipped_before = n_skipped if row.end() < len(filled) else skipped_before
            _check_cells(n_cells, what)
            found.is_awkward |= gap >= _MANY_COLUMNS or gap * n_rows > _MANY_CELLS
            if filled:  # calamine holds every empty row, and drops what is below a full sheet
                check_size(n_rows - part.count(_ROW_END, len(filled)) + 1, 1, what)
                found.is_awkward |= (
                    skipped_before >= _MANY_ROWS or n_rows + skipped_before > MAX_ROWS
                )
    return found


def _count_values(xml: bytes) -> int:
    return xml.count(_VALUE) + sum(int(count) - 1 for count in _REPEATED_VALUE.findall(xml))


def _check_cells(n_cells: int, what: str) -> None:
    if n_cells > MAX_ODS_CELLS:
        raise InputError(
            f"There are more than {MAX_ODS_CELLS:,} cells in {what}, which is the limit for an "
            ".ods file. Save the sheet as .xlsx or .csv, or use a part of it."
        )


def _unescaped(attribute: bytes) -> str:
    return ElementTree.fromstring(b"<sheet name=%b/>" % attribute).attrib["name"]


def filled_rows(
    archive: ZipFile, name: str, what: str
) -> Iterator[tuple[int, list[tuple[int, object]]]]:
    """Each row of a sheet that holds anything: its number, and its cells with their columns."""
    for numbers, row in _rows(archive, name):
        if cells := list(islice(_filled_cells(row), MAX_COLUMNS + 1)):
            check_size(len(numbers), len(cells), what)
            yield from ((number, cells) for number in numbers)


def hidden_rows(archive: ZipFile, name: str) -> list[int]:
    """The numbers of a sheet's rows that are hidden or filtered out."""
    return [
        number
        for numbers, row in _rows(archive, name)
        if row.get(f"{_TABLE}visibility", "visible") != "visible"
        for number in numbers[:MAX_ROWS]
    ]


def _rows(archive: ZipFile, name: str) -> Iterator[tuple[range, ElementTree.Element]]:
    """Each row element of a sheet, with the numbers of the rows that it stands for."""
    number, inside = 1, False
    with archive.open(_CONTENT) as stream:
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            if element.tag == _SHEET:
                inside = event == "start" and element.get(f"{_TABLE}name") == name
            elif element.tag == _ROW and event == "end":
                if inside:
                    count = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                    yield range(number, number + count), element
                    number += count
                element.clear()


def _filled_cells(row: ElementTree.Element) -> Iterator[tuple[int, object]]:
    column = 1
    for cell in row:
        count = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if (value := _value(cell)) is not None:
            yield from ((each, value) for each in range(column, column + count))
        column += count


def _value(cell: ElementTree.Element) -> object:
    """A cell's value, by OpenDocument's office:value-type. An error value is its text."""
    kind = cell.get(f"{_OFFICE}value-type")
    if kind in ("float", "percentage", "currency"):
        return float(cell.attrib[f"{_OFFICE}value"])
    if kind == "date":
        return datetime.fromisoformat(cell.attrib[f"{_OFFICE}date-value"])
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value") == "true"
    if parts := _DURATION.fullmatch(cell.get(f"{_OFFICE}time-value", "")):
        return (3600 * int(parts[1]) + 60 * int(parts[2]) + float(parts[3])) / 86_400
    return " ".join("".join(each.itertext()) for each in cell.findall(_PARAGRAPH)) or None
