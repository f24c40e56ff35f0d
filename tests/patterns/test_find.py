"""What `find` takes and gives in Python."""

from pathlib import Path

import pandas
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

import seqpat
from tests.distance.naive import random_text

SITES, TEXT = {"EcoRI": "GAATTC", "HinfI": "GANTC"}, "TTGAATTCAGACTCA"


def test_patterns_in_what_python_users_hold(file):
    for given in (
        Path(file("EcoRI\tGAATTC\nHinfI\tGANTC\n")),
        pandas.Series(SITES),
        pandas.DataFrame({"Enzyme": list(SITES), "Pattern": list(SITES.values()), "price": 1}),
        [SeqRecord(Seq(text), name) for name, text in SITES.items()],
    ):
        assert list(seqpat.find(given, TEXT)) == list(seqpat.find(SITES, TEXT))
    with pytest.raises(seqpat.DataError, match="row 'b' has no value"):
        seqpat.find(pandas.Series({"a": "GA", "b": None}), TEXT)


def test_discovered_motifs_are_found(rng):
    texts = [random_text(rng, 40) + "TGACGTCATG" + random_text(rng, 40) for _ in range(30)]
    found = seqpat.discover(texts, effort=0.1)
    assert len(set(seqpat.find(found, texts)["name"])) == 30
    none = seqpat.find(found[:0], texts, pvalue=0.01)
    assert (len(none), "pvalue" in none) == (0, True)


def test_protein_hits_that_read_as_dna_draw_as_protein():
    hits = seqpat.find("GGA", "MKLGGAWFGGAE")[:1]
    assert seqpat.plot.draw(hits).get_ylim()[1] == pytest.approx(4.32, abs=0.01)
