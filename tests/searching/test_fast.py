import logging
import subprocess
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA, packaged, program
from benchmarks.fast_search import genes, products, recall, rows_of
from seqpat import DNA, PROTEIN, OptionError, Sequence, SequenceSet, search
from seqpat.alignment import ScoringOptions, choose_scoring
from seqpat.core.arrays import frozen
from seqpat.searching import blocks
from seqpat.searching.batch import Batch, Chance
from seqpat.searching.fast import _bases, _proteins, choice, finder
from seqpat.searching.fast._words import index_words
from seqpat.searching.fast.layout import APART, Layout
from seqpat.searching.fast.sieve import ALIKE, Sieve
from seqpat.stats.karlin import published
from tests.alignment.naive import mutate

GLOBINS, GLOBIN = DATA / "globins.fa", DATA / "beta_globin.embl"


@pytest.fixture(scope="module")
def proteins():
    queries, database = (seqpat.read(packaged(key)) for key in ("protein_queries", "proteins"))
    return queries.select(range(60)), database.select(range(2, len(database), 5))


def rows(hits):
    keys = "a_name", "a_start", "b_name", "b_start", "strand", "cigar", "evalue"
    return list(zip(*(hits[key].tolist() for key in keys), strict=True))


def records(alphabet, codes):
    return SequenceSet.of(Sequence(np.asarray(one, np.uint8), alphabet) for one in codes)


def relatives(rng, alphabet, count, rate):
    """Of one ancestor, with a few symbols that are in no word."""
    ancestor = np.random.default_rng(1).integers(alphabet.definite, size=90).astype(np.uint8)
    copies = [
        mutate(rng, ancestor[rng.integers(40) :], rate, alphabet.definite) for _ in range(count)
    ]
    return records(
        alphabet, [np.where(rng.random(len(x)) < 0.01, alphabet.known, x) for x in copies]
    )


def batch_of(a, b):
    scoring = choose_scoring(a.alphabet, ScoringOptions())
    return Batch(a, b, scoring, Chance(published(scoring), 1, 1, False, 1), a.lengths, b.lengths, 1)


def pairs_found(monkeypatch, batch, **changes):
    sieve = Sieve.of(batch)
    sieve = sieve._replace(goals=frozen(0 * sieve.goals + changes.pop("goal")), **changes)
    with monkeypatch.context() as patch:
        patch.setattr(Sieve, "of", lambda _: sieve)
        windows = finder.seeded(batch)
    return set(zip(windows["query"].tolist(), windows["target"].tolist(), strict=True))


def naive_words(codes, sieve):
    last, words = {}, []
    for start in range(len(codes) - sieve.places[-1]):
        word = tuple(codes[start + sieve.places].tolist())
        if max(word) < sieve.base and start - last.get(word, -np.inf) > APART:
            words.append((word, start))
        last[word] = start
    return words


def around(x, y, i, j, before, width):
    steps = range(-before, width - before)
    return [(x[i + k], y[j + k]) for k in steps if 0 <= i + k < len(x) and 0 <= j + k < len(y)]


@pytest.mark.kernel
@pytest.mark.parametrize("alphabet", [DNA, PROTEIN], ids=str)
def test_the_index_holds_a_few_copies_of_each_word_in_each_record(rng, alphabet):
    units = [rng.integers(alphabet.definite + 1, size=size) for size in (1, 3, 60, 70, 200)]
    units = [np.where(rng.random(len(x)) < 0.9, x % alphabet.definite, x) for x in units]
    given = records(alphabet, [[], *(np.tile(unit, 6) for unit in units * 2)])
    sieve, layout = Sieve.of(batch_of(given, given))._replace(copies=3), Layout.of(given)
    index, wanted = index_words(sieve, layout, slice(None)), []
    for record, start in zip(given, layout.starts, strict=True):
        seen = Counter()
        for word, place in naive_words(record.codes, sieve):
            seen[word] += 1
            key = np.ravel_multi_index(word, [sieve.base] * len(word))
            wanted += [(key, start + place)] * (seen[word] <= 3)
    keys = np.arange(len(index.starts) - 1).repeat(np.diff(index.starts))
    assert list(zip(keys, index.positions, strict=False)) == sorted(wanted)


