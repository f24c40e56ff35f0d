"""Alignments over dots or in their place, limits on what is drawn, and pages of records."""

import re
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.collections import LineCollection

import seqpat
from benchmarks.datasets import DATA
from seqpat.alignment.mapping import Mapper
from seqpat.dotmatrix import choice
from seqpat.plot.compare import pair_scene
from tests.alignment.naive import mutate
from tests.dotmatrix.naive import mutated, random_dna, reverse_complement
from tests.plot.test_dotplot import check_text, colour_at, rendered


def noisy(rng, text, rate=0.16):
    return seqpat.DNA.decode(mutate(rng, seqpat.sequence(text).codes, rate, longest=1))


def lines_of(ax):
    """Rows (x, y, x, y) of the whole lines: parts that touch are joined."""
    layers = [c for c in ax.collections if isinstance(c, LineCollection) and c.zorder == 2]
    lines = []
    for part in (segment.ravel() for layer in layers for segment in layer.get_segments()):
        if part[0] > part[2]:  # the mirror image of a reverse line
            continue
        if lines and abs(lines[-1][2:] - part[:2]).max() < 30:
            lines[-1][2:] = part[2:]
        else:
            lines.append(part.copy())
    return sorted(line.tolist() for line in lines)


def near(lines):
    return pytest.approx(np.array(lines, float), abs=80)


def texts(ax):
    return " ".join(text.get_text() for text in ax.texts)


def figure(*inputs, **options):
    return seqpat.plot.dotplot(seqpat.dotplot(*inputs, **options))


def test_a_deletion_in_a_noisy_read_is_one_gap(rng):
    a = random_dna(rng, 8000)
    read = noisy(rng, a[:2500] + a[5500:])
    ax = figure(a, read)
    assert lines_of(ax) == near([[0, 0, 2500, 2500], [5500, 2500, 8000, len(read)]])
    assert "alignments, over dots of window" in texts(ax)
    check_text(ax)
    assert lines_of(figure(a, read, min_length=1000)) == lines_of(ax)
    for stated in ({"exact": True}, {"fast": True}, {"window": 50}):
        assert not lines_of(figure(a, read, **stated))


def test_a_least_length_keeps_a_line_that_indels_cut_into_short_runs(rng):
    a = random_dna(rng, 12_000)
    b = "".join(a[start : start + 1998] for start in range(0, len(a), 2000))
    assert not lines_of(figure(a, b))
    assert lines_of(figure(a, b, min_length=5000)) == near([[0, 0, len(a), len(b)]])


def test_a_page_has_no_track_of_another_record(rng):
    records = {"chr": random_dna(rng, 400), "plasmid": random_dna(rng, 400)}
    gene = seqpat.Regions({"name": ["chr"], "start": [100], "end": [300], "label": ["dnaA"]})
    pages = seqpat.plot.dotplot(seqpat.dotplot(records), each=True, tracks=gene)
    assert ["dnaA" in texts(ax) for _, ax in pages] == [1, 0]


def test_a_noisy_palindrome_is_one_line(rng):
    arm = random_dna(rng, 2400)
    read = random_dna(rng, 4000) + noisy(rng, arm) + noisy(rng, reverse_complement(arm))
    end = len(read)
    assert lines_of(figure(read)) == near([[0, 0, end, end], [4000, end, end, 4000]])
    assert lines_of(figure(read, strand="reverse")) == near([[4000, end, end, 4000]])


def test_repeats_fade_under_a_pair_but_not_in_a_self_plot(rng):
    unit = random_dna(rng, 171)
    array = "".join(mutated(rng, unit, 0.9) for _ in range(60))
    assert lines_of(figure(array, mutated(rng, array, 0.99))) == near([[0, 0, *[len(array)] * 2]])
    assert not lines_of(figure(array))


@pytest.mark.parametrize("start", range(0, 60_000, 10_000))
def test_the_alus_of_a_clean_region_are_no_broken_line(start):
    region = seqpat.read(DATA / "beta_globin.embl")[0][start : start + 12_000]
    assert "alignments" not in texts(seqpat.plot.dotplot(seqpat.dotplot(region), features=False))


