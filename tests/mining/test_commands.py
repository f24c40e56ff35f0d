import re
import runpy
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA
from seqpat.io.features import read_features
from seqpat.mining import features, select
from tests.mining import naive

PROTEINS, GLOBINS, LAMBDA = (DATA / f"{name}.fa" for name in ("swissprot", "globins", "lambda"))
MIXED = ">a one\nacgtac\n>b two\nACG-TAC\n>c[1]\nACNNNN\n>d\nAC\n>e two\nGGGGGGGGGG\n"


def names(fasta):
    return [line[1:].split()[0] for line in fasta.splitlines() if line.startswith(">")]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        (["--name", "d", "--name", "c[1]"], ["c[1]", "d"]),
        (["--name", "?"], ["a", "b", "d", "e"]),
        (["--header", "two$"], ["b", "e"]),
        (["--min-length", 6, "--max-length", 6], ["a", "b", "c[1]"]),
        (["--max-unknown", 0, "--unique"], ["a", "d", "e"]),
        (["--sample", 0], []),
    ],
)
def test_convert_selects(cli, file, options, kept):
    assert names(cli("convert", file(MIXED), *options).stdout) == kept


def test_convert_accounts_for_what_it_drops(cli, file):
    listed = file("\ufeff>b two\r\n\r\na\r\nd\r\nlost\r\n", "names.txt")
    options = "--names", listed, "--unique", "--min-length", 3, "--dropped", "lost.tsv"
    result = cli("convert", file(MIXED), *options)
    assert result.stdout == ">a one\nacgtac\n"
    assert "kept 1 of 5 records; dropped: 1 duplicate, 2 name, 1 too short" in result.stderr
    assert "'lost'" in result.stderr
    assert Path("lost.tsv").read_text().splitlines()[1] == "b\tduplicate\ta"
    assert "no record is named" in cli("convert", file(MIXED), "--name", "z", code=1).stderr


def test_a_sample_follows_its_seed():
    records = seqpat.read(PROTEINS)
    first, again, other = (select(records, sample=9, seed=seed)[0].names for seed in (1, 1, 2))
    assert first == again != other
    assert len(first) == 9


@pytest.mark.kernel
def test_features_are_the_naive_counts(rng):
    records = naive.as_set([rng.choice([0, 1, 2, 3, 14], n) for n in (200, 0, 50)])
    table = features(records, word=3, counts=True)
    for record, row in zip(records, table.values, strict=True):
        counts = Counter(naive.words_of(record, 3, canonical=True))
        assert row.tolist() == [counts[word] for word in table.columns]


def test_components_are_the_singular_vectors_and_can_be_mined_in_turn(cli):
    cli("features", PROTEINS, "--pca", 3, "--label-field", "family", "-o", "pca.tsv")
    rows = features(seqpat.read(PROTEINS)).values
    left, sizes, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    assert abs(read_features("pca.tsv").values) == pytest.approx(abs(left * sizes)[:, :3], abs=1e-8)
    result = cli("cluster", "pca.tsv", "--clusters", 4, "--label-column", "label")
    assert "k-means on 3 features" in result.stderr
    assert "adjusted rand 0." in result.stderr
    assert cli("outliers", "pca.tsv").stdout.startswith("name\tscore\t")


def test_representatives_are_written_as_they_were(cli):
    cli("cluster", PROTEINS, "--identity", 0.7, "-o", "a.fa", "-o", "a.clstr", "-o", "a.tsv")
    kept, records, listing = seqpat.read("a.fa"), seqpat.read(PROTEINS), Path("a.clstr").read_text()
    assert all(str(r) == str(records[r.name]) and "family=" in r.description for r in kept)
    assert (listing.count("*"), listing.count("aa, >")) == (len(kept), 100)


