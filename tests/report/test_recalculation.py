"""Reports in a real spreadsheet. Expected figures are R's, or the lecture notes'."""

from datetime import datetime

import pytest
from openpyxl.utils.datetime import to_excel
from pytest import approx

import xlreg
from tests.support.excel_rules import assert_excel_accepts
from tests.support.reports import (
    AWKWARD_LEVELS,
    CASES,
    SMALL,
    awkward,
    beside,
    report,
    row_of,
    sample,
    small,
    stored,
    textile,
    wages,
    years,
)
from tests.support.validator import assert_valid

pytestmark = pytest.mark.host
LIMITS = [f"{side} limit for one new row" for side in ("Lower", "Upper")]
MEAN_LIMITS = [f"{side} limit for the mean of such rows" for side in ("Lower", "Upper")]


def predicted(office, path, **cases):
    """The Predict sheet after typing values, by their labels, into the columns named."""
    cells = stored(path)["Predict"]
    edits = {
        f"Predict!{column}{row_of(cells, label)}": value
        for column, typed in cases.items()
        for label, value in typed.items()
    }
    return office.recalculate(path, edits)["Predict"]


@pytest.mark.parametrize(
    ("case", "include_data"), [*((case, True) for case in CASES), ("wages", False)]
)
def test_a_report_is_valid_and_recalculates_to_its_stored_values(
    office, tmp_path, case, include_data
):
    path = report(CASES[case](), tmp_path, include_data=include_data)
    assert_valid(path)
    assert_excel_accepts(path)
    found = office.recalculate(path)
    for name, cells in stored(path).items():
        if name.startswith(("Predict", "Working")):
            tiny = 1e-9 if case in ("perfect fit", "constant y", "no spare rows") else 1e-300
            numbers = {at: cell for at, cell in cells.items() if not isinstance(cell, str)}
            numbers |= {at: to_excel(cell) for at, cell in cells.items() if type(cell) is datetime}
            fresh = {at: cell for at, cell in found[name].items() if cell != ""}
            assert fresh.keys() == cells.keys()
            assert {at: fresh[at] for at in numbers} == approx(numbers, rel=1e-5, abs=tiny)
            for at in cells.keys() - numbers.keys():
                assert fresh[at] == cells[at] or "_x0007_" in cells[at]


def test_typed_values_give_the_prediction_and_its_limits(office, tmp_path):
    path = report(small("y ~ a + b"), tmp_path)
    cells = predicted(office, path, C={"a": 9, "b": 6}, D={"b": 5}, E={"a": 4, "b": 4})
    found = [beside(cells, label) for label in ("Predicted y", *LIMITS)]
    assert found == approx([18.5370058873, 15.7640075766, 21.3100041980], rel=1e-10)
    assert not beside(cells, "Predicted y", "D")
    statuses = [beside(cells, "Status", column) for column in "CDE"]
    assert statuses == ["Extrapolation", "Give every value", "Within the data"]


def test_wages_are_predicted_in_dollars_from_categories(office, tmp_path):
    fit = wages()
    person = {"education": 16, "experience": 10, "gender": "female", "occupation": "technical"}
    person["union"] = "no"
    cells = predicted(office, report(fit, tmp_path), D=person, E=person | {"union": "maybe"})
    assert beside(cells, "Predicted ln(wage)", "D") == approx(2.193370535, rel=1e-9)
    assert beside(cells, "Predicted mean of wage", "D") == approx(9.757718, rel=1e-7)
    expected = fit.predict({name: [value] for name, value in person.items()})
    assert [beside(cells, label, "D") for label in MEAN_LIMITS] == approx(
        [expected["mean lower"][0], expected["mean upper"][0]], rel=1e-12
    )
    assert not beside(cells, "Predicted ln(wage)", "E")


@pytest.mark.parametrize(
    ("make", "typed"),
    [
        (years, {"t": 2026}),
        (CASES["weights, robust"], {"a": 3, "b": 2, "g": "s"}),
        (CASES["no intercept"], {"a": 0.5, "b": 9}),
        (CASES["dummy trap"], {"a": 3, "d": 0, "e": 1}),
        (CASES["a row fitted exactly"], {"a": 3, "last": 0}),
        (awkward, {'-x\'s {0} "*"': 1, "@g": AWKWARD_LEVELS[1]}),
    ],
)
def test_cells_predict_as_the_core_does(office, tmp_path, make, typed):
    fit = make()
    cells = predicted(office, report(fit, tmp_path), C=typed)
    expected = fit.predict({name: [value] for name, value in typed.items()})
    assert [beside(cells, label) for label in (*MEAN_LIMITS, *LIMITS)] == approx(
        [expected[label][0] for label in ("mean lower", "mean upper", "lower", "upper")], rel=1e-5
    )