@pytest.mark.kernel
@pytest.mark.parametrize("sizes", [(3, 70), (70, 3)])
def test_protein_seeds_are_like_words_in_an_ungapped_stretch(rng, monkeypatch, sizes):
    a, b = (relatives(rng, PROTEIN, size, 0.45) for size in sizes)
    batch = batch_of(a, b)
    sieve, table, wanted = Sieve.of(batch), batch.scoring.table, set()
    for (p, x), (q, y) in product(enumerate(a), enumerate(b)):
        (u, at), (v, on) = (
            map(np.array, zip(*naive_words(s.codes, sieve), strict=True)) for s in (x, y)
        )
        alike = (table[u[:, None], v].sum(2) >= ALIKE) | (u[:, None] == v).all(2)
        for i, j in np.argwhere(alike):
            near = around(x.codes, y.codes, at[i], on[j], _proteins._BEFORE, _proteins._COLUMNS)
            sums = np.cumsum([0, *(table[pair] for pair in near)])
            if (sums - np.minimum.accumulate(sums)).max() >= sieve.screen:
                wanted.add((p, q))
    assert 10 < len(wanted) < 200
    assert pairs_found(monkeypatch, batch, goal=0) == wanted


@pytest.mark.kernel
def test_dna_seeds_are_equal_words_among_equal_bases(rng, monkeypatch):
    batch = batch_of(*(relatives(rng, DNA, 20, 0.1) for _ in range(2)))
    sieve, wanted = Sieve.of(batch), set()
    for (p, x), (q, y) in product(enumerate(batch.queries), enumerate(batch.targets)):
        for (u, i), (v, j) in product(naive_words(x.codes, sieve), naive_words(y.codes, sieve)):
            near = around(x.codes, y.codes, i, j, _bases._BEFORE, _bases._BASES) if u == v else []
            if sum((s == t) - 0.25 for s, t in near if max(s, t) < 4) >= sieve.screen:
                wanted.add((p, q))
    assert 40 < len(wanted) < 360
    assert pairs_found(monkeypatch, batch, goal=0) == wanted


@pytest.mark.kernel
def test_the_band_scores_about_as_much_as_the_best_alignment(rng, monkeypatch):
    batch = batch_of(*(relatives(rng, PROTEIN, 40, 0.25) for _ in range(2)))
    scores, passed = (
        blocks.all_scores(batch.queries, batch.targets, batch.scoring),
        np.zeros((40, 40), bool),
    )
    passed[tuple(zip(*pairs_found(monkeypatch, batch, goal=80), strict=True))] = True
    assert scores[passed].min() >= 65
    assert passed[scores < 80].mean() < 0.1
    assert passed[scores >= 105].mean() > 0.95


def test_proteins_give_nearly_the_exhaustive_rows(proteins):
    wanted, found = (rows(search(*proteins, evalue=1e-3, fast=fast)) for fast in (False, True))
    assert set(found) <= set(wanted)
    assert len(found) >= 0.975 * len(wanted) > 200


@pytest.mark.parametrize(
    "options", [{"matrix": "PAM30"}, {"matrix": "BLOSUM45"}, {"gap_open": 14, "gap_extend": 0.5}]
)
def test_other_scorings_are_as_sensitive(proteins, options):
    queries, database = proteins[0][:30], proteins[1]
    wanted, found = (
        search(queries, database, evalue=1e-5, fast=fast, **options) for fast in (False, True)
    )
    assert len(found) >= 0.95 * len(wanted) > 50


