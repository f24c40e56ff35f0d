import pickle
from pathlib import Path

import numpy as np
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

import seqpat
from seqpat import DNA, PROTEIN, Alphabet, Regions, Scoring, Sequence
from seqpat.core import gather
from seqpat.core.layout import Layout


def test_case_and_u_are_spellings():
    assert DNA.encode("acgu").tolist() == DNA.encode("ACGT").tolist()
    assert str(seqpat.sequence("acGU")) == "acGU"
    assert len(seqpat.sequence("a A").alphabet) == 3


@pytest.mark.parametrize(("text", "other"), [("AacRN-", "-NYgtT"), ("AAGU", "ACUU")])
def test_reverse_complement(text, other):
    found = seqpat.sequence(text).reverse_complement()
    assert (str(found), found.codes.tolist()) == (other, DNA.encode(other).tolist())


def test_unknown_symbols_are_identical_to_nothing():
    codes = DNA.encode("ARN-")
    assert Scoring(DNA).pairs(codes, codes).tolist() == [1, 1, 0, 0]
    assert Scoring(DNA).table[codes, codes].tolist() == [1, 1, 0, 0]


def test_fractions_become_whole_numbers():
    scoring = Scoring(DNA, match=5, mismatch=-4, gap_open=10, gap_extend=0.5)
    assert (scoring.scale, scoring.scaled(0.5), scoring.table.max()) == (2, 1, 10)


@pytest.mark.parametrize(
    "options", [{"mismatch": 3}, {"gap_open": -1}, {"match": 1.00001}, {"match": np.inf}]
)
def test_bad_scoring(options):
    with pytest.raises(seqpat.OptionError):
        Scoring(DNA, **options)


def test_values_are_checked_once_and_cannot_change():
    codes = np.array([0, 1, 2], np.uint8)
    record = Sequence(codes, DNA)
    codes[0] = 200
    assert str(record) == "ACG"
    with pytest.raises(ValueError, match="read-only"):
        record.codes[0] = 1
    for bad in ([16], [-1], [0.5]):
        with pytest.raises(seqpat.DataError):
            Sequence(np.array(bad), DNA)


def test_a_region_keeps_its_parent_coordinates():
    region = seqpat.sequence("AACCGGTT", circular=True)[2:7][1:]
    assert (str(region), region.offset, region.parent_length, region.circular) == (
        "CGGT",
        3,
        8,
        False,
    )


@pytest.mark.parametrize(
    ("inputs", "name"),
    [
        (("GATTACA", "MKLFE"), "protein"),
        (("ACGT" * 20, "RYKMSW"), "dna"),
        (("GATTACA", "hello, world"), "chars"),
        ((b"ACGT", Seq("acgu"), SeqRecord(Seq("AC"), "x")), "dna"),
        ((["get", "put"], [404, "get"]), "values"),
        (("", "MKLFE"), "protein"),
        (("0110", seqpat.sequence("0167", alphabet="chain8")), "chain8"),
    ],
)
def test_inputs_share_one_alphabet(inputs, name):
    sets = gather(*inputs)
    assert {s.alphabet for s in sets} == {sets[0].alphabet}
    assert sets[0].alphabet.name == name
    if isinstance(inputs[0], str):
        assert str(sets[0][0]) == inputs[0]


def test_a_genome_is_never_read_as_a_protein():
    with pytest.raises(seqpat.DataError, match="a is dna, b is protein"):
        gather("ACGT" * 20, "MKLFE")


def test_a_path_is_not_a_sequence():
    with pytest.raises(TypeError, match="read"):
        gather(Path("x.fa"))


def test_collections():
    assert seqpat.sequences(["AC", "MKF"]).alphabet == PROTEIN
    assert seqpat.sequences({"x": ["a", "b"], "y": ["c"]})["y"].codes.tolist() == [2]
    assert seqpat.sequences([SeqRecord(Seq("AC"), "x"), "GT"]).names == ("x", "sequence2")
    with pytest.raises(seqpat.DataError, match="record 'y', position 2"):
        seqpat.sequences({"x": "HT", "y": "HX"}, alphabet=Alphabet("HT"))


def test_values_survive_pickling():
    table = Regions({"name": ["x"], "start": [1], "end": [2]})
    sequences, back = pickle.loads(pickle.dumps((seqpat.sequences(["ACGT"]), table)))
    assert (sequences.alphabet, str(sequences[0]), back["end"].tolist()) == (DNA, "ACGT", [2])


def test_a_table_is_columns():
    table = Regions({"score": [3, 1], "end": [4, 9], "start": [0, 5], "name": ["x", "y"]})
    assert list(table.to_pandas()) == ["name", "start", "end", "score"]
    assert table[table["score"] < 2]["name"].tolist() == ["y"]
    with pytest.raises(seqpat.DataError):
        table.with_columns(end=[4, 1])


def test_regions_follow_flips_sub_regions_and_the_origin():
    records = seqpat.sequences({"1": "A" * 10, "2": "C" * 20, "3": "G" * 50})
    layout = Layout.of(
        records.with_records([records[0], records[1], records[2][30:40]]), np.array([0, 1, 0], bool)
    )
    names = ["chr1", "chr2", "chr3", "chr3", "chrX"]
    regions = Regions(
        {
            "name": names,
            "start": [8, 2, 25, 0, 0],
            "end": [13, 5, 33, 9, 5],
            "strand": ["+"] * 5,
            "type": ["gene"] * 5,
        }
    )
    placed = layout.place(regions)
    assert list(zip(placed["start"], placed["end"], placed["strand"], strict=True)) == [
        (8, 10, "+"),
        (25, 28, "-"),
        (30, 33, "+"),
        (0, 3, "+"),
    ]


def test_names_match_loosely_one_by_one_and_only_features_wrap():
    layout = Layout.of(seqpat.sequences({"1": "A" * 10, "KI1.1": "C" * 10}))
    assert layout.records(np.array(["chr1", "KI1.1", "KI1", "KI1.2"])).tolist() == [0, 1, 1, -1]
    placed = layout.place(Regions({"name": ["1"], "start": [8], "end": [13]}))
    assert (placed["start"].tolist(), placed["end"].tolist()) == ([8], [10])


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("attcg gcattc\n", "attcggcattc"),
        ("\n  MKVLAAGIWL\n  PLEF\n", "MKVLAAGIWLPLEF"),
        ("a cat", "a cat"),
    ],
)
def test_a_pasted_sequence_loses_its_spaces(typed, text):
    assert str(seqpat.sequence(typed)) == text


def test_a_file_name_or_a_mistyped_alphabet_is_not_taken_for_letters():
    with pytest.raises(seqpat.DataError, match="is a file"):
        seqpat.sequence(__file__)
    with pytest.raises(seqpat.OptionError, match="one of dna, protein"):
        seqpat.sequence("ACGT", alphabet="prot")
