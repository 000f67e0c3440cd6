"""Dates and times as a spreadsheet's serial numbers: days since 30 December 1899.

A workbook may count from a later day. Its `epoch` is that day's serial number, such as 1462 for
1 January 1904.
"""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from xlreg.data.numbers import Readings

_EPOCH = datetime(1899, 12, 30)
_DAY = timedelta(days=1)
UNIX_EPOCH = 25_569  # the serial number of 1 January 1970, from which NumPy counts

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada "
    "grudnia",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
)
MONTHS = {
    name[:length]: number
    for names in _MONTH_NAMES
    for number, name in enumerate(names.split(), 1)
    for length in (3, 4, None)
    if name[:length] != "jui"
} | {"mrz": 3, "май": 5}
_CLOCK = re.compile(
    r"(?:^|,? |t)(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?([ap]m)?"
    r" ?(?:z|utc|gmt|([-+])(\d\d):?(\d\d)?)?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?)(\d\d?)(?:[-/.月] ?)(\d\d?)[日.]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
MONTH_WITH_POINT = re.compile(r"(?:0[1-9]|1[0-2])\.(?:19|20)\d\d$", re.MULTILINE)
_FISCAL_YEAR = re.compile(r"(\d{4})[-/](\d\d)")
_YEAR_EDGES = ((1, 1), (31, 12), (30, 6), (31, 3), (30, 9), (1, 7), (1, 4))
_NAME = r"(?P<month>[^\W\d_]{3,10})\.?"
_DAY_NUMBER = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_ONE_WAY = [
    re.compile(pattern)
    for pattern in (
        rf"{_DAY_NUMBER}[-/ ]?{_NAME},?[-/ ]?(?P<year>\d{{4}}|\d\d)",
        rf"{_NAME}[-/ ]{_DAY_NUMBER}(?:, ?|[-/ ])(?P<year>\d{{4}}|\d\d)",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}(?:[-/ ]{_DAY_NUMBER})?",
        rf"{_NAME},?[-/ ](?P<year>\d{{4}})",
        r"(?P<year>(?:1[6-9]|2[01])\d\d)[-/](?P<month>\d\d)",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月",
        r"(?P<month>\d\d?)[-/](?P<year>(?:1[6-9]|2[01])\d\d)",
    )
]


def serial_number(moment: date | time | timedelta, epoch: int = 0) -> float:
    """The number that a spreadsheet holds for it. A moment with a time zone is taken in UTC."""
    if isinstance(moment, timedelta):
        return moment / _DAY
    start = _EPOCH + epoch * _DAY
    if isinstance(moment, time):
        moment = datetime.combine(start, moment)
    if isinstance(moment, datetime):
        return (moment.replace(tzinfo=None) - start - (moment.utcoffset() or timedelta())) / _DAY
    return float(moment.toordinal() - start.toordinal())


def date_text(serial: float, epoch: int = 0) -> str:
    """A serial number as 2024-03-31, with the time of day if it has one."""
    if not -693_593 <= serial + epoch < 2_958_465:  # the years 1 to 9999
        return repr(serial)
    moment = _EPOCH + timedelta(epoch, round(serial * 86_400))
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def date_readings(text: str, epoch: int = 0) -> Readings | None:
    """A text's serial number with the day first, and with the month first. None if no date."""
    if len(text) > 60:
        return None
    text = _WEEKDAY.sub("", " ".join(text.lower().split()))
    part_of_day = 0.0
    if clock := _CLOCK.search(text):
        text, part_of_day = text[: clock.start()], _part_of_day(clock)
        if not text:
            return Readings(part_of_day, part_of_day)
    day_first, month_first = _days(text)
    if day_first is None and month_first is None:
        return None
    return Readings(
        None if day_first is None else day_first - epoch + part_of_day,
        None if month_first is None else month_first - epoch + part_of_day,
    )


def months_with_point(texts: Sequence[str], epoch: int) -> list[Readings] | None:
    """The dates of a column such as 09.2023, 10.2023, each of which alone is a number."""
    if not all(map(MONTH_WITH_POINT.match, texts)) or not any(t.startswith("0") for t in texts):
        return None
    days = (serial_number(date(int(text[3:7]), int(text[:2]), 1), epoch) for text in texts)
    return [Readings(day, day) for day in days]


def are_fiscal_years(texts: Sequence[str]) -> bool:
    """Whether a column is such as 2011/12, 2012/13, of which the first alone is a month."""
    matches = map(_FISCAL_YEAR.fullmatch, texts)
    return len(texts) > 1 and all(m and (int(m[1]) + 1) % 100 == int(m[2]) for m in matches)


def may_be_year_first(texts: Sequence[str]) -> bool:
    """Whether dates such as 24/03/30, 24/03/31, 24/04/01 are in order only with the year first."""
    parts = []
    for text in texts:
        match = _YEAR_LAST.match(text.strip())
        if not match or len(match[4]) > 2 or _day(match[1], match[3], match[4]) is None:
            return False
        parts.append((int(match[1]), int(match[3]), int(match[4])))
    if len({first for first, _, _ in parts}) * 2 >= len({last for _, _, last in parts}):
        return False
    is_yearly = len({part[:2] for part in parts}) == 1 and parts[0][:2] in _YEAR_EDGES
    return not is_yearly and parts in (sorted(parts), sorted(parts, reverse=True))


def read_date(text: str, epoch: int = 0) -> float | None:
    """One date on its own. None also when day and month cannot be told apart."""
    meanings = set(date_readings(text, epoch) or ()) - {None}
    return meanings.pop() if len(meanings) == 1 else None


def full_year(digits: str) -> int:
    """A year from four digits or, as Excel has it, from two: 1930 to 2029."""
    year = int(digits)
    return year if len(digits) > 2 else year + (2000 if year < 30 else 1900)


def _part_of_day(clock: re.Match[str]) -> float:
    hour, minute, second, half, sign, zone_hours, zone_minutes = clock.groups("")
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    zone = int(sign + "1") * (60 * int(zone_hours or 0) + int(zone_minutes or 0))
    return (60 * (60 * hours + int(minute) - zone) + float(second.replace(",", ".") or 0)) / 86_400


def _days(text: str) -> tuple[float | None, float | None]:
    if match := _YEAR_FIRST.fullmatch(text):
        serial = _day(*match.groups())
        return serial, serial
    if match := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = match.groups()
        return _day(year, second, first), None if mark == "." else _day(year, first, second)
    for pattern in _ONE_WAY:
        if match := pattern.fullmatch(text):
            serial = _day(match["year"], match["month"], match.groupdict().get("day") or "1")
            return serial, serial
    return None, None


def _day(year: str, month: str, day: str) -> float | None:
    try:
        return serial_number(date(full_year(year), MONTHS.get(month) or int(month), int(day)))
    except ValueError:
        return None
