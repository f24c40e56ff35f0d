"""`seqpat align`, and each of its formats read back by another project's parser."""

import io
from pathlib import Path

import numpy as np
import pandas
import pytest
from Bio import Align, SeqIO
from PIL import Image

import seqpat
from benchmarks.datasets import DATA
from seqpat import DNA
from seqpat.alignment import align_all
from tests.alignment import naive

GLOBINS = DATA / "globins.fa"
OPTIONS = {"mode": "local", "strand": "both"}
FLAGS = "--mode", "local", "--strand", "both"


def opened(name):
    return io.StringIO(Path(name).read_text())


@pytest.fixture
def reads(rng, file):
    """Two reads with loose ends, one from each strand, and the alignments to expect."""
    genome = rng.integers(4, size=2000).astype(np.uint8)
    first, second = (naive.mutate(rng, genome[k : k + 200], 0.08) for k in (300, 1200))
    first, second = DNA.decode(first), DNA.decode(DNA.reverse_complement(second))
    a = file(f">fwd\nNNNNN{first}NN\n>rev\nNNN{second}NNNNNNN\n", "reads.fa")
    b = file(f">genome\n{DNA.decode(genome)}\n", "genome.fa")
    return a, b, list(align_all(seqpat.read(a), seqpat.read(b), **OPTIONS))


def test_tsv(cli, reads):
    a, b, expected = reads
    text = cli("align", a, b, *FLAGS, "--format", "tsv").stdout
    table = pandas.read_csv(io.StringIO(text), sep="\t")
    assert list(table) == [*seqpat.Matches.leading, "identity", "cigar"]
    for row, one in zip(table.itertuples(), expected, strict=True):
        assert row[1:7] == (
            one.a.name,
            one.a_start + 1,
            one.a_end,
            "genome",
            one.b_start + 1,
            one.b_end,
        )
        assert row[7:] == (one.strand, one.score, round(one.identity, 6), one.cigar)


def test_sam(cli, reads):
    pysam = pytest.importorskip("pysam")
    a, b, expected = reads
    cli("align", a, b, *FLAGS, "-o", "out.sam")
    genome = str(expected[0].b)
    with pysam.AlignmentFile("out.sam") as file:
        for read, one in zip(file, expected, strict=True):
            assert read.get_forward_sequence() == str(one.a)
            assert (read.is_reverse, read.get_tag("AS")) == (one.strand == "-", one.score)
            pairs = read.get_aligned_pairs(matches_only=True)
            assert sum(read.query_sequence[i] == genome[j] for i, j in pairs) == one.identical
            assert (read.reference_start, read.reference_end) == (one.b_start, one.b_end)


def test_sam_of_regions_misses_and_odd_names(cli, file):
    pysam = pytest.importorskip("pysam")
    a, b = file(">@q\nTTGATTACAC\n>none\nNNNN\n"), file(">*r(1)\nCCGATTACAG\n>s\nGATT\n", "b.fa")
    cli("align", a, b, "--mode", "local", "-o", "all.sam")
    cli("align", f"{a}:@q:2-9", f"{b}:*r(1):2-10", "--mode", "local", "-o", "part.sam")
    with pysam.AlignmentFile("all.sam") as every, pysam.AlignmentFile("part.sam") as part:
        assert [read.flag for read in every] == [0, 256, 4]
        assert [(read.reference_start, read.cigarstring) for read in part] == [(2, "1H1S7=1H")]
    twins = file(">x\nACGT\n>x\nACGA\n", "twins.fa")
    assert "several are 'x'" in cli("align", a, twins, "-o", "x.sam", code=1).stderr


def test_sam_keeps_names_apart_and_its_score_whole(cli, file):
    a, b = file(">*\nGATTACAGATTACA\n"), file(">é\nGATTACAATTACA\n>β(1)\nGATT\n", "b.fa")
    text = cli("align", a, b, "--gap-open", 2.25, "--format", "sam").stdout
    rows = [line.split("\t") for line in text.splitlines() if not line.startswith("@")]
    assert [(row[0], row[2]) for row in rows] == [("%2A", "%C3%A9"), ("%2A", "%CE%B2%281%29")]
    assert rows[0][-2:] == ["AS:i:24", "as:f:23.75"]


