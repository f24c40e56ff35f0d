"""Other programs' matches mean what their makers mean."""

import subprocess

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA, program
from seqpat.plot.dots.scene import Look, make_scene
from tests.patterns.naive import reverse_complement, rows

PAF = "q\t900\t10\t110\t-\tt\t2000\t500\t600\t"
FIELDS = "sseqid slen sstart send qseqid qlen qstart qend nident length"
TRUTH = [("chr1", 100, 1000, "chr1", 500, 1400, "+"), ("chr1", 1050, 1650, "chr1", 1700, 2300, "-")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two records named chr1, with a copy, and an inverted copy in which 12 letters differ."""
    phage, path = str(seqpat.read(DATA / "lambda.fa")[0]), tmp_path_factory.mktemp("genomes")
    reference, changed = phage[:2500], list(phage[1700:2300])
    changed[25::50] = map(reverse_complement, changed[25::50])
    query = "N" * 100 + reference[500:1400] + "N" * 50 + reverse_complement("".join(changed))
    (path / "ref.fa").write_text(f">chr1\n{reference}\n")
    (path / "qry.fa").write_text(f">chr1\n{query}\n")
    run(path, "nucmer ref.fa qry.fa")
    return path


def run(folder, command, *more):
    name, *words = command.split()
    done = subprocess.run(
        [program(name), *words, *more], cwd=folder, capture_output=True, check=True
    )
    (folder / "found").write_bytes(done.stdout)
    return folder / "found"


def lines_on(folder, matches, *names):
    plot = seqpat.dotplot(*(folder / name for name in names), window=50, stringency=50)
    return make_scene(plot, Look(features=False, matches=matches, dots=False), 1000).lines.ends


@pytest.mark.parametrize(
    "command",
    [
        ["minimap2 -c ref.fa qry.fa"],
        ["minimap2 -a ref.fa qry.fa"],
        ["blastn -query qry.fa -subject ref.fa -outfmt 6"],
        ["blastn -query qry.fa -subject ref.fa -outfmt 10"],
        ["blastn -query qry.fa -subject ref.fa -outfmt", f"7 {FIELDS}"],
        ["cat out.delta"],
        *([f"show-coords {flags} out.delta"] for flags in ("", "-rclo", "-THl", "-Tcd", "-B")),
    ],
    ids=lambda command: " ".join(command)[-22:],
)
def test_real_programs(folder, command):
    found = seqpat.read_matches(run(folder, *command))
    found = found[np.argsort(found["a_start"])]
    assert rows(found, *found.leading[:7]) == TRUTH
    assert found["identity"].tolist() == pytest.approx([1, 0.98], abs=1e-4)
    assert lines_on(folder, found, "qry.fa", "ref.fa")[0].tolist() == [[100, 500], [1000, 1400]]
    assert lines_on(folder, found, "ref.fa", "qry.fa")[0].tolist() == [[500, 100], [1400, 1000]]


def test_mmseqs_gives_shares(folder):
    for mode in "04":
        flags = f"--search-type 3 -k 8 -a --threads 1 --format-mode {mode}"
        run(folder, f"mmseqs easy-search qry.fa ref.fa out.m8 tmp {flags}")
        found = seqpat.read_matches(folder / "out.m8")
        assert rows(found, "strand", "identity") == [
            ("+", pytest.approx(1, abs=0.003)),
            ("-", pytest.approx(0.98, abs=0.002)),
        ]


@pytest.mark.parametrize("flags", ["-c", "", "-L", "-c -L -F -s"])
def test_mummer_with_or_without_forward_positions(folder, file, flags):
    reference = str(seqpat.read(folder / "ref.fa")[0])
    query = "N" * 400 + reverse_complement(reference[1000:1100]) + "N" * 150 + reference[:90]
    (folder / "turned.fa").write_text(f">q\n{query}\n")
    found = seqpat.read_matches(run(folder, f"mummer -b -l 50 {flags} ref.fa turned.fa"))
    forward, reverse = np.sort(lines_on(folder, found, "ref.fa", "turned.fa"), axis=1).tolist()
    assert (forward, reverse) == ([[0, 650], [90, 740]], [[1000, 400], [1100, 500]])


def test_translated_hits(folder):
    from Bio.Seq import translate

    protein = translate(str(seqpat.read(folder / "ref.fa")[0])[710:1310])
    (folder / "p.fa").write_text(f">p\n{protein}\n")
    (folder / "back.fa").write_text(
        f">b\n{reverse_complement(str(seqpat.read(folder / 'ref.fa')[0]))}\n"
    )
    run(folder, "diamond makedb --in p.fa -d p -p 1")
    search = "diamond blastx -q back.fa -d p -p 1 --algo 1 --header"
    for command in (
        "blastx -query back.fa -subject p.fa -evalue 1e-30 -outfmt 6",
        f"{search} simple",
        f"{search} verbose",
    ):
        found = seqpat.read_matches(run(folder, command))
        assert rows(found, *found.leading[:7], "identity") == [
            ("b", 1190, 1790, "p", 0, 200, "-", 1)
        ]


@pytest.mark.parametrize(
    ("rest", "identity"),
    [
        ("90\t100\t60", 0.9),
        ("60\t100\t60\ttp:A:P\tcm:i:9\tdv:f:0.0109", 0.9891),
        ("60\t100\t60\ttp:A:P\tcm:i:9", np.nan),
        ("90\t100\t60\tNM:i:10\tcm:i:9\tdv:f:0.05\tcg:Z:100M", 0.9),
        ("3\t100\t25\tid:f:0.9971\tkc:f:1.01", 0.9971),
        ("3\t100\t25\tid:f:99.71", 0.9971),
        ("95\t100\t13\tgi:f:0.97\tbi:f:0.94\tmd:f:0.9\tcg:Z:100M", 0.94),
        ("98\t200\t255\tdv:f:.0200\tdf:i:4", 0.98),
    ],
)
def test_the_identity_in_paf_and_paf_written_again(file, tmp_path, rest, identity):
    found = seqpat.read_matches(file(text := f"{PAF}{rest}\n"))
    assert found["identity"].tolist() == pytest.approx([identity], nan_ok=True)
    seqpat.write(found, tmp_path / "x.paf")
    assert (tmp_path / "x.paf").read_text() == text


MODDOTPLOT = (
    "#query_name query_start query_end reference_name reference_start reference_end perID_by_events"
)


@pytest.mark.parametrize(
    ("text", "identity"),
    [
        ("q 900 10 109 - t 2000 500 599 97.5\n", 0.975),
        (f"{MODDOTPLOT} direction\nq 11 110 t 501 600 97.5 Reverse\n", 0.975),
        ("q 10 110 t 500 600 x high - +\nq 10 20 . -1 -1 y . + .\n. -1 -1 t 1 2 z 3 . +\n", None),
        ("qseqid sseqid qstart qend sstart send\nq t 11 110 600 501\n", None),
        ("q t 97.5 100 900 2000 11 110 600 501 0.0 80\n", 0.975),
    ],
)
@pytest.mark.parametrize("gap", "\t,")
def test_other_layouts(file, text, identity, gap):
    found = seqpat.read_matches(file(text.replace(" ", gap)))
    assert rows(found, *found.leading[:7]) == [("q", 10, 110, "t", 500, 600, "-")]
    assert found.get("identity", None).tolist() == [identity]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("q t 100.000 3500 1 3500 501 4000 10000 12000 0.0 6464", "not its standard twelve"),
        ("q t 10000 1 3500 12000 501 4000 0.0 6464 3500 3500 100.000", "not its standard twelve"),
        ("# Fields: query id, subject id, evalue\nq t 0.0", "lack qstart"),
        ("q 100 10 110 + t 2000 500 600 90 100 60", "within its record"),
        ("1 90 | 11 100 | 90 90 | r q", "without -b"),
        ("a b\nNUCMER\n>r q 100 100\n1 90 11 100 1 1 0\n5\n", "cut short"),
        (">q\nACGT", "FASTA"),
        ("> q Reverse\n 10 5 90\n", "with -c"),
    ],
)
def test_what_cannot_be_read_is_named(file, text, message):
    with pytest.raises(seqpat.DataError, match=message):
        seqpat.read_matches(file(text + "\n"))


@pytest.mark.parametrize("percent", ["97,125", "97.125"])
def test_a_percentage_has_no_thousands(file, percent):
    found = seqpat.read_matches(file(f"q;t;{percent};100;2;0;1;100;1;100;0;80\n"))
    assert found["identity"].tolist() == [0.97125]


@pytest.mark.parametrize("command", ["-m 8", "-m 8C", "-m 8CB", "-m 8Cl"])
def test_fasta_lists_lengths_among_its_fields_that_its_rows_may_lack(folder, command):
    found = seqpat.read_matches(run(folder, f"fasta36 -q -T 1 -E 1e-30 {command} qry.fa ref.fa"))
    assert sorted(found["strand"]) == ["+", "-"]
    for key, wanted in (("a_start", [100, 1050]), ("b_end", [1400, 2300])):
        assert sorted(found[key]) == pytest.approx(wanted, abs=5)


@pytest.mark.parametrize("top", ["", "@HD\tVN:1.5\nr\t4\t*\t0\t255\t*\t*\t0\t0\t*\t*\n"])
def test_sam_without_references_is_refused_by_name(file, top):
    with pytest.raises(seqpat.DataError, match="SAM without its @SQ"):
        seqpat.read_matches(file(top + "r\t0\tchr1\t7\t60\t4M\t*\t0\t0\tACGT\t*\tNM:i:0\n"))
