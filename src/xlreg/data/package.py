"""What an .xlsx file says about a sheet before its cells are read (ECMA-376)."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from posixpath import join, normpath, split
from xml.etree import ElementTree
from zipfile import ZipFile

from xlreg.data.sheets import column_number, corners
from xlreg.ranges import column_letters

_BOOK = "xl/workbook.xml"
_ONE_AREA = re.compile(r"(?:'.+'|[^'(),!]+)![$A-Z\d]+:[$A-Z\d]+")
_SMALL = 8_000_000  # bytes of XML that take no time to search
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d')
_NEAR_COLUMN = re.compile(rb' r="([A-Z])\d')
_ROW = re.compile(rb'row r="(\d+)"')
_HIDDEN = re.compile(rb'row r="(\d+)"[^>]* hidden="(?:1|true)"')
_UNSAVED = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?:(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)<v(?: ?/>|></v>)'
    rb"|[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>))</c>"
)


@dataclass(frozen=True)
class Part:
    """One sheet's XML in a workbook's zip archive."""

    archive: ZipFile
    path: str

    @property
    def size(self) -> int:
        """Its bytes, unpacked."""
        return self.archive.getinfo(self.path).file_size

    def extent(self) -> tuple[int, int]:
        """The last row and column: as stated for a large sheet, and else as found."""
        with self.archive.open(self.path) as stream:
            stated = _DIMENSION.search(stream.read(4096))
        if stated and self.size > _SMALL:
            return corners(stated[1].decode())[2:]
        rows, letters = 0, {b"A"}
        for piece in self._pieces():
            last = _ROW.search(piece, max(piece.rfind(b'row r="'), 0))
            rows = max(rows, int(last[1]) if last else 0)
            ends = piece[:20_000] + piece[-20_000:]
            letters.update(_FAR_COLUMN.findall(piece), _NEAR_COLUMN.findall(ends))
        return rows, max(column_number(each.decode()) for each in letters)

    def fewest_cells(self) -> int:
        """A low estimate of the cells that hold values, from how thickly the first ones lie."""
        piece = next(self._pieces())
        return int(0.8 * piece.count(b"</v>") * self.size / (len(piece) or 1))

    def hidden_rows(self) -> tuple[int, ...]:
        """The numbers of the hidden rows."""
        pieces = (each for each in self._pieces() if b"hidden=" in each)
        return tuple(int(row) for each in pieces for row in _HIDDEN.findall(each))

    @cached_property
    def unsaved(self) -> dict[int, list[int]]:
        """The rows, by column, of formulas that were saved without a value."""
        rows: dict[int, list[int]] = {}
        for piece in self._pieces():
            for letters, row in _UNSAVED.findall(piece) if b"<f" in piece else ():
                rows.setdefault(column_number(letters.decode()), []).append(int(row))
        return rows

    def _pieces(self) -> Iterator[bytes]:
        return row_pieces(self.archive, self.path, b"row>")


def row_pieces(archive: ZipFile, path: str, row_end: bytes) -> Iterator[bytes]:
    """A sheet's XML in pieces that end with a row."""
    rest: list[bytes] = []
    with archive.open(path) as stream:
        while piece := stream.read(1 << 19):
            whole, end, after = piece.rpartition(row_end)
            if end:
                yield b"".join((*rest, whole, end))
                rest.clear()
            rest.append(after)
    yield b"".join(rest)


def sheet_parts(archive: ZipFile) -> dict[str, Part]:
    """The parts of an .xlsx file's sheets, by name. None for any other kind of archive."""
    targets = linked_parts(archive, _BOOK)
    parts = {}
    for sheet in _xml(archive, _BOOK).iterfind("{*}sheets/{*}sheet") if targets else ():
        link = next((value for key, value in sheet.items() if key.endswith("}id")), "")
        if link in targets:
            parts[sheet.get("name", "")] = Part(archive, targets[link])
    return parts


def named_ranges(archive: ZipFile) -> dict[str, str]:
    """An .xlsx file's Excel tables and defined names, each with a reference such as Data!A1:C9."""
    parts = sheet_parts(archive)
    found: list[tuple[str, str]] = []
    for name in _xml(archive, _BOOK).iterfind("{*}definedNames/*") if parts else ():
        if _ONE_AREA.fullmatch(name.text or "") and not name.attrib["name"].startswith("_xlnm."):
            found.append((name.attrib["name"], name.text or ""))
    for sheet, part in parts.items():
        for path in linked_parts(archive, part.path, "/table").values():
            table = _xml(archive, path)
            top, left, bottom, right = corners(table.attrib["ref"])
            bottom -= int(table.get("totalsRowCount", 0))
            cells = f"{column_letters(left)}{top}:{column_letters(right)}{bottom}"
            in_quotes = sheet.replace("'", "''")
            found.append((table.attrib["displayName"], f"'{in_quotes}'!{cells}"))
    counts = Counter(name for name, _ in found)  # each sheet may have its own of one name
    return {name if counts[name] == 1 else f"{name} ({cells})": cells for name, cells in found}


def linked_parts(archive: ZipFile, part: str, kind: str = "") -> dict[str, str]:
    """The paths of the parts that a part refers to, by the id of the relationship."""
    paths = {path.lower(): path for path in archive.namelist()}
    folder, name = split(part)
    links = join(folder, "_rels", f"{name}.rels").lower()
    targets = {
        link.get("Id", ""): normpath(join(folder, link.get("Target", ""))).lstrip("/").lower()
        for link in (_xml(archive, links) if links in paths else ())
        if link.get("Type", "").endswith(kind)
    }
    return {link: paths[target] for link, target in targets.items() if target in paths}


def _xml(archive: ZipFile, path: str) -> ElementTree.Element:
    spelling = next(each for each in archive.namelist() if each.lower() == path.lower())
    return ElementTree.fromstring(archive.read(spelling))
