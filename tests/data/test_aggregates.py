"""Rows such as EU-27 and rows of column numbers, and the ordinary data that resemble them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.data.reading import A, Y, cells, options, rows
from xlreg import InputError, ols
from xlreg.data.sources import table_of

# Made-up figures. The sums are 11,327.2 and 314.3 before rounding again.
NAMES = ["Aland", "Borea", "Corvia", "Dunia", "Elbia", "Fenland", "Gorse"]
GDP = [3876.8, 2639.1, 1946.5, 1346.4, 958.5, 554.0, 5.9]
PEOPLE = [83.8, 68.1, 58.9, 47.8, 17.7, 37.4, 0.6]
LIFE = [80.7, 82.3, 82.8, 83.2, 81.7, 77.4, 82.4]
INCOME = [46.3, 38.8, 33.0, 28.2, 54.2, 14.8, 9.8]
EUROPE = ["Germany", "France", "Italy", "Spain", "Netherlands", "Poland", "Malta"]
STATES = ["California", "Texas", "Florida", "New York", "Ohio", "Utah", "Maine"]


def table(first, names=NAMES, at=0):
    body = rows(names, GDP, PEOPLE, LIFE, INCOME)
    body.insert(at, first)
    return [["place", "gdp", "people", "life", "income"], *body]


@pytest.mark.parametrize("at", [0, 7])
@pytest.mark.parametrize("model", ["gdp ~ people", "life ~ income", "life ~ ln(gdp)"])
def test_a_named_row_of_rounded_sums(model, at):
    fit = ols(model, table(["Federation", 11327.3, 314.2, 81.5, 36.0], at=at))
    without = ols(model, table([None] * 5))
    assert (fit.n, fit.beta.tolist()) == (7, pytest.approx(without.beta.tolist()))


@pytest.mark.parametrize("order", [1, -1])
def test_with_no_names_it_cannot_be_told(order):
    gdp, people = np.round(GDP), np.round(PEOPLE)
    y, x = np.append(11327, gdp)[::order], np.append(314, people)[::order]
    with pytest.raises(InputError, match=r'Row [18] may be a total.*"totals"'):
        ols(y, x)
    assert ols(y, x, totals=True).beta.tolist() == pytest.approx(ols(gdp, people).beta.tolist())
    assert ols(y, x, totals=False).n == 8


@pytest.mark.parametrize(
    ("whole", "names"),
    [
        ("World", EUROPE),
        ("European Union - 27 countries (from 2020)", EUROPE),
        ("A,EU27_2020", ["A,DE", "A,FR", "A,IT", "A,ES", "A,NL", "A,PL", "A,MT"]),
        ("United States", STATES),
    ],
)
def test_a_place_that_holds_the_others_needs_no_sum(whole, names):
    assert ols("life ~ income", table([whole, 16000, 447, 80.6, 35.4], names, at=3)).n == 7


@pytest.mark.parametrize(
    ("name", "names"), [("United States", EUROPE), ("EU", STATES), ("World", NAMES)]
)
def test_a_large_place_beside_others_is_data(name, names):
    assert ols("gdp ~ people", table([name, 11300, 333.3, 77.4, 76.3], names)).n == 8


def test_regions_among_countries_are_refused_until_the_option_says():
    data = [*table(["World", 99000, 7950, 72, 12.7], EUROPE), ["High income", 6e4, 1244, 80, 49]]
    with pytest.raises(InputError, match=r'"World" in row 2.*1 other row.*"totals"'):
        ols("life ~ income", data)
    assert ols("life ~ income", data, totals=True).n == 7


def test_a_condition_may_ask_for_the_world():
    panel = {"place": ["World", *EUROPE] * 3, "y": Y * 3, "year": np.repeat([1, 2, 4], 8)}
    assert ols("y ~ year", panel).n == 21
    assert ols("y ~ year", panel, where="place = World").n == 3


def test_an_address_is_no_aggregate():
    homes = ["USA", "Texas", "Ohio", "USA", "Florida", "Texas", "USA", "Paris"]
    assert ols("y ~ a", {"home": homes, "y": Y, "a": A}).n == 8


def test_a_firm_called_total_may_be_near_the_mean():
    data = {"firm": ["BP", "Eni", "Esso", "Total Oil", "Shell"], "y": [1, 2, 6, 3, 8]}
    assert ols("y ~ 1", data).n == 5


def test_a_series_that_doubles_is_data():
    cells_counted = 1000 * 2.0 ** np.arange(20)
    assert ols(cells_counted, np.round(0.37 * cells_counted + 1)).n == 20


@given(st.integers(0, 2**32), st.sampled_from([6, 10, 28]), st.sampled_from([1, -1]))
def test_sorted_skewed_data_keep_their_rows(seed, n_rows, order):
    random = np.random.default_rng(seed)
    size = np.sort(random.lognormal(5, 2, n_rows))[::order]
    y, x = np.round(size * random.lognormal(0, 0.3, (2, n_rows)), 1)
    assert ols(y, x).n == n_rows


WAGE = [1520.5, 1710.25, 980.75, 2100.5, 1333.25, 1875.75]
AGE = [34, 41, 23, 52, 29, 47]


def n_rows(first, *columns, **settings):
    return table_of([list("abc")[: len(first)], first, *rows(*columns)], options(**settings)).n_rows


@pytest.mark.parametrize(
    "first", [[1, 2, 3], ["(1)", "(2)", "(3)"], [-1, -2, -3], ["1.", "2.", "3."]]
)
def test_column_numbers_are_passed_over(first):
    assert n_rows(first, WAGE, AGE, WAGE[::-1]) == 6


def test_column_numbers_that_may_be_data():
    with pytest.raises(InputError, match=r'has 1 in row 2.*"headers"'):
        n_rows([1, 2], WAGE, AGE)
    assert n_rows([1, 2], WAGE, AGE, headers=True) == 7


@pytest.mark.parametrize(
    "columns",
    [
        ([2, 3, 4, 5], [4.1, 5.9, 8.2, 9.9], [5, 2, 4, 3]),
        ([0, 1, 1, 0], [5, 4, 2, 1], [3, 3, 5, 1]),
        ([10, 100, 1000, 10000], [19.5, 203.1, 1987.2, 20110.9], [31, 295, 3100, 29000]),
    ],
)
def test_data_may_start_one_two_three(columns):
    assert n_rows([1, 2, 3], *columns) == 5


def test_column_numbers_over_y_and_x_picked_from_a_sheet():
    y, x = cells(["wage", "(4)", *WAGE], left=5), cells(["age", "(2)", *AGE], left=3)
    assert ols(y, x).beta.tolist() == ols(WAGE, AGE).beta.tolist()
