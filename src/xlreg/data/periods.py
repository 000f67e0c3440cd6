"""Time as consecutive whole numbers, and tables that run newest first."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from xlreg.arrays import Vector
from xlreg.data.cells import Sort, sort_of
from xlreg.data.columns import read_column
from xlreg.data.dates import MONTHS, UNIX_EPOCH, full_year
from xlreg.data.table import Column, Table
from xlreg.errors import InputError, quoted
from xlreg.names import fold

_PER_YEAR = {"q": 4, "h": 2, "s": 2, "m": 12, "w": 0}
_YEAR = r"(?:fy ?)?(?P<year>\d{4})"
_PART = r"(?P<unit>[qhsmw])(?P<part>\d\d?)"
_PERIODS = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}[-:/. ]?{_PART}",
        rf"{_PART}[-:/. ]+(?:fy ?)?'?(?P<year>\d{{4}}|\d\d)",
        r"(?P<part>\d)(?P<unit>[qh])[- ]?(?P<year>\d{4}|\d\d)",
        r"(?P<month>[^\W\d_]{3,10})[- ]'?(?P<year>\d\d)",
        rf"{_YEAR}(?:[-/–](?:\d\d|\d{{4}}))?",
    )
]
_TIME_HEADING = re.compile(r"\b(?:year|yr|fy|jahr|année|año|ano|anno|jaar|date|period|time)\b")
_PART_OF_PERIOD = re.compile(
    r"(?:[qhmpstw]|qtr|quarter|week|month)? ?\d\d?|i{1,3}|iv|spring|summer|autumn|fall|winter|[ap]m"
)
_JITTER = 0.2  # of a step: rounded decimal years, or readings taken a little late
_FINEST_STEP = 2.0**30  # parts of a step, few enough that sums of them are exact

_Clock = Callable[[Vector], Vector]  # from a column's values to counts of some unit of time


def period_numbers(column: Column) -> Vector:
    """Numbers that increase with time, and are one apart exactly when periods are consecutive."""
    known = ~np.isnan(column.values)
    distinct, positions = np.unique(column.values[known], return_inverse=True)
    if column.kind == "category":
        distinct = _label_numbers(column, distinct)
    else:
        distinct = _in_steps(_clock(column, distinct)(distinct))
    numbers = np.full(len(known), np.nan)
    numbers[known] = distinct[positions]
    return numbers


def periods_on_scale_of(old: Column, new: Column) -> Vector:
    """The period numbers of further rows, on the scale that the old rows alone give.

    A time between two periods is a fraction, and a value that is no such time is NaN.
    """
    distinct = np.unique(old.values[~np.isnan(old.values)])
    if old.kind == "category":
        first = _period(old.levels[int(distinct[0])])
        labels = map(_period, new.levels)
        numbers = [each[1] if each and first and each[0] == first[0] else np.nan for each in labels]
        return np.array([*numbers, np.nan])[np.nan_to_num(new.values, nan=-1).astype(np.intp)]
    clock = _clock(old, distinct)
    ticks, wanted = clock(distinct), clock(new.values)
    periods = _in_steps(ticks)
    steps = np.diff(ticks)[np.diff(periods) == 1] if len(ticks) > 1 else np.ones(1)
    before = np.maximum(ticks.searchsorted(wanted, side="right") - 1, 0)
    since = (wanted - ticks[before]) / steps.mean()
    is_whole = np.abs(since - np.round(since)) <= 1e-6 + np.ptp(steps) / steps.mean()
    return np.asarray(periods[before] + np.where(is_whole, np.round(since), since))


def is_about_time(table: Table, index: int) -> bool:
    """Whether a column holds dates or periods, or has a heading such as year."""
    name = table.names[index]
    if _is_time_heading(name):
        return True
    return _may_be_time(table, index) and not np.isnan(_times(table.column(index), name)).all()


def is_part_of_period(label: str) -> bool:
    """Whether a label is a month, quarter, season or the like, and so orders a period's rows."""
    folded = fold(label).rstrip(".")
    return folded in MONTHS or bool(_PART_OF_PERIOD.fullmatch(folded))


