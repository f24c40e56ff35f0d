"""Workbooks, and text that stays text in them and in TSV."""

import inspect
import re
from datetime import datetime
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqpat
from seqpat import DataError, LimitError, Table
from seqpat.io.features import read_features
from seqpat.io.files import read_text
from seqpat.io.labels import read_labels
from seqpat.io.patterns import read_patterns
from seqpat.io.regions import read_regions
from seqpat.io.sheets import parse_sheet
from seqpat.io.tsv import format_tsv, guarded
from seqpat.io.writer import Outputs

TEXTS = ["=1+1", "007", "@cmd", "#N/A", "-v", "'=1", "'tis", "a\tb\nc", "\x1b[0m", "_x0009_", '"a']


@pytest.fixture
def book(tmp_path):
    """Write a workbook of these sheets, with `edit` applied to the XML of each."""

    def write(edit=None, **sheets):
        made, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
        for title, rows in sheets.items():
            sheet = made.create_sheet(title)
            sheet.sheet_state = "hidden" if title == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        made.save(path)
        if edit:
            with ZipFile(path) as archive:
                parts = {name: archive.read(name) for name in archive.namelist()}
            with ZipFile(path, "w") as archive:
                for name, part in parts.items():
                    archive.writestr(name, re.sub(*edit, part))
        return path

    return write


def test_every_kind_of_table_is_read(book):
    rows = [["Trial"], [], [None, "Length\n(mm)", "name", "label"], [None, 1.234, "007", 1.0]]
    path = book(data=[*rows, [None, 1e-20, "b", True]])
    found = read_features(path)
    assert (found.names, found.values.tolist()) == (("007", "b"), [[1.234], [1e-20]])
    assert read_labels(path) == {"007": "1", "b": "TRUE"}
    assert len(seqpat.read(path, column="length (mm)")[0]) == 2
    assert read_patterns(book(data=[["name", "pattern"], ["a", "GAATTC"]])) == {"a": "GAATTC"}
    assert read_regions(book(data=[["chr1", 5, 1e6]]))["end"].tolist() == [10**6]


def test_dates_and_padded_numbers_read_as_they_show(book):
    path = book(data=[[datetime(2024, 3, 1), datetime(2024, 3, 1, 12, 30), 7]])
    padded = openpyxl.load_workbook(path)
    padded["data"]["C1"].number_format = "000"
    padded.save(path)
    assert read_text(path) == "2024-03-01\t2024-03-01 12:30:00\t007\n"


def test_a_sheet_that_misstates_its_size_is_read_whole(book):
    path = book((b'ref="A1:B2"', b'ref="A1"'), data=[["a", "b"], [1, 2]])
    assert read_text(path) == "a\tb\n1\t2\n"


def test_formulas_give_their_stored_values_or_an_error(book):
    rows = [["name", "x"], ["a", "=1+1"]]
    assert read_features(book((rb"<v ?/>|<v></v>", b"<v>2</v>"), data=rows)).values[0, 0] == 2
    for edit in (None, (rb"<v ?/>|<v></v>", b"<v>0</v>")):
        with pytest.raises(DataError, match="cell B2 has not been computed"):
            read_features(book(edit, data=rows))


def test_sheets_are_never_chosen_in_silence(book, cli, caplog):
    path = book(one=[["x"], ["a"]], two=[["x"], ["b"], ["c"]])
    with pytest.raises(DataError, match=r"'one', 'two'.*FILE.xlsx:one"):
        read_text(path)
    with pytest.raises(DataError, match="none in 'three'"):
        read_text(f"{path}:three")
    assert len(seqpat.read(f"{path}:Two", column="x")[0]) == 2
    assert "is an input" in cli("info", f"{path}:two", "--column", "x", "-o", path, code=2).stderr
    assert "hidden" in cli("info", book(one=[["x"], ["a"]], hidden=[[1]]), "--column", "x").stderr


def test_other_spreadsheets_are_refused_by_name(file, book, tmp_path):
    with ZipFile(tmp_path / "a", "w") as archive:
        archive.writestr("content.xml", "")
    old, cut = file(b"\xd0\xcf\x11\xe0\0", "b"), file(book(data=[[1]]).read_bytes()[:900], "c")
    for path, cause in ((tmp_path / "a", r"\.ods"), (old, r"\.xls\b"), (cut, "cut short")):
        with pytest.raises(DataError, match=cause):
            read_features(path)


def test_batches_are_written_with_their_types(tmp_path):
    numbers = np.resize([0.1 + 0.2, 5e-300, np.nan, -np.inf], len(TEXTS))
    table = Table({"=name": TEXTS, "x": numbers, "n": np.resize([7, 2**60], len(TEXTS))})
    with Outputs([("xlsx", path := tmp_path / "a.xlsx")]) as outputs:
        outputs.write(table[:3])
        outputs.write(table[3:])
    texts, floats, wholes = openpyxl.load_workbook(path).active.columns
    assert {cell.data_type for cell in texts} == {"s"}
    assert [cell.value for cell in floats[1:5]] == [0.1 + 0.2, 5e-300, None, "-inf"]
    assert [cell.value for cell in wholes[1:3]] == [7, str(2**60)]
    assert parse_sheet(read_text(path), ["=name"]).column(0) == TEXTS


@pytest.mark.parametrize(
    ("columns", "limit"),
    [
        ({"x": np.zeros(1 << 20)}, "1,048,576 rows"),
        (dict.fromkeys(map(str, range(16_385)), np.zeros(1)), "16,384 columns"),
        ({"x": ["A" * 32_768]}, "32,767 characters"),
    ],
)
def test_nothing_is_written_past_a_limit(columns, limit, tmp_path):
    with pytest.raises(LimitError, match=limit):
        seqpat.write(Table(columns), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_matrix_keeps_its_names_as_text(cli, file):
    cli("distance", file(">=a\nACGT\n>=a\nACGA\n"), "-o", "d.xlsx", "-o", "d.tsv")
    assert Path("d.tsv").read_text() == "name\t'=a\t'=a\n'=a\t0\t0.25\n'=a\t0.25\t0\n"
    rows = list(openpyxl.load_workbook("d.xlsx").active.values)
    assert rows == [("name", "=a", "=a"), ("=a", 0, 0.25), ("=a", 0.25, 0)]


def test_what_is_guarded():
    for text in ("=1+1", "@cmd", "+x", "-rw-r--r--", "  =1", "-1+1", "--A", "-inf", "'=1"):
        assert guarded(text) == "'" + text
    for text in ("+", "-", "-1.5", "+3", "-1e-5", "a=b", "'tis", ""):
        assert guarded(text) == text
    assert guarded("\t=1") == '"\'\t=1"'


@given(st.text("'=+-@1a \t\"`", min_size=1, max_size=5).filter(lambda text: text == text.strip()))
def test_any_text_comes_back_from_tsv(text):
    sheet = parse_sheet("".join(format_tsv(Table({text: [text], "name": ["x"]}))), ["name"])
    assert (sheet.header[0], sheet.rows) == (text, [[text, "x"]])


def test_a_sparse_table_that_fits_a_sheet(tmp_path, monkeypatch):
    monkeypatch.setitem(inspect.unwrap(seqpat.features).__globals__, "_FEW_CELLS", 0)
    words = seqpat.features([[f"w{k}", f"x{k}"] for k in range(20)], word=1)
    assert hasattr(words, "matrix")
    seqpat.write(words, path := tmp_path / "words.xlsx")
    assert seqpat.read_features(path).values.tolist() == words.values.tolist()
