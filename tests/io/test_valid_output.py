"""What seqpat writes, as samtools, bedtools, GenomeTools and PHYLIP read it."""

import re
import subprocess
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA, program
from seqpat.alignment.formats import format_m8, format_sam, sam_header
from seqpat.core.intervals import matches_on
from seqpat.io.findings import format_phylip

NAMES = ("track1", "browserX", "Track", "#h", "chr;1=x,y", "é|1")


def run(name, *words):
    done = subprocess.run([program(name), *words], capture_output=True, text=True)
    assert (done.returncode, done.stderr if name != "gt" else "") == (0, ""), done.stderr
    return done.stdout


def cells(text):
    return [line.split("\t") for line in text.splitlines() if line[0] not in "#@"]


def other_strand(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


@pytest.fixture(scope="module")
def circles(tmp_path_factory):
    """Circles with odd names, whose origins lie in a site, a tandem array and a copy."""
    phage, path = str(seqpat.read(DATA / "lambda.fa")[0]), tmp_path_factory.mktemp("c") / "c.fa"
    records = []
    for k, name in enumerate(NAMES):
        own, copy = phage[3000 * k : 3000 * k + 2400], phage[30_000 + 100 * k :][:60]
        middle = "GAATTC" * 8
        text = middle[3:] + copy + own + middle + copy + phage[40_000 + 200 * k :][:200] + "GAA"
        records.append(f">{name} circular=true\n{text}\n")
    path.write_text("".join(records), "utf-8")
    return path


@pytest.mark.parametrize(
    ("job", "formats"),
    [
        ("find GAATTC", "bed gff3"),
        ("repeats tandem", "bed gff3"),
        ("repeats phrases", "bed gff3"),
        ("repeats pairs --min-length 40", "paf bedpe"),
        ("dotplot -w 40 -s 40", "paf bedpe"),
        ("hmm decode -m cpg", "bed gff3 bedgraph"),
        ("segment", "bed gff3"),
        ("deviations", "bed gff3 bedgraph"),
        ("discover --effort 0.01 --width 8 --motifs 1", "bed gff3"),
        ("align query.fa --mode fit --strand both", "paf sam"),
        ("search query.fa", "paf sam"),
    ],
)
def test_every_command_writes_files_that_others_take(cli, circles, job, formats):
    records = seqpat.read(circles)
    Path("query.fa").write_text(f">q\n{str(records[0])[-70:]}{str(records[0])[:140]}\n")
    lengths = dict(zip(records.names, records.lengths.tolist(), strict=True))
    lengths |= {f"_{name}": length for name, length in lengths.items()} | {"q": 210}
    cli(*job.split(), circles, *(word for f in formats.split() for word in ("-o", f"x.{f}")))
    for form in formats.split():
        rows = cells(Path(path := f"x.{form}").read_text("utf-8"))
        if form == "gff3":
            run("gt", "gff3validator", path)
        elif form == "sam":
            assert int(run("samtools", "view", "-c", path)) == len(rows)
            for row in (row for row in rows if row[2] != "*"):
                span = sum(map(int, re.findall(r"(\d+)[=XD]", row[5])))
                assert int(row[3]) + span - 1 <= lengths[unquote(row[2])]
        elif form == "paf":
            assert all(int(r[3]) <= int(r[1]) and int(r[8]) <= int(r[6]) for r in rows)
            assert len(seqpat.read_matches(path)) == len(rows)
        elif form == "bedpe":
            assert all(int(r[k + 2]) <= lengths[unquote(r[k])] for r in rows for k in (0, 3))
            Path("far.bed").write_text("elsewhere\t0\t1\n")
            kept = run("bedtools", "pairtobed", "-a", path, "-b", "far.bed", "-type", "neither")
            assert len(kept.splitlines()) == sum("#" not in row[0] for row in rows)  # its quirk
        else:
            assert all(int(row[2]) <= lengths[row[0]] for row in rows)
            assert len(run("bedtools", "sort", "-i", path).splitlines()) == len(rows)


def test_a_site_across_the_origin(cli, file):
    path = file(">p circular=true\nTTCAAGAATTCAAAGAA\n")
    cli("find", "GAATTC", path, "-o", "x.bed", "-o", "x.gff3")
    run("samtools", "faidx", path)
    letters = run("bedtools", "getfasta", "-tab", "-fi", path, "-bed", "x.bed")
    assert cells(letters) == [["p:0-3", "TTC"], ["p:5-11", "GAATTC"], ["p:14-17", "GAA"]]
    landmark, _, across = cells(Path("x.gff3").read_text())
    assert (landmark[3:5], landmark[8]) == (["1", "17"], "ID=p;Is_circular=true")
    assert across[3:5] == ["15", "20"]


def crossing(rng, strand):
    """Two circles, and an alignment that may pass the origin of either."""
    kinds = rng.choice(list("=XID"), 30, p=[0.7, 0.1, 0.1, 0.1])
    b = rng.choice(list("ACGT"), len(kinds))
    a = np.where(kinds == "X", [other_strand(letter) for letter in b], b)
    a, b = "".join(a[kinds != "D"]), "".join(b[kinds != "I"])
    sets, spans = [], []
    for name, text in (("a", other_strand(a) if strand == "-" else a), ("b", b)):
        start = int(rng.integers(len(whole := text + "ACGTA")))
        turned = seqpat.sequence(whole[-start:] + whole[:-start], name=name, alphabet="dna")
        sets.append(seqpat.sequences([turned]))
        spans.append(np.array([[0], [start], [start + len(text)]]))
    cigar = "".join(f"{len(m[0])}{m[1]}" for m in re.finditer(r"(.)\1*", "".join(kinds)))
    columns = {"strand": [strand], "score": [9], "cigar": [cigar], "evalue": [0.1], "bits": [5.0]}
    counts = {"identical": [(kinds == "=").sum()], "columns": [30], "paf_cigar": [cigar]}
    counts |= {
        "mismatches": [(kinds == "X").sum()],
        "gap_openings": [len(re.findall("[ID]", cigar))],
    }
    return sets, matches_on(sets[0], spans[0], sets[1], spans[1], **columns).with_aside(**counts)


def spelled(cigar, a, b):
    """The path's columns, once they are checked against the letters."""
    kinds = "".join(kind * int(n) for n, kind in re.findall(r"(\d+)([=XID])", cigar))
    a, b = iter(a), iter(b)
    for kind in kinds:
        x, y = kind != "D" and next(a), kind != "I" and next(b)
        assert (x == y) == (kind == "=")
    assert not [*a, *b]
    return kinds


@pytest.mark.parametrize("strand", "+-")
def test_pieces_of_alignments_fit_their_letters(rng, tmp_path, strand):
    seen = set()
    for _ in range(60):
        (a, b), whole = crossing(rng, strand)
        query, target = str(a[0]), str(b[0])
        seqpat.write(whole, tmp_path / "x.paf")
        rows, identical = cells((tmp_path / "x.paf").read_text()), 0
        for row, blast in zip(rows, cells("".join(format_m8(whole))), strict=True):
            _, low, high, _, start, end, same, size = map(int, row[1:4] + row[6:11])
            part = other_strand(query[low:high]) if strand == "-" else query[low:high]
            kinds = spelled(row[-2], part, target[start:end])
            assert (same, size) == (kinds.count("="), len(kinds))
            ends = [start + 1, end][:: -1 if strand == "-" else 1]
            gaps = len(re.findall("I+|D+", kinds))
            assert list(map(int, blast[3:10])) == [
                size,
                kinds.count("X"),
                gaps,
                low + 1,
                high,
                *ends,
            ]
            identical += same
        assert identical == whole["identical"][0]
        lines = cells(sam_header(b) + "".join(format_sam(whole, a)))
        assert [int(line[1]) & 2048 for line in lines] == [0] + [2048] * (len(rows) - 1)
        for line in lines:
            left, path, right = re.fullmatch(r"(?:(\d+)S)?(.*?)(?:(\d+)S)?", line[5]).groups("0")
            span = sum(map(int, re.findall(r"(\d+)[=XD]", path)))
            part = line[9][int(left) : len(query) - int(right)]
            kinds = spelled(path, part, target[int(line[3]) - 1 :][:span])
            assert line[11] == f"NM:i:{len(kinds) - kinds.count('=')}"
        seen.add(len(rows))
    assert seen == {1, 2, 3}


def test_a_pair_without_a_path_is_cut_in_proportion(tmp_path):
    row = ("a", 90, 110, "b", 45, 65, "-", 18)
    lengths = {"a_parent_length": [100], "b_parent_length": [50]}
    pair = seqpat.Matches(
        {key: [value] for key, value in zip(seqpat.Matches.leading, row, strict=True)},
        lengths | {"identical": [16], "columns": [20]},
    )
    seqpat.write(pair, tmp_path / "x.paf")
    assert [" ".join(r[2:4] + r[7:11]) for r in cells((tmp_path / "x.paf").read_text())] == [
        "5 10 45 50 4 5",
        "0 5 0 5 4 5",
        "90 100 5 15 8 10",
    ]


def test_phylip_names_are_padded_to_ten_bytes_and_longer_ones_get_a_notice(caplog):
    names = ["NC_0000.11", "é" * 4, "a b", "short"]
    lines = "".join(format_phylip(1 - np.eye(4), names)).encode().splitlines()[1:]
    assert [line[:10].decode().strip() for line in lines] == [*names[:2], "a_b", "short"]
    assert not caplog.text
    assert "\nNC_000000.11 0.0" in "".join(format_phylip(1 - np.eye(2), ["NC_000000.11", "b"]))
    assert "1 longer name, such as 'NC_000000.11'" in caplog.text
    assert all(len(line[10:].split()) == 4 for line in lines)
