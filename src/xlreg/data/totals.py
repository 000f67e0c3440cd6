"""Finds the rows that hold totals or other summaries of the data."""

import math
import re
from collections.abc import Sequence

import numpy as np

from xlreg.arrays import Indices, Mask, Vector
from xlreg.data.aggregates import summing_row
from xlreg.data.cells import is_word
from xlreg.data.distinct import NO_ROWS
from xlreg.data.evidence import FEWEST_SUMMED, PRINTED, TOLERANCE, Suspects
from xlreg.data.labels import is_record, letters_of, recurs
from xlreg.data.outline import DEEPEST, group_heads
from xlreg.data.places import enclosing_places
from xlreg.data.strips import Strip
from xlreg.data.subtotals import MEAN_WORD, SUM_WORD, names_a_total, subtotals, with_sums
from xlreg.data.table import Table
from xlreg.errors import InputError, counted, listed, quoted
from xlreg.names import fold
from xlreg.options import Options

_FOOT_ROWS = 12
_ROUNDED = 0.01  # a sum that is further off has too few digits to tell
_LABEL = re.compile(
    rf"(?:grand |overall |общий )?(?:{SUM_WORD}|(?P<mean>{MEAN_WORD}))"
    r"(?: g[eé]n[eé]ral)?(?: ?\(.*\))? ?:?"
)
_ASKED = re.compile(r"""(?<![<>!=])==? ?("[^"]*"|'[^']*'|\[[^]]*\]|.+?(?= or | and |[|&] |$))""")
# These count only below a row that is known to be a total, or where their figures hold true.
_COMPANION = re.compile(
    r"(?:count|n|median|min(?:imum)?|max(?:imum)?|sd|std|st(?:d|andard)?\.? ?dev\w*\.?|variance"
    r"|range) ?:?"
)


def totals_rows(
    table: Table, used: Sequence[int], options: Options, chosen: Mask | None = None
) -> Indices:
    """The trailing rows that are labelled as totals or hold the sums above them, subtotals, and
    rows such as World. `chosen` marks the rows that the user's condition keeps."""
    stated = table.options.totals if options.totals is None else options.totals
    if stated is False or table.n_rows < 2:
        return NO_ROWS
    if table.complete is not None and not stated and not _may_end_in_sum(table.complete[0]):
        return NO_ROWS
    columns = [table.column(index) for index in used]
    numeric = [column.values for column in columns if column.kind in ("number", "boolean")]
    texts = [strip for strip in (*table.margins, *table.strips) if strip.floats is None]
    # A condition such as "sex = Total" asks for just those rows.
    where = fold(options.where) if isinstance(options.where, str) else ""
    asked = [value.strip("\"'[]() ") for value in _ASKED.findall(where)]
    wants_totals = any(map(names_a_total, asked))
    inner: set[int] = set()
    doubtful: set[int] = set()
    places: set[int] = set()
    for strip in texts:
        letters = letters_of(strip)
        if not wants_totals and (found := subtotals(strip, letters, numeric)):
            (inner if found.is_certain else doubtful).update(found.rows)
        places.update(enclosing_places(strip, letters, asked))
    end = _foot_start(table, used, numeric, texts, inner, bool(stated))
    suspects = Suspects(sorted(row for row in doubtful if row < end))
    if not suspects and min(inner, default=end) >= end:
        suspects = group_heads(numeric, end, bool(texts))
    if not suspects and not inner and end == table.n_rows:
        suspects = summing_row(table, numeric, texts, bool(stated))
    if rows := sorted(row for row in places - inner if row < end):
        sums = with_sums(rows, [each[:end] for each in numeric])
        proven = {*sums, *(suspects.rows if suspects.is_certain else ())}
        suspects = Suspects(sorted({*rows, *suspects.rows}), proven >= {*rows, *suspects.rows})
    if suspects:
        inner.update(_settled(table, suspects, numeric, bool(stated), chosen))
    elif stated:
        end = min(end, table.n_rows - 1)
    return np.array([*sorted(row for row in inner if row < end), *range(end, table.n_rows)], int)


