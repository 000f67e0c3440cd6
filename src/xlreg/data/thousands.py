"""A line of a comma-separated file in which an unquoted 1,200 makes up for a last field left out.

It has the right number of fields, so only its values can give it away.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from xlreg.arrays import Indices
from xlreg.data.cells import Sort, meaning
from xlreg.data.strips import Strip
from xlreg.data.texts import Texts

_SPLIT = re.compile(r"[-($€£ ]{0,3}[1-9]\d{0,2},\d{3}(?:\.\d+)?\)?")
_SAMPLE_LINES = 300
_MOST_TRIED = 200
_FEWEST_SOUND = 4


@dataclass(frozen=True)
class _Usual:
    """What a column holds in the lines that are above suspicion."""

    sorts: frozenset[Sort]
    low: float
    high: float
    next_highest: float
    is_padded: bool  # with zeros in front, as codes are

    @classmethod
    def of(cls, texts: Sequence[str]) -> "_Usual":
        read = list(map(_read, texts))
        sizes = sorted(size for sort, size in read if sort is Sort.NUMBER) or [0.0]
        sorts = frozenset(sort for sort, _ in read)
        return cls(sorts, sizes[0], sizes[-1], sizes[-2:][0], any(map(_is_padded, texts)))

    def is_far(self, text: str, below: float = 10) -> bool:
        """Whether a text is of another sort, or many times smaller or larger than all."""
        sort, size = _read(text)
        if sort not in self.sorts or (_is_padded(text) and not self.is_padded):
            return True
        return sort is Sort.NUMBER and not self.low / below <= size <= 3 * self.high

    def signs(self, text: str) -> int:
        """How much speaks against a text. No program writes fifty as 050."""
        return self.is_far(text) + (_is_padded(text) and not self.is_padded)


def _read(text: str) -> tuple[Sort, float]:
    sort, (point, _) = meaning(text)
    return sort, abs(point or 0.0)


def _is_padded(text: str) -> bool:
    return text[:1] == "0" and text[1:2].isdigit()


def split_numbers(strips: Sequence[Strip], rows: Indices, full: Indices) -> dict[int, str]:
    """The rows, among the `full` ones of the data, that seem to hold such a number, with it."""
    found: dict[int, str] = {}
    for column, (left, right) in enumerate(pairwise(strips)):
        tried = _likely_rows(left, right, full)
        joined = {
            row: f"{left.cell(row)},{right.cell(row)}" for row in tried[:_MOST_TRIED].tolist()
        }
        joined = {row: text for row, text in joined.items() if _SPLIT.fullmatch(text)}
        if joined and len(sound := np.setdiff1d(rows, tried, assume_unique=True)) >= _FEWEST_SOUND:
            sample = sound[:: len(sound) // _SAMPLE_LINES + 1].tolist()
            found.update(_better_joined(strips[column:], joined, sample))
    return found


def _likely_rows(left: Strip, right: Strip, rows: Indices) -> Indices:
    """Where a short field is followed by just three digits. It looks only at a few bytes."""
    if not isinstance(left.cells, Texts) or not isinstance(right.cells, Texts):
        return rows[:0]
    lengths = np.diff(left.cells.bounds)[rows] - 1
    rows = rows[(lengths > 0) & (lengths < min(lengths.max(initial=0) - 1, 5))]
    letters, starts = np.frombuffer(right.cells.data, np.uint8), right.cells.bounds[rows]
    for offset in (2, 1, 0, 3):
        is_digit = letters.take(starts + offset, mode="clip") - np.uint8(ord("0")) < 10
        kept = is_digit != (offset == 3)
        rows, starts = rows[kept], starts[kept]
    return rows


def _better_joined(
    strips: Sequence[Strip], joined: dict[int, str], sample: list[int]
) -> Iterator[tuple[int, str]]:
    """The rows with two signs of a slip as they stand, and none when the first two are joined."""
    usual = cache(lambda column: _Usual.of([str(strips[column].cell(row)) for row in sample]))
    for row, number in joined.items():
        texts = [str(strip.cell(row)) for strip in strips]
        if _read(number)[1] > 5 * usual(0).next_highest:
            continue
        if not usual(0).signs(texts[0]) + usual(1).signs(texts[1]):
            continue
        if any(usual(at).is_far(text) for at, text in enumerate(texts[2:], 1)):
            continue
        # A last field that other lines always have would hardly be left out.
        needed = 2 if Sort.MISSING in usual(len(texts) - 1).sorts else 3
        is_tiny = usual(0).is_far(texts[0], below=100)
        if is_tiny + sum(usual(at).signs(text) for at, text in enumerate(texts)) >= needed:
            yield row, number
