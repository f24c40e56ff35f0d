"""The figure, judged by its pixels and by where its text falls."""

import io
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import seqpat
from benchmarks.datasets import DATA
from seqpat.plot.dots.shading import LEVELS, RAMPS, ramp
from tests.dotmatrix.naive import mutated, random_dna, reverse_complement


def rendered(ax):
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[::-1, :, :3].astype(int)


def colour_at(ax, image, x, y):
    column, row = ax.transData.transform((x, y)).astype(int)
    red, _, blue = image[row, column]
    return "blue" if blue > red + 30 else "orange" if red > blue + 30 else "none"


def check_text(ax):
    """Every text lies inside the figure and clear of every other."""
    rendered(ax)
    texts = [*ax.texts, ax.title]
    for axis in (ax.xaxis, ax.yaxis):
        low, high = axis.get_view_interval()
        ticks = zip(axis.get_majorticklocs(), axis.get_ticklabels(), strict=True)
        texts += [
            axis.label,
            *(text for at, text in ticks if low <= at <= high),
        ] * axis.get_visible()
    boxes = [
        (text.get_window_extent().padded(-1), text.get_text()) for text in texts if text.get_text()
    ]
    for box, text in boxes:
        assert ax.figure.bbox.contains(*box.min) and ax.figure.bbox.contains(*box.max), text
    for (first, one), (second, other) in combinations(boxes, 2):
        assert not first.overlaps(second), (one, other)
    return {text for _, text in boxes}


@pytest.mark.parametrize("options", [{}, {"size": (4, 3), "dpi": 72}])
def test_dots_fall_at_their_coordinates_in_their_colours(rng, options):
    a = random_dna(rng, 60_000)
    b = a[40_000:50_000] + reverse_complement(a[:10_000])
    ax = seqpat.plot.dotplot(seqpat.dotplot({"long": a}, {"short": b}), **options)
    image = rendered(ax)
    for step in range(1000, 9000, 137):
        assert colour_at(ax, image, 40_000 + step, step) == "blue"
        assert colour_at(ax, image, step, 20_000 - step) == "orange"
    assert colour_at(ax, image, 25_000, 10_000) == "none"
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("long (kb)", "short (kb)")
    assert {"forward", "reverse"} <= check_text(ax)


def test_size_and_dpi():
    ax = seqpat.plot.dotplot(seqpat.dotplot("GATTACA" * 20), size=(5, 4), dpi=100, title="Mine")
    assert (rendered(ax).shape[:2], ax.get_title()) == ((400, 500), "Mine")
    with pytest.raises(seqpat.LimitError):
        seqpat.plot.dotplot(seqpat.dotplot("GATTACA"), size=(100, 100), dpi=2000)


def test_short_inputs_get_their_letters():
    ax = seqpat.plot.dotplot(seqpat.dotplot("ATTCGGCATTC", "ATTCGACATT", window=2, stringency=1))
    assert "".join(label.get_text() for label in ax.get_yticklabels()) == "ATTCGACATT"
    assert colour_at(ax, rendered(ax), 1, 1) == "blue"
    check_text(ax)


def test_the_inputs_own_features_are_named():
    ax = seqpat.plot.dotplot(seqpat.dotplot(seqpat.read(DATA / "beta_globin.embl")))
    assert {"HBB", "HBG1", "HBG2", "Alu", "gene", "CDS"} <= check_text(ax)


@pytest.mark.parametrize("count", [7, 200, 1400])
def test_names_never_overprint(rng, count):
    draft = {
        f"contig_{k}_{'x' * (k % 90)}": random_dna(rng, rng.integers(30, 200)) for k in range(count)
    }
    texts = check_text(seqpat.plot.dotplot(seqpat.dotplot(draft, window=25, stringency=25)))
    assert sum(text.startswith("contig_") for text in texts) >= 7


def test_crowded_tracks_stay_outside_the_plot_and_legible(rng):
    starts = rng.integers(0, 9000, 300)
    genes = {
        "name": ["a"] * 300,
        "start": starts,
        "end": starts + 90,
        "strand": rng.choice(["+", "-"], 300),
    }
    tracks = {
        "genes": seqpat.Regions(genes | {"label": [f"gene{k}" for k in range(300)]}),
        "whole": seqpat.Regions({"name": ["a"], "start": [0], "end": [10_000]}),
        "depth": seqpat.Regions(
            {"name": ["a"] * 2, "start": [0, 5000], "end": [5000, 9000], "score": [-1, 3]}
        ),
    }
    plot = seqpat.dotplot(random_dna(rng, 10_000))
    ax = seqpat.plot.dotplot(plot, tracks=tracks)
    assert {"genes", "whole", "depth", "-1 to 3"} <= check_text(ax)
    assert colour_at(ax, rendered(ax), 2500, 7500) == "none"
    with pytest.raises(seqpat.DataError, match="names agree"):
        seqpat.plot.dotplot(plot, tracks=tracks["whole"].with_columns(name=["other"]))


def test_tracks_and_matches_follow_a_flip(rng):
    reference = random_dna(rng, 4000)
    draft = {"late": reference[2000:], "early": reverse_complement(reference[:2000])}
    gene = seqpat.Regions({"name": ["early"], "start": [0], "end": [400], "label": ["mark"]})
    given = seqpat.dotplot(draft, {"ref": reference}).matches  # the sides the other way round
    plot = seqpat.dotplot({"ref": reference}, draft, order=True)
    ax = seqpat.plot.dotplot(plot, tracks=gene, matches=given, dots=False)
    assert [text.get_position()[1] for text in ax.texts if text.get_text() == "mark"] == [1800]
    assert {colour_at(ax, rendered(ax), k, k) for k in (500, 1500, 3000)} == {"blue"}
    assert "flipped" in check_text(ax)


