"""What `msa` does around the aligning: strands, codons, `add`, trimming and the command."""

from pathlib import Path

import numpy as np
import pytest
from Bio.Seq import reverse_complement, translate

import seqpat
from benchmarks.datasets import DATA
from seqpat import DataError, OptionError
from seqpat.io.alignments import as_alignment
from seqpat.multialign.strands import strands_of, warn_of_rotations

GLOBINS = DATA / "globins.fa"


def bases(rng, length, shares=None):
    return "".join(rng.choice(list("ACGT"), length, p=shares))


def mutated(rng, text, rate):
    return "".join(np.where(rng.random(len(text)) < rate, list(bases(rng, len(text))), list(text)))


def turned(texts, flips):
    return [reverse_complement(t) if flip else t for t, flip in zip(texts, flips, strict=True)]


def gene(rng, codons):
    triples = (bases(rng, 3) for _ in range(2 * codons))
    return "ATG" + "".join([t for t in triples if translate(t) != "*"][:codons]) + "TAA"


@pytest.mark.parametrize(
    "rows",
    [
        ["MKLEF*"],
        ["MKLEF*", "mkEF"],
        ["", "ACGUacguAC", "ACGUAC", ""],
        ["", ""],
        ["ACGTNNRY"] * 3,
    ],
)
def test_rows_keep_their_order_and_letters(rows):
    found = seqpat.msa(rows)
    assert [row.replace("-", "") for row in found] == rows
    assert found.occupancy.all()
    assert found.confidence.shape == (found.width,)


def test_gaps_of_the_input_are_dropped():
    assert list(seqpat.msa(["MK--LEF", "MKLE.F"])) == ["MKLEF", "MKLEF"]


def test_strands_of_a_diverged_family_follow_its_majority(rng):
    root = bases(rng, 1000)
    flips = np.arange(20) % 3 == 0
    texts = turned([mutated(rng, root, 0.2) for _ in flips], flips)
    strands = strands_of(seqpat.sequences(texts))
    assert np.array_equal(strands, np.where(flips, -1, 1))
    order = rng.permutation(20)
    assert np.array_equal(strands_of(seqpat.sequences([texts[k] for k in order])), strands[order])
    assert np.array_equal(strands_of(seqpat.sequences(texts), fixed=1), -strands)


def test_strands_pass_along_fragments_and_within_each_family(rng):
    a, b = bases(rng, 3000), bases(rng, 400)
    texts = [a[k : k + 200] for k in range(0, 2800, 140)] + [mutated(rng, b, 0.1) for _ in range(5)]
    flips = np.arange(len(texts)) % 4 == 1
    assert np.array_equal(strands_of(seqpat.sequences(turned(texts, flips))) < 0, flips)


def test_unrelated_records_are_left_alone(rng):
    skews = [0.45, 0.2, 0.2, 0.15], [0.15, 0.2, 0.2, 0.45]
    texts = [bases(rng, 2000, skews[k % 2]) + "AT"[k % 2] * 30 for k in range(40)]
    assert not strands_of(seqpat.sequences([*texts, "", "N" * 50, "AC"])).any()


def test_a_flipped_record_is_marked_and_keeps_its_spelling(cli, file, rng):
    rna = bases(rng, 55).replace("T", "U").lower()
    other = reverse_complement(rna.replace("u", "t")).replace("t", "u")
    path = file(f">a note\n{other}\n>b\n{rna}\n>c\n{rna}\n")
    done = cli("msa", path)
    assert done.stdout == f">a note flipped=true\n{rna}\n>b\n{rna}\n>c\n{rna}\n"
    assert "other strand (1): 'a'" in done.stderr
    assert seqpat.read_alignment(file(done.stdout, "x.afa")).flipped.tolist() == [1, 0, 0]
    assert "flipped" not in cli("msa", path, "--strand", "forward").stdout


def test_circles_cut_elsewhere_are_told_of(rng, caplog):
    genome, repeat = bases(rng, 4000), bases(rng, 300)
    genome = repeat + genome + repeat
    warn_of_rotations(seqpat.sequences([genome, mutated(rng, genome[100:], 0.05), genome[2000:]]))
    assert not caplog.text
    warn_of_rotations(seqpat.sequences([DATA / "mt_human.fa", DATA / "mt_orangutan.fa"]))
    assert "'orangutan' starts near its position 577" in caplog.text