def backwards_column(table: Table) -> str | None:
    """The name of a date, period or year column that runs from newest to oldest, if any."""
    index_type = str(getattr(table.index, "dtype", ""))
    if index_type.startswith(("datetime", "period")) and getattr(
        table.index, "is_monotonic_decreasing", False
    ):
        raise InputError(
            "Lags and trends take rows as oldest first, but the index runs backwards. "
            "Sort the rows with sort_index()."
        )
    for index, name in enumerate(table.names):
        if table.n_rows < 2 or not _may_be_time(table, index):
            continue
        columns = [table.column(index)]
        if columns[0].kind == "date" and len(columns[0].fault_rows):  # day or month first?
            readings = (replace(table.reading(), dates=order) for order in ("dmy", "mdy"))
            columns = [read_column(name, table.strips[index], each) for each in readings]
        for times in (_times(column, name) for column in columns):
            steps = np.diff(times[~np.isnan(times)])
            if np.count_nonzero(steps < 0) > 2 * np.count_nonzero(steps > 0):
                return name
    return None


def _may_be_time(table: Table, index: int) -> bool:
    """A look at the first cells, which spares reading most columns."""
    strip = table.strips[index]
    for cell in map(strip.cell, range(5)):
        sort = sort_of(cell)
        if sort is Sort.DATE or (sort is Sort.WORD and _period(str(cell))):
            return True
        if sort is Sort.NUMBER and re.fullmatch(r"\s*[12]\d{3}(\d\d){0,2}([.,]\d+)?\s*", str(cell)):
            return True
    return strip.holds == "date" or _is_time_heading(table.names[index])


def _is_time_heading(name: str) -> bool:
    return bool(_TIME_HEADING.search(fold(name).replace("_", " ")))


def _times(column: Column, name: str) -> Vector:
    """A column's values in an order of time, or none if it is not about time."""
    values = column.values[~np.isnan(column.values)]
    if column.kind == "category":
        periods = [_period(level) for level in column.levels]
        return np.array([each[1] if each else np.nan for each in periods])[values.astype(np.intp)]
    if column.kind == "date" or not len(values):
        return values
    years = values.min() >= 1500 and values.max() <= 2200
    if _is_time_heading(name) and (years or np.all(np.diff(values) == -1)):
        return values
    if _are_packed(np.unique(values)) or (years and np.all(np.diff(values) == -1)):
        return values
    return values[:0]


