"""The words in a column, as far as they tell rows of data from summaries of them."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from xlreg.data.cells import Sort, is_word, sort_of
from xlreg.data.strips import Strip
from xlreg.names import fold


def texts_of(strip: Strip) -> set[str]:
    """The different texts in a strip."""
    cells: Iterable[object] = strip.others.values() if strip.others else strip.objects()
    with suppress(TypeError):  # a cell from Python may not be hashable
        cells = set(cells)
    return {cell for cell in cells if isinstance(cell, str)}


def letters_of(strip: Strip) -> str:
    """A strip's text in lower case. Every fit looks for labels, and this clears most columns."""
    if not strip.is_text and is_word(strip.cell(0)):  # a category has few different texts
        return " ".join(texts_of(strip)).lower()
    return strip.texts[1].data.translate(None, b"0123456789.,-\n").decode().lower()


def mentions(letters: str, words: Iterable[str]) -> bool:
    """Whether any of the words is in what `letters_of` gives."""
    return any(word[0] in letters and word in letters for word in words)


def rows_with(strip: Strip, labels: Collection[str]) -> list[int]:
    """The rows that hold any of these texts."""
    cells = strip.objects() if labels else ()
    return [row for row, cell in enumerate(cells) if isinstance(cell, str) and cell in labels]


def recurs(strip: Strip, row: int) -> bool:
    """Whether a row's label is also used further up."""
    return fold(str(strip.cell(row))) in map(fold, texts_of(strip.between(0, row)))


def is_record(strips: Iterable[Strip], row: int) -> bool:
    """Whether a row has a date, or one of a category's levels, as totals do not."""
    for strip in strips:
        sort = sort_of(strip.cell(row))
        if sort is Sort.DATE or (sort is Sort.NUMBER and strip.holds == "date"):
            return True
        if sort is Sort.WORD and recurs(strip, row) and len(texts_of(strip.between(0, row))) > 1:
            return True
    return False
