"""Slow, plain references, and random problems to try them on."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
from Bio.Align import PairwiseAligner

from seqpat.core import Alphabet, Scoring

MODES = ("global", "local", "fit", "overlap")


def score(a, b, scoring, mode, banned=()):
    """Gotoh's three matrices, cell by cell. `banned` pairs of positions may not be aligned."""
    opening, extension = scoring.gap_open, scoring.gap_extend
    h = np.zeros((len(a) + 1, len(b) + 1))
    e, f = np.full_like(h, -np.inf), np.full_like(h, -np.inf)
    if mode == "global":
        h[0, 1:] = -opening - extension * np.arange(len(b))
    if mode in ("global", "fit"):
        h[1:, 0] = -opening - extension * np.arange(len(a))
    pairs = scoring.pairs(np.asarray(a, int)[:, None], np.asarray(b, int)[None]) / scoring.scale
    for i, j in banned:
        pairs[i, j] = -np.inf
    for i, j in np.ndindex(len(a), len(b)):
        e[i + 1, j + 1] = max(e[i + 1, j] - extension, h[i + 1, j] - opening)
        f[i + 1, j + 1] = max(f[i, j + 1] - extension, h[i, j + 1] - opening)
        floor = 0 if mode == "local" else -np.inf
        h[i + 1, j + 1] = max(h[i, j] + pairs[i, j], e[i + 1, j + 1], f[i + 1, j + 1], floor)
    ends = {"global": h[-1, -1], "local": h, "fit": h[-1], "overlap": [*h[-1], *h[:, -1]]}
    return np.max(ends[mode])


def biopython(a, b, scoring, mode):
    """Biopython's score. It takes no empty sequence, so those go to the plain reference."""
    if not len(a) or not len(b):
        return score(a, b, scoring, mode)
    aligner = PairwiseAligner(mode="local" if mode == "local" else "global")
    aligner.substitution_matrix = scoring.table / scoring.scale
    aligner.open_gap_score, aligner.extend_gap_score = -scoring.gap_open, -scoring.gap_extend
    if mode in ("fit", "overlap"):
        aligner.end_insertion_score = 0
    if mode == "overlap":
        aligner.end_deletion_score = 0
    return aligner.score(a.astype(np.int32), b.astype(np.int32))


def rescore(a, b, cigar, scoring):
    """The score of a CIGAR, which must use up both code arrays and label each column rightly."""
    total = i = j = 0
    runs = re.findall(r"(\d+)([=XID])", cigar)
    assert "".join(map("".join, runs)) == cigar
    assert all(x[1] != y[1] for x, y in pairwise(runs))
    for digits, kind in runs:
        length = int(digits)
        if kind in "ID":
            total -= scoring.gap_open + (length - 1) * scoring.gap_extend
        else:
            x, y = a[i : i + length], b[j : j + length]
            assert (((x == y) & (x < scoring.alphabet.known)) == (kind == "=")).all()
            total += scoring.pairs(x, y).sum() / scoring.scale
        i, j = i + length * (kind != "D"), j + length * (kind != "I")
    assert (i, j) == (len(a), len(b))
    return total


def spans_suit(mode, spans, a_length, b_length):
    """Whether an alignment leaves out only what its mode lets it."""
    a_start, a_end, b_start, b_end = spans
    whole_a, whole_b = (a_start, a_end) == (0, a_length), (b_start, b_end) == (0, b_length)
    dovetails = 0 in (a_start, b_start) and (a_end == a_length or b_end == b_length)
    return {"global": whole_a and whole_b, "fit": whole_a, "overlap": dovetails, "local": True}[
        mode
    ]


def mutate(rng, codes, rate, symbols=4, longest=3):
    """A copy in which this share of positions starts a change: half substitutions, half indels."""
    parts, done = [], 0
    for place in np.flatnonzero(rng.random(len(codes)) < rate):
        if place >= done:
            parts.append(codes[done:place])
            kind, length = rng.integers(4), rng.integers(1, longest + 1)
            if kind < 2:
                parts.append([(int(codes[place]) + rng.integers(1, symbols)) % symbols])
            elif kind == 2:
                parts.append(rng.integers(symbols, size=length))
            done = place + (1, 1, 0, length)[kind]
    return np.concatenate([*parts, codes[done:]]).astype(codes.dtype)


def random_scoring(rng, factor=1, sizes=(2, 4, 20, 40)):
    """Identity or a lopsided matrix, with gaps from free to dear, linear and affine."""
    size = rng.choice(sizes)
    alphabet = Alphabet([f"s{k}" for k in range(size)], unknown="?")
    extension = rng.choice([0, 0.5, 1, 1, 2, 5]) * factor
    gaps = {"gap_open": extension + rng.choice([0, 1, 5, 11]) * factor, "gap_extend": extension}
    if rng.random() < 0.5:
        match = rng.integers(-1, 6)
        mismatch = match - rng.integers(1, 9)
        return Scoring(alphabet, match=match * factor, mismatch=mismatch * factor, **gaps)
    matrix = rng.integers(-6, 3, (size + 1, size + 1)) + np.diag(rng.integers(4, 9, size + 1))
    return Scoring(alphabet, matrix=matrix * factor, **gaps)


def random_pair(rng, alphabet, longest):
    """Unrelated sequences, or relatives with long gaps and loose ends."""

    def noise(most):
        return rng.integers(len(alphabet), size=rng.integers(most + 1)).astype(alphabet.dtype)

    a = noise(longest)
    if rng.random() < 0.25:
        return a, noise(longest)
    b = mutate(rng, a, rng.choice([0, 0.01, 0.05, 0.3]), len(alphabet))
    for _ in range(rng.integers(3)):
        cut = rng.choice([0, rng.integers(len(b) + 1), len(b)])
        b = np.concatenate([b[:cut], noise(longest // 4), b[cut:]])
        a, b = b, a
    return a, b


def on_circles(a, b, scoring, mode, circular, reference=biopython):
    """The best score over every rotation of each circle."""
    if mode == "overlap" and any(circular) and len(a) and len(b):
        mode = "fit"
        if len(a) > len(b) or (len(a) == len(b) and circular == (True, False)):
            table = scoring.matrix
            scoring = scoring if table is None else replace(scoring, matrix=table.T)
            a, b, circular = b, a, circular[::-1]
    rows, columns = (
        [np.roll(codes, -r) for r in range(len(codes) * turns or 1)]
        for codes, turns in zip((a, b), circular, strict=True)
    )
    return max(reference(x, y, scoring, mode) for x in rows for y in columns)