def test_matches_alone(rng):
    a = random_dna(rng, 5000)
    ax = seqpat.plot.dotplot(seqpat.dotplot(a, reverse_complement(a[:3000])).matches)
    assert (ax.get_xlim()[1], ax.get_ylim()[1]) == (5000.5, 3000.5)
    assert colour_at(ax, rendered(ax), 1000, 2001) == "orange"


def test_a_triangle_puts_a_repeat_above_its_midpoint(rng):
    unit = random_dna(rng, 1000)
    plot = seqpat.dotplot(unit + random_dna(rng, 5000) + unit + random_dna(rng, 3000))
    ax = seqpat.plot.dotplot(plot, triangle=True)
    assert colour_at(ax, rendered(ax), 3500, 6000) == "orange"
    check_text(ax)
    with pytest.raises(seqpat.OptionError):
        seqpat.plot.dotplot(seqpat.dotplot("ACGT", "AC"), triangle=True)


def test_names_stay_text():
    names = ["$\\frac{$", "<b>&a|b/#=", "$x$", "配列"]
    for records in (dict.fromkeys(names, "GATTACA" * 30), {names[0]: "GATTACA"}):
        svg = io.BytesIO()
        seqpat.plot.save(seqpat.plot.dotplot(seqpat.dotplot(records)), svg, format="svg")
        assert all(
            name in "".join(ElementTree.fromstring(svg.getvalue()).itertext()) for name in records
        )


def test_drawing_on_given_axes(rng):
    _, right = Figure(figsize=(9, 5)).subplots(1, 2)
    assert seqpat.plot.dotplot(seqpat.dotplot(random_dna(rng, 2000)), right) is right
    assert colour_at(right, rendered(right), 1000, 1000) == "blue"


def ticks_of(axis):
    labels = (label.get_text() for label in axis.get_ticklabels())
    return list(zip(labels, axis.get_majorticklocs().tolist(), strict=True))


@pytest.mark.parametrize("length", [30_000, 400_000])
def test_a_line_reads_as_its_identity_on_the_legend(rng, length):
    a = random_dna(rng, length)
    b = mutated(rng, a, 0.93)
    ax = seqpat.plot.dotplot(seqpat.dotplot(a, b, window=80, stringency=50, fast=True))
    image = np.asarray(ax.images[0].get_array()).astype(int)
    levels = abs(image[image[..., 3] > 0][:, None] - ramp(RAMPS["+"])).sum(-1).argmin(-1)
    legend = [float(text.get_text()) for text in ax.texts if text.get_text()[0].isdigit()][:5]
    read = np.interp(levels, np.linspace(0, LEVELS - 1, 5), legend)
    assert read.mean() == pytest.approx(100 * np.mean(np.array([*a]) == np.array([*b])), abs=0.7)


def test_axes_name_the_files_if_records_share_names(rng, tmp_path):
    for stem in ("old", "new"):
        (tmp_path / f"{stem}.fa").write_text(f">genome\n{random_dna(rng, 300)}\n")
    files = tmp_path / "old.fa", tmp_path / "new.fa"
    ax = seqpat.plot.dotplot(seqpat.dotplot(*files))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("old: genome (bp)", "new: genome (bp)")
    ax = seqpat.plot.dotplot(seqpat.dotplot(*files, x_label="$x^$", y_label="y"), y_label="mine")
    assert {"$x^$ (bp)", "mine (bp)", "$x^$ against mine"} <= check_text(ax)


def test_ticks_count_within_regions_and_flipped_records(rng):
    a = random_dna(rng, 4000)
    draft = seqpat.sequences({"one": a[:2000], "two": reverse_complement(a[2000:3750]) + "A" * 900})
    ax = seqpat.plot.dotplot(seqpat.dotplot(a, [draft[0][250:], draft[1][:1750]], order=True))
    assert ax.get_ylabel().endswith("(2 records, bp within each)")
    assert ticks_of(ax.yaxis) == [
        *[("500", 250), ("1,000", 750), ("1,500", 1250), ("2,000", 1750)],
        *[("1,500", 2001), ("1,000", 2501), ("500", 3001), ("0", 3500.5)],
    ]
    check_text(ax)


@pytest.mark.parametrize("as_table", [False, True])
def test_small_records_with_matches_keep_their_names(rng, as_table):
    shared = {"chromosome": 60_000, "plasmid_1": 300, "plasmid_2": 200, "plasmid_3": 150}
    a = {name: random_dna(rng, length) for name, length in shared.items()}
    junk = [(f"junk_{k}", random_dna(rng, 400)) for k in range(80)]
    b = dict([*junk[:40], *a.items(), *junk[40:]])
    plot = seqpat.dotplot(a, b, window=40, stringency=40)
    ax = seqpat.plot.dotplot(plot.matches if as_table else plot)
    check_text(ax)
    names = [text.get_text() for text in ax.texts]
    assert [names.count(name) for name in shared] == [2] * 4


def test_files_of_one_name_are_told_apart_by_their_folders(rng, cli, tmp_path):
    for folder in ("v1", "v2"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "genome.fa").write_text(f">chr1\n{random_dna(rng, 300)}\n")
    cli("dotplot", "v1/genome.fa", "v2/genome.fa", "--y-label", "mine", "-o", "plot.svg")
    drawn = (tmp_path / "plot.svg").read_text()
    assert "v1/genome.fa (bp)" in drawn and "mine (bp)" in drawn