def _may_end_in_sum(y: Vector) -> bool:
    """A quick look at the two ends of y alone, which clears nearly all data."""
    count = len(y)
    if count <= FEWEST_SUMMED:
        return False
    first, before, last = y.item(0), y.item(-2), y.item(-1)
    above = float(np.add.reduce(y[:-2]))
    near = 2 * TOLERANCE * (abs(before) + abs(last))
    total = above + before
    return (
        abs(total - last) <= near + _ROUNDED * abs(last)
        or abs(total + last - 2 * first) <= _ROUNDED * abs(first)
        or abs(total / (count - 1) - last) <= near
        or abs(above - last) <= near
        or abs(above - before) <= near
        # Each level of subtotals adds the grand total once more.
        or (0 < total < (DEEPEST + 2) * last and abs(math.remainder(total, last)) <= near)
    )


def _settled(
    table: Table, suspects: Suspects, numeric: Sequence[Vector], stated: bool, chosen: Mask | None
) -> list[int]:
    """Those to leave out: none, if a condition asks for just them. A doubt is refused only in a
    row that the fit would use."""
    rows = [row for row in suspects.rows if chosen is None or chosen[row]]
    if chosen is not None and len(rows) == np.count_nonzero(chosen):
        return []
    if suspects.is_certain or stated:
        return rows
    if rows := [row for row in rows if not any(math.isnan(each.item(row)) for each in numeric)]:
        raise _may_be_totals(table, rows)
    return []


def _may_be_totals(table: Table, rows: list[int]) -> InputError:
    row, place = rows[0], table.strips[0].place
    first = f"{place.noun.capitalize()} {place.numbers[row]}"
    more = f", and so may {counted(len(rows) - 1, f'other {place.noun}')}" if rows[1:] else ""
    strips = (*table.margins, *table.strips)
    if strip := next((each for each in strips if is_word(each.cell(row))), None):
        first = f"{quoted(strip.cell(row))} in {strip.place.address(row)}"
        labels = dict.fromkeys(str(strip.cell(each)) for each in rows)
        more += f" ({listed(map(quoted, labels), most=5)})" if len(labels) > 1 else ""
    return InputError(
        f"{first} may be a total or an average of other {place.noun}s{more}. Set the option "
        f'"totals" to TRUE to leave {"them" if more else "it"} out, or to FALSE to use every '
        f"{place.noun}."
    )


def _foot_start(
    table: Table,
    used: Sequence[int],
    numeric: Sequence[Vector],
    texts: Sequence[Strip],
    inner: set[int],
    stated: bool,
) -> int:
    """The first of the summaries below the data. `inner` are the subtotals."""
    end = table.n_rows
    for row, strip in _labelled_foot(table, texts):
        if stated or row in inner or _is_total(table, strip, row, used, numeric):
            end = row
            break
    else:
        # One column can hold a sum by chance, so then every other column has a say.
        others = texts if len(numeric) == 1 else [table.strips[index] for index in used]
        end = _first_summed(numeric, others, end)
    if len(inner) == 1 and FEWEST_SUMMED <= (row := min(inner)) < end <= row + _FOOT_ROWS / 2:
        end = _end_after_total(table, row, end, numeric, stated)
    return _first_statistic(texts, numeric, end)


def _labelled_foot(table: Table, texts: Sequence[Strip]) -> list[tuple[int, Strip]]:
    """The rows at the foot with a label such as Total, from the top, and where each label is."""
    found: list[tuple[int, Strip]] = []
    for row in range(table.n_rows - 1, max(table.n_rows - _FOOT_ROWS, 0), -1) if texts else ():
        labels = [(each, fold(cell)) for each in texts if isinstance(cell := each.cell(row), str)]
        # A label that the column also uses further up, such as the grade "average", is data.
        if strips := [
            strip for strip, label in labels if _LABEL.fullmatch(label) and not recurs(strip, row)
        ]:
            found.insert(0, (row, strips[0]))
        elif not any(_COMPANION.fullmatch(label) for _, label in labels if len(label) > 1) and any(
            strip.between(row, row + 1).extent() for strip in table.strips
        ):
            break
    return found


