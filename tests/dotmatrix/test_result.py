"""A `DotPlot` as a value, files for tables, and options that mean other things elsewhere."""

import pickle
import threading
from dataclasses import replace
from pathlib import Path

import pytest

import seqpat
from benchmarks.datasets import DATA
from tests.dotmatrix.naive import random_dna, rows

LAMBDA = DATA / "lambda.fa"


def test_a_pickle_holds_neither_index_nor_client(rng):
    text = random_dna(rng, 50_000)
    plot = seqpat.dotplot(text, fast=True, seed=3, mask=seqpat.find("GAATTC", text))
    runs = rows(plot.matches)
    pickled = pickle.dumps(replace(plot, client=threading.Lock()))
    assert len(pickle.dumps(plot)) == len(pickled) < 3 * len(text)
    copy = pickle.loads(pickled)
    assert (copy.client, copy.is_self, copy.seed, rows(copy.matches)) == (None, True, 3, runs)


def test_printing_finds_runs_only_if_that_is_cheap(rng):
    caption, header, row = repr(seqpat.dotplot("GATTACA", "TTAC", window=4, stringency=4)).split(
        "\n"
    )
    assert caption.endswith("window 4, stringency 4) of 1 run")
    assert (header.split()[1], row.split()[1]) == ("a_start", "2")
    for length, window in ((200_000, 30), (5000, 1)):
        plot = seqpat.dotplot(random_dna(rng, length), window=window, stringency=window)
        assert repr(plot).endswith(f"stringency {window})")
        assert "matches" not in vars(plot)


def test_fasta_is_only_for_an_ordered_draft(cli, tmp_path):
    with pytest.raises(seqpat.OptionError, match="`order=True`"):
        seqpat.write(seqpat.dotplot("GATTACA"), tmp_path / "x.fa")
    assert "pass --order" in cli("dotplot", "--text", "GATTACA", "-o", "x.fa", code=2).stderr


def test_masks_tracks_and_matches_may_be_files(tmp_path):
    bed, paf = tmp_path / "sites.bed", tmp_path / "runs.paf"
    seqpat.write(seqpat.find("GAATTC", LAMBDA), bed)
    sites = seqpat.read_regions(bed)
    plot = seqpat.dotplot(LAMBDA, window=30, stringency=30, mask=bed)
    assert len(plot.matches) == len(sites) + 1
    seqpat.write(plot, paf)
    tables = {"tracks": {"sites": sites}, "matches": seqpat.read_matches(paf)}
    assert seqpat.plot.page(plot, tracks=bed, matches=paf) == seqpat.plot.page(plot, **tables)


def test_texts_and_files_are_cut_into_symbols(file):
    for text in ("to be or not to be", Path(file("to be or\nnot to be\n", "x.txt"))):
        plot = seqpat.dotplot(text, symbols="words", window=2, stringency=2)
        assert plot.matches["b_start"].tolist() == [0, 4, 0]


def test_translation_takes_paths():
    plot = seqpat.dotplot(LAMBDA, DATA / "paxillin.fa", translate=True)
    assert plot.steps == (3, 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"order": 2}, "not a Markov order"),
        ({"order": 0}, "not a Markov order"),
        ({"mask": "soft"}, "`mask='lower'`"),
        ({"mask": ["hard"]}, "Hard-masked"),
        ({"mask": True}, "`mask='lower'`"),
    ],
)
def test_other_meanings_are_refused_in_python(options, cause):
    with pytest.raises(seqpat.OptionError, match=cause):
        seqpat.dotplot("GATTACA", "TTAC", **options)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((LAMBDA, "--order", 2), "takes no number"),
        ((LAMBDA, LAMBDA, "--order", 2), "takes no number"),
        (("--text", "0110101", "--order", 1), "takes no number"),
        ((LAMBDA, "--mask", "soft"), "--mask lower"),
        ((LAMBDA, "--mask", "hard"), "Hard-masked"),
    ],
)
def test_other_meanings_are_refused_by_the_command(cli, words, cause):
    assert cause in cli("dotplot", *words, code=2).stderr
