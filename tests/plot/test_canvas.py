"""What all figures share: one shape of call, and saving."""

import inspect
import io
import subprocess
import sys

import pytest
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

import seqpat
from benchmarks.datasets import DATA
from seqpat import plot
from seqpat.encoders.results import Finding
from tests.plot.samples import MAKERS, sample

DRAWERS = sorted(set(plot.__all__) - {"page", "save"})


def texts(figure):
    return {text.get_text() for text in figure.findobj(Text)}


@pytest.mark.parametrize("name", DRAWERS)
def test_one_shape_and_one_refusal(name):
    function = getattr(plot, name)
    assert {"ax", "title", "size", "dpi"} <= set(inspect.signature(function).parameters)
    with pytest.raises(TypeError, match="Table"):
        function(*[seqpat.Table({"x": [1]})] * (1 + (name == "finding")))


def test_a_refusal_names_the_right_function():
    with pytest.raises(TypeError, match=r"takes Clustering, not Motif; plot\.logo draws that"):
        plot.clusters(sample("motif"))


@pytest.mark.parametrize("name", MAKERS)
def test_a_new_figure_has_the_size_and_title(name):
    ax = plot.draw(sample(name), title="Mine", size=(8, 5), dpi=40)
    plot.save(ax, png := io.BytesIO(), format="png")
    assert isinstance(ax, Axes) and "Mine" in texts(ax.figure)
    assert Image.open(png).size == (320, 200)


@pytest.mark.parametrize("gridded", [True, False])
@pytest.mark.parametrize("name", MAKERS)
def test_panels_stay_in_the_place_of_the_callers_axes(name, gridded):
    figure = Figure(figsize=(16, 6))
    ax = figure.add_subplot(1, 2, 2) if gridded else figure.add_axes((0.5, 0.1, 0.4, 0.8))
    place = ax.get_position().padded(1e-6)
    assert plot.draw(sample(name), ax=ax, title="Mine") is ax
    assert "Mine" in texts(figure) and not figure.get_suptitle()
    for panel in figure.axes:
        assert place.count_contains(panel.get_position(original=True).corners()) == 4


def test_a_sheet_has_a_panel_for_each_picture():
    pairs = [(DATA / "hand.png", Finding(f"caption {k}")) for k in range(3)]
    ax = plot.sheet(pairs, title="Mine", size=5, dpi=30)
    assert [panel.get_xlabel() for panel in ax.figure.axes] == [f.caption for _, f in pairs]
    assert ax.figure.get_figwidth() == 5 and "Mine" in texts(ax.figure)


@pytest.mark.parametrize("options", [{"size": 0}, {"size": (4, -1)}, {"dpi": -5}])
def test_impossible_sizes_are_refused(options):
    with pytest.raises(seqpat.OptionError):
        plot.logo(sample("motif"), **options)


LOOP = """
import gc, sys, weakref
import seqpat
from seqpat import plot
{start}
gc.disable()
motif, figures = seqpat.Motif([[9, 0, 1, 0]]), []
for _ in range(16):
    ax = plot.logo([], size=(10, 10), dpi=220)
    plot.save(ax, "x.svg")
    figures.append(weakref.ref(ax.figure))
assert not any(figure() for figure in figures[:5])
seqpat.write(motif, "x.png")
assert {end}
"""


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("", "'matplotlib.pyplot' not in sys.modules"),
        (
            "import matplotlib.pyplot as plt; plt.switch_backend('agg')\n"
            "plot.save(mine := plt.figure(), 'x.png')",
            "plt.gcf() is ax.figure and len(plt.get_fignums()) == 6 and plt.figure(1) is mine",
        ),
    ],
    ids=["alone", "pyplot"],
)
def test_saved_figures_are_let_go(start, end, tmp_path):
    code = LOOP.format(start=start, end=end)
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert not done.returncode, done.stderr.decode()
