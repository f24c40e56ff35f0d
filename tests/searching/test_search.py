import io
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
from Bio import SearchIO, SeqIO

import seqpat
from benchmarks.datasets import DATA, packaged, program
from benchmarks.search import chance_hits, rearranged, scop_sensitivity
from seqpat import DNA, PROTEIN, DataError, Matches, OptionError, Sequence, SequenceSet, search
from seqpat.alignment import choose_scoring, score_pairs
from seqpat.searching import blocks, significance
from seqpat.stats import karlin
from tests.alignment import naive

GLOBINS = DATA / "globins.fa"


@pytest.fixture(scope="module")
def proteins():
    queries, database = (seqpat.read(packaged(key)) for key in ("protein_queries", "proteins"))
    return queries.select(range(100)), database.select(range(1, len(database), 8))


@pytest.mark.kernel
def test_lanes_give_the_scores_of_single_pairs(rng, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_CELLS", 3_000_000)
    used = set()
    for _ in range(25):
        scoring = naive.random_scoring(rng, rng.choice([1, 1, 6]))
        pairs = [naive.random_pair(rng, scoring.alphabet, n) for n in [900, 5] + [120] * 90]
        a, b = (
            SequenceSet.of(Sequence(codes, scoring.alphabet) for codes in side)
            for side in zip(*pairs, strict=True)
        )
        chosen, scores = np.arange(5), blocks.all_scores(a[:5], b, scoring)
        sides = map(blocks.Pieces.whole, (a[:5], b))
        used |= {block.in_lanes for block in blocks.blocks(*sides, scoring)}
        expected = score_pairs(a, b, (chosen[:, None], np.arange(len(b))), scoring, mode="local")
        assert scores.ravel().tolist() == expected.tolist()
        assert scores[2, 2] == naive.biopython(*pairs[2], scoring, "local")
    assert used == {False, True}


def test_no_hit_under_the_cut_off_is_missed(proteins):
    queries, database = proteins[0].select(range(20)), proteins[1]
    hits = search(queries, database, evalue=5, composition=False, max_per_record=1)
    i, j = np.arange(len(queries))[:, None], np.arange(len(database))
    scoring = choose_scoring(PROTEIN)
    scores = score_pairs(queries, database, (i, j), scoring, mode="local").reshape(len(i), -1)
    shares = karlin.usual_composition(database)
    statistics = karlin.published(scoring) or significance.simulated(scoring, shares, 0)
    evalues = statistics.evalue(scores, queries.lengths[i], database.lengths, len(database))
    found = sorted(zip(hits["a_record"], hits["b_record"], hits["score"], strict=True))
    assert found == [(x, y, scores[x, y]) for x, y in np.argwhere(evalues <= 5)]
    assert (np.diff(hits["evalue"])[np.diff(hits["a_record"]) == 0] >= 0).all()


def test_hits_agree_with_blastp(cli):
    words = ["-query", GLOBINS, "-subject", GLOBINS, "-outfmt", "6", "-comp_based_stats", "0"]
    theirs = subprocess.run([program("blastp"), *words], capture_output=True, text=True).stdout
    ours = cli("search", GLOBINS, GLOBINS, "--format", "m8", "--no-composition").stdout
    theirs, ours = (next(SearchIO.parse(io.StringIO(t), "blast-tab")) for t in (theirs, ours))
    for name in ("HBB_HORSE", "HBA_HUMAN", "HBA_HORSE"):
        x, y = theirs[name][0], ours[name][0]
        assert (x.query_range, x.hit_range, x.aln_span) == (y.query_range, y.hit_range, y.aln_span)
        assert x.bitscore == pytest.approx(y.bitscore, abs=1)
    x, y = theirs["HBB_HORSE"][0], ours["HBB_HORSE"][0]
    assert (x.ident_pct, x.mismatch_num, x.gapopen_num) == (y.ident_pct, y.mismatch_num, 0)


@pytest.mark.parametrize("options", [{}, {"matrix": "PAM250"}, {"gap_open": 8, "gap_extend": 8}])
def test_shuffled_proteins_give_about_e_hits(proteins, rng, options):
    shuffled = rearranged(proteins[1], rng.permutation)
    assert all(
        0.5 < ratio < 1.6 for ratio in chance_hits(proteins[0], shuffled, (10, 1), **options)
    )


@pytest.mark.parametrize("letters", ["ACGT", "01", "01234567", [f"w{k}" for k in range(300)]])
def test_random_symbols_give_about_e_hits(rng, letters):
    alphabet = DNA if letters == "ACGT" else seqpat.Alphabet(letters)
    queries, database = (
        SequenceSet.of(
            Sequence(rng.integers(len(letters), size=n), alphabet)
            for n in rng.integers(100, 500, count)
        )
        for count in (60, 400)
    )
    assert 0.3 < max(chance_hits(queries, database, (1, 2, 4, 8))) < 1.6  # scores come in steps


def test_fitted_constants_are_near_the_published_ones():
    for alphabet in (DNA, PROTEIN):
        scoring = choose_scoring(alphabet)
        shares = karlin.usual_composition(SequenceSet.of([], alphabet))
        published, fitted = (
            karlin.published(scoring),
            significance.simulated(scoring, shares, 0),
        )
        assert fitted.lambda_ == pytest.approx(published.lambda_, rel=0.05)
        assert fitted.k == pytest.approx(published.k, rel=0.5)


def test_low_complexity_does_not_flood(proteins):
    query = str(proteins[0][3])[:150] + "QQQPQQQQPPQQQQQQQPQQQQ" * 3 + "EEKEEEKKEEEEDEEEKEE" * 3
    backwards = rearranged(proteins[1], np.flip)
    assert len(search(query, backwards, evalue=0.01, composition=False)) > 30
    assert len(search(query, backwards, evalue=0.01)) <= 1
    assert search(query, [query, str(proteins[0][5])])["b_record"].tolist() == [0]


@pytest.mark.dataset
def test_scop40_superfamilies_beat_blastp():
    assert scop_sensitivity(step=16) > 0.108


def test_dna_is_found_on_both_strands_of_a_long_record(cli, file):
    genome = seqpat.read(DATA / "lambda.fa")[0]
    queries = file(f">f\n{genome[100:160]}\n>empty\n>r\n{genome[40000:40080].reverse_complement()}")
    rows = cli(
        "search", queries, DATA / "lambda.fa", "-e", 1e-6, "--format", "m8"
    ).stdout.splitlines()
    assert [[row[0], *row.split("\t")[6:10]] for row in rows] == [
        ["f", "1", "60", "101", "160"],
        ["r", "1", "80", "40080", "40001"],
    ]


def test_batches_and_threads_change_nothing(proteins):
    queries, database = proteins[0].select(range(10)), proteins[1]
    expected = search(queries, database, evalue=3, threads=1)
    parts = [database.select(part) for part in np.array_split(range(len(database)), 5)]
    streamed = search(queries, iter(parts), evalue=3, threads=2)
    assert streamed.to_pandas().equals(expected.to_pandas())
    assert streamed["b_record"].tolist() == expected["b_record"].tolist()


def test_every_format_with_and_without_hits(cli, file):
    outputs = [
        word for end in ("tsv", "m8", "txt", "paf", "sam", "fa") for word in ("-o", f"x.{end}")
    ]
    for query, count in ((f"{GLOBINS}:HBB_HUMAN", 2), (file(">x\nXXXXXXXX\n"), 0)):
        assert f"{count} hits" in cli("search", query, GLOBINS, "--max-hits", 2, *outputs).stderr
    header = cli("search", query, GLOBINS).stdout.split()
    assert header == [*seqpat.Matches.leading, "identity", "cigar", "evalue", "bits"]


def test_scorings_without_statistics_are_refused():
    with pytest.raises(OptionError, match="no E-values"):
        search("ACGT" * 9, "ACGT" * 9, preset="water")
    with pytest.raises(OptionError, match="positive"):
        search("ACGT", "ACGT", evalue=0)


def test_any_rows_of_hits_keep_their_alignments(cli):
    hits = search(GLOBINS, GLOBINS, evalue=1e-10)
    best = pickle.loads(pickle.dumps(hits[::-1][hits["a_name"][::-1] == "HBB_HUMAN"]))[::-1]
    assert isinstance(best, Matches)
    assert [one.cigar for one in best.alignments] == best["cigar"].tolist()
    for name in ("x.m8", "x.txt", "x.paf", "x.fa", "x.tsv"):
        cli("search", f"{GLOBINS}:HBB_HUMAN", GLOBINS, "-e", 1e-10, "-o", name)
        seqpat.write(best, f"our_{name}")
        assert Path(f"our_{name}").read_text() == Path(name).read_text()


def test_hits_of_two_searches_never_borrow_alignments(tmp_path):
    first, second = (search(seqpat.read(GLOBINS)[k], GLOBINS, max_hits=2) for k in (0, 4))
    both = Matches.concatenate([first, second])
    seqpat.write(both, tmp_path / "x.m8")
    assert (tmp_path / "x.m8").read_text().split()[::12] == both["a_name"].tolist()
    with pytest.raises(DataError, match="several searches"):
        seqpat.write(both, tmp_path / "x.sam")


def test_a_database_from_standard_input_a_parser_or_words(cli, file):
    query = f"{GLOBINS}:HBB_HUMAN"
    expected = cli("search", query, GLOBINS).stdout
    assert cli("search", query, "-", stdin=GLOBINS.read_text()).stdout == expected
    with GLOBINS.open() as handle:
        assert list(search(Path(query), SeqIO.parse(handle, "fasta"))) == list(
            search(Path(query), GLOBINS)
        )
    words = [f"w{k}" for k in range(60)]
    text = f"{' '.join(words[:30])}\n{' '.join(words[30:])}\n"
    reading = "--symbols", "words", "--per-line", "--format", "m8"
    found = cli("search", file(" ".join(words[40:50])), "-", *reading, stdin=text).stdout.split()
    assert (found[1], found[8:10]) == ("2", ["11", "20"])