def test_emboss_keeps_odd_names(cli, file):
    from Bio import Align

    names = ['=it\'s"a";x:1,(2)%41$<&', "#β-glöbin"]
    path = file("".join(f">{name}\nGATTACA\n" for name in names))
    text = cli("align", path, "--format", "emboss").stdout
    found = Align.read(io.StringIO(text), "emboss").sequences
    assert [record.id for record in found] == [name.replace(":", "_") for name in names]


def test_paf(cli, reads):
    readpaf = pytest.importorskip("readpaf")
    a, b, expected = reads
    rows = readpaf.parse_paf(io.StringIO(cli("align", a, b, *FLAGS, "--format", "paf").stdout))
    for row, one in zip(rows, expected, strict=True):
        assert row[:5] == (one.a.name, len(one.a), one.a_start, one.a_end, one.strand)
        assert row[5:11] == ("genome", 2000, one.b_start, one.b_end, one.identical, one.length)
        assert row.tags["cg"].value == one.cigar


def test_fasta_and_emboss(cli, reads):
    a, b, expected = reads
    cli("align", a, b, *FLAGS, "-o", "out.fa", "-o", "out.emboss")
    rows = [row for one in expected for row in one.rows]
    assert [str(record.seq) for record in SeqIO.parse(opened("out.fa"), "fasta")] == rows
    for theirs, one in zip(Align.parse(opened("out.emboss"), "emboss"), expected, strict=True):
        assert theirs.coordinates.tolist() == one.corners.tolist()
        assert tuple(theirs) == one.rows
        counts = [theirs.annotations[key] for key in ("Score", "Identity", "Similarity", "Gaps")]
        assert counts == [one.score, one.identical, one.similar, one.gaps]


def test_emboss_with_lines_that_are_all_gap(cli, file, rng):
    left, middle, right, tail = (DNA.decode(rng.integers(4, size=n)) for n in (70, 130, 80, 120))
    a, b = file(left + right, "a.fa"), file(tail + left + middle + right + tail, "b.fa")
    cli("align", a, b, "-o", "out.emboss")
    assert (
        tuple(Align.read(opened("out.emboss"), "emboss"))
        == seqpat.align(*map(seqpat.read, (a, b))).rows
    )


def test_the_default_view_and_pairings(cli):
    text = cli("align", f"{GLOBINS}:HBB_HUMAN", f"{GLOBINS}:HBA_HUMAN", "--preset", "needle").stdout
    assert "Score 290.5 (overlap; BLOSUM62, gap open 10, extend 0.5)" in text
    for words, rows in (([], 21), ([GLOBINS], 49), ([GLOBINS, "--paired"], 7)):
        assert cli("align", GLOBINS, *words, "--format", "tsv").stdout.count("\n") == 1 + rows


def test_batches_make_one_file(cli, monkeypatch):
    forms = [("--format", form) for form in ("tsv", "sam", "emboss")]
    whole = [cli("align", GLOBINS, *form).stdout for form in forms]
    monkeypatch.setattr("seqpat.alignment.batches._PAIRS_AT_ONCE", 1)
    assert [cli("align", GLOBINS, *form).stdout for form in forms] == whole


def test_the_picture_shows_the_path(cli, reads):
    a, b, expected = reads
    cli("align", f"{a}:rev", b, *FLAGS, "-o", "path.png")
    assert (np.asarray(Image.open("path.png").convert("RGB")) == (255, 223, 128)).all(
        -1
    ).sum() > 999
    (line,) = seqpat.plot.alignment(expected[1]).collections[-1].get_segments()
    assert (line - 0.5).T.tolist() == expected[1].corners.tolist()


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ([GLOBINS, "-o", "x.png"], 2, "one pair"),
        ([DATA / "paxillin.fa"], 1, "only one record"),
        ([GLOBINS, DATA / "paxillin.fa", "--paired"], 1, "as many records"),
        ([GLOBINS, DATA / "lambda.fa"], 1, "different alphabets"),
        ([GLOBINS, "--best", 2, "--mode", "global"], 2, "local"),
        ([GLOBINS, GLOBINS, "--symbols", "words", "--format", "fasta"], 2, "only letters"),
    ],
)
def test_refusals(cli, words, code, cause):
    assert cause in cli("align", *words, code=code).stderr
