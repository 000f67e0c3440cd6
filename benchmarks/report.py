"""From a file to a report, whole process, beside pandas, statsmodels and each Excel writer.

The peers write only the coefficients and the same per-row table: no charts, tests or formulas.
Each size has two rows: beside the script that the libraries' manuals lead to, and beside one tuned
for speed, which imports less and hands its rows straight to XlsxWriter. The targets for each size
were set against the first; the second is held to the general 2x.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineWorkbook

from benchmarks.harness import XLREG, Case, process
from benchmarks.workloads import plain_rows, write_text

_FIT = """
import sys
import pandas as pd

source, target, engine = sys.argv[1:]
rows = pd.read_csv(source)
fit = OLS(rows["y"], add_constant(rows.drop(columns="y"))).fit()
influence = fit.get_influence()
standardized, df = influence.resid_studentized_internal, fit.df_resid
rows["Fitted"], rows["Residual"] = fit.fittedvalues, fit.resid
rows["Leverage"] = influence.hat_matrix_diag
# statsmodels' own studentized residuals refit once for each row; this formula is far quicker.
rows["Studentized residual"] = standardized * ((df - 1) / (df - standardized**2)) ** 0.5
rows["Cook's distance"] = influence.cooks_distance[0]
terms = pd.DataFrame({"b": fit.params, "se": fit.bse, "t": fit.tvalues, "p": fit.pvalues})
print(*fit.params)
"""
_USUAL = f"""
from statsmodels.api import OLS, add_constant
{_FIT}
with pd.ExcelWriter(target, engine=engine) as book:
    terms.to_excel(book, sheet_name="Summary")
    rows.to_excel(book, sheet_name="Data")
"""
_TUNED = f"""
from statsmodels.regression.linear_model import OLS
from statsmodels.tools.tools import add_constant
from xlsxwriter import Workbook
{_FIT}
with Workbook(target, dict(constant_memory=True)) as book:
    for frame in terms.reset_index(), rows:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, frame.columns)
        for number, row in enumerate(frame.itertuples(index=False, name=None), 1):
            sheet.write_row(number, 0, row)
"""
_PEERS = {
    "": (_USUAL, ("xlsxwriter", "openpyxl")),
    ", beside a tuned script": (_TUNED, ("xlsxwriter",)),
}

# Rows, terms, the least ratio, and rounds.
_SIZES = ((32, 2, 3, 7), (10_000, 10, 5, 3), (100_000, 10, 10, 0))


def report_command(source: Path, report: Path) -> list[object]:
    return [*XLREG, "report", source, "y ~ .", "-o", report, "--force"]


def _coefficients(report: Path, n_terms: int) -> list[object]:
    rows = CalamineWorkbook.from_path(report).get_sheet_by_name("Classic").to_python()
    return [row[1] for row in rows[16 : 17 + n_terms]]


def _cases(folder: Path, n_rows: int, n_terms: int, target: float, rounds: int) -> Iterator[Case]:
    source, report = folder / "data.csv", folder / "report.xlsx"
    write_text(source, plain_rows(n_rows, n_terms))
    run = process(report_command(source, report), lambda _: _coefficients(report, n_terms))
    for label, (script, engines) in _PEERS.items():
        peers = {
            f"pandas + statsmodels + {engine}": process(
                [sys.executable, "-c", script, source, folder / "peer.xlsx", engine], str.split
            )
            for engine in engines
        }
        name = f"file to report, {n_rows:,}×{n_terms}{label}"
        yield Case(
            name, run, peers, 2 if label else target, rounds=rounds, half_the_memory=not label
        )


def cases(quick: bool) -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as folder:
        for n_rows, n_terms, target, rounds in _SIZES[:1] if quick else _SIZES:
            yield from _cases(Path(folder), n_rows, n_terms, target, 1 if quick else rounds)
