import itertools
import subprocess

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA, packaged, program
from seqpat import find
from seqpat.core import Motif
from seqpat.patterns import edits, haystack, mismatches
from tests.distance.naive import mutated, random_text
from tests.patterns import naive
from tests.patterns.naive import rows


@pytest.fixture(params=[pytest.param("scan", marks=pytest.mark.kernel), "seeds", "everywhere"])
def each_filter(request, monkeypatch):
    """Make one filter seem the quickest."""
    monkeypatch.setattr(mismatches, "_loading", lambda: 1e18 * (request.param == "everywhere"))
    monkeypatch.setattr(mismatches, "_PER_SCAN", 1e9 * (request.param == "seeds"))
    monkeypatch.setattr(mismatches, "spans", lambda size, _: haystack.spans(size, 97))


def planted(rng, pattern, edits, count=4):
    """Records with rough copies of the pattern on both strands, at their ends too."""
    plain = "".join(rng.choice(list(naive.IUPAC[letter])) for letter in pattern)
    copies = [plain, naive.reverse_complement(plain)]
    parts = [mutated(rng, copies[k % 2], rng.integers(edits + 1), "ACGTNR") for k in range(count)]
    spaced = "".join(part + random_text(rng, rng.integers(150)) for part in parts)
    half = len(plain) // 2
    return [spaced + plain, "", plain[half:] + "N" * 9 + plain[:half], plain[half:], plain[1:]]


@pytest.mark.parametrize("circular", [False, True])
def test_mismatches(rng, each_filter, circular):
    for length, most in [(1, 0), (4, 1), (9, 0), (12, 2), (20, 2), (23, 4), (41, 1), (70, 9)]:
        patterns = [random_text(rng, length + k, "ACGT" * 5 + "RYN") for k in range(3)]
        texts = [t for pattern in patterns for t in planted(rng, pattern, 2)]
        found = find(patterns, texts, mismatches=most, circular=circular, alphabet="dna")
        for k, pattern in enumerate(patterns):
            expected = naive.on_both_strands(naive.with_mismatches, pattern, texts, most, circular)
            own = found[found["pattern_number"] == k]
            assert rows(own, "record", "start", "end", "mismatches", "strand") == expected