def test_motifs_are_written_for_find_and_biopython(cli, rng):
    from Bio import motifs

    motif, records, _ = naive.planted(rng, length=60, changes=0)
    seqpat.write(records, "in.fa")
    cli("discover", "in.fa", "--width", 12, "--effort", 0.1, "-o", "m.meme", "-o", "m.bed")
    with Path("m.meme").open() as text:
        assert [str(found.consensus) for found in motifs.parse(text, "minimal")] == [motif]
    assert cli("find", "m.meme", "in.fa").stdout.count(f"\t{motif}\n") == 20
    assert len(seqpat.read_regions("m.bed")) == 20


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (["features", GLOBINS], "HBB_HORSE"),
        (["cluster", GLOBINS, "--clusters", 3, "-o", "a.newick"], "average linkage"),
        (["cluster", GLOBINS, "--identity", 0.8], "5 clusters"),
        (["outliers", PROTEINS], "of 100 records"),
        (["deviations", LAMBDA, "-o", "a.bedgraph"], "deviant region"),
        (["segment", LAMBDA, "-o", "a.bed"], "GC (%)"),
        (["discover", GLOBINS, "--motifs", 1, "--effort", 0.1], "motif1"),
        (["associate", PROTEINS, "--label-field", "family"], " in MurG"),
    ],
)
def test_figures(cli, words, shown):
    cli(*words, "-o", "a.svg")
    assert shown in Path("a.svg").read_text()


ODD = {
    "letter": ">a\nA\n",
    "empty": ">a\n\n",
    "unknown": ">a\nNNNN\n>b\nNN\n",
    "copies": ">a\nACGTACGTAC\n" * 8,
    "mixed": MIXED + ">f\n",
}


@pytest.mark.parametrize(
    ("command", "answered", "reason"),
    [
        ("features --pca 2", "copies mixed", "no record holds a word"),
        ("cluster", "letter empty unknown copies mixed", ""),
        ("cluster --identity 0.9", "letter empty unknown copies mixed", ""),
        ("cluster --method kmeans", "copies mixed", "no record holds a word"),
        ("outliers", "copies mixed", "a norm needs"),
        ("deviations", "copies mixed", "nothing to mine|a norm needs"),
        ("segment", "letter copies mixed", "nothing to mine"),
        ("discover --effort 0.01", "copies mixed", "nothing to mine|narrowest motif"),
        ("associate", "copies mixed", "nothing to mine|no record holds a word"),
    ],
)
def test_odd_input_gets_an_answer_or_a_reason(command, answered, reason, cli, file):
    for kind, text in ODD.items():
        if kind in answered.split():
            assert "\t" in cli(*command.split(), file(text)).stdout
        else:
            assert re.search(reason, cli(*command.split(), file(text), code=1).stderr), kind


def test_features_are_the_same_in_parts_and_keep_their_labels(monkeypatch):
    records = seqpat.read(PROTEINS)
    whole = features(records, word=2, threads=1)
    monkeypatch.setattr(sys.modules[features.__module__], "_LEAST_TASK", 1)
    parts = features(records, word=2, labels=range(100), threads=7)
    assert (parts.columns, parts.values.tolist()) == (whole.columns, whole.values.tolist())
    assert features(parts, pca=2)[[7, 3]].notes["label"] == ("7", "3")


def test_select_takes_threads_as_every_call_does():
    assert len(select(["ACGT"], threads=2)[0]) == 1
    with pytest.raises(seqpat.OptionError, match="`threads`"):
        select(["ACGT"], threads=0)


def test_a_share_of_unknowns_may_be_a_percentage():
    assert select(["ACGN", "ACNN"], max_unknown=25)[1]["reason"].tolist() == ["unknowns"]


def test_the_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(DATA.parent / "examples" / "mine_collection.py"), run_name="__main__")
    assert "adjusted Rand index" in capsys.readouterr().out
    assert (tmp_path / "families.png").exists()


def test_findings_in_a_log_name_their_lines(cli, file, rng):
    lines = [" ".join(rng.choice(list("abcdef"), 5)) for _ in range(1000)]
    burst = file("\n".join([*lines[:600], *["x y z"] * 40, *lines[600:]]), "burst.log")
    for find in (seqpat.deviations, seqpat.segment):
        found = find(seqpat.read(burst, symbols="words"))
        assert (601, 640) in zip(found["first_line"], found["last_line"], strict=True)
    single = file("\n".join([*lines[:600], "v w x y z", *lines[600:]]), "single.log")
    assert "or --per-line" in cli("outliers", single, "--symbols", "words", code=1).stderr
    notices = cli("outliers", single, "--symbols", "words", "--per-line", "-k", 20).stderr
    assert "the strangest: '601'" in notices
