"""HOMER's and TRANSFAC's matrices."""

import io

import numpy as np
import pytest
from Bio import motifs

import seqpat

SHARES = np.array([[0.7, 0.1, 0.1, 0.1], [0.1, 0.1, 0.2, 0.6], [0, 1, 0, 0], [0.5, 0, 0.5, 0]] * 5)


def homer(count):
    lines = ["\t".join(map("{:.3f}".format, row)) for row in SHARES[:count]]
    return "\n".join(
        [f">{('ATCR' * 5)[:count]}\tFox 1(x)/Homer\t6.1\t-9.0\t0\tT:9(5%)", *lines, ""]
    )


def transfac(gap="  "):
    lines = [gap.join([f"{k + 1:02}", *map(str, 10 * SHARES[k]), "N"]) for k in range(6)]
    head = ["AC  M01", "XX", "ID  V$FOX", "XX", gap.join(["P0", *"ACGT"])]
    return "\n".join([*head, *lines, "XX", "//", ""])


@pytest.mark.parametrize("count", [4, 6, 20])
def test_homer(file, count):
    found = seqpat.read_patterns(file(homer(count) * 2))
    assert list(found) == ["Fox 1(x)/Homer", "Fox 1(x)/Homer#2"]
    np.testing.assert_allclose(found["Fox 1(x)/Homer"].counts, 20 * SHARES[:count])


@pytest.mark.parametrize("text", [transfac(), transfac("\t"), transfac().removesuffix("//\n")])
def test_transfac_as_biopython_reads_it(file, text):
    theirs = seqpat.Motif.of_biopython(motifs.read(io.StringIO(transfac()), "transfac"))
    np.testing.assert_array_equal(
        seqpat.read_patterns(file(text))["M01 V$FOX"].counts, theirs.counts
    )


@pytest.mark.parametrize(
    "text",
    [
        homer(6)[:-24],
        transfac()[:-6],
        transfac().replace("03  0.0", "03"),
        transfac().replace("03", "04"),
    ],
)
def test_a_damaged_matrix_is_refused(file, text):
    with pytest.raises(seqpat.DataError, match=r"line \d: matrix"):
        seqpat.read_patterns(file(text))
