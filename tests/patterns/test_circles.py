"""However a circle is rotated, its hits are the same."""

import numpy as np
import pytest

from seqpat import find, sequence
from seqpat.core import Motif
from tests.distance.naive import random_text
from tests.patterns.naive import rows

SEARCHES = [
    ("ACA", {}),
    ("CAN{0,3}CA", {"mismatches": 1}),
    ("CACACA", {"edits": 2}),
    ("AAAAC", {"edits": 1}),
    ("(CA)+", {}),
    ("A.*?G", {}),
    ("A.*G", {}),
    ("(N{3})+?A", {}),
    ("(?<=CA)C+", {}),
    ("(?<!A)A+(?=C)", {}),
    (r"(..)\1+", {}),
    (Motif(np.eye(4)[[1, 0, 1, 0]]), {"pvalue": 0.1}),
]


def turned_back(hits, turn, length):
    spans = rows(hits, "start", "end", "strand", "match")
    return sorted(((start + turn) % length, end - start, *rest) for start, end, *rest in spans)


@pytest.mark.parametrize("overlap", [True, False])
@pytest.mark.parametrize(("pattern", "options"), SEARCHES, ids=lambda x: str(x)[:12].split()[0])
def test_no_seam(rng, pattern, options, overlap):
    rings = ["CA" * 30 + "TTGTGGTTT" + "A" * 31, "CA" * 12 + "A", random_text(rng, 37)]
    for ring in rings:
        found = []
        for turn in range(0, len(ring), 7):
            text = ring[turn:] + ring[:turn]
            hits = find(pattern, text, circular=True, overlap=overlap, **options)
            found.append(turned_back(hits, turn, len(ring)))
        assert all(each == found[0] for each in found), ring


@pytest.mark.parametrize("overlap", [True, False])
@pytest.mark.parametrize(("pattern", "options"), [SEARCHES[k] for k in (0, 2, 3, 4, 8, 9)])
def test_a_circle_is_read_as_a_line_that_is_cut_far_from_any_hit(pattern, options, overlap):
    line = "GC" * 5 + "CA" * 21 + "AAAAAACCAC" + "GC" * 5
    expected = turned_back(find(pattern, line, overlap=overlap, **options), 0, len(line))
    hits = find(pattern, line[33:] + line[:33], circular=True, overlap=overlap, **options)
    assert turned_back(hits, 33, len(line)) == expected != []


def test_anchors_hold_at_the_written_ends_and_bar_no_other_choice():
    hits = find("^G+|CT*G|T+$", "GGAACTT", circular=True, strand="forward")
    assert rows(hits, "start", "match") == [(0, "GG"), (4, "CTTG"), (5, "TT"), (6, "T")]


def test_no_tail_of_a_hit_across_the_origin():
    hits = find(r"\d+", sequence("20 and 1", alphabet="text"), circular=True, syntax="regex")
    assert hits["match"].tolist() == ["120"]
