"""A view of a plot has the dots of the whole, and a click on one gives an alignment through it."""

from dataclasses import replace

import numpy as np
import pytest

import seqpat
from seqpat.alignment.mapping import Mapper
from seqpat.dotmatrix.cells import Cells
from seqpat.dotmatrix.traces import GAP, trace_block, trace_dots
from seqpat.dotmatrix.windows import window_counts, window_scores
from tests.dotmatrix import naive
from tests.dotmatrix.naive import mutated, random_dna, reverse_complement


def records(rng, circles=True):
    sizes = rng.choice([0, 4, 25, 40, 70], rng.integers(1, 4)).tolist()
    texts = {f"r{k}": random_dna(rng, size) for k, size in enumerate([*sizes, 33])}
    found = seqpat.sequences(texts, alphabet="dna")
    return replace(found, circular=(rng.random(len(found)) < 0.5) & circles)


def some_box(rng, lengths):
    return [sorted(rng.choice(length + 1, 2, replace=False).tolist()) for length in lengths]


def address(box):
    return ",".join(f"{key}={low + 1}-{high}" for key, (low, high) in zip("xy", box, strict=True))


@pytest.mark.parametrize("seed", range(60))
def test_a_view_has_exactly_the_dots_of_the_whole(seed):
    rng = np.random.default_rng(seed)
    a, b, window = records(rng), records(rng), int(rng.integers(1, 12))
    mask = seqpat.Regions({"name": ["r0"], "start": [2], "end": [3]}) if seed % 3 == 0 else None
    mask = mask if min(a.lengths[0], b.lengths[0]) > 3 and a.lengths[0] == b.lengths[0] else None
    options = {"window": window, "stringency": window // 2 + 1, "min_length": seed % 2 * window}
    plot = seqpat.dotplot(a, b, **options, mask=mask)
    whole = plot.pixels(999, 999)
    for box in (some_box(rng, plot.cells.lengths) for _ in range(4)):
        part = plot.at(address(box)).pixels(999, 999)
        expected = whole[:, slice(*box[1]), slice(*box[0])]
        if plot.sieve:  # painted from runs, by their best windows
            part, expected = np.isnan(part), np.isnan(expected)
        np.testing.assert_array_equal(part, expected)


def dots_of(plot):
    """Each window of each run: where it starts in both records, the strand, and its frames."""
    found, steps = set(), plot.steps
    for run in plot.matches.to_pandas().to_dict("records"):
        count = (run["a_end"] - run["a_start"]) // steps[0] - plot.window + 1
        backs = run.get("a_frame", 1) < 0, (run.get("a_frame", 1) < 0) != (run["strand"] == "-")
        for k in range(count):
            a, b = (
                run[f"{side}_start"] + step * (count - 1 - k if back else k)
                for side, step, back in zip("ab", steps, backs, strict=True)
            )
            frames = run.get("a_frame"), run.get("b_frame")
            found.add((run["a_name"], a, run["b_name"], b, run["strand"], *frames))
    return found


@pytest.mark.parametrize("translate", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_the_runs_of_four_quarters_are_those_of_the_whole(seed, translate):
    rng = np.random.default_rng(seed)
    a, b = records(rng, circles=False), records(rng, circles=False)
    plot = seqpat.dotplot(a, b, window=4, stringency=4 - 2 * translate, translate=translate)
    (width, height), found = plot.cells.lengths, set()
    x, y = int(rng.integers(1, width)), int(rng.integers(1, height))
    for across in ((0, x), (x, width)):
        for up in ((0, y), (y, height)):
            found |= dots_of(plot.at(address((across, up))))
    assert found == dots_of(plot)


def test_a_least_length_keeps_a_long_run_that_the_view_cuts(rng):
    long, short = random_dna(rng, 900), random_dna(rng, 300)
    plot = seqpat.dotplot(
        long + short, long + "N" + short, window=30, stringency=30, min_length=500
    )
    assert np.isfinite(plot.at("x=401-450,y=401-450").pixels(50, 50)).sum() == 50
    assert not len(plot.at("x=1001-1050,y=1001-1050").matches)


def test_a_view_keeps_the_order_and_the_flips_of_the_whole(rng):
    a = random_dna(rng, 6000)
    draft = {"last": a[4000:], "first": reverse_complement(a[:2000]), "middle": a[2000:4000]}
    runs = seqpat.dotplot(a, draft, order=True, view="x=1501-2500,y=1501-2500,w=30,s=30").matches
    assert naive.rows(runs) == [
        ("a", 1486, 2000, "first", 1486, 2000, "+", 30),
        ("a", 2000, 2515, "middle", 0, 515, "+", 30),
    ]
    assert runs["b_flipped"].tolist() == [1, 0]


@pytest.mark.parametrize(
    "view", ["x=5-1", "x=1-999", "z=1", "s=5", "w=5,s=nan", "matrix=/etc/passwd", "mask=a.bed"]
)
def test_a_view_that_makes_no_sense_is_refused(view):
    with pytest.raises(seqpat.OptionError):
        seqpat.dotplot("ACGTTGCA" * 5, view=view)


@pytest.mark.parametrize("options", [{}, {"translate": True}, {"matrix": "NUC.4.4"}])
@pytest.mark.parametrize("seed", range(6))
def test_the_windows_of_a_run_all_pass_and_the_best_is_its_score(seed, options):
    rng = np.random.default_rng(seed)
    a = records(rng)
    cut = {"threshold": 8} if options else {"stringency": 4}
    plot = seqpat.dotplot(a, a if seed % 2 else records(rng), window=6, **cut, **options)
    runs = plot.matches
    counts = window_counts(plot.cells, 6, runs)
    scores = np.split(window_scores(plot.cells, plot.filter, runs), np.cumsum(counts)[:-1])
    assert [each.max() for each in scores] == runs["score"].tolist()
    assert min(each.min() for each in scores) >= plot.threshold


@pytest.fixture
def indels(rng):
    """B holds 3,000 bases of A, less 7 and with 12 more, on the other strand."""
    a = random_dna(rng, 5000)
    copy = a[1000:2000] + a[2007:3000] + random_dna(rng, 12) + a[3000:4000]
    return a, "N" * 500 + reverse_complement(mutated(rng, copy, 0.95)) + "N" * 300


def check_trace(trace, a, b):
    ((_, a_start, a_end, _, b_start, b_end, strand, _),) = naive.rows(trace.match)
    assert [a_start, a_end, b_start, b_end] == pytest.approx([1000, 4000, 500, 3505], abs=12)
    assert (strand, trace.match["identity"][0]) == ("-", pytest.approx(0.945, abs=0.012))
    rows, (x, y), _ = trace.columns(10_000)
    top, bottom = (seqpat.DNA.decode(row[row != GAP]) for row in rows)
    assert (top, bottom) == (a[x:a_end], reverse_complement(b[b_start:y]))
    assert (rows == GAP).sum(axis=1).tolist() == [12, 7]
    assert trace.identity == ((rows[0] == rows[1]).sum(), rows.shape[1])
    assert trace.columns(100)[0].shape[1] == 100


def test_a_click_on_a_dot_gives_the_gapped_alignment(indels):
    plot = seqpat.dotplot(*indels, window=40, stringency=30)
    check_trace(trace_dots(plot.at("x=1500-1510,y=2990-3020")), *indels)
    assert trace_dots(plot.at("x=100-110,y=2990-3020")) is None


def test_a_click_on_a_block_gives_the_same(indels):
    a, b = (seqpat.sequences([text]) for text in indels)
    blocks, box = Mapper(a).map(b), ((1500, 1510), (2990, 3020))
    check_trace(trace_block(blocks, Cells(a, b), box, True), *indels)
    assert trace_block(blocks, Cells(a, b), box, False) is None
    part = blocks.within((1500, 1600), (0, 2950))
    assert [*part.in_a, *part.in_b] == [1555, 1600, 2905, 2950]


def test_a_translated_click_aligns_amino_acids_across_a_gap():
    gene, protein = "ATGGCTTGGAAATTTCATTGCGATCCGTATAACCAGCGT", "MAWKFHCDPYNQR"
    a = "N" * 31 + reverse_complement(gene + "GGTGGT" + gene) + "N" * 9
    plot = seqpat.dotplot(a, protein * 2, window=8, stringency=8, translate=True)
    trace = trace_dots(plot.at("x=90-100,y=5-8"))
    rows, borders, _ = trace.columns(100)
    assert seqpat.PROTEIN.decode(rows[0]) == f"{protein}GG{protein}"
    assert ((rows[1] == GAP).sum(), borders) == (2, [115, 0])
