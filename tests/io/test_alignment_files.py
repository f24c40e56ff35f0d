"""Multiple alignments as values and as files."""

import pickle
import re
import tracemalloc

import numpy as np
import pytest
from Bio import AlignIO

import seqpat
from benchmarks.datasets import DATA
from seqpat import DataError, MultipleAlignment, OptionError
from seqpat.core import alignments
from seqpat.io import alignment_writers
from seqpat.io.alignments import aligned_or_none, as_alignment

NAMES = ["sp|P1|a_name_that_is_much_longer_than_thirty_letters", "b(1):x;y", "it's", "7", "é/1-9"]
BIOPYTHON = {"afa": "fasta", "aln": "clustal", "sto": "stockholm", "phy": "phylip-relaxed"}
BIOPYTHON["nex"] = "nexus"


def random_rows(rng, letters, width):
    return {name: "".join(rng.choice(list(letters + "--"), width)) for name in NAMES}


@pytest.mark.parametrize("ending", BIOPYTHON)
@pytest.mark.parametrize("letters", ["ACGTacgtNR", "ACGU", "ACDEFGHIKLMNPQRSTVWYXBZ*ef", "MEFUOJ"])
@pytest.mark.parametrize("width", [60, 131])
def test_files_read_back_whole(tmp_path, monkeypatch, rng, ending, letters, width):
    monkeypatch.setattr(alignments, "CELLS", 300)
    monkeypatch.setattr(alignment_writers, "_STRIPE", 300)
    rows = random_rows(rng, letters, width)
    seqpat.write(as_alignment(rows), path := tmp_path / f"x.{ending}")
    if ending == "nex" and "O" in letters:
        rows = {name: re.sub("[UOJ]", "X", row) for name, row in rows.items()}
    back = seqpat.read_alignment(path)
    assert dict(zip(back.names, back, strict=True)) == rows
    with path.open(encoding="utf-8") as text:
        assert {r.id: str(r.seq) for r in AlignIO.read(text, BIOPYTHON[ending])} == rows
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert list(seqpat.read_alignment(path)) == list(rows.values())


def test_clustal_marks_its_groups(tmp_path):
    seqpat.write(as_alignment(["WIAEF-", "WLCWFE"]), tmp_path / "x.aln")
    assert (tmp_path / "x.aln").read_text().splitlines()[-1][-6:] == "*:. * "


A3M = ">q\nMKLEF\n>a\nMKwyL-F\n>b\npp-KqLEFe\n"
EXPANDED = ["--MK--LEF-", "--MKwyL-F-", "pp-Kq-LEFe"]


@pytest.mark.parametrize(
    "text",
    [
        A3M,
        "#5\t1\n" + A3M + "\0",
        "#A3M#\n>ss_pred PSIPRED\nCCHHC\n>ss_conf\n98765\n" + A3M,
        ">ss_dssp\nCC-HC\n" + A3M.replace("\n", "\r\n"),
        A3M.replace("MKLEF", "..MK..LEF."),
    ],
)
def test_a3m_is_expanded(file, text):
    found = seqpat.read_alignment(file(text, "x.txt"))
    assert (found.names, list(found)) == (("q", "a", "b"), EXPANDED)


def test_a3m_follows_its_first_row(file, tmp_path):
    seqpat.write(as_alignment([row.upper() for row in EXPANDED]), tmp_path / "x.a3m")
    assert (tmp_path / "x.a3m").read_text().split()[1::2] == A3M.split()[1::2]
    even = ">a\nMwKLEF\n>b\nMKLEwF\n"
    assert list(seqpat.read_alignment(file(even, "y.a3m"))) == ["MwKLE-F", "M-KLEwF"]
    assert seqpat.read_alignment(file(even, "y.fa")).width == 6


def test_ragged_rows_are_named(file):
    path = file(">a\nAC-GT\n>b\nACGT\n>c\nACCGT\n")
    with pytest.raises(DataError, match=r"input.fa, record 'b': it has 4 columns and 'a' has 5"):
        seqpat.read_alignment(path)
    assert aligned_or_none(path) is None


