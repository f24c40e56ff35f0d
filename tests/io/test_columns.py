"""Which columns are features, which rows are records, and what names them."""

import logging
from io import StringIO

import numpy as np
import pandas
import pytest

import seqpat
from seqpat.io import as_records

X = np.random.default_rng(0).normal(size=12).round(2).tolist()
NAMES = [f"S{k}" for k in range(12)]


@pytest.fixture(params=["file", "frame"])
def read(request, file, caplog):
    caplog.set_level(logging.INFO, "seqpat")
    if request.param == "file":
        return lambda text: seqpat.read_features(file(text))
    return lambda text: as_records(pandas.read_csv(StringIO(text)))


def table(**columns):
    return pandas.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("tube", range(1000, 1012)),
        ("tube", [3, 9, 0, 1, 11, 4, 7, 2, 5, 10, 6, 8]),
        ("tube", [*range(6), *range(6)]),
        ("PassengerId", [5, 90, 7] * 4),
        ("Sample No.", [5, 90, 7] * 4),
        ("Unnamed: 0", [5, 90, 7] * 4),
        ("taken", ["2024-01-03", "2024-02-01"] * 6),
        ("taken", ["3.1.2024", "1.2.2024"] * 6),
        ("visit_date", [20240103, 20240201] * 6),
        ("strand", ["+", "-"] * 6),
        ("gene", ["16S", "23S"] * 6),
        ("unused", [""] * 12),
    ],
)
def test_what_is_no_feature_is_named(read, caplog, title, cells):
    found = read(table(who=NAMES, x=X, **{title: cells}))
    assert (found.columns, list(found.names)) == (("x",), NAMES)
    assert f"left out: {title!r}" in caplog.text


def test_what_only_looks_like_no_feature_stays(read, caplog):
    columns = {"NO": X, "copy number": [2, 1, 3] * 4, "dose": np.arange(12.0), "one": [1] * 12}
    assert read(table(name=NAMES, **columns)).columns == tuple(columns)
    assert "'one' (constant)" in caplog.text
    assert read(table(x=range(12), label=X)).columns == ("x",)


def test_answers_beside_the_features_are_left_out(read):
    answers = {"cluster": 1, "representative": "S0", "silhouette": X}
    assert read(table(name=NAMES, **answers, x=X)).columns == ("x",)


def test_rows_are_named_by_text_before_an_index(read, file):
    frame = pandas.DataFrame({"kind": "a", "well": NAMES, "x": X})
    assert list(read(frame.to_csv()).names) == NAMES
    assert read(table(tube=range(5, 65, 5), x=X)).names[:2] == ("5", "10")
    assert as_records(frame.set_axis(list("abcdefghijkl"))).names[0] == "a"
    found = seqpat.read_features(file('"x"\t"y"\n"a"\t1.5\t2\n"b"\t3\t4\n'))  # as R writes
    assert (found.names, found.columns) == (("a", "b"), ("x", "y"))
    assert seqpat.read_features(file(",0,1\n0,1.5,2\n1,3,4\n")).columns == ("0", "1")


def test_a_counter_of_one_table_may_be_a_feature_of_the_other(file):
    known = file(table(dose=[3, 9, 1] * 4, x=X, label=["a", "b", "a"] * 4), "known.csv")
    asked = file(table(dose=range(5, 17), x=0.0), "asked.csv")
    assert seqpat.classify(asked, *seqpat.read_labelled(known), k=1)["label"][4] == "b"


@pytest.mark.parametrize(
    "foot", ["Total,0,0\n", "Mean,1,1\nSD,2,2\n", f"Yhteensä,{sum(X):.2f},{2 * sum(X):.2f}\n"]
)
def test_summaries_are_no_records(read, caplog, foot):
    assert list(read(table(name=NAMES, x=X, y=2 * np.array(X)) + foot).names) == NAMES
    assert "left out" in caplog.text


def test_a_record_may_be_named_like_a_statistic(read):
    assert read("name,x\nMyc,1.5\nMax,2\n").names == ("Myc", "Max")


@pytest.mark.parametrize(
    ("cells", "is_feature"),
    [
        ([1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000], True),
        ([19, 23, 24, 31, 38, 40, 47, 55, 56, 63, 71, 80], True),
        ([2, 3, 5, 8, 9, 11, 12, 14, 17, 18, 20, 22], False),
        (83000 + np.arange(12) ** 2, False),
    ],
)
def test_a_table_may_be_sorted_by_its_first_feature(read, cells, is_feature):
    assert ("v" in read(table(v=cells, x=X)).columns) == is_feature


def test_quantities_with_the_titles_of_identifiers(read):
    columns = {"key": [0, 7, 5] * 4, "obs": [3, 3, 8] * 4, "% id": [100, *np.add(X[1:], 90)]}
    assert read(table(name=NAMES, **columns)).columns == tuple(columns)


@pytest.mark.parametrize("cell", ["1.0D+02", "2\xd710^3", "1.5 \xb1 0.2"])
def test_numbers_in_other_dress_are_not_left_out(read, cell):
    with pytest.raises(seqpat.DataError, match="under 'y' is not a plain number"):
        read(table(name=NAMES, x=X, y=cell))


def test_zeros_that_no_decimals_would_have(file):
    with pytest.raises(seqpat.DataError, match=r"1200 or 1\.200"):
        seqpat.read_features(file("name\tx\na\t1.200\nb\t950\n"))
    assert seqpat.read_features(file("name\tx\na\t1.200\nb\t950.000\n")).values[0, 0] == 1.2


@pytest.mark.parametrize("is_frame", [False, True])
def test_sequences_beside_features(file, is_frame):
    def records(**columns):
        return as_records(pandas.DataFrame(columns) if is_frame else file(table(**columns)))

    letters = ["ACGTTGCA" + "A" * k for k in range(12)]
    assert records(sequence=letters, x=X, y=X).names == tuple(letters)
    assert str(records(name=NAMES, sequence=letters, length=8, gc=X, y=X)[1]) == letters[1]
    with pytest.raises(seqpat.DataError, match="both sequences and features"):
        records(name=NAMES, sequence=letters, x=X, y=X)


def test_a_category_is_no_sequence(file):
    assert as_records(file(table(name=NAMES, sequence=["AB", "BA"] * 6, x=X))).columns == ("x",)