def test_what_cannot_be_predicted_is_left_blank(office, tmp_path):
    cells = predicted(office, report(small("y ~ a + d + e"), tmp_path), C={"d": 1, "e": 1})
    assert not beside(cells, "Predicted y")
    assert beside(cells, "Status") == "Collinear terms disagree"
    cells = predicted(office, report(small("y ~ ln(a)"), tmp_path), C={"a": 0})
    assert (beside(cells, "Predicted y") or None, beside(cells, "Status")) == (
        None,
        "Not defined there",
    )
    cells = predicted(office, report(CASES["a row fitted exactly"](), tmp_path), C={"last": 1})
    assert beside(cells, "Predicted y") and not beside(cells, LIMITS[0])


def test_a_level_may_be_typed_in_any_case_and_a_weight_must_be_positive(office, tmp_path):
    path = report(small("y ~ a + g", weights="w"), tmp_path)
    cases = {"a": 3, "g": "s"}, {"a": 3, "g": "S", "The row's weight": -100}
    cells = predicted(office, path, C=cases[0], D=cases[1])
    assert beside(cells, "Predicted y", "D") == beside(cells, "Predicted y") > 0
    assert beside(cells, LIMITS[1]) and not beside(cells, LIMITS[1], "D")


def test_lags_are_typed_as_earlier_values(office, tmp_path):
    fit = xlreg.ols("cons ~ diff(dpi) + lag(cons)", sample("macro"))
    typed = {"dpi": 3010, "dpi 1 period earlier": 3000, "cons 1 period earlier": 2500}
    cells = predicted(office, report(fit, tmp_path), C=typed)
    assert beside(cells, "Predicted cons") == approx(fit.beta @ [1, 10, 2500], rel=1e-12)


def working_after(office, path, edits):
    cells = stored(path)["Working"]
    edits = {f"Working!F{row_of(cells, label)}": value for label, value in edits.items()}
    return office.recalculate(path, edits)["Working"]


def test_the_t_test_follows_its_hypothesis_side_and_level(office, tmp_path):
    path = report(textile(), tmp_path)
    edits = {"H₀: the coefficient of": "relprice", "equals": -1}
    cells = working_after(office, path, edits)
    labels = (
        "t = (b − hypothesised value) / se(b)",
        "Critical t (for |t|, when two-sided)",
        "p-value",
    )
    found = [beside(cells, label, "F") for label in labels]
    assert found == approx([-4.569454493, 2.144786688, 0.000437170786], rel=1e-8)
    assert beside(cells, "5. Decision", "F") == "Reject H₀"
    cells = working_after(office, path, edits | {"H₁: it": "is below it", "α": 0.0001})
    assert beside(cells, "p-value", "F") == approx(0.000437170786 / 2, rel=1e-8)
    assert beside(cells, "5. Decision", "F") == "Do not reject H₀"


def test_the_t_test_finds_its_term_by_its_exact_name(office, tmp_path):
    fit = xlreg.ols("y ~ .", {"y": SMALL["y"], "x*": SMALL["a"], "X*": SMALL["b"]})
    cells = working_after(office, report(fit, tmp_path), {"H₀: the coefficient of": fit.terms[2]})
    assert beside(cells, "b", "F") == approx(-0.806560134567, rel=1e-10)


def test_the_f_test_takes_any_values_and_any_subset(office, tmp_path):
    edits = {"H₀: the coefficient of income equals": None}
    edits["H₀: the coefficient of relprice equals"] = -1
    cells = working_after(office, report(textile(), tmp_path), edits)
    assert beside(cells, "p-value", "F", nth=1) == approx(0.000437170786, rel=1e-8)

    fit = wages()
    others = [term for term in fit.terms[1:] if not term.startswith("occupation")]
    edits = {f"H₀: the coefficient of {term} equals": None for term in others}
    cells = working_after(office, report(fit, tmp_path), edits)
    row = row_of(cells, "Restrictions, q")
    assert [cells[f"F{row}"], cells[f"F{row + 1}"]] == approx([5, 8.53032], rel=1e-6)


@pytest.mark.parametrize("model", ["y ~ a + b", "y ~ a + b + d"])
def test_the_working_follows_edited_data_and_says_that_it_differs(office, tmp_path, model):
    cells = office.recalculate(report(small(model), tmp_path), {"Data!B2": 30})["Working"]
    edited = xlreg.ols(model, SMALL | {"y": [30, *SMALL["y"][1:]]})
    assert beside(cells, "b₂, a", "F") == approx(edited.beta[1], rel=1e-10)
    assert beside(cells, "se(b₁), Intercept", "F") == approx(edited.se[0], rel=1e-10)
    assert cells["B3"].startswith("Some results differ")
