import numpy as np
import pytest
from Bio import Align
from Bio.Align import substitution_matrices

import seqpat
from benchmarks.datasets import DATA
from seqpat import DataError, OptionError, close_pairs, distances
from seqpat.distance import count_words, default_metric, metrics
from seqpat.kmers import counts as words
from tests.distance import naive
from tests.distance.naive import mutated, random_text


def table(function, a, b, *args):
    return [[function(x, y, *args) for y in b] for x in a]


def levenshtein(a, b):
    rapidfuzz = pytest.importorskip("rapidfuzz")
    return rapidfuzz.process.cdist(a, b, scorer=rapidfuzz.distance.Levenshtein.distance)


@pytest.mark.kernel
def test_edit_at_word_borders_and_with_unknowns(rng):
    a = [random_text(rng, n, "ACGTN") for n in (0, 1, 63, 64, 65, 128, 130)]
    b = [*a, "NNN", random_text(rng, 40)]
    np.testing.assert_array_equal(distances(a, b, metric="edit"), table(naive.edit, a, b, "N"))


@pytest.mark.kernel
@pytest.mark.parametrize("length", [30, 400, 2500])
def test_edit_bands_widen_until_exact(rng, length):
    root = random_text(rng, length)
    family = [mutated(rng, root, rng.integers(length // 3)) for _ in range(70)]
    family += [root[k:] + root[:k] for k in (5, length // 9, length // 3)]
    family += [root[: length // 2], "", random_text(rng, length)]
    expected = levenshtein(family, family)
    np.testing.assert_array_equal(distances(family, metric="edit"), expected)
    np.testing.assert_array_equal(distances(family[:9], family, metric="edit"), expected[:9])
    for cutoff in (0, length // 20, length // 4):
        found = close_pairs(family, cutoff=cutoff, metric="edit")
        i, j = np.nonzero(np.triu(expected <= cutoff, 1))
        assert (found["a_record"].tolist(), found["b_record"].tolist()) == (list(i), list(j))
        np.testing.assert_array_equal(found["distance"], expected[i, j])


@pytest.mark.kernel
def test_thousands_of_symbols(rng):
    root = rng.integers(5000, size=200)
    rows = [
        list(map(str, np.where(rng.random(200) < 0.6, rng.permutation(5000)[:200], root)))
        for _ in range(40)
    ]
    assert seqpat.sequences(rows).codes.dtype == np.uint32
    np.testing.assert_array_equal(distances(rows), levenshtein(rows, rows))
    np.testing.assert_allclose(
        distances(rows, metric="hamming"), table(naive.hamming, rows, rows, ())
    )


def test_long_pairs_go_to_the_aligner(rng, monkeypatch):
    texts = [random_text(rng, n, "ACGTN") for n in (50, 70, 90)]
    expected = distances(texts, metric="edit", normalize=True)
    assert expected[0, 1] == naive.edit(*texts[:2], "N") / 70
    monkeypatch.setattr(metrics, "_LONGEST_TABLE", 10)
    np.testing.assert_array_equal(distances(texts, metric="edit", normalize=True), expected)


@pytest.mark.kernel
@pytest.mark.parametrize(("letters", "unknown"), [("01?", "?"), ("ACGTRN-", "N-")])
@pytest.mark.parametrize("length", [1, 3, 64, 131])
def test_hamming(rng, letters, unknown, length):
    alphabet = "bits" if "0" in letters else "dna"
    a, b = ([random_text(rng, length, letters) for _ in range(n)] for n in (5, 37))
    found = distances(a, b, metric="hamming", alphabet=alphabet)
    np.testing.assert_array_equal(found, table(naive.hamming, a, b, unknown))
    least = length // 2 + 1
    found = distances(
        a, b, shifts=2, shift_step=3, min_overlap=least, alphabet=alphabet, strand="forward"
    )
    np.testing.assert_array_equal(
        found, table(naive.hamming, a, b, unknown, range(-6, 7, 3), least)
    )


def test_hamming_says_when_nothing_remains(caplog):
    found = distances(["01??", "??01", "0111"], normalize=False)
    np.testing.assert_array_equal(found, [[0, np.nan, 0], [np.nan, 0, 1], [0, 1, 0]])
    assert "1 pair has no distance: no position known in both" in caplog.text
    with pytest.raises(DataError, match="'a1' has 3 symbols and 'a2' has 2"):
        distances(["010", "01"], metric="hamming")


@pytest.mark.parametrize("k", [1, 3, 27, 28, 40])
@pytest.mark.parametrize("canonical", [False, True])
def test_word_counts(rng, monkeypatch, k, canonical):
    monkeypatch.setattr(words, "_STEP", 37)
    root = random_text(rng, 150)
    texts = ["", root, "AC", naive.reverse_complement(root), "", mutated(rng, root, 3, "NR"), ""]
    rings = [k % 2 == 1 for k in range(len(texts))]
    records = [
        seqpat.sequence(t, alphabet="dna", circular=c) for t, c in zip(texts, rings, strict=True)
    ]
    found = count_words(seqpat.sequences(records), k, canonical=canonical)
    names = found.spelled()
    for row, text, ring in zip(found.to_scipy().toarray(), texts, rings, strict=True):
        assert {w: n for w, n in zip(names, row, strict=True) if n} == naive.words(
            text, k, canonical, ring
        )


def test_new_sequences_take_the_columns_of_known_ones():
    known, new = (count_words(seqpat.sequences(texts), 2) for texts in (["ACGT"], ["TT", "GTGTAC"]))
    assert new.like(known).spelled() == ["AC", "CG", "GT"]
    assert new.like(known).to_scipy().toarray().tolist() == [[0, 0, 0], [1, 0, 2]]


@pytest.mark.kernel
@pytest.mark.parametrize("metric", ["jaccard", "cosine"])
def test_word_metrics(rng, metric):
    root = random_text(rng, 120)
    b = [mutated(rng, root, 6, "ACGTN") + "AAAAA" for _ in range(70)] + ["A" * 300, "AC"]
    a = [*b[-4:], random_text(rng, 100), naive.reverse_complement(root)]
    for strand in (None, "forward"):
        rows, columns = ([naive.words(t, 5, strand is None) for t in texts] for texts in (a, b))
        expected = [[naive.by_words(metric, x, y, 5) for y in columns] for x in rows]
        found = distances(a, b, metric=metric, word=5, strand=strand)
        np.testing.assert_allclose(found, expected, atol=1e-12)


def test_mash_estimates_divergence_from_a_sample(rng):
    codes = rng.integers(4, size=200_000)
    changed = (codes + (rng.random(len(codes)) < 0.02) * rng.integers(1, 4, len(codes))) % 4
    pair = [seqpat.Sequence(c, seqpat.DNA) for c in (codes, changed)]
    for sample in (1, 20):
        assert distances(pair, word=21, word_sample=sample)[0, 1] == pytest.approx(0.02, abs=0.002)
    assert len(count_words(seqpat.sequences(pair[:1]), 21, sample=20).keys) == pytest.approx(
        1e4, 0.05
    )


def test_identity_and_cost_follow_the_alignment():
    globins = seqpat.read(DATA / "globins.fa")
    aligner = Align.PairwiseAligner(open_gap_score=-12, extend_gap_score=-1)
    aligner.substitution_matrix = substitution_matrices.load("BLOSUM62")
    scores = np.array(table(aligner.score, *[list(map(str, globins))] * 2))
    own = scores.diagonal()
    np.testing.assert_array_equal(
        distances(globins, metric="cost"), (own + own[:, None]) / 2 - scores
    )
    counts = aligner.align(str(globins[0]), str(globins[1]))[0].counts()
    assert distances(globins)[0, 1] == pytest.approx(1 - counts.identities / len(globins[0]))
    assert distances(["", "A"], [""], metric="identity").tolist() == [[0], [1]]


def test_cyclic_cost_is_the_best_rotation(rng):
    rings = [random_text(rng, n, "0123") for n in (9, 12, 12, 15)]
    unit = {"match": 0, "mismatch": -1, "gap_open": 1, "gap_extend": 1}
    expected = table(
        lambda a, b: min(naive.edit(a, b[k:] + b[:k]) for k in range(len(b))), rings, rings
    )
    assert distances(rings, alphabet="chain4", circular=True, **unit).tolist() == expected


def test_fit_is_not_mirrored():
    found = distances(["GATTACA", "CCCGATTACACCC"], metric="identity", mode="fit")
    assert found[0, 1] == 0 < found[1, 0]


def test_either_strand(rng):
    a = [random_text(rng, n) for n in (20, 30, 25)]
    b = [naive.reverse_complement(a[1]), a[2], "ACGT"]
    expected = table(
        lambda x, y: min(naive.edit(x, y), naive.edit(x, naive.reverse_complement(y))), a, b
    )
    assert distances(a, b, metric="edit", strand="both").tolist() == expected


def test_gaps_count_only_as_positions():
    assert distances(["AC-GT", "ACG-T"], metric="edit")[0, 1] == 0
    assert distances(["AC-GT", "AGG-T"])[0, 1] == 1 / 3


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (["ACGT", "ACGA"], "divergence"),
        (["AC-T", "ACGA"], "hamming"),
        (["MKVLE", "MKLE"], "identity"),
        (["01?1", "0110"], "hamming"),
        (["011", "0110"], "edit"),
        (["ACGT" * 20_000, "ACGT"], "divergence"),
        (["some text", "more"], "edit"),
    ],
)
def test_default_metric(texts, name):
    assert default_metric(seqpat.sequences(texts)) == name


def test_options_must_suit_the_metric():
    assert distances(["ACGT"], word=3).label == "Mash distance of 3-mers"
    with pytest.raises(OptionError, match="`shifts` goes with `metric` hamming, not edit"):
        distances(["ACGT"], metric="edit", shifts=1)
    with pytest.raises(OptionError, match="`metric` is one of"):
        distances(["ACGT"], metric="euclid")
    assert distances(["MKVLE"], strand="both").label == "1 - identity of global alignment"
    with pytest.raises(TypeError, match="'kmer'"):
        distances(["ACGT"], kmer=3)
