"""A fit with its coefficient table, R² and F, through `xlreg.ols`."""

import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import linreg_core
import numpy as np
import pandas as pd
import polars as pl
import polars_ols
import statsmodels.api as sm
import statsmodels.formula.api as smf

import xlreg
from benchmarks.harness import Case, Contender, Timed
from xlreg.arrays import Matrix, Vector

# Each contender answers with R², sigma, and the last slope with its standard error.
Answer = tuple[float, float, float, float]

# R times itself, on data that it has already read, after one call to warm up.
_R_LM = """
given <- commandArgs(TRUE); rows <- as.integer(given[2])
data <- matrix(readBin(given[1], "double", file.size(given[1]) / 8), rows)
y <- data[, 1]; x <- data[, -1]
fit <- function() { model <- lm(y ~ x); summary(model) }
result <- fit(); repeats <- max(1, 1e5 %/% rows); start <- Sys.time()
for (i in seq_len(repeats)) fit()
seconds <- as.numeric(Sys.time() - start, units = "secs") / repeats
cat(sprintf("%.17g", c(seconds, result$r.squared, result$sigma, tail(coef(result), 1)[1:2])))
"""


def _ours(y: object, x: object) -> Answer:
    fit = xlreg.ols(y, x)
    _ = fit.t, fit.p, fit.ci, fit.rsq_adj, fit.f, fit.f_p
    return fit.rsq, fit.sigma, fit.beta[-1], fit.se[-1]


def _table_of(model: sm.OLS) -> Answer:
    with warnings.catch_warnings(action="ignore"):  # it warns of collinear columns
        fit = model.fit()
    _ = fit.tvalues, fit.pvalues, fit.conf_int()
    _ = fit.rsquared_adj, fit.fvalue, fit.f_pvalue
    return fit.rsquared, fit.scale**0.5, np.asarray(fit.params)[-1], np.asarray(fit.bse)[-1]


def _statsmodels(y: Vector, x: Matrix) -> Contender:
    return lambda: _table_of(sm.OLS(y, sm.add_constant(x)))


def _r(y: Vector, x: Matrix, folder: Path) -> Contender:
    path = folder / "data"
    np.vstack([y, x.T]).tofile(path)

    def run() -> Timed:
        command = ["Rscript", "-e", _R_LM, str(path), str(len(y))]
        seconds, *answer = map(float, subprocess.check_output(command).split())
        return Timed(seconds, answer)

    return run


def _linreg_core(y: Vector, x: Matrix) -> Contender:
    arguments = y.tolist(), x.T.tolist(), [f"x{index}" for index in range(x.shape[1] + 1)]

    def run() -> Answer:
        fit = linreg_core.ols_regression(*arguments)
        return fit.r_squared, fit.mse**0.5, fit.coefficients[-1], fit.standard_errors[-1]

    return run


def _polars_ols(y: Vector, x: Matrix) -> Contender:
    frame = pl.DataFrame({"y": y} | {f"x{i}": column.copy() for i, column in enumerate(x.T)})
    query = polars_ols.compute_least_squares(
        "y", *frame.columns[1:], add_intercept=True, mode="statistics"
    )
    per_df = len(y) / (len(y) - x.shape[1] - 1)

    def run() -> Answer:
        fit = frame.select(query).item()
        slope, se = fit["coefficients"][-2], fit["standard_errors"][-2]  # its intercept is last
        return fit["r2"], (fit["mse"] * per_df) ** 0.5, slope, se

    return run


def _plain(n_rows: int, n_columns: int) -> tuple[Vector, Matrix]:
    """Correlated columns of unlike means and spreads."""
    random = np.random.default_rng(n_rows)
    x = random.normal(size=(n_rows, n_columns)) + 0.5 * random.normal(size=(n_rows, 1))
    y = 3 + x @ random.normal(size=n_columns) + random.normal(size=n_rows)
    return y, (x + random.uniform(0, 10, n_columns)) * 10 ** random.uniform(-1, 2, n_columns)


