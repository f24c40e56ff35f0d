import re
from pathlib import Path

import pytest

import seqpat
from benchmarks.datasets import DATA
from seqpat.repeats import summarize_repeats

GLOBIN = DATA / "beta_globin.embl"
ARRAY = ">x\nGATTN" + "CAG" * 12 + "NTGCA\n"


def test_summary_and_picture(cli):
    text = cli("repeats", GLOBIN, "-o", "map.png").stdout
    assert re.search(r"3\d\.\d% of it is repetitive", text)
    assert "Tandem repeats" in text
    assert "Dispersed repeats" in text
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")


def test_overlapping_kinds_count_once():
    summary = summarize_repeats(seqpat.read(DATA / "paxillin.fa"))
    assert 0.39 < summary.share < 0.45
    assert len(summary.pairs)
    assert len(summary.tandem)


def test_a_notebook_shows_the_report_and_the_figure():
    page = summarize_repeats(["<b>", "bold", "</b>"] * 20)._repr_mimebundle_()["text/html"]
    assert "&lt;b&gt; bold" in page
    assert "data:image/png;base64,iVBOR" in page


def test_a_log_is_told_in_its_own_lines(cli, file):
    steps = [f"step {k}" for k in range(30)]
    log = file("\n".join([*steps, "", *["connect $x$", "\x1b[2Jfailed"] * 6, "done"]), "a.log")
    text = cli("repeats", "--symbols", "lines", log, "-o", "map.svg").stdout
    assert re.search(r"2 +6\.0 +100% +lines 32-43 +connect \$x\$ \|  \[2Jfailed", text)
    assert "phrase 1" in Path("map.svg").read_text()


@pytest.mark.parametrize("letters", ["A", "NNNNNNNNNN", "A" * 200, "MKV", "0101"])
@pytest.mark.parametrize("kind", ["summary", "tandem", "pairs", "phrases"])
def test_odd_input(cli, file, kind, letters):
    assert cli("repeats", kind, file(f">x\n{letters}\n>empty\n")).stdout


def test_tandem_formats(cli, file):
    outputs = [word for name in ("a.bed", "a.gff3", "a.fa") for word in ("-o", name)]
    table = cli("repeats", "tandem", file(ARRAY), *outputs, "--format", "tsv").stdout
    assert table.splitlines()[1].startswith("x\t6\t41\t3\t12\t1\t")
    assert Path("a.bed").read_text().startswith("x\t5\t41\tAGC\t")
    assert "\ttandem_repeat\t6\t41\t" in Path("a.gff3").read_text()
    assert Path("a.fa").read_text() == ARRAY.replace("CAG", "cag")
    hard = cli("repeats", "tandem", file(ARRAY), "--format", "fasta", "--mask", "hard")
    assert hard.stdout == ARRAY.replace("CAG", "NNN")


def test_masking_needs_fasta_and_a_molecule(cli, file):
    assert "FASTA" in cli("repeats", "tandem", file(ARRAY), "--mask", "hard", code=2).stderr
    words = "repeats", "tandem", file(ARRAY), "--symbols", "words", "-o", "a.fa"
    assert "only DNA and protein" in cli(*words, code=1).stderr
    assert not Path("a.fa").exists()


@pytest.mark.parametrize("mask", ["lower", "repeats.bed"])
def test_the_masks_of_a_dot_plot_are_refused(cli, file, mask):
    file("x\t5\t41\n", "repeats.bed")
    refusal = cli("repeats", "tandem", file(ARRAY), "--mask", mask, "-o", "a.fa", code=2)
    assert "'soft', 'hard'" in refusal.stderr
    assert not Path("a.fa").exists()


def test_a_hard_mask_beside_a_table(cli, file):
    cli("repeats", "tandem", file(ARRAY), "--mask", "hard", "-o", "a.fa", "-o", "a.gff3")
    assert Path("a.fa").read_text() == ARRAY.replace("CAG", "NNN")
    assert "\ttandem_repeat\t6\t41\t" in Path("a.gff3").read_text()


def test_exact_pairs_stream_as_the_library_lists_them(cli):
    cli("repeats", "pairs", GLOBIN, "--min-length", 20, "--min-identity", 1, "-o", "a.tsv")
    seqpat.write(seqpat.repeat_pairs(seqpat.read(GLOBIN), min_length=20, min_identity=1), "b.tsv")
    assert Path("a.tsv").read_text() == Path("b.tsv").read_text()


def test_phrases_by_row_and_by_occurrence(cli):
    words = "repeats", "phrases", "-", "--symbols", "words"
    table = cli(*words, stdin="to be or not\nto be").stdout.splitlines()
    assert table[0].split("\t") == ["phrase", "length", "count", "score", "positions", "lines"]
    assert re.fullmatch(r"to be\t2\t2\t\S+\t1,5\t1,2", table[1])
    bed = cli(*words, "--format", "bed", stdin="to be or not\nto be").stdout
    assert [line.split("\t")[1:4] for line in bed.splitlines()] == [
        ["0", "2", "to_be"],
        ["4", "6", "to_be"],
    ]
