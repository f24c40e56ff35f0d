import numpy as np
import pytest

from seqpat import DNA, compare
from tests.genomes.made import bases, genome, turned, worn

X = bases(np.random.default_rng(1), 60_000)
NEW, REPEAT = bases(np.random.default_rng(2), 1500), bases(np.random.default_rng(3), 1500)
GAP = np.full(400, DNA.index["N"], np.uint8)

CASES = {
    "deletion": ([X[:9000], X[9300:]], [("deletion", 9000, 9300, 300)]),
    "long deletion": ([X[:9000], X[39_000:]], [("deletion", 9000, 39_000, 30_000)]),
    "insertion": ([X[:9000], NEW, X[9000:]], [("insertion", 9000, 9000, 1500)]),
    "replacement": (
        [X[:9000], NEW, X[11_000:]],
        [("insertion", 9000, 9000, 1500), ("deletion", 9000, 11_000, 2000)],
    ),
    "a stretch that has only diverged": ([X[:9000], NEW[:300], X[9310:]], []),
    "tandem copy": ([X[:9200], X[9000:]], [("duplication", 9000, 9200, 200)]),
    "two more tandem copies": (
        [X[:9600], X[9000:9600], X[9000:]],
        [("duplication", 9000, 9600, 1200)],
    ),
    "distant copy": (
        [X[:9000], turned(X[40_000:43_000]), X[9000:]],
        [("duplication", 40_000, 43_000, 3000)],
    ),
    "inversion": (
        [X[:9000], turned(X[9000:9400]), X[9400:]],
        [("inversion", 9000, 9400, 400)],
    ),
    "nested inversions": (
        [X[:9000], turned(X[20_000:24_000]), X[12_000:20_000], turned(X[9000:12_000]), X[24_000:]],
        [("inversion", 9000, 24_000, 15_000), ("inversion", 12_000, 20_000, 8000)],
    ),
    "translocation": (
        [X[:9000], X[12_000:40_000], X[9000:12_000], X[40_000:]],
        [("translocation", 9000, 12_000, 3000)],
    ),
    "an insertion with a scaffold's gap in it": (
        [X[:9000], NEW[:700], GAP, NEW[700:], X[9000:]],
        [("insertion", 9000, 9000, 1900)],
    ),
    "inversions side by side": (
        [X[:9000], turned(X[9000:11_000]), turned(X[11_000:14_000]), X[14_000:]],
        [("inversion", 9000, 11_000, 2000), ("inversion", 11_000, 14_000, 3000)],
    ),
    "a scaffold's gap": ([X[:9000], GAP, X[9100:]], []),
}


def check(found, expected):
    rows = found.structure
    assert sorted(rows["kind"]) == sorted(kind for kind, *_ in expected)
    for kind, *numbers in expected:
        own = np.column_stack([rows[key] for key in ("start", "end", "length")])
        assert abs(own[rows["kind"] == kind] - numbers).max(axis=1).min() <= 25


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("form", ["as it is", "other strand", "other start"])
def test_each_kind_is_found_however_the_genome_is_written(rng, case, form):
    parts, expected = CASES[case]
    codes = np.concatenate(parts)
    codes = np.where((codes < 4) & (rng.random(len(codes)) < 0.01), codes ^ 2, codes)
    codes = {"other strand": turned(codes), "other start": np.roll(codes, 7000)}.get(form, codes)
    check(compare(genome(X), genome(codes)), expected)


def test_a_transposon_lost_here_and_gained_there_has_not_moved(rng):
    copies = [worn(rng, REPEAT, 0.02) for _ in range(4)]
    a = [X[:9000], copies[0], X[9000:20_000], copies[1], X[20_000:30_000], copies[2], X[30_000:]]
    b = [
        X[:20_000],
        copies[1],
        X[20_000:30_000],
        copies[2],
        X[30_000:50_000],
        copies[3],
        X[50_000:],
    ]
    assert compare(genome(a), genome(b)).structure["kind"].tolist() == ["deletion", "insertion"]


def test_an_inversion_across_either_origin_is_one():
    other = np.roll(np.concatenate([X[:10_000], turned(X[10_000:15_000]), X[15_000:]]), -12_000)
    check(compare(genome(X), genome(other)), [("inversion", 10_000, 15_000, 5000)])
    check(compare(genome(other), genome(X)), [("inversion", 58_000, 63_000, 5000)])


def test_most_of_a_line_may_be_inverted():
    other = genome([X[:5000], turned(X[5000:55_000]), X[55_000:]])
    check(compare(genome(X), other), [("inversion", 5000, 55_000, 50_000)])


def test_a_deletion_at_the_genomes_origin_is_on_its_own_record():
    found = compare(genome(X, NEW), genome([X[25_000:], X[:20_000]], NEW))
    check(found, [("deletion", 20_000, 25_000, 5000)])
    assert found.structure["b_name"].tolist() == ["r0"]


def test_a_plasmid_that_has_gone_into_the_chromosome():
    found = compare(genome(X, NEW), genome([X[:9000], NEW, X[9000:]]))
    check(found, [("translocation", 0, 1500, 1500)])


def test_contigs_are_no_rearrangement_on_either_side():
    draft = genome(turned(X[30_000:45_000]), X[:12_000], X[46_000:], turned(X[12_500:30_000]))
    other = genome(X[20_000:50_000], turned(X[:19_000]), X[50_000:])
    for pair in ((genome(X), draft), (draft, genome(X)), (draft, other)):
        check(compare(*pair), [])


def test_an_inversion_of_which_two_contigs_each_show_a_side_is_one():
    inverted = np.concatenate([X[:20_000], turned(X[20_000:30_000]), X[30_000:]])
    draft = genome(inverted[:25_000], inverted[25_000:])
    check(compare(genome(X), draft), [("inversion", 20_000, 30_000, 10_000)])


def test_a_piece_on_another_chromosome():
    b = genome([X[:9000], X[14_000:30_000]], [X[9000:14_000], X[30_000:]])
    found = compare(genome(X[:30_000], X[30_000:]), b)
    check(found, [("translocation", 9000, 14_000, 5000)])
    assert found.structure["b_name"].tolist() == ["r1"]


@pytest.mark.parametrize("start", [0, 1, 7, 500, 20_000])
def test_a_circle_has_no_seam(start):
    other = X.copy()
    other[[1, -1, 20_000]] ^= 1
    found = compare(genome(X, circular=True), genome(turned(np.roll(other, -start)), circular=True))
    assert found.variants["start"].tolist() == [1, 20_000, 59_999]
    assert (found.summary[0]["a_aligned"], found.summary[0]["b_aligned"]) == (1, 1)
    check(found, [])
