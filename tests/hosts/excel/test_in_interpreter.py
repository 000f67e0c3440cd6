"""The VBA that LibreOffice cannot run, in pyOpenVBA's interpreter and its model of Excel."""

import pytest
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.interpreter import VBAObject, method

from tests.hosts.excel.relay import Relay, modules_with
from xlreg.hosts.excel.wire import read_argument
from xlreg.ranges import rows_of


class Wire(VBAObject):
    def __init__(self, relay):
        self.relay = relay

    @method
    def substituteVariables(self, request, _):
        return self.relay.answer(request)


class Excel:
    def __init__(self, from_1904=False):
        self.app, self.relay = ExcelApplication(), Relay()
        self.app.add_workbook()
        for name, source in modules_with("Transport").items():
            if name != "ThisWorkbook":
                # The model has no date systems, and no calling cell.
                source = source.replace("area.Worksheet.Parent.Date1904", str(from_1904))
                source = source.replace("Application.Caller", "ActiveCell")
                source = source.replace("Private Function WholeFormula", "Function WholeFormula")
                self.app.add_module(source, name=name)
        self.app.run("Connect", Wire(self.relay))
        self.count = 0

    def run(self, statements, text=""):
        """What the statements leave in `result`."""
        self.count += 1
        name = f"Trial{self.count}"
        source = f"Function {name}(text)\nDim result\n{statements}\n{name} = result\nEnd Function\n"
        self.app.add_module(source, name=f"Module{name}")
        return self.app.run(name, text)

    def sent(self, expression):
        """What Python makes of an argument."""
        self.run(f'Ask "OLS_N", Array(PackedArgument({expression}, True))')
        return read_argument(self.relay.calls[-1][1][0])


@pytest.fixture
def excel():
    return Excel()


def test_every_kind_of_cell_arrives_as_itself(excel):
    excel.run("""
        Range("B2:D2").Value = Array("day", "price", "note")
        Range("B3:D3").Value = Array(DateSerial(2024, 1, 31), 1.23456789, True)
        Range("B4").Value = DateSerial(2024, 2, 29)
        Range("C3").NumberFormat = "$0.00"
        Range("C4:D4").Formula = Array("=1/0", "=NA()")
        Range("C5:D5").Value = Array("'4", "say ""no"" ")
        Rows(4).Hidden = True
    """)
    (area,) = excel.sent('Range("B2:E1000")').areas
    assert rows_of(area) == [
        ["day", "price", "note"],
        [45322, 1.23456789, True],
        [45351, "#DIV/0!", "#N/A"],
        [None, "4", 'say "no" '],
    ]
    assert (area.sheet, area.top, area.left, area.height, area.width) == ("Sheet1", 2, 2, 999, 4)
    assert (area.date_columns, area.hidden_rows) == ((0,), (2,))


@pytest.mark.parametrize(("from_1904", "epoch"), [(False, 0), (True, 1462)])
def test_a_range_and_an_array_have_their_workbooks_epoch(from_1904, epoch):
    excel = Excel(from_1904)
    assert excel.sent('Range("A1:B2")').areas[0].epoch == epoch
    assert excel.sent("Array(1, 2)").areas[0].epoch == epoch


def test_a_cell_beyond_the_used_ones_is_empty(excel):
    assert rows_of(excel.sent('Range("Z99")').areas[0]) == [[None]]


def test_a_range_past_the_limit_is_refused_before_it_is_read(excel):
    excel.run('Range("A1").Value = 1: Range("CZ1000000").Value = 1')
    message = excel.run("On Error Resume Next\nPackedRange Cells, False\nresult = Err.Description")
    assert "Select only the data" in message


def test_error_values_are_real(excel):
    excel.run('Range("A1:B1").Value = GridOf(Array(1&, 2&, 2042&, 2042#))')
    assert excel.run('result = IsError(Range("A1").Value) & Range("A1").Text') == "True#N/A"
    assert excel.app.sheet(1).value("B1") == 2042


@pytest.mark.parametrize("length", [0, 119, 120, 121, 700])
def test_a_model_replaces_a_longer_one(excel, length):
    model = ('{"a":"=""' * 100)[:length]
    excel.run("KeepModel ActiveSheet, text", '"' * 900)
    assert excel.run("KeepModel ActiveSheet, text: result = KeptModel(ActiveSheet)", model) == model
    assert excel.run("result = KeptModel(Worksheets.Add)") == ""


def test_a_reports_source_follows_its_data(excel):
    address = excel.run("""
        Set data = ActiveSheet
        data.Name = "Bob's"
        Set report = Worksheets.Add
        KeepSource report, data.Range("A1:C9")
        data.Rows(1).Insert
        result = KeptSource(report).Worksheet.Name & KeptSource(report).Address & _
            (KeptSource(data) Is Nothing)
    """)
    assert address == "Bob's$A$2:$C$10True"


def test_a_formula_spills_where_it_can(excel):
    excel.run('Range("A1:A2").Value = 4: WriteFormula Range("C1:C2"), "=A1:A2"')
    assert excel.run('result = Range("C2").SpillParent.Address') == "$C$1"


@pytest.mark.parametrize(
    ("entry", "whole"),
    [
        ('Range("E2").Formula2 = "=1/0"', "$E$2"),
        ('Range("E1").Formula2 = "=A1:A3"', "$E$1"),
        ('Range("E1:E3").FormulaArray = "=A1:A3"', "$E$1:$E$3"),
    ],
    ids=["one cell", "spilled", "array"],
)
def test_explaining_a_cell_calculates_its_whole_formula(excel, entry, whole):
    assert excel.run(f'{entry}: result = WholeFormula(Range("E2")).Address') == whole


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        (r"C:\Users\Ann\AppData\Roaming\Microsoft\AddIns\XLREG.xlam", True),
        ("https://example.com/personal/ann/xlreg.xlam", True),
        (r"C:\xlreg.xlam\prices.xlsx", False),
        (r"C:\not-xlreg.xlam", False),
    ],
)
def test_only_links_to_the_add_in_are_repointed(excel, link, expected):
    assert excel.run("result = IsOtherCopy(text)", link) is expected
