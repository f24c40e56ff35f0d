"""A figure shows the rows that its result still has."""

import io
import pickle

import numpy as np
import pytest
from matplotlib.colors import to_hex
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import squareform

import seqpat
from seqpat import plot
from tests.plot.samples import GLOBINS, sample

TABLES = [
    *("matches", "tree", "medoids", "kmeans", "greedy", "segments", "deviations"),
    *("discovery", "hits", "outliers", "associations", "features", "distances"),
]


def picture(result):
    plot.save(plot.draw(result, dpi=30), png := io.BytesIO(), format="png")
    return png.getvalue()


@pytest.mark.parametrize("name", TABLES)
def test_slices_and_pickles(name):
    whole = sample(name)
    part = whole[::-2]
    assert picture(pickle.loads(pickle.dumps(part))) == picture(part) != picture(whole[:0])
    assert plot.draw(whole[-1:]).figure.axes


def numbered(found):
    return found.with_aside(record=np.arange(len(found)))


def test_a_slice_of_a_tree_keeps_its_distances_and_heights():
    found, rows = numbered(sample("tree")), [5, 0, 2]
    ax = plot.clusters(found[rows])
    order = [GLOBINS.names.index(label.get_text()) for label in ax.get_yticklabels()]
    assert sorted(order) == sorted(rows)
    np.testing.assert_allclose(ax.images[0].get_array(), found.distances[np.ix_(order, order)])

    (tree,) = (panel for panel in ax.figure.axes if panel.get_xlabel() == "distance")
    joins = squareform(cophenet(found.tree))[np.ix_(rows, rows)]
    assert {line[1, 0] for line in tree.collections[0].get_segments()} == set(joins[joins > 0])


def test_segments_that_were_left_out_stay_blank():
    found = seqpat.segment("A" * 300 + "C" * 300 + "G" * 300)
    ax = plot.segmentation(found[[2, 0]])
    layers = [patch.get_data() for patch in ax.patches]
    assert layers[0].edges.tolist() == [0, 300, 600, 900]
    assert [(layer.values - layer.baseline).tolist() for layer in layers] == [[1, 0, 0], [0, 0, 1]]


def stacks(ax):
    """The colour and height of each letter, by position."""
    boxes = [(patch, patch.get_path().get_extents()) for patch in ax.patches]
    return [(round(b.x0 + 0.3), to_hex(p.get_facecolor()), round(b.height, 1)) for p, b in boxes]


def test_the_logo_of_hits_is_on_the_patterns_strand():
    hits = seqpat.find("AAC", "ttAACgggttAACg")
    assert set(hits["strand"]) == {"+", "-"}
    assert stacks(plot.logo(hits)) == stacks(plot.logo(seqpat.Motif(5 * np.eye(4)[[0, 0, 1]])))
    assert [height for _, _, height in stacks(plot.logo(hits))] == [2, 2, 2]


def test_hits_of_unequal_length_give_a_logo_of_the_commonest():
    hits = seqpat.find({"long": "GA+C", "short": "TTT"}, "GAACTTTGAACGGAAAAC", strand="forward")
    first, second = plot.logo(hits).figure.axes
    assert first.get_title("left") == "long: 2 of 3 sites, those of length 4"
    assert (len(stacks(first)), second.get_title("left")) == (4, "short: 1 site")


def test_a_logo_of_words_has_a_column_for_each():
    hits = seqpat.find("to be", seqpat.sequence(["to", "be", "or", "not", "to", "be"]))
    assert [position for position, _, _ in stacks(plot.logo(hits))] == [1, 2]


def test_a_matrix_brings_its_names():
    matrix = sample("distances")
    ax = plot.draw(matrix[:2, 3:5])
    assert [text.get_text() for text in ax.get_yticklabels()] == [*GLOBINS.names[:2]]
    assert [text.get_text() for text in ax.get_xticklabels()] == [*GLOBINS.names[3:5]]
    assert ax.images[0].colorbar.ax.get_ylabel() == matrix.label


def test_features_are_coloured_by_their_own_labels():
    table = seqpat.Features(tuple("abc"), ("x", "y"), np.eye(3)[:, :2], {"label": "ppq"})
    for labels, names in ((None, ["p", "q"]), ({"b": "mine"}, ["mine", "the rest"])):
        legend = plot.features(table, labels=labels).get_legend()
        assert [text.get_text() for text in legend.get_texts()] == names
    with pytest.raises(seqpat.DataError, match="2 `labels` for 3 records"):
        plot.features(table, labels=[1, 2])
