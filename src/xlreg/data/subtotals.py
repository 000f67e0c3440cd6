"""Rows anywhere with a label such as "North Total", whose figures bear the label out."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from xlreg.arrays import Vector
from xlreg.data.aggregates import FEWEST_SUMMED, PRINTED
from xlreg.data.labels import mentions, rows_with, texts_of
from xlreg.data.strips import Strip
from xlreg.names import fold

TOLERANCE = 1e-9  # well above the rounding of a sum, and well below a coincidence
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
_NEAR_MEAN = 0.02  # standard deviations


def names_a_total(text: str) -> bool:
    """Whether a folded text has a word such as Total in it."""
    return bool(_SUM_IN_LABEL.search(text) or _MEAN_OF_GROUP.fullmatch(text))


def subtotals(strip: Strip, letters: str, numeric: Sequence[Vector]) -> list[int]:
    """The rows with such a label that hold sums or means. `letters` are the strip's."""
    if not mentions(letters, _CLUES):
        return []
    labels = {text for text in texts_of(strip) if names_a_total(fold(text))}
    if not labels:
        return []
    labelled = rows_with(strip, labels)
    # One figure is often near a mean by chance, so a name such as Total Oil needs several.
    fewest = 1 if all(_MEAN_OF_GROUP.fullmatch(fold(each)) for each in labels) else 3
    return _with_sums(labelled, numeric) or _with_means(labelled, numeric, fewest)


def _with_sums(labelled: list[int], numeric: Sequence[Vector]) -> list[int]:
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
        for neighbours in (groups[:-1], groups[1:]):
            held = {
                row: count
                for row, group in zip(labelled, neighbours, strict=True)
                for total, count in (group, whole, to_last)
                if values[row] and math.isclose(total, values[row], rel_tol=_leeway(count))
            }
            if len(held) >= len(labelled) / 2 and sum(n for n in held.values() if n > 1) > 2:
                hits += held
                break
    return hits


def _leeway(count: int) -> float:
    return PRINTED if count >= FEWEST_SUMMED else TOLERANCE


def _sum_of(values: Vector) -> tuple[float, int]:
    """The sum, and how many numbers add to it."""
    return float(values.sum()), int(np.count_nonzero(values))


def _with_means(labelled: list[int], numeric: Sequence[Vector], fewest: int) -> list[int]:
    """All of them, if each holds the mean of the group above, or of all, in every used column."""
    n_telling = 0
    for values in numeric:
        parts = values.copy()
        parts[labelled] = np.nan
        for before, row in pairwise([-1, *labelled]):
            group = parts[before + 1 : row] if row > before + 1 else parts
            group = group[~np.isnan(group)]
            if np.isnan(values[row]) or not len(group):
                continue
            with np.errstate(over="ignore", invalid="ignore"):
                if not abs(group.mean() - values[row]) <= _NEAR_MEAN * group.std() < np.inf:
                    return []
            n_telling += values[row] not in group
    return labelled if n_telling >= fewest else []
