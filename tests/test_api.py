"""What Python users type by habit or by mistake, and how the command starts."""

import subprocess
import sys

import pandas as pd
import pytest

import xlreg

DATA = {"y": [3, 5, 4, 8, 9, 13, 12, 17], "a": list(range(8)), "2023": [1, 0, 0, 1, 1, 1, 0, 1]}
FIT = xlreg.ols("y ~ a + [2023]", DATA)


def test_data_is_a_keyword_and_none_is_the_default():
    fit = xlreg.ols("y ~ a + [2023]", data=DATA, weights=None, se=None)
    assert fit.se.tolist() == FIT.se.tolist()


def test_a_number_names_the_term_with_that_heading():
    assert FIT.rolling(0, term=2023).labels == ("2023",)


def test_a_table_with_no_rows_prints():
    assert "mean lower" in repr(FIT.predict([["a", "2023"]]))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: xlreg.ols("y ~ a"), "one table"),
        (lambda: xlreg.ols("y ~ a", DATA, data=DATA), "one table"),
        (lambda: xlreg.ols("y ~ a", DATA, wieghts=None), 'Did you mean "weights"'),
        (lambda: xlreg.compare([FIT, FIT], DATA), "Give texts"),
        (lambda: xlreg.compare(None, DATA), "Give texts"),
        (lambda: xlreg.read(DATA), "name of a file"),
        (lambda: xlreg.read("a\0b.csv"), "name of a file"),
        (lambda: xlreg.read("a\ud800.csv"), "name of a file"),
        (lambda: xlreg.write_report(FIT, None), "name of a file"),
        (lambda: xlreg.write_report(FIT, "a\0b.xlsx"), "name of a file"),
        (lambda: xlreg.read("sample:textile", range=0), 'range cannot be "0"'),
        (lambda: xlreg.read("sample:textile", encoding=8), "encoding cannot be"),
        (lambda: xlreg.ols("y ~ a", DATA, level=10**5000), "a huge number"),
        (lambda: xlreg.write_report(FIT.table(), "never.xlsx"), "made from fits"),
        (lambda: FIT.table()[0], 'no label "0"'),
        (lambda: FIT.dw(1), 'no method "1"'),
        (lambda: FIT.test(["a = 0"]), "one text"),
        (lambda: FIT.test("1e-200*a = 1e200"), "too large or too small"),
        (lambda: xlreg.ols("y ~ a", DATA, where='(a = ")" or ' * 900 + ")" * 900), "20 deep"),
    ],
)
def test_mistakes_get_a_message(mistake, message):
    with pytest.raises(xlreg.InputError, match=message):
        mistake()


def test_ctrl_c_during_start_up_is_quiet():
    script = """
import sys
from xlreg.__main__ import main

class Interrupt:
    def find_spec(self, *_):
        raise KeyboardInterrupt

sys.meta_path.insert(0, Interrupt())
main()
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (130, "")


@pytest.mark.parametrize("gap", [pd.NaT, pd.NA])
def test_a_gap_from_pandas_may_stand_in_the_first_record(gap):
    days = [gap, *pd.date_range("2020-01-01", periods=7)]
    records = [{"y": y, "day": day} for y, day in zip(DATA["y"], days, strict=True)]
    assert xlreg.ols("y ~ day", records).n == 7
