from dataclasses import replace

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import packaged
from seqpat import DNA, Sequence, SequenceSet, align, search
from seqpat.searching import scan
from tests.alignment.naive import mutate


def planted(rng, query, length, count):
    """Worn copies and pieces of copies, on either strand, some of them side by side."""
    parts = []
    for _ in range(count):
        copy = mutate(rng, query[rng.integers(len(query) // 2) :], rng.uniform(0, 0.12))
        parts += [rng.integers(4, size=rng.choice([0, length // count]))]
        parts += [copy if rng.random() < 0.5 else 3 - copy[::-1]]
    return np.concatenate([*parts, rng.integers(4, size=50)]).astype(np.uint8)


def naive_copies(query, text, least):
    """The best alignment on either strand, and then the same on each side of it."""
    if not len(text) or (best := align(query, text, mode="local", strand="both")).score < least:
        return []
    before, after = text[: best.b_start - text.offset], text[best.b_end - text.offset :]
    own = (best.score, best.b_start, best.b_end)
    return [*naive_copies(query, before, least), own, *naive_copies(query, after, least)]


@pytest.mark.kernel
@pytest.mark.parametrize("length", [2000, 60_000, 600_000])
def test_copies_are_those_of_repeated_alignment(rng, length):
    for _ in range(3):
        query = Sequence(rng.integers(4, size=150), DNA)
        text = Sequence(planted(rng, query.codes, length, 12), DNA)
        hits = search(query, text, evalue=1e-4, composition=False)
        hits = hits[hits["score"] >= 50]
        hits = hits[hits["b_start"].argsort()]
        expected = np.array(naive_copies(query, text, 50))
        found = np.column_stack([hits[key] for key in ("score", "b_start", "b_end")])
        assert found[:, 0].tolist() == expected[:, 0].tolist()
        assert abs(found - expected).max() < 8  # equally good ends
        assert (hits["b_start"][1:] >= hits["b_end"][:-1]).all()


def test_a_long_record_gives_the_same_hits_in_pieces(rng, monkeypatch):
    queries = SequenceSet.of(Sequence(rng.integers(4, size=n), DNA) for n in (60, 400))
    text = Sequence(np.concatenate([planted(rng, q.codes, 10**5, 80) for q in queries]), DNA)
    in_pieces = search(queries, text, threads=2)
    monkeypatch.setattr(scan, "_LONG", 1 << 30)
    assert list(in_pieces) == list(search(queries, text, threads=1))
    assert len(in_pieces) > 130


def test_the_limit_counts_for_each_record_and_strand(rng):
    query = Sequence(rng.integers(4, size=150), DNA)
    texts = SequenceSet.of(Sequence(planted(rng, query.codes, 5000, 14), DNA) for _ in range(2))
    hits = search(query, texts, max_per_record=1, composition=False)
    assert sorted(zip(hits["b_record"], hits["strand"], hits["score"], strict=True)) == [
        (k, sign, align(one, text, mode="local", strand="forward").score)
        for k, text in enumerate(texts)
        for sign, one in (("+", query), ("-", query.reverse_complement()))
    ]
    assert len(search(query, texts, max_per_record=2)) == 8


def test_a_records_best_hit_is_that_of_highest_score(rng):
    query = np.concatenate([rng.integers(4, size=100), np.tile([0, 1], 30)])
    text = np.concatenate([query[:100], 3 - query[:100], rng.integers(4, size=500), query[40:]])
    inputs = Sequence(query, DNA), Sequence(text, DNA)
    every = search(*inputs, strand="forward")
    assert every["score"][0] < every["score"][1]
    assert list(search(*inputs, strand="forward", max_per_record=1)) == [every[1]]


def test_a_copy_across_the_origin_comes_once(rng):
    query, rest = rng.integers(4, size=200), rng.integers(4, size=30_000)
    circle = Sequence(np.concatenate([query[80:], rest, query, rest[:99], query[:80]]), DNA)
    hits = search(Sequence(query, DNA), replace(circle, circular=True), evalue=1e-6)
    assert list(zip(hits["b_start"], hits["b_end"], strict=True)) == [
        (30_120, 30_320),
        (len(circle) - 80, len(circle) + 120),
    ]


def test_a_16s_gene_finds_the_seven_operons_of_e_coli():
    genome = seqpat.read(packaged("mg1655"))[0]
    hits = search(genome[223_770:225_312], genome)
    assert sorted(hits["strand"]) == [*"+++++--"]
    assert (hits["identity"] > 0.98).all()


def test_hits_in_text_show_their_lines_and_words(cli, file):
    filler = [" ".join(f"w{line}x{k}" for k in range(9)) for line in range(40)]
    phrase = "to be or not to be that is the question"
    filler[4], filler[30] = phrase, phrase.replace("be that", "be\nthat")
    paths = file(phrase, "phrase.txt"), file("\n".join(filler), "book.txt")
    head, *rows = (
        r.split("\t") for r in cli("search", *paths, "--symbols", "words").stdout.splitlines()
    )
    shown = [[row[head.index(k)] for k in ("b_first_line", "b_last_line", "match")] for row in rows]
    assert shown == [["5", "5", phrase], ["31", "32", phrase]]
