"""MEME as its specification has it."""

import numpy as np
import pytest

import seqpat
from seqpat.core import Table
from seqpat.io.findings import format_meme
from seqpat.io.patterns import read_patterns


def meme(letters):
    motifs = Table({"motif": ["m"], "consensus": [letters], "sites": [4], "p_value": [0.001]})
    counts, shares = np.array([[4.0, 0], [1, 3]]), np.array([0.5, 0.5])
    return "".join(format_meme(motifs, [counts], shares, seqpat.Alphabet(letters), False))


def test_meme_defines_an_alphabet_that_is_not_its_own(file):
    text = meme("HT")
    assert 'ALPHABET "custom"\nH\nT\nEND ALPHABET\n' in text
    assert "strands" not in text
    (motif,) = read_patterns(file(text)).values()
    assert (motif.letters, motif.counts.tolist()) == ("HT", [[4, 0], [1, 3]])
    with pytest.raises(seqpat.DataError, match="cannot hold the symbol '#'"):
        meme("#T")
