"""The figures of a comparison, on genomes whose differences are known."""

import io

import numpy as np
import pytest
from matplotlib.text import Text

import seqpat
from seqpat import plot
from seqpat.plot.synteny import Pieces, Row, arrange, ribbons_of

RNG = np.random.default_rng(15)
PIXEL, WINDOW = 50, 2000


def dna(length):
    return "".join(RNG.choice(list("ACGT"), length))


def other_strand(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


def inverted(text, start, end):
    return text[:start] + other_strand(text[start:end]) + text[end:]


def mutated(text, count):
    letters = list(text)
    for k in np.linspace(500, len(text) - 500, count).astype(int):
        letters[k] = other_strand(letters[k])
    return "".join(letters)


def laid_out(*genomes):
    result = seqpat.compare(*genomes)
    links = [Pieces.of(result.between(k, k + 1), PIXEL) for k in range(len(genomes) - 1)]
    rows = arrange(result.genomes, links)
    return rows, [ribbons_of(each, *rows[k : k + 2], PIXEL, WINDOW) for k, each in enumerate(links)]


def assert_straight(band, length):
    pieces = band.pieces
    assert not band.moved.any() and not pieces.reverse.any()
    assert abs(pieces.spans[:, 0] - pieces.spans[:, 1]).max() < 2 * PIXEL
    assert pieces.sizes.sum() == pytest.approx(length, rel=0.01)


def texts(ax):
    return [text.get_text() for text in ax.figure.findobj(Text)]


A, B = dna(60_000), dna(25_000)


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("start", [0, 700, 21_000, 59_000])
def test_another_start_or_strand_is_no_rearrangement(start, flip):
    circle = A[start:] + A[:start]
    rows, bands = laid_out(A, other_strand(circle) if flip else circle, A)
    for band in bands:
        assert_straight(band, len(A))
    assert set(rows[1].flipped) == {flip} and not rows[2].flipped.any()
    assert rows[1].origins.tolist() == [start] * bool(start) and not len(rows[2].origins)


def test_chromosomes_follow_the_row_above():
    shuffled = {"plasmid": dna(3000), "two": other_strand(B), "one": A[9000:] + A[:9000]}
    rows, _ = laid_out({"one": A, "two": B}, shuffled)
    assert rows[1].records[np.argsort(rows[1].lefts)].tolist() == [2, 2, 1, 0]
    assert rows[1].flipped.tolist() == [False, True, False, False]


def test_chromosomes_that_are_fused_higher_up_still_rotate():
    turned = {"one": A[9000:] + A[:9000], "two": B[4000:] + B[:4000]}
    _, bands = laid_out(A + B, {"one": A, "two": B}, turned)
    assert_straight(bands[1], len(A + B))


def draft():
    circle = A[1500:] + A[:1500]  # so that a contig runs across the origin
    contigs = [circle[k : k + 4000] for k in RNG.permutation(range(0, len(A), 4000))]
    return {f"c{k}": other_strand(c) if k % 2 else c for k, c in enumerate(contigs)}


@pytest.mark.parametrize("place", range(3))
def test_a_draft_lies_straight_wherever_it_stands(place, monkeypatch):
    monkeypatch.setattr("seqpat.plot.synteny._FEW", 5)
    genomes = [A, A]
    genomes.insert(place, draft())
    for band in laid_out(*genomes)[1]:
        assert_straight(band, len(A))


def test_a_contig_that_the_row_above_lacks_follows_the_row_below():
    phage = dna(5000)
    contigs = {"phage": other_strand(phage), "right": A[30_000:], "left": A[:30_000]}
    rows, bands = laid_out(A, contigs, A[:30_000] + phage + A[30_000:])
    assert np.argsort(rows[1].lefts).tolist() == [2, 0, 1] and rows[1].flipped[0]
    assert not bands[1].moved.any() and not bands[1].pieces.reverse.any()


@pytest.mark.parametrize("span", [(20_000, 20_400), (5000, 20_000), (6000, 44_000)])
def test_an_inversion_is_drawn_where_it_is_and_on_top(span):
    rows, (band,) = laid_out(A, inverted(A, *span))
    assert not rows[1].flipped.any() and not len(rows[1].origins)
    turned = band.pieces.spans[band.pieces.reverse]
    assert (turned.min(), turned.max()) == pytest.approx(span, abs=20)
    assert band.pieces.reverse[-len(turned) :].all()


def test_only_what_was_moved_is_marked():
    _, (band,) = laid_out(A, A[:10_000] + A[14_000:40_000] + A[10_000:14_000] + A[40_000:])
    assert np.flatnonzero(band.moved).tolist() == [len(band.moved) - 1]
    expected = [10_000, 14_000, 36_000, 40_000]
    assert band.pieces.spans[-1].ravel().tolist() == pytest.approx(expected, abs=20)


def test_a_short_match_is_drawn_if_it_is_all_there_is():
    _, (band,) = laid_out(A, A[30_000:30_200])
    assert band.pieces.spans.tolist() == [[[30_000, 30_200], [0, 200]]]


def test_shade_follows_local_identity():
    _, (band,) = laid_out(A, A[:30_000] + mutated(A[30_000:], 1450))
    starts, identity = band.pieces.spans[:, 0, 0], band.pieces.identity
    assert (identity[starts < 27_000] == 1).all()
    assert identity[(starts > 31_000) & (starts < 56_000)] == pytest.approx(0.95, abs=0.002)


def test_what_is_collinear_below_a_pixel_merges():
    starts = np.arange(0, 600_000, 30)
    spans = np.stack([np.column_stack([starts, starts + 20])] * 2, 1)
    pieces = Pieces(spans, starts < 0, np.full((len(starts), 2), 20))
    row = Row.as_written(seqpat.compare(A * 10, "ACGT").genomes[0])
    assert len(ribbons_of(pieces, row, row, 500, 40_000).pieces) == 10


def test_names_are_text_and_what_was_done_is_said():
    genomes = {"$a_1$": A}, {"b": other_strand(A[9000:] + A[:9000])}, {"c": dna(40_000)}
    ax = plot.draw(seqpat.compare(*genomes))
    plot.save(ax, svg := io.BytesIO(), format="svg")
    assert [label.get_text() for label in ax.get_yticklabels()] == ["$a_1$", "b", "c"]
    said = {"flipped", "▾ first base", "nothing aligns", "100.00% identity\n100.0% aligned"}
    assert said <= set(texts(ax)) and "moved" not in texts(ax)
    assert b">$a_1$<" in svg.getvalue()


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("all_pairs", [False, True])
def test_genomes_with_nothing_in_common_are_still_named(count, all_pairs):
    genomes = [{f"g{k}": dna(2000)} for k in range(count)]
    ax = plot.draw(seqpat.compare(*genomes, all_pairs=all_pairs), dpi=50)
    plot.save(ax, io.BytesIO(), format="png")
    assert all(f"g{k}" in " ".join(texts(ax)) for k in range(count))


def test_two_genomes_are_a_dot_plot_that_says_how_alike_they_are():
    ax = plot.draw(seqpat.compare({"x": A}, {"y": mutated(A, 72) + B}))
    assert "x against y: 99.88% identity, 100.0% aligned" in texts(ax)


def test_close_identities_read_differently_and_high_is_dark():
    ax = plot.draw(seqpat.compare(A, mutated(A, 72), mutated(A, 2), B, all_pairs=True))
    first_row = ax.texts[:4]
    assert [text.get_text() for text in first_row] == ["100.000", "99.880", "99.997", "none"]
    assert [text.get_color() == "white" for text in first_row] == [True, False, True, False]
