"""Rows anywhere with a label such as "North Total", whose figures bear the label out."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from xlreg.arrays import Vector
from xlreg.data.evidence import FEWEST_SUMMED, NO_SUSPECTS, PRINTED, TOLERANCE, Suspects
from xlreg.data.labels import mentions, rows_with, texts_of
from xlreg.data.strips import Strip
from xlreg.names import fold

_CLUES = (
    "total", "totaal", "totaux", "sum", "gesamt", "ergebnis", "ensemble", "razem", "ogółem",
    "celkem", "all", "итог", "всего", "計", "计", "average", "g balance",
)  # fmt: skip
SUM_WORD = (
    r"(?:sub-?|sous-)?(?:total[es]?|totaal|totaux)|sum[as]?|(?:zwischen|gesamt)?summe|insgesamt"
    r"|gesamt(?:ergebnis)?|razem|ogółem|celkem|итого?|всего|[合小総总]?[計计]"
)
MEAN_WORD = r"averages?|avg\.?|means?|mittelwert|durchschnitt|moyenne|średnia|среднее|平均"
_SUM_IN_LABEL = re.compile(
    rf"\b(?:{SUM_WORD}|ergebnis|ensemble|(?:clos|end)ing balance)\b"
    r"|^(?:over)?all\b|[合小総总集][計计]"
)
_MEAN_OF_GROUP = re.compile(r"(?!.*\b(?:above|below|about|than|low|high)\b).+ average")  # no grade
_NEAR_MEAN = 0.02  # standard deviations: a rounded mean is that near, and one value in sixty


def names_a_total(text: str) -> bool:
    """Whether a folded text has a word such as Total in it."""
    return bool(_SUM_IN_LABEL.search(text) or _MEAN_OF_GROUP.fullmatch(text))


def subtotals(strip: Strip, letters: str, numeric: Sequence[Vector]) -> Suspects:
    """The rows with such a label that hold sums or means. `letters` are the strip's."""
    if not mentions(letters, _CLUES):
        return NO_SUSPECTS
    labels = {text for text in texts_of(strip) if names_a_total(fold(text))}
    if not (labelled := rows_with(strip, labels)):
        return NO_SUSPECTS
    if rows := with_sums(labelled, numeric):
        return Suspects(rows, is_certain=True)
    # One figure is often near a mean by chance, and Total Oil or a stock average is data.
    n_means = _count_means(labelled, numeric)
    if n_means and all(_MEAN_OF_GROUP.fullmatch(fold(each)) for each in labels):
        return Suspects(labelled, is_certain=n_means > 1)
    return Suspects(labelled, is_certain=True) if n_means > 2 else NO_SUSPECTS


def with_sums(labelled: list[int], numeric: Sequence[Vector]) -> list[int]:
    """Those with a sum in some used column: of the group above, the group below, or all groups.

    Half of them must hold one, or the label is taken for a name and the sums for chance.
    """
    hits: list[int] = []
    for values in numeric:
        parts = np.nan_to_num(values)
        parts[labelled] = 0
        edges = pairwise([-1, *labelled, len(parts)])
        with np.errstate(over="ignore", invalid="ignore"):
            groups = [_sum_of(parts[start + 1 : stop]) for start, stop in edges]
            whole, to_last = _sum_of(parts), _sum_of(parts[: labelled[-1]])
        above, below = (
            {
                row: count
                for row, group in zip(labelled, neighbours, strict=True)
                for total, count in (group, whole, to_last)
                if values[row] and math.isclose(total, values[row], rel_tol=_leeway(count))
            }
            for neighbours in (groups[:-1], groups[1:])
        )
        held = max(above, below, key=len)  # groups of much the same size may fit either way
        if len(held) >= len(labelled) / 2 and sum(n for n in held.values() if n > 1) > 2:
            hits += held
    return hits


def _leeway(count: int) -> float:
    return PRINTED if count >= FEWEST_SUMMED else TOLERANCE


def _sum_of(values: Vector) -> tuple[float, int]:
    """The sum, and how many numbers add to it."""
    return float(values.sum()), int(np.count_nonzero(values))


def _count_means(labelled: list[int], numeric: Sequence[Vector]) -> int:
    """How many of their figures are the mean of the group above, or of all. 0 if any is not."""
    n_telling = 0
    for values in numeric:
        parts = values.copy()
        parts[labelled] = np.nan
        overall = _mean_of(parts)
        for before, row in pairwise([-1, *labelled]):
            if math.isnan(value := values.item(row)):
                continue
            mean, spread, levels = (
                overall if row == before + 1 else _mean_of(parts[before + 1 : row])
            )
            if levels and not abs(mean - value) <= _NEAR_MEAN * spread < math.inf:
                return 0
            n_telling += bool(levels) and value not in levels
    return n_telling


def _mean_of(values: Vector) -> tuple[float, float, set[float]]:
    """The mean, the standard deviation, and the values that occur."""
    if not len(known := values[~np.isnan(values)]):
        return math.nan, math.nan, set()
    with np.errstate(over="ignore", invalid="ignore"):
        return float(known.mean()), float(known.std()), set(known.tolist())
