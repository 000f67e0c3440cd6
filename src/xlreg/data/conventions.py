"""Which decimal mark, and which order of day and month, a column of text follows."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from xlreg.arrays import Mask, Matrix, Vector
from xlreg.errors import quoted

_COMMA_CURRENCIES = ("€", "R$", "kr", "DKK", "NOK", "SEK", "zł", "PLN", "Kč", "CZK", "Ft", "₺", "₫")
_FIRST_LOOK = 200  # characters, which show most columns that are not of bare numbers
_DIGIT = re.compile(r"\d")
_MARKED = re.compile(r"\.\d")
# A line whose point cannot be there to separate thousands.
_CLEAR_MARK = re.compile(
    r"^(?![^\S\n]*[-+]?[1-9]\d{0,2}\.\d{3}[^\S\n]*$).*(?:\d\.|\.\d)", re.MULTILINE
)

Problem = tuple[Mask, str]  # rows, and the end of the message for any of them
TextsIn = Callable[[Mask], list[str]]  # the different texts in some rows


@dataclass(frozen=True)
class Convention:
    """A choice between two ways to read text, and the option that makes it."""

    option: str
    choices: tuple[str, str]
    phrases: tuple[str, str]

    def note(self, name: str, choice: str) -> str:
        """The sentence that reports a choice."""
        return f"{quoted(name)} is read with {self.phrases[self.choices.index(choice)]}."


DECIMAL = Convention("decimal", ("point", "comma"), ("a decimal point", "a decimal comma"))
DATES = Convention("dates", ("dmy", "mdy"), ("the day first", "the month first"))


@dataclass(frozen=True)
class BareNumbers:
    """A column of text, as far as `float` reads it."""

    values: Vector
    words: list[int]  # the positions of the other texts
    mark: str | None


def settle(
    readings: Matrix, rows: Mask, convention: Convention, given: str | None, texts_in: TextsIn
) -> tuple[Vector, Problem, str | None]:
    """The values of these rows, those that have none, and the choice if it mattered.

    `readings` has a row for each choice. Texts that can be read in only one way decide for the
    others.
    """
    first, second = readings
    only_first, only_second = rows & np.isnan(second), rows & np.isnan(first)
    option, (first_choice, second_choice) = convention.option, convention.choices
    side: int | None = None
    if given is not None:
        side = convention.choices.index(given)
    elif only_first.any() and only_second.any():
        side = int(len(texts_in(only_second)) > len(texts_in(only_first)))
    elif only_first.any() or only_second.any():
        side = int(only_second.any())
    differ = rows & (first != second)
    if side is None:
        problem = (
            f"which can be read with {' or with '.join(convention.phrases)}. "
            f'Set the option "{option}" to "{first_choice}" or "{second_choice}".'
        )
        return np.where(differ, np.nan, first), (differ, problem), None
    problem = (
        f"but the column is read with {convention.phrases[side]}. "
        f'Type it in the same way, or see the option "{option}".'
    )
    choice = convention.choices[side] if differ.any() else None
    return readings[side], (only_first if side else only_second, problem), choice


def odd_units(units: Mapping[str, Mask], values: Vector, texts_in: TextsIn) -> list[Problem]:
    """Texts that are on another scale: €7 among dollars, or 7 among percents.

    `units` has the rows of each unit, and under "" those of texts with none.
    """
    worn = sorted(filter(None, units), key=lambda unit: int(units[unit].argmax()))
    if not worn:
        return []
    usual = max(worn, key=lambda unit: len(texts_in(units[unit]))) if len(worn) > 1 else worn[0]
    odd = [units[unit] for unit in worn if unit != usual]
    if usual == "%" and "" in units:
        odd.append(units[""] & (np.abs(values) > 1))
    problem = f"but other numbers there are in {usual}. Write them all in one unit."
    return [(rows, problem) for rows in odd]


def bare_numbers(lines: str, given: str | None, habit: Callable[[], str]) -> BareNumbers | None:
    """A quick way for a text a line, if the numbers are all bare, with one clear decimal mark."""
    mark = "comma" if "," in lines else "point" if "." in lines else None
    if "_" in lines or (mark == "comma" and "." in lines) or (mark and given not in (None, mark)):
        return None
    if _among_words(lines[:_FIRST_LOOK].replace(",", ".").split("\n")[:-1]) is None:
        return None
    lines = lines.replace(",", ".")
    found = _all_numbers(lines) or _among_words(lines.split("\n")[:-1])
    if found is None:
        return None
    values, words = found
    words += np.flatnonzero(np.isinf(values)).tolist()
    if mark and given is None and not _CLEAR_MARK.search(lines):
        marked = len(_MARKED.findall(lines))
        if not marked:
            return BareNumbers(values, words, None)
        if mark == "comma" or marked < np.isfinite(values).sum() or habit() not in ("point", ""):
            return None
    return BareNumbers(values, words, mark)


def _all_numbers(lines: str) -> tuple[Vector, list[int]] | None:
    """NumPy's reader takes the column as one long row, and makes no object for a cell."""
    row = f"\n{lines}".replace("\n", ",")
    while ",," in row:  # twice, where gaps follow each other
        row = row.replace(",,", ",nan,")
    row = row[1:-1]
    try:
        return (
            (np.loadtxt([row], delimiter=",", comments=None, ndmin=1), []) if row.strip() else None
        )
    except ValueError:
        return None


def likely_mark(
    readings: Matrix,
    units: Mapping[str, Mask],
    numbers: Vector,
    habit: Callable[[], str],
    texts_in: TextsIn,
) -> str | None:
    """The decimal mark of a column whose texts, like 1,234 or 1.234, can all be read either way.

    `units` has the rows of those texts, and `numbers` the value of every number with only one.
    `habit` gives the mark that other columns clearly use, or else "doubt" if they use both or the
    file has semicolons, or else "".
    """
    point, comma = readings
    rows = np.logical_or.reduce(list(units.values())) & (point != comma)
    if (rows & np.isnan(readings).any(axis=0)).any():
        return None
    unclear = texts_in(rows)
    separators = {"," if "," in text else "." for text in unclear}
    if len(separators) != 1:
        return None
    clear = np.abs(numbers[~np.isnan(numbers)])
    # Beside whole numbers such as 850, a text such as 1,200 is most likely the next size up.
    has_hundreds = 100 <= clear.max(initial=0) < 1000 and not np.any(clear % 1)
    usual = habit()
    if separators == {","}:
        has_zero = re.search(r",\d\d0", " ".join(unclear))
        return "point" if has_hundreds and (usual == "point" or (has_zero and not usual)) else None
    if usual == "comma":
        return "comma" if has_hundreds else None
    if clear.max(initial=0) >= 100 and not np.any(clear % 1):
        return None  # even beside decimal points, which may be those of codes or versions
    currencies = (units[unit] & rows for unit in _COMMA_CURRENCIES if unit in units)
    in_doubt = usual == "doubt" or any(each.any() for each in currencies)
    return "point" if usual == "point" or not in_doubt else None


def _among_words(texts: list[str]) -> tuple[Vector, list[int]] | None:
    """The numbers, and the positions of the words. None if one has a digit, or most are words."""
    values = [math.nan] * len(texts)
    words: list[int] = []
    for position, text in enumerate(texts):
        if text:
            try:
                values[position] = float(text)
            except ValueError:
                words.append(position)
                if _DIGIT.search(text) or len(words) > 100 + position / 2:
                    return None
    return np.array(values), words
