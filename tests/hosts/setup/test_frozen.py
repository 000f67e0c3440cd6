"""The stand-alone Windows program, built by PyInstaller under Wine and run with no Python."""

import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

from tests.support.display import wait_for
from tests.support.needs import ROOT
from tests.support.wine import base_python, new_prefix

pytestmark = pytest.mark.host

PROGRAM = r"xlreg\xlreg.exe"
MODEL = "consume ~ income + relprice"


def add_c_runtime(wine):
    """Windows 10 has Microsoft's. Wine's own lacks functions that numpy calls."""
    runtime = wine.prefix / "drive_c/windows/system32/ucrtbase.dll"
    runtime.unlink()
    shutil.copy(base_python().with_name(runtime.name), runtime)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frozen")
    with new_prefix() as builder:
        add_c_runtime(builder)
        builder.python(ROOT / "install/freeze.py", folder, packages=["pyinstaller"], timeout=1800)
    (archive,) = folder.glob("xlreg-*-windows.zip")
    return archive


@pytest.fixture(scope="module")
def wine(archive, screen):
    """Another Windows, which has only what the zip file holds."""
    with new_prefix(display=screen.name) as wine, zipfile.ZipFile(archive) as package:
        package.extractall(wine.profile)
        add_c_runtime(wine)
        (wine.prefix / "dosdevices/z:").unlink()  # the drive that holds Python and the source
        yield wine


def test_it_writes_a_report_and_reads_it_back(wine):
    wine.run(PROGRAM, "report", "sample:textile", MODEL, "-o", "Łódź.xlsx")
    book = openpyxl.load_workbook(wine.profile / "Łódź.xlsx", data_only=True)
    numbers = [cell for row in book.worksheets[0].values for cell in row if type(cell) is float]
    assert pytest.approx(130.7066, abs=1e-4) in numbers  # Theil's intercept
    data = next(name for name in book.sheetnames if "Data" in name)
    fit = json.loads(wine.run(PROGRAM, "fit", "Łódź.xlsx", MODEL, "--sheet", data, "--json").stdout)
    assert fit["beta"][0] == pytest.approx(130.7066, abs=1e-4)


def test_it_reads_a_text_file_in_a_windows_code_page(wine):
    (wine.profile / "a.csv").write_text("Größe;Höhe\n2;1\n3;2\n5;3\n6;4\n", "cp1252")
    fit = json.loads(wine.run(PROGRAM, "fit", "a.csv", "Größe ~ Höhe", "--json").stdout)
    assert fit["beta"] == pytest.approx([0.5, 1.4])


def test_it_carries_every_file_of_the_package(archive):
    package = ROOT / "src/xlreg"
    wanted = {
        f"xlreg/_internal/xlreg/{path.relative_to(package).as_posix()}"
        for path in package.rglob("*.*")
        if path.suffix not in (".py", ".pyc")
    }
    assert any(name.endswith(".bas") for name in wanted)
    with zipfile.ZipFile(archive) as zipped:
        assert wanted - set(zipped.namelist()) == set()


def test_it_checks_itself_and_points_to_the_installer_for_the_add_in(wine):
    assert "writes reports" in wine.run(PROGRAM, "doctor").stdout
    result = wine.run(PROGRAM, "install", check=False)
    assert result.returncode == 2 and "install.cmd" in result.stderr


@pytest.mark.parametrize("dropped", [(), (r"xlreg\_internal\xlreg\samples\wage.csv",)])
def test_a_double_click_opens_the_dialog(wine, screen, dropped):
    with ThreadPoolExecutor() as background:
        running = background.submit(wine.run, PROGRAM, *dropped, timeout=120)
        screen.window("Regression - xlreg")
        # Wine drops a key that comes before it has taken the focus.
        wait_for(lambda: screen.keys("Escape") or running.done(), "the dialog to close")
        assert running.result().stderr == ""
