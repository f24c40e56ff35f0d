"""dotplot, info and convert, and what all commands share."""

import gzip
import io
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas
import pytest
from PIL import Image

import seqpat
from benchmarks.datasets import DATA, program
from tests.dotmatrix.naive import random_dna, reverse_complement

PAXILLIN, LAMBDA = DATA / "paxillin.fa", DATA / "lambda.fa"
PROGRAM = [sys.executable, "-m", "seqpat"]


def test_no_options_draw_a_png_named_after_the_inputs(cli):
    result = cli("dotplot", PAXILLIN)
    assert "BLOSUM62" in result.stderr
    assert (
        result.stdout,
        Image.open(io.BytesIO(Path("paxillin_vs_self.png").read_bytes())).width,
    ) == ("", 1400)
    assert cli("dotplot", f"{PAXILLIN}:PAXI_HUMAN:1-90", DATA / "globins.fa", "-q").stderr == ""
    assert Path("paxillin_PAXI_HUMAN_1-90_vs_globins.png").exists()


def test_every_format_at_once(cli):
    forms = ("png", "svg", "pdf", "html", "txt", "tsv", "paf", "bedpe", "tsv.gz")
    cli("dotplot", "--text", "CCGATTACAGG", "ATGTAATCA", "-w5", "-s5", *(f"-ox.{f}" for f in forms))
    header = "a_name\ta_start\ta_end\tb_name\tb_start\tb_end\tstrand\tscore\n"
    assert Path("x.tsv").read_text() == header + "a\t3\t9\tb\t2\t8\t-\t5\n"
    assert Path("x.paf").read_text() == "a\t11\t2\t9\t-\tb\t9\t1\t8\t7\t7\t255\tAS:i:5\n"
    assert Path("x.bedpe").read_text() == "a\t2\t9\tb\t1\t8\t.\t5\t+\t-\n"
    assert gzip.decompress(Path("x.tsv.gz").read_bytes()) == Path("x.tsv").read_bytes()
    assert Path("x.pdf").read_bytes().startswith(b"%PDF")
    assert len(list(Path().iterdir())) == len(forms)


def test_the_classroom_example(cli):
    words = "dotplot --text ATTCGGCATTC ATTCGACATT -w 2 -s 1 --strand forward --format text"
    lines = cli(*words.split()).stdout.splitlines()
    assert lines[:3] == [
        "  A T T C G G C A T T C",
        r"A \ \ . . . . . \ \ . .",
        r"T \ \ \ . . . . \ \ \ .",
    ]


def test_standard_input_compressed_and_twice(cli):
    packed = gzip.compress(PAXILLIN.read_bytes())
    piped = cli("dotplot", "-", "-", "--format", "tsv", stdin=packed).stdout
    assert piped == cli("dotplot", PAXILLIN, "-o", "-").stdout != ""


def test_info_and_convert(cli, file):
    path = file(">x first\nacgu\nNN\n>empty\n")
    row = pandas.read_csv(io.StringIO(cli("info", path).stdout), sep="\t").iloc[0].tolist()
    assert row == ["x", 6, "dna", 2, 0.5, "linear", "first"]
    assert cli("convert", path).stdout == ">x first\nacguNN\n>empty\n"
    assert cli("convert", f"{path}:x:2-3").stdout == ">x:2-3 first\ncg\n"
    assert "5 words, 5 different" in cli("info", path, "--symbols", "words").stderr


def test_order_writes_the_draft_that_the_table_refers_to(cli, file, rng):
    reference = random_dna(rng, 3000)
    draft = file(
        f">late\n{reference[1000:]}\n>early\n{reverse_complement(reference[:1000]).lower()}\n"
    )
    table = cli(
        "dotplot", file(reference, "ref.txt"), draft, "--order", "-o", "x.fa", "--format", "tsv"
    )
    ordered = seqpat.read("x.fa")
    assert (ordered.descriptions, str(ordered["early"])) == (
        ("flipped=true", ""),
        reference[:1000].lower(),
    )
    assert "ref\t1\t1000\tearly\t1\t1000\t+" in table.stdout


