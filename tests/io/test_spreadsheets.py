import datetime

import openpyxl
import pytest

from bayes_sym.io.spreadsheets import read_table
from bayes_sym.io.table import DateCell
from bayes_sym.runtime.errors import InputError

EXPECTED_CELLS = [("student", "map"), ("ann", "Beta(a, b)"), ("bo", "")]


def read_cells(tmp_path, text, **options):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode())
    table = read_table(path, **options)
    return [table.header.cells, *(row.cells for row in table.rows)]


@pytest.mark.parametrize(
    "text",
    [
        'student,map\nann,"Beta(a, b)"\nbo,\n',
        '\ufeffstudent,map\r\nann,"Beta(a, b)"\r\nbo\r\n',
        "student;map\nann;Beta(a, b)\nbo;",
        '"student" ,map\nann,"Beta(a, b)" \n"bo"  ,',
        "student\tmap\rann\tBeta(a, b)\rbo\t\r",
        "sep=;\nstudent;map\nann;Beta(a, b)\nbo;\n",
        'Homework 3,,\n\n student , map ,\n,,\nann, "Beta(a, b)",\n\nbo,,\n,,\n',
    ],
)
def test_csv_dialects_give_same_table(tmp_path, text):
    assert read_cells(tmp_path, text) == EXPECTED_CELLS


def test_single_column_keeps_decimal_commas(tmp_path):
    assert read_cells(tmp_path, "x\n1,5\n2\n3,25\n") == [("x",), ("1,5",), ("2",), ("3,25",)]


def test_is_header_selects_header_row(tmp_path):
    assert read_cells(tmp_path, "Course,STAT 101\nx,y\n1,2\n", is_header=lambda row: "x" in row) == [
        ("x", "y"),
        ("1", "2"),
    ]


def test_rows_record_line_numbers(tmp_path):
    (tmp_path / "t.csv").write_text('Title\na,b\n1,"two\nlines"\n\n3,4\n')
    assert [row.line for row in read_table(tmp_path / "t.csv").rows] == [3, 6]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b'a,b\n1,"x\n2,y\n', "line 2: a quotation mark"),
        ("t.csv", b"\n,,\n", "is empty"),
        ("t.xlsx", b"a,b", "not an xlsx workbook"),
        ("t.xls", b"", "save it as .xlsx"),
    ],
)
def test_invalid_file_error_names_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name)


def test_workbook_cells_keep_formulas_and_number_formats(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(list("abcdef"))
    workbook.active.append([7, 0.209, 0.21, 0.2085, "=x/n", datetime.date(2026, 1, 2)])
    workbook.active["B2"].number_format, workbook.active["C2"].number_format = "0.0%", "0.000"
    workbook.active["D2"].number_format = "0.00"
    workbook.save(tmp_path / "t.xlsx")
    (row,) = read_table(tmp_path / "t.xlsx", formulas=True).rows
    assert row.cells == ("7", "20.9%", "0.210", "0.2085", "=x/n", "2026-01-02")
    assert isinstance(row.cells[-1], DateCell)
