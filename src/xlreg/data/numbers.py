"""Numbers stored as text: decimal marks, thousands, currency, percent and accounting negatives."""

import re
from typing import NamedTuple

_CURRENCY = (
    r"(?:(?:US|AU|CA|NZ|HK|[ACRS])?\$|[€£¥￥₹₩₽₺₪₫฿₱₦₴]|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR"
    r"|SEK|NOK|DKK|PLN|CZK|HUF|RUB|BRL|MXN|kr\.?|zł|Kč|Ft|Fr\.|руб\.?|р\.|грн\.?|[円元원])"
)
_DRESSED = re.compile(
    rf"(?P<before>(?:[-+( ]|{_CURRENCY}){{0,6}})"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]{0,400}[\d.,])??)(?:[eE](?P<exponent>[-+]?\d{1,4}))?"
    rf"(?P<after>(?:[-)% ]|{_CURRENCY}){{0,6}})"
)
_NO_CENTS = re.compile(r"(?<=\d[.,])--?(?![-\d])")  # a price such as 12,- has no minus sign
_UNIT = re.compile(f"{_CURRENCY}|%")
_SAME_CURRENCY = {
    "USD": "$",
    "US$": "$",
    "EUR": "€",
    "GBP": "£",
    "JPY": "¥",
    "INR": "₹",
    "円": "¥",
    "￥": "¥",
}
_POINT_CURRENCIES = ("$", "US$", "£", "¥", "￥", "₹")
_PLAIN_SIGNS = str.maketrans(
    "−–’\u00a0\u202f\u2009％－．，▲△", "--'   %-.,--", "\u200b\u200e\u200f\ufeff"
)
_NOT_SIGNS = re.compile(r"[^-+()]+")
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}


def _digits_pattern(mark: str, separator: str) -> re.Pattern[str]:
    """Digits with this decimal mark, plain or grouped in threes or in the Indian way."""
    grouped = rf"[1-9]\d{{0,2}}([{separator}' ])\d{{3}}(?:\1\d{{3}})*"
    indian = rf"[1-9]\d?(?:[{separator}]\d\d)+[{separator}]\d{{3}}" if mark == "." else grouped
    return re.compile(rf"(?:\d*|{grouped}|{indian})(?:[{mark}]\d*)?")


_WITH_POINT = _digits_pattern(".", ",")
_WITH_COMMA = _digits_pattern(",", ".")
_DROP_FOR_POINT = str.maketrans("", "", ",' ")
_DROP_FOR_COMMA = str.maketrans(",", ".", ".' ")


class Readings(NamedTuple):
    """What a text means under each of two conventions; None where it means nothing."""

    first: float | None
    second: float | None

    @property
    def either(self) -> float:
        """A value for rules that need only its rough size: the first that there is, or else 0."""
        return self.first or self.second or 0.0


def number_readings(text: str) -> Readings | None:
    """A text's value with a decimal point, and with a decimal comma. None if it is no number."""
    plain = text if text.isascii() else text.translate(_PLAIN_SIGNS)
    plain = plain.strip().removeprefix("'")
    if plain.startswith('="'):  # how exports keep Excel from dropping leading zeros
        plain = plain[2:].removesuffix('"')
    match = _DRESSED.fullmatch(_NO_CENTS.sub("00", plain) if "-" in plain[1:] else plain)
    if match is None:
        return None
    before, digits, exponent, after = match.groups()
    dress = before + after
    sign = _SIGNS.get(_NOT_SIGNS.sub("", dress))
    if sign is None or dress.count("%") > 1:
        return None
    # Moving the exponent rounds once, where dividing by 100 would round twice.
    scale = f"e{int(exponent or 0) - 2 * dress.count('%')}"
    point = comma = None
    if _WITH_POINT.fullmatch(digits):
        point = float(sign + digits.translate(_DROP_FOR_POINT) + scale)
    if _WITH_COMMA.fullmatch(digits):
        comma = float(sign + digits.translate(_DROP_FOR_COMMA) + scale)
    if point is None or comma is None:
        return None if point is comma else Readings(point, comma)
    if "," in digits and (before.strip("-+( ") in _POINT_CURRENCIES or "円" in after):
        return Readings(point, None)  # nobody writes $1,234 for a dollar and a bit
    return Readings(point, point if exponent and "." in digits else comma)


def unit_of(text: str) -> str:
    """The currency or percent sign that a number wears, if any."""
    sign = _UNIT.search(text)
    return _SAME_CURRENCY.get(sign[0], sign[0].rstrip(".")) if sign else ""


def read_number(text: str) -> float | None:
    """One number on its own. 1.234 has a decimal point; 1,234 cannot be told, and gives None."""
    readings = number_readings(text)
    if readings is None:
        return None
    point, comma = readings
    if point is None:
        return comma
    return None if comma not in (None, point) and "," in text else point


def number_text(value: float) -> str:
    """A number as a heading or a label: 2023, not 2023.0."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e17 else repr(value)
