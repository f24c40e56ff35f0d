import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

import seqpat
from seqpat import DataError, DistanceMatrix

VALUES = [[0, 1, 4], [1, 0, 3], [4, 3, 0]]


@pytest.fixture
def matrix():
    return DistanceMatrix(np.array(VALUES, float), "xyz", "xyz", "edit distance")


@pytest.mark.parametrize(
    ("pick", "rows", "columns"),
    [
        (lambda m: m[1:], "yz", "xyz"),
        (lambda m: m[::-1, :2], "zyx", "xy"),
        (lambda m: m[[2, 0]][:, [True, False, True]], "zx", "xz"),
        (lambda m: m[np.ix_([2, 1], [0])], "zy", "x"),
        (lambda m: m[:1].T, "xyz", "x"),
        (lambda m: pickle.loads(pickle.dumps(m[1:])), "yz", "xyz"),
        (lambda m: copy.deepcopy(copy.copy(m.copy())), "xyz", "xyz"),
    ],
)
def test_names_follow_their_values(matrix, pick, rows, columns):
    part = pick(matrix)
    assert (part.rows, part.columns, part.label) == (tuple(rows), tuple(columns), "edit distance")
    assert part.to_pandas().equals(matrix.to_pandas().loc[list(rows), list(columns)])


@pytest.mark.parametrize(
    "compute",
    [
        lambda m: 1 - m / m.max(),
        lambda m: m @ m.T,
        lambda m: m > 1,
        lambda m: m.sum(),
        lambda m: m.mean(axis=0),
        lambda m: m.std(),
        lambda m: m.cumsum(),
        lambda m: m.clip(1),
        lambda m: m.argmin(axis=1),
        lambda m: m.argsort(),
        lambda m: m.ravel(),
        lambda m: m[0],
        lambda m: m[0, 2],
        lambda m: m[m > 0],
        lambda m: m[np.arange(3)[:, None], m.argsort()],
        lambda m: np.sort(m),
        lambda m: np.vstack([m, m]),
        lambda m: np.nanmedian(a=m),
        lambda m: linkage(squareform(m)),
    ],
)
def test_all_else_is_as_for_a_plain_array(matrix, compute):
    found, expected = compute(matrix), compute(np.array(VALUES, float))
    assert type(found) is type(expected)
    np.testing.assert_array_equal(found, expected)


def test_it_can_be_changed(matrix):
    np.fill_diagonal(matrix, 9)
    matrix[0, 1] = 2
    matrix *= 2
    assert (matrix[0].tolist(), matrix.rows) == ([18, 4, 8], tuple("xyz"))


def test_it_is_shown_and_written_with_its_names(tmp_path):
    matrix = seqpat.distances({"x": "GATTACA", "y": "GATACA"}, metric="edit")
    assert repr(matrix).split("\n") == [
        "DistanceMatrix of 2 x 2: edit distance",
        *("   x  y", "x  0  1", "y  1  0"),
    ]
    for name in ("d.tsv", "d.phylip", "d.png"):
        seqpat.write(matrix, tmp_path / name)
    assert pd.read_csv(tmp_path / "d.tsv", sep="\t", index_col=0).loc["x", "y"] == 1
    assert (tmp_path / "d.phylip").read_text().split()[:4] == ["2", "x", "0.00000000", "1.00000000"]
    with pytest.raises(DataError, match="one set against itself"):
        seqpat.write(matrix[::-1], tmp_path / "d.phylip")
