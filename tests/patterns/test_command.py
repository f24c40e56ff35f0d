import io
from pathlib import Path

import numpy as np
import pytest
from Bio import motifs

from benchmarks.datasets import DATA
from seqpat import DataError
from seqpat.io.patterns import read_patterns

LAMBDA = DATA / "lambda.fa"
JASPAR = """>MA0000.1 box
A [ 0 20  0  0  1  0  2 18 ]
C [19  0 20  0  0  0  3  1 ]
G [ 1  0  0 20  0 20 15  1 ]
T [ 0  0  0  0 19  0  0  0 ]
"""
COUNTS = np.transpose(list(motifs.read(io.StringIO(JASPAR), "jaspar").counts.values()))
MEME = (
    "MEME version 4\n\nALPHABET= ACGT\n\nstrands: + -\n\n"
    "Background letter frequencies\nA 0.3 C 0.2\nG 0.2 T 0.3\n\n"
    "MOTIF MA0000.1 box\nletter-probability matrix: alength= 4 w= 8 nsites= 20 E= 1e-9\n"
    + "".join(" " + "  ".join(f"{n / 20:.3f}" for n in row) + "\n" for row in COUNTS)
    + "URL none\n"
)


def test_the_five_ecori_sites_of_lambda(cli):
    result = cli("find", "GAATTC", LAMBDA, "-o", "-", "-o", "x.bed", "-o", "x.gff3")
    header, *lines = (line.split("\t") for line in result.stdout.splitlines())
    assert header == ["name", "start", "end", "strand", "pattern", "mismatches", "match"]
    assert [int(line[1]) for line in lines] == [21226, 26104, 31747, 39168, 44972]
    assert Path("x.bed").read_text().split("\t")[1:4] == ["21225", "21231", "GAATTC"]
    feature = Path("x.gff3").read_text().splitlines()[1].split("\t")
    assert feature[2:5] == ["sequence_motif", "21226", "21231"]
    assert "5 hits" in result.stderr


@pytest.mark.parametrize(
    "content",
    [
        ">EcoRI a site\nGAA\nTTC\n\n>BamH\nGGN{1,2}CC\n",
        "Our enzymes\r\n>EcoRI\r\nGAATTC\r\n>BamH\r\nGGN{1,2}CC",
        "# sites\nEcoRI\tGAATTC\n\nBamH\tGGN{1,2}CC\n",
        "Sites for cloning\n\n```\nGAATTC\tEcoRI\nBamH\tGGN{1,2}CC\n```",
        "EcoRI  GAATTC\nBamH GGN{1,2}CC\n",
        'EcoRI,GAATTC,\n,,\nBamH,"GGN{1,2}CC",\n',
        "EcoRI, GAATTC\nBamH, GGN{1,2}CC\n",
        "Sites\n\nSequence;Tm;Name\nGAATTC;1;EcoRI\n;;\nGGN{1,2}CC;2;BamH\n",
        "Primer name,Sequence (5'-3')\nEcoRI,GAATTC\nBamH,\"GGN{1,2}CC\"\n",
        "ID   EcoRI; PATTERN.\nPA   GAA\nPA   TTC\n//\nID   X; MATRIX.\n//\n"
        "ID   BamH;\nPA   GGN{1,2}CC\n//",
    ],
)
def test_pattern_files(file, content):
    assert read_patterns(file(content)) == {"EcoRI": "GAATTC", "BamH": "GGN{1,2}CC"}


def test_bare_patterns_and_repeated_names(file):
    bare = ["GAA TTC", "C-x(2,4)-C", "N{0,2}A"]
    assert list(read_patterns(file("\n".join(["Pattern", *bare, *bare]))).values()) == bare
    assert read_patterns(file(">p\nAC\n>p\nGT\n")) == {"p": "AC", "p#2": "GT"}


@pytest.mark.parametrize(
    "content",
    [
        JASPAR,
        MEME,
        MEME.replace(" ", "\xa0"),
        JASPAR.replace("[", "").replace("]", "").lower().replace("ma0", "MA0"),
        ">MA0000.1 box\n" + "\n".join("\t".join(map(str, row)) for row in COUNTS.T),
    ],
)
def test_matrix_files(file, content):
    ((name, motif),) = read_patterns(file(content.replace("\n", "\r\n"))).items()
    assert name == "MA0000.1 box"
    np.testing.assert_allclose(motif.counts, COUNTS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "no pattern"),
        (">p\n>q\nACGT\n", "'p' has no pattern"),
        ("a,b,c\n", "line 1: it has 3 cells"),
        (JASPAR.replace(" 18 ", " "), "line 1: .* all of one length"),
        (JASPAR.replace("18", "-1.5"), "not scores"),
        (JASPAR + JASPAR[:50], "line 6"),
        (MEME[:-40], "cut short"),
    ],
)
def test_damaged_files(file, content, message):
    with pytest.raises(DataError, match=message):
        read_patterns(file(content))


def test_matrices_by_pvalue(cli, file):
    jaspar, meme = file(JASPAR, "m.jaspar"), file(MEME, "m.meme")
    text = file(">s\nTTAACACGTGGATTTT\n")
    row = cli("find", jaspar, text).stdout.splitlines()[1].split("\t")
    assert (row[:5], row[7]) == (["s", "5", "12", "+", "MA0000.1 box"], "CACGTGGA")
    assert float(row[6]) == pytest.approx(0.25**8)
    row = cli("find", meme, text).stdout.splitlines()[1].split("\t")
    assert float(row[6]) == pytest.approx(0.2**5 * 0.3**3)
    assert "raise --pvalue" in cli("find", jaspar, text, "--pvalue", 1e-9).stderr
    assert "are protein" in cli("find", jaspar, DATA / "globins.fa", code=1).stderr


def test_a_file_of_patterns(cli, file):
    path = file("EcoRI\tGAATTC\nNotI\tGCGGCCGC\n", "sites.tsv")
    assert "5 hits; 1 of 2 patterns" in cli("find", path, LAMBDA).stderr
    assert "is an input" in cli("find", path, LAMBDA, "-o", path, code=2).stderr
    assert "No such file" in cli("find", "missing.fa", LAMBDA, code=1).stderr
    assert "pattern 'bad', character 3" in cli("find", file(">bad\nGA[T"), LAMBDA, code=2).stderr


def test_streams(cli, file):
    log = file("GET /a 200\nGET /b 500\nPUT /b 500\n", "web.log")
    out = cli("find", "GET /b 500", log, "--symbols", "words", "--per-line", "-m", 1).stdout
    assert [line.split("\t")[::6] for line in out.splitlines()[1:]] == [
        ["2", "GET /b 500"],
        ["3", "PUT /b 500"],
    ]
    assert "1 hit" in cli("find", "-f", file("PUT /b 500\n"), log, "--symbols", "lines").stderr
    assert "2 hits" in cli("find", "--regex", r"5\d+$", log, "--symbols", "chars").stderr
    assert "\t2\t3\t" in cli("find", "é", file("né"), "--symbols", "bytes").stdout