def test_codons_stay_whole(rng, caplog):
    whole = gene(rng, 90)
    texts = [
        whole,
        whole[:60] + whole[66:],
        whole[:-4],
        whole[31:],
        whole[:90] + "TGA" + whole[93:],
    ]
    found = seqpat.msa(turned(texts, [1, 1, 1, 0, 1]), codons=True)
    assert list(found) == [
        whole,
        whole[:60] + "-" * 6 + whole[66:],
        whole[:-4] + "-" * 4,
        "-" * 31 + whole[31:],
        texts[4],
    ]
    assert found.flipped.tolist() == [1, 1, 1, 0, 1]
    assert "stop codons inside (1): 'a5'" in caplog.text
    assert "no multiple of three (2)" in caplog.text
    assert (np.ptp(found.confidence.reshape(-1, 3), axis=1) == 0).all()
    caplog.clear()
    seqpat.msa([whole, texts[4]], codons=True, genetic_code=4)
    assert not caplog.text


def test_codons_are_added_to_codons(rng):
    whole = gene(rng, 60)
    old = seqpat.msa({"x": whole[:30] + whole[36:], "y": whole[:30] + whole[36:-3]}, codons=True)
    found = seqpat.msa({"z": reverse_complement(whole)}, add=old, codons=True)
    assert (found["z"], found["x"]) == (whole, whole[:30] + "-" * 6 + whole[36:])
    with pytest.raises(DataError, match="splits a codon"):
        seqpat.msa([whole], add=["ATGA-AAAA", "ATGAAAAAA"], codons=True)


@pytest.mark.parametrize("count", [1, 3])
def test_add_changes_nothing_but_columns_of_gaps(cli, count):
    records = seqpat.read(GLOBINS)
    old = as_alignment({n: f"{r}-" for n, r in zip(records.names, seqpat.msa(records[:4]))})  # noqa: B905
    seqpat.write(old, "old.sto")
    seqpat.write(records[-count:], "new.fa")
    cli("msa", "new.fa", "--add", "old.sto", "-o", "x.afa")
    found = seqpat.read_alignment("x.afa")
    assert found.names == old.names + records.names[-count:]
    assert list(found[:4, found[:4].occupancy > 0]) == list(old[:, :-1])
    swapped = cli("msa", "old.sto", "--add", "new.fa")
    assert swapped.stdout == Path("x.afa").read_text()
    assert "other way round" in swapped.stderr
    assert "one length" in cli("msa", GLOBINS, "--add", GLOBINS, code=1).stderr


def test_trim_keeps_the_confident_columns(cli):
    whole = seqpat.msa(GLOBINS)
    for words, least in ((["--trim", GLOBINS], 0.3), ([GLOBINS, "--trim", "90"], 0.9)):
        cli("msa", *words, "-o", "x.afa")
        assert list(seqpat.read_alignment("x.afa")) == list(whole[:, whole.confidence >= least])
    assert 100 < whole.trimmed().width < whole.width


def test_columns_are_reported_of_an_alignment_that_is_kept(cli, file):
    done = cli("msa", file(">a\nMW-E\n>b\nM-WE\n"), "--keep", "--report", "columns")
    rows = [line.split("\t") for line in done.stdout.splitlines()]
    assert rows[0] == ["column", "consensus", "conservation", "occupancy", "confidence"]
    assert [row[:3] for row in rows[1:3]] == [["1", "M", "1"], ["2", "W", "0.5"]]


def test_words_are_aligned_and_added_to(cli, file):
    log = file("open read write close\nopen write close\n", "a.log")
    cli("msa", log, "--symbols", "words", "--per-line", "-o", "x.afa")
    more = file("open read write =sync close\n", "b.log")
    done = cli("msa", more, "--symbols", "words", "--add", "x.afa", "--report", "rows")
    assert [line.split("\t") for line in done.stdout.splitlines()[1:]] == [
        ["1", "open", "read", "write", "-", "close"],
        ["2", "open", "-", "write", "-", "close"],
        ["b", "open", "read", "write", "'=sync", "close"],
    ]


@pytest.mark.parametrize(
    "options", [{"codons": True}, {"genetic_code": 2}, {"trim": -1}, {"keep": True, "add": ["M"]}]
)
def test_options_that_make_no_sense_are_refused(options):
    with pytest.raises(OptionError, match=f"`{next(iter(options))}`"):
        seqpat.msa(GLOBINS, **options)


def test_align_points_to_msa(cli):
    assert "seqpat msa" in cli("align", GLOBINS, "-o", "x.fa").stderr
