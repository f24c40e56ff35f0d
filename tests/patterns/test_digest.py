import numpy as np
import pytest
from Bio import Restriction
from Bio.Seq import Seq

import seqpat
from benchmarks.datasets import DATA
from seqpat import OptionError
from seqpat.patterns import Digest

LAMBDA = DATA / "lambda.fa"
CUTTERS = sorted((e for e in Restriction.AllEnzymes if e.fst5 is not None), key=str)


def cuts(pattern, text=LAMBDA, **options):
    found = seqpat.find(pattern, text, **options)
    return [(row["cut"], row["ends"], row["overhang"]) for row in found]


@pytest.mark.parametrize("circular", [False, True])
def test_every_enzyme_cuts_where_biopython_does(circular):
    letters = str(seqpat.read(LAMBDA)[0])[3000:9000]
    found = seqpat.find(CUTTERS, letters, circular=circular)
    for enzyme in CUTTERS:
        ours = set(found["cut"][found["pattern"] == str(enzyme)].tolist())
        theirs = {(k - 2) % 6000 + 1 for k in enzyme.search(Seq(letters), linear=not circular)}
        assert ours == theirs, enzyme


def test_the_ladder_of_lambda(cli):
    result = cli("find", "EcoRI", LAMBDA, "--report", "fragments", "-o", "-", "-o", "x.fa")
    sizes = [21226, 4878, 5643, 7421, 5804, 3530]
    assert [int(line.split("\t")[3]) for line in result.stdout.splitlines()[1:]] == sizes
    assert "21226, 7421, 5804, 5643, 4878, 3530 bp" in result.stderr
    assert "".join(map(str, seqpat.read("x.fa"))) == str(seqpat.read(LAMBDA)[0])


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("EcoRI", ["ecori", "EcoR1", "Eco RI", "EcoRI-HF", "G^AATTC", "5'-g^aatt_c-3'"]),
        ("BsaI", ["BsaI-HFv2", "GGTCTC(1/5)", "GGTCTCN^NNNN_", "^NNNN_NGAGACC"]),
        ("PstI", ["CTGCA^G", "C_TGCA^G", "CTGCAG(-1/-5)"]),
        ("MboI", ["^GATC_", "MboI, MboI,"]),
        ("BaeI", ["(10/15)ACNNNNGTAYC(12/7)"]),
    ],
)
def test_the_ways_to_write_an_enzyme(name, spellings):
    assert [sorted(cuts(text)) for text in spellings] == [sorted(cuts(name))] * len(spellings) != []


def test_ends_and_overhangs():
    text = "TTGAATTCTTCTGCAGTTGATATCTTACGTAGAGACCTT"
    assert cuts("EcoRI+PstI;EcoRV,BsaI", text) == [
        (3, "5'", "AATT"),
        (15, "3'", "TGCA"),
        (21, "blunt", ""),
        (26, "5'", "ACGT"),
    ]


def test_a_cut_beyond_the_end_is_none_unless_on_a_circle():
    assert cuts("BsaI", "ACGTTTTTGGTCTCA") == []
    assert cuts("BsaI", "ACGTTTTTGGTCTCA", circular=True) == [(15, "5'", "ACGT")]


def test_fragments_do_not_depend_on_a_circles_origin():
    letters, seen = "GAATTCAAGGATCCTTTTTGAATTCACACA", set()
    for k in range(len(letters)):
        pieces = seqpat.find("EcoRI,BamHI", letters[k:] + letters[:k], circular=True).fragments
        ((_, records),) = pieces.contents(["fasta"])
        seen.add(frozenset(zip(map(str, records), pieces["left"], pieces["right"], strict=True)))
    assert seen == {
        frozenset(
            {
                ("AATTCAAG", "EcoRI", "BamHI"),
                ("GATCCTTTTTG", "BamHI", "EcoRI"),
                ("AATTCACACAG", "EcoRI", "EcoRI"),
            }
        )
    }


def test_uncut_records_regions_and_enzymes_that_share_a_cut():
    records = seqpat.sequences({"a": "AAAA", "b": "TTGGATCCTT", "c": "CC"})
    pieces = seqpat.find("BamHI,MboI", records).fragments
    assert [tuple(row.values()) for row in pieces] == [
        ("a", 0, 4, 4, "", ""),
        ("b", 0, 3, 3, "", "BamHI,MboI"),
        ("b", 3, 10, 7, "BamHI,MboI", ""),
        ("c", 0, 2, 2, "", ""),
    ]
    pieces = seqpat.find("EcoRI", seqpat.read(LAMBDA)[0][21000:22000]).fragments
    assert (pieces["start"].tolist(), pieces["end"].tolist()) == ([21000, 21226], [21226, 22000])


@pytest.mark.parametrize(
    "text", ["EcoRI\nBamHI\n", "EcoRI,BamHI\r\n", "EcoRI\tG^AATTC\n\nBamHI GGATCC(-5/-1)\n"]
)
def test_a_file_of_enzymes(file, text):
    found = seqpat.find(file(text), LAMBDA)
    assert (found.patterns, len(found.fragments)) == (("EcoRI", "BamHI"), 11)


@pytest.mark.parametrize(
    ("pattern", "options"),
    [("^GGGCGG", {}), ("EcoRI", {"mismatches": 1}), (["EcoRI", "TATAAT"], {}), ("drdv", {})],
)
def test_what_is_no_digest(pattern, options):
    found = seqpat.find(pattern, LAMBDA, **options)
    assert len(found) and not isinstance(found, Digest)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("EcoRX", "try EcoRV or EcoRI"),
        ("GGTCTCN^", "no palindrome"),
        ("EcoRI,GGATCC", "'GGATCC' is no enzyme"),
        ("HpyUM037X", "is not known"),
    ],
)
def test_mistakes(pattern, message):
    with pytest.raises(OptionError, match=message):
        seqpat.find(pattern, LAMBDA)


@pytest.mark.parametrize("circular", [False, True])
def test_a_map_of_many_enzymes_has_those_that_cut_least(circular):
    found = seqpat.find(CUTTERS[::12], DATA / "mt_human.fa", circular=circular)
    names, counts = np.unique(found["pattern"], return_counts=True)
    gel = seqpat.plot.restriction_map(found)[1]
    lanes = [label.get_text() for label in gel.get_xticklabels()]
    assert [counts[names == lane][0] for lane in lanes] == sorted(counts)[: len(lanes)]