def test_an_everyday_plot_loads_no_kernel_of_the_aligner():
    program = (
        "import sys, seqpat\n"
        f"plot = seqpat.dotplot(seqpat.read({str(DATA / 'beta_globin.embl')!r}))\n"
        "seqpat.plot.dotplot(plot)\n"
        "print([name for name in sys.modules if 'seqpat.alignment' in name and '._' in name])"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert done.stdout == "[]\n"


@pytest.fixture
def large(rng, monkeypatch):
    """A pair that counts as too large: an inversion, a translocation, and a transposon's copies."""
    monkeypatch.setattr(choice, "_MOST_DOTTED", 100_000)
    transposon, parts = random_dna(rng, 900), [random_dna(rng, 20_000) for _ in range(10)]
    a = transposon + "".join(parts)
    b = a[:50_000] + reverse_complement(a[50_000:50_600]) + a[50_600:100_000] + a[104_000:150_000]
    b += transposon + mutated(rng, a[150_000:], 0.9) + transposon + a[100_000:104_000]
    return seqpat.sequence(a, name="a"), seqpat.sequence(b, name="b")


def test_a_large_pair_has_alignments_alone(large, caplog):
    caplog.set_level("INFO", "seqpat")
    plot = seqpat.dotplot(*large)
    ax = seqpat.plot.dotplot(plot)
    assert "alignments alone" in texts(ax)
    assert "alignments alone" in caplog.text
    assert "DotPlot" in repr(plot)
    assert len(seqpat.plot.page(plot)) < 150_000
    assert not {"dots", "views"} & {*vars(plot.request), *vars(plot.cells)}
    image = rendered(ax)
    assert colour_at(ax, image, 50_300, 50_300) == "orange"
    assert colour_at(ax, image, 102_000, len(large[1]) - 2000) == "blue"
    assert colour_at(ax, image, 450, 146_450) == "none"
    assert len(plot.matches) == len(seqpat.dotplot(*large, window=plot.window).matches) > 0


def test_inversions_under_half_a_pixel_leave_a_long_line_its_colour(rng):
    a = random_dna(rng, 2_000_000)
    parts = [a[start : start + 10_000] for start in range(0, len(a), 10_000)]
    b = "".join(p[:5000] + reverse_complement(p[5000:5800]) + p[5800:] for p in parts)
    ax = seqpat.plot.dotplot(Mapper(seqpat.sequences([a])).map(seqpat.sequences([b])))
    image = rendered(ax)
    assert {colour_at(ax, image, x, x) for x in range(105_400, 1_900_000, 50_000)} == {"blue"}


def test_a_large_self_plot_pairs_all_four_copies_of_a_duplication(rng, monkeypatch):
    monkeypatch.setattr(choice, "_MOST_DOTTED", 100_000)
    copy = random_dna(rng, 10_000)
    image = rendered(ax := figure("".join(random_dna(rng, 40_000) + copy for _ in range(4))))
    places = np.arange(40_000, 200_000, 50_000)
    points = [(x + k, y + k) for x in places for y in places for k in (1000, 5000, 9000)]
    assert {colour_at(ax, image, *point) for point in points} == {"blue"}


def test_a_match_found_from_one_side_is_mirrored_in_a_self_plot(rng):
    copy = random_dna(rng, 1000)
    a = seqpat.sequences([copy + random_dna(rng, 3000) + copy])
    blocks = Mapper(a).map(a, copies=2)
    ax = seqpat.plot.dotplot(blocks.select(blocks.in_a[0] < blocks.in_b[0]))
    assert lines_of(ax) == near([[0, 4000, 1000, 5000], [4000, 0, 5000, 1000]])


def test_lines_are_shaded_by_local_identity(large):
    ax = seqpat.plot.dotplot(Mapper(seqpat.sequences([large[0]])).map(seqpat.sequences([large[1]])))
    image = rendered(ax)
    pixels = ax.transData.transform([(20_000, 20_000), (180_000, 176_900)]).astype(int)
    same, distant = (image[row, column].sum() for column, row in pixels)
    assert distant > same + 100
    assert "70 80 90 95 100" in texts(ax)


def test_masks_and_limits_apply_to_alignments(large):
    def crosses(x, **options):
        return any(left < x < right for left, _, right, _ in lines_of(figure(*large, **options)))

    mask = seqpat.Regions({"name": ["a"], "start": [10_000], "end": [30_000]})
    assert [crosses(x, mask=mask) for x in (9000, 11_000, 29_000, 31_000)] == [1, 0, 0, 1]
    assert [crosses(x, min_length=5000) for x in (20_000, 50_300, 102_000)] == [1, 0, 0]
    assert [crosses(x, min_identity=99) for x in (20_000, 180_000)] == [1, 0]


def test_limits_sift_dots_by_their_runs_and_given_pairs(rng):
    long, short, weak = (random_dna(rng, size) for size in (600, 100, 600))
    a = long + random_dna(rng, 200) + short + random_dna(rng, 200) + weak
    b = long + random_dna(rng, 200) + short + random_dna(rng, 200) + mutated(rng, weak, 0.88)
    plot = seqpat.dotplot(a, b, window=60, stringency=40)

    def shown(result, **limits):
        image = rendered(ax := seqpat.plot.dotplot(result, **limits))
        return [colour_at(ax, image, x, x) == "blue" for x in (300, 850, 1400)]

    runs = plot.matches
    given = runs.with_columns(identity=np.where(runs["a_start"] > 1000, 0.9, 1))
    for result in (plot, given):
        assert shown(result) == [1, 1, 1]
        assert shown(result, min_length=300) == [1, 0, 1]
        assert shown(result, min_identity=97) == shown(result, min_identity=0.97) == [1, 1, 0]
    both = seqpat.dotplot(a, b, window=60, stringency=40, min_length=300, min_identity=97)
    assert (shown(both), len(both.matches)) == ([1, 0, 0], 1)
    with pytest.raises(seqpat.OptionError, match="state no identity"):
        seqpat.plot.dotplot(runs, min_identity=90)


@pytest.mark.parametrize("options", [{}, {"translate": True}])
def test_sifted_runs_fill_the_pixels_that_the_dots_do(rng, options):
    a = random_dna(rng, 300)
    b = seqpat.sequence(a[200:] + reverse_complement(a[90:180]) + a[:200], circular=True)
    plain, sifted = (
        seqpat.dotplot(a, b, window=12, stringency=12, min_length=least, **options).pixels(999, 999)
        for least in (None, 1)
    )
    plain, sifted = (np.argwhere(np.isfinite(each)) for each in (plain, sifted))
    apart = abs(plain[:, None] - sifted).max(axis=2)
    assert max(apart.min(axis=0).max(), apart.min(axis=1).max()) <= len(options)


def test_each_read_is_drawn_against_its_own_places(rng, caplog):
    genome = random_dna(rng, 200_000)
    reads = {
        "whole": noisy(rng, genome[50_000:54_000]),
        "stray": random_dna(rng, 3000),
        "split": noisy(rng, genome[52_000:55_000] + reverse_complement(genome[150_000:153_000])),
    }
    gene = seqpat.Regions({"name": ["g"], "start": [151_000], "end": [152_000], "label": ["far"]})
    plot = seqpat.dotplot({"g": genome}, reads)
    pages = dict(seqpat.plot.dotplot(plot, each=True, tracks=gene))
    assert list(pages) == list(reads)
    assert pages["whole"].get_xlim() == near([49_600, 54_400])
    assert lines_of(pages["whole"]) == near([[50_000, 0, 54_000, 4000]])
    assert lines_of(pages["split"]) == near([[600, 0, 3600, 3000], [4800, 6000, 7800, 3000]])
    assert ["far" in texts(ax) for ax in pages.values()] == [0, 0, 1]
    assert "aligns nowhere" in texts(pages["stray"])
    assert "nothing aligns with 1 record: stray" in caplog.text


def test_each_protein_finds_its_own_gene():
    genes, proteins = seqpat.read(DATA / "beta_globin.embl"), seqpat.read(DATA / "globins.fa")[:1]
    plot = seqpat.dotplot(genes, proteins, translate=True, each=True)
    ((_, ax),) = seqpat.plot.dotplot(plot)
    start, end = ax.get_xlim()
    assert 61_000 < start < 62_187 < 63_610 < end < 65_000  # all three exons of HBB


def test_each_writes_pages_or_files_whatever_the_names(cli, file, rng, tmp_path):
    names = "../up", "a/b", "A/B", "a/b", "$x^" * 200
    path = file("".join(f">{name}\n{random_dna(rng, 300)}\n" for name in names) + ">empty\n")
    cli("dotplot", path, "--each", "--dpi", 40, "-o", "all.pdf", "-o", "plots/")
    pdf = (tmp_path / "all.pdf").read_bytes()
    assert re.findall(rb"/Count (\d+)", pdf) == [b"6"]
    assert b"/Subtype /Image" not in pdf  # each would be held to the end
    assert len({each.name.lower() for each in (tmp_path / "plots").iterdir()}) == 6
    assert "PDF" in cli("dotplot", path, "--each", "-o", "one.png", code=2).stderr
    assert "PDF" in cli("dotplot", path, "--each", "-o", "runs.tsv", code=2).stderr
    assert "--each" in cli("dotplot", path, "-o", "plots", code=2).stderr
    assert {each.name for each in tmp_path.iterdir()} == {"input.fa", "all.pdf", "plots"}


@pytest.mark.parametrize("flip", [str, reverse_complement])
def test_a_comparison_s_figure_orders_a_draft_and_rotates_a_circle(rng, flip, caplog):
    caplog.set_level("INFO", "seqpat")
    a, circle = random_dna(rng, 24_000), random_dna(rng, 10_000)
    draft = {f"c{k}": a[2000 * k : 2000 * k + 2000] for k in rng.permutation(12)}
    draft |= {"c3": reverse_complement(draft["c3"]), "p": flip(circle[3000:] + circle[:3000])}
    result = seqpat.compare({"a": a, "p": circle}, draft)
    ends = np.array(lines_of(seqpat.plot.comparison(result, order=True)))
    assert ends[:, ::2] == near(ends[:, 1::2])
    assert (ends[:, 2] - ends[:, 0]).sum() == near(34_000)
    assert "many contigs" not in caplog.text
    assert len(lines_of(seqpat.plot.comparison(result))) > 10
    assert "many contigs" in caplog.text


def test_a_comparison_and_a_dot_plot_order_a_draft_alike(rng):
    """A page's commands rely on it, also for a contig that only repeats part of another."""
    a = random_dna(rng, 12_000)
    draft = {"last": a[6000:], "again": mutated(rng, a[1000:2500], 0.98), "first": a[:6000]}
    scene = pair_scene(seqpat.compare(a, draft), True, None, 1000)
    assert scene.y.sequences.names == seqpat.dotplot(a, draft, order=True).b.names
    assert scene.y.sequences.names[-1] == "last"
