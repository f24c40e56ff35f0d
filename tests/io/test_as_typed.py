"""Matrices, labels, scores and patterns as people and spreadsheets save them."""

import pytest

import seqpat
from seqpat.evaluation.scores import read_scores
from seqpat.io.labels import labels_of
from seqpat.io.matrices import matrix_scoring
from seqpat.io.patterns import read_patterns


@pytest.mark.parametrize(
    "text",
    [
        '"","0","1"\n"0","1.5","-1"\n"1","-2","3"\n',
        ";0;1\n0;1,5;-1\n1;-2;3\n",
        "\t1\t0\n0\t-1\t1,5\n1\t3\t-2\n",
    ],
)
def test_a_matrix_from_a_spreadsheet(file, text):
    scoring = matrix_scoring(file(text), seqpat.BITS)
    assert scoring.unscaled(scoring.table[:2, :2]).tolist() == [[1.5, -1], [-2, 3]]


@pytest.mark.parametrize(
    ("row", "message"),
    [("1 n/a 1", "'n/a' in column 2 is not a plain"), ("0 1 1", "row '0'"), ("2 1 1", "row '2'")],
)
def test_a_damaged_matrix_names_its_line(file, row, message):
    with pytest.raises(seqpat.DataError, match=f"line 3: {message}"):
        matrix_scoring(file(f"  0 1\n0 1 -1\n{row}\n"), seqpat.BITS)


def test_labels_that_look_the_same_are_the_same(file):
    records = seqpat.read(file(">\xe9\nACGT\n>b\nACGA\n"))
    labels = file("name,label\ne\u0301,caf\xe9 noir\nb,cafe\u0301\xa0noir\n", "labels.csv")
    assert labels_of(records, labels).tolist() == ["caf\xe9 noir"] * 2


def test_a_matrix_of_scores_whose_lines_end_in_a_separator(file):
    scores = file("name,a,b,c,\na,0,1,5,\nb,1,0,6,\nc,5,6,0,\n")
    assert read_scores(scores, labels=file("a,x\nb,x\nc,y\n", "labels.csv")).auc == 1


def test_a_header_alone_is_no_pattern(file):
    with pytest.raises(seqpat.DataError, match="holds no pattern"):
        read_patterns(file("name,pattern\n"))


def test_scores_under_a_row_of_dashes_with_labels_as_floats(file):
    found = read_scores(file("distance,genuine\n-,-\n1,1.0\n5,0.0\n")).summary()
    assert (found["genuine_pairs"], found["impostor_pairs"]) == (1, 1)
