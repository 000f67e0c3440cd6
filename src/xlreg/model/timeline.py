"""The order of a table's rows in time, which lags, differences and the trend follow."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlreg.arrays import Indices, Mask, Vector
from xlreg.data.periods import backwards_column, is_about_time, period_numbers
from xlreg.data.table import Column, Table
from xlreg.errors import InputError, quoted
from xlreg.model.panels import FIRST_YEAR, series_in_turn


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each row's period, one apart when consecutive; NaN for a row outside time."""

    periods: Vector
    start: int | None = None  # the row in which the trend is 1, if it is not the oldest

    @cached_property
    def order(self) -> Indices:
        """The rows that have a period, oldest first."""
        dated = np.flatnonzero(~np.isnan(self.periods))
        return dated[np.argsort(self.periods[dated], kind="stable")]

    def among(self, rows: Mask) -> Indices:
        """These rows, oldest first."""
        return self.order[rows[self.order]]

    def earlier(self, lag: int) -> Indices:
        """For each row, the (last) row that is `lag` periods before it, or -1."""
        return self.rows_at(self.periods - lag)

    def rows_at(self, wanted: Vector) -> Indices:
        """The (last) row of each of these periods, or -1."""
        if not len(self.order):
            return np.full(len(wanted), -1)
        ordered = self.periods[self.order]
        place = np.searchsorted(ordered, wanted + 1e-9, side="right") - 1
        return np.where(np.abs(ordered[place] - wanted) <= 1e-9, self.order[place], -1)

    def trend(self) -> Vector:
        """1 in the first period, 2 in the second, and so on."""
        oldest = np.fmin.reduce(self.periods, initial=np.inf)
        return self.periods - float(oldest if self.start is None else self.periods[self.start]) + 1

    def first_repeat(self) -> Indices:
        """Two rows of one period, or no rows."""
        same = np.flatnonzero(np.diff(self.periods[self.order]) == 0)
        return self.order[same[0] : same[0] + 2] if len(same) else same


def timeline_of_rows(table: Table, data_rows: Mask) -> Timeline:
    """Rows as they stand, oldest first, unless a column shows that they are not."""
    if backwards := backwards_column(table):
        raise InputError(
            f"Lags and trends take rows as oldest first, but {quoted(backwards)} runs backwards. "
            f'Set the option "time" to {quoted(backwards)}, or sort the rows.'
        )
    times = [index for index in range(len(table.names)) if is_about_time(table, index)]
    for time in map(table.column, times):
        if row := _restart(time, data_rows):
            raise _several_series(time.name, f"starts again in {time.address(row)}")
    if names := series_in_turn(table, times, data_rows):
        raise _several_series(names[0], f"repeats for each {quoted(names[1])}")
    return Timeline(np.where(data_rows, np.arange(table.n_rows, dtype=float), np.nan))


def _several_series(name: str, sign: str) -> InputError:
    return InputError(
        f"Lags and trends take the rows as one series, but {quoted(name)} {sign}. Choose one "
        f'series with "where", and set the option "time" to {quoted(name)}. If the rows are one '
        "series, or a series has several rows in a period, number them in a column and give that "
        'as "time".'
    )


def _restart(time: Column, data_rows: Mask) -> int | None:
    """The first row in which a rising time goes back over the same periods, as in a panel."""
    rows = np.flatnonzero(data_rows & ~np.isnan(time.values))
    times = time.values[rows]
    if time.kind == "category":
        try:
            times = period_numbers(only_rows(time, data_rows))[rows]
        except InputError:
            return None
    elif not (times >= FIRST_YEAR).all():
        return None
    steps = np.diff(times)
    falls = np.flatnonzero(steps < 0) + 1
    is_rising = 0 < 1.5 * len(falls) < np.count_nonzero(steps > 0)
    return int(rows[falls[0]]) if is_rising and len(np.unique(times)) < 0.9 * len(times) else None


def timeline_of_column(time: Column, data_rows: Mask, chosen: Mask) -> Timeline:
    """Rows in the order of `time`.

    A lag may reach a row that `where` leaves out, unless periods repeat in the table: then it
    holds several series, and the `chosen` rows are the one to follow.
    """
    for rows in (data_rows, chosen):
        timeline = Timeline(period_numbers(only_rows(time, rows)))
        repeat = timeline.first_repeat()
        if not len(repeat):
            return timeline
    first, second = (time.address(int(row)) for row in repeat)
    raise InputError(
        f"{quoted(time.name)} has the same period in {first} and {second}. Give each period one "
        'row, or choose one series with the option "where".'
    )


def only_rows(column: Column, rows: Mask) -> Column:
    """The column blank in all other rows, so that a label such as Total is not read as a period."""
    if rows.all():
        return column
    values = np.where(rows, column.values, np.nan)
    if column.kind != "category":
        return replace(column, values=values)
    present = ~np.isnan(values)
    codes, values[present] = np.unique(values[present], return_inverse=True)
    return replace(column, values=values, levels=tuple(column.levels[int(code)] for code in codes))