def _period(label: str) -> tuple[str, int] | None:
    """The unit and running number of a period such as 1950Q1."""
    match = next(filter(None, (each.fullmatch(fold(label)) for each in _PERIODS)), None)
    if match is None:
        return None
    found = match.groupdict()
    year = full_year(found["year"])
    unit = found.get("unit", "m" if "month" in found else "year")
    if unit == "year":
        return unit, year
    part = MONTHS.get(found["month"], 0) if "month" in found else int(found["part"])
    if unit == "w":  # ISO weeks: the first holds 4 January
        fourth = int(np.datetime64(f"{year:04}-01-04").astype(int))
        return (unit, (fourth + 3) // 7 + part) if 1 <= part <= 53 else None
    return (unit, year * _PER_YEAR[unit] + part) if 1 <= part <= _PER_YEAR[unit] else None


def _label_numbers(column: Column, codes: Vector) -> Vector:
    periods = [_period(column.levels[int(code)]) for code in codes]
    units = [period[0] for period in periods if period]
    usual = max(set(units), key=units.count, default=None)
    odd = [code for code, each in zip(codes, periods, strict=True) if not each or each[0] != usual]
    rows = np.flatnonzero(np.isin(column.values, odd))
    if len(rows):
        label = column.levels[int(column.values[rows[0]])]
        raise InputError(
            f"{quoted(column.name)} has {quoted(label)} in {column.address(int(rows[0]))}, which "
            "cannot be put in order of time. Use numbers, dates, or periods of one kind, such as "
            "1950Q1 or 1950M01."
        )
    return np.array([each[1] if each else np.nan for each in periods], float)


def _clock(column: Column, values: Vector) -> _Clock:
    """How to count time in a column with these increasing values."""
    if column.kind == "date":
        calendar = _date_clock(values + column.epoch)
        return lambda each: calendar(each + column.epoch)
    if not _are_packed(values):
        return lambda each: each
    clock = _date_clock(_unpacked(values))
    return lambda each: clock(_unpacked(each))


def _are_packed(values: Vector) -> bool:
    """Whether increasing numbers are all months such as 202401, or all days such as 20240131."""
    same_length = len(values) > 1 and values[-1] / 10 < values[0]
    return same_length and not np.isnan(_unpacked(values)).any()


def _unpacked(values: Vector) -> Vector:
    """Numbers such as 202401 and 20240131 as serial dates, with NaN for any other."""
    packed = np.clip(values, 0, 1e8)
    packed = np.where(packed < 1e6, packed * 100 + 1, packed)
    years, months, days = packed // 10_000, packed // 100 % 100, packed % 100
    valid = (values == np.floor(values)) & (years >= 1800) & (years <= 2200)
    valid &= (months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)
    firsts = ((years - 1970) * 12 + months - 1).astype("m8[M]") + np.datetime64("1970-01")
    return np.where(valid, firsts.astype("M8[D]").astype(np.int64) + days - 1 + UNIX_EPOCH, np.nan)


def _date_clock(serials: Vector) -> _Clock:
    """Months, weeks, working days, days or seconds: whichever these increasing dates keep to."""
    if len(serials) < 2:
        return lambda each: each
    gaps = np.diff(serials)
    if gaps.min() < 0.9:
        return lambda each: np.round(each * 86_400, 3)

    def in_days(each: Vector) -> Vector:
        return np.round(each - float(serials[0] % 1)) - UNIX_EPOCH

    def dates(each: Vector) -> NDArray[np.datetime64]:
        return np.clip(np.nan_to_num(in_days(each)), -1e9, 1e9).astype(np.int64).astype("M8[D]")

    def in_months(each: Vector) -> Vector:
        return np.where(np.isnan(each), np.nan, dates(each).astype("M8[M]").astype(np.int64))

    def in_weeks(each: Vector) -> Vector:
        return (in_days(each) + 3) // 7

    def in_working_days(each: Vector) -> Vector:
        days = dates(each)
        counts = np.busday_count(dates(serials[:1]), days)
        return np.where(np.isnan(each) | ~np.is_busday(days), np.nan, counts)

    same_weekday = np.all(np.diff(in_days(serials)) % 7 == 0)
    four_weekly = np.all(np.diff(in_days(serials)) % 28 == 0)
    if gaps.min() >= 25 and np.all(np.diff(in_months(serials)) > 0) and not four_weekly:
        return in_months
    one_a_week = np.median(gaps) >= 6 and np.all(np.diff(in_weeks(serials)) > 0)
    if one_a_week and (same_weekday or gaps.min() < 7):
        return in_weeks
    return in_working_days if gaps.min() < 1.5 and np.is_busday(dates(serials)).all() else in_days


def _in_steps(values: Vector) -> Vector:
    """Count in the smallest gap: in whole steps on a grid, and otherwise in proportion."""
    if len(values) < 2:
        return values
    with np.errstate(over="ignore"):
        gaps = np.diff(values)
        ratios = np.minimum(gaps / (gaps[gaps > 0].min() if gaps.any() else 1), 1e9)
    is_whole = np.abs(ratios - np.round(ratios)) < _JITTER
    is_whole &= is_whole.mean() > 0.75
    steps = np.where(is_whole, np.round(ratios), np.round(ratios * _FINEST_STEP) / _FINEST_STEP)
    return np.concatenate([[0.0], np.cumsum(steps)])