def test_minimap2_and_seqpat_agree_on_sides_and_strands(cli, file):
    genome = str(seqpat.read(LAMBDA)[0])
    query = file(f">q\n{genome[:5000]}\n>r\n{reverse_complement(genome[20_000:30_000])}\n")
    with Path("theirs.paf").open("w") as paf:
        subprocess.run(
            [program("minimap2"), "-c", LAMBDA, query], stdout=paf, stderr=subprocess.DEVNULL
        )
    cli(
        "dotplot",
        query,
        LAMBDA,
        "-w",
        "200",
        "-s",
        "200",
        "-o",
        "ours.paf",
        "--matches",
        "theirs.paf",
        "-o",
        "x.png",
    )
    ours, theirs = (
        {tuple(line.split()[:11]) for line in Path(f"{n}.paf").read_text().splitlines()}
        for n in ("ours", "theirs")
    )
    assert ours == theirs
    cli("dotplot", "--matches", "theirs.paf")
    assert Path("theirs.png").exists()


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["missing.fa"], 1, "missing.fa: No such file"),
        ([DATA / "shapes"], 1, "the folder has no sequence files"),
        (
            [PAXILLIN, "--alphabet", "dna"],
            1,
            "paxillin.fa, record 'PAXI_HUMAN', position 4: 'L' is not DNA",
        ),
        ([PAXILLIN, LAMBDA], 1, "paxillin is protein, lambda is dna"),
        ([PAXILLIN, "--strand", "reverse"], 2, "no reverse strand"),
        ([PAXILLIN, "--track", LAMBDA], 1, "holds no regions"),
        ([PAXILLIN, "-w", "5", "-s", "9"], 2, "from 1 to the window"),
        ([PAXILLIN, "-o", "x.jpg"], 2, "use one of"),
        ([PAXILLIN, "-o", "no/x.png"], 2, "folder does not exist"),
        ([PAXILLIN, DATA / "globins.fa", "--triangle"], 2, "against itself"),
        ([], 2, "give a sequence file"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_earlier_output_alone(cli, words, code, message):
    Path("old.tsv").write_text("precious")
    result = cli("dotplot", *words, "-q", "-o", "old.tsv", "-o", "new.png", code=code)
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"old.tsv": "precious"}


def test_an_input_is_never_overwritten(cli, file):
    path = file(">x\nACGT\n")
    Path("link.fa").symlink_to(path)
    for source, target in ((path, path.name), (f"{path}:x", "link.fa")):
        assert "is an input" in cli("convert", source, "-o", target, code=2).stderr
    assert path.read_text() == ">x\nACGT\n"


def test_a_closed_pipe_is_silent():
    words = [*PROGRAM, "dotplot", LAMBDA, "-w", "3", "-s", "3", "--format", "tsv"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (
            process.stderr.read().replace(
                b"seqpat: compiling for this CPU; later runs start at once\n", b""
            )
            == b""
        )


def test_help_loads_nothing_heavy():
    code = (
        "import sys, seqpat.cli as c; c.main(['--help'], standalone_mode=False);"
        "print({'numpy', 'numba', 'matplotlib', 'Bio', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "dotplot" in output
    assert output.endswith("set()\n")


def test_every_public_name_exists():
    for package in (seqpat, seqpat.plot):
        assert all(getattr(package, name) is not None for name in package.__all__)


@pytest.mark.parametrize("group", ["", "repeats", "hmm", "evaluate", "encode"])
def test_no_summary_is_cut_off(cli, group):
    assert not re.search(r"[a-z]\.\.\.$", cli(*group.split(), "--help").stdout, re.MULTILINE)


def test_on_windows_wildcards_name_files_and_patterns_stay(cli, file, monkeypatch):
    for name in ("ga.fa", "gb[1].fa"):
        file(f">{name[:2]}\nCCGAAATCC\n", name)
    monkeypatch.setattr("seqpat.cli.options.sys", SimpleNamespace(platform="win32"))
    rows = cli("find", "GA*", "g*.fa", "gb[1].fa", "--strand", "forward").stdout.splitlines()
    assert [row.split("\t")[::6] for row in rows[1:]] == [[n, "GAAA"] for n in ("ga", "gb", "gb")]


def test_an_output_that_is_open_elsewhere_is_named(cli, file, monkeypatch):
    def refuse(draft, target):
        raise PermissionError(13, "Access denied", str(draft), None, str(target))

    monkeypatch.setattr(Path, "replace", refuse)
    message = cli("info", file(">a\nACGT\n"), "-o", "x.xlsx", code=1).stderr
    assert "x.xlsx cannot be replaced; close it" in message