def test_a_query_has_the_same_hits_among_any_others(proteins, monkeypatch):
    dna = seqpat.read(GLOBIN)
    pieces = seqpat.sequences({f"p{k}": str(dna[0])[k : k + 900] for k in range(0, 70_000, 2500)})
    for queries, database in ((proteins[1], proteins[0]), proteins, (pieces, dna)):
        together = rows(search(queries, database, evalue=1, fast=True))
        names = list(dict.fromkeys(row[0] for row in together))[:8]
        with monkeypatch.context() as patch:
            patch.setattr(finder, "_INDEXED", len(queries.codes) // 3)
            patch.setattr(finder, "_FIRST_SLOTS", 16)
            assert rows(search(queries, database, evalue=1, fast=True)) == together
        for name in names:
            alone = search(
                queries.select([queries.names.index(name)]), database, evalue=1, fast=True
            )
            assert rows(alone) == [row for row in together if row[0] == name]


def test_either_side_is_translated():
    globins, dna = seqpat.read(GLOBINS), seqpat.read(GLOBIN)
    for pair in ((globins, dna), (dna, globins)):
        wanted = rows(search(*pair, evalue=1e-6))
        assert rows(search(*pair, evalue=1e-6, fast=True)) == wanted != []


def test_the_database_streams(proteins):
    queries, database = proteins
    parts = iter([database[:1500], database[1500:1501], database[1501:]])
    whole = search(queries, database, evalue=1e-6, fast=True)
    assert rows(search(queries, parts, evalue=1e-6, fast=True)) == rows(whole)


def test_short_and_empty_records_lose_nothing():
    phage = seqpat.read(DATA / "lambda.fa")
    text = str(phage[0])
    changed = text[900:909] + "N" + text[910:922]
    primers = seqpat.sequences(
        {"a": text[:16], "none": "", "b": changed, "c": text[5000:5030], "n": "N" * 99}
    )
    for pair in ((primers, phage), (phage, primers)):
        found = search(*pair, evalue=1, fast=True)
        assert rows(search(*pair, evalue=1e-3, fast=True)) == rows(search(*pair, evalue=1e-3))
        assert {"a", "b", "c"} <= {*found["a_name"], *found["b_name"]}
    assert not len(search(primers[4:], phage, fast=True))


def test_a_hit_crosses_the_origin_of_a_circle():
    ring = seqpat.read(DATA / "lambda.fa")
    text = str(ring[0])
    hits = search(text[-300:] + text[:300], replace(ring, circular=np.ones(1, bool)), fast=True)
    assert (hits["cigar"][0], hits["b_end"][0]) == ("600=", len(text) + 300)


def test_repeats_give_few_and_small_windows(rng):
    unit = rng.integers(4, size=171).astype(np.uint8)
    array = np.concatenate([mutate(rng, unit, 0.03) for _ in range(3000)])
    simple = np.zeros(500_000), np.tile([1, 0], 250_000)
    batch = batch_of(records(DNA, [array[:600], *simple]), records(DNA, [array, *simple]))
    windows = finder.seeded(batch)
    assert len(windows) < 100
    assert (windows["end"] - windows["start"]).max() < 20_000
    assert (windows["end"] - windows["start"])[windows["query"] == 0].sum() > len(array)


@pytest.mark.parametrize("peer", ["blastn -task blastn", "tblastn"])
def test_the_hits_of_blast_are_found(tmp_path, peer):
    queries = genes(seqpat.read(packaged("pylori_sjm180")), 40)
    queries, genome = products(queries) if peer == "tblastn" else queries, tmp_path / "genome.fa"
    seqpat.write(queries, tmp_path / "q.fa")
    seqpat.write(seqpat.sequences({"x": str(seqpat.read(packaged("pylori_gambia94"))[0])}), genome)
    name, *words = f"{peer} -query q.fa -subject genome.fa -outfmt 6 -out peer.m8".split()
    subprocess.run([program(name), *words], cwd=tmp_path, check=True)
    seqpat.write(search(queries, genome, fast=True), tmp_path / "own.m8")
    wanted = rows_of(tmp_path / "peer.m8", 1e-10)
    assert len(wanted) >= 40
    assert recall(wanted, rows_of(tmp_path / "own.m8")) >= 0.97


def test_the_command_says_that_it_is_a_heuristic(cli):
    result = cli("search", GLOBINS, GLOBINS, "--fast", "-e", 1e-6)
    assert "--fast is a heuristic" in result.stderr
    exhaustive = cli("search", GLOBINS, GLOBINS, "-e", 1e-20).stdout
    assert set(result.stdout.splitlines()) > set(exhaustive.splitlines())


def test_other_alphabets_and_profiles_are_refused():
    with pytest.raises(OptionError, match="`fast` does not go with `iterations`"):
        search(GLOBINS, GLOBINS, iterations=2, fast=True)
    with pytest.raises(OptionError, match="DNA and proteins only"):
        search("to be or not", "or not to be", alphabet="text", fast=True)


def test_only_a_long_search_tells_of_fast_and_only_once(proteins, monkeypatch, caplog):
    queries, database = proteins[0][:30], proteins[1]
    caplog.set_level(logging.INFO, "seqpat")
    search(queries, database[:500])
    assert "`fast`" not in caplog.text
    monkeypatch.setattr(choice, "_FEW_CELLS", 0)
    monkeypatch.setattr(choice, "_LONG", 0)
    search(queries, iter([database[:500], database[500:1000]]))
    assert caplog.text.count("`fast`, a heuristic, would take about 1 s") == 1
