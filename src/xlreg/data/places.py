"""Rows such as World or EU-27, in a column that also names countries or states within them."""

import re
from collections import Counter
from statistics import median

from xlreg.data.labels import mentions, rows_with
from xlreg.data.strips import Strip
from xlreg.names import fold


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split(", "))


_EUROPEAN = _names(
    "austria, belgium, bulgaria, croatia, czechia, denmark, estonia, finland, france, germany, "
    "greece, hungary, ireland, italy, netherlands, poland, portugal, romania, spain, sweden, "
    "belgien, deutschland, frankreich, italien, spanien, allemagne, belgique, espagne, italie, "
    "be, de, es, fr, it, nl, deu, esp, fra, ita"
)
_COUNTRIES = _EUROPEAN | _names(
    "argentina, australia, bangladesh, brazil, canada, chile, china, colombia, egypt, ethiopia, "
    "india, indonesia, japan, kenya, mexico, nigeria, pakistan, russia, south africa, "
    "united kingdom, united states"
)
_STATES = _names(
    "alabama, alaska, arizona, arkansas, california, colorado, florida, illinois, michigan, "
    "new york, ohio, pennsylvania, texas, virginia"
)
_WORLD = re.compile(r"world|welt|monde|wld|oecd(?:\W.*)?")
_UNION = re.compile(
    r"e[ua](?:[-_ (]*\d\d.*)?|(?:european union|europäische union|union européenne|zone euro"
    r"|euro ?(?:area|zone|raum))(?:\W.*)?"
)
_NATION = re.compile(r"united states(?: of america)?|u\.?s\.?(?:a\.?)?")
_WHOLES = ((_WORLD, _COUNTRIES), (_UNION, _EUROPEAN), (_NATION, _STATES))
# The World Bank and others list these among the countries. They may or may not overlap them.
_REGION = re.compile(
    r"\b(?:income|countries|economies|small states|ida|ibrd|dividend|fragile|arab world|asia"
    r"|europe|oceania|middle east|(?<!south )africa|(?<!of )americas?)\b"
)
_CLUES = (
    "world",
    "france",
    "frankreich",
    "eu_",
    "california",
)  # a long column is searched only for these
_FURTHER_CLUES = ("eu", "oecd", "welt", "monde", "texas", "alabama")
_SHORT = 300  # rows
_FEWEST_MEMBERS = 3
_MANY_PLACES = 50
_MOST_PLACES = 5_000


def is_union(label: str) -> bool:
    """Whether a label names a group of countries."""
    return any(each.fullmatch(_place(label)) for each in (_WORLD, _UNION))


def enclosing_places(strip: Strip, letters: str) -> tuple[list[int], bool]:
    """The rows of places that take in others of the column, and whether that is certain."""
    if not mentions(letters, _CLUES + _FURTHER_CLUES * (len(strip.cells) <= _SHORT)):
        return [], False
    counts = Counter(cell for cell in strip.objects() if isinstance(cell, str) and cell)
    if not _FEWEST_MEMBERS < len(counts) <= _MOST_PLACES:
        return [], False
    places = {label: _place(label) for label in counts}
    wholes = _wholes(places)
    if not wholes:
        return [], False
    # Each place has one row, or one in each period. If not, the column only describes its rows,
    # as a customer's address does.
    usual = median(counts.values())
    is_even = list(counts.values()).count(counts[wholes[0]]) >= 0.9 * len(counts)
    if not is_even and (len(counts) < _MANY_PLACES or not 1 < usual >= counts[wholes[0]] / 3):
        return [], False
    regions = [label for label, place in places.items() if _REGION.search(place)]
    return rows_with(strip, {*wholes, *regions}), is_even and set(regions) <= set(wholes)


def _wholes(places: dict[str, str]) -> list[str]:
    return [
        label
        for whole, members in _WHOLES
        if len(members.intersection(places.values())) >= _FEWEST_MEMBERS
        for label, place in places.items()
        if whole.fullmatch(place)
    ]


def _place(label: str) -> str:
    """Eurostat puts the place last in a list of codes, such as A,CP_MEUR,EU27_2020."""
    folded = fold(label).removesuffix(" average").removesuffix(" total")
    return folded if " " in folded else folded.rpartition(",")[2]