@pytest.mark.kernel
@pytest.mark.parametrize("stretch", [1, 7, 1 << 18])
def test_edits(rng, monkeypatch, stretch):
    monkeypatch.setattr(edits, "_STRETCH", stretch)
    for length, most in [(2, 1), (7, 2), (20, 3), (32, 6), (33, 2), (64, 9), (65, 17), (130, 12)]:
        pattern = random_text(rng, length, "ACGT" * 5 + "RYN")
        texts = planted(rng, pattern, most // 2 + 1, 3)
        found = find(pattern, texts, edits=most, alphabet="dna")
        expected = naive.on_both_strands(naive.with_edits, pattern, texts, most)
        assert rows(found, "record", "start", "end", "edits", "strand") == expected


@pytest.mark.kernel
@pytest.mark.parametrize("symbols", [20, 60, 400])
def test_larger_alphabets(rng, symbols):
    alphabet = seqpat.Alphabet(map(str, range(symbols)))
    pattern = list(map(str, rng.integers(symbols, size=9)))
    alike = [str((int(word) + 32) % symbols) for word in pattern]  # the filters cannot tell these
    stream = list(map(str, rng.integers(symbols, size=300))) + alike + pattern
    stream += [*pattern[:4], "0", *pattern[4:], *pattern[:3], alike[3], *pattern[4:]]
    form, sequence = [{word} for word in pattern], seqpat.sequence(stream, alphabet=alphabet)
    found = find(pattern, sequence, mismatches=2)
    assert rows(found, "start", "end", "mismatches") == list(naive.with_mismatches(form, stream, 2))
    found = find(pattern, sequence, edits=2)
    assert rows(found, "start", "end", "edits") == sorted(naive.with_edits(form, stream, 2))
    assert found["match"][0] == " ".join(pattern)


@pytest.mark.kernel
@pytest.mark.parametrize("option", ["mismatches", "edits"])
def test_no_site_is_lost_between_lanes_chunks_or_tasks(rng, option):
    pattern = "GATTACAGGCTTAACCGTAG"
    unit = pattern.replace("GGC", "GTC") + "C" * 17
    found = find(pattern, unit * 60_000, threads=2, **{option: 2})
    np.testing.assert_array_equal(found["start"], np.arange(60_000) * len(unit))
    assert set(rows(found, option, "match")) == {(1, unit[:20])}


@pytest.mark.kernel
def test_more_mismatches_than_a_byte_holds(rng, monkeypatch):
    monkeypatch.setattr(mismatches, "_loading", int)
    pattern, rest = random_text(rng, 2000), random_text(rng, 3000)
    texts = [rest + "N" * wrong + pattern[wrong:] for wrong in (600, 601)]
    found = find(pattern, texts, mismatches=600)
    assert rows(found, "record", "start", "mismatches") == [(0, 3000, 600)]


def test_edits_across_the_origin(rng):
    pattern, rest = random_text(rng, 24), random_text(rng, 100)
    ring = pattern[:9] + pattern[10:] + rest
    for turn in range(30):
        found = find(pattern, ring[turn:] + ring[:turn], edits=3, circular=True)
        start = -turn % len(ring)
        assert rows(found, "start", "end", "edits", "match") == [(start, start + 23, 1, ring[:23])]


def test_anchors_with_edits():
    texts = ["GGATTACACC", "CCCGATTACA", "GATTACAT"]
    keys, options = ("record", "start", "end", "edits"), {"edits": 1, "strand": "forward"}
    assert rows(find("<GATTACA", texts, **options), *keys) == [(0, 0, 8, 1), (2, 0, 7, 0)]
    assert rows(find("GATTACA>", texts, **options), *keys) == [(1, 3, 10, 0), (2, 0, 8, 1)]
    assert rows(find("^GATTACA$", texts, **options), *keys) == [(2, 0, 8, 1)]


def test_edits_keep_every_exact_hit():
    assert find("AAAA", "CCAAAAAACC", edits=1)["start"].tolist() == [2, 3, 4]


@pytest.mark.kernel
@pytest.mark.parametrize("background", [None, "input"])
def test_weight_matrices(rng, background):
    counts = rng.integers(0, 4, (6, 4)) ** 3 + np.eye(6, 4)
    letters = random_text(rng, 3000, "AAACGTT" * 9 + "N")
    shares = np.array([letters.count(c) + 1 if background else 1 for c in "ACGT"])
    shares = (shares + shares[::-1]) / shares.sum() / 2
    odds = (counts + 0.1 * shares) / (counts.sum(axis=1, keepdims=True) + 0.1) / shares
    words = np.array(list(itertools.product(range(4), repeat=6)))
    scores = np.rint(100 * np.log2(odds))[range(6), words].sum(axis=1)
    chances = shares[words].prod(axis=1)
    table = {
        "".join("ACGT"[c] for c in w): (s / 100, chances[scores >= s].sum())
        for w, s in zip(words, scores, strict=True)
    }
    expected = []
    for start in range(len(letters)):
        word = (letters * 2)[start : start + 6]
        if "N" not in word:
            word = max(word, naive.reverse_complement(word), key=table.get)
            expected += [(start, word, *table[word])] * bool(table[word][1] <= 0.01)
    found = find(Motif(counts), letters, pvalue=0.01, background=background, circular=True)
    assert len(expected) > 20
    assert rows(found, "start", "match", "score") == [row[:3] for row in expected]
    np.testing.assert_allclose(found["pvalue"], [row[3] for row in expected])


def emboss(tool, path, pattern, most, *more):
    words = [program(tool), path, "-pattern", pattern, "-pmismatch", most, *more]
    words += ["-rformat", "excel", "-stdout", "-auto"]
    lines = subprocess.run(map(str, words), capture_output=True, text=True, check=True).stdout
    best = {}
    for name, start, end, *_, wrong in (line.split("\t") for line in lines.splitlines()):
        if start != "Start":
            key, wrong = (name, int(start) - 1, int(end)), int(wrong.replace(".", "0"))
            best[key] = min(best.get(key, wrong), wrong)
    return sorted((*key, wrong) for key, wrong in best.items())


@pytest.mark.parametrize(
    ("pattern", "most"),
    [
        ("GAATTC", 0),
        ("GGNCC", 0),
        ("RGCGCYTW", 1),
        ("TTGACAN(15,19)TATAAT", 2),
        ("[CG](5)TG{A}N(1,5)C", 0),
        ("<GGGCGG", 1),
        ("ACGGTCAGTTCAGGAT", 5),
    ],
)
def test_equal_to_fuzznuc(pattern, most):
    expected = emboss("fuzznuc", DATA / "lambda.fa", pattern, most, "-complement")
    found = find(pattern, seqpat.read(DATA / "lambda.fa"), mismatches=most)
    assert rows(found, "start", "end", "mismatches") == [row[1:] for row in expected] != []


@pytest.mark.parametrize(
    ("pattern", "most"),
    [
        ("N-{P}-[ST]-{P}", 0),
        ("[AG]-x(4)-G-K-[ST]", 1),
        ("C-x(2,4)-C-x(3)-[LIVMFYWC]", 0),
        ("<M-x(0,2)-[ST]-K", 1),
        ("K-x(0,2)-L>", 0),
        ("W-x(0,2)-H-C-M", 1),
    ],
)
def test_equal_to_fuzzpro(tmp_path, pattern, most):
    proteins = seqpat.read(packaged("swissprot"))
    seqpat.write(proteins, tmp_path / "p.fa")
    found = sorted(
        rows(find(pattern, proteins, mismatches=most), "name", "start", "end", "mismatches")
    )
    assert found == emboss("fuzzpro", tmp_path / "p.fa", pattern, most) != []


def test_sites_agree_with_sassy():
    sassy = pytest.importorskip("sassy")
    genome, pattern = str(seqpat.read(DATA / "lambda.fa")[0]), "GCTGGCGCTGGAAG"
    ends = sassy.Searcher("dna", rc=False).search_all(pattern.encode(), genome.encode(), 3)
    theirs = {(match.text_end, match.cost) for match in ends}
    ours = rows(find(pattern, genome, edits=3, strand="forward"), "end", "edits")
    assert len(ours) > 20
    assert set(ours) <= theirs
    assert all(any(abs(end - e) <= cost + d and d <= cost for e, d in ours) for end, cost in theirs)