def test_formats_refuse_what_they_cannot_hold(file, tmp_path):
    twins = seqpat.read_alignment(file(">a\nAC-GT\n>a\nACCGT\n"))
    with pytest.raises(DataError, match="several share one"):
        seqpat.write(twins, tmp_path / "x.sto")
    with pytest.raises(OptionError, match="DNA or protein"):
        seqpat.write(as_alignment(["01-1", "0111"]), tmp_path / "x.aln")
    assert not list(tmp_path.glob("x.*"))


@pytest.mark.parametrize(
    ("rows", "alphabet"),
    [
        ([["a b", "-", "%", "é"], ["a b", "é"]], None),
        (["0127", "07"], "chain8"),
        (["01?1", "01"], None),
        (["a-~ ", "a "], "text"),
        (["+-+-", "+-"], "+-"),
    ],
)
def test_alphabets_without_a_gap_read_back(tmp_path, rows, alphabet):
    records = seqpat.sequences(rows, alphabet=alphabet)
    found = MultipleAlignment(records, np.array([0, 1, 2, 3, 0, 3]), 4)
    assert found.codes()[1, 1] == len(records.alphabet)
    seqpat.write(found, tmp_path / "x.afa")
    seqpat.write(seqpat.read(tmp_path / "x.afa"), tmp_path / "y.afa")
    back = aligned_or_none(tmp_path / "y.afa")
    assert (back.alphabet, list(back)) == (records.alphabet, list(found))
    assert aligned_or_none(records[:1]) is None


def test_statistics_equal_a_dense_count(rng):
    found = as_alignment(random_rows(rng, "ACGTN", 200))
    dense = found.codes()
    counts = (dense[..., None] == np.arange(4)).sum(axis=0)
    assert np.array_equal(found.conservation, counts.max(axis=1) / 5)
    assert np.array_equal(found.occupancy, (dense < len(seqpat.DNA)).mean(axis=0))
    full = (found.occupancy > 0.5) & counts.any(axis=1)
    assert np.array_equal(found.consensus.codes[full], counts.argmax(axis=1)[full])


def test_the_ends_of_fragments_do_not_vote():
    found = as_alignment(["ACGUAC", "--G-A-", "---UA-", "--G-A-"])
    assert str(found.consensus) == "ACGUAC"
    assert str(found[[0, 1, 3]].consensus) == "ACG-AC"


def test_rows_and_columns_are_picked_like_a_matrix(rng):
    rows = random_rows(rng, "ACGTacgu", 50)
    found, dense = as_alignment(rows), np.array(list(map(list, rows.values())))
    for key in (np.s_[::-1, 3:20], np.s_[[3, 1], ::2], np.s_[1:, dense[0] != "-"], np.s_[:, 5:5]):
        part = pickle.loads(pickle.dumps(found[key]))
        assert list(part) == list(map("".join, dense[key[0]][:, key[1]]))
    assert found["7"] == found[-2] == rows["7"]
    assert np.array_equal(found.codes(slice(None, None, 2)), found.codes()[::2])
    assert list(map(str, seqpat.sequences(found))) == list(rows.values())
    with pytest.raises(DataError, match="increase"):
        MultipleAlignment(seqpat.sequences(["AC"]), np.array([1, 1]), 2)


@pytest.mark.parametrize("ending", ["afa", "a3m", "sto"])
def test_gaps_take_no_memory_while_written(tmp_path, ending):
    count, width = 2000, 20_000
    records = seqpat.sequences(["MKLEF"] * count)
    found = MultipleAlignment(records, np.tile(np.arange(5) * 4000, count), width)
    tracemalloc.start()
    seqpat.write(found, tmp_path / f"x.{ending}")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < count * width / 2


@pytest.mark.parametrize("ending", [*BIOPYTHON, "a3m"])
def test_commands_take_an_alignment_as_its_sequences(cli, ending):
    globins = DATA / "globins.fa"
    cli("msa", globins, "-o", name := f"x.{ending}")
    assert cli("convert", name, "--no-gaps").stdout.upper().split("\n")[1][:10] == "VHLTPEEKSA"
    for command in (["align", "--format", "tsv"], ["search", globins], ["features"]):
        assert cli(*command, name).stdout.upper() == cli(*command, globins).stdout.upper()
