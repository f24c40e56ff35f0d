import numpy as np
import pytest
from matplotlib.collections import PolyCollection

import seqpat
from benchmarks.datasets import DATA
from seqpat import DataError, Matches, plot
from seqpat.core.layout import Layout
from seqpat.plot.dots.tracks import features_on, track_rows

GLOBINS, CLUSTER = DATA / "globins.fa", DATA / "beta_globin.embl"


def texts(ax):
    return [text.get_text() for text in ax.texts]


def bars(ax):
    shapes = [c for c in ax.collections if isinstance(c, PolyCollection) and c.zorder > 2]
    return [path.get_extents() for shape in shapes for path in shape.get_paths()]


def table(rows):
    columns = dict(zip(Matches.leading[:6], map(list, zip(*rows, strict=True)), strict=True))
    return Matches(columns | {"strand": ["+"] * len(rows), "score": np.arange(len(rows))[::-1]})


@pytest.fixture(scope="module")
def exons():
    return seqpat.search(seqpat.read(GLOBINS)["HBB_HUMAN"], CLUSTER, evalue=1e-5)


def test_each_hit_is_a_bar_under_its_query(exons):
    ax = plot.draw(exons)
    assert {"HBB_HUMAN", f"146 aa; {len(exons)} hits in 1 record"} <= set(texts(ax))
    widths = np.array([box.width for box in bars(ax)]) / (exons["a_end"] - exons["a_start"])
    assert widths == pytest.approx(widths[0])
    assert len({box.y0 for box in bars(ax)}) < len(exons), "a gene's exons share a row"


def test_domains_lie_on_a_line_for_each_record():
    rows = [("SH2", 0, 80, "x", 10, 90), ("kinase", 0, 250, "x", 120, 370)]
    ax = plot.hits(
        table([*rows, ("other", 0, 80, "x", 20, 95), ("SH2", 0, 80, "y", 10, 90)]), along="record"
    )
    first, second, beaten, alone = bars(ax)
    assert first.y0 == second.y0 < beaten.y0 < alone.y0
    assert (first.x0, first.x1) == pytest.approx((alone.x0, alone.x1))
    assert texts(ax).count("SH2") == 3


@pytest.mark.parametrize("along", ["query", "record"])
def test_what_is_left_out_is_counted(along, rng):
    starts = rng.integers(10**5, size=3000).tolist()
    hits = table([(f"q{k % 9}", s, s + 900, f"r{k}", 0, 300) for k, s in enumerate(starts)])
    ax = plot.hits(hits, along=along)
    assert ax.figure.get_figheight() < 16
    assert any("drawn" in text for text in texts(ax))
    assert texts(plot.hits(hits[:0], along=along)) == ["no hits"]


def placed(track, a, b):
    layouts = Layout.of(a), Layout.of(b)
    (row,) = track_rows(track, [], layouts)
    found = (features_on(layout, row) if layout in row.regions else () for layout in layouts)
    return [{(f["start"], f["end"], f["label"]) for f in each} for each in found]


@pytest.mark.parametrize("form", [None, "tsv", "m8", "paf"])
def test_hits_are_a_track_for_either_axis(exons, form, tmp_path):
    query, genome = seqpat.read(f"{GLOBINS}:HBB_HUMAN"), seqpat.read(CLUSTER)
    if (track := exons) and form:
        seqpat.write(exons, track := tmp_path / f"hits.{form}")
    on_query = {(hit["a_start"], hit["a_end"], hit["b_name"]) for hit in exons}
    on_genome = {(hit["b_start"], hit["b_end"], hit["a_name"]) for hit in exons}
    assert placed(track, query, genome) == [on_query, on_genome]
    assert placed(track, genome, query) == [on_genome, on_query]
    assert placed(track, genome, genome) == [on_genome, on_genome]
    with pytest.raises(DataError, match="other names"):
        placed(track, *[seqpat.read(DATA / "lambda.fa")] * 2)


def test_a_region_against_its_own_record_marks_the_copies(cli, tmp_path):
    cli("search", f"{CLUSTER}:62200-62500", CLUSTER, "-o", "copies.m8")
    cli("dotplot", CLUSTER, "--track", "copies.m8", "-o", "x.svg")
    assert ">copies<" in (tmp_path / "x.svg").read_text()
    across, down = placed(tmp_path / "copies.m8", *[seqpat.read(CLUSTER)] * 2)
    assert across == down
    assert len(across) >= 6
