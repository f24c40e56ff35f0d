"""The figures of a multiple alignment."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

import seqpat
from seqpat import LimitError, MultipleAlignment, OptionError, plot
from seqpat.io.alignments import as_alignment


def family(rng, rows, width, letters="ACDEFGHIKLMNPQRSTVWY", name="$row^{}_with_a_long_name" * 2):
    cells = np.tile(rng.choice(list(letters), width), (rows, 1))
    changed = rng.random(cells.shape) < 0.2
    cells[changed] = rng.choice(list(letters + "--"), changed.sum())
    return as_alignment({f"{k}{name}": "".join(row) for k, row in enumerate(cells)})


def assert_legible(ax):
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-1) for text in ax.texts if text.get_text()]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.figure.bbox.containsx(x) for box in boxes for x in box.intervalx)


def test_every_letter_is_drawn(rng):
    ax = plot.msa(family(rng, 6, 150))
    stamps = [c for c in ax.collections if isinstance(c, PathCollection)]
    assert sum(len(c.get_offsets()) for c in stamps) == (6 + 1) * 150
    assert_legible(ax)


@pytest.mark.parametrize(("rows", "width", "named"), [(100, 400, 100), (600, 90, 0), (3, 30000, 3)])
def test_much_becomes_an_overview(rng, rows, width, named):
    ax = plot.msa(family(rng, rows, width, "ACGT"))
    assert len(ax.images) == 1
    assert sum("$" in text.get_text() for text in ax.texts) == named
    assert_legible(ax)


def test_one_difference_in_a_genome_shows(rng):
    text = "".join(rng.choice(list("ACG"), 50_000))
    ax = plot.msa(as_alignment([text, text, text[:25_000] + "T" + text[25_001:]]))
    image = np.asarray(ax.images[0].get_array(), int)
    rows, columns = np.nonzero(np.ptp(image, axis=2) > 100)
    assert rows.tolist() == [2]
    assert abs(columns[0] - image.shape[1] / 2) <= 1


def test_rows_follow_the_tree_by_name(rng):
    found = family(rng, 8, 40, name="row")
    tree = seqpat.tree(found[::-1])
    ax = plot.msa(found, tree=tree)
    shown = sorted((t.get_position()[1], t.get_text()) for t in ax.texts if "row" in t.get_text())
    assert [name for _, name in shown] == [tree.names[leaf] for leaf in tree.order]
    with pytest.raises(OptionError, match="`tree`"):
        plot.msa(found[:5], tree=tree)


@pytest.mark.parametrize("style", ["letters", "overview", "logo"])
def test_any_alphabet_in_any_style_on_given_axes(rng, style):
    records = seqpat.sequences([["open", "$x^", "close"], ["open", "close"], []])
    words = MultipleAlignment(records, np.array([0, 1, 2, 0, 2]), 4)
    for found in (words, family(rng, 1, 1, "A"), family(rng, 4, 30, "01")):
        given = Figure((6, 3)).add_subplot()
        assert plot.msa(found, given, style=style) is given
        assert_legible(given)


def test_columns_keep_their_numbers(rng):
    found = family(rng, 100, 3000, name="")
    with pytest.raises(LimitError, match="`columns`"):
        plot.msa(found, style="letters")
    ax = plot.msa(found[:3], columns=(2000, 2040))
    assert {"2,010", "2,040"} <= {text.get_text() for text in ax.texts}