def _is_total(
    table: Table, strip: Strip, row: int, used: Sequence[int], numeric: Sequence[Vector]
) -> bool:
    """Whether a labelled row is what its label says: Total is also a firm, and Average a grade."""
    if any(_holds([each], row, row, PRINTED) for each in numeric):
        return True
    if _holds(numeric, row, row, PRINTED, mean=True):
        return True
    label = _LABEL.fullmatch(fold(str(strip.cell(row))))
    position = next((at for at, each in enumerate(table.strips) if each is strip), 0)
    follows = any(each.between(row, row + 1).extent() for each in table.strips[:position])
    if label and label["mean"] and follows:
        return False
    if position > max(used) or is_record(table.strips, row):
        raise InputError(
            f"There is {quoted(strip.cell(row))} in {strip.place.address(row)}, but the rest of "
            f'that {strip.place.noun} looks like data. Set the option "totals" to TRUE to leave it '
            "out, or to FALSE to use it."
        )
    return True


def _first_statistic(texts: Sequence[Strip], numeric: Sequence[Vector], end: int) -> int:
    """Where rows such as Median and SD start, if they stand just before `end` and hold true."""
    labels: list[str] = []
    for row in range(end - 1, max(end - _FOOT_ROWS, FEWEST_SUMMED - 1), -1):
        cells = (fold(cell) for strip in texts if isinstance(cell := strip.cell(row), str))
        if (label := next(filter(_COMPANION.fullmatch, cells), "n")) == "n":
            break
        labels.append(label)
    start = end - len(labels)
    if labels in ([], ["max"], ["min"]):  # each is also a person's name
        return end
    for values in numeric:
        data = values[:start][~np.isnan(values[:start])]
        with np.errstate(over="ignore", invalid="ignore"):
            if len(data) > 1 and not np.isnan(values[start]):
                spreads = [data.std(), data.std(ddof=1), data.var(), data.var(ddof=1), np.ptp(data)]
                known = [len(data), data.min(), data.max(), np.median(data), *spreads]
                if not np.isclose(values[start], known, rtol=0.05, atol=0).any():
                    return end
    return start


def _end_after_total(
    table: Table, total: int, end: int, numeric: Sequence[Vector], stated: bool
) -> int:
    """A few rows under the grand total may be data added later, or figures such as Last year."""
    for row in () if stated else range(total + 1, end):
        if all(np.isfinite(each[row]) for each in numeric) and not is_record(table.strips, row):
            place = table.strips[0].place
            raise InputError(
                f"There are numbers in {place.noun} {place.numbers[row]}, below the totals. Move "
                'them above the totals if they are data. If not, set the option "totals" to TRUE.'
            )
    return total if stated else end


def _first_summed(numeric: Sequence[Vector], others: Sequence[Strip], n_rows: int) -> int:
    """Where a row of sums starts the foot, alone or with a row of averages next to it."""
    if n_rows <= FEWEST_SUMMED:
        return n_rows
    last, before = n_rows - 1, n_rows - 2
    for end, sums, means in ((last, last, None), (before, before, last), (before, last, before)):
        if _holds(numeric, end, sums) and (means is None or _holds(numeric, end, means, mean=True)):
            return n_rows if is_record(others, sums) else end
    # Amounts are summed and prices averaged. A mean tells less than a sum, so it must be no level.
    rest = [each for each in numeric if not _holds([each], last, last)]
    is_mixed = len(rest) < len(numeric) and all(
        _holds([each], last, last, mean=True) and each[last] not in each[:last] for each in rest
    )
    return last if is_mixed and not is_record(others, last) else n_rows


def _holds(
    columns: Sequence[Vector], end: int, row: int, within: float = TOLERANCE, *, mean: bool = False
) -> bool:
    """Whether each number in a row is the sum, or the mean, of the rows before `end`."""
    telling = False
    for values in columns:
        if np.isnan(values[row]):
            continue
        gaps = np.isnan(values[:end])
        above = values[:end][~gaps] if gaps.any() else values[:end]
        with np.errstate(over="ignore", invalid="ignore"):
            gap = above.sum() - values[row] * (len(above) if mean else 1)
            if not abs(gap) <= within * np.abs(above).sum() < np.inf:
                return False
        varied = len(above) >= FEWEST_SUMMED and np.count_nonzero(above) > 1
        telling = telling or bool(varied and abs(values[row]) > 1e-6 * np.abs(above).max())
    return telling
