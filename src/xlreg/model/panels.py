"""Several series that take turns, such as firms within each year, which a lag must not mix."""

import re
from collections.abc import Sequence

import numpy as np

from xlreg.arrays import Indices, Mask, Vector
from xlreg.data.periods import is_part_of_period
from xlreg.data.table import Column, Table
from xlreg.names import fold

FIRST_YEAR = 1500  # smaller numbers may be hours or months, which come round again
_LAST_YEAR = 2200
# Quarters 1 to 4 within a year look just like firms 1 to 4, so only the heading can tell.
_CLOCK_HEADING = re.compile(
    r"^(?:[hmqt]|mm|per)$|\b(?:mo|mon|mth|month|monat|mois|mes|mese|mês|maand|miesiąc|месяц|月"
    r"|qtr|qrt|quart|quarter|quartal|vierteljahr|kwartaal|kwartał|квартал|trim|trimestre|half"
    r"|halbjahr|semester|semestre|season|wave|round|visit|wk|week|woche|kw|semaine|semana|day"
    r"|weekday|dow|doy|tag|jour|d[ií]a|hour|hr|minute)(?:no|num|number)?\b"
)
_FULL = 0.6  # of the pairs of a period and a series, the share that a panel has at least
_BEYOND_CHANCE = 30  # in so many rows, small counts hardly ever differ within every period


def series_in_turn(table: Table, times: Sequence[int], data_rows: Mask) -> tuple[str, str] | None:
    """A column whose periods repeat, and one that tells the series apart. `times` are the columns
    that are surely about time."""
    clocks = [
        index
        for index, name in enumerate(table.names)
        if index in times or _CLOCK_HEADING.search(fold(name).replace("_", " "))
    ]
    for index in clocks:
        time = table.column(index)
        is_time = index in times or _counts_up(time, data_rows)
        if is_time and (group := _interleaved(table, time, clocks, data_rows)):
            return time.name, group
    return None


def _counts_up(column: Column, data_rows: Mask) -> bool:
    steps = np.diff(column.values[data_rows])
    return column.kind == "number" and bool(((steps == 0) | (steps == 1)).all())


def _interleaved(table: Table, time: Column, clocks: Sequence[int], data_rows: Mask) -> str | None:
    """A column that has each of its values once in period after period, as a panel's firms do.

    Other `clocks`, such as the month beside the year, divide the periods further.
    """
    rows = np.flatnonzero(data_rows & ~np.isnan(time.values))
    periods = _codes(time.values[rows])
    if periods.max(initial=0) + 1 >= len(rows) / 1.5:
        return None
    others = []
    for index, column in enumerate(map(table.column, range(len(table.names)))):
        if column is time:
            continue
        values = column.values[rows]
        if _divides(column, values, periods, index in clocks):
            periods = _codes(periods * len(rows) + _codes(values))
        else:
            others.append(column)
    if not 2 < periods.max() + 1 < len(rows) / 1.5:
        return None
    return next((each.name for each in others if _takes_turns(each, rows, periods)), None)


def _codes(values: Vector | Indices) -> Indices:
    return np.unique(values, return_inverse=True)[1]


def _divides(column: Column, values: Vector, periods: Indices, is_named: bool) -> bool:
    """Whether a column is a further clock. One with such a name may hold durations instead."""
    if column.kind == "category":
        return is_named or all(map(is_part_of_period, column.levels))
    if is_named and _is_full(periods, _codes(values)):
        return True
    may_be_years = FIRST_YEAR < values[0] <= values[-1] < _LAST_YEAR
    return bool((is_named or may_be_years) and (np.diff(values) >= 0).all())


def _is_full(periods: Indices, codes: Indices) -> bool:
    return bool(len(periods) > _FULL * (periods.max() + 1) * (codes.max() + 1))


def _takes_turns(column: Column, rows: Indices, periods: Indices) -> bool:
    values = column.values[rows]
    if column.kind != "category":  # a quick look clears measurements
        most = max(np.count_nonzero(values == each) for each in values[:5])
        if column.kind != "number" or not 1 < most <= periods.max() + 1:
            return False
    _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
    if not _is_full(periods, codes) or len(np.unique(periods * len(rows) + codes)) < len(rows):
        return False
    if column.kind == "category" or len(rows) >= _BEYOND_CHANCE:
        return True
    # A few counts may differ by chance, so the numbers of firms must also keep their order.
    by_period = np.argsort(periods, kind="stable")
    within = np.diff(periods[by_period]) == 0
    return any((np.diff(each[by_period])[within] > 0).all() for each in (codes, firsts[codes]))