def _beside_statsmodels(name: str, y: Vector, x: Matrix, **settings: float | None) -> Case:
    return Case(name, partial(_ours, y, x), {"statsmodels": _statsmodels(y, x)}, **settings)


def _sizes(quick: bool) -> Iterator[Case]:
    y, x = _plain(32, 2)
    yield _beside_statsmodels("32×2", y.round(2), x.round(2), target=1)
    sizes = [(1_000, 5, 3), (100_000, 10, 8), (1_000_000, 20, 20)]
    for n_rows, n_columns, target in sizes[:2] if quick else sizes:
        y, x = _plain(n_rows, n_columns)
        name, ours = f"{n_rows:,}×{n_columns}", partial(_ours, y, x)
        rounds = 5 if n_rows > 100_000 else 15
        with tempfile.TemporaryDirectory() as folder:
            peers = {"statsmodels": _statsmodels(y, x), "R": _r(y, x, Path(folder))}
            yield Case(f"{name}, beside statsmodels and R", ours, peers, target, rounds=rounds)
        peers = {"linreg-core": _linreg_core(y, x), "polars-ols": _polars_ols(y, x)}
        yield Case(f"{name}, beside the Rust libraries", ours, peers, 2, rounds=rounds)


def _categories_and_gaps() -> Case:
    random, n_rows = np.random.default_rng(0), 100_000
    y, x = _plain(n_rows, 4)
    x[random.random(x.shape) < 0.01] = np.nan
    frame = pd.DataFrame(x, columns=list("abcd")).assign(
        y=y,
        region=random.choice([f"region {letter}" for letter in "abcdefghijkl"], n_rows),
        size=random.choice(["small", "medium", "large"], n_rows),
    )
    model = "y ~ region + size + a + b + c + d"
    peers = {"statsmodels": lambda: _table_of(smf.ols(model, frame))}
    name = "100,000 rows with categories and gaps, from model text"
    return Case(name, partial(_ours, model, frame), peers, target=5)


def _hard() -> Iterator[Case]:
    """Wide and ill-conditioned inputs. On the latter, statsmodels' answer is not to be trusted."""
    y, x = _plain(10_000, 200)
    x[:, 150] = 0.1 * x[:, 20] + 0.3
    yield _beside_statsmodels("10,000×200, with a collinear column", y, x, target=2, tolerance=1e-4)
    yield _beside_statsmodels("2,000×500", *_plain(2_000, 500))

    y, x = _plain(1_000_000, 20)
    line, noise = x.sum(axis=1), np.random.default_rng(0).normal(size=len(y))
    sparse = x[:, ::2] @ (1 / x[:, ::2].std(axis=0)) + noise
    yield _beside_statsmodels("1,000,000×20, half the slopes zero", sparse, x, target=20, rounds=5)
    yield _beside_statsmodels(
        "1,000,000×20, as a data frame", pd.Series(y), pd.DataFrame(x), target=20, rounds=5
    )
    for nines in (5, 9):
        close = line + line.std() * 10 ** (-nines / 2) * noise
        name = f"1,000,000×20, R² of 0.{'9' * nines}"
        yield _beside_statsmodels(name, close, x, target=20, rounds=3)
    y, x = _plain(100_000, 10)
    yield _beside_statsmodels("100,000×10, means of 1e6", y + 1e6, x + 1e6, tolerance=None)
    random = np.random.default_rng(0)
    years = random.integers(1990, 2025, 100_000).astype(float)
    quartic = np.column_stack([x[:, :6], years[:, None] ** np.arange(1, 5)])
    yield _beside_statsmodels("100,000×10, with a quartic in years", y, quartic, tolerance=None)
    dummies = np.eye(200)[random.integers(200, size=20_000), 1:]
    panel = np.column_stack([quartic[:20_000, :8], dummies])
    name = "20,000 rows, 199 dummies and a quadratic in years"
    yield _beside_statsmodels(name, y[:20_000], panel, tolerance=None, rounds=3)


def cases(quick: bool) -> Iterator[Case]:
    yield from _sizes(quick)
    yield _categories_and_gaps()
    yield from _hard()
